//! Calling one script function on pair after pair of a table's elements, as `table.sort` does.
//!
//! Most of what a call from native code takes is the same each time, so it is done once for all of them: checking the
//! callee, counting the nesting, marking the frame for errors, and starting to watch the native stack.

use super::{Control, Ip, calls, machine, resume};
use crate::function::Closure;
use crate::thread::{Marker, Place, Want, Wanted};
use crate::{Call, Error, Result, Table, Vm};

/// Where things are on the native function's stack.
const TABLE: usize = 0;
const FUNCTION: usize = 1;
const CALLEE: usize = 2;

/// Exclusive access to the VM, for comparing the elements of a table.
pub struct Comparator<'a> {
    vm: &'a Vm,
    // The stack keeps these two alive.
    table: &'a Table,
    closure: &'a Closure,
}

impl Call<'_> {
    /// Runs `body`, if the stack starts with a table and a script function, and drops any other values. It must return
    /// the error of a comparison that fails.
    #[inline(always)]
    pub fn comparing(&mut self, body: impl FnOnce(&mut Comparator<'_>) -> Result<()>) -> Option<Result<()>> {
        let (vm, table, closure): (&Vm, _, _) = (self, self.get(TABLE).as_table()?, self.get(FUNCTION).as_closure()?);
        if let Err(error) = if vm.is_unwinding.get() { Err(Error::THROWN) } else { vm.nest() } {
            return Some(Err(error));
        }
        vm.frame().marker.set(Marker::Native);
        let floor = vm.poll.enter();
        let outcome = body(&mut Comparator { vm, table, closure });
        vm.poll.set_floor(floor);
        if !vm.is_unwinding.get() {
            vm.frame().marker.set(Marker::None);
            vm.nested.update(|nested| nested - 1);
        }
        Some(outcome)
    }
}

impl Comparator<'_> {
    /// The VM and the table.
    #[inline(always)]
    pub fn subject(&self) -> (&Vm, &Table) {
        (self.vm, self.table)
    }

    /// Whether the function's first result for the values of these two keys is truthy. This is a safepoint.
    #[inline(always)]
    pub fn compare(&mut self, a: isize, b: isize) -> Result<bool> {
        let Comparator { vm, table, closure } = *self;
        let mut callee = vm.frame().base.get().add(CALLEE);
        if callee.add(3) > vm.stack.limit.get() || vm.is_unwinding.get() {
            callee = make_room(vm, callee)?;
        }
        callee.set(closure.into());
        callee.add(1).set(table.get_at(vm, a));
        callee.add(2).set(table.get_at(vm, b));
        vm.stack.top.set(callee.add(3));
        let (entry, wanted) = (closure.entry.get(), Wanted::new(Want::Entry, 0));
        let control = match calls::try_enter(vm, closure, entry, callee, 2, wanted, Ip::UNEXPANDED) {
            true => super::poll(entry, callee.add(1), vm, 0.0),
            false => start_slowly(vm, callee, wanted),
        };
        if control != Control::Returned {
            finish(vm, control)?;
        }
        // The stack may have moved.
        let result = vm.frame().base.get().add(CALLEE);
        Ok(vm.stack.top.get() > result && result.get().is_truthy())
    }
}

#[cold]
fn make_room(vm: &Vm, callee: Place) -> Result<Place> {
    if vm.is_unwinding.get() { Err(Error::THROWN) } else { vm.reserve(callee, 3) }
}

#[cold]
fn start_slowly(vm: &Vm, callee: Place, wanted: Wanted) -> Control {
    resume(vm, machine::call_directly(vm, callee, wanted))
}

/// Goes on with a call that has come back before its end.
#[inline(never)]
fn finish(vm: &Vm, control: Control) -> Result<()> {
    if super::keep_running(vm, control) == Control::Failed { Err(Error::THROWN) } else { Ok(()) }
}
