//! The `integer` library: arithmetic on 64-bit integers, which wraps around. Its `u` functions read them as unsigned.

use std::ops::{BitAnd, BitOr, BitXor};

use luwu_fflags::Flag;
use luwu_vm::{Arguments, Result, error, fast, leaf, number};

use crate::arguments::fold;
use crate::bit32::FieldErrors;
use crate::library::{Constant, Library, functions};
use crate::{digits, math};

pub(crate) static LIBRARY: Library = Library {
    name: "integer",
    flag: Some(Flag::LuauIntegerLibrary),
    functions: functions![
        fast!("integer.create", create) => "(x: number) -> integer?",
        leaf!("integer.fromstring", from_string) => "(text: string, base: number?) -> integer?",
        fast!("integer.tonumber", |a: i64| a as f64) => "(a: integer) -> number",
        fast!("integer.neg", i64::wrapping_neg) => "(a: integer) -> integer",
        fast!("integer.add", i64::wrapping_add) => "(a: integer, b: integer) -> integer",
        fast!("integer.sub", i64::wrapping_sub) => "(a: integer, b: integer) -> integer",
        fast!("integer.mul", i64::wrapping_mul) => "(a: integer, b: integer) -> integer",
        fast!("integer.div", divide) => "(a: integer, b: integer) -> integer",
        fast!("integer.rem", remainder) => "(a: integer, b: integer) -> integer",
        fast!("integer.idiv", floor_divide) => "(a: integer, b: integer) -> integer",
        fast!("integer.mod", modulo) => "(a: integer, b: integer) -> integer",
        fast!("integer.udiv", |a: i64, b: i64| divisor(b).map(|b| (a as u64 / b as u64) as i64))
            => "(a: integer, b: integer) -> integer",
        fast!("integer.urem", |a: i64, b: i64| divisor(b).map(|b| (a as u64 % b as u64) as i64))
            => "(a: integer, b: integer) -> integer",
        fast!("integer.min", math::minimum::<i64>) => "(first: integer, ...integer) -> integer",
        fast!("integer.max", math::maximum::<i64>) => "(first: integer, ...integer) -> integer",
        fast!("integer.clamp", math::clamp::<i64>) => "(a: integer, min: integer, max: integer) -> integer",
        fast!("integer.lt", |a: i64, b: i64| a < b) => "(a: integer, b: integer) -> boolean",
        fast!("integer.le", |a: i64, b: i64| a <= b) => "(a: integer, b: integer) -> boolean",
        fast!("integer.gt", |a: i64, b: i64| a > b) => "(a: integer, b: integer) -> boolean",
        fast!("integer.ge", |a: i64, b: i64| a >= b) => "(a: integer, b: integer) -> boolean",
        fast!("integer.ult", |a: i64, b: i64| (a as u64) < b as u64) => "(a: integer, b: integer) -> boolean",
        fast!("integer.ule", |a: i64, b: i64| a as u64 <= b as u64) => "(a: integer, b: integer) -> boolean",
        fast!("integer.ugt", |a: i64, b: i64| a as u64 > b as u64) => "(a: integer, b: integer) -> boolean",
        fast!("integer.uge", |a: i64, b: i64| a as u64 >= b as u64) => "(a: integer, b: integer) -> boolean",
        fast!("integer.band", and) => "(...integer) -> integer",
        fast!("integer.bor", or) => "(...integer) -> integer",
        fast!("integer.bxor", exclusive_or) => "(...integer) -> integer",
        fast!("integer.bnot", |bits: i64| !bits) => "(bits: integer) -> integer",
        fast!("integer.btest", test) => "(...integer) -> boolean",
        fast!("integer.lshift", shift_left) => "(bits: integer, count: integer) -> integer",
        fast!("integer.rshift", shift_right) => "(bits: integer, count: integer) -> integer",
        fast!("integer.arshift", shift_arithmetically) => "(bits: integer, count: integer) -> integer",
        fast!("integer.lrotate", |bits: i64, count: i64| bits.rotate_left(count as u32))
            => "(bits: integer, count: integer) -> integer",
        fast!("integer.rrotate", |bits: i64, count: i64| bits.rotate_right(count as u32))
            => "(bits: integer, count: integer) -> integer",
        fast!("integer.extract", extract) => "(bits: integer, start: integer, width: integer?) -> integer",
        fast!("integer.replace", replace)
            => "(bits: integer, field: integer, start: integer, width: integer?) -> integer",
        fast!("integer.countlz", |bits: i64| i64::from(bits.leading_zeros())) => "(bits: integer) -> integer",
        fast!("integer.countrz", |bits: i64| i64::from(bits.trailing_zeros())) => "(bits: integer) -> integer",
        fast!("integer.bswap", i64::swap_bytes) => "(bits: integer) -> integer",
    ],
    constants: &[("minsigned", Constant::Integer(i64::MIN)), ("maxsigned", Constant::Integer(i64::MAX))],
    ..Library::EMPTY
};

#[inline(always)]
fn create(x: f64) -> Option<i64> {
    Some(number::to_i64(x)).filter(|&whole| whole as f64 == x)
}

fn from_string(text: &[u8], base: Option<i32>) -> Result<Option<i64>> {
    Ok(match digits::check_base(base.unwrap_or(10))? {
        10 => digits::parse_signed(text),
        base => digits::parse_unsigned(text, base).map(u64::cast_signed),
    })
}

#[inline(always)]
fn divisor(b: i64) -> Result<i64> {
    if b == 0 { Err(error!("division by zero")) } else { Ok(b) }
}

#[inline(always)]
fn divide(a: i64, b: i64) -> Result<i64> {
    a.checked_div(divisor(b)?).ok_or(error!("integer overflow"))
}

#[inline(always)]
fn remainder(a: i64, b: i64) -> Result<i64> {
    Ok(a.wrapping_rem(divisor(b)?))
}

/// Whether truncating the quotient, which left `remainder`, rounded it up.
#[inline(always)]
fn was_rounded_up(remainder: i64, b: i64) -> bool {
    remainder != 0 && (remainder < 0) != (b < 0)
}

#[inline(always)]
fn floor_divide(a: i64, b: i64) -> Result<i64> {
    Ok(divide(a, b)? - i64::from(was_rounded_up(remainder(a, b)?, b)))
}

#[inline(always)]
fn modulo(a: i64, b: i64) -> Result<i64> {
    let remainder = remainder(a, b)?;
    Ok(if was_rounded_up(remainder, b) { remainder + b } else { remainder })
}

#[inline(always)]
fn and(arguments: Arguments<'_>) -> Result<i64> {
    fold(-1, arguments, i64::bitand)
}

#[inline(always)]
fn or(arguments: Arguments<'_>) -> Result<i64> {
    fold(0, arguments, i64::bitor)
}

#[inline(always)]
fn exclusive_or(arguments: Arguments<'_>) -> Result<i64> {
    fold(0, arguments, i64::bitxor)
}

#[inline(always)]
fn test(arguments: Arguments<'_>) -> Result<bool> {
    Ok(and(arguments)? != 0)
}

#[inline(always)]
fn shift_left(bits: i64, count: i64) -> i64 {
    match count {
        0..64 => bits << count,
        -63..0 => (bits as u64 >> -count) as i64,
        _ => 0,
    }
}

#[inline(always)]
fn shift_right(bits: i64, count: i64) -> i64 {
    shift_left(bits, count.wrapping_neg())
}

#[inline(always)]
fn shift_arithmetically(bits: i64, count: i64) -> i64 {
    if count >= 0 { bits >> count.min(63) } else { shift_right(bits, count) }
}

/// The bits of a field. A start and a width whose sum overflows get past Luau's check, and wrap as they do there.
#[inline(always)]
fn field_mask<const FIRST: usize>(start: i64, width: Option<i64>) -> Result<u64> {
    match width.unwrap_or(1) {
        _ if !(0..64).contains(&start) => Err(FieldErrors::<FIRST>::START),
        ..=0 => Err(FieldErrors::<FIRST>::WIDTH),
        width if start.wrapping_add(width) > 64 => Err(FieldErrors::<FIRST>::END),
        width => Ok(u64::MAX.wrapping_shr(width.wrapping_neg() as u32) << start),
    }
}

#[inline(always)]
fn extract(bits: i64, start: i64, width: Option<i64>) -> Result<i64> {
    Ok(((bits as u64 & field_mask::<2>(start, width)?) >> start) as i64)
}

#[inline(always)]
fn replace(bits: i64, replacement: i64, start: i64, width: Option<i64>) -> Result<i64> {
    let mask = field_mask::<3>(start, width)? as i64;
    Ok(bits & !mask | replacement << start & mask)
}
