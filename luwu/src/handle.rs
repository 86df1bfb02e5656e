//! Handles: how the host keeps an object alive.
//!
//! An object is rooted in a slot of the VM's reference pool, which a handle and its clones share. A handle is only
//! that slot's number and a weak reference to the VM, so it points at nothing that can go away.

use std::cell::RefCell;
use std::fmt;
use std::rc::{Rc, Weak};

use luwu_vm::{self as vm, Vm};

use crate::stack::Stack;
use crate::state::State;
use crate::{Error, Luwu, Result};

/// How many handles besides the first share each slot. It reaches only as far as slots that have been shared.
#[derive(Default)]
pub(crate) struct Clones(RefCell<Vec<usize>>);

pub(crate) struct Handle {
    state: Weak<State>,
    slot: u32,
}

impl Handle {
    #[inline]
    pub fn new(luwu: &Luwu, value: vm::Value<'_>) -> Result<Handle> {
        // A script can throw `nil`, which the pool does not take. It has no slot 0, so that reads as `nil`.
        let slot = if value.is_nil() { 0 } else { luwu.vm().reference(value).map_err(|_| Error::Memory)? };
        Ok(Handle { state: Rc::downgrade(&luwu.0), slot })
    }

    #[inline]
    pub fn luwu(&self) -> Result<Luwu> {
        self.state.upgrade().map(Luwu).ok_or(Error::Closed)
    }

    /// Does an operation on a new stack of its VM, which stays alive meanwhile.
    #[inline(always)]
    pub fn enter<T>(&self, operation: impl FnOnce(&mut Stack<'_>) -> Result<T>) -> Result<T> {
        let luwu = self.luwu()?;
        operation(&mut Stack::open(&luwu)?)
    }

    /// Its object, if that belongs to `luwu`. The weak reference keeps the address from being used again.
    #[inline]
    pub fn value<'a>(&self, luwu: &'a Luwu) -> Result<vm::Value<'a>> {
        if self.state.as_ptr() == Rc::as_ptr(&luwu.0) { Ok(self.read(luwu.vm())) } else { Err(Error::WrongVm) }
    }

    #[inline]
    fn read<'a>(&self, vm: &'a Vm) -> vm::Value<'a> {
        vm.referenced(self.slot)
    }
}

impl Clone for Handle {
    #[inline]
    fn clone(&self) -> Handle {
        if let Some(state) = self.state.upgrade() {
            let (clones, slot) = (&mut *state.clones.0.borrow_mut(), self.slot as usize);
            if slot >= clones.len() {
                clones.resize(slot + 1, 0);
            }
            clones[slot] += 1;
        }
        Handle { state: self.state.clone(), slot: self.slot }
    }
}

impl Drop for Handle {
    #[inline]
    fn drop(&mut self) {
        let Some(state) = self.state.upgrade() else { return };
        match state.clones.0.borrow_mut().get_mut(self.slot as usize) {
            Some(clones @ 1..) => *clones -= 1,
            _ if self.slot == 0 => {}
            _ => state.vm().release_reference(self.slot),
        }
    }
}

/// As `rawequal`. Once the VM is gone, only clones are equal.
impl PartialEq for Handle {
    fn eq(&self, other: &Handle) -> bool {
        let have_one_value = |state: Rc<State>| self.read(state.vm()).raw_equals(other.read(state.vm()));
        self.state.ptr_eq(&other.state) && (self.slot == other.slot || self.state.upgrade().is_some_and(have_one_value))
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "#{}", self.slot)
    }
}

/// Gives a handle type `object`, for what it refers to, and `inspect`, for an operation that runs no script.
macro_rules! object_access {
    ($handle:ident, $object:ident, $accessor:ident) => {
        impl $handle {
            #[inline]
            pub(crate) fn object<'a>(&self, luwu: &'a $crate::Luwu) -> $crate::Result<&'a luwu_vm::$object> {
                Ok(self.0.value(luwu)?.$accessor().expect("a slot keeps its object while it has a handle"))
            }

            #[inline]
            fn inspect<T>(
                &self,
                operation: impl FnOnce(&luwu_vm::Vm, &luwu_vm::$object) -> luwu_vm::Result<T>,
            ) -> $crate::Result<T> {
                self.0.enter(|stack| stack.check(operation(stack.vm(), self.object(stack.luwu())?)))
            }
        }
    };
}

pub(crate) use object_access;
