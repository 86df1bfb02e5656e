//! `find`, `match` and `gmatch`: the functions that report matches.

use std::ops::Range;

use luwu_vm::{Builtin, Function, Result, Staged, Str, This, Value, Vm, leaf, number};

use super::pattern::{self, Matcher, Pattern};
use super::resolve;
use super::search::find_bytes;

/// The offset at which a search from this position starts. It may be past the end.
#[inline(always)]
fn starting_offset(subject: &[u8], position: Option<i32>) -> usize {
    position.map_or(0, |position| resolve(position, subject.len()).saturating_sub(1))
}

/// Adds the first `count` captures of the last match.
#[inline(always)]
fn push_captures<'a>(
    results: &mut Staged<'a>,
    matcher: &Matcher<'a, '_>,
    whole: &Range<usize>,
    count: usize,
) -> Result<()> {
    for index in 0..count {
        results.push(matcher.value(index, whole)?);
    }
    Ok(())
}

#[inline(always)]
fn push_bounds(results: &mut Staged<'_>, whole: &Range<usize>) {
    results.push(whole.start + 1);
    results.push(whole.end);
}

#[inline(always)]
fn or_nil(mut results: Staged<'_>) -> Staged<'_> {
    if results.count() == 0 {
        results.push(Value::NIL);
    }
    results
}

#[inline(always)]
pub(super) fn find<'a>(
    vm: &'a Vm,
    mut results: Staged<'a>,
    subject: &'a [u8],
    source: &[u8],
    position: Option<i32>,
    is_plain: Option<Value<'_>>,
) -> Result<Staged<'a>> {
    let from = starting_offset(subject, position);
    if is_plain.is_some_and(Value::is_truthy) || pattern::is_plain(source) {
        if let Some(offset) = subject.get(from..).and_then(|rest| find_bytes(rest, source)) {
            push_bounds(&mut results, &(from + offset..from + offset + source.len()));
        }
    } else {
        let (is_anchored, source) = pattern::split_anchor(source);
        let pattern = Pattern::get(vm, source)?;
        let mut matcher = Matcher::new(vm, &pattern, subject);
        if let Some(whole) = matcher.search(from, is_anchored)? {
            push_bounds(&mut results, &whole);
            push_captures(&mut results, &matcher, &whole, matcher.capture_count())?;
        }
    }
    Ok(or_nil(results))
}

/// Adds what `match` gives for the first match from offset `from`, and returns where that was.
#[inline(always)]
fn push_match<'a>(
    results: &mut Staged<'a>,
    vm: &'a Vm,
    subject: &'a [u8],
    (is_anchored, source): (bool, &[u8]),
    from: usize,
) -> Result<Option<Range<usize>>> {
    let pattern = Pattern::get(vm, source)?;
    let mut matcher = Matcher::new(vm, &pattern, subject);
    let Some(whole) = matcher.search(from, is_anchored)? else { return Ok(None) };
    push_captures(results, &matcher, &whole, matcher.capture_count().max(1))?;
    Ok(Some(whole))
}

#[inline(always)]
pub(super) fn first_match<'a>(
    vm: &'a Vm,
    mut results: Staged<'a>,
    subject: &'a [u8],
    source: &[u8],
    position: Option<i32>,
) -> Result<Staged<'a>> {
    push_match(&mut results, vm, subject, pattern::split_anchor(source), starting_offset(subject, position))?;
    Ok(or_nil(results))
}

// The upvalues of the iterator that `gmatch` returns.
const SUBJECT: usize = 0;
const SOURCE: usize = 1;
const OFFSET: usize = 2;

pub(super) fn each_match<'a>(vm: &'a Vm, subject: &'a Str, source: &'a Str) -> Result<&'a Function> {
    static NEXT_MATCH: Builtin = leaf!("", next_match);
    vm.function_with(&NEXT_MATCH, &[subject.into(), source.into(), 0.into()])
}

#[inline(always)]
fn next_match<'a>(vm: &'a Vm, mut results: Staged<'a>, This(iterator): This<'a>) -> Result<Staged<'a>> {
    let text = |index| iterator.upvalue(index).as_string().map_or(&[][..], Str::bytes);
    let from = iterator.upvalue(OFFSET).as_number().map_or(0, number::to_i32) as usize;
    // A `^` is an ordinary byte here.
    if let Some(whole) = push_match(&mut results, vm, text(SUBJECT), (false, text(SOURCE)), from)?
        && results.has_room()
    {
        iterator.set_upvalue(vm, OFFSET, pattern::resume_after(&whole).into());
    }
    Ok(results)
}
