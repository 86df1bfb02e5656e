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
    /// Does what the rows cannot say, once they are in the library's table.
    pub(crate) finish: fn(&Vm, &Table) -> Result<()>,
}

/// The rows of [`Library::functions`]: `functions![leaf!("os.clock", clock), leaf!("a.b", b) => FlagName]`.
macro_rules! functions {
    ($($builtin:expr $(=> $flag:ident)?),* $(,)?) => {
        &[$($crate::library::Definition { builtin: &$builtin, flag: $crate::library::functions!(@flag $($flag)?) }),*]
    };
    (@flag) => { None };
    (@flag $flag:ident) => { Some(luwu_fflags::Flag::$flag) };
}

pub(crate) use functions;

impl Library {
    /// A library with nothing in it, to fill in the fields that a definition leaves out.
    pub(crate) const EMPTY: Library =
        Library { name: "", flag: None, functions: &[], constants: &[], finish: |_, _| Ok(()) };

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
