//! Instructions that copy values between registers, constants and upvalues.

use super::chain::Then;
use super::machine::Action;
use super::{Control, Ip, dispatch, poll, produce, slow, upvalue};
use crate::thread::{Place, Register, Variable};
use crate::{Value, Vm};

/// A register to write and a register or upvalue to read, or the other way round.
#[repr(C)]
pub(super) struct Unary {
    pub target: Register,
    pub source: Register,
}

#[repr(C)]
pub(super) struct Load {
    pub target: Register,
    pub value: Value<'static>,
}

#[inline(always)]
pub(super) fn load<T: Then>(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (load, next) = ip.read::<Load>();
    regs.at(load.target).set(load.value);
    T::go(next, regs, vm, accumulator)
}

#[inline(always)]
pub(super) fn copy<T: Then>(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (copy, next) = ip.read::<Unary>();
    regs.at(copy.target).set(regs.at(copy.source).get());
    T::go(next, regs, vm, accumulator)
}

#[inline(always)]
pub(super) fn get_upvalue<T: Then>(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (get, next) = ip.read::<Unary>();
    regs.at(get.target).set(upvalue(vm, get.source).get());
    T::go(next, regs, vm, accumulator)
}

#[inline(always)]
fn variable<'a>(vm: &Vm, offset: Register) -> &'a Variable {
    // SAFETY: the verifier has checked that the upvalue was captured by reference.
    unsafe { upvalue(vm, offset).get().object_unchecked() }
}

pub(super) fn get_cell(ip: Ip, regs: Place, vm: &Vm, _: f64) -> Control {
    let (get, next) = ip.read::<Unary>();
    produce(next, regs, vm, get.target, variable(vm, get.source).slot().get())
}

pub(super) fn set_cell(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (set, next) = ip.read::<Unary>();
    let (owner, value) = (variable(vm, set.target), regs.at(set.source).get());
    owner.slot().set(value);
    if vm.gc.needs_barrier(&owner.header, value) {
        return slow(ip, regs, vm, |set: &Unary, _, vm| {
            vm.gc.rescan(&variable(vm, set.target).header);
            Ok(Action::CONTINUE)
        });
    }
    dispatch(next, regs, vm, accumulator)
}

pub(super) fn close(ip: Ip, regs: Place, vm: &Vm, _: f64) -> Control {
    let (&first, next) = ip.read::<Register>();
    vm.thread().close_variables(vm, regs.at(first));
    dispatch(next, regs, vm, 0.0)
}

/// Breaks up a long run of code that has no other poll.
pub(super) fn checkpoint(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    poll(ip.read::<()>().1, regs, vm, accumulator)
}

/// Counts one execution.
pub(super) fn coverage(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (hits, next) = ip.read::<std::cell::Cell<u32>>();
    hits.update(|hits| hits.saturating_add(1));
    dispatch(next, regs, vm, accumulator)
}
