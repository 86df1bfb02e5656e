//! Variables that closures capture by reference.
//!
//! While its scope lasts, a variable is *open*: its value is in a register, and it keeps that thread alive.

use std::cell::Cell;
use std::ptr;

use super::{Place, Thread};
use crate::heap::{Gc, Header, Kind};
use crate::value::Slot;
use crate::{Result, Value, Vm};

#[repr(C)]
pub(crate) struct Variable {
    pub header: Header,
    /// The register, or `own` once it is closed.
    pub(crate) place: Cell<Place>,
    /// The value. Until then, the addresses of the thread and of its next open variable.
    own: Slot,
}

impl Variable {
    #[inline(always)]
    pub fn slot(&self) -> &Slot {
        self.place.get().slot()
    }

    /// The thread whose register holds it.
    pub fn thread(&self) -> Option<Gc<Thread>> {
        // SAFETY: an open variable's payload is the address of a thread that it keeps alive.
        (self.place.get() != Place::from(&self.own))
            .then(|| unsafe { self.own.get().object_unchecked::<Thread>() }.into())
    }

    #[inline(always)]
    fn next(&self) -> Option<Gc<Variable>> {
        // SAFETY: an open variable's head is zero or the address of one that its thread keeps alive.
        unsafe { ptr::with_exposed_provenance::<Variable>(self.own.get().head as usize).as_ref() }.map(Gc::from)
    }

    #[inline(always)]
    fn link(&self, thread: &Thread, next: Option<Gc<Variable>>) {
        let next = next.map_or(0, |next| ptr::from_ref(next.get()).expose_provenance());
        self.own.set(Value::from_words(Value::from(thread).payload, next as u64));
    }
}

impl Thread {
    pub(super) fn open_variables(&self) -> impl Iterator<Item = &Variable> {
        std::iter::successors(self.open.get(), |variable| variable.next()).map(Gc::get)
    }

    /// The variable in the running thread's register at `place`.
    #[inline]
    pub(crate) fn capture<'a>(&'a self, vm: &'a Vm, place: Place) -> Result<&'a Variable> {
        let above = self.open_variables().take_while(|variable| variable.place.get() >= place).last();
        if let Some(variable) = above.filter(|variable| variable.place.get() == place) {
            return Ok(variable);
        }
        let variable =
            Variable { header: Header::new(Kind::Cell, 0), place: Cell::new(place), own: Slot::new(Value::NIL) };
        let variable = vm.allocate(variable, 0)?;
        variable.link(self, above.map_or(self.open.get(), Variable::next));
        match above {
            Some(above) => above.link(self, Some(variable.into())),
            None => self.open.set(Some(variable.into())),
        }
        Ok(variable)
    }

    /// Moves the variables in the registers from `from` up out of the stack.
    #[inline(always)]
    pub(crate) fn close_variables(&self, vm: &Vm, from: Place) {
        while let Some(variable) = self.open.get().filter(|highest| highest.place.get() >= from) {
            let value = variable.slot().get();
            self.open.set(variable.next());
            variable.own.set(value);
            variable.place.set(Place::from(&variable.own));
            vm.gc.barrier(&variable.header, value);
        }
    }
}
