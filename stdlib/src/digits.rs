//! Whole numbers written in any base, read as C reads them. The text has to hold nothing else but space around them.

use luwu_vm::{Result, argument_error, number};

/// A base from 2 to 36, which is a function's second argument.
pub(crate) fn check_base(base: i32) -> Result<u32> {
    if (2..=36).contains(&base) { Ok(base as u32) } else { Err(argument_error!(2, "base out of range")) }
}

/// Like `strtoull`: a minus sign wraps around, and too large a magnitude gives `u64::MAX`.
pub(crate) fn parse_unsigned(text: &[u8], base: u32) -> Option<u64> {
    let (is_negative, digits) = split_sign(text);
    let digits = if base == 16 { strip_hexadecimal_prefix(digits).unwrap_or(digits) } else { digits };
    let wrap = |magnitude: u64| if is_negative { magnitude.wrapping_neg() } else { magnitude };
    Some(u64::try_from(magnitude(digits, base)?).map_or(u64::MAX, wrap))
}

/// Like `strtoll` in base 10, which saturates. With a `0x` prefix the digits are a bit pattern instead.
pub(crate) fn parse_signed(text: &[u8]) -> Option<i64> {
    let (is_negative, digits) = split_sign(text);
    if strip_hexadecimal_prefix(digits).is_some() {
        return parse_unsigned(text, 16).map(u64::cast_signed);
    }
    let magnitude = u64::try_from(magnitude(digits, 10)?).unwrap_or(u64::MAX);
    Some(if is_negative { 0i64.saturating_sub_unsigned(magnitude) } else { 0i64.saturating_add_unsigned(magnitude) })
}

fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match number::trim(text) {
        [sign @ (b'-' | b'+'), digits @ ..] => (*sign == b'-', digits),
        digits => (false, digits),
    }
}

fn strip_hexadecimal_prefix(text: &[u8]) -> Option<&[u8]> {
    text.strip_prefix(b"0x").or_else(|| text.strip_prefix(b"0X"))
}

/// The value of one or more digits, or 2^64 if it is more than that.
fn magnitude(digits: &[u8], base: u32) -> Option<u128> {
    digits.first()?;
    digits.iter().try_fold(0, |value: u128, &digit| {
        Some((value * u128::from(base) + u128::from(char::from(digit).to_digit(base)?)).min(1 << 64))
    })
}
