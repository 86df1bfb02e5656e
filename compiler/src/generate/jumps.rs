//! The last pass over a function: it shortens jumps, drops what that leaves unused, and lays out the rest.
//!
//! The generator can therefore write `if done then break end` naively, and it still takes one instruction.

use luwu_bytecode::{Instruction, Local, OPEN, Op};

use super::code::Entry;

/// Later jumps are threaded first, so only a jump backwards needs a second hop. The limit stops at `while true do end`.
const MAX_HOPS: usize = 3;

pub(super) fn falls_through(op: Op) -> bool {
    !matches!(op, Op::Jump | Op::Return | Op::IteratePrepare)
}

/// The branch that is taken exactly when `op` is not.
pub(super) fn opposite(op: Op) -> Option<Op> {
    const PAIRS: [[Op; 2]; 4] = [
        [Op::JumpIf, Op::JumpUnless],
        [Op::JumpIfEq, Op::JumpUnlessEq],
        [Op::JumpIfLt, Op::JumpUnlessLt],
        [Op::JumpIfLe, Op::JumpUnlessLe],
    ];
    PAIRS.iter().find(|pair| pair.contains(&op)).map(|&[first, second]| if op == first { second } else { first })
}

/// Working storage, by position.
#[derive(Default)]
pub(super) struct Tidier {
    is_target: Vec<bool>,
    is_kept: Vec<bool>,
    pending: Vec<u32>,
    new_positions: Vec<u32>,
}

impl Tidier {
    pub fn finish(
        &mut self,
        entries: &mut [Entry],
        tidies_jumps: bool,
        locals: &mut [Local],
    ) -> (Vec<Instruction>, Vec<u32>) {
        let is_untidy = tidies_jumps && entries.iter().any(|entry| entry.instruction.op == Op::Jump);
        refill(&mut self.is_kept, entries.len(), !is_untidy);
        if is_untidy {
            thread(entries);
            self.invert_branches_over_jumps(entries);
            self.keep_reachable(entries);
            self.drop_jumps_to_next(entries);
        }
        self.lay_out(entries, locals)
    }

    /// Turns "if c, skip the next jump" into "unless c, jump".
    fn invert_branches_over_jumps(&mut self, entries: &mut [Entry]) {
        refill(&mut self.is_target, entries.len(), false);
        for target in entries.iter().filter_map(|entry| entry.instruction.target()) {
            self.is_target[target as usize] = true;
        }
        for position in 1..entries.len() {
            let (branch, jump) = (entries[position - 1].instruction, entries[position].instruction);
            let next = position as u32 + 1;
            if jump.op == Op::Jump
                && branch.c == next
                && !self.is_target[position]
                && let Some(op) = opposite(branch.op)
            {
                entries[position - 1].instruction = Instruction { op, c: jump.c, ..branch };
                entries[position].instruction.c = next;
            }
        }
    }

    /// On the way, a jump to a `Return` becomes a copy of it.
    fn keep_reachable(&mut self, entries: &mut [Entry]) {
        self.pending.push(0);
        while let Some(start) = self.pending.pop() {
            for position in start as usize..entries.len() {
                if std::mem::replace(&mut self.is_kept[position], true) {
                    break;
                }
                let Instruction { op, c, .. } = entries[position].instruction;
                if op == Op::Jump && c as usize != position + 1 && is_fixed_return(entries[c as usize].instruction) {
                    entries[position] = entries[c as usize];
                }
                self.pending.extend(entries[position].instruction.target());
                if !falls_through(op) {
                    break;
                }
            }
        }
    }

    fn drop_jumps_to_next(&mut self, entries: &[Entry]) {
        // A jump to any position up to the next kept instruction lands on that instruction.
        let mut next_kept = entries.len();
        for (position, Entry { instruction, .. }) in entries.iter().enumerate().rev() {
            if instruction.op == Op::Jump && (position + 1..=next_kept).contains(&(instruction.c as usize)) {
                self.is_kept[position] = false;
            }
            if self.is_kept[position] {
                next_kept = position;
            }
        }
    }

    fn lay_out(&mut self, entries: &[Entry], locals: &mut [Local]) -> (Vec<Instruction>, Vec<u32>) {
        let mut code: Vec<Instruction> = Vec::with_capacity(entries.len());
        let mut lines = Vec::with_capacity(entries.len());
        self.new_positions.clear();
        for (entry, &is_kept) in entries.iter().zip(&self.is_kept) {
            // After a `CallBuiltin`, the VM may take a `Move` as leave to put the result only there.
            if is_kept
                && entry.instruction.op == Op::Move
                && !entry.is_last_use
                && let Some(&Instruction { op: Op::CallBuiltin, a, c: 1, .. }) = code.last()
                && entry.instruction.b == a
            {
                code.push(Instruction { op: Op::Move, a, b: a, c: 0 });
                lines.extend_from_within(lines.len() - 1..);
            }
            self.new_positions.push(code.len() as u32);
            if is_kept {
                code.push(entry.instruction);
                lines.push(entry.line);
            }
        }
        self.new_positions.push(code.len() as u32);
        for instruction in &mut code {
            if let Some(target) = instruction.target() {
                instruction.c = self.new_positions[target as usize];
            }
        }
        for local in locals {
            local.start = self.new_positions[local.start as usize];
            local.end = self.new_positions[local.end as usize];
        }
        (code, lines)
    }
}

fn refill(flags: &mut Vec<bool>, length: usize, value: bool) {
    flags.clear();
    flags.resize(length, value);
}

fn is_fixed_return(instruction: Instruction) -> bool {
    instruction.op == Op::Return && instruction.b != OPEN
}

/// Sends each jump that lands on a `Jump` to where that one goes. The instructions of `for` loops keep their targets.
fn thread(entries: &mut [Entry]) {
    for position in (0..entries.len()).rev() {
        let Instruction { op, mut c, .. } = entries[position].instruction;
        if op == Op::Jump || opposite(op).is_some() {
            for _ in 0..MAX_HOPS {
                match entries[c as usize].instruction {
                    Instruction { op: Op::Jump, c: onward, .. } => c = onward,
                    _ => break,
                }
            }
            entries[position].instruction.c = c;
        }
    }
}
