//! Stopping for the host's hooks, continuations, and the ways of suspending a thread that scripts do not have.
//!
//! A thread that is suspended here ends in a frame with no function, which says how it is to go on. That keeps all of
//! this off the path of an ordinary resume, which already looks for the bottom frame in the same way.

use super::machine::{self, Action};
use super::{WORD, coroutine, unwind};
use crate::hooks::INTERRUPTED;
use crate::native::{Flow, Onward};
use crate::thread::{Marker, Place, Resumer, Want, Wanted};
use crate::{Call, Error, Pause, Result, Status, Stop, Thread, ThreadStatus, Value, Vm, error};

/// What a suspended thread does when it is resumed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sequel {
    /// Its native function returns the values that it is resumed with.
    Return = 1,
    /// Its native function's continuation runs.
    Continue,
    /// Its script function runs the instruction that it stopped before. The accumulator was kept.
    Instruction,
    /// The error that was kept is caught.
    Catch,
    /// It takes the results of the thread that was kept, unless that is still broken.
    Child,
}

impl Sequel {
    const ALL: [Sequel; 5] = [Sequel::Return, Sequel::Continue, Sequel::Instruction, Sequel::Catch, Sequel::Child];

    fn wanted(self) -> Wanted {
        Wanted::new(Want::Nothing, self as i32)
    }
}

/// Calls the host's hook, keeping `kept` meanwhile. Returns it, or else the action of a pause that the hook asked for.
pub(super) fn stop<'a>(vm: &Vm, why: Stop<'_>, kept: Value<'_>, sequel: Sequel) -> Result<Result<Value<'a>, Action>> {
    let Some(hooks) = vm.hooks() else {
        return if let Stop::Interrupt = why { Err(INTERRUPTED) } else { Ok(Ok(kept.erase())) };
    };
    vm.push_spare_frame(kept)?;
    if let Stop::Caught = why {
        Call::new(vm).push(kept)?;
    }
    let pause = vm.in_same_frame(|| hooks.stop(Call::new(vm), why))?;
    let Some(pause) = pause else { return Ok(Ok(vm.pop_spare_frame())) };
    vm.check_pause(pause)?;
    // A thread that the interrupt pauses every time must still get somewhere. It meets one safepoint when it is
    // resumed, and another if it goes straight into machine code.
    let skipped = if let Stop::Interrupt = why { 1 + u8::from(vm.has_compiler()) } else { 0 };
    vm.thread().skipped_interrupts.set(skipped);
    leave_spare_frame(vm, pause, sequel).map(Err)
}

fn leave_spare_frame(vm: &Vm, pause: Pause, sequel: Sequel) -> Result<Action> {
    vm.frame().wanted.set(sequel.wanted());
    // A debugger finds the stack as the hook left it, with the error on top if there is one.
    depart(vm, pause, vm.frame().base.get(), if pause == Pause::Break { Call::new(vm).len() } else { 0 })
}

fn depart(vm: &Vm, pause: Pause, first: Place, count: usize) -> Result<Action> {
    let thread = vm.thread();
    if pause == Pause::Yield {
        return coroutine::pass_back(vm, ThreadStatus::Suspended, first, count);
    }
    vm.stack.top.set(first.add(count));
    match coroutine::leave(vm, ThreadStatus::Broken) {
        Resumer::InPlace => Ok(Action::RETURNED),
        resumer => break_for_child(vm, thread, resumer),
    }
}

/// Breaks the running thread, because `child`, which it resumed as `resumer`, is broken.
fn break_for_child(vm: &Vm, child: &Thread, resumer: Resumer) -> Result<Action> {
    vm.push_spare_frame(child.into())?;
    if let Some(hooks) = vm.hooks().filter(|_| vm.switches().child_broke.get() != 0) {
        vm.in_same_frame(|| hooks.stop(Call::new(vm), Stop::ChildBroke(child)))?;
    }
    vm.check_pause(Pause::Break)?;
    vm.frame().wanted.set(Sequel::Child.wanted());
    vm.thread().child_resumer.set(resumer);
    Ok(Action::Break)
}

/// Breaks the running thread, whose last frame is ready for that.
pub(super) fn break_thread(vm: &Vm) -> Result<Action> {
    depart(vm, Pause::Break, vm.frame().base.get(), 0)
}

/// Goes on with a thread that ends in a frame with no function, and was resumed with `count` values from `first`.
#[inline(never)]
pub(super) fn go_on(vm: &Vm, first: Place, count: usize) -> Result<Action> {
    let number = vm.frame().wanted.get().number();
    match Sequel::ALL.into_iter().find(|&sequel| sequel as i32 == number) {
        None if first > vm.frame().base.get() => Ok(Action::Call(first.sub(1), Wanted::new(Want::Coroutine, 0))),
        None => Err(crate::operation_error!("cannot resume dead coroutine")),
        Some(sequel @ (Sequel::Return | Sequel::Continue)) => {
            vm.pop_frame();
            Ok(if sequel == Sequel::Return { Action::Return(first, count) } else { Action::Continue(None) })
        }
        Some(Sequel::Instruction) => {
            vm.accumulator.set(f64::from_bits(vm.pop_spare_frame().payload));
            vm.frame().ip.update(|ip| ip.offset(-(WORD as isize)));
            Ok(Action::CONTINUE)
        }
        Some(Sequel::Catch) => {
            let error = vm.pop_spare_frame();
            unwind::restore(vm, error);
            unwind::unwind(vm)
        }
        Some(Sequel::Child) => {
            let (child, resumer) =
                (vm.pop_spare_frame().as_thread().ok_or(Error::THROWN)?, vm.thread().child_resumer.get());
            match child.status.get() {
                ThreadStatus::Broken => break_for_child(vm, child, resumer),
                ThreadStatus::Failed(_) => coroutine::report(vm, resumer, child.error()),
                ThreadStatus::Running | ThreadStatus::Normal => Err(error!("cannot resume normal coroutine")),
                _ => {
                    let base = child.stack().frame().base.get();
                    coroutine::deliver(vm, resumer, base, child.stack().top.replace(base).since(base))
                }
            }
        }
    }
}

/// Does what a framed function asked for with [`Call::pause`] or [`Call::call_then`].
#[inline(never)]
pub(super) fn follow(vm: &Vm, count: usize) -> Result<Action> {
    let (top, length) = (vm.stack.top.get(), Call::new(vm).len());
    match vm.onward.take().ok_or(error!("a function returned a request that it had not made"))? {
        Onward::Pause { pause, continues } => {
            vm.check_pause(pause)?;
            vm.push_view(top.sub(count), if continues { Sequel::Continue } else { Sequel::Return }.wanted())?;
            depart(vm, pause, top.sub(count), count)
        }
        Onward::Call { .. } if count == length => Err(error!("no function to call")),
        Onward::Call { results, protection } => {
            let results = results.map_or(-1, |results| results.min(Wanted::MAX) as i32);
            let Some(handler) = protection else {
                return Ok(Action::Call(top.sub(count + 1), Wanted::new(Want::Continue, results)));
            };
            // A frame with no function stands for a `pcall` or an `xpcall`, with the stack that one of those has.
            let (added, handler) = (1 + usize::from(handler.is_some()), handler.map(|index| vm.stack_value(index)));
            let origin = vm.reserve(top.sub(count + 1), count + 1 + added)?;
            vm.push_view(origin.add(1), Wanted::new(Want::ContinueProtected, results))?;
            (0..=count).rev().for_each(|index| origin.add(index + added).set(origin.add(index).get()));
            vm.stack.top.set(origin.add(count + 1 + added));
            handler.inspect(|&handler| origin.add(1).set(handler.into()));
            Ok(machine::protect(vm, if handler.is_some() { Marker::Handle } else { Marker::Catch }, origin.add(added)))
        }
    }
}

/// Takes the `count` results, from `first` to the top, of a call that a framed function asked for.
#[inline(never)]
pub(super) fn finish_call(vm: &Vm, wanted: Wanted, first: Place, mut count: usize) -> Result<Action> {
    let mut failure = None;
    if wanted.want() == Want::ContinueProtected {
        failure = (!first.get().is_truthy()).then(|| vm.error_status.get());
        count -= 1;
        first.fill_from(first.add(1), count, 0);
    }
    let length = usize::try_from(wanted.number()).ok().filter(|_| failure.is_none()).unwrap_or(count);
    let first = vm.reserve(first, length)?;
    first.pad(count, length);
    vm.stack.top.set(first.add(length));
    Ok(Action::Continue(failure))
}

/// Runs the continuation of the innermost frame's function.
#[inline(never)]
pub(super) fn continue_function(vm: &Vm, failure: Option<Status>) -> Result<Action> {
    let continuation = vm.frame().function.get().and_then(|function| function.builtin()?.continuation);
    let flow: Flow = continuation.ok_or(error!("this function has no continuation"))?(Call::new(vm), failure)?;
    machine::follow(vm, flow)
}

impl Vm {
    /// Fails unless the running function may pause.
    #[inline(always)]
    pub fn check_pause(&self, pause: Pause) -> Result<()> {
        match pause {
            _ if self.is_yieldable() => Ok(()),
            Pause::Yield => Err(crate::operation_error!("attempt to yield across metamethod/C-call boundary")),
            Pause::Break => Err(crate::operation_error!("attempt to break across metamethod/C-call boundary")),
        }
    }
}
