//! Arithmetic on numbers, and conversion to and from text and machine integers.
//!
//! Results are the same on every platform. Where C leaves a conversion undefined, they are those of x86-64.

use std::ops::Deref;

/// The largest whole number that is not above `x`.
#[inline(always)]
pub fn floor(x: f64) -> f64 {
    #[cfg(all(target_arch = "x86_64", not(target_feature = "sse4.1")))]
    return baseline_x86::floor(x);
    #[cfg(not(all(target_arch = "x86_64", not(target_feature = "sse4.1"))))]
    x.floor()
}

/// The smallest whole number that is not below `x`.
#[inline(always)]
pub fn ceil(x: f64) -> f64 {
    -floor(-x)
}

/// Without SSE4.1 in the target, `f64::floor` is a library call, which gives every handler that uses it a prologue.
#[cfg(all(target_arch = "x86_64", not(target_feature = "sse4.1")))]
mod baseline_x86 {
    use std::arch::asm;
    use std::sync::atomic::{AtomicBool, Ordering};

    pub static HAS_ROUND: AtomicBool = AtomicBool::new(false);

    #[inline(always)]
    pub fn floor(mut x: f64) -> f64 {
        if HAS_ROUND.load(Ordering::Relaxed) {
            // SAFETY: the processor has the instruction, and it touches only this register.
            unsafe { asm!("roundsd {0}, {0}, 9", inout(xmm_reg) x, options(pure, nomem, nostack, preserves_flags)) };
            return x;
        }
        crate::cold();
        floor_by_truncation(x)
    }

    #[inline(always)]
    pub fn floor_by_truncation(x: f64) -> f64 {
        let whole = (super::to_i64(x) as f64).copysign(x);
        match (x.abs() < 4_503_599_627_370_496.0, whole > x) {
            (false, _) => x,
            (true, true) => whole - 1.0,
            (true, false) => whole,
        }
    }

    #[test]
    fn truncation_agrees_with_the_library() {
        for x in [0.0, 0.5, 1.0, 2.5, 1e-300, 4_503_599_627_370_495.5, 1e19, f64::INFINITY] {
            assert_eq!(floor_by_truncation(x).to_bits(), x.floor().to_bits());
            assert_eq!(floor_by_truncation(-x).to_bits(), (-x).floor().to_bits());
        }
    }
}

/// Finds out which instructions the processor has.
pub(crate) fn detect_processor() {
    #[cfg(all(target_arch = "x86_64", not(target_feature = "sse4.1")))]
    baseline_x86::HAS_ROUND.store(is_x86_feature_detected!("sse4.1"), std::sync::atomic::Ordering::Relaxed);
}

/// `a % b`
#[inline(always)]
pub fn modulo(a: f64, b: f64) -> f64 {
    a - floor(a / b) * b
}

macro_rules! truncation {
    ($(#[$doc:meta])* $name:ident, $type:ty, $intrinsic:ident) => {
        $(#[$doc])*
        #[inline(always)]
        pub fn $name(x: f64) -> $type {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: every x86-64 processor has SSE2.
            return unsafe { std::arch::x86_64::$intrinsic(std::arch::x86_64::_mm_set_sd(x)) };
            #[cfg(not(target_arch = "x86_64"))]
            if x < -(<$type>::MIN as f64) { x as $type } else { <$type>::MIN }
        }
    };
}

truncation!(
    /// Truncates. NaN and anything out of range give `i32::MIN`.
    to_i32, i32, _mm_cvttsd_si32
);
truncation!(
    /// Truncates. NaN and anything out of range give `i64::MIN`.
    to_i64, i64, _mm_cvttsd_si64
);

/// The low 32 bits of the truncated number, as `bit32` takes them.
#[inline(always)]
pub fn to_u32(x: f64) -> u32 {
    to_i64(x) as u32
}

/// The text of a number.
#[derive(Default)]
pub struct NumberText {
    bytes: [u8; 32],
    length: usize,
}

impl NumberText {
    fn push(&mut self, text: impl AsRef<[u8]>) {
        let text = text.as_ref();
        self.bytes[self.length..self.length + text.len()].copy_from_slice(text);
        self.length += text.len();
    }

    /// Appends a number that `zmij` may lay out in another way.
    #[inline(never)]
    fn push_extreme(&mut self, x: f64) {
        const ZEROS: &str = "00000000000000000000";
        if x.is_nan() {
            return self.push("nan");
        }
        self.push(if x.is_sign_negative() { "-" } else { "" });
        if x == 0.0 || x.is_infinite() {
            return self.push(if x == 0.0 { "0" } else { "inf" });
        }
        let mut buffer = zmij::Buffer::new();
        let shortest = buffer.format_finite(x.abs());
        let Some((mantissa, exponent)) = shortest.split_once('e') else {
            return self.push(shortest.strip_suffix(".0").unwrap_or(shortest));
        };
        let (first, rest) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let (sign, size) = exponent.split_at(1);
        let pieces = match exponent.parse::<i32>().unwrap_or(i32::MAX) {
            power @ -6..0 => ["0.", &ZEROS[..(-1 - power) as usize], first, rest, ""],
            power @ 16..21 => [first, rest, &ZEROS[..power as usize - rest.len()], "", ""],
            _ => [mantissa, "e", sign, if size.len() == 1 { "0" } else { "" }, size],
        };
        pieces.into_iter().for_each(|piece| self.push(piece));
    }
}

impl Deref for NumberText {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes[..self.length]
    }
}

/// The shortest text that reads back as `x`, laid out as `tostring` does.
pub fn format(x: f64) -> NumberText {
    let mut text = NumberText::default();
    with_text(x, |bytes| text.push(bytes));
    text
}

/// Shows `then` the text that [`format`] gives, without copying it.
#[inline(always)]
pub(crate) fn with_text<T>(x: f64, then: impl FnOnce(&[u8]) -> T) -> T {
    let (mut whole_digits, mut shortest, mut extreme) = (itoa::Buffer::new(), zmij::Buffer::new(), None);
    let whole = to_i64(x);
    then(if (whole as f64).to_bits() == x.to_bits() && whole.unsigned_abs() < 1 << 53 {
        whole_digits.format(whole).as_bytes()
    } else if (1e-4..1e15).contains(&x.abs()) {
        shortest.format_finite(x).as_bytes()
    } else {
        let text = extreme.insert(NumberText::default());
        text.push_extreme(x);
        text
    })
}

/// Whether C's `isspace` accepts the byte.
#[inline]
pub const fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// The text that C would parse as a number: up to the first NUL, without surrounding space.
pub fn trim(text: &[u8]) -> &[u8] {
    let text = crate::until_nul(text);
    let start = text.iter().position(|&byte| !is_space(byte)).unwrap_or(text.len());
    let end = text.iter().rposition(|&byte| !is_space(byte)).map_or(start, |last| last + 1);
    &text[start..end]
}

/// The number that `text` spells, in any form that C's `strtod` reads.
pub fn parse(text: &[u8]) -> Option<f64> {
    match split_sign(text) {
        (sign, digits @ [b'0'..=b'9', ..]) => parse_short_decimal(digits).map(|x| x * sign).or_else(|| parse_any(text)),
        (_, [letter, ..]) if letter.is_ascii_alphabetic() && !matches!(letter, b'i' | b'I' | b'n' | b'N') => None,
        _ => parse_any(text),
    }
}

/// Digits and perhaps a point, if they are so few that one division of exact numbers rounds them correctly.
#[inline(always)]
fn parse_short_decimal(text: &[u8]) -> Option<f64> {
    const POWERS: [f64; 15] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
    if text.len() > POWERS.len() {
        return None;
    }
    let (mut whole, mut places) = (0, None);
    for (index, &byte) in text.iter().enumerate() {
        match byte {
            b'0'..=b'9' => whole = whole * 10 + i64::from(byte - b'0'),
            b'.' if places.is_none() => places = Some(text.len() - index - 1),
            _ => return None,
        }
    }
    Some(places.map_or(whole as f64, |places| whole as f64 / POWERS[places]))
}

#[inline(never)]
fn parse_any(text: &[u8]) -> Option<f64> {
    let text = trim(text);
    let (sign, unsigned) = split_sign(text);
    match unsigned {
        [b'0', b'x' | b'X', digits @ ..] => Some(parse_hexadecimal(digits)?.copysign(sign)),
        [n, a, m, b'(', payload @ .., b')'] if [*n, *a, *m].eq_ignore_ascii_case(b"nan") => {
            payload.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').then_some(f64::NAN.copysign(sign))
        }
        _ => str::from_utf8(text).ok()?.parse().ok(),
    }
}

fn split_sign(text: &[u8]) -> (f64, &[u8]) {
    match text {
        [b'-', rest @ ..] => (-1.0, rest),
        [b'+', rest @ ..] => (1.0, rest),
        _ => (1.0, text),
    }
}

fn parse_hexadecimal(text: &[u8]) -> Option<f64> {
    let mut parts = text.splitn(2, |byte| matches!(byte, b'p' | b'P'));
    let (digits, power) = (parts.next()?, parts.next());
    let (mut mantissa, mut exponent, mut in_fraction, mut any) = (0u64, 0i64, false, false);
    for &byte in digits {
        if byte == b'.' && !in_fraction {
            in_fraction = true;
            continue;
        }
        let digit = u64::from(char::from(byte).to_digit(16)?);
        any = true;
        if mantissa >> 60 == 0 {
            mantissa = mantissa << 4 | digit;
        } else {
            // Digits past the precision matter only for breaking a tie.
            mantissa |= u64::from(digit != 0);
            exponent += 4;
        }
        exponent -= 4 * i64::from(in_fraction);
    }
    if let Some(power) = power {
        let (sign, digits) = split_sign(power);
        digits.first()?;
        let size = digits
            .iter()
            .try_fold(0i64, |size, &byte| Some((size * 10 + i64::from(char::from(byte).to_digit(10)?)).min(1 << 40)))?;
        exponent += sign as i64 * size;
    }
    // Two factors, so that neither overflows or vanishes while the product is still in range.
    let half = (exponent.clamp(-2000, 2000) / 2) as i32;
    let rest = exponent.clamp(-2000, 2000) as i32 - half;
    any.then(|| mantissa as f64 * 2f64.powi(half) * 2f64.powi(rest))
}
