//! Loaded code: a unit for each chunk, and a prototype for each function in it.
//!
//! Loading only verifies a chunk and interns its strings. A function is expanded for the interpreter, and the
//! prototypes of the functions inside it are made, when it is first called.

use std::cell::{Cell, OnceCell};
use std::fmt;

use luwu_bytecode::{Chunk, Constant, StringId};
use luwu_fflags::Flag;

use crate::function::Closure;
use crate::gc::Tracer;
use crate::heap::{Gc, Header, Kind};
use crate::interpreter::{self, Code, Ip};
use crate::tier::{self, Profile};
use crate::{Error, Function, Result, Str, Table, Value, Vm};

/// The longest chunk name in a message.
const MAX_SHORT_SOURCE: usize = 255;

/// Why a chunk cannot be loaded.
#[derive(Debug)]
pub enum LoadError {
    /// It breaks a rule of the instruction set.
    Invalid(luwu_bytecode::Error),
    /// It needs this flag, which is off or unknown.
    MissingFlag(String),
    /// An allocation failed.
    Memory,
}

impl fmt::Display for LoadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            LoadError::Invalid(error) => error.fmt(formatter),
            LoadError::MissingFlag(name) => write!(formatter, "this bytecode needs the {name} flag"),
            LoadError::Memory => formatter.write_str("not enough memory"),
        }
    }
}

impl std::error::Error for LoadError {}

impl From<Error> for LoadError {
    fn from(_: Error) -> LoadError {
        LoadError::Memory
    }
}

/// A loaded chunk.
#[repr(C)]
pub(crate) struct Unit {
    header: Header,
    /// Whether its closures may differ in their environment, so that its code cannot cache globals.
    has_mixed_environments: Cell<bool>,
    pub uses_export: bool,
    /// Whether the host has asked for machine code.
    pub is_hinted: Cell<bool>,
    pub functions: Box<[luwu_bytecode::Function]>,
    strings: Box<[Gc<Str>]>,
    pub source: Gc<Str>,
    pub short_source: Gc<Str>,
    size: usize,
}

impl Unit {
    pub fn string(&self, id: StringId) -> Gc<Str> {
        self.strings[id as usize]
    }

    pub fn constant<'a>(&self, constant: Constant) -> Value<'a> {
        match constant {
            Constant::Nil => Value::NIL,
            Constant::Boolean(boolean) => boolean.into(),
            Constant::Number(number) => number.into(),
            Constant::Integer(integer) => integer.into(),
            Constant::Vector(vector) => vector.into(),
            Constant::String(id) => self.string(id).into(),
        }
    }

    pub fn has_mixed_environments(&self) -> bool {
        self.has_mixed_environments.get()
    }

    pub fn mix_environments(&self, vm: &Vm) {
        if !self.has_mixed_environments.replace(true) {
            vm.lookups.end_epoch();
        }
    }

    pub fn trace(&self, tracer: &mut impl Tracer) -> usize {
        self.strings.iter().chain([&self.source, &self.short_source]).for_each(|string| tracer.object(string.get()));
        size_of::<Unit>() + size_of_val(&*self.strings)
    }

    pub fn release(self, vm: &Vm) {
        vm.release_external(self.size);
    }
}

/// One function of a unit.
#[repr(C)]
pub(crate) struct Prototype {
    header: Header,
    pub(crate) index: u32,
    pub(crate) entry: Cell<Ip>,
    /// The stack slots that a call of it uses.
    pub frame_size: usize,
    pub parameters: u8,
    pub is_variadic: bool,
    pub unit: Gc<Unit>,
    /// The closure that `SharedClosure` made first.
    pub shared: Cell<Option<Gc<Closure>>>,
    code: OnceCell<Code>,
    /// What machine code calls it through.
    pub native_entry: Cell<usize>,
    pub profile: OnceCell<Box<Profile>>,
}

impl Prototype {
    pub fn create<'a>(vm: &'a Vm, unit: &Unit, index: u32) -> Result<&'a Prototype> {
        let bytecode = &unit.functions[index as usize];
        let prototype = Prototype {
            header: Header::new(Kind::Prototype, 0),
            index,
            entry: Cell::new(Ip::UNEXPANDED),
            frame_size: interpreter::frame_size(bytecode),
            parameters: bytecode.parameters,
            is_variadic: bytecode.is_variadic,
            unit: unit.into(),
            shared: Cell::new(None),
            code: OnceCell::new(),
            native_entry: Cell::new(tier::default_entry()),
            profile: OnceCell::new(),
        };
        vm.allocate(prototype, 0)
    }

    #[inline]
    pub fn bytecode(&self) -> &luwu_bytecode::Function {
        &self.unit.get().functions[self.index as usize]
    }

    #[inline(always)]
    pub fn entry(&self) -> Ip {
        self.entry.get()
    }

    /// Its code, once it has been expanded.
    #[inline]
    pub fn code(&self) -> Option<&Code> {
        self.code.get()
    }

    /// Its first instruction, expanding it if need be.
    #[cold]
    pub fn expand(&self, vm: &Vm) -> Result<Ip> {
        if self.code.get().is_none() {
            let code = interpreter::expand(vm, &self.unit, self.bytecode())?;
            vm.account_external(code.size());
            vm.require_finalization(&self.header);
            vm.gc.rescan(&self.header);
            self.entry.set(self.code.get_or_init(|| code).entry());
        }
        Ok(self.entry())
    }

    /// The line of the instruction that ends at `ip`, or zero if lines were left out.
    pub fn line(&self, ip: Ip) -> u32 {
        let probed = self.profile.get().map(|profile| profile.code()).filter(|code| code.contains(ip));
        let origin = probed.or(self.code.get()).map(|code| code.origin(ip));
        origin.and_then(|origin| self.bytecode().debug.lines.get(origin)).copied().unwrap_or(0)
    }

    pub fn trace(&self, tracer: &mut impl Tracer) -> usize {
        tracer.object(self.unit.get());
        tracer.optional(self.shared.get());
        size_of::<Prototype>()
            + self.code.get().map_or(0, |code| code.trace(tracer))
            + self.profile.get().map_or(0, |profile| profile.trace(tracer))
    }

    pub fn release(self, vm: &Vm) {
        vm.release_external(
            self.code.get().map_or(0, Code::size) + self.profile.get().map_or(0, |profile| profile.size()),
        );
    }
}

/// The bytes that a function takes before it is expanded.
fn stored_size(function: &luwu_bytecode::Function) -> usize {
    fn size<T>(items: &Vec<T>) -> usize {
        items.capacity() * size_of::<T>()
    }
    let luwu_bytecode::Function { captures, constants, templates, code, debug, .. } = function;
    let fields: usize = templates.iter().map(|template| size(&template.fields)).sum();
    let debug = size(&debug.lines) + size(&debug.locals) + size(&debug.upvalue_names);
    size_of_val(function) + size(captures) + size(constants) + size(templates) + fields + size(code) + debug
}

/// The form of a chunk's name that messages use: `=name` and `@path` as they are, and anything else as source text.
fn shorten(source: &[u8]) -> Vec<u8> {
    const OPEN: &[u8] = b"[string \"";
    match source {
        [b'@', path @ ..] if path.len() > MAX_SHORT_SOURCE => {
            [b"...", &path[path.len() - (MAX_SHORT_SOURCE - 3)..]].concat()
        }
        [b'=' | b'@', name @ ..] => name[..name.len().min(MAX_SHORT_SOURCE)].to_vec(),
        _ => {
            let source = crate::until_nul(source);
            let line = source.split(|byte| b"\r\n".contains(byte)).next().unwrap_or_default();
            let shown = &line[..line.len().min(MAX_SHORT_SOURCE - OPEN.len() - b"...\"]".len())];
            [OPEN, shown, if shown.len() < source.len() { b"..." } else { b"" }, b"\"]"].concat()
        }
    }
}

impl Vm {
    /// The form of a chunk's name that error messages use.
    pub fn short_source(source: &[u8]) -> Vec<u8> {
        shorten(source)
    }

    /// Verifies `chunk` and makes a closure of its main function. `source` is the chunk's name.
    pub fn load(&self, chunk: Chunk, source: &[u8], environment: &Table) -> Result<&Function, LoadError> {
        luwu_bytecode::verify(&chunk).map_err(LoadError::Invalid)?;
        let is_on = |name: &String| Flag::from_name(name).is_ok_and(|flag| self.flags().is_on(flag));
        if let Some(name) = chunk.required_flags.iter().find(|name| !is_on(name)) {
            return Err(LoadError::MissingFlag(name.clone()));
        }
        let strings =
            chunk.strings.iter().map(|bytes| self.string(bytes).map(Gc::from)).collect::<Result<Box<[_]>>>()?;
        strings.iter().for_each(|string| string.header.set(Str::IN_CODE, true));
        let unit = Unit {
            header: Header::new(Kind::Unit, 0),
            has_mixed_environments: Cell::new(false),
            uses_export: chunk.uses_export,
            is_hinted: Cell::new(false),
            size: size_of_val(&*strings) + chunk.functions.iter().map(stored_size).sum::<usize>(),
            functions: chunk.functions.into(),
            strings,
            source: self.string(source)?.into(),
            short_source: self.string(shorten(source))?.into(),
        };
        let unit = self.allocate(unit, 0)?;
        self.require_finalization(&unit.header);
        self.account_external(unit.size);
        let main = Prototype::create(self, unit, unit.functions.len() as u32 - 1)?;
        Ok(&self.allocate(Closure::new(main, environment, 0), 0)?.function)
    }
}
