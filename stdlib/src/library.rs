//! The table that describes a library, and how it becomes a table of the VM.

use luwu_fflags::{Flag, Flags};
use luwu_vm::{Builtin, Result, Table, Value, Vm};

/// A function of a library.
#[derive(Clone, Copy)]
pub struct Definition {
    /// The function. Its name without its library is its key.
    pub builtin: &'static Builtin,
    /// The flag without which it is left out.
    pub flag: Option<Flag>,
    pub(crate) signatures: &'static [&'static str],
    pub(crate) changed_by: Option<Flag>,
}

/// A function or a constant, as the manual and editors describe it. Opening a library reads none of this.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    /// Its key in its library.
    pub key: &'static str,
    /// Its type in the language's own syntax, or one for each way to call it.
    pub types: &'static [&'static str],
    /// The flag without which it, or its library, is left out.
    pub flag: Option<Flag>,
    /// A flag under which it does not do what Luau's does.
    pub changed_by: Option<Flag>,
}

impl Member {
    /// The globals that a host may add, as the `luwu` command does.
    pub const OPTIONAL_GLOBALS: &[Member] = &[
        Member::plain("collectgarbage", &["(option: \"collect\"?) -> ()", "(option: \"count\") -> number"]),
        Member::plain("loadstring", &["(source: string, name: string?) -> (((...any) -> ...any)?, string?)"]),
        Member::plain("require", &["(path: string) -> any"]),
    ];

    const fn plain(key: &'static str, types: &'static [&'static str]) -> Member {
        Member { key, types, flag: None, changed_by: None }
    }

    /// Whether a VM with these flags has it.
    pub fn is_allowed(&self, flags: Flags) -> bool {
        is_allowed(self.flag, flags)
    }
}

/// A value of a library that is not a function.
#[derive(Clone, Copy)]
pub(crate) enum Constant {
    Number(f64),
    Integer(i64),
    Vector([f32; 3]),
    String(&'static [u8]),
}

/// One of the standard libraries.
pub struct Library {
    pub(crate) name: &'static str,
    pub(crate) flag: Option<Flag>,
    pub(crate) functions: &'static [Definition],
    pub(crate) constants: &'static [(&'static str, Constant)],
    /// The key, the type and the flag of each member that only `finish` adds.
    pub(crate) finished: &'static [(&'static str, &'static [&'static str], Option<Flag>)],
    /// Does what the rows cannot say, once they are in the library's table.
    pub(crate) finish: fn(&Vm, &Table) -> Result<()>,
}

/// The rows of [`Library::functions`]. Each is `builtin => "type"`, and may go on with `or "type"` for another way to
/// call it, `needs Flag`, and `changed_by Flag`.
macro_rules! functions {
    ($(
        $builtin:expr => $signature:literal $(or $overload:literal)* $(needs $flag:ident)? $(changed_by $change:ident)?
    ),* $(,)?) => {
        &[$($crate::library::Definition {
            builtin: &$builtin,
            flag: $crate::library::functions!(@flag $($flag)?),
            signatures: &[$signature $(, $overload)*],
            changed_by: $crate::library::functions!(@flag $($change)?),
        }),*]
    };
    (@flag) => { None };
    (@flag $flag:ident) => { Some(luwu_fflags::Flag::$flag) };
}

pub(crate) use functions;

impl Library {
    /// A library with nothing in it, to fill in the fields that a definition leaves out.
    pub(crate) const EMPTY: Library =
        Library { name: "", flag: None, functions: &[], constants: &[], finished: &[], finish: |_, _| Ok(()) };

    /// The global that holds it. The base library has an empty name, because its members are globals themselves.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The flag without which it is left out.
    pub fn flag(&self) -> Option<Flag> {
        self.flag
    }

    /// All of its functions, whatever their flags.
    pub fn functions(&self) -> &'static [Definition] {
        self.functions
    }

    /// All of its functions and then its constants, whatever their flags.
    pub fn members(&self) -> impl Iterator<Item = Member> {
        let functions = self.functions.iter().map(|function| Member {
            key: function.builtin.debug_name().unwrap_or_default(),
            types: function.signatures,
            flag: function.flag,
            changed_by: function.changed_by,
        });
        let constants = self.constants.iter().map(|&(key, constant)| Member::plain(key, constant.types()));
        let finished = self.finished.iter().map(|&(key, types, flag)| Member { flag, ..Member::plain(key, types) });
        functions.chain(constants).chain(finished).map(|member| Member { flag: member.flag.or(self.flag), ..member })
    }

    /// Adds it to the running thread's globals, unless the VM's flags leave it out.
    pub fn open(&self, vm: &Vm) -> Result<()> {
        if !is_allowed(self.flag, vm.flags()) {
            return Ok(());
        }
        let mut table = vm.globals();
        if !self.name.is_empty() {
            table = vm.table_with_capacity(0, self.functions.len() + self.constants.len())?;
            vm.globals().set_field(vm, self.name, table)?;
        }
        for function in self.functions.iter().filter(|function| is_allowed(function.flag, vm.flags())) {
            table.set_field(vm, function.builtin.debug_name().unwrap_or_default(), vm.function(function.builtin)?)?;
        }
        for &(name, constant) in self.constants {
            table.set_field(vm, name, constant.value(vm)?)?;
        }
        (self.finish)(vm, table)
    }
}

impl Constant {
    fn types(self) -> &'static [&'static str] {
        match self {
            Constant::Number(_) => &["number"],
            Constant::Integer(_) => &["integer"],
            Constant::Vector(_) => &["vector"],
            Constant::String(_) => &["string"],
        }
    }

    fn value(self, vm: &Vm) -> Result<Value<'_>> {
        Ok(match self {
            Constant::Number(number) => number.into(),
            Constant::Integer(integer) => integer.into(),
            Constant::Vector(vector) => vector.into(),
            Constant::String(bytes) => vm.string(bytes)?.into(),
        })
    }
}

fn is_allowed(gate: Option<Flag>, flags: Flags) -> bool {
    gate.is_none_or(|flag| flags.is_on(flag))
}
