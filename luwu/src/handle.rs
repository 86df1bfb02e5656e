//! Handles: how the host keeps an object alive.
//!
//! An object is rooted in a slot of the registry's array part, which a handle and its clones share. A handle is only
//! that slot's number and a weak reference to the VM, so it points at nothing that can go away.

use std::cell::RefCell;
use std::fmt;
use std::rc::{Rc, Weak};

use luwu_vm::{self as vm, Vm};

use crate::stack::Stack;
use crate::state::State;
use crate::{Error, Luwu, Result};

#[derive(Default)]
pub(crate) struct Roots(RefCell<Slots>);

#[derive(Default)]
struct Slots {
    /// How many handles share each slot.
    counts: Vec<usize>,
    free: Vec<u32>,
}

pub(crate) struct Handle {
    state: Weak<State>,
    slot: u32,
}

#[inline]
fn registry_key(slot: u32) -> isize {
    slot as isize + 1
}

impl Handle {
    #[inline]
    pub fn new(stack: &Stack<'_>, value: vm::Value<'_>) -> Result<Handle> {
        let (state, vm) = (&stack.luwu().0, stack.vm());
        let slots = &mut *state.roots.0.borrow_mut();
        let slot = slots.free.last().copied().unwrap_or(slots.counts.len() as u32);
        vm.registry().set_at(vm, registry_key(slot), value).map_err(|_| Error::Memory)?;
        match slots.free.pop() {
            Some(_) => slots.counts[slot as usize] = 1,
            None => slots.counts.push(1),
        }
        Ok(Handle { state: Rc::downgrade(state), slot })
    }

    #[inline]
    pub fn luwu(&self) -> Result<Luwu> {
        self.state.upgrade().map(Luwu).ok_or(Error::Closed)
    }

    /// Does an operation on a new stack of its VM, which stays alive meanwhile.
    #[inline]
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
        vm.registry().get_at(vm, registry_key(self.slot))
    }
}

impl Clone for Handle {
    #[inline]
    fn clone(&self) -> Handle {
        if let Some(state) = self.state.upgrade() {
            state.roots.0.borrow_mut().counts[self.slot as usize] += 1;
        }
        Handle { state: self.state.clone(), slot: self.slot }
    }
}

impl Drop for Handle {
    #[inline]
    fn drop(&mut self) {
        let Some(state) = self.state.upgrade() else { return };
        let (slots, vm) = (&mut *state.roots.0.borrow_mut(), state.vm());
        slots.counts[self.slot as usize] -= 1;
        if slots.counts[self.slot as usize] == 0 {
            // Unlike `nil`, `false` leaves the array without holes. Replacing an element cannot fail.
            let _ = vm.registry().set_at(vm, registry_key(self.slot), false.into());
            slots.free.push(self.slot);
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
