//! Jumps. `SENSE` is the outcome of the test on which one is taken, and `BACK` says that it goes backwards, and polls.

use super::machine::{Action, call_metamethod};
use super::operands::{Inline, REGISTER, number, value};
use super::{Control, Ip, WORD, dispatch, poll, slow};
use crate::operations::Outcome;
use crate::thread::{Place, Register, Want, Wanted};
use crate::value::tag;
use crate::{Metamethod, Result, Value, Vm, keep_branch};

#[repr(C)]
pub(super) struct Branch<K> {
    /// From the start of the instruction, in bytes. Every jump has it first.
    pub distance: i32,
    pub left: Register,
    pub right: Register,
    pub constant: K,
}

#[inline(always)]
pub(super) fn take<const BACK: bool>(ip: Ip, distance: i32, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    if BACK {
        poll(ip.jump(distance), regs, vm, accumulator)
    } else {
        dispatch(ip.jump(distance), regs, vm, accumulator)
    }
}

#[inline(always)]
fn decide<const BACK: bool, K>(is_taken: bool, ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (branch, next) = ip.read::<Branch<K>>();
    if is_taken {
        keep_branch();
        return take::<BACK>(ip, branch.distance, regs, vm, accumulator);
    }
    dispatch(next, regs, vm, accumulator)
}

pub(super) fn jump<const BACK: bool>(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    take::<BACK>(ip, ip.read::<Branch<()>>().0.distance, regs, vm, accumulator)
}

pub(super) fn test<const SENSE: bool, const BACK: bool>(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let is_truthy = regs.at(ip.read::<Branch<()>>().0.left).get().is_truthy();
    decide::<BACK, ()>(is_truthy == SENSE, ip, regs, vm, accumulator)
}

/// Compares with `nil` or a boolean, whose tag is the right operand.
pub(super) fn has_tag<const SENSE: bool, const BACK: bool>(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let branch = ip.read::<Branch<()>>().0;
    decide::<BACK, ()>((regs.at(branch.left).get().tag() == branch.right.0.into()) == SENSE, ip, regs, vm, accumulator)
}

/// Compares with a constant that only the same two words can equal.
pub(super) fn is_constant<const SENSE: bool, const BACK: bool>(
    ip: Ip,
    regs: Place,
    vm: &Vm,
    accumulator: f64,
) -> Control {
    let branch = ip.read::<Branch<Value>>().0;
    decide::<BACK, Value>(regs.at(branch.left).get().is_identical(branch.constant) == SENSE, ip, regs, vm, accumulator)
}

pub(super) fn is_number<const SENSE: bool, const BACK: bool>(
    ip: Ip,
    regs: Place,
    vm: &Vm,
    accumulator: f64,
) -> Control {
    let branch = ip.read::<Branch<f64>>().0;
    decide::<BACK, f64>(
        (regs.at(branch.left).get().as_number() == Some(branch.constant)) == SENSE,
        ip,
        regs,
        vm,
        accumulator,
    )
}

pub(super) fn equal<const SENSE: bool, const BACK: bool>(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let branch = ip.read::<Branch<()>>().0;
    let (left, right) = (regs.at(branch.left).get(), regs.at(branch.right).get());
    let is_equal = if left.tag() != right.tag() {
        false
    } else if let Some(number) = left.as_number() {
        number == f64::from_bits(right.payload)
    } else {
        const NEEDS_MORE: u32 = 1 << tag::VECTOR | 1 << tag::POINTER | 1 << tag::LONG_STRING | 1 << tag::USERDATA;
        if NEEDS_MORE.wrapping_shr(left.tag()) & 1 != 0
            || left.as_table().is_some_and(|table| !table.is_free_of(Metamethod::Eq))
        {
            return slow(ip, regs, vm, |branch: &Branch<()>, regs, vm| {
                conclude(vm, branch, vm.equal(regs.at(branch.left).get(), regs.at(branch.right).get()), SENSE)
            });
        }
        left.payload == right.payload
    };
    decide::<BACK, ()>(is_equal == SENSE, ip, regs, vm, accumulator)
}

pub(super) fn less<
    const OR_EQUAL: bool,
    const SENSE: bool,
    const BACK: bool,
    const LEFT: u8,
    const RIGHT: u8,
    K: Inline,
>(
    ip: Ip,
    regs: Place,
    vm: &Vm,
    accumulator: f64,
) -> Control {
    let branch = ip.read::<Branch<K>>().0;
    if let Some(left) = number::<LEFT>(regs, branch.left, branch.constant, accumulator)
        && let Some(right) = number::<RIGHT>(regs, branch.right, branch.constant, accumulator)
    {
        return decide::<BACK, K>(
            if OR_EQUAL { left <= right } else { left < right } == SENSE,
            ip,
            regs,
            vm,
            accumulator,
        );
    }
    crate::cold();
    if K::IS_PRESENT {
        less_in_full::<OR_EQUAL, SENSE, LEFT, RIGHT, K>(ip, regs, vm)
    } else {
        less_on_strings::<OR_EQUAL, SENSE, BACK>(ip, regs, vm, accumulator)
    }
}

#[inline(never)]
fn less_on_strings<const OR_EQUAL: bool, const SENSE: bool, const BACK: bool>(
    ip: Ip,
    regs: Place,
    vm: &Vm,
    _: f64,
) -> Control {
    let branch = ip.read::<Branch<()>>().0;
    let (Some(left), Some(right)) = (regs.at(branch.left).get().as_string(), regs.at(branch.right).get().as_string())
    else {
        return less_in_full::<OR_EQUAL, SENSE, REGISTER, REGISTER, ()>(ip, regs, vm);
    };
    let ordering = left.compare(right);
    decide::<BACK, ()>(if OR_EQUAL { ordering.is_le() } else { ordering.is_lt() } == SENSE, ip, regs, vm, 0.0)
}

#[inline(always)]
fn less_in_full<const OR_EQUAL: bool, const SENSE: bool, const LEFT: u8, const RIGHT: u8, K: Inline>(
    ip: Ip,
    regs: Place,
    vm: &Vm,
) -> Control {
    slow(ip, regs, vm, |branch: &Branch<K>, regs, vm| {
        let operands =
            [value::<LEFT>(regs, branch.left, branch.constant), value::<RIGHT>(regs, branch.right, branch.constant)];
        order(vm, branch, operands, OR_EQUAL, SENSE)
    })
}

#[inline(never)]
fn order<K>(vm: &Vm, branch: &Branch<K>, [left, right]: [Value<'_>; 2], or_equal: bool, sense: bool) -> Result<Action> {
    let (outcome, is_negated) = vm.order(or_equal, left, right)?;
    conclude(vm, branch, outcome, sense != is_negated)
}

/// Jumps if the truth of `outcome` is `sense`, now or when its metamethod returns.
#[inline(always)]
fn conclude<K>(vm: &Vm, branch: &Branch<K>, outcome: Outcome<'_>, sense: bool) -> Result<Action> {
    let from_next = branch.distance - (WORD + size_of::<Branch<K>>()) as i32;
    match outcome {
        Outcome::Value(result) => {
            vm.frame().ip.update(|next| if result.is_truthy() == sense { next.jump(from_next) } else { next });
            Ok(Action::CONTINUE)
        }
        Outcome::Call(values) => {
            let want = if sense { Want::JumpIf } else { Want::JumpUnless };
            call_metamethod(vm, values, Wanted::new(want, from_next / WORD as i32))
        }
    }
}
