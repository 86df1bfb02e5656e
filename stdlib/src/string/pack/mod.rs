//! `pack`, `unpack` and `packsize`, in Luau's dialect or, under `LuaStringPack`, in that of Lua 5.5.

mod layout;
mod read;
mod write;

use luwu_vm::{MAX_LENGTH, Result, Vm, argument_error};

use layout::{Kind, Layout};
pub(super) use read::unpack;
pub(super) use write::pack;

/// The bytes of a field that hold its value. Any more only extend the sign.
const WORD_SIZE: usize = 8;

/// The number that the low `size` bytes of `word` stand for, where `size` is from 1.
#[inline(always)]
fn extend(word: u64, size: usize, is_signed: bool) -> u64 {
    let unused = 8 * WORD_SIZE.saturating_sub(size);
    if is_signed { ((word << unused) as i64 >> unused) as u64 } else { word << unused >> unused }
}

/// The byte that fills a field wider than a word.
#[inline(always)]
fn filler(word: u64, is_signed: bool) -> u8 {
    if is_signed && (word as i64) < 0 { 0xff } else { 0 }
}

pub(super) fn packed_size(vm: &Vm, format: &[u8]) -> Result<usize> {
    let (mut layout, mut total) = (Layout::new(vm, format), 0);
    while let Some(field) = layout.next(total)? {
        if matches!(field.kind, Kind::PrefixedString | Kind::TerminatedString) {
            return Err(argument_error!(1, "variable-length format"));
        }
        total += field.gap + field.size;
        if total > MAX_LENGTH {
            return Err(argument_error!(1, "format result too large"));
        }
    }
    Ok(total)
}
