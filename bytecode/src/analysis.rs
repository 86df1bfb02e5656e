//! What follows from the control flow of code whose jumps are in range: its loops, and which registers are live or shared.

use std::ops::{BitOr, Range, Sub};

use crate::{Capture, Instruction, OPEN, Op};

/// The most passes before every register is taken to be live. Compiled code needs one for each level of its loops.
const MAX_PASSES: usize = 256;

/// A set of registers.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Registers([u128; 2]);

impl Registers {
    /// Those in a range.
    pub fn span(range: Range<u32>) -> Registers {
        let below =
            |end: u32| Registers([!u128::MAX.unbounded_shl(end), !u128::MAX.unbounded_shl(end.saturating_sub(128))]);
        below(range.end) - below(range.start)
    }

    /// Just one.
    pub fn one(register: u32) -> Registers {
        Registers::span(register..register + 1)
    }

    /// The `count` registers from `first`, or all of them if it is `OPEN`.
    pub fn list(first: u32, count: u32) -> Registers {
        Registers::span(first..if count == OPEN { 256 } else { first + count })
    }

    /// Those that a closure with these captures refers to.
    pub fn shared_by(captures: &[Capture]) -> Registers {
        let add = |shared, capture: &Capture| match *capture {
            Capture::Cell(register) => shared | Registers::one(register.into()),
            _ => shared,
        };
        captures.iter().fold(Registers::default(), add)
    }

    /// Whether it has none.
    pub fn is_empty(self) -> bool {
        self == Registers::default()
    }

    /// Whether it has this one.
    pub fn contains(self, register: usize) -> bool {
        self.0.get(register / 128).is_some_and(|bits| bits >> (register % 128) & 1 != 0)
    }
}

impl BitOr for Registers {
    type Output = Registers;

    fn bitor(self, other: Registers) -> Registers {
        Registers([self.0[0] | other.0[0], self.0[1] | other.0[1]])
    }
}

impl Sub for Registers {
    type Output = Registers;

    fn sub(self, other: Registers) -> Registers {
        Registers([self.0[0] & !other.0[0], self.0[1] & !other.0[1]])
    }
}

/// For the first instruction of each loop in verified code, its last. That is the last one that jumps back to it,
/// or the end of a loop that starts inside it, so loops always nest.
pub fn loop_ends(code: &[Instruction]) -> Vec<Option<usize>> {
    let mut ends = vec![None; code.len()];
    for (position, instruction) in code.iter().enumerate() {
        if let Some(start) = instruction.target().filter(|&target| target as usize <= position) {
            ends[start as usize] = Some(position);
        }
    }
    let mut later: Vec<(usize, usize)> = Vec::new();
    for (start, end) in ends.iter_mut().enumerate().rev().filter_map(|(start, end)| Some((start, end.as_mut()?))) {
        while let Some((_, inner_end)) = later.pop_if(|inner| inner.0 <= *end) {
            *end = inner_end.max(*end);
        }
        later.push((start, *end));
    }
    ends
}

/// The instructions that can run after the one at `position`.
fn successors(code: &[Instruction], position: usize) -> impl Iterator<Item = usize> {
    let next = code[position].falls_through().then_some(position + 1);
    next.into_iter().chain(code[position].target().map(|target| target as usize))
}

/// The registers that may be read from each instruction on. `effects` gives those that one reads and always writes.
pub fn live_registers(code: &[Instruction], effects: impl Fn(usize) -> [Registers; 2]) -> Vec<Registers> {
    let mut live = vec![Registers::default(); code.len()];
    for _ in 0..MAX_PASSES {
        let mut has_changed = false;
        for position in (0..code.len()).rev() {
            let after = successors(code, position).map(|next| live[next]).fold(Registers::default(), BitOr::bitor);
            let [reads, writes] = effects(position);
            let before = (after - writes) | reads;
            has_changed |= std::mem::replace(&mut live[position], before) != before;
        }
        if !has_changed {
            return live;
        }
    }
    vec![Registers::list(0, OPEN); code.len()]
}

/// The registers that a closure may refer to before each instruction. `opened` has the position of each instruction
/// that captures any by reference, in order, with those.
pub fn shared_registers(code: &[Instruction], opened: &[(usize, Registers)]) -> Vec<Registers> {
    let mut shared = vec![Registers::default(); code.len()];
    let mut pending: Vec<(usize, Registers)> = opened.iter().rev().copied().collect();
    // An instruction is visited again only when its set grows, so at most once for each register.
    while let Some((position, before)) = pending.pop() {
        let after = match code[position] {
            Instruction { op: Op::Close, a, .. } => before - Registers::list(a, OPEN),
            Instruction { op: Op::TailCall, .. } => continue,
            _ => before,
        };
        for next in successors(code, position) {
            if shared[next] | after != shared[next] {
                shared[next] = shared[next] | after;
                pending.push((next, shared[next]));
            }
        }
    }
    shared
}
