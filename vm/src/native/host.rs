//! Host functions: native functions that carry data of the host's, which can suspend a thread and go on later.

use std::cell::Cell;
use std::ffi::CStr;

use crate::function::Native;
use crate::heap::{Gc, Header, Kind, Object};
use crate::value::Slot;
use crate::{Builtin, Error, Function, MAX_LENGTH, Result, Table, Value, Vm};

/// What a host function has besides its upvalues. It follows them, and its data follows it.
#[repr(C)]
pub struct HostPart {
    /// For the definition that all of a host's functions share, to tell what this one does.
    pub entries: [Cell<*const ()>; 3],
    pub(crate) name: Option<&'static CStr>,
    pub(crate) environment: Cell<Gc<Table>>,
    size: usize,
}

/// What is done with a host function's data when the function is freed.
pub type HostFinalizer = unsafe fn(&Vm, &HostPart);

/// The makings of a host function.
pub struct HostFunction<'a> {
    /// What a call of it runs.
    pub builtin: &'static Builtin,
    /// See [`HostPart::entries`].
    pub entries: [*const (); 3],
    /// What messages and tracebacks call it.
    pub name: Option<&'static CStr>,
    /// A table that it carries for the host. Scripts do not see it.
    pub environment: &'a Table,
    /// The size of its data, which starts uninitialised.
    pub size: usize,
}

const ALIGNMENT: usize = 16;

impl HostPart {
    /// The start of its data, which is aligned to 16 bytes and stays in place.
    #[inline(always)]
    pub fn as_ptr(&self) -> *mut u8 {
        std::ptr::from_ref(self).wrapping_add(1).cast::<u8>().cast_mut().map_addr(|end| end.next_multiple_of(ALIGNMENT))
    }

    /// The size of its data.
    #[inline(always)]
    pub fn size(&self) -> usize {
        self.size
    }

    /// What messages and tracebacks call the function.
    pub fn name(&self) -> Option<&CStr> {
        self.name
    }

    /// The table that it carries for the host.
    #[inline(always)]
    pub fn environment(&self) -> &Table {
        self.environment.get().get()
    }
}

impl Native {
    const HOST: u8 = 2;

    #[inline(always)]
    pub fn host(&self) -> Option<&HostPart> {
        // SAFETY: only `Vm::host_function` sets the flag, and it writes the part after the upvalues.
        self.function.header.has(Native::HOST).then(|| unsafe { &*self.upvalues().as_ptr_range().end.cast() })
    }

    /// # Safety
    /// The function is dead, and this is the only call.
    pub unsafe fn finalize(&self, vm: &Vm) {
        if let Some((finalizer, part)) = self.builtin.finalizer.zip(self.host()) {
            // SAFETY: this is the one call that `Builtin::with_finalizer` promises.
            unsafe { finalizer(vm, part) };
        }
    }
}

impl Function {
    /// What it carries, if it is a host function.
    #[inline(always)]
    pub fn host(&self) -> Option<&HostPart> {
        self.native()?.host()
    }

    /// Replaces the table that a host function carries. Returns false for any other function.
    pub fn set_host_environment(&self, vm: &Vm, environment: &Table) -> bool {
        let Some(part) = self.host() else { return false };
        part.environment.set(environment.into());
        vm.gc.barrier(&self.header, environment.into());
        true
    }
}

impl Vm {
    /// A host function with `upvalues`.
    #[inline]
    pub fn host_function<'v>(
        &self,
        HostFunction { builtin, entries, name, environment, size }: HostFunction<'_>,
        upvalues: impl ExactSizeIterator<Item = Value<'v>>,
    ) -> Result<&Function> {
        let count = upvalues.len();
        if size > MAX_LENGTH || count > usize::from(u16::MAX) {
            return Err(Error::MEMORY);
        }
        let trailing =
            count * size_of::<Slot>() + size_of::<HostPart>() + if size > 0 { size + ALIGNMENT - 1 } else { 0 };
        let function = Function { header: Header::new(Kind::Native, Native::HOST) };
        let native = self.allocate(Native { function, upvalue_count: count as u32, builtin }, trailing)?;
        let (slots, environment) = (native.trailer::<Slot>(), Cell::new(environment.into()));
        // SAFETY: the function was allocated with room for `count` slots and then the part, and all of them are written.
        unsafe {
            for (index, value) in upvalues.chain(std::iter::repeat(Value::NIL)).take(count).enumerate() {
                slots.add(index).write(Slot::new(value));
            }
            slots.add(count).cast::<HostPart>().write(HostPart {
                entries: entries.map(Cell::new),
                name,
                environment,
                size,
            });
        }
        if builtin.finalizer.is_some() {
            self.require_finalization(native.header());
        }
        Ok(&native.function)
    }
}
