//! `unpack`.

use luwu_vm::{Error, MAX_RESULTS, Result, Staged, Value, Vm, argument_error, error};

use super::layout::{Dialect, Kind, Layout};
use super::{WORD_SIZE, extend, filler};
use crate::string::resolve;
use crate::string::search::find_byte;

/// The size of the widest field whose every value a number holds exactly.
const MAX_NUMBER_SIZE: usize = 6;

const TOO_SHORT: Error = argument_error!(2, "data string too short");

#[inline(always)]
pub fn unpack<'a>(
    vm: &'a Vm,
    mut values: Staged<'a>,
    format: &[u8],
    data: &[u8],
    position: Option<i32>,
) -> Result<Staged<'a>> {
    let mut offset = position.map_or(0, |position| resolve(position, data.len()).saturating_sub(1));
    if offset > data.len() {
        return Err(argument_error!(3, "initial position out of string"));
    }
    // The arguments count towards the limit, as does the position that comes last.
    let max_values = MAX_RESULTS - 3 - usize::from(position.is_some());
    let mut layout = Layout::new(vm, format);
    while let Some(field) = layout.next(offset)? {
        let (bytes, rest) =
            data.get(offset + field.gap..).and_then(|rest| rest.split_at_checked(field.size)).ok_or(TOO_SHORT)?;
        offset += field.gap + field.size;
        if values.count() >= max_values {
            return Err(error!("stack overflow (too many results)"));
        }
        let word = |is_signed| read_word(vm, bytes, is_signed, layout.is_big_endian);
        let value: Value = match field.kind {
            Kind::Signed | Kind::Unsigned if layout.dialect == Dialect::Lua && field.size > MAX_NUMBER_SIZE => {
                (word(field.kind == Kind::Signed)? as i64).into()
            }
            Kind::Signed => (word(true)? as i64 as f64).into(),
            Kind::Unsigned => (word(false)? as f64).into(),
            Kind::Single => f64::from(f32::from_bits(word(false)? as u32)).into(),
            Kind::Double => f64::from_bits(word(false)?).into(),
            Kind::FixedString => vm.string(bytes)?.into(),
            Kind::PrefixedString => {
                let text = usize::try_from(word(false)?).ok().and_then(|length| rest.get(..length)).ok_or(TOO_SHORT)?;
                offset += text.len();
                vm.string(text)?.into()
            }
            Kind::TerminatedString => {
                let length = find_byte(rest, 0).ok_or(argument_error!(2, "unfinished string for format 'z'"))?;
                offset += length + 1;
                vm.string(&rest[..length])?.into()
            }
            Kind::Padding | Kind::Alignment => continue,
        };
        values.push(value);
    }
    values.push(offset + 1);
    Ok(values)
}

#[inline(always)]
fn read_word(vm: &Vm, bytes: &[u8], is_signed: bool, is_big_endian: bool) -> Result<u64> {
    let size = bytes.len();
    let little_endian = match *bytes {
        [a] => a.into(),
        [a, b] => u16::from_le_bytes([a, b]).into(),
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        [a, b, c, d, e, f, g, h] => u64::from_le_bytes([a, b, c, d, e, f, g, h]),
        _ if size > WORD_SIZE => return read_wide(vm, bytes, is_signed, is_big_endian),
        _ => bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    let word = if is_big_endian { little_endian.swap_bytes() >> (8 * (WORD_SIZE - size)) } else { little_endian };
    Ok(extend(word, size, is_signed))
}

#[inline(never)]
fn read_wide(vm: &Vm, bytes: &[u8], is_signed: bool, is_big_endian: bool) -> Result<u64> {
    let (front, back) = bytes.split_at(if is_big_endian { bytes.len() - WORD_SIZE } else { WORD_SIZE });
    let (low, high) = if is_big_endian { (back, front) } else { (front, back) };
    let word = read_word(vm, low, is_signed, is_big_endian)?;
    if high.iter().any(|&byte| byte != filler(word, is_signed)) {
        return Err(vm.error(format!("{}-byte integer does not fit into Lua Integer", bytes.len())));
    }
    Ok(word)
}
