//! `%f`, `%e` and `%g`: a number's exact value, rounded to even in decimal.
//!
//! Ordinary numbers at ordinary precisions are scaled in 128-bit integers. The rest go to the standard library, which
//! is as exact and several times slower.

use std::cmp::Ordering;
use std::fmt;
use std::io::Write;

use super::specifier::{Specifier, insert};

const DEFAULT_PRECISION: usize = 6;

/// Every power of five whose product with a mantissa fits in 128 bits.
const POWERS_OF_FIVE: [u128; 33] = {
    let mut powers = [1; 33];
    let mut index = 1;
    while index < powers.len() {
        powers[index] = powers[index - 1] * 5;
        index += 1;
    }
    powers
};

/// The most digits that a `u64` holds with one to spare.
const MAX_FAST_DIGITS: usize = 18;

/// Appends `number` as `specifier` asks. The output has room for it.
pub(super) fn write(output: &mut Vec<u8>, specifier: &Specifier, number: f64) {
    let start = output.len();
    output.extend(specifier.sign(number.is_sign_negative()));
    let (body, magnitude) = (output.len(), number.abs());
    let (precision, keeps_point) = (specifier.precision.unwrap_or(DEFAULT_PRECISION), specifier.is_alternate);
    match specifier.conversion {
        _ if !number.is_finite() => output.extend_from_slice(if number.is_nan() { b"nan" } else { b"inf" }),
        b'f' => write_fixed(output, magnitude, precision, keeps_point),
        b'e' | b'E' => {
            let exponent = write_digits(output, magnitude, precision + 1);
            lay_out_scientific(output, body, exponent, keeps_point);
        }
        _ => write_general(output, magnitude, precision.max(1), keeps_point),
    }
    if specifier.conversion.is_ascii_uppercase() {
        output[body..].make_ascii_uppercase();
    }
    specifier.pad(output, start, number.is_finite().then_some(body));
}

fn write_fixed(output: &mut Vec<u8>, magnitude: f64, precision: usize, keeps_point: bool) {
    let start = output.len();
    if let Some(scaled) = scale(magnitude, precision as i32) {
        write_decimal(output, scaled);
        let whole_digits = (output.len() - start) as i32 - precision as i32;
        lay_out_fixed(output, start, whole_digits, keeps_point);
    } else {
        write_slowly(output, format_args!("{magnitude:.precision$}"));
        output.extend((keeps_point && precision == 0).then_some(b'.'));
    }
}

fn write_general(output: &mut Vec<u8>, magnitude: f64, count: usize, is_alternate: bool) {
    let start = output.len();
    let exponent = write_digits(output, magnitude, count);
    let is_fixed = (-4..count as i32).contains(&exponent);
    let whole_digits = if is_fixed { exponent + 1 } else { 1 };
    // The GNU C library forgets the zeros of `%#g` when only rounding makes a number too long for fixed notation.
    let has_carried =
        || exponent == count as i32 && count <= MAX_FAST_DIGITS && (magnitude as u64) < power_of_ten(count);
    let keeps_zeros = is_alternate && !has_carried();
    while !keeps_zeros && output.len() > start + whole_digits.max(1) as usize && output.ends_with(b"0") {
        output.pop();
    }
    if is_fixed {
        lay_out_fixed(output, start, whole_digits, is_alternate);
    } else {
        lay_out_scientific(output, start, exponent, is_alternate);
    }
}

/// Puts a point among the digits from offset `start`, or before them and some zeros.
#[inline]
fn lay_out_fixed(output: &mut Vec<u8>, start: usize, whole_digits: i32, keeps_point: bool) {
    if whole_digits <= 0 {
        insert(output, start, b'0', 2 + whole_digits.unsigned_abs() as usize);
        output[start + 1] = b'.';
    } else if keeps_point || start + (whole_digits as usize) < output.len() {
        output.insert(start + whole_digits as usize, b'.');
    }
}

fn lay_out_scientific(output: &mut Vec<u8>, start: usize, exponent: i32, keeps_point: bool) {
    lay_out_fixed(output, start, 1, keeps_point);
    output.extend([b'e', if exponent < 0 { b'-' } else { b'+' }]);
    output.extend((exponent.abs() < 10).then_some(b'0'));
    write_decimal(output, exponent.unsigned_abs().into());
}

/// Appends the first `count` significant digits, and returns the power of ten of the first.
fn write_digits(output: &mut Vec<u8>, magnitude: f64, count: usize) -> i32 {
    let start = output.len();
    if magnitude == 0.0 {
        output.resize(start + count, b'0');
        return 0;
    }
    if let Some((digits, exponent)) = significant_digits(magnitude, count) {
        write_decimal(output, digits);
        return exponent;
    }
    write_slowly(output, format_args!("{magnitude:.*e}", count - 1));
    if count > 1 {
        output.remove(start + 1);
    }
    let exponent = str::from_utf8(&output[start + count + 1..]).ok().and_then(|text| text.parse().ok());
    output.truncate(start + count);
    exponent.expect("scientific notation ends in an exponent")
}

fn significant_digits(magnitude: f64, count: usize) -> Option<(u64, i32)> {
    let limit = (count <= MAX_FAST_DIGITS).then(|| power_of_ten(count))?;
    // The fraction is log10(2). This is the exponent of the power of two below the number: right, or one too low.
    let estimate = ((decompose(magnitude).1 + 52) * 78_913) >> 18;
    let rounded = |exponent: i32| Some((scale(magnitude, count as i32 - 1 - exponent)?, exponent));
    let attempt = rounded(estimate)?;
    if attempt.0 < limit { Some(attempt) } else { rounded(estimate + 1) }
}

fn power_of_ten(power: usize) -> u64 {
    (POWERS_OF_FIVE[power] as u64) << power
}

/// The whole number and the power of two whose product is `magnitude`.
#[inline(always)]
fn decompose(magnitude: f64) -> (u64, i32) {
    let (fraction, biased) = (magnitude.to_bits() & ((1 << 52) - 1), (magnitude.to_bits() >> 52) as i32);
    if biased == 0 { (fraction, -1074) } else { (fraction | 1 << 52, biased - 1075) }
}

/// `magnitude` times ten to the `power`, rounded to even, if that can be done exactly in machine integers.
#[inline]
fn scale(magnitude: f64, power: i32) -> Option<u64> {
    let (mantissa, exponent) = decompose(magnitude);
    let (fives, twos) = (*POWERS_OF_FIVE.get(power.unsigned_abs() as usize)?, exponent + power);
    let shift_left = |value: u128, count: i32| (value.leading_zeros() as i32 > count).then(|| value << count);
    let (quotient, against_half) = if power >= 0 {
        let product = u128::from(mantissa) * fives;
        match twos {
            0.. => (shift_left(product, twos)?, Ordering::Less),
            -127..0 => (product >> -twos, (product << (128 + twos)).cmp(&(1 << 127))),
            _ => (0, if twos < -128 { Ordering::Less } else { product.cmp(&(1 << 127)) }),
        }
    } else {
        let (dividend, divisor) = (shift_left(mantissa.into(), twos.max(0))?, shift_left(fives, (-twos).max(0))?);
        let quotient = dividend / divisor;
        (quotient, ((dividend - quotient * divisor) * 2).cmp(&divisor))
    };
    let rounds_up = against_half.is_gt() || against_half.is_eq() && quotient % 2 == 1;
    u64::try_from(quotient + u128::from(rounds_up)).ok()
}

#[inline]
fn write_decimal(output: &mut Vec<u8>, integer: u64) {
    output.extend_from_slice(itoa::Buffer::new().format(integer).as_bytes());
}

fn write_slowly(output: &mut Vec<u8>, text: fmt::Arguments<'_>) {
    output.write_fmt(text).expect("a vector takes whatever is written to it");
}
