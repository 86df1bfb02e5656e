//! Patterns, compiled to a list of steps and kept in a small cache.
//!
//! A pattern has no alternatives, so a match takes its steps in order, and which captures are open at each one is known
//! beforehand. Luau notices a malformed pattern only when a match gets as far as the mistake, so compiling never
//! fails on one: the mistake becomes the last step, which raises the error.

mod cache;
mod compile;
mod matcher;
mod set;

use std::ops::Range;

use luwu_vm::{Error, Scratch, error};

pub(super) use matcher::{Capture, Matcher};
use set::{ByteSet, Run};

const MAX_CAPTURES: usize = 32;

/// How many captures' ends and repetitions one match may be inside of. It bounds the matcher's recursion.
const MAX_DEPTH: usize = 200;

const TOO_COMPLEX: Error = error!("pattern too complex");

#[derive(Clone, Copy)]
enum Step {
    Byte(u8),
    /// These bytes of the pattern's `literals`.
    Literal {
        start: u32,
        end: u32,
    },
    /// As many bytes as there are, from `min` to `max`. None is ever given back.
    Take {
        run: Run,
        min: u32,
        max: u32,
    },
    /// Like `Take`, but gives bytes back until the rest matches, which it can only at a byte in `follow`.
    Greedy {
        run: Run,
        min: u32,
        max: u32,
        follow: ByteSet,
    },
    /// As few bytes of `set` as lets the rest match. It cannot at a byte in `skip`.
    Lazy {
        set: ByteSet,
        skip: Run,
    },
    /// Notes the position. Capture `n` lies between marks `2n` and `2n + 1`.
    Mark(u8),
    /// `%b`
    Balanced {
        open: u8,
        close: u8,
    },
    /// `%f`
    Frontier(ByteSet),
    /// The text of the capture with this index.
    Reference(u8),
    /// `$`
    End,
    Malformed(Error),
    /// A reference, by this number, to a capture that is not closed.
    BadReference(u8),
}

/// How a search finds the next place where a match might start.
#[derive(Clone, Copy, Default)]
enum Start {
    #[default]
    Anywhere,
    /// At the first this many bytes of `literals`.
    Prefix(usize),
    /// After these bytes.
    After(Run),
}

/// A compiled pattern, without the `^` that may anchor it.
#[derive(Default)]
pub(super) struct Pattern {
    source: Vec<u8>,
    steps: Vec<Step>,
    literals: Vec<u8>,
    space: Scratch,
    start: Start,
    /// The repetition that it opens with, if a match that fails at one of its bytes would fail at the later ones too.
    leading_run: Option<Run>,
    capture_count: usize,
    /// A bit for each capture that is `()`.
    positions: u32,
    /// A bit for each capture that is never closed.
    unfinished: u32,
}

/// Whether a pattern is anchored, and the rest of it.
#[inline]
pub(super) fn split_anchor(source: &[u8]) -> (bool, &[u8]) {
    source.strip_prefix(b"^").map_or((false, source), |rest| (true, rest))
}

/// Whether `find` takes a pattern as plain text. A stray `)` does not stop that, though `match` would refuse it.
#[inline]
pub(super) fn is_plain(source: &[u8]) -> bool {
    const SPECIAL: ByteSet = ByteSet::of(b"^$*+?.([%-");
    !source.iter().any(|&byte| SPECIAL.contains(byte))
}

/// The offset at which the search for another match starts. An empty match must not be found twice.
#[inline(always)]
pub(super) fn resume_after(whole: &Range<usize>) -> usize {
    whole.end + usize::from(whole.is_empty())
}
