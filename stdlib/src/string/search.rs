//! Searching for bytes, in ways that suit both a short word and a whole file.

use memchr::memmem;

/// Below this length a vector search has nothing to load, and its call costs more than a loop.
const MIN_VECTOR_LENGTH: usize = 16;

/// How many false starts cost about as much as preparing a `memmem` search.
const MAX_FALSE_STARTS: usize = 8;

/// The offset of the first `byte`.
#[inline(always)]
pub(super) fn find_byte(haystack: &[u8], byte: u8) -> Option<usize> {
    if haystack.len() < MIN_VECTOR_LENGTH {
        haystack.iter().position(|&other| other == byte)
    } else {
        memchr::memchr(byte, haystack)
    }
}

/// The offset of the first `needle`, in linear time.
#[inline]
pub(super) fn find_bytes(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    match *needle {
        [] => Some(0),
        [byte] => find_byte(haystack, byte),
        [first, .., last] => find_several(haystack, needle, first, last),
    }
}

fn find_several(haystack: &[u8], needle: &[u8], first: u8, last: u8) -> Option<usize> {
    let starts = haystack.get(..=haystack.len().checked_sub(needle.len())?)?;
    let mut start = 0;
    for _ in 0..MAX_FALSE_STARTS {
        start += find_byte(&starts[start..], first)?;
        let candidate = &haystack[start..start + needle.len()];
        if candidate.last() == Some(&last) && candidate == needle {
            return Some(start);
        }
        start += 1;
    }
    memmem::find(&haystack[start..], needle).map(|offset| start + offset)
}
