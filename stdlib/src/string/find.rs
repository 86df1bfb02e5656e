//! `find`, `match` and `gmatch`: the functions that report matches.

use std::ops::Range;

use luwu_vm::{Builtin, Function, Many, Result, Results, Str, This, Value, Vm, leaf, number};

use super::pattern::{self, Matcher, Pattern};
use super::search::find_bytes;
use super::{Values, deliver, resolve};

/// The offset at which a search from this position starts. It may be past the end.
#[inline(always)]
fn starting_offset(subject: &[u8], position: Option<i32>) -> usize {
    position.map_or(0, |position| resolve(position, subject.len()).saturating_sub(1))
}

/// Appends the first `count` captures of the last match.
#[inline(always)]
fn push_captures<'a>(
    values: &mut Values<'a>,
    matcher: &Matcher<'a, '_>,
    whole: &Range<usize>,
    count: usize,
) -> Result<()> {
    for index in 0..count {
        values.push(matcher.value(index, whole)?);
    }
    Ok(())
}

#[inline(always)]
fn push_bounds(values: &mut Values<'_>, whole: &Range<usize>) {
    values.push((whole.start + 1).into());
    values.push(whole.end.into());
}

#[inline(always)]
fn deliver_or_nil(mut values: Values<'_>) -> impl Results<'_> {
    if values.is_empty() {
        values.push(Value::NIL);
    }
    deliver(values)
}

#[inline(always)]
pub(super) fn find<'a>(
    vm: &'a Vm,
    subject: &'a [u8],
    source: &[u8],
    position: Option<i32>,
    is_plain: Option<Value<'_>>,
) -> Result<impl Results<'a> + use<'a>> {
    let (from, mut values) = (starting_offset(subject, position), Values::new());
    if is_plain.is_some_and(Value::is_truthy) || pattern::is_plain(source) {
        if let Some(offset) = subject.get(from..).and_then(|rest| find_bytes(rest, source)) {
            push_bounds(&mut values, &(from + offset..from + offset + source.len()));
        }
    } else {
        let (is_anchored, source) = pattern::split_anchor(source);
        let pattern = Pattern::get(vm, source)?;
        let mut matcher = Matcher::new(vm, &pattern, subject);
        if let Some(whole) = matcher.search(from, is_anchored)? {
            push_bounds(&mut values, &whole);
            push_captures(&mut values, &matcher, &whole, matcher.capture_count())?;
        }
    }
    Ok(deliver_or_nil(values))
}

/// Appends what `match` gives for the first match from offset `from`, and returns where that was.
#[inline(always)]
fn push_match<'a>(
    values: &mut Values<'a>,
    vm: &'a Vm,
    subject: &'a [u8],
    (is_anchored, source): (bool, &[u8]),
    from: usize,
) -> Result<Option<Range<usize>>> {
    let pattern = Pattern::get(vm, source)?;
    let mut matcher = Matcher::new(vm, &pattern, subject);
    let Some(whole) = matcher.search(from, is_anchored)? else { return Ok(None) };
    push_captures(values, &matcher, &whole, matcher.capture_count().max(1))?;
    Ok(Some(whole))
}

#[inline(always)]
pub(super) fn first_match<'a>(
    vm: &'a Vm,
    subject: &'a [u8],
    source: &[u8],
    position: Option<i32>,
) -> Result<impl Results<'a> + use<'a>> {
    let mut values = Values::new();
    push_match(&mut values, vm, subject, pattern::split_anchor(source), starting_offset(subject, position))?;
    Ok(deliver_or_nil(values))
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
fn next_match<'a>(vm: &'a Vm, This(iterator): This<'a>) -> Result<impl Results<'a>> {
    let [subject, source] =
        [SUBJECT, SOURCE].map(|index| iterator.upvalue(index).as_string().map_or(&[][..], Str::bytes));
    let from = iterator.upvalue(OFFSET).as_number().map_or(0, number::to_i32) as usize;
    let mut values = Values::new();
    // A `^` is an ordinary byte here.
    let next = push_match(&mut values, vm, subject, (false, source), from)?
        .map_or(from, |whole| pattern::resume_after(&whole));
    Ok(Many(values.len(), move |index: usize| {
        // The call is made again if the stack has no room for its results, so it advances only as they are taken.
        if index == 0 {
            iterator.set_upvalue(vm, OFFSET, next.into());
        }
        values[index]
    }))
}
