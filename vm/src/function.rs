//! Functions: closures of script code, and native functions.

use std::cell::Cell;
use std::slice;

use crate::heap::{Gc, Header, Kind, Object};
use crate::interpreter::Ip;
use crate::prototype::Prototype;
use crate::value::Slot;
use crate::{Builtin, Result, Table, Value, Vm};

/// A function of either kind.
#[repr(C)]
pub struct Function {
    pub(crate) header: Header,
}

/// A script function. Its upvalues follow it.
#[repr(C)]
pub(crate) struct Closure {
    pub function: Function,
    upvalue_count: u32,
    /// Its prototype's first instruction, or `Ip::UNEXPANDED` until the first call.
    pub entry: Cell<Ip>,
    pub prototype: Gc<Prototype>,
    pub(crate) environment: Cell<Gc<Table>>,
}

/// A native function. Its upvalues follow it.
#[repr(C, align(8))]
pub(crate) struct Native {
    pub function: Function,
    pub upvalue_count: u32,
    pub builtin: &'static Builtin,
}

impl Closure {
    /// A closure whose upvalues the caller writes after it.
    #[inline(always)]
    pub fn new(prototype: &Prototype, environment: &Table, upvalue_count: usize) -> Closure {
        Closure {
            function: Function { header: Header::new(Kind::Closure, 0) },
            upvalue_count: upvalue_count as u32,
            entry: Cell::new(prototype.entry()),
            prototype: prototype.into(),
            environment: Cell::new(environment.into()),
        }
    }

    #[inline(always)]
    pub fn environment(&self) -> &Table {
        self.environment.get().get()
    }

    #[inline(always)]
    pub fn upvalues(&self) -> &[Slot] {
        // SAFETY: whoever made the closure wrote this many upvalues after it.
        unsafe { slice::from_raw_parts(self.trailer(), self.upvalue_count as usize) }
    }
}

impl Native {
    #[inline(always)]
    pub fn upvalues(&self) -> &[Slot] {
        // SAFETY: `Vm::function_with` wrote this many upvalues after it.
        unsafe { slice::from_raw_parts(self.trailer(), self.upvalue_count as usize) }
    }
}

impl Function {
    #[inline(always)]
    pub(crate) fn closure(&self) -> Option<&Closure> {
        self.header.downcast()
    }

    #[inline(always)]
    pub(crate) fn native(&self) -> Option<&Native> {
        self.header.downcast()
    }

    /// Its definition, if it is native.
    pub fn builtin(&self) -> Option<&'static Builtin> {
        self.native().map(|native| native.builtin)
    }

    /// An upvalue of a native function, or `nil` if it has no such thing.
    #[inline]
    pub fn upvalue(&self, index: usize) -> Value<'_> {
        self.native().and_then(|native| native.upvalues().get(index)).map_or(Value::NIL, Slot::get)
    }

    /// Replaces an upvalue of a native function, if it has that many.
    #[inline]
    pub fn set_upvalue(&self, vm: &Vm, index: usize, value: Value<'_>) {
        if let Some(slot) = self.native().and_then(|native| native.upvalues().get(index)) {
            slot.set(value);
            vm.gc.barrier(&self.header, value);
        }
    }

    /// The table of a script function's globals.
    pub fn environment(&self) -> Option<&Table> {
        self.closure().map(Closure::environment)
    }

    /// Replaces a script function's globals. Returns false for a native function.
    pub fn set_environment(&self, vm: &Vm, environment: &Table) -> bool {
        let Some(closure) = self.closure() else { return false };
        if closure.environment.replace(environment.into()) != environment.into() {
            vm.gc.barrier(&self.header, environment.into());
            closure.prototype.unit.mix_environments(vm);
        }
        true
    }
}

impl Vm {
    /// A native function.
    pub fn function(&self, builtin: &'static Builtin) -> Result<&Function> {
        self.function_with(builtin, &[])
    }

    /// A native function with upvalues.
    pub fn function_with(&self, builtin: &'static Builtin, upvalues: &[Value<'_>]) -> Result<&Function> {
        let upvalue_count = u32::try_from(upvalues.len()).map_err(|_| crate::Error::MEMORY)?;
        let function = Function { header: Header::new(Kind::Native, 0) };
        let native = self.allocate(Native { function, upvalue_count, builtin }, size_of_val(upvalues))?;
        // SAFETY: the function was allocated with room for the values, and a slot is laid out as one.
        unsafe { native.trailer::<Value>().copy_from_nonoverlapping(upvalues.as_ptr(), upvalues.len()) };
        Ok(&native.function)
    }
}
