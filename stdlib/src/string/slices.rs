//! The functions that take a string apart, or make one, byte by byte.

use luwu_vm::{Arguments, MAX_ARRAY, MAX_LENGTH, Many, Result, Results, Str, Table, Type, Vm, error};

use super::search::{find_bytes, visit_each};
use super::{check_slice_length, resolve};

/// The bytes from position `first` to position `last`, as far as the string has them.
#[inline(always)]
fn between(bytes: &[u8], first: usize, last: usize) -> &[u8] {
    bytes.get(first.saturating_sub(1)..last.min(bytes.len())).unwrap_or_default()
}

#[inline(always)]
pub(super) fn length(text: &Str) -> usize {
    text.len()
}

#[inline(always)]
pub(super) fn substring<'a>(vm: &'a Vm, text: &'a Str, first: i32, last: Option<i32>) -> Result<&'a Str> {
    let last = last.map_or(text.len(), |last| resolve(last, text.len()));
    let bytes = between(text.bytes(), resolve(first, text.len()), last);
    if bytes.len() == text.len() { Ok(text) } else { vm.string(bytes) }
}

#[inline(always)]
pub(super) fn codes(text: &[u8], first: Option<i32>, last: Option<i32>) -> Result<impl Results<'_>> {
    let first = resolve(first.unwrap_or(1), text.len());
    let bytes = match last {
        Some(last) => between(text, first, resolve(last, text.len())),
        None => text.get(first.wrapping_sub(1)).map_or(&[][..], std::slice::from_ref),
    };
    check_slice_length(bytes.len())?;
    Ok(Many(bytes.len(), move |index: usize| u32::from(bytes[index])))
}

#[inline(always)]
fn byte_argument(vm: &Vm, codes: Arguments<'_>, index: usize) -> Result<u8> {
    u8::try_from(codes.get::<i32>(index)?).map_err(|_| vm.argument_error(index + 1, "invalid value"))
}

#[inline(always)]
pub(super) fn from_codes<'a>(vm: &'a Vm, codes: Arguments<'a>) -> Result<&'a Str> {
    match codes.len() {
        1 => vm.character(byte_argument(vm, codes, 0)?),
        // The bytes travel in a register: a handler that lends out its own stack cannot end in a sibling call.
        count @ ..=8 => {
            let mut word = 0;
            for index in 0..count {
                word |= u64::from(byte_argument(vm, codes, index)?) << (8 * index);
            }
            from_word(vm, word, count)
        }
        _ => from_many_codes(vm, codes),
    }
}

#[inline(never)]
fn from_word(vm: &Vm, word: u64, length: usize) -> Result<&Str> {
    vm.string(&word.to_le_bytes()[..length])
}

#[inline(never)]
fn from_many_codes<'a>(vm: &'a Vm, codes: Arguments<'a>) -> Result<&'a Str> {
    let mut output = vm.builder();
    let bytes = output.reserve(vm, codes.len())?;
    for index in 0..codes.len() {
        bytes.push(byte_argument(vm, codes, index)?);
    }
    output.finish(vm)
}

#[inline(always)]
fn collect(vm: &Vm, bytes: impl ExactSizeIterator<Item = u8>) -> Result<&Str> {
    vm.string_with(bytes.len(), |output| output.iter_mut().zip(bytes).for_each(|(slot, byte)| *slot = byte))
}

pub(super) fn lower<'a>(vm: &'a Vm, text: &[u8]) -> Result<&'a Str> {
    collect(vm, text.iter().map(u8::to_ascii_lowercase))
}

pub(super) fn upper<'a>(vm: &'a Vm, text: &[u8]) -> Result<&'a Str> {
    collect(vm, text.iter().map(u8::to_ascii_uppercase))
}

pub(super) fn reverse<'a>(vm: &'a Vm, text: &[u8]) -> Result<&'a Str> {
    vm.string_with(text.len(), |output| {
        // Every processor can reverse a word, and the baseline of x86-64 cannot reverse a vector.
        let ((slots, tail), (head, words)) = (output.as_chunks_mut::<8>(), text.as_rchunks::<8>());
        for (slot, word) in slots.iter_mut().zip(words.iter().rev()) {
            *slot = u64::from_le_bytes(*word).to_be_bytes();
        }
        tail.iter_mut().zip(head.iter().rev()).for_each(|(slot, byte)| *slot = *byte);
    })
}

pub(super) fn repeat<'a>(vm: &'a Vm, text: &[u8], count: i32) -> Result<&'a Str> {
    let length = text.len().saturating_mul(count.max(0) as usize);
    if length > MAX_LENGTH {
        return Err(error!("resulting string too large"));
    }
    vm.string_with(length, |output| match *text {
        _ if length == 0 => {}
        [byte] => output.fill(byte),
        _ => {
            output[..text.len()].copy_from_slice(text);
            let mut filled = text.len();
            while filled < length {
                let more = filled.min(length - filled);
                output.copy_within(..more, filled);
                filled += more;
            }
        }
    })
}

pub(super) fn split<'a>(vm: &'a Vm, text: &[u8], separator: Option<&[u8]>) -> Result<&'a Table> {
    let separator = separator.unwrap_or(b",");
    let mut count = if separator.is_empty() { text.len() } else { 1 };
    match *separator {
        [] => {}
        [byte] => count += memchr::memchr_iter(byte, text).count(),
        _ => visit_separators(text, separator, |_| {
            count += 1;
            Ok(())
        })?,
    }
    let list = vm.table_for(vm.name_of(Type::String).into(), count.min(MAX_ARRAY), 0)?;
    let (mut key, mut start) = (0, 0);
    let mut add_piece = |end: usize| {
        vm.check_interrupt()?;
        let piece = vm.string(&text[start..end])?;
        (key, start) = (key + 1, end + separator.len());
        list.set_at(vm, key, piece.into())
    };
    if count > 0 {
        visit_separators(text, separator, &mut add_piece).and_then(|()| add_piece(text.len()))?;
    }
    Ok(list)
}

/// Shows `visit` the offset of each separator. An empty one lies between each two bytes.
#[inline(always)]
fn visit_separators(text: &[u8], separator: &[u8], mut visit: impl FnMut(usize) -> Result<()>) -> Result<()> {
    match *separator {
        [] => (1..text.len()).try_for_each(visit),
        [byte] => visit_each(text, byte, visit),
        _ => {
            let mut start = 0;
            while let Some(offset) = find_bytes(&text[start..], separator) {
                visit(start + offset)?;
                start += offset + separator.len();
            }
            Ok(())
        }
    }
}
