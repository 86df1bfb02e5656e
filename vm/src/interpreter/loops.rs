//! Numeric and generic `for` loops.
//!
//! A generic loop over a table makes no calls. Its iterator register is then `nil` to visit everything or `false` to
//! stop at the first hole, its state is the table, and its control is the cursor as an integer.

use super::branches::take;
use super::machine::{self, Action, call_metamethod};
use super::{Control, Ip, calls, current, dispatch, poll, slow, tier};
use crate::thread::{Place, Register, Want, Wanted};
use crate::value::tag;
use crate::{Cursor, Error, Metamethod, Result, Role, Table, Value, Vm, keep_branch};

#[repr(C)]
pub(super) struct Loop {
    pub distance: i32,
    /// The first of the three registers that control it.
    pub control: Register,
    pub variables: u16,
}

#[inline(always)]
fn is_within(index: f64, limit: f64, step: f64) -> bool {
    if step > 0.0 { index <= limit } else { limit <= index }
}

pub(super) fn for_prepare<const BY_ONE: bool>(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (op, next) = ip.read::<Loop>();
    let control = regs.at(op.control);
    if BY_ONE {
        control.add(1).set(1.0.into());
    }
    let step = if BY_ONE { Some(1.0) } else { control.add(1).get().as_number() };
    let (Some(limit), Some(step), Some(index)) = (control.get().as_number(), step, control.add(2).get().as_number())
    else {
        return slow(ip, regs, vm, |op: &Loop, regs, vm| {
            for (offset, what) in [(2, "initial value"), (0, "limit"), (1, "step")] {
                let place = regs.at(op.control).add(offset);
                let name = vm.type_name(place.get());
                let complaint = || vm.operation_error(format!("invalid 'for' {what} (number expected, got {name})"));
                place.set(place.get().to_number().ok_or_else(complaint)?.into());
            }
            vm.frame().ip.set(current::<Loop>(vm));
            Ok(Action::CONTINUE)
        });
    };
    if is_within(index, limit, step) {
        keep_branch();
        return dispatch(next, regs, vm, accumulator);
    }
    take::<false>(ip, op.distance, regs, vm, accumulator)
}

/// It reads its registers as numbers without a check. If bytecode has changed them, that is only a wrong number.
/// `COUNTED` says that it jumps to a spot's counter, whose work it then does without a dispatch.
pub(super) fn for_loop<const BY_ONE: bool, const COUNTED: bool>(ip: Ip, regs: Place, vm: &Vm, _: f64) -> Control {
    let (op, next) = ip.read::<Loop>();
    let number = |offset| f64::from_bits(regs.at(op.control).add(offset).get().payload);
    let step = if BY_ONE { 1.0 } else { number(1) };
    let index = number(2) + step;
    regs.at(op.control).add(2).set(index.into());
    if is_within(index, number(0), step) {
        if COUNTED && let Some(body) = tier::try_pass(ip.jump(op.distance)) {
            return poll(body, regs, vm, index);
        }
        take::<true>(ip, op.distance, regs, vm, index)
    } else {
        dispatch(next, regs, vm, index)
    }
}

#[inline(always)]
fn start_on_table(control: Place, table: &Table, stops_at_hole: bool) {
    control.set(if stops_at_hole { false.into() } else { Value::NIL });
    control.add(1).set(table.into());
    control.add(2).set(0i64.into());
}

/// Does without the iterator function if it is `next` or `ipairs`'s, at the start of a table.
#[inline(always)]
fn bypass_function(control: Place) {
    if let (Some(native), Some(table)) = (control.get().as_native(), control.add(1).get().as_table()) {
        match native.builtin.role {
            Role::Next if control.add(2).get().is_nil() => start_on_table(control, table, false),
            Role::NextIndex if control.add(2).get().is_identical(0.0.into()) => start_on_table(control, table, true),
            _ => {}
        }
    }
}

pub(super) fn iterate_prepare(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let op = ip.read::<Loop>().0;
    let control = regs.at(op.control);
    match control.get().as_table() {
        Some(table) if table.is_free_of(Metamethod::Iter) && table.is_free_of(Metamethod::Call) => {
            start_on_table(control, table, false)
        }
        _ if control.get().as_function().is_some() => bypass_function(control),
        _ => return slow(ip, regs, vm, prepare_object),
    }
    take::<false>(ip, op.distance, regs, vm, accumulator)
}

fn prepare_object(op: &Loop, regs: Place, vm: &Vm) -> Result<Action> {
    let object = regs.at(op.control).get();
    let has_own_metatable = object.as_table().is_some() || object.as_userdata().is_some();
    let metamethod = |name| vm.metamethod(object, name).filter(|_| has_own_metatable);
    if let Some(handler) = metamethod(Metamethod::Iter) {
        return call_metamethod(vm, [handler, object], Wanted::in_register(Want::Iterate, op.control));
    }
    if metamethod(Metamethod::Call).is_none() {
        start_on_table(
            regs.at(op.control),
            object.as_table().ok_or_else(|| vm.unsupported("iterate over", object))?,
            false,
        );
    }
    vm.frame().ip.set(current::<Loop>(vm).jump(op.distance));
    Ok(Action::CONTINUE)
}

/// Starts a loop with the three values that `__iter` returned.
pub(super) fn finish_iter(vm: &Vm, regs: Place) -> Result<Action> {
    let ip = current::<Loop>(vm);
    let op = ip.read::<Loop>().0;
    let iterator = regs.at(op.control).get();
    if !iterator.is_truthy() {
        return Err(vm.unsupported("call", iterator));
    }
    bypass_function(regs.at(op.control));
    vm.frame().ip.set(ip.jump(op.distance));
    Ok(Action::CONTINUE)
}

/// Sets a table loop's cursor and its first two variables.
#[inline(always)]
fn visit(control: Place, cursor: usize, key: Value<'_>, value: Value<'_>) {
    control.add(2).set((cursor as i64).into());
    control.add(3).set(key);
    control.add(4).set(value);
}

/// The table and the cursor of a loop that makes no calls.
#[inline(always)]
fn table_loop<'a>(control: Place) -> Option<(&'a Table, usize)> {
    let table = control.add(1).get().as_table().filter(|_| !control.get().is_truthy())?;
    Some((table, control.add(2).get().payload as u32 as usize))
}

/// Steps a loop of at most two variables. An `iterate_result` follows, for when the iterator has to be called.
pub(super) fn iterate(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let op = ip.read::<Loop>().0;
    let control = regs.at(op.control);
    let Some((table, index)) = table_loop(control) else { return call_iterator(ip, regs, vm, accumulator) };
    match table.try_element(index) {
        Some(value) if !value.is_nil() => {
            visit(control, index + 1, (index + 1).into(), value);
            take::<true>(ip, op.distance, regs, vm, accumulator)
        }
        _ => iterate_keyed(ip, regs, vm, accumulator),
    }
}

#[inline(never)]
fn iterate_keyed(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (op, next) = ip.read::<Loop>();
    let control = regs.at(op.control);
    let Some((table, index)) = table_loop(control).filter(|(table, index)| *index >= table.array_length()) else {
        return iterate_anything(ip, regs, vm, accumulator);
    };
    if control.get().is_nil()
        && let Some((position, key, value)) = table.keyed_from(vm, index.saturating_sub(Cursor::KEYED))
    {
        visit(control, Cursor::KEYED + position + 1, key, value);
        return take::<true>(ip, op.distance, regs, vm, 0.0);
    }
    dispatch(next.read::<Loop>().1, regs, vm, 0.0)
}

/// The key and the value that a loop over a table visits next.
pub(super) fn next_entry<'a>(
    vm: &'a Vm,
    table: &'a Table,
    cursor: &mut Cursor,
    visits_all: bool,
) -> Option<(Value<'a>, Value<'a>)> {
    if visits_all {
        return table.advance(vm, cursor);
    }
    let value = table.element(vm, cursor.0 as usize);
    cursor.0 = cursor.0.wrapping_add(1);
    (!value.is_nil()).then(|| (cursor.0.into(), value))
}

/// Steps any loop.
#[inline(never)]
pub(super) fn iterate_anything(ip: Ip, regs: Place, vm: &Vm, _: f64) -> Control {
    slow(ip, regs, vm, |op: &Loop, regs, vm| {
        let control = regs.at(op.control);
        let Some((table, index)) = table_loop(control) else {
            vm.stack.top.set(push_iterator(control).add(3));
            return Ok(Action::Call(control.add(3), Wanted::results(Some(op.variables.into()))));
        };
        let mut cursor = Cursor(index as u32);
        let entry = next_entry(vm, table, &mut cursor, control.get().tag() == tag::NIL);
        let ip = current::<Loop>(vm);
        vm.frame().ip.set(match entry {
            Some((key, value)) => {
                visit(control, cursor.0 as usize, key, value);
                control.add(3).pad(2, op.variables.into());
                ip.jump(op.distance)
            }
            None => ip.read::<Loop>().1.read::<Loop>().1,
        });
        Ok(Action::CONTINUE)
    })
}

/// Copies the iterator and its arguments to the loop's variables, and returns where they are.
#[inline(always)]
fn push_iterator(control: Place) -> Place {
    control.add(3).fill_from(control, 3, 0);
    control.add(3)
}

#[inline(never)]
fn call_iterator(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (op, next) = ip.read::<Loop>();
    let function = push_iterator(regs.at(op.control));
    let wanted = Wanted::results(Some(op.variables.into()));
    match function.get().as_closure() {
        Some(closure) if calls::try_enter(vm, closure, closure.entry.get(), function, 2, wanted, next) => {
            poll(closure.entry.get(), function.add(1), vm, accumulator)
        }
        _ => call_leaf_iterator(ip, regs, vm, accumulator),
    }
}

/// Steps a loop whose iterator and arguments have been pushed, without a frame if the iterator is a leaf function.
#[inline(never)]
fn call_leaf_iterator(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (op, next) = ip.read::<Loop>();
    let function = regs.at(op.control).add(3);
    let Some(leaf) = function.get().as_native().and_then(|native| native.builtin.leaf) else {
        return iterate_anything(ip, regs, vm, accumulator);
    };
    vm.frame().ip.set(next);
    match leaf(vm, function, 2) {
        Ok(results) => {
            function.pad(results, op.variables.into());
            dispatch(next, regs, vm, 0.0)
        }
        Err(error) => super::resume(vm, leaf_iterator_failed(op, function, vm, error)),
    }
}

#[cold]
#[inline(never)]
fn leaf_iterator_failed(op: &Loop, function: Place, vm: &Vm, error: Error) -> Control {
    vm.stack.top.set(function.add(3));
    machine::fail_leaf(vm, function, Wanted::results(Some(op.variables.into())), error)
}

pub(super) fn iterate_result(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (op, next) = ip.read::<Loop>();
    let first = regs.at(op.control).add(3).get();
    regs.at(op.control).add(2).set(first);
    if first.is_nil() {
        dispatch(next, regs, vm, accumulator)
    } else {
        take::<true>(ip, op.distance, regs, vm, accumulator)
    }
}
