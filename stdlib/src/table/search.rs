//! Looking for a value among a table's elements, with `==`: `table.find` and `table.discard`.

use luwu_vm::{Call, Error, Flow, Metamethod, Result, Scratch, Str, Table, Value, Vm, argument_error};
use smallvec::SmallVec;

use super::{moving, subject};

/// The index of the argument to look for.
const NEEDLE: usize = 1;

/// The first key from `start` on whose element equals the needle, before a key and element that `is_end` accepts.
#[inline(always)]
fn search(call: &mut Call<'_>, mut start: isize, is_end: impl Fn(isize, Value) -> bool) -> Result<Option<isize>> {
    let (vm, table, needle) = (&**call, subject(call)?, call.get(NEEDLE));
    if let Some(number) = needle.as_number() {
        return scan(vm, table, start, &is_end, |element| element.as_number() == Some(number));
    }
    if vm.metamethod(needle, Metamethod::Eq).is_none() {
        return scan(vm, table, start, &is_end, |element| needle.raw_equals(element));
    }
    while let Some(key) = scan(call, subject(call)?, start, &is_end, |_| true)? {
        call.push(call.get(NEEDLE))?;
        call.push(subject(call)?.get_at(call, key))?;
        if call.equal()? {
            return Ok(Some(key));
        }
        start = key.wrapping_add(1);
    }
    Ok(None)
}

/// `search`, with a test that calls no script.
#[inline(always)]
fn scan(
    vm: &Vm,
    table: &Table,
    mut key: isize,
    is_end: impl Fn(isize, Value) -> bool,
    is_match: impl Fn(Value) -> bool,
) -> Result<Option<isize>> {
    loop {
        let element = table.get_at(vm, key);
        vm.check_interrupt_before(|| element.as_string().map_or(0, Str::len))?;
        if is_end(key, element) {
            return Ok(None);
        }
        if is_match(element) {
            return Ok(Some(key));
        }
        key = key.wrapping_add(1);
    }
}

/// Checks the table and the needle, and returns the third argument.
fn check_arguments(call: &Call<'_>) -> Result<Option<i32>> {
    subject(call)?;
    call.argument::<Value>(NEEDLE)?;
    call.argument(2)
}

pub(super) fn find(mut call: Call<'_>) -> Result<Flow> {
    let start = check_arguments(&call)?.unwrap_or(1);
    if start < 1 {
        return Err(argument_error!(3, "index out of range"));
    }
    let key = search(&mut call, start as isize, |_, element| element.is_nil())?;
    call.result(key.map(isize::cast_unsigned))
}

pub(super) fn discard(mut call: Call<'_>) -> Result<Flow> {
    let limit = check_arguments(&call)?.unwrap_or(i32::MAX);
    if limit < 1 {
        return Err(argument_error!(3, "count must be positive"));
    }
    subject(&call)?.check_writable()?;
    let length = subject(&call)?.len(&call) as isize;
    // Nothing moves until every match is known, so `__eq` sees the table whole, and leaves it so if it fails.
    let (mut matches, mut space) = (SmallVec::<[isize; 8]>::new(), Scratch::default());
    while matches.len() < limit as usize
        && let Some(key) = search(&mut call, matches.last().map_or(1, |key| key + 1), |key, _| key > length)?
    {
        if matches.len() == matches.capacity() {
            space.grow_to(&call, 2 * size_of_val(&*matches))?;
            matches.try_reserve(1).map_err(|_| Error::MEMORY)?;
        }
        matches.push(key);
    }
    let (table, discarded) = (subject(&call)?, matches.len() as isize);
    for (earlier, &key) in matches.iter().enumerate() {
        let next = matches.get(earlier + 1).copied().unwrap_or(length + 1);
        moving::copy(&call, table, key - earlier as isize, table, key + 1, (next - key - 1) as usize)?;
    }
    (length - discarded + 1..=length).rev().try_for_each(|key| table.set_at(&call, key, Value::NIL))?;
    call.result(matches.len())
}
