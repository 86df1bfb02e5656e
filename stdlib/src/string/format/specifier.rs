//! The flags, width and precision of a conversion, and the layout of integers under them.
//!
//! Text is written straight to the output, which has room for it, and padded there.

use luwu_vm::{Result, error};

/// There are this many different flags, so more must be repeats. Fewer repeats go unnoticed.
const MAX_FLAGS: usize = 5;

#[derive(Default)]
pub(super) struct Specifier {
    /// `-`
    is_left_aligned: bool,
    /// `+` or a space, to go before a number that is not negative.
    positive_sign: Option<u8>,
    /// `#`
    pub is_alternate: bool,
    /// `0`
    pads_with_zeros: bool,
    pub width: usize,
    pub precision: Option<usize>,
    /// The final letter, or zero if the template ends first.
    pub conversion: u8,
}

/// Takes a number of up to two digits from the start of `text`.
#[inline(always)]
fn two_digits(text: &[u8]) -> (usize, &[u8]) {
    match *text {
        [tens @ b'0'..=b'9', ones @ b'0'..=b'9', ref rest @ ..] => {
            (usize::from((tens - b'0') * 10 + (ones - b'0')), rest)
        }
        [ones @ b'0'..=b'9', ref rest @ ..] => (usize::from(ones - b'0'), rest),
        _ => (0, text),
    }
}

/// Inserts `count` copies of `byte` at offset `at`.
#[inline]
pub(super) fn insert(output: &mut Vec<u8>, at: usize, byte: u8, count: usize) {
    if count > 0 {
        let end = output.len();
        output.resize(end + count, byte);
        if at < end {
            output.copy_within(at..end, at + count);
            output[at..end.min(at + count)].fill(byte);
        }
    }
}

impl Specifier {
    /// Parses the text after a `%`, and returns what follows the conversion as well.
    #[inline(always)]
    pub fn parse(text: &[u8]) -> Result<(Specifier, &[u8])> {
        let (mut specifier, mut rest) = (Specifier::default(), text);
        while let [flag, after @ ..] = rest {
            match flag {
                b'-' => specifier.is_left_aligned = true,
                b'+' => specifier.positive_sign = Some(b'+'),
                b' ' => specifier.positive_sign = specifier.positive_sign.or(Some(b' ')),
                b'#' => specifier.is_alternate = true,
                b'0' => specifier.pads_with_zeros = true,
                _ => break,
            }
            rest = after;
        }
        if text.len() - rest.len() > MAX_FLAGS {
            return Err(error!("invalid format (repeated flags)"));
        }
        (specifier.width, rest) = two_digits(rest);
        if let [b'.', after @ ..] = rest {
            let (precision, after) = two_digits(after);
            (specifier.precision, rest) = (Some(precision), after);
        }
        match *rest {
            [b'0'..=b'9', ..] => Err(error!("invalid format (width or precision too long)")),
            [conversion, ref after @ ..] => Ok((Specifier { conversion, ..specifier }, after)),
            [] => Ok((specifier, rest)),
        }
    }

    /// What goes before a signed number.
    #[inline(always)]
    pub fn sign(&self, is_negative: bool) -> Option<u8> {
        if is_negative { Some(b'-') } else { self.positive_sign }
    }

    /// Brings the text from offset `start` up to the width. Zeros may be used only if there is an offset for them.
    #[inline]
    pub fn pad(&self, output: &mut Vec<u8>, start: usize, zeros_at: Option<usize>) {
        let missing = self.width.saturating_sub(output.len() - start);
        let (at, byte) = match zeros_at {
            _ if self.is_left_aligned => (output.len(), b' '),
            Some(at) if self.pads_with_zeros => (at, b'0'),
            _ => (start, b' '),
        };
        insert(output, at, byte, missing);
    }

    /// `%d`, `%i`, `%u`, `%o`, `%x` and `%X`
    pub fn write_integer(&self, output: &mut Vec<u8>, sign: Option<u8>, magnitude: u64) {
        let start = output.len();
        output.extend(sign);
        let digit_bits = match self.conversion {
            b'o' => Some(3),
            b'x' | b'X' => Some(4),
            _ => None,
        };
        if self.is_alternate && digit_bits == Some(4) && magnitude != 0 {
            output.extend([b'0', self.conversion]);
        }
        // Zero has no digits of its own: it shows because the default precision is 1.
        let length = match digit_bits {
            Some(bits) => (u64::BITS - magnitude.leading_zeros()).div_ceil(bits),
            None => magnitude.checked_ilog10().map_or(0, |power| power + 1),
        };
        let least = match self.precision {
            Some(precision) => precision,
            None if self.pads_with_zeros && !self.is_left_aligned => {
                self.width.saturating_sub(output.len() - start).max(1)
            }
            None => 1,
        };
        let zeros = least.saturating_sub(length as usize).max(usize::from(self.is_alternate && digit_bits == Some(3)));
        (0..zeros).for_each(|_| output.push(b'0'));
        match digit_bits {
            Some(bits) => {
                let digits = if self.conversion == b'X' { b"0123456789ABCDEF" } else { b"0123456789abcdef" };
                let digit = |place| digits[(magnitude >> (place * bits)) as usize & ((1 << bits) - 1)];
                output.extend((0..length).rev().map(digit));
            }
            None if magnitude == 0 => {}
            None => output.extend_from_slice(itoa::Buffer::new().format(magnitude).as_bytes()),
        }
        self.pad(output, start, None);
    }
}
