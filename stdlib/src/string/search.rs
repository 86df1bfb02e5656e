//! Searching for bytes, in ways that suit both a short word and a whole file.
//!
//! `memchr` is the fastest over a distance, but takes longer to start than most searches take to end. So the first
//! stretch is searched here.

use memchr::memmem;
use wide::u8x16;

/// The bytes that are compared at once.
const BLOCK: usize = 16;

/// How far a search for a byte, or for several, goes before `memchr` is worth starting.
const NEAR_BYTE: usize = 128;
const NEAR_TEXT: usize = 256;

/// A bit for each byte of the block at `start` that is one of `wanted`.
#[inline(always)]
fn matches<const N: usize>(haystack: &[u8], start: usize, wanted: [u8; N]) -> u32 {
    let block = u8x16::from_array(haystack[start..].first_chunk().copied().expect("the block is in the haystack"));
    wanted.into_iter().fold(u8x16::splat(0), |found, byte| found | block.simd_eq(u8x16::splat(byte))).to_bitmask()
}

/// The first answer for the start of a block, of those that cover `length` bytes. The last two may overlap.
#[inline(always)]
fn find_in_blocks(length: usize, mut search: impl FnMut(usize) -> Option<usize>) -> Option<usize> {
    let (mut start, last) = (0, length - BLOCK);
    loop {
        match search(start) {
            None if start < last => start = last.min(start + BLOCK),
            answer => return answer,
        }
    }
}

/// The offset of the first byte that is one of `wanted`.
#[inline(always)]
pub(super) fn find_any<const N: usize>(haystack: &[u8], wanted: [u8; N]) -> Option<usize> {
    if haystack.len() < BLOCK {
        return haystack.iter().position(|&byte| wanted.iter().fold(false, |found, &other| found | (other == byte)));
    }
    find_in_blocks(haystack.len(), |start| {
        let found = matches(haystack, start, wanted);
        (found != 0).then(|| start + found.trailing_zeros() as usize)
    })
}

/// The offset of the first `byte`.
#[inline(always)]
pub(super) fn find_byte(haystack: &[u8], byte: u8) -> Option<usize> {
    let (near, far) = haystack.split_at(haystack.len().min(NEAR_BYTE));
    find_any(near, [byte]).or_else(|| if far.is_empty() { None } else { find_far(far, byte) })
}

#[inline(never)]
fn find_far(far: &[u8], byte: u8) -> Option<usize> {
    memchr::memchr(byte, far).map(|offset| NEAR_BYTE + offset)
}

/// Shows `visit` the offset of each `byte`, in order, until it fails.
#[inline(always)]
pub(super) fn visit_each<E>(haystack: &[u8], byte: u8, mut visit: impl FnMut(usize) -> Result<(), E>) -> Result<(), E> {
    let mut start = 0;
    while start < haystack.len() {
        let mut found = match haystack.len().checked_sub(BLOCK) {
            Some(last) => matches(haystack, start.min(last), [byte]) >> start.saturating_sub(last),
            None => haystack.iter().rfold(0, |found, &other| found << 1 | u32::from(other == byte)),
        };
        while found != 0 {
            visit(start + found.trailing_zeros() as usize)?;
            found &= found - 1;
        }
        start += BLOCK;
    }
    Ok(())
}

/// The offset of the first `needle`, in linear time.
#[inline(always)]
pub(super) fn find_bytes(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    match *needle {
        [] => Some(0),
        [byte] => find_byte(haystack, byte),
        [first, .., last] => find_several(haystack, needle, first, last),
    }
}

fn find_several(haystack: &[u8], needle: &[u8], first: u8, last: u8) -> Option<usize> {
    let ends = haystack.get(needle.len() - 1..)?;
    let is_whole = |start: usize| needle.len() == 2 || haystack[start..].starts_with(needle);
    if ends.len() < BLOCK {
        return (0..ends.len()).find(|&start| haystack[start] == first && ends[start] == last && is_whole(start));
    }
    let near = find_in_blocks(ends.len().min(NEAR_TEXT), |block| {
        let mut candidates = matches(haystack, block, [first]) & matches(ends, block, [last]);
        while candidates != 0 {
            let start = block + candidates.trailing_zeros() as usize;
            if is_whole(start) {
                return Some(start);
            }
            candidates &= candidates - 1;
        }
        None
    });
    if near.is_some() || ends.len() <= NEAR_TEXT {
        return near;
    }
    memmem::find(&haystack[NEAR_TEXT..], needle).map(|offset| NEAR_TEXT + offset)
}

#[cfg(test)]
mod tests {
    use super::{BLOCK, NEAR_TEXT, find_bytes, visit_each};

    #[test]
    fn each_byte_is_visited_once() {
        for length in 0..4 * BLOCK {
            let (haystack, mut offsets) = (b",,a".repeat(length), Vec::new());
            let _ = visit_each::<()>(&haystack[..length], b',', |offset| {
                offsets.push(offset);
                Ok(())
            });
            assert!(offsets.into_iter().eq((0..length).filter(|offset| offset % 3 != 2)), "{length}");
        }
    }

    #[test]
    fn a_needle_is_found_at_any_offset_among_near_misses() {
        for needle in [&b"n"[..], b"no", b"needle", b"not a short needle at all"] {
            let mut near_miss = needle.to_vec();
            near_miss[needle.len() / 2] = b'-';
            for length in 0..NEAR_TEXT + 3 * BLOCK {
                let background: Vec<u8> = near_miss.iter().copied().cycle().take(length).collect();
                assert_eq!(find_bytes(&background, needle), None);
                for offset in 0..(length + 1).saturating_sub(needle.len()) {
                    let mut haystack = background.clone();
                    haystack[offset..offset + needle.len()].copy_from_slice(needle);
                    assert_eq!(find_bytes(&haystack, needle), haystack.windows(needle.len()).position(|w| w == needle));
                }
            }
        }
    }
}
