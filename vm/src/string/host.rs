//! Strings as a C host sees them: followed by a NUL, with an atom, and perhaps in its own memory.

use std::any::Any;
use std::cell::Cell;

use super::{Bytes, MAX_LENGTH, MAX_SHORT, StringView};
use crate::heap::{Kind, Object};
use crate::{Error, ExternalMemory, Result, Str, Vm};

impl Str {
    /// The start of its bytes. From now on they stay in place, with a NUL after them, for as long as the string lives.
    #[inline(always)]
    pub fn terminated(&self, vm: &Vm) -> Result<*const u8> {
        self.header.downcast::<StringView>().map_or(Ok(self.trailer::<u8>()), |view| view.terminate(vm))
    }

    /// What `terminated` gives, if that has no work to do.
    #[inline(always)]
    pub fn try_terminated(&self) -> Option<*const u8> {
        (self.header.kind() == Kind::String).then(|| self.trailer::<u8>().cast_const())
    }

    /// A number that the host keeps with the string. The first call asks `assign` for it.
    #[inline(always)]
    pub fn atom(&self, assign: impl FnOnce() -> i16) -> i16 {
        if self.atom.get() == i16::MIN {
            self.atom.set(assign());
        }
        self.atom.get()
    }

    /// Its atom, or `i16::MIN` if it has not been assigned one.
    #[inline(always)]
    pub fn stored_atom(&self) -> i16 {
        self.atom.get()
    }

    /// What `terminated` and `atom` give, if neither has any work to do.
    #[inline(always)]
    pub fn known_atom(&self) -> Option<(*const u8, i16)> {
        self.try_terminated().filter(|_| self.atom.get() != i16::MIN).map(|start| (start, self.atom.get()))
    }

    /// The host's memory that it is in, if that is a `T`.
    pub fn external<T: ExternalMemory>(&self) -> Option<&T> {
        // SAFETY: the box lives as long as the string.
        let memory: &dyn Any = unsafe { &**self.external_box()? };
        memory.downcast_ref()
    }

    fn external_box(&self) -> Option<*mut Box<dyn ExternalMemory>> {
        self.header.downcast::<StringView>().filter(|_| self.header.has(Str::EXTERNAL)).map(StringView::trailer)
    }

    /// # Safety
    /// The string is dead, and this is the only call.
    #[inline]
    pub(crate) unsafe fn finalize(&self, vm: &Vm) {
        if self.is_short() {
            vm.strings.remove(self);
        }
        if let Some(memory) = self.external_box() {
            vm.release_external(self.len());
            // SAFETY: `external_string` wrote the box, and nothing uses it again.
            unsafe { memory.drop_in_place() };
        }
    }
}

impl StringView {
    #[cold]
    fn terminate(&self, vm: &Vm) -> Result<*const u8> {
        let length = self.string.len();
        match self.buffer.get() {
            Some(buffer) if buffer.used.get() as usize == length => buffer.capacity.set(buffer.used.get()),
            Some(_) => {
                let own = Bytes::create(vm, self.string.bytes(), length)?;
                // SAFETY: a buffer has room for a NUL after its capacity.
                unsafe { own.trailer::<u8>().add(length).write(0) };
                self.start.set(own.trailer());
                self.buffer.set(Some(own.into()));
                vm.gc.shade(self.header(), own.header());
            }
            None => {}
        }
        Ok(self.start())
    }
}

impl Vm {
    /// A string in the host's memory, which is not copied. `memory` is dropped at once if this fails, or if the string
    /// is a short one that the VM already has.
    ///
    /// # Safety
    /// The bytes never change, and if [`Str::terminated`] is to be relied on, a NUL follows them.
    pub unsafe fn external_string(&self, mut memory: Box<dyn ExternalMemory>) -> Result<&Str> {
        let bytes = memory.bytes();
        if bytes.len() > MAX_LENGTH {
            return Err(Error::MEMORY);
        }
        let mut memory = Some(memory);
        let mut create = |hash| {
            let (string, start) = (Str::new(Kind::StringView, bytes.len(), hash), Cell::new(bytes.as_ptr().cast()));
            let view = self.allocate(StringView { string, start, buffer: Cell::new(None) }, size_of_val(&memory))?;
            if let Some(memory) = memory.take() {
                // SAFETY: the view was allocated with room for the box.
                unsafe { view.trailer::<Box<dyn ExternalMemory>>().write(memory) };
                view.header().set(Str::EXTERNAL, true);
            }
            self.require_finalization(view.header());
            self.account_external(bytes.len());
            Ok(&view.string)
        };
        // SAFETY: the memory is not dropped before this returns.
        if bytes.len() <= MAX_SHORT { self.intern_with(unsafe { bytes.as_ref() }, create) } else { create(0) }
    }
}
