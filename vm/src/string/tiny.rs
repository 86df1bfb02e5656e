//! Text of up to 15 bytes, held in two machine words.
//!
//! Most strings are this short. As words they are joined, hashed, compared and stored with no loop and no call. A
//! string that holds such text inline has zeros after it up to 16 bytes, so one load gives it back.

use crate::heap::{Kind, Object};
use crate::{Str, Value, number};

/// Its bytes are those of `word` from the lowest, and the rest of `word` is zero.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Tiny {
    pub word: u128,
    pub length: usize,
}

impl Tiny {
    pub const EMPTY: Tiny = Tiny { word: 0, length: 0 };
    pub const SIZE: usize = size_of::<u128>();

    #[inline(always)]
    pub fn of(bytes: &[u8]) -> Option<Tiny> {
        let length = bytes.len();
        // Each arm reads both ends, which overlap or meet.
        let word = if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
            let excess = (Tiny::SIZE - 1).checked_sub(length)?;
            u128::from(u64::from_le_bytes(first)) | u128::from(u64::from_le_bytes(last) >> 8 >> (8 * excess)) << 64
        } else if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
            (u64::from(u32::from_le_bytes(first)) | u64::from(u32::from_le_bytes(last)) << (8 * (length - 4))).into()
        } else if length > 0 {
            let in_place = |index: usize| u32::from(bytes[index]) << (8 * index);
            (in_place(0) | in_place(length / 2) | in_place(length - 1)).into()
        } else {
            0
        };
        Some(Tiny { word, length })
    }

    /// The text that `..` takes a value as.
    #[inline(always)]
    pub fn of_value(value: Value<'_>) -> Option<Tiny> {
        match value.as_short_string() {
            Some(string) => string.tiny(),
            None => Tiny::of_number(value.as_number()?),
        }
    }

    /// The text of a number, if it is whole.
    #[inline(always)]
    pub fn of_number(x: f64) -> Option<Tiny> {
        let whole = number::to_i64(x);
        if (whole as f64).to_bits() == x.to_bits() { Tiny::of_integer(whole) } else { None }
    }

    #[inline(always)]
    pub fn of_integer(integer: i64) -> Option<Tiny> {
        const ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);
        const EIGHT: u64 = 100_000_000;
        let trimmed = |value: u64| {
            let digits = eight_digits(value);
            let zeros = (digits | 1 << 56).trailing_zeros() as usize / 8;
            Tiny { word: ((digits | ZEROS) >> (8 * zeros)).into(), length: 8 - zeros }
        };
        let digits = match integer.unsigned_abs() {
            small @ ..EIGHT => trimmed(small),
            large if large < EIGHT * EIGHT => {
                trimmed(large / EIGHT).join(Tiny { word: (eight_digits(large % EIGHT) | ZEROS).into(), length: 8 })?
            }
            _ => return None,
        };
        if integer < 0 { Tiny { word: b'-'.into(), length: 1 }.join(digits) } else { Some(digits) }
    }

    #[inline(always)]
    pub fn join(self, other: Tiny) -> Option<Tiny> {
        let length = self.length + other.length;
        (length < Tiny::SIZE).then(|| Tiny { word: self.word | other.word << (8 * self.length), length })
    }
}

/// The decimal digits of a number below 10^8, one in each byte, with the first in the lowest.
#[inline(always)]
fn eight_digits(value: u64) -> u64 {
    // Each step divides all of the lanes at once, by multiplying, and splits each into its quotient and remainder.
    let fours = (value / 10_000) | (value % 10_000) << 32;
    let hundreds = ((fours * 10_486) >> 20) & 0x7f_0000_007f;
    let twos = hundreds | (fours - 100 * hundreds) << 16;
    let tens = ((twos * 103) >> 10) & 0x000f_000f_000f_000f;
    tens | (twos - 10 * tens) << 8
}

impl Str {
    /// Its first 16 bytes, with zeros for those that it does not have, unless it is a view.
    #[inline(always)]
    pub(super) fn first_word(&self) -> Option<u128> {
        // SAFETY: an inline string is either that long or was written by `intern_tiny`. Objects are aligned to 8 bytes.
        let read = || unsafe { self.trailer::<[u64; 2]>().read() };
        (self.header.kind() == Kind::String).then(read).map(|[low, high]| u128::from(low) | u128::from(high) << 64)
    }

    #[inline(always)]
    pub(super) fn tiny(&self) -> Option<Tiny> {
        self.first_word().filter(|_| self.len() < Tiny::SIZE).map(|word| Tiny { word, length: self.len() })
    }
}

#[cfg(test)]
mod tests {
    use super::Tiny;

    #[test]
    fn text_of_each_length_is_kept() {
        let bytes: Vec<u8> = (0xe0..=0xf0).collect();
        for length in 0..bytes.len() {
            let mut padded = [0; Tiny::SIZE];
            padded[..length].copy_from_slice(&bytes[..length]);
            let expected = (length < Tiny::SIZE).then_some(Tiny { word: u128::from_le_bytes(padded), length });
            assert!(Tiny::of(&bytes[..length]) == expected, "{length}");
        }
    }

    #[test]
    fn integers_read_as_the_library_writes_them() {
        let powers = (0..19).flat_map(|power| [-1, 0, 1].map(|step| 10i64.pow(power) + step));
        for magnitude in (0..10_000).flat_map(|lane| [lane, lane * 10_001]).chain(powers).chain([i64::MAX]) {
            for integer in [magnitude, -magnitude] {
                assert!(Tiny::of_integer(integer) == Tiny::of(integer.to_string().as_bytes()), "{integer}");
            }
        }
    }
}
