//! Sets of bytes, the classes that patterns name, and scanning for the end of a run.

use crate::string::search::{find_any, find_byte};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct ByteSet([u64; 4]);

impl ByteSet {
    pub const EMPTY: ByteSet = ByteSet([0; 4]);
    pub const ALL: ByteSet = ByteSet::EMPTY.complement();

    pub const fn of(mut bytes: &[u8]) -> ByteSet {
        let mut set = ByteSet::EMPTY;
        while let [byte, rest @ ..] = bytes {
            set.0[*byte as usize / 64] |= 1 << (*byte % 64);
            bytes = rest;
        }
        set
    }

    /// The bytes from `first` to `last`, which are none if those are the wrong way round.
    pub const fn range(first: u8, last: u8) -> ByteSet {
        ByteSet::below(last as u32 + 1).without(ByteSet::below(first as u32))
    }

    const fn below(limit: u32) -> ByteSet {
        const fn word(limit: u32, index: u32) -> u64 {
            !u64::MAX.unbounded_shl(limit.saturating_sub(64 * index))
        }
        ByteSet([word(limit, 0), word(limit, 1), word(limit, 2), word(limit, 3)])
    }

    /// The class that `%` and this letter name, as in the C locale.
    pub fn class(letter: u8) -> Option<ByteSet> {
        const LOWER: ByteSet = ByteSet::range(b'a', b'z');
        const UPPER: ByteSet = ByteSet::range(b'A', b'Z');
        const DIGITS: ByteSet = ByteSet::range(b'0', b'9');
        const ALPHANUMERIC: ByteSet = LOWER.union(UPPER).union(DIGITS);
        const GRAPHIC: ByteSet = ByteSet::range(b'!', b'~');
        let set = match letter.to_ascii_lowercase() {
            b'a' => const { LOWER.union(UPPER) },
            b'c' => const { ByteSet::range(0, 0x1f).union(ByteSet::of(b"\x7f")) },
            b'd' => DIGITS,
            b'g' => GRAPHIC,
            b'l' => LOWER,
            b'p' => const { GRAPHIC.without(ALPHANUMERIC) },
            b's' => const { ByteSet::of(b" \t\n\x0b\x0c\r") },
            b'u' => UPPER,
            b'w' => ALPHANUMERIC,
            b'x' => const { DIGITS.union(ByteSet::of(b"abcdefABCDEF")) },
            b'z' => const { ByteSet::of(b"\0") },
            _ => return None,
        };
        Some(if letter.is_ascii_uppercase() { set.complement() } else { set })
    }

    #[inline(always)]
    pub const fn contains(&self, byte: u8) -> bool {
        self.0[byte as usize / 64] >> (byte % 64) & 1 != 0
    }

    pub const fn complement(self) -> ByteSet {
        ByteSet([!self.0[0], !self.0[1], !self.0[2], !self.0[3]])
    }

    pub const fn union(self, other: ByteSet) -> ByteSet {
        let (a, b) = (self.0, other.0);
        ByteSet([a[0] | b[0], a[1] | b[1], a[2] | b[2], a[3] | b[3]])
    }

    pub const fn without(self, other: ByteSet) -> ByteSet {
        self.complement().union(other).complement()
    }

    pub fn is_disjoint(self, other: ByteSet) -> bool {
        self.without(other) == self
    }

    fn pop_lowest(&mut self) -> Option<u8> {
        let index = self.0.iter().position(|&word| word != 0)?;
        let word = self.0[index];
        self.0[index] &= word - 1;
        Some(index as u8 * 64 + word.trailing_zeros() as u8)
    }
}

/// The bytes that end a run, where they are few enough for a vector search.
#[derive(Clone, Copy)]
enum Stops {
    None,
    One(u8),
    Two(u8, u8),
    Three(u8, u8, u8),
    Many,
}

/// A set, ready for measuring runs of its bytes.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub set: ByteSet,
    stops: Stops,
}

impl Run {
    pub fn new(set: ByteSet) -> Run {
        let mut others = set.complement();
        let stops = match [(); 4].map(|()| others.pop_lowest()) {
            [None, ..] => Stops::None,
            [Some(a), None, ..] => Stops::One(a),
            [Some(a), Some(b), None, _] => Stops::Two(a, b),
            [Some(a), Some(b), Some(c), None] => Stops::Three(a, b, c),
            _ => Stops::Many,
        };
        Run { set, stops }
    }

    /// How many bytes at the start of `bytes` are in the set.
    #[inline(always)]
    pub fn measure(&self, bytes: &[u8]) -> usize {
        let end = match self.stops {
            Stops::Many => bytes.iter().position(|&byte| !self.set.contains(byte)),
            Stops::None => None,
            _ => self.find_stop(bytes),
        };
        end.unwrap_or(bytes.len())
    }

    fn find_stop(&self, bytes: &[u8]) -> Option<usize> {
        match self.stops {
            Stops::One(a) => find_byte(bytes, a),
            Stops::Two(a, b) => find_any(bytes, [a, b]),
            Stops::Three(a, b, c) => find_any(bytes, [a, b, c]),
            Stops::None | Stops::Many => None,
        }
    }
}
