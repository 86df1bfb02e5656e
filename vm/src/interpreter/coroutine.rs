//! Switching threads. The resumer's native frame stays on its own stack, and returns when the thread comes back.

use super::Control;
use super::machine::Action;
use crate::thread::{Place, Resumer, Want, Wanted};
use crate::{MAX_RESULTS, Result, Thread, ThreadStatus, Value, Vm, error, operation_error};

/// Resumes `thread` with the values from `first` to the top.
#[inline(always)]
pub(super) fn resume(vm: &Vm, thread: &Thread, first: Place, resumer: Resumer) -> Result<Action> {
    let count = vm.stack.top.replace(first).since(first);
    if thread.status() != ThreadStatus::Suspended || vm.is_fully_nested() {
        return refuse(vm, thread, resumer);
    }
    if count > MAX_RESULTS {
        return Err(error!("too many arguments to resume"));
    }
    let target = thread.reserve(vm, thread.stack(vm).top.get(), count)?;
    target.fill_from(first, count, 0);
    thread.parent.set(Some(vm.thread.get()));
    thread.resumer.set(resumer);
    vm.nested.update(|nested| nested + 1);
    thread.nested_base.set(vm.nested.get() as u16);
    vm.switch_to(thread, ThreadStatus::Normal);
    vm.stack.top.set(target.add(count));
    Ok(match vm.frame().function.get() {
        Some(_) => Action::Return(target, count),
        None => Action::Call(vm.frame().base.get(), Wanted::new(Want::Coroutine, 0)),
    })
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
    if !vm.is_yieldable() {
        return Err(operation_error!("attempt to yield across metamethod/C-call boundary"));
    }
    pass_back(vm, ThreadStatus::Suspended, first, count)
}

/// Ends the running thread, whose function has returned `count` values from `first`.
pub(super) fn complete(vm: &Vm, first: Place, count: usize) -> Result<Action> {
    pass_back(vm, ThreadStatus::Finished, first, count)
}

/// Ends the running thread with the VM's error.
pub(super) fn fail(vm: &Vm) -> Result<Action> {
    let error = vm.error_value.get();
    vm.error_value.set(Value::NIL);
    vm.thread().error.set(error);
    report(vm, leave(vm, ThreadStatus::Failed(vm.error_status.get())), error)
}

/// Switches to the running thread's parent.
#[inline(always)]
fn leave(vm: &Vm, status: ThreadStatus) -> Resumer {
    let thread = vm.thread();
    let parent = thread.parent.take().expect("the main thread runs only under native code, which catches its errors");
    vm.nested.set(u32::from(thread.nested_base.get()) - 1);
    vm.switch_to(&parent, status);
    thread.resumer.get()
}

#[inline(always)]
fn pass_back(vm: &Vm, status: ThreadStatus, first: Place, count: usize) -> Result<Action> {
    vm.stack.top.set(first);
    let resumer = leave(vm, status);
    if count >= MAX_RESULTS {
        return Err(error!("too many results to resume"));
    }
    let target = vm.reserve(vm.stack.top.get(), count + 1)?;
    target.add(1).fill_from(first, count, 0);
    Ok(answer(vm, resumer, true, target, count))
}

/// Passes an error to the resumer, which is running again.
fn report(vm: &Vm, resumer: Resumer, error: Value<'_>) -> Result<Action> {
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
        Resumer::Host => Action::Done(Control::Returned),
    }
}
