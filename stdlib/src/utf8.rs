//! The `utf8` library.
//!
//! It reads only what Unicode allows: no overlong form, no surrogate and nothing above U+10FFFF. It does write
//! surrogates, so Rust's `char` cannot do its work.

use luwu_vm::{
    Arguments, Builtin, Error, Function, Many, Maybe, Result, Results, Staged, Str, Value, Vm, argument_error, error,
    leaf, number,
};

use crate::library::{Constant, Library, functions};
use crate::string::{check_slice_length, resolve};

pub(crate) static LIBRARY: Library = Library {
    name: "utf8",
    functions: functions![
        leaf!("utf8.char", from_code_points) => "(...number) -> string",
        leaf!("utf8.codepoint", code_points) => "(text: string, first: number?, last: number?) -> ...number",
        leaf!("utf8.codes", each_code_point)
            => "(text: string) -> ((string, number) -> (number, number), string, number)",
        leaf!("utf8.len", length) => "(text: string, first: number?, last: number?) -> (number?, number?)",
        leaf!("utf8.offset", offset) => "(text: string, n: number, position: number?) -> number?",
    ],
    constants: &[("charpattern", Constant::String(b"[\0-\x7F\xC2-\xF4][\x80-\xBF]*"))],
    ..Library::EMPTY
};

const INVALID: Error = error!("invalid UTF-8 code");

/// Whether the byte at `offset` continues a sequence. The end of the text does not.
#[inline(always)]
fn is_continuation(text: &[u8], offset: usize) -> bool {
    text.get(offset).is_some_and(|byte| byte & 0xC0 == 0x80)
}

/// The code point at the start of `bytes` and its length, if it is well formed.
#[inline(always)]
fn decode(bytes: &[u8]) -> Option<(u32, usize)> {
    let join =
        |lead: u8, tail: &[u8]| tail.iter().fold(lead.into(), |code: u32, byte| code << 6 | u32::from(byte & 0x3F));
    match *bytes {
        [a @ ..=0x7F, ..] => Some((a.into(), 1)),
        [a @ 0xC2..=0xDF, b @ 0x80..=0xBF, ..] => Some((join(a & 0x1F, &[b]), 2)),
        [a @ 0xE0..=0xEF, b @ 0x80..=0xBF, c @ 0x80..=0xBF, ..] => {
            Some((join(a & 0x0F, &[b, c]), 3)).filter(|(code, _)| matches!(code, 0x800..0xD800 | 0xE000..))
        }
        [a @ 0xF0..=0xF4, b @ 0x80..=0xBF, c @ 0x80..=0xBF, d @ 0x80..=0xBF, ..] => {
            Some((join(a & 0x07, &[b, c, d]), 4)).filter(|(code, _)| matches!(code, 0x1_0000..=0x10_FFFF))
        }
        _ => None,
    }
}

/// The bytes of a code point and how many they are, if it is in range.
#[inline(always)]
fn encode(code: i32) -> Option<([u8; 4], usize)> {
    let lead = |marker: u8, shift: u32| marker | (code >> shift) as u8;
    let tail = |shift: u32| 0x80 | (code >> shift) as u8 & 0x3F;
    match code {
        0..0x80 => Some(([code as u8, 0, 0, 0], 1)),
        0x80..0x800 => Some(([lead(0xC0, 6), tail(0), 0, 0], 2)),
        0x800..0x1_0000 => Some(([lead(0xE0, 12), tail(6), tail(0), 0], 3)),
        0x1_0000..=0x10_FFFF => Some(([lead(0xF0, 18), tail(12), tail(6), tail(0)], 4)),
        _ => None,
    }
}

/// How many code points start from offset `start` to before `end`, or the offset of the first that is malformed.
#[inline]
fn count(text: &[u8], start: usize, end: usize) -> Result<usize, usize> {
    const CHUNK: usize = 16;
    let (mut offset, mut count) = (start, 0);
    while offset < end {
        if text[offset..end].first_chunk::<CHUNK>().is_some_and(|chunk| chunk.is_ascii()) {
            (offset, count) = (offset + CHUNK, count + CHUNK);
            continue;
        }
        let chunk_end = end.min(offset + CHUNK);
        while offset < chunk_end {
            offset += decode(&text[offset..]).ok_or(offset)?.1;
            count += 1;
        }
    }
    Ok(count)
}

fn from_code_points<'a>(vm: &'a Vm, codes: Arguments<'a>) -> Result<&'a Str> {
    let encoded =
        |index: usize| encode(codes.get(index)?).ok_or_else(|| vm.argument_error(index + 1, "value out of range"));
    if codes.len() == 1 {
        return encoded(0).and_then(|(bytes, length)| vm.string(&bytes[..length]));
    }
    let mut output = vm.builder();
    let text = output.reserve(vm, 4 * codes.len())?;
    for index in 0..codes.len() {
        let (bytes, length) = encoded(index)?;
        let end = text.len() + length;
        text.extend_from_slice(&bytes);
        text.truncate(end);
    }
    output.finish(vm)
}

#[inline(always)]
fn code_points<'a>(mut codes: Staged<'a>, text: &[u8], first: Option<i32>, last: Option<i32>) -> Result<Staged<'a>> {
    let first = resolve(first.unwrap_or(1), text.len());
    let end = last.map_or(first, |last| resolve(last, text.len()));
    let mut offset = first.checked_sub(1).ok_or(argument_error!(2, "out of range"))?;
    if end > text.len() {
        return Err(argument_error!(3, "out of range"));
    }
    check_slice_length(end.saturating_sub(offset))?;
    while offset < end {
        let (code, length) = decode(&text[offset..]).ok_or(INVALID)?;
        codes.push(code);
        offset += length;
    }
    Ok(codes)
}

fn each_code_point<'a>(vm: &'a Vm, text: &'a Str) -> Result<(&'a Function, &'a Str, i32)> {
    static NEXT_CODE_POINT: Builtin = leaf!("", next_code_point);
    Ok((vm.function(&NEXT_CODE_POINT)?, text, 0))
}

#[inline(always)]
fn next_code_point(text: &[u8], position: Option<Value<'_>>) -> Result<Maybe<(usize, u32)>> {
    // Wrapping puts a number that is out of range past the end, as in Luau.
    let previous = position.and_then(Value::to_number).map_or(0, number::to_i32).wrapping_sub(1);
    let mut offset = usize::try_from(previous).map_or(0, |previous| previous + 1);
    while offset > 0 && is_continuation(text, offset) {
        offset += 1;
    }
    if offset >= text.len() {
        return Ok(Maybe(None));
    }
    match decode(&text[offset..]) {
        Some((code, length)) if !is_continuation(text, offset + length) => Ok(Maybe(Some((offset + 1, code)))),
        _ => Err(INVALID),
    }
}

fn length(text: &[u8], first: Option<i32>, last: Option<i32>) -> Result<impl Results<'_>> {
    let start = resolve(first.unwrap_or(1), text.len()).wrapping_sub(1);
    let end = resolve(last.unwrap_or(-1), text.len());
    if start > text.len() {
        return Err(argument_error!(2, "initial position out of string"));
    }
    if end > text.len() {
        return Err(argument_error!(3, "final position out of string"));
    }
    let (results, values) = match count(text, start, end) {
        Ok(count) => (1, [Some(count), None]),
        Err(offset) => (2, [None, Some(offset + 1)]),
    };
    Ok(Many(results, move |index: usize| values[index]))
}

fn offset(text: &[u8], steps: i32, position: Option<i32>) -> Result<Option<usize>> {
    let default = if steps >= 0 { 0 } else { text.len() };
    let start = position.map_or(default, |position| resolve(position, text.len()).wrapping_sub(1));
    if start > text.len() {
        return Err(argument_error!(3, "position out of range"));
    }
    if steps != 0 && is_continuation(text, start) {
        return Err(error!("initial position is a continuation byte"));
    }
    // The start of the text is a boundary even if it is in the middle of a sequence.
    let is_boundary = |&offset: &usize| offset == 0 || !is_continuation(text, offset);
    let skipped = (steps.unsigned_abs() as usize).saturating_sub(1);
    let found = match steps {
        0 => (0..start + 1).rfind(is_boundary),
        1.. => (start..text.len() + 1).filter(is_boundary).nth(skipped),
        _ => (0..start).rev().filter(is_boundary).nth(skipped),
    };
    Ok(found.map(|offset| offset + 1))
}
