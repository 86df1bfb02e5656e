//! Concatenation and interpolation. Both work in their registers, so they can stop for a metamethod and go on.

use super::arithmetic::Binary;
use super::machine::{Action, call_metamethod};
use super::{Control, Ip, current, poll, slow, store};
use crate::operations::is_text;
use crate::thread::{Place, Register, Want, Wanted};
use crate::{Metamethod, Result, Type, Vm};

/// Runs `otherwise` unless the instruction's registers can simply be joined.
#[inline(always)]
fn join_or(ip: Ip, regs: Place, vm: &Vm, otherwise: impl FnOnce() -> Control) -> Control {
    let (op, next) = ip.read::<Binary<()>>();
    vm.frame().ip.set(next);
    let Ok(joined) = vm.join(regs.at(op.left).slots(op.right.index() + 1 - op.left.index())) else {
        return otherwise();
    };
    regs.at(op.target).set(joined.into());
    poll(next, regs, vm, 0.0)
}

pub(super) fn concat(ip: Ip, regs: Place, vm: &Vm, _: f64) -> Control {
    join_or(ip, regs, vm, || slow(ip, regs, vm, |op: &Binary<()>, regs, vm| concatenate(vm, regs, op.right)))
}

/// Concatenates the running instruction's registers up to `last`, from the right.
#[inline]
pub(super) fn concatenate(vm: &Vm, regs: Place, last: Register) -> Result<Action> {
    let op = current::<Binary<()>>(vm).read::<Binary<()>>().0;
    let mut parts = regs.at(op.left).slots(last.index() + 1 - op.left.index());
    let start = parts.iter().rposition(|part| !is_text(part.get())).map_or(0, |other| other + 1);
    if parts.len() - start > 1 {
        parts[start].set(vm.retrying(|| vm.join(&parts[start..]))?.into());
        parts = &parts[..=start];
    }
    match parts {
        [.., left, right] => {
            let result = Register::new(op.left.index() + parts.len() - 2);
            call_metamethod(vm, vm.concatenation(left.get(), right.get())?, Wanted::in_register(Want::Concat, result))
        }
        _ => Ok(store(regs, vm, op.target, regs.at(op.left).get())),
    }
}

pub(super) fn interpolate(ip: Ip, regs: Place, vm: &Vm, _: f64) -> Control {
    if vm.type_metatable(Type::Number).is_some() {
        return interpolate_anything(ip, regs, vm);
    }
    join_or(ip, regs, vm, || interpolate_anything(ip, regs, vm))
}

#[inline(always)]
fn interpolate_anything(ip: Ip, regs: Place, vm: &Vm) -> Control {
    slow(ip, regs, vm, |op: &Binary<()>, regs, vm| interpolate_from(vm, regs, op.left))
}

/// Makes text of the running instruction's registers from `first` on, and joins them all.
pub(super) fn interpolate_from(vm: &Vm, regs: Place, first: Register) -> Result<Action> {
    let op = current::<Binary<()>>(vm).read::<Binary<()>>().0;
    for index in first.index()..=op.right.index() {
        let value = regs.add(index).get();
        if value.as_string().is_some() {
            continue;
        }
        if let Some(handler) = vm.metamethod(value, Metamethod::ToString) {
            return call_metamethod(vm, [handler, value], Wanted::in_register(Want::Interpolate, Register::new(index)));
        }
        if !is_text(value) {
            regs.add(index).set(vm.display(value)?.into());
        }
    }
    let parts = regs.at(op.left).slots(op.right.index() + 1 - op.left.index());
    Ok(store(regs, vm, op.target, vm.retrying(|| vm.join(parts))?.into()))
}
