//! Calls and returns in full. Every kind of call pushes a frame and goes round one loop, so nothing here recurses.

use super::{Control, Ip, WORD, concat, coroutine, fields, framed, loops, pause, store, unwind};
use crate::function::{Closure, Native};
use crate::native::FlowKind;
use crate::operations::{NOT_TEXT, Outcome};
use crate::thread::{Frame, Marker, Place, Register, Resumer, Want, Wanted};
use crate::{Call, Error, Fault, Flow, Metamethod, Result, Status, Value, Vm, error};

/// The next thing to do.
#[derive(Clone, Copy)]
pub(super) enum Action {
    Done(Control),
    /// Call the value at a place with the values from there to the top.
    Call(Place, Wanted),
    /// Return from the innermost frame, with a number of values from a place.
    Return(Place, usize),
    Throw(Error),
    /// Run the innermost function's continuation, with the status of an error that was caught for it.
    Continue(Option<Status>),
    /// Break the running thread, whose last frame is ready for that.
    Break,
}

impl Action {
    pub const CONTINUE: Action = Action::Done(Control::Continue);
    pub const RETURNED: Action = Action::Done(Control::Returned);
}

#[inline(never)]
pub(super) fn drive(vm: &Vm, mut action: Action) -> Control {
    loop {
        let next = match action {
            Action::Done(control) => return control,
            Action::Call(function, wanted) => call(vm, function, wanted),
            Action::Return(first, count) => finish(vm, first, count),
            Action::Throw(error) => unwind::throw(vm, error),
            Action::Continue(failure) => pause::continue_function(vm, failure),
            Action::Break => pause::break_thread(vm),
        };
        action = next.unwrap_or_else(Action::Throw);
    }
}

/// Raises `error`. No action passes through memory, so the caller can still end in a jump.
#[cold]
#[inline(never)]
pub(super) fn throw(vm: &Vm, error: Error) -> Control {
    drive(vm, Action::Throw(error))
}

#[inline(always)]
pub(super) fn call(vm: &Vm, function: Place, wanted: Wanted) -> Result<Action> {
    let callee = function.get();
    match (callee.as_closure(), callee.as_native()) {
        (Some(closure), _) => enter_closure(vm, closure, function, wanted),
        (_, Some(native)) => call_native(vm, native, function, wanted),
        _ => Ok(Action::Call(insert_call_handler(vm, function)?, wanted)),
    }
}

/// Puts the `__call` of the value at `function` before it, and returns where that is now.
pub(super) fn insert_call_handler(vm: &Vm, function: Place) -> Result<Place> {
    let handler = vm.metamethod(function.get(), Metamethod::Call).filter(|handler| handler.as_function().is_some());
    let handler = handler.ok_or_else(|| vm.unsupported("call", function.get()))?;
    let count = vm.stack.top.get().since(function);
    let function = vm.reserve(function, count + 1)?;
    (0..count).rev().for_each(|index| function.add(index + 1).set(function.add(index).get()));
    function.set(handler);
    vm.stack.top.set(function.add(count + 1));
    Ok(function)
}

/// Pushes a script function's frame. A variadic one's registers start above its arguments, with copies of the named.
#[inline(always)]
pub(super) fn enter_closure(vm: &Vm, closure: &Closure, function: Place, wanted: Wanted) -> Result<Action> {
    let prototype = closure.prototype.get();
    if closure.entry.get() == Ip::UNEXPANDED {
        closure.entry.set(prototype.expand(vm)?);
    }
    let (count, parameters) = (vm.stack.top.get().since(function.add(1)), usize::from(prototype.parameters));
    let shift = if prototype.is_variadic { count.max(parameters) } else { 0 };
    let first = vm.reserve(function.add(1), shift + prototype.frame_size)?;
    first.pad(count, parameters);
    let frame = vm.push_frame(&closure.function, first.add(shift), wanted)?;
    if prototype.is_variadic {
        frame.shift.set(shift as u32);
        first.add(shift).fill_from(first, parameters, 0);
    }
    frame.ip.set(closure.entry.get());
    Ok(Action::CONTINUE)
}

/// Pushes the frame of the native function at `function`.
#[inline(always)]
pub(super) fn enter_native(vm: &Vm, native: &Native, function: Place, wanted: Wanted) -> Result<()> {
    vm.push_frame(&native.function, function.add(1), wanted)?.marker.set(Marker::None);
    Ok(())
}

#[inline(always)]
fn call_native(vm: &Vm, native: &Native, function: Place, wanted: Wanted) -> Result<Action> {
    match native.builtin.leaf {
        Some(leaf) => {
            finish_leaf(vm, native, function, wanted, leaf(vm, function, vm.stack.top.get().since(function.add(1))))
        }
        None => call_framed(vm, native, function, wanted),
    }
}

#[inline(always)]
fn call_framed(vm: &Vm, native: &Native, function: Place, wanted: Wanted) -> Result<Action> {
    enter_native(vm, native, function, wanted)?;
    let flow = (native.builtin.framed)(Call::new(vm))?;
    follow(vm, flow)
}

/// Gives a leaf function the frame that it did without, to return or to fail from.
#[inline(never)]
pub(super) fn finish_leaf(
    vm: &Vm,
    native: &Native,
    function: Place,
    wanted: Wanted,
    outcome: Result<usize>,
) -> Result<Action> {
    let outcome = match (outcome, native.builtin.leaf) {
        (Err(error), Some(leaf)) if vm.collect_after_refusal(error) => {
            leaf(vm, function, vm.stack.top.get().since(function.add(1)))
        }
        _ => outcome,
    };
    match outcome {
        Err(Error(Fault::NeedsStack)) => {
            Ok(Action::Call(vm.retrying(|| vm.reserve(function, vm.stack_needed.get()))?, wanted))
        }
        Err(Error(Fault::NeedsFrame)) => call_framed(vm, native, function, wanted),
        _ => enter_native(vm, native, function, wanted).and(outcome).map(|count| Action::Return(function, count)),
    }
}

/// Goes on from the `error` of the leaf function at `function`, which a handler called.
pub(super) fn fail_leaf(vm: &Vm, function: Place, wanted: Wanted, error: Error) -> Control {
    let leaf = function.get().as_native();
    conclude_with(vm, leaf.map_or(Err(error), |leaf| finish_leaf(vm, leaf, function, wanted, Err(error))))
}

/// Calls the value at `function`, and goes as far as it can without the loop in `drive`.
#[inline(never)]
pub(super) fn call_directly(vm: &Vm, function: Place, wanted: Wanted) -> Control {
    shortcut(vm, call(vm, function, wanted))
}

/// Does `next`, without the loop in `drive` if it is a return or the call of a script function.
#[inline(always)]
pub(super) fn shortcut(vm: &Vm, next: Result<Action>) -> Control {
    let next = match next {
        Ok(Action::Return(first, count)) => finish(vm, first, count),
        Ok(Action::Call(function, wanted)) => match function.get().as_closure() {
            Some(closure) => enter_closure(vm, closure, function, wanted),
            None => Ok(Action::Call(function, wanted)),
        },
        other => other,
    };
    conclude_with(vm, next)
}

/// Returns from a script function, and goes as far as it can without the loop in `drive`.
#[inline(never)]
pub(super) fn return_directly(vm: &Vm, first: Place, count: usize) -> Control {
    let next = match finish(vm, first, count) {
        Ok(Action::Return(first, count)) => finish(vm, first, count),
        other => other,
    };
    conclude_with(vm, next)
}

/// Does `next`, and whatever follows from it.
#[inline(always)]
pub(super) fn conclude_with(vm: &Vm, next: Result<Action>) -> Control {
    match next {
        Ok(Action::Done(control)) => control,
        other => drive(vm, other.unwrap_or_else(Action::Throw)),
    }
}

/// Makes the innermost frame catch the errors of a call of the value at `function`.
#[inline(always)]
pub(super) fn protect(vm: &Vm, marker: Marker, function: Place) -> Action {
    vm.frame().marker.set(marker);
    vm.frame().saved.set(vm.nested.get() - u32::from(vm.thread().nested_base.get()));
    Action::Call(function, Wanted::new(Want::Protected, 0))
}

/// Whether the framed function that has just returned dropped an error whose frames are still in place.
#[inline(always)]
pub(super) fn has_dropped_error(vm: &Vm) -> bool {
    vm.is_unwinding.get() || vm.frame().function.get().is_none()
}

/// Does what a framed function asked for.
#[inline(always)]
pub(super) fn follow(vm: &Vm, flow: Flow) -> Result<Action> {
    if has_dropped_error(vm) {
        return Err(Error::THROWN);
    }
    if vm.heap.limit.is_overdrawn.get() {
        vm.settle_overdraft(false)?;
    }
    let (frame, top) = (vm.frame(), vm.stack.top.get());
    let (base, length) = (frame.base.get(), top.since(frame.base.get()));
    let count = length.min(flow.count());
    match flow.kind() {
        FlowKind::Return => Ok(Action::Return(top.sub(count), count)),
        FlowKind::Yield => coroutine::suspend(vm, top.sub(count), count),
        FlowKind::Resume | FlowKind::ResumeWrapped => {
            let (thread, first, resumer) = match flow.kind() {
                FlowKind::Resume => (vm.stack_value(0), base.add(1), Resumer::Resume),
                _ => (frame.function.get().map(|this| this.get().upvalue(0)), base, Resumer::Wrap),
            };
            coroutine::resume(
                vm,
                thread.and_then(Value::as_thread).ok_or(error!("only a thread can be resumed"))?,
                first,
                resumer,
            )
        }
        FlowKind::Catch if length >= 1 => Ok(protect(vm, Marker::Catch, base)),
        FlowKind::Handle if length >= 2 => Ok(protect(vm, Marker::Handle, base.add(1))),
        FlowKind::Onward => pause::follow(vm, count),
        FlowKind::Catch | FlowKind::Handle => Err(error!("no function to call")),
    }
}

/// Pops the innermost frame and gives its `count` results, from `first`, to whatever wanted them.
#[inline(always)]
pub(super) fn finish(vm: &Vm, first: Place, count: usize) -> Result<Action> {
    let (wanted, origin) = (vm.frame().wanted.get(), vm.frame().origin());
    vm.pop_frame();
    origin.fill_from(first, count, wanted.registers().unwrap_or(0));
    vm.stack.top.set(origin.add(count));
    match wanted.want() {
        Want::Nothing | Want::Open | Want::One | Want::Several => Ok(Action::CONTINUE),
        Want::Entry => Ok(Action::RETURNED),
        Want::Continue | Want::ContinueProtected => pause::finish_call(vm, wanted, origin, count),
        Want::Protected => {
            // The slot below is the one that `pcall`, or `xpcall`'s handler, was in.
            origin.sub(1).set(true.into());
            Ok(Action::Return(origin.sub(1), count + 1))
        }
        Want::Coroutine => coroutine::complete(vm, origin, count),
        Want::Handler => unwind::finish_handler(vm, if count == 0 { Value::NIL } else { origin.get() }),
        _ => finish_metamethod(vm, wanted, origin, count),
    }
}

/// Keeps the top of a script's frame while a metamethod runs, since an open list may be waiting for its consumer.
#[inline(always)]
pub(super) fn save_top(frame: &Frame, top: Place) {
    frame.saved.set(top.since(frame.base.get()) as u32);
}

/// Calls a metamethod, which is the first of `values`, for the instruction that the innermost frame is finishing.
#[inline(always)]
pub(super) fn call_metamethod<const N: usize>(vm: &Vm, values: [Value<'_>; N], wanted: Wanted) -> Result<Action> {
    save_top(vm.frame(), vm.stack.top.get());
    let function = vm.reserve(vm.stack.first_free(), N)?;
    values.into_iter().enumerate().for_each(|(index, value)| function.add(index).set(value));
    vm.stack.top.set(function.add(N));
    vm.nest()?;
    match (values[0].as_closure(), values[0].as_native()) {
        (Some(closure), _) => enter_closure(vm, closure, function, wanted),
        (_, Some(native)) if native.builtin.leaf.is_none() && matches!(wanted.want(), Want::Store | Want::Discard) => {
            framed::call_metamethod(vm, native, function, wanted)
        }
        _ => Ok(Action::Call(function, wanted)),
    }
}

/// Stores an operation's result in `target`, now or when its metamethod returns.
#[inline(always)]
pub(super) fn conclude(vm: &Vm, regs: Place, target: Register, outcome: Outcome<'_>) -> Result<Action> {
    match outcome {
        Outcome::Value(value) => Ok(store(regs, vm, target, value)),
        Outcome::Call(values) => call_metamethod(vm, values, Wanted::in_register(Want::Store, target)),
    }
}

/// Undoes what `call_metamethod` did to the innermost frame, and returns its registers.
#[inline(always)]
pub(super) fn leave_metamethod(vm: &Vm) -> Place {
    let frame = vm.frame();
    vm.nested.update(|nested| nested - 1);
    vm.stack.top.set(frame.base.get().add(frame.saved.get() as usize));
    frame.base.get()
}

#[inline(always)]
fn finish_metamethod(vm: &Vm, wanted: Wanted, results: Place, count: usize) -> Result<Action> {
    let (frame, target) = (vm.frame(), wanted.register());
    let (regs, result) = (leave_metamethod(vm), if count == 0 { Value::NIL } else { results.get() });
    match wanted.want() {
        Want::Store => Ok(store(regs, vm, target, result)),
        Want::Length => Ok(store(regs, vm, target, Vm::check_length(result)?)),
        Want::Method => fields::finish_method(vm, regs, result),
        Want::JumpIf | Want::JumpUnless => {
            if result.is_truthy() == (wanted.want() == Want::JumpIf) {
                frame.ip.update(|ip| ip.jump(wanted.number() * WORD as i32));
            }
            Ok(Action::CONTINUE)
        }
        Want::Concat => {
            regs.at(target).set(result);
            concat::concatenate(vm, regs, target)
        }
        Want::Interpolate => {
            regs.at(target).set(vm.coerce_string(result)?.ok_or(crate::operation_error!(NOT_TEXT))?.into());
            concat::interpolate_from(vm, regs, target)
        }
        Want::Iterate => {
            regs.at(target).fill_from(results, count.min(3), 3);
            loops::finish_iter(vm, regs)
        }
        _ => Ok(Action::CONTINUE),
    }
}
