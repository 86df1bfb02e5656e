//! The common cases of calls and returns, and variable arguments. `OPEN` says that the values run to the top.

use std::cell::Cell;

use super::machine::{self, Action};
use super::{Control, Ip, closure, dispatch, framed, poll, resume, slow};
use crate::function::Closure;

use crate::thread::{Frame, Place, Register, Want, Wanted};
use crate::{Error, Value, Vm};

#[repr(C)]
pub(super) struct CallSite {
    pub function: Register,
    pub arguments: u16,
    pub wanted: Wanted,
    /// The entry of the last callee. It is only compared, so it may dangle.
    pub callee: Cell<Ip>,
}

/// Consecutive registers.
#[repr(C)]
pub(super) struct Values {
    pub first: Register,
    pub count: u16,
    /// How many named parameters the function has.
    pub parameters: u16,
}

#[inline(always)]
fn count<const OPEN: bool>(vm: &Vm, first: Place, fixed: u16) -> usize {
    if OPEN { vm.stack.top.get().since(first) } else { fixed.into() }
}

/// Pushes the frame of `closure`, which starts at `entry`, if it has its `count` arguments and there is room.
#[inline(always)]
pub(super) fn try_enter(
    vm: &Vm,
    closure: &Closure,
    entry: Ip,
    function: Place,
    count: usize,
    wanted: Wanted,
    next: Ip,
) -> bool {
    let (prologue, caller) = (entry.prologue(), vm.frame());
    let fits = function.add(1).add_bytes(prologue.frame_bytes as usize) <= vm.stack.limit.get();
    if count < prologue.parameters as usize || !fits {
        return false;
    }
    let Some(frame) = vm.try_push_frame() else { return false };
    caller.ip.set(next);
    frame.start(&closure.function, function.add(1), wanted);
    true
}

/// Like `try_enter`, for native code, of the value at `function` with the values from there to the top. Returns its
/// first instruction.
#[inline(always)]
pub(super) fn try_start(vm: &Vm, function: Place, wanted: Wanted) -> Option<Ip> {
    let closure = function.get().as_closure()?;
    let (entry, count) = (closure.entry.get(), vm.stack.top.get().above(function.add(1)));
    try_enter(vm, closure, entry, function, count, wanted, Ip::UNEXPANDED).then_some(entry)
}

/// Returns from the innermost native function with `count` values from `first`, if a script wants at most one.
#[inline(always)]
pub(super) fn try_return(vm: &Vm, first: Place, count: usize) -> bool {
    let is_simple = is_simple_return(vm.frame(), count);
    if is_simple {
        return_simply(vm, vm.frame(), first, count);
    }
    is_simple
}

#[inline(always)]
pub(super) fn is_simple_return(frame: &Frame, count: usize) -> bool {
    count <= 1 && frame.wanted.get().is_simple()
}

/// Does a return that `is_simple_return` from `frame`, which is the innermost, and gives the caller's.
#[inline(always)]
pub(super) fn return_simply<'a>(vm: &Vm, frame: &Frame, first: Place, count: usize) -> &'a Frame {
    let origin = frame.origin();
    origin.set(if count == 0 { Value::NIL } else { first.get() });
    vm.stack.top.set(origin.add(count));
    vm.stack.frame.set(frame);
    vm.pop_frame()
}

#[inline(always)]
pub(super) fn call<const OPEN: bool>(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (site, next) = ip.read::<CallSite>();
    let function = regs.at(site.function);
    let Some(closure) = function.get().as_closure() else { return call_native::<OPEN>(ip, regs, vm, accumulator) };
    // Taking the entry from the instruction lets the callee start before the closure has been loaded. The accesses
    // are volatile so that the compiler does not use the closure's copy instead.
    // SAFETY: the pointer is a cell's.
    let entry = unsafe {
        if site.callee.get() != closure.entry.get() {
            site.callee.as_ptr().write_volatile(closure.entry.get());
        }
        site.callee.as_ptr().read_volatile()
    };
    if try_enter(vm, closure, entry, function, count::<OPEN>(vm, function.add(1), site.arguments), site.wanted, next) {
        return poll(entry, function.add(1), vm, accumulator);
    }
    crate::cold();
    call_padded::<OPEN>(ip, regs, vm, accumulator)
}

/// Calls a script function with fewer arguments than it has parameters.
#[inline(never)]
fn call_padded<const OPEN: bool>(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (site, next) = ip.read::<CallSite>();
    let (function, entry) = (regs.at(site.function), site.callee.get());
    let (given, parameters) = (count::<OPEN>(vm, function.add(1), site.arguments), entry.prologue().parameters);
    match function.get().as_closure() {
        Some(closure)
            if parameters != u32::MAX
                && try_enter(vm, closure, entry, function, parameters as usize, site.wanted, next) =>
        {
            function.add(1).pad(given, parameters as usize);
            poll(entry, function.add(1), vm, accumulator)
        }
        _ => call_anything::<OPEN>(ip, regs, vm, accumulator),
    }
}

/// Chooses between the ways of calling anything but a script function. It is apart from them so as to need no prologue.
#[inline(never)]
fn call_native<const OPEN: bool>(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (site, next) = ip.read::<CallSite>();
    let function = regs.at(site.function);
    let Some(native) = function.get().as_native().filter(|native| native.builtin.leaf.is_none()) else {
        return call_leaf::<OPEN>(ip, regs, vm, accumulator);
    };
    let builtin = native.builtin;
    if framed::try_enter(vm, native, function, count::<OPEN>(vm, function.add(1), site.arguments), site.wanted, next) {
        return (builtin.runs.call)(builtin, vm);
    }
    call_anything::<OPEN>(ip, regs, vm, accumulator)
}

#[inline(never)]
fn call_leaf<const OPEN: bool>(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (site, next) = ip.read::<CallSite>();
    let function = regs.at(site.function);
    let Some(body) = function.get().as_native().and_then(|native| native.builtin.leaf) else {
        return call_anything::<OPEN>(ip, regs, vm, accumulator);
    };
    match body(vm, function, count::<OPEN>(vm, function.add(1), site.arguments)) {
        Ok(results) => {
            function.pad(results, site.wanted.registers().unwrap_or(0));
            vm.stack.top.set(function.add(results));
            poll(next, regs, vm, 0.0)
        }
        Err(error) => resume(vm, leaf_failed::<OPEN>(ip, regs, vm, error)),
    }
}

#[cold]
#[inline(never)]
fn leaf_failed<const OPEN: bool>(ip: Ip, regs: Place, vm: &Vm, error: Error) -> Control {
    let (site, next) = ip.read::<CallSite>();
    vm.frame().ip.set(next);
    machine::fail_leaf(vm, set_top::<OPEN>(site, regs, vm), site.wanted, error)
}

/// Puts the top after a call's arguments, and returns the function's place.
#[inline(always)]
fn set_top<const OPEN: bool>(site: &CallSite, regs: Place, vm: &Vm) -> Place {
    let function = regs.at(site.function);
    vm.stack.top.set(function.add(1 + count::<OPEN>(vm, function.add(1), site.arguments)));
    function
}

#[inline(never)]
fn call_anything<const OPEN: bool>(ip: Ip, regs: Place, vm: &Vm, _: f64) -> Control {
    let (site, next) = ip.read::<CallSite>();
    vm.frame().ip.set(next);
    resume(vm, machine::call_directly(vm, set_top::<OPEN>(site, regs, vm), site.wanted))
}

/// A native function keeps the frame below it, for the position in its errors, and the next instruction returns.
pub(super) fn tail_call<const OPEN: bool>(ip: Ip, regs: Place, vm: &Vm, _: f64) -> Control {
    slow(ip, regs, vm, |site: &CallSite, regs, vm| {
        vm.thread().close_variables(vm, regs);
        let mut function = set_top::<OPEN>(site, regs, vm);
        if function.get().as_function().is_none() {
            function = machine::insert_call_handler(vm, function)?;
        }
        if function.get().as_closure().is_none() {
            return Ok(Action::Call(function, site.wanted));
        }
        let (origin, wanted, count) =
            (vm.frame().origin(), vm.frame().wanted.get(), vm.stack.top.get().since(function));
        origin.fill_from(function, count, 0);
        vm.stack.top.set(origin.add(count));
        vm.pop_frame();
        machine::call(vm, origin, wanted.after_tail_call())
    })
}

#[inline(always)]
fn return_to_caller(vm: &Vm, accumulator: f64) -> Control {
    let caller = vm.pop_frame();
    dispatch(caller.ip.get(), caller.base.get(), vm, accumulator)
}

/// Returns `COUNT` values, which is zero or one.
#[inline(always)]
pub(super) fn return_few<const COUNT: usize, const VARIADIC: bool>(
    ip: Ip,
    regs: Place,
    vm: &Vm,
    accumulator: f64,
) -> Control {
    let frame = vm.frame();
    if !frame.wanted.get().is_simple() {
        crate::cold();
        return return_to_native::<COUNT>(ip, regs, vm, accumulator);
    }
    let origin = if VARIADIC { frame.origin() } else { regs.sub(1) };
    origin.set(if COUNT == 0 { Value::NIL } else { regs.at(ip.read::<Values>().0.first).get() });
    vm.stack.top.set(origin.add(COUNT));
    return_to_caller(vm, accumulator)
}

/// Like `return_few`, for a caller that may be native code.
#[inline(never)]
fn return_to_native<const COUNT: usize>(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    if vm.frame().wanted.get().want() != Want::Entry {
        return return_many::<false>(ip, regs, vm, accumulator);
    }
    vm.frame().origin().fill_from(regs.at(ip.read::<Values>().0.first), COUNT, 0);
    return_from_entry(vm, COUNT)
}

/// Returns to native code, with `count` results that are in place.
#[inline(always)]
pub(super) fn return_from_entry(vm: &Vm, count: usize) -> Control {
    vm.stack.top.set(vm.frame().origin().add(count));
    vm.pop_frame();
    Control::Returned
}

#[inline(never)]
pub(super) fn return_many<const OPEN: bool>(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (values, next) = ip.read::<Values>();
    let (count, origin) = (count::<OPEN>(vm, regs.at(values.first), values.count), vm.frame().origin());
    let Some(least) = vm.frame().wanted.get().registers() else {
        vm.frame().ip.set(next);
        return resume(vm, machine::return_directly(vm, regs.at(values.first), count));
    };
    origin.fill_from(regs.at(values.first), count, least);
    vm.stack.top.set(origin.add(count));
    return_to_caller(vm, accumulator)
}

/// The running function's variable arguments, which are just below its registers, and their number.
#[inline(always)]
pub(super) fn variable_arguments(vm: &Vm, regs: Place, parameters: u16) -> (Place, usize) {
    let count = vm.frame().shift.get() as usize - usize::from(parameters);
    (regs.sub(count), count)
}

pub(super) fn varargs<const OPEN: bool>(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (values, next) = ip.read::<Values>();
    let ((source, count), target) = (variable_arguments(vm, regs, values.parameters), regs.at(values.first));
    if !OPEN {
        target.fill_from(source, count.min(values.count.into()), values.count.into());
    } else if target.add(count) <= vm.stack.limit.get() {
        target.fill_from(source, count, 0);
        vm.stack.top.set(target.add(count));
    } else {
        return slow(ip, regs, vm, |values: &Values, regs, vm| {
            let count = variable_arguments(vm, regs, closure(vm).prototype.parameters.into()).1;
            // The top keeps the room from being taken back at a safepoint before the instruction runs again.
            vm.stack.top.set(vm.retrying(|| vm.reserve(regs.at(values.first), count))?.add(count));
            vm.frame().ip.set(super::current::<Values>(vm));
            Ok(Action::CONTINUE)
        });
    }
    dispatch(next, regs, vm, accumulator)
}
