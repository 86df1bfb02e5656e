//! Matching a compiled pattern against a subject.
//!
//! The matcher recurses only where a repetition may have to give way, at most `MAX_DEPTH` times, and has returned
//! before any script runs. So nested `gsub` calls share one allowance of native stack.

use std::ops::Range;

use luwu_vm::{Result, Value, Vm, error};

use super::set::{ByteSet, Run};
use super::{MAX_CAPTURES, MAX_DEPTH, Pattern, Start, Step, TOO_COMPLEX};
use crate::string::search::find_bytes;

/// Where a match ends, if there is one. Positions fit in 32 bits, and this way the result fits in two registers.
type Outcome = Result<u32>;

const NO_MATCH: u32 = u32::MAX;

/// What one pair of parentheses matched.
#[derive(Clone, Copy)]
pub enum Capture<'a> {
    Text(&'a [u8]),
    /// A position, from 1.
    Position(usize),
}

/// A pattern, a subject, and the captures of the last match.
pub struct Matcher<'a, 'p> {
    vm: &'a Vm,
    pattern: &'p Pattern,
    subject: &'a [u8],
    marks: [u32; 2 * MAX_CAPTURES],
}

impl<'a, 'p> Matcher<'a, 'p> {
    #[inline(always)]
    pub fn new(vm: &'a Vm, pattern: &'p Pattern, subject: &'a [u8]) -> Self {
        Matcher { vm, pattern, subject, marks: [0; 2 * MAX_CAPTURES] }
    }

    /// The first match that starts at offset `from` or, unless it is anchored, later.
    #[inline(always)]
    pub fn search(&mut self, mut from: usize, is_anchored: bool) -> Result<Option<Range<usize>>> {
        let pattern = self.pattern;
        // A pattern of one step is common, and matches wherever it can start.
        match (&pattern.steps[..], &pattern.start) {
            _ if is_anchored => {}
            ([Step::Byte(_) | Step::Literal { .. }], _) => {
                self.vm.check_interrupt_before(|| self.subject.len().saturating_sub(from))?;
                let offset = self.subject.get(from..).and_then(|rest| find_bytes(rest, &pattern.literals));
                return Ok(offset.map(|offset| from + offset..from + offset + pattern.literals.len()));
            }
            (&[Step::Take { ref run, min: 1, max }], start) => {
                self.vm.check_interrupt_before(|| self.subject.len().saturating_sub(from))?;
                let Some(rest) = self.subject.get(from..) else { return Ok(None) };
                from += if let Start::After(others) = start { others.measure(rest) } else { 0 };
                return Ok(take(self.rest(from), run, 1, max).map(|length| from..from + length));
            }
            _ => {}
        }
        while let Some(rest) = self.subject.get(from..) {
            from += match &pattern.start {
                _ if is_anchored => 0,
                Start::Anywhere => 0,
                Start::Prefix(length) => find_bytes(rest, &pattern.literals[..*length]).unwrap_or(rest.len()),
                Start::After(run) => run.measure(rest),
            };
            match self.run(&pattern.steps, from, 0)? {
                NO_MATCH if is_anchored => break,
                NO_MATCH => from += pattern.leading_run.as_ref().map_or(1, |run| run.measure(self.rest(from)).max(1)),
                end => return Ok(Some(from..end as usize)),
            }
        }
        Ok(None)
    }

    /// How many captures the pattern has.
    #[inline(always)]
    pub fn capture_count(&self) -> usize {
        self.pattern.capture_count
    }

    /// A capture of the last match, which was `whole`. That is itself the first one, if the pattern has none.
    #[inline(always)]
    pub fn capture(&self, index: usize, whole: &Range<usize>) -> Result<Capture<'a>> {
        if index >= self.capture_count() {
            return (index == 0)
                .then(|| Capture::Text(&self.subject[whole.clone()]))
                .ok_or(error!("invalid capture index"));
        }
        if self.pattern.unfinished >> index & 1 != 0 {
            Err(error!("unfinished capture"))
        } else if self.pattern.positions >> index & 1 != 0 {
            Ok(Capture::Position(self.marks[2 * index] as usize + 1))
        } else {
            Ok(Capture::Text(self.captured(index)))
        }
    }

    /// Like `capture`, as a script sees it.
    #[inline(always)]
    pub fn value(&self, index: usize, whole: &Range<usize>) -> Result<Value<'a>> {
        Ok(match self.capture(index, whole)? {
            Capture::Text(text) => self.vm.string(text)?.into(),
            Capture::Position(position) => position.into(),
        })
    }

    #[inline(always)]
    fn captured(&self, index: usize) -> &'a [u8] {
        &self.subject[self.marks[2 * index] as usize..self.marks[2 * index + 1] as usize]
    }

    #[inline(always)]
    fn rest(&self, position: usize) -> &'a [u8] {
        &self.subject[position..]
    }

    #[inline(always)]
    fn is_at(&self, position: usize, set: &ByteSet) -> bool {
        self.subject.get(position).is_some_and(|&byte| set.contains(byte))
    }

    /// Matches `steps` at `position`. A mark needs no undoing, since whichever attempt succeeds has set it again.
    fn run(&mut self, mut steps: &[Step], mut position: usize, mut depth: usize) -> Outcome {
        self.vm.check_interrupt_before(|| self.rest(position).len() + size_of_val(steps))?;
        deepen(&mut depth)?;
        while let [step, later @ ..] = steps {
            steps = later;
            let rest = self.rest(position);
            let length = match *step {
                Step::Byte(byte) => (rest.first() == Some(&byte)).then_some(1),
                Step::Literal { start, end } => prefix(rest, &self.pattern.literals[start as usize..end as usize]),
                Step::Take { ref run, min, max } => take(rest, run, min, max),
                Step::Greedy { ref run, min, max, ref follow } => match take(rest, run, min, max) {
                    length @ (None | Some(0)) => length,
                    // Luau goes no deeper to try without the byte of a `?`, and the limit on depth shows that.
                    Some(_) if max == 1 => match self.run(later, position + 1, depth)? {
                        NO_MATCH => Some(0),
                        end => return Ok(end),
                    },
                    Some(length) => {
                        return self.give_back(later, position + min as usize, position + length, follow, depth);
                    }
                },
                Step::Lazy { ref set, ref skip } if self.is_at(position, set) => {
                    return self.take_more(later, position, set, skip, depth);
                }
                Step::Lazy { .. } => Some(0),
                Step::Mark(mark) => {
                    deepen(&mut depth)?;
                    self.marks[usize::from(mark)] = position as u32;
                    Some(0)
                }
                Step::Balanced { open, close } => balanced(rest, open, close),
                Step::Frontier(ref set) => {
                    let [before, at] =
                        [position.wrapping_sub(1), position].map(|at| *self.subject.get(at).unwrap_or(&0));
                    (!set.contains(before) && set.contains(at)).then_some(0)
                }
                Step::Reference(index) => prefix(rest, self.captured(index.into())),
                Step::End => rest.is_empty().then_some(0),
                Step::Malformed(mistake) => return Err(mistake),
                Step::BadReference(number) => return self.bad_reference(number),
            };
            let Some(length) = length else { return Ok(NO_MATCH) };
            position += length;
        }
        Ok(position as u32)
    }

    /// Tries `steps` at each position from `last` back to `first`.
    #[inline(always)]
    fn give_back(&mut self, steps: &[Step], first: usize, last: usize, follow: &ByteSet, depth: usize) -> Outcome {
        let mut position = last;
        loop {
            let end = self.run(steps, position, depth)?;
            if end != NO_MATCH {
                return Ok(end);
            }
            match self.subject[first..position].iter().rposition(|&byte| follow.contains(byte)) {
                Some(offset) => position = first + offset,
                None => return Ok(NO_MATCH),
            }
        }
    }

    /// Tries `steps` at each position from `position` on, for as long as the bytes passed are in `set`.
    #[inline(always)]
    fn take_more(&mut self, steps: &[Step], mut position: usize, set: &ByteSet, skip: &Run, depth: usize) -> Outcome {
        loop {
            position += skip.measure(self.rest(position));
            let end = self.run(steps, position, depth)?;
            if end != NO_MATCH || !self.is_at(position, set) {
                return Ok(end);
            }
            position += 1;
        }
    }

    #[cold]
    #[inline(never)]
    fn bad_reference(&self, number: u8) -> Outcome {
        Err(self.vm.error(format!("invalid capture index %{number}")))
    }
}

#[inline(always)]
fn deepen(depth: &mut usize) -> Result<()> {
    *depth += 1;
    if *depth > MAX_DEPTH { Err(TOO_COMPLEX) } else { Ok(()) }
}

#[inline(always)]
fn prefix(bytes: &[u8], expected: &[u8]) -> Option<usize> {
    // Most attempts fail at once, and that should not cost a call.
    (expected.first().is_none_or(|first| bytes.first() == Some(first)) && bytes.starts_with(expected))
        .then_some(expected.len())
}

#[inline(always)]
fn take(bytes: &[u8], run: &Run, min: u32, max: u32) -> Option<usize> {
    Some(run.measure(&bytes[..bytes.len().min(max as usize)])).filter(|&length| length >= min as usize)
}

/// The length of the text from an `open` at the start of `bytes` to the `close` that answers it.
#[inline(never)]
fn balanced(bytes: &[u8], open: u8, close: u8) -> Option<usize> {
    let inside = bytes.strip_prefix(&[open])?;
    let mut unclosed = 1usize;
    let offset = inside.iter().position(|&byte| {
        if byte == close {
            unclosed -= 1;
        } else if byte == open {
            unclosed += 1;
        }
        unclosed == 0
    })?;
    Some(offset + 2)
}
