//! The `table` library. It ignores `__index`, `__newindex` and `__len`.

mod concat;
mod moving;
mod quicksort;
mod search;
mod sort;

use luwu_vm::{
    Arguments, Builtin, Call, Cursor, Flow, Function, MAX_RESULTS, Metamethod, Result, Results, Table, Value, Vm,
    argument_error, error, fast, leaf,
};

use crate::library::{Library, functions};
use crate::math;

pub(crate) static LIBRARY: Library = Library {
    name: "table",
    functions: functions![
        leaf!("table.clear", clear) => "(map: {}) -> ()",
        leaf!("table.clone", clone) => "<T>(map: T) -> T",
        leaf!("table.concat", concat::concat)
            => "<V>(list: { V }, separator: string?, first: number?, last: number?) -> string",
        leaf!("table.create", create) => "<V>(count: number, value: V?) -> { V }",
        Builtin::framed("table.discard", search::discard)
            => "<V>(list: { V }, value: V, count: number?) -> number" needs LuwuTableDiscard,
        Builtin::framed("table.find", search::find) => "<V>(list: { V }, value: V, start: number?) -> number?",
        Builtin::framed("table.foreach", for_each_pair) => "<K, V>(map: { [K]: V }, visit: (K, V) -> ...any) -> any",
        Builtin::framed("table.foreachi", for_each_element) => "<V>(list: { V }, visit: (number, V) -> ...any) -> any",
        leaf!("table.freeze", freeze) => "<T>(map: T) -> T",
        leaf!("table.getn", length) => "<V>(list: { V }) -> number",
        fast!("table.insert", moving::insert, (_, _, _))
            => "<V>(list: { V }, value: V) -> ()" or "<V>(list: { V }, position: number, value: V) -> ()",
        leaf!("table.isfrozen", Table::is_frozen) => "(map: {}) -> boolean",
        leaf!("table.maxn", largest_key) => "<V>(list: { V }) -> number",
        leaf!("table.move", moving::move_range)
            => "<V>(source: { V }, first: number, last: number, to: number, target: { V }?) -> { V }",
        leaf!("table.pack", pack) => "<V>(...V) -> { n: number, [number]: V }",
        fast!("table.remove", moving::remove, (_, _, _)) => "<V>(list: { V }, position: number?) -> V?",
        Builtin::framed("table.sort", sort::sort) => "<V>(list: { V }, before: ((V, V) -> boolean)?) -> ()",
        leaf!("table.unpack", unpack) => "<V>(list: { V }, first: number?, last: number?) -> ...V",
    ],
    ..Library::EMPTY
};

/// Whether the table's metatable has `__metatable`.
#[inline(always)]
pub(crate) fn is_protected(vm: &Vm, table: &Table) -> bool {
    table.metatable().is_some_and(|metatable| metatable.metamethod(vm, Metamethod::Metatable).is_some())
}

fn check_unprotected(vm: &Vm, table: &Table) -> Result<()> {
    if is_protected(vm, table) { Err(argument_error!(1, "table has a protected metatable")) } else { Ok(()) }
}

/// The table that a framed function works on. It has to be fetched again after each call of a script.
#[inline(always)]
fn subject<'a>(call: &'a Call<'_>) -> Result<&'a Table> {
    call.argument(0)
}

fn clear(vm: &Vm, table: &Table) -> Result<()> {
    table.clear(vm)
}

fn clone<'a>(vm: &'a Vm, table: &Table) -> Result<&'a Table> {
    check_unprotected(vm, table)?;
    table.duplicate(vm)
}

fn freeze<'a>(vm: &Vm, table: &'a Table) -> Result<&'a Table> {
    if table.is_frozen() {
        return Err(argument_error!(1, "table is already frozen"));
    }
    check_unprotected(vm, table)?;
    table.set_frozen(vm, true);
    Ok(table)
}

fn length(vm: &Vm, table: &Table) -> usize {
    table.len(vm)
}

fn largest_key(vm: &Vm, table: &Table) -> f64 {
    // The length is a key, unless it is zero, and the array's earlier ones are smaller.
    let length = table.len(vm);
    let mut cursor = Cursor(length as u32);
    let later = std::iter::from_fn(|| table.advance(vm, &mut cursor));
    later.filter_map(|(key, _)| key.as_number()).fold(length as f64, math::larger)
}

fn create<'a>(vm: &'a Vm, size: i32, value: Option<Value<'_>>) -> Result<&'a Table> {
    vm.filled_list(usize::try_from(size).map_err(|_| argument_error!(1, "size out of range"))?, value.into())
}

fn pack<'a>(vm: &'a Vm, values: Arguments<'_>) -> Result<&'a Table> {
    let table = vm.argument_list(values, 1)?;
    table.set_field(vm, "n", values.len())?;
    Ok(table)
}

/// The first key and the number of keys of a range whose ends default to those of the table.
#[inline(always)]
fn span(vm: &Vm, table: &Table, first: Option<i32>, last: Option<i32>) -> (isize, usize) {
    let (first, last) = (first.unwrap_or(1), last.unwrap_or_else(|| table.len(vm) as i32));
    (first as isize, if first > last { 0 } else { (last.abs_diff(first) as usize).saturating_add(1) })
}

#[inline(always)]
pub(crate) fn unpack<'a>(vm: &'a Vm, arguments: Arguments<'a>) -> Result<impl Results<'a>> {
    let table: &Table = arguments.get(0)?;
    let (first, count) = span(vm, table, arguments.get(1)?, arguments.get(2)?);
    if count > MAX_RESULTS.saturating_sub(arguments.len()) {
        return Err(error!("too many results to unpack"));
    }
    Ok(table.elements(vm, first, count))
}

/// Calls the second argument with the top two values. Returns whether it gave a result, which is then on top.
fn visit(call: &mut Call<'_>) -> Result<bool> {
    let (value, key) = (call.pop(), call.pop());
    [call.get(1), key, value].into_iter().try_for_each(|value| call.push(value))?;
    call.call_for_one(2)?;
    call.check_interrupt()?;
    let result = call.pop();
    if result.is_nil() { Ok(false) } else { call.push(result).map(|()| true) }
}

fn for_each_element(mut call: Call<'_>) -> Result<Flow> {
    let length = subject(&call)?.len(&call);
    call.argument::<&Function>(1)?;
    for key in 1..=length {
        call.push(key)?;
        call.push(subject(&call)?.get_at(&call, key as isize))?;
        if visit(&mut call)? {
            return Ok(Flow::results(1));
        }
    }
    Ok(Flow::results(0))
}

fn for_each_pair(mut call: Call<'_>) -> Result<Flow> {
    const LAST_KEY: usize = 2;
    subject(&call)?;
    call.argument::<&Function>(1)?;
    call.resize(LAST_KEY)?;
    call.push(Value::NIL)?;
    while let Some((key, value)) = subject(&call)?.next(&call, call.get(LAST_KEY))? {
        call.set(LAST_KEY, key);
        call.push(key)?;
        call.push(value)?;
        if visit(&mut call)? {
            return Ok(Flow::results(1));
        }
    }
    Ok(Flow::results(0))
}
