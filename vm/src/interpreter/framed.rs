//! The short way through a call of a framed function that returns at most one value, as most of a host's do.

use super::machine::{self, Action};
use super::{Control, store};
use crate::function::Native;
use crate::native::FlowKind;
use crate::thread::{Place, Want, Wanted};
use crate::{Call, Flow, Result, Value, Vm};

/// Pushes the frame of the function at `function`, and runs it.
#[inline(always)]
fn start(vm: &Vm, native: &Native, function: Place, wanted: Wanted) -> Result<Flow> {
    machine::enter_native(vm, native, function, wanted)?;
    (native.builtin.framed)(Call::new(vm))
}

/// Pops the frame and returns the result, which is `nil` if there is none, if that is all that `flow` asks for.
#[inline(always)]
fn take_result<'a>(vm: &Vm, flow: Flow) -> Option<Value<'a>> {
    let (frame, top) = (vm.frame(), vm.stack.top.get());
    if flow.kind != FlowKind::Return || machine::is_troubled(vm) {
        return None;
    }
    let result = match flow.count {
        0 => Value::NIL,
        1 if top > frame.base.get() => top.sub(1).get(),
        _ => return None,
    };
    vm.pop_frame();
    Some(result)
}

#[inline(never)]
fn follow(vm: &Vm, flow: Flow) -> Control {
    machine::shortcut(vm, machine::follow(vm, flow))
}

/// Calls a function that has no leaf form, for a script that wants [at most one result](Wanted::is_simple).
#[inline(never)]
pub(super) fn call(vm: &Vm, native: &Native, function: Place, wanted: Wanted) -> Control {
    let flow = match start(vm, native, function, wanted) {
        Ok(flow) => flow,
        Err(error) => return machine::drive(vm, Action::Throw(error)),
    };
    let origin = vm.frame().base.get().sub(1);
    let Some(result) = take_result(vm, flow) else { return follow(vm, flow) };
    origin.set(result);
    vm.stack.top.set(origin.add(flow.count as usize));
    Control::Continue
}

/// Calls a function that has no leaf form as a metamethod, whose result is to be stored or discarded.
#[inline(never)]
pub(super) fn call_metamethod(vm: &Vm, native: &Native, function: Place, wanted: Wanted) -> Result<Action> {
    let flow = start(vm, native, function, wanted)?;
    let Some(result) = take_result(vm, flow) else { return Ok(Action::Done(follow(vm, flow))) };
    let regs = machine::leave_metamethod(vm);
    Ok(if wanted.want() == Want::Store { store(regs, vm, wanted.register(), result) } else { Action::CONTINUE })
}
