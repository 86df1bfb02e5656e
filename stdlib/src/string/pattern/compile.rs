//! Turns a pattern's text into steps, and works out where the matcher need not look.

use luwu_vm::{Error, Result, Vm, error};

use super::set::{ByteSet, Run};
use super::{MAX_CAPTURES, MAX_DEPTH, Pattern, Start, Step, TOO_COMPLEX};

/// A step is far larger than its text, so their number has a limit. Literal text and `....` are one step each.
const MAX_STEPS: usize = 1 << 18;

/// A pattern with no more steps than this does not count against the memory limit, so that it can be kept.
const UNCOUNTED_STEPS: usize = 32;

const UNBOUNDED: u32 = u32::MAX;

/// What matches one byte.
#[derive(Clone, Copy)]
enum Atom {
    Byte(u8),
    Set(ByteSet),
}

impl Atom {
    /// What `%` and this byte stand for.
    fn escaped(byte: u8) -> Atom {
        ByteSet::class(byte).map_or(Atom::Byte(byte), Atom::Set)
    }

    fn set(self) -> ByteSet {
        match self {
            Atom::Byte(byte) => ByteSet::of(&[byte]),
            Atom::Set(set) => set,
        }
    }
}

/// Parses the set after a `[`, and returns it with what follows its `]`.
fn parse_set(text: &[u8]) -> Result<(ByteSet, &[u8])> {
    let (is_negated, text) = text.strip_prefix(b"^").map_or((false, text), |rest| (true, rest));
    let mut end = 0;
    while end == 0 || text.get(end) != Some(&b']') {
        end += if *text.get(end).ok_or(error!("malformed pattern (missing ']')"))? == b'%' { 2 } else { 1 };
    }
    let (mut set, mut members) = (ByteSet::EMPTY, &text[..end]);
    loop {
        let more;
        (more, members) = match *members {
            [] => return Ok((if is_negated { set.complement() } else { set }, &text[end + 1..])),
            // A range that ends in the first half of `%%` leaves the second to escape the bracket.
            [b'%'] => (ByteSet::of(b"]"), &[][..]),
            [b'%', byte, ref rest @ ..] => (Atom::escaped(byte).set(), rest),
            [first, b'-', last, ref rest @ ..] => (ByteSet::range(first, last), rest),
            [byte, ref rest @ ..] => (ByteSet::of(&[byte]), rest),
        };
        set = set.union(more);
    }
}

impl Pattern {
    /// Makes this the pattern that `source` spells, in the memory that it has.
    pub(super) fn compile(&mut self, vm: &Vm, source: &[u8]) -> Result<()> {
        self.steps.clear();
        self.literals.clear();
        self.count_space(vm, source, self.steps.capacity())?;
        self.literals.try_reserve(source.len()).map_err(|_| Error::MEMORY)?;
        (self.capture_count, self.positions, self.unfinished) = (0, 0, 0);
        (self.start, self.leading_run) = (Start::Anywhere, None);
        let mut rest = source;
        while !rest.is_empty() {
            if self.steps.len() == self.steps.capacity() {
                self.count_space(vm, source, 2 * self.steps.len())?;
                self.steps.try_reserve(1).map_err(|_| Error::MEMORY)?;
            }
            rest = self.parse_item(rest).unwrap_or_else(|mistake| {
                self.steps.push(Step::Malformed(mistake));
                &[]
            });
        }
        // A short cut could pass by the place where a match would have gone too deep.
        if self.steps.len() < MAX_DEPTH {
            let first = self.limit_backtracking();
            self.plan_search(first);
        }
        Ok(())
    }

    fn count_space(&mut self, vm: &Vm, source: &[u8], steps: usize) -> Result<()> {
        self.space.grow_to(vm, source.len() + steps.saturating_sub(UNCOUNTED_STEPS) * size_of::<Step>())
    }

    /// Adds at most one step for the item at the start of `text`, and returns the text after it.
    fn parse_item<'a>(&mut self, text: &'a [u8]) -> Result<&'a [u8]> {
        let (step, rest) = match *text {
            _ if self.steps.len() == MAX_STEPS => return Err(TOO_COMPLEX),
            [b'(', b')', ref rest @ ..] => (self.open_capture(true)?, rest),
            [b'(', ref rest @ ..] => (self.open_capture(false)?, rest),
            [b')', ref rest @ ..] => (self.close_capture()?, rest),
            [b'$'] => (Step::End, &[][..]),
            [b'%', b'b', open, close, ref rest @ ..] => (Step::Balanced { open, close }, rest),
            [b'%', b'b', ..] => return Err(error!("malformed pattern (missing arguments to '%b')")),
            [b'%', b'f', b'[', ref rest @ ..] => parse_set(rest).map(|(set, rest)| (Step::Frontier(set), rest))?,
            [b'%', b'f', ..] => return Err(error!("missing '[' after '%f' in pattern")),
            [b'%', digit @ b'0'..=b'9', ref rest @ ..] => (self.reference(digit - b'0'), rest),
            [b'%', byte, ref rest @ ..] => return Ok(self.add_atom(Atom::escaped(byte), rest)),
            [b'%'] | [] => return Err(error!("malformed pattern (ends with '%')")),
            [b'[', ref rest @ ..] => return parse_set(rest).map(|(set, rest)| self.add_atom(Atom::Set(set), rest)),
            [b'.', ref rest @ ..] => return Ok(self.add_atom(Atom::Set(ByteSet::ALL), rest)),
            [byte, ref rest @ ..] => return Ok(self.add_atom(Atom::Byte(byte), rest)),
        };
        self.steps.push(step);
        Ok(rest)
    }

    fn open_capture(&mut self, is_position: bool) -> Result<Step> {
        let index = self.capture_count;
        if index == MAX_CAPTURES {
            return Err(error!("too many captures"));
        }
        self.capture_count += 1;
        *(if is_position { &mut self.positions } else { &mut self.unfinished }) |= 1 << index;
        Ok(Step::Mark(2 * index as u8))
    }

    fn close_capture(&mut self) -> Result<Step> {
        let index = self.unfinished.checked_ilog2().ok_or(error!("invalid pattern capture"))?;
        self.unfinished &= !(1 << index);
        Ok(Step::Mark(2 * index as u8 + 1))
    }

    fn reference(&self, number: u8) -> Step {
        let index = number.wrapping_sub(1);
        if usize::from(index) >= self.capture_count || self.unfinished >> index & 1 != 0 {
            Step::BadReference(number)
        } else if self.positions >> index & 1 != 0 {
            // No text equals a position.
            Step::Take { run: Run::new(ByteSet::EMPTY), min: 1, max: 1 }
        } else {
            Step::Reference(index)
        }
    }

    /// Adds an atom, with its quantifier if `text` starts with one, and returns the text after that.
    #[inline(always)]
    fn add_atom<'a>(&mut self, atom: Atom, text: &'a [u8]) -> &'a [u8] {
        match (text, atom) {
            ([quantifier @ (b'*' | b'+' | b'?' | b'-'), rest @ ..], _) => {
                self.add_repetition(atom.set(), *quantifier);
                return rest;
            }
            (_, Atom::Byte(byte)) => self.add_byte(byte),
            (_, Atom::Set(set)) => match self.steps.last_mut() {
                Some(Step::Take { run, min, max }) if run.set == set => (*min, *max) = (*min + 1, *max + 1),
                _ => self.steps.push(Step::Take { run: Run::new(set), min: 1, max: 1 }),
            },
        }
        text
    }

    fn add_repetition(&mut self, set: ByteSet, quantifier: u8) {
        let greedy = |min, max| Step::Greedy { run: Run::new(set), min, max, follow: ByteSet::ALL };
        self.steps.push(match quantifier {
            b'*' => greedy(0, UNBOUNDED),
            b'+' => greedy(1, UNBOUNDED),
            b'?' => greedy(0, 1),
            _ => Step::Lazy { set, skip: Run::new(ByteSet::EMPTY) },
        });
    }

    #[inline]
    fn add_byte(&mut self, byte: u8) {
        self.literals.push(byte);
        let length = self.literals.len() as u32;
        match self.steps.last_mut() {
            Some(Step::Literal { end, .. }) => *end = length,
            Some(step @ Step::Byte(_)) => *step = Step::Literal { start: length - 2, end: length },
            _ => self.steps.push(Step::Byte(byte)),
        }
    }

    /// Tells each repetition which bytes can follow it. Returns the bytes that can start the whole pattern.
    fn limit_backtracking(&mut self) -> ByteSet {
        // The steps after this one match, or raise an error, only at the subject's end or at a byte in `next`.
        let mut next = ByteSet::ALL;
        // Whether they match wherever they start.
        let mut is_certain = true;
        for step in self.steps.iter_mut().rev() {
            let after = next;
            let was_certain = is_certain;
            (next, is_certain) = match *step {
                Step::Mark(_) => continue,
                Step::Greedy { run: Run { set, .. }, min: 0, .. } | Step::Lazy { set, .. } => {
                    (set.union(after), was_certain)
                }
                Step::Greedy { run, .. } | Step::Take { run, .. } => (run.set, false),
                Step::Byte(byte) | Step::Balanced { open: byte, .. } => (ByteSet::of(&[byte]), false),
                Step::Literal { start, .. } => (ByteSet::of(&[self.literals[start as usize]]), false),
                Step::Frontier(set) => (set, false),
                Step::End => (ByteSet::EMPTY, false),
                Step::Reference(_) | Step::Malformed(_) | Step::BadReference(_) => (ByteSet::ALL, false),
            };
            match step {
                &mut Step::Greedy { run, min, max, .. } if was_certain || run.set.is_disjoint(after) => {
                    *step = Step::Take { run, min, max };
                }
                Step::Greedy { follow, .. } => *follow = after,
                &mut Step::Lazy { set, .. } if set.is_disjoint(after) => {
                    *step = Step::Take { run: Run::new(set), min: 0, max: UNBOUNDED };
                }
                Step::Lazy { set, skip } => *skip = Run::new(set.without(after)),
                _ => {}
            }
        }
        next
    }

    fn plan_search(&mut self, first: ByteSet) {
        let opening = self.steps.iter().find(|step| !matches!(step, Step::Mark(_)));
        self.start = match opening {
            Some(&Step::Literal { end, .. }) => Start::Prefix(end as usize),
            _ if first == ByteSet::ALL => Start::Anywhere,
            _ => Start::After(Run::new(first.complement())),
        };
        // A later start only retries the same ends of the run, unless a reference can tell where it began.
        let has_reference = self.steps.iter().any(|step| matches!(step, Step::Reference(_)));
        self.leading_run = match opening {
            _ if has_reference => None,
            Some(&(Step::Take { run, max: UNBOUNDED, .. } | Step::Greedy { run, max: UNBOUNDED, .. })) => Some(run),
            Some(&Step::Lazy { set, .. }) => Some(Run::new(set)),
            _ => None,
        };
    }
}
