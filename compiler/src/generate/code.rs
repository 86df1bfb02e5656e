//! The instructions of the function being generated.
//!
//! Nothing is emitted where control cannot reach, so a generator can drop dead code by simply going on.

use luwu_bytecode::{Instruction, Local, Op};

use super::{Register, jumps};

#[derive(Default)]
pub(super) struct Code {
    /// The line of the instructions that follow.
    pub line: u32,
    entries: Vec<Entry>,
    is_reachable: bool,
    tidier: jumps::Tidier,
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub instruction: Instruction,
    pub line: u32,
    /// For a `Move`, whether nothing reads its source afterwards.
    pub is_last_use: bool,
}

/// Jumps to a place that is not known yet. Each holds the position of the one before it in its target operand.
#[derive(Default)]
#[must_use]
pub(super) struct Jumps {
    last: Option<u32>,
}

impl Jumps {
    /// The link in the first jump of a list.
    const END: u32 = u32::MAX;

    pub fn is_empty(&self) -> bool {
        self.last.is_none()
    }
}

impl Code {
    pub fn start(&mut self, line: u32) {
        self.line = line;
        self.rewind(0);
    }

    pub fn is_reachable(&self) -> bool {
        self.is_reachable
    }

    /// The position of the next instruction.
    pub fn position(&self) -> u32 {
        self.entries.len() as u32
    }

    pub fn since(&self, position: u32) -> impl ExactSizeIterator<Item = Op> {
        self.entries[position as usize..].iter().map(|entry| entry.instruction.op)
    }

    /// Drops everything from `position`, which was reachable, and to which no earlier jump has been bound since.
    pub fn rewind(&mut self, position: u32) {
        self.entries.truncate(position as usize);
        self.is_reachable = true;
    }

    #[inline]
    pub fn emit(&mut self, op: Op, a: u32, b: u32, c: u32) {
        self.push(Instruction { op, a, b, c }, false);
    }

    #[inline]
    fn push(&mut self, instruction: Instruction, is_last_use: bool) {
        if self.is_reachable {
            self.entries.push(Entry { instruction, line: self.line, is_last_use });
            self.is_reachable = jumps::falls_through(instruction.op);
        }
    }

    /// Copies a register whose value is still needed there.
    pub fn copy(&mut self, destination: Register, source: Register) {
        if destination != source {
            self.emit(Op::Move, destination, source, 0);
        }
    }

    /// Moves a value out of a temporary that is about to be freed.
    pub fn relocate(&mut self, destination: Register, temporary: Register) {
        if destination != temporary {
            self.push(Instruction { op: Op::Move, a: destination, b: temporary, c: 0 }, true);
        }
    }

    /// Emits an instruction that may jump, and adds it to `jumps`.
    pub fn branch(&mut self, op: Op, a: u32, b: u32, jumps: &mut Jumps) {
        if self.is_reachable {
            let link = jumps.last.replace(self.position()).unwrap_or(Jumps::END);
            self.emit(op, a, b, link);
        }
    }

    pub fn jump(&mut self, jumps: &mut Jumps) {
        self.branch(Op::Jump, 0, 0, jumps);
    }

    /// Makes the next instruction the target of `jumps`.
    pub fn bind(&mut self, jumps: Jumps) {
        self.is_reachable |= !jumps.is_empty();
        self.bind_to(jumps, self.position());
    }

    pub fn bind_to(&mut self, jumps: Jumps, target: u32) {
        let mut next = jumps.last.unwrap_or(Jumps::END);
        while next != Jumps::END {
            next = std::mem::replace(&mut self.entries[next as usize].instruction.c, target);
        }
    }

    /// Starts the body of a loop, which a later instruction jumps back to, and returns its position.
    pub fn loop_start(&mut self) -> u32 {
        self.is_reachable = true;
        self.position()
    }

    /// Returns the final instructions and their lines, and moves the scopes of `locals` to match.
    pub fn finish(&mut self, tidies_jumps: bool, locals: &mut [Local]) -> (Vec<Instruction>, Vec<u32>) {
        self.tidier.finish(&mut self.entries, tidies_jumps, locals)
    }
}
