//! The ways from the interpreter into machine code, and from machine code into the interpreter.

use super::{CONTINUE, EXITED, FAILED, OUT_OF_MEMORY, RETURNED, TAIL_CALLED, Tier};
use crate::interpreter::machine::{self, Action};
use crate::interpreter::{Control, closure, resume};
use crate::interrupt::stack_pointer;
use crate::thread::{Frame, Place};
use crate::{Error, Result, ThreadStatus, Vm};

/// The native stack that machine code, and the loops nested in it, may use. Deeper calls are interpreted.
const STACK_BUDGET: usize = 64 * 1024;
const STACK_MARGIN: usize = 2 * 1024;

impl Tier {
    #[inline(always)]
    pub(super) fn is_waiting_for_this_frame(&self, vm: &Vm) -> bool {
        self.boundary.get().is_some_and(|(thread, depth)| thread == vm.thread.get() && thread.frames().len() == depth)
    }

    /// Ends the innermost nested loop if the frame that it is for has just been unwound, or its thread left.
    #[inline(always)]
    pub(crate) fn check_boundary(&self, vm: &Vm) {
        if let Some((thread, depth)) = self.boundary.get()
            && (!matches!(thread.status.get(), ThreadStatus::Running | ThreadStatus::Normal)
                || thread.frames().len() < depth)
        {
            self.is_boundary_lost.set(true);
            vm.request_safepoint();
        }
    }

    /// Whether handlers must return to their loop before anything else happens.
    #[inline(always)]
    pub(crate) fn is_boundary_lost(&self) -> bool {
        self.is_boundary_lost.get()
    }

    /// Whether machine code may wait for the interpreter, instead of leaving the rest to it.
    pub(super) fn may_nest(&self) -> bool {
        !self.is_too_deep() && self.is_enabled()
    }

    fn is_too_deep(&self) -> bool {
        stack_pointer() < self.floor.get() + STACK_MARGIN
    }
}

/// Calls the unit at `address`.
#[inline(always)]
pub(super) fn call(vm: &Vm, address: usize, arguments: usize) -> i64 {
    // SAFETY: `MachineCode` promises this signature, and a unit is kept while the interpreter is inside any.
    let unit = unsafe { std::mem::transmute::<usize, extern "C" fn(&Vm, usize, &Frame, Place) -> i64>(address) };
    unit(vm, arguments, vm.frame(), vm.frame().base.get())
}

/// Runs the callee of each tail call in turn, and returns the first status of another kind.
#[inline(always)]
pub(super) fn follow_tail_calls(vm: &Vm, mut status: i64) -> i64 {
    while status == TAIL_CALLED {
        let (callee, count) = (closure(vm).prototype.get(), vm.stack.top.get().above(vm.frame().base.get()));
        // A loop of tail calls has no other poll, and the interpreter makes one when it enters a function.
        let is_direct = count >= callee.parameters.into() && !vm.poll.is_due();
        status = if is_direct {
            call(vm, callee.native_entry.get(), count)
        } else {
            enter_again(vm, count).err().unwrap_or(EXITED)
        };
    }
    status
}

/// Replaces the frame that machine code has pushed, with `count` arguments, by the one that the interpreter would.
pub(super) fn enter_again(vm: &Vm, count: usize) -> Result<(), i64> {
    let (callee, base, wanted) = (closure(vm), vm.frame().base.get(), vm.frame().wanted.get());
    vm.stack.top.set(base.add(count));
    vm.pop_frame();
    let entered = machine::enter_closure(vm, callee, base.sub(1), wanted);
    entered.map(drop).map_err(|error| status(machine::drive(vm, Action::Throw(error))))
}

/// Runs the unit at `address` for the innermost frame, unless the native stack is too deep.
#[inline(always)]
pub(super) fn enter(vm: &Vm, address: usize) -> Option<i64> {
    let tier = &vm.tier;
    if tier.entries.get() == 0 {
        tier.floor.set(stack_pointer().saturating_sub(STACK_BUDGET).max(1));
    } else if tier.is_too_deep() {
        return None;
    }
    tier.entries.update(|entries| entries + 1);
    let outer = vm.poll.enter();
    vm.poll.set_floor(tier.floor.get());
    let status = match call(vm, address, 0) {
        // Only the unit's own status may say that it was unwound, because its function may be gone by now.
        TAIL_CALLED => Some(follow_tail_calls(vm, TAIL_CALLED)).filter(|&status| status != CONTINUE).unwrap_or(EXITED),
        status => status,
    };
    vm.poll.set_floor(outer);
    tier.entries.update(|entries| entries - 1);
    Some(status)
}

/// What the interpreter does with a unit's status.
#[inline(always)]
pub(super) fn conclude(vm: &Vm, status: i64) -> Result<Action> {
    match status {
        0.. => Ok(Action::Done(machine::return_directly(vm, vm.frame().origin(), status as usize))),
        RETURNED => Ok(Action::RETURNED),
        FAILED => Ok(Action::Done(Control::Failed)),
        OUT_OF_MEMORY => Err(Error::MEMORY),
        _ => Ok(Action::CONTINUE),
    }
}

/// The status for machine code whose frame is no longer the one that runs.
pub(super) fn status(control: Control) -> i64 {
    match control {
        Control::Returned => RETURNED,
        Control::Failed => FAILED,
        Control::Continue | Control::Stopped => CONTINUE,
    }
}

/// How many inlined frames are above a unit's, if its status is that of an exit.
pub(super) fn exit_depth(status: i64) -> Option<usize> {
    usize::try_from(EXITED - status).ok()
}

/// Interprets until the frame at `depth` reaches a probe, and returns that probe's instruction or a negative status.
pub(super) fn interpret(vm: &Vm, depth: usize) -> i64 {
    if vm.tier.may_nest() { nest(vm, depth, || Control::Continue) } else { CONTINUE }
}

/// The same after `first`, which finishes a call and runs no handler, and a poll.
#[inline(always)]
pub(super) fn interpret_after(vm: &Vm, depth: usize, first: impl FnOnce() -> Control) -> i64 {
    if vm.tier.may_nest() { nest(vm, depth, || resume(vm, first())) } else { status(first()) }
}

#[inline(always)]
fn nest(vm: &Vm, depth: usize, first: impl FnOnce() -> Control) -> i64 {
    let tier = &vm.tier;
    let (outer, floor) = (tier.boundary.replace(Some((vm.thread.get(), depth))), vm.poll.enter());
    let mut control = first();
    while control == Control::Continue && !tier.is_boundary_lost() {
        let ip = vm.frame().ip.get();
        control = ip.handler().get()(ip, vm.frame().base.get(), vm, vm.accumulator.get());
    }
    vm.poll.set_floor(floor);
    tier.boundary.set(outer);
    if control == Control::Stopped && tier.is_enabled() {
        return tier.stopped_at.get().into();
    }
    tier.is_boundary_lost.set(false);
    tier.check_boundary(vm);
    status(control)
}
