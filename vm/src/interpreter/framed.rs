//! The short way through a call of a framed function from a script, for one that returns at most one value, as most of
//! a host's do.
//!
//! A handler pushes the frame without making a call, so it needs no prologue, and then jumps to the function here that
//! runs the body. That keeps only the VM across the call, and reads the rest back from the frames. The poll that it ends
//! in is what notices a heap that the body left over its limit.

use super::machine::{self, Action};
use super::{Control, Ip, closure, coroutine, poll, resume, store};
use crate::function::Native;
use crate::native::Indirect;
use crate::thread::{Marker, Place, Resumer, Want, Wanted};
use crate::{Builtin, Call, Flow, Framed, Result, ThreadStatus, Value, Vm};

type Run = fn(&Builtin, &Vm) -> Control;

/// The functions that run one framed function, by what its frame was pushed for.
pub(crate) struct Runs {
    pub(super) call: Run,
    pub(super) index: Run,
    pub(super) assign: Run,
}

impl Runs {
    pub const YIELD: Runs = Runs { call: run_yield, ..Runs::of::<Indirect>() };

    pub const fn of<F: Framed>() -> Runs {
        Runs { call: run::<F>, index: run_metamethod::<F, true>, assign: run_metamethod::<F, false> }
    }
}

/// Pushes the frame of `native`, which is at `function` with `count` arguments above it, if there is room.
#[inline(always)]
pub(super) fn try_enter(vm: &Vm, native: &Native, function: Place, count: usize, wanted: Wanted, next: Ip) -> bool {
    let caller = vm.frame();
    let Some(frame) = vm.try_push_frame() else { return false };
    caller.ip.set(next);
    frame.start(&native.function, function.add(1), wanted);
    frame.marker.set(Marker::None);
    vm.stack.top.set(function.add(1 + count));
    true
}

/// Like `try_enter`, of a metamethod for the instruction before `next`.
#[inline(always)]
pub(super) fn try_enter_metamethod<const N: usize>(
    vm: &Vm,
    regs: Place,
    native: &Native,
    arguments: [Value<'_>; N],
    wanted: Wanted,
    next: Ip,
) -> bool {
    let (caller, top) = (vm.frame(), vm.stack.top.get());
    let function = regs.add(closure(vm).prototype.frame_size).max(top);
    if function.add(1 + N) > vm.stack.limit.get() || !vm.can_nest() {
        return false;
    }
    arguments.into_iter().enumerate().for_each(|(index, value)| function.add(1 + index).set(value));
    machine::save_top(caller, top);
    let has_entered = try_enter(vm, native, function, N, wanted, next);
    if has_entered {
        vm.nested.update(|nested| nested + 1);
    }
    has_entered
}

/// The result, which is `nil` if there is none, if returning that is all that `flow` asks for.
#[inline(always)]
pub(super) fn sole_result<'a>(vm: &Vm, flow: Flow) -> Option<Value<'a>> {
    let top = vm.stack.top.get();
    if flow.returns(1) && top > vm.frame().base.get() && !machine::has_dropped_error(vm) {
        Some(top.sub(1).get())
    } else {
        (flow.returns(0) && !machine::has_dropped_error(vm)).then_some(Value::NIL)
    }
}

#[inline(never)]
fn follow(vm: &Vm, flow: Flow) -> Control {
    machine::shortcut(vm, machine::follow(vm, flow))
}

/// Runs a function that `try_enter` has entered, and that yields its arguments.
fn run_yield(builtin: &Builtin, vm: &Vm) -> Control {
    #[inline(never)]
    fn pass_back(vm: &Vm) -> Control {
        let first = vm.frame().base.get();
        let count = vm.stack.top.get().above(first);
        coroutine::go_on_with(vm, coroutine::pass_back(vm, ThreadStatus::Suspended, first, count))
    }
    if !vm.is_yieldable() {
        return run::<Indirect>(builtin, vm);
    }
    if vm.thread().resumer.get() != Resumer::InPlace {
        return resume(vm, pass_back(vm));
    }
    coroutine::leave(vm, ThreadStatus::Suspended);
    Control::Returned
}

/// Runs the function that `try_enter` has entered, and goes on with the script.
#[inline(never)]
fn run<F: Framed>(builtin: &Builtin, vm: &Vm) -> Control {
    let flow = match F::call(builtin, Call::new(vm)) {
        Ok(flow) => flow,
        Err(error) => return resume(vm, machine::throw(vm, error)),
    };
    let Some(result) = sole_result(vm, flow).filter(|_| vm.frame().wanted.get().is_simple()) else {
        crate::cold();
        return resume(vm, follow(vm, flow));
    };
    let (origin, caller) = (vm.frame().base.get().sub(1), vm.pop_frame());
    let (next, regs) = (caller.ip.get(), caller.base.get());
    origin.set(result);
    vm.stack.top.set(origin.add(flow.count()));
    poll(next, regs, vm, 0.0)
}

/// Runs the metamethod that `try_enter_metamethod` has entered, stores its result if `STORES`, and goes on.
#[inline(never)]
fn run_metamethod<F: Framed, const STORES: bool>(builtin: &Builtin, vm: &Vm) -> Control {
    let flow = match F::call(builtin, Call::new(vm)) {
        Ok(flow) => flow,
        Err(error) => return resume(vm, machine::throw(vm, error)),
    };
    let Some(result) = sole_result(vm, flow) else { return resume(vm, follow(vm, flow)) };
    let (target, next) = (vm.frame().wanted.get().register(), vm.pop_frame().ip.get());
    let regs = machine::leave_metamethod(vm);
    if STORES {
        regs.at(target).set(result);
    }
    poll(next, regs, vm, if STORES { f64::from_bits(result.payload) } else { 0.0 })
}

/// From a slow path: calls a function that has no leaf form as a metamethod, whose result is stored or discarded.
#[inline(never)]
pub(super) fn call_metamethod(vm: &Vm, native: &Native, function: Place, wanted: Wanted) -> Result<Action> {
    machine::enter_native(vm, native, function, wanted)?;
    let flow = (native.builtin.framed)(Call::new(vm))?;
    let Some(result) = sole_result(vm, flow) else { return Ok(Action::Done(follow(vm, flow))) };
    vm.pop_frame();
    let regs = machine::leave_metamethod(vm);
    Ok(if wanted.want() == Want::Store { store(regs, vm, wanted.register(), result) } else { Action::CONTINUE })
}
