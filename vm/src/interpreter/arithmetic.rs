//! Arithmetic, logic and length.

use super::machine::{call_metamethod, conclude};
use super::moves::Unary;
use super::operands::{Inline, number, value};
use super::{Control, Ip, dispatch, produce, slow, store};
use crate::operations::{Outcome, number_arithmetic, vector_arithmetic};
use crate::thread::{Place, Register, Want, Wanted};
use crate::{Metamethod, Vm};

#[repr(C)]
pub(super) struct Binary<K> {
    pub target: Register,
    pub left: Register,
    pub right: Register,
    pub constant: K,
}

/// An arithmetic operation, as a type.
pub(super) trait Operation {
    const METAMETHOD: Metamethod;

    #[inline(always)]
    fn apply(left: f64, right: f64) -> f64 {
        number_arithmetic(Self::METAMETHOD, left, right)
    }
}

macro_rules! operations {
    ($($name:ident: $metamethod:ident $(=> |$left:ident| $result:expr)?,)*) => {$(
        pub(super) struct $name;

        impl Operation for $name {
            const METAMETHOD: Metamethod = Metamethod::$metamethod;

            $(#[inline(always)]
            fn apply($left: f64, _: f64) -> f64 {
                $result
            })?
        }
    )*};
}

operations! {
    Add: Add,
    Sub: Sub,
    Mul: Mul,
    Div: Div,
    FloorDiv: FloorDiv,
    Mod: Mod,
    Pow: Pow,
    Negate: Negate,
    // Luau computes these constant powers this way, and the last bit can differ from `pow`'s.
    Square: Pow => |x| x * x,
    Cube: Pow => |x| x * x * x,
    Root: Pow => |x| x.sqrt(),
}

pub(super) fn arithmetic<O: Operation, const LEFT: u8, const RIGHT: u8, K: Inline>(
    ip: Ip,
    regs: Place,
    vm: &Vm,
    accumulator: f64,
) -> Control {
    let (op, next) = ip.read::<Binary<K>>();
    if let Some(left) = number::<LEFT>(regs, op.left, op.constant, accumulator)
        && let Some(right) = number::<RIGHT>(regs, op.right, op.constant, accumulator)
    {
        let result = O::apply(left, right);
        regs.at(op.target).set(result.into());
        return dispatch(next, regs, vm, result);
    }
    crate::cold();
    on_vectors::<O, LEFT, RIGHT, K>(ip, regs, vm, accumulator)
}

#[inline(never)]
fn on_vectors<O: Operation, const LEFT: u8, const RIGHT: u8, K: Inline>(
    ip: Ip,
    regs: Place,
    vm: &Vm,
    _: f64,
) -> Control {
    let (op, next) = ip.read::<Binary<K>>();
    let (left, right) = (value::<LEFT>(regs, op.left, op.constant), value::<RIGHT>(regs, op.right, op.constant));
    if let Some(result) = vector_arithmetic(O::METAMETHOD, left, right) {
        regs.at(op.target).set(result);
        return dispatch(next, regs, vm, 0.0);
    }
    slow(ip, regs, vm, |op: &Binary<K>, regs, vm| {
        let (left, right) = (value::<LEFT>(regs, op.left, op.constant), value::<RIGHT>(regs, op.right, op.constant));
        on_anything(vm, O::METAMETHOD, op.target, [left, right])
    })
}

#[inline(never)]
fn on_anything(
    vm: &Vm,
    operation: Metamethod,
    target: Register,
    [left, right]: [crate::Value<'_>; 2],
) -> crate::Result<super::Action> {
    conclude(vm, vm.frame().base.get(), target, vm.arithmetic(operation, left, right)?)
}

pub(super) fn not(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (op, next) = ip.read::<Unary>();
    regs.at(op.target).set((!regs.at(op.source).get().is_truthy()).into());
    dispatch(next, regs, vm, accumulator)
}

/// `or` if `KEEP_TRUTHY`, and otherwise `and`.
pub(super) fn select<const KEEP_TRUTHY: bool, K: Inline>(ip: Ip, regs: Place, vm: &Vm, _: f64) -> Control {
    let (op, next) = ip.read::<Binary<K>>();
    let left = regs.at(op.left).get();
    let result = if left.is_truthy() == KEEP_TRUTHY { left } else { op.constant.or_register(regs, op.right) };
    produce(next, regs, vm, op.target, result)
}

pub(super) fn length(ip: Ip, regs: Place, vm: &Vm, _: f64) -> Control {
    let (op, next) = ip.read::<Unary>();
    let operand = regs.at(op.source).get();
    let length = match operand.as_table() {
        Some(table) if table.is_free_of(Metamethod::Len) => table.try_len(),
        _ => operand.as_string().map(|string| string.len()),
    };
    if let Some(length) = length {
        return produce(next, regs, vm, op.target, length.into());
    }
    slow(ip, regs, vm, |op: &Unary, regs, vm| match vm.length(regs.at(op.source).get())? {
        Outcome::Value(length) => Ok(store(regs, vm, op.target, length)),
        Outcome::Call(values) => call_metamethod(vm, values, Wanted::in_register(Want::Length, op.target)),
    })
}
