//! Moving ranges of elements: `table.insert`, `table.remove` and `table.move`.

use luwu_vm::{
    Arguments, Error, MAX_ARRAY, Maybe, Result, Scratch, Table, Value, Vm, argument_error, error, number,
    operation_error,
};

use crate::arguments::leave_handler;

/// The longest range that is always walked key by key, without asking whether the tables have that many.
const ALWAYS_DENSE: usize = 4096;

#[inline(always)]
pub(super) fn insert(vm: &Vm, table: &Table, rest: Arguments<'_>) -> Result<()> {
    match rest.len() {
        1 => table.set_at(vm, table.len(vm) as isize + 1, rest.value(0)),
        2 => {
            // Storing the value can fail once the others have moved, and they must not move twice.
            leave_handler(rest)?;
            let (key, length) = (rest.get::<i32>(0)? as isize, table.len(vm) as isize);
            if (1..=length).contains(&key) {
                copy(vm, table, key + 1, table, key, (length - key + 1) as usize)?;
            }
            table.set_at(vm, key, rest.value(1))
        }
        _ => Err(error!("wrong number of arguments to 'insert'")),
    }
}

#[inline(always)]
pub(super) fn remove<'a>(vm: &'a Vm, table: &Table, key: Option<i32>) -> Result<Maybe<Value<'a>>> {
    let length = table.len(vm) as isize;
    let key = key.map_or(length, |key| key as isize);
    if !(1..=length).contains(&key) {
        return Ok(Maybe(None));
    }
    let value = table.get_at(vm, key);
    if key < length {
        copy(vm, table, key, table, key + 1, (length - key) as usize)?;
    }
    table.set_at(vm, length, Value::NIL)?;
    Ok(Maybe(Some(value)))
}

pub(super) fn move_range<'a>(
    vm: &Vm,
    source: &'a Table,
    first: i32,
    last: i32,
    to: i32,
    target: Option<&'a Table>,
) -> Result<&'a Table> {
    let target = target.unwrap_or(source);
    if last < first {
        return Ok(target);
    }
    let count = last.checked_sub(first).and_then(|distance| distance.checked_add(1));
    let count = count.ok_or(argument_error!(3, "too many elements to move"))?;
    let end = to.checked_add(count - 1).ok_or(argument_error!(4, "destination wrap around"))?;
    target.check_writable()?;
    // Luau makes room in the array for a range that starts in it or just after it, however few elements there are.
    if to > 0 && end as usize > MAX_ARRAY && to as usize <= target.len(vm) + 1 {
        return Err(operation_error!("table overflow"));
    }
    copy(vm, target, to as isize, source, first as isize, count as usize)?;
    Ok(target)
}

/// Copies the values of `count` keys of `source`, starting at `from`, to those of `target` that start at `to`. The
/// ranges may overlap.
pub(super) fn copy(vm: &Vm, target: &Table, to: isize, source: &Table, from: isize, count: usize) -> Result<()> {
    if target.try_move(vm, to, source, from, count)? {
        return Ok(());
    }
    if count > ALWAYS_DENSE && source.pairs(vm).chain(target.pairs(vm)).nth(count / 4).is_none() {
        return copy_sparse(vm, target, to, source, from, count);
    }
    let copy_one = |offset: usize| {
        vm.check_interrupt()?;
        target.set_at(vm, to + offset as isize, source.get_at(vm, from + offset as isize))
    };
    let would_overwrite_source = std::ptr::eq(source, target) && to > from && to.abs_diff(from) < count;
    if would_overwrite_source { (0..count).rev().try_for_each(copy_one) } else { (0..count).try_for_each(copy_one) }
}

/// `copy`, in a time that depends on the keys that the tables have and not on `count`.
fn copy_sparse(vm: &Vm, target: &Table, to: isize, source: &Table, from: isize, count: usize) -> Result<()> {
    let [mut moved_space, mut replaced_space] = Default::default();
    let moved = entries_in_range(vm, source, from, count, &mut moved_space)?;
    for (offset, _) in entries_in_range(vm, target, to, count, &mut replaced_space)? {
        target.set_at(vm, to + offset, Value::NIL)?;
    }
    moved.into_iter().try_for_each(|(offset, value)| target.set_at(vm, to + offset, value))
}

/// The values that a table has at the `count` keys from `first`, in order, each with its distance from `first`.
fn entries_in_range<'a>(
    vm: &'a Vm,
    table: &'a Table,
    first: isize,
    count: usize,
    space: &mut Scratch,
) -> Result<Vec<(isize, Value<'a>)>> {
    let mut entries = Vec::new();
    for (key, value) in table.pairs(vm) {
        vm.check_interrupt()?;
        if let Some(key) = key.as_number().filter(|&key| key == number::floor(key))
            && let offset = key - first as f64
            && (0.0..count as f64).contains(&offset)
        {
            if entries.len() == entries.capacity() {
                space.grow_to(vm, 2 * size_of_val(&*entries))?;
                entries.try_reserve(1).map_err(|_| Error::MEMORY)?;
            }
            entries.push((offset as isize, value));
        }
    }
    entries.sort_unstable_by_key(|&(offset, _)| offset);
    Ok(entries)
}
