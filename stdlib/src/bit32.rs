//! The `bit32` library: operations on the low 32 bits of numbers.

use std::ops::{BitAnd, BitOr, BitXor};

use luwu_vm::{Arguments, Error, Result, argument_error, error, fast};

use crate::arguments::fold;
use crate::library::{Library, functions};

pub(crate) static LIBRARY: Library = Library {
    name: "bit32",
    functions: functions![
        fast!("bit32.arshift", shift_arithmetically) => "(bits: number, count: number) -> number",
        fast!("bit32.band", and) => "(...number) -> number",
        fast!("bit32.bnot", |bits: u32| !bits) => "(bits: number) -> number",
        fast!("bit32.bor", or) => "(...number) -> number",
        fast!("bit32.btest", test) => "(...number) -> boolean",
        fast!("bit32.bxor", exclusive_or) => "(...number) -> number",
        fast!("bit32.byteswap", u32::swap_bytes) => "(bits: number) -> number",
        fast!("bit32.countlz", u32::leading_zeros) => "(bits: number) -> number",
        fast!("bit32.countrz", u32::trailing_zeros) => "(bits: number) -> number",
        fast!("bit32.extract", extract) => "(bits: number, start: number, width: number?) -> number",
        fast!("bit32.lrotate", rotate_left, (_)) => "(bits: number, count: number) -> number",
        fast!("bit32.lshift", shift_left) => "(bits: number, count: number) -> number",
        fast!("bit32.replace", replace) => "(bits: number, field: number, start: number, width: number?) -> number",
        fast!("bit32.rrotate", rotate_right, (_)) => "(bits: number, count: number) -> number",
        fast!("bit32.rshift", shift_right) => "(bits: number, count: number) -> number",
    ],
    ..Library::EMPTY
};

#[inline(always)]
fn and(arguments: Arguments<'_>) -> Result<u32> {
    fold(u32::MAX, arguments, u32::bitand)
}

#[inline(always)]
fn or(arguments: Arguments<'_>) -> Result<u32> {
    fold(0, arguments, u32::bitor)
}

#[inline(always)]
fn exclusive_or(arguments: Arguments<'_>) -> Result<u32> {
    fold(0, arguments, u32::bitxor)
}

#[inline(always)]
fn test(arguments: Arguments<'_>) -> Result<bool> {
    Ok(and(arguments)? != 0)
}

#[inline(always)]
fn shift_left(bits: u32, count: i32) -> u32 {
    if count >= 0 { bits.unbounded_shl(count as u32) } else { bits.unbounded_shr(count.unsigned_abs()) }
}

#[inline(always)]
fn shift_right(bits: u32, count: i32) -> u32 {
    shift_left(bits, count.wrapping_neg())
}

#[inline(always)]
fn shift_arithmetically(bits: u32, count: i32) -> u32 {
    if count >= 0 { (bits as i32).unbounded_shr(count as u32) as u32 } else { shift_right(bits, count) }
}

/// The bits and the count of a rotation. Luau checks the count first.
#[inline(always)]
fn rotation(arguments: Arguments<'_>) -> Result<(u32, u32)> {
    let count: i32 = arguments.get(1)?;
    Ok((arguments.get(0)?, count as u32))
}

#[inline(always)]
fn rotate_left(arguments: Arguments<'_>) -> Result<u32> {
    let (bits, count) = rotation(arguments)?;
    Ok(bits.rotate_left(count))
}

#[inline(always)]
fn rotate_right(arguments: Arguments<'_>) -> Result<u32> {
    let (bits, count) = rotation(arguments)?;
    Ok(bits.rotate_right(count))
}

/// The errors for a bad field whose start is argument number `FIRST` and whose width follows.
pub(crate) struct FieldErrors<const FIRST: usize>;

impl<const FIRST: usize> FieldErrors<FIRST> {
    pub const START: Error = argument_error!(FIRST, "field cannot be negative");
    pub const WIDTH: Error = argument_error!(FIRST + 1, "width must be positive");
    pub const END: Error = error!("trying to access non-existent bits");
}

/// The bits of a field. A start and a width whose sum overflows get past Luau's check, and wrap as they do there.
#[inline(always)]
fn field_mask<const FIRST: usize>(start: i32, width: Option<i32>) -> Result<u32> {
    match width.unwrap_or(1) {
        _ if start < 0 => Err(FieldErrors::<FIRST>::START),
        ..=0 => Err(FieldErrors::<FIRST>::WIDTH),
        width if start.wrapping_add(width) > 32 => Err(FieldErrors::<FIRST>::END),
        width => Ok(u32::MAX.wrapping_shr(width.wrapping_neg() as u32).wrapping_shl(start as u32)),
    }
}

#[inline(always)]
fn extract(bits: u32, start: i32, width: Option<i32>) -> Result<u32> {
    Ok((bits & field_mask::<2>(start, width)?).wrapping_shr(start as u32))
}

#[inline(always)]
fn replace(bits: u32, replacement: u32, start: i32, width: Option<i32>) -> Result<u32> {
    let mask = field_mask::<3>(start, width)?;
    Ok(bits & !mask | replacement.wrapping_shl(start as u32) & mask)
}
