//! Switching threads. The resumer's native frame stays on its own stack, and returns when the thread comes back.

use super::machine::{self, Action};
use super::{Control, calls, pause, poll, unwind};
use crate::thread::{Frame, Place, Resumer};
use crate::{MAX_RESULTS, Pause, Result, Thread, ThreadEvent, ThreadStatus, Value, Vm, error};

/// Does what a switch of threads leads to, which is usually to return from the function that made the last one.
#[inline(always)]
pub(super) fn go_on_with(vm: &Vm, next: Result<Action>) -> Control {
    match next {
        Ok(Action::Return(first, count)) if calls::try_return(vm, first, count) => Control::Continue,
        Ok(Action::Return(first, count)) => machine::return_directly(vm, first, count),
        Ok(Action::Done(control)) => control,
        Ok(action) => machine::drive(vm, action),
        Err(error) => machine::throw(vm, error),
    }
}

/// Resumes `thread` with the values from `first` to the top.
#[inline(always)]
pub(super) fn resume(vm: &Vm, thread: &Thread, first: Place, resumer: Resumer) -> Result<Action> {
    let count = vm.stack.top.replace(first).since(first);
    // The stored status is enough unless a host has given the thread its function.
    let is_suspended = thread.status.get() == ThreadStatus::Suspended || thread.status() == ThreadStatus::Suspended;
    if !is_suspended || vm.is_fully_nested() {
        return refuse(vm, thread, resumer);
    }
    if count > MAX_RESULTS {
        return Err(error!("too many arguments to resume"));
    }
    vm.announce(thread, ThreadEvent::Resuming)?;
    let target = thread.reserve(vm, thread.stack().top.get(), count)?;
    target.fill_from(first, count, 0);
    enter(vm, thread, resumer);
    vm.stack.top.set(target.add(count));
    go_on(vm, target, count)
}

/// Like `resume`, for native code that is waiting in a loop of its own, and goes on with the script.
#[inline(always)]
pub(super) fn resume_for_host(vm: &Vm, thread: &Thread, first: Place) -> Control {
    #[inline(never)]
    fn in_full(vm: &Vm, thread: &Thread, first: Place) -> Control {
        super::resume(vm, go_on_with(vm, resume(vm, thread, first, Resumer::Host)))
    }
    let (count, frame) = (vm.stack.top.get().above(first), thread.stack().frame());
    let is_plain = thread.status.get() == ThreadStatus::Suspended
        && !vm.is_fully_nested()
        && vm.switches().resuming.get() == 0
        && frame.function.get().is_some();
    if !is_plain || !calls::is_simple_return(frame, count) {
        return in_full(vm, thread, first);
    }
    // The value goes straight to the register that is waiting for it.
    vm.stack.top.set(first);
    enter(vm, thread, Resumer::Host);
    continue_at(vm, calls::return_simply(vm, frame, first, count))
}

#[inline(always)]
fn continue_at(vm: &Vm, script: &Frame) -> Control {
    poll(script.ip.get(), script.base.get(), vm, 0.0)
}

/// Switches to `thread`, for a host that has left the values to resume it with on its own stack. Returns its innermost
/// frame and its top, which would take longer to read back from the VM.
#[inline(always)]
pub(super) fn enter_in_place<'a>(vm: &Vm, thread: &Thread) -> Result<(&'a Frame, Place)> {
    if thread.status.get() != ThreadStatus::Suspended || vm.is_fully_nested() {
        check_resumable_in_place(vm, thread)?;
    }
    let (frame, top) = (thread.stack().frame(), thread.stack().top.get());
    enter(vm, thread, Resumer::InPlace);
    Ok((frame, top))
}

/// Goes on after `enter_in_place` with the top `count` values, or raises the one on top.
#[inline(always)]
pub(super) fn go_on_in_place(vm: &Vm, frame: &Frame, top: Place, count: usize, is_error: bool) -> Control {
    #[inline(never)]
    fn in_full(vm: &Vm, count: usize, is_error: bool) -> Control {
        let count = count.min(vm.stack.top.get().since(vm.frame().base.get()));
        let first = vm.stack.top.get().sub(count);
        if !is_error {
            return go_on_with(vm, go_on(vm, first, count));
        }
        // The host knows of this error, so it does not go through the hook for those that are caught.
        unwind::restore(vm, if count == 0 { Value::NIL } else { first.get() });
        go_on_with(vm, unwind::unwind(vm))
    }
    let is_plain = !is_error && frame.function.get().is_some() && calls::is_simple_return(frame, count);
    if is_plain && top.sub(count) >= frame.base.get() {
        return continue_at(vm, calls::return_simply(vm, frame, top.sub(count), count));
    }
    super::resume(vm, in_full(vm, count, is_error))
}

#[inline(never)]
fn check_resumable_in_place(vm: &Vm, thread: &Thread) -> Result<()> {
    if thread.status.get() == ThreadStatus::Running && !vm.is_executing() {
        vm.stand_in_for_main_thread()?;
    }
    if !matches!(thread.status.get(), ThreadStatus::Suspended | ThreadStatus::Broken | ThreadStatus::Finished) {
        return Err(vm.throw(vm.string("cannot resume non-suspended coroutine")?.into()));
    }
    if vm.is_fully_nested() {
        return Err(vm.throw(vm.string("C stack overflow")?.into()));
    }
    Ok(())
}

#[inline(always)]
fn enter(vm: &Vm, thread: &Thread, resumer: Resumer) {
    thread.parent.set(Some(vm.thread.get()));
    thread.resumer.set(resumer);
    vm.nested.update(|nested| nested + 1);
    thread.nested_base.set(vm.nested.get() as u16);
    vm.switch_to(thread, ThreadStatus::Normal);
}

/// Goes on with a thread that has just been resumed with `count` values from `first`.
#[inline(always)]
fn go_on(vm: &Vm, first: Place, count: usize) -> Result<Action> {
    if vm.frame().function.get().is_some() { Ok(Action::Return(first, count)) } else { pause::go_on(vm, first, count) }
}

#[cold]
fn refuse(vm: &Vm, thread: &Thread, resumer: Resumer) -> Result<Action> {
    let message = match thread.status() {
        ThreadStatus::Suspended => vm.string("C stack overflow")?,
        status => vm.string(format!("cannot resume {} coroutine", status.name()))?,
    };
    report(vm, resumer, message.into())
}

/// Yields `count` values from `first`.
#[inline(always)]
pub(super) fn suspend(vm: &Vm, first: Place, count: usize) -> Result<Action> {
    vm.check_pause(Pause::Yield)?;
    pass_back(vm, ThreadStatus::Suspended, first, count)
}

/// Ends the running thread, whose function has returned `count` values from `first`.
pub(super) fn complete(vm: &Vm, first: Place, count: usize) -> Result<Action> {
    pass_back(vm, ThreadStatus::Finished, first, count)
}

/// Ends the running thread with the VM's error.
pub(super) fn fail(vm: &Vm) -> Result<Action> {
    let (thread, error) = (vm.thread(), vm.error_value.get());
    // A host may look at the stack, and must not be shown a script function's registers.
    let is_shown = thread.resumer.get() == Resumer::InPlace;
    if (if is_shown { vm.show_error() } else { vm.push_spare_frame(Value::NIL).map(drop) }).is_err() {
        let last = vm.stack.first_free().min(vm.stack.limit.get().sub(1));
        last.set(error);
        vm.stack.top.set(last.add(1));
    }
    vm.error_value.set(Value::NIL);
    thread.error.set(error);
    match leave(vm, ThreadStatus::Failed(vm.error_status.get())) {
        Resumer::InPlace => Ok(Action::RETURNED),
        resumer => vm.announce(thread, ThreadEvent::Returned).and_then(|()| report(vm, resumer, error)),
    }
}

/// Switches to the running thread's parent.
#[inline(always)]
pub(super) fn leave(vm: &Vm, status: ThreadStatus) -> Resumer {
    let thread = vm.thread();
    let parent = thread.parent.get().expect("the main thread runs only under native code, which catches its errors");
    thread.parent.set(None);
    vm.nested.set(u32::from(thread.nested_base.get()) - 1);
    vm.switch_to(&parent, status);
    vm.tier.check_boundary(vm);
    thread.resumer.get()
}

#[inline(always)]
pub(super) fn pass_back(vm: &Vm, status: ThreadStatus, first: Place, count: usize) -> Result<Action> {
    let thread = vm.thread();
    let is_in_place = thread.resumer.get() == Resumer::InPlace;
    vm.stack.top.set(if is_in_place { first.add(count) } else { first });
    let resumer = leave(vm, status);
    if is_in_place {
        return Ok(Action::RETURNED);
    }
    let action = deliver(vm, resumer, first, count)?;
    vm.announce(thread, ThreadEvent::Returned).map(|()| action)
}

/// Gives the resumer, which is running again, `count` values from `first` in another thread.
#[inline(always)]
pub(super) fn deliver(vm: &Vm, resumer: Resumer, first: Place, count: usize) -> Result<Action> {
    if count >= MAX_RESULTS {
        return Err(error!("too many results to resume"));
    }
    let target = vm.reserve(vm.stack.top.get(), count + 1)?;
    target.add(1).fill_from(first, count, 0);
    Ok(answer(vm, resumer, true, target, count))
}

/// Passes an error to the resumer, which is running again.
pub(super) fn report(vm: &Vm, resumer: Resumer, error: Value<'_>) -> Result<Action> {
    if resumer == Resumer::Wrap {
        let text = vm.coerce_string(error)?.map(|text| vm.with_position(1, text.bytes())).transpose()?;
        return Err(vm.throw(text.map_or(error, Value::from)));
    }
    let target = vm.reserve(vm.stack.top.get(), 2)?;
    target.add(1).set(error);
    Ok(answer(vm, resumer, false, target, 1))
}

/// Gives the resumer the `count` values above `target`.
#[inline(always)]
fn answer(vm: &Vm, resumer: Resumer, succeeded: bool, target: Place, count: usize) -> Action {
    target.set(succeeded.into());
    vm.stack.top.set(target.add(count + 1));
    match resumer {
        Resumer::Resume => Action::Return(target, count + 1),
        Resumer::Wrap => Action::Return(target.add(1), count),
        Resumer::Host | Resumer::InPlace => Action::RETURNED,
    }
}
