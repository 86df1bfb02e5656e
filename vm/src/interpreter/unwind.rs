//! Errors: finding what catches one, and running `xpcall`'s handler first.
//!
//! Frames stay in place until the error is caught, even while it returns through native code, so a handler, or the
//! traceback of a dead coroutine, sees them all.

use super::machine::Action;
use super::pause::{self, Sequel};
use super::{Control, coroutine};
use crate::thread::{Frame, Marker, Want, Wanted};
use crate::{Error, Result, Status, Stop, Value, Vm};

/// The bit of an `xpcall` frame's `saved` that says that its handler was called for a lack of memory.
const HANDLING_MEMORY: u32 = 1 << 31;

fn nearest_marked(vm: &Vm) -> Option<&Frame> {
    vm.thread().frames().iter().rev().find(|frame| frame.native_marker() != Marker::None)
}

#[inline(never)]
pub(super) fn throw(vm: &Vm, error: Error) -> Result<Action> {
    vm.raise(error);
    vm.is_unwinding.set(false);
    if vm.switches().caught.get() != 0
        && vm.is_yieldable()
        && nearest_marked(vm).is_some_and(|frame| matches!(frame.marker.get(), Marker::Catch | Marker::Handle))
    {
        match pause::stop(vm, Stop::Caught, vm.error_value.get(), Sequel::Catch) {
            Ok(Ok(error)) => restore(vm, error),
            Ok(Err(action)) => return Ok(action),
            // The hook's own error takes the place of the first, without coming back to the hook.
            Err(error) => vm.raise(error),
        }
        vm.is_unwinding.set(false);
    }
    unwind(vm)
}

/// Makes `error` the VM's error again, after other code has run.
pub(super) fn restore(vm: &Vm, error: Value<'_>) {
    let is_memory = error.is_identical(vm.names.out_of_memory.get().into());
    let _ = vm.throw_with(if is_memory { Status::Memory } else { Status::Runtime }, error);
}

/// Takes the VM's error to whatever catches it.
#[inline]
pub(super) fn unwind(vm: &Vm) -> Result<Action> {
    let Some(frame) = nearest_marked(vm) else { return coroutine::fail(vm) };
    let is_memory = vm.error_status.get() == Status::Memory;
    match frame.marker.get() {
        Marker::Native => {
            frame.marker.set(Marker::None);
            vm.is_unwinding.set(true);
            Ok(Action::Done(Control::Failed))
        }
        Marker::Handle => {
            frame.marker.set(Marker::Handling);
            frame.saved.update(|saved| if is_memory { saved | HANDLING_MEMORY } else { saved });
            let handler = frame.base.get().get();
            let function = vm.reserve(vm.stack.first_free(), 2)?;
            function.set(handler);
            function.add(1).set(vm.error_value.get());
            vm.stack.top.set(function.add(2));
            vm.nest()?;
            Ok(Action::Call(function, Wanted::new(Want::Handler, 0)))
        }
        Marker::Handling if !is_memory || frame.saved.get() & HANDLING_MEMORY == 0 => {
            vm.error_status.set(Status::Handler);
            Ok(catch(vm, frame, vm.names.handler_failed.get().into()))
        }
        _ => Ok(catch(vm, frame, vm.error_value.get())),
    }
}

/// Returns `false` and a handler's `result` from the `xpcall` that called it.
pub(super) fn finish_handler(vm: &Vm, result: Value<'_>) -> Result<Action> {
    vm.error_status.set(Status::Runtime);
    nearest_marked(vm).map(|frame| catch(vm, frame, result)).ok_or(Error::THROWN)
}

/// Returns `false` and `error` from the `pcall` or `xpcall` of `frame`.
fn catch(vm: &Vm, frame: &Frame, error: Value<'_>) -> Action {
    let base = frame.base.get();
    vm.unwind_to(frame, base);
    if vm.error_status.get() == Status::Memory {
        // The caller's spare registers are these, and would keep alive what took all the memory.
        base.pad(0, vm.stack.limit.get().since(base));
    }
    vm.tier.check_boundary(vm);
    vm.nested.set(u32::from(vm.thread().nested_base.get()) + (frame.saved.get() & !HANDLING_MEMORY));
    vm.error_value.set(Value::NIL);
    base.sub(1).set(false.into());
    base.set(error);
    Action::Return(base.sub(1), 2)
}
