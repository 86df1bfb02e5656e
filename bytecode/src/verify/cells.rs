//! The rules for registers that are captured by reference, until their cells are closed.
//!
//! An open cell points into the stack. After a `Return` that would be a frame that is gone. In a call that starts at or
//! below it, that would be the callee's frame, whose values the callee counts on staying as it left them.

use super::Fault;
use super::flow::falls_through;
use crate::{Instruction, Op, Violation};

/// A set of registers.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Registers([u128; 2]);

impl Registers {
    pub fn with(mut self, register: u8) -> Registers {
        self.0[usize::from(register / 128)] |= 1 << (register % 128);
        self
    }

    pub fn is_empty(self) -> bool {
        self == Registers::default()
    }

    fn union(self, other: Registers) -> Registers {
        Registers([self.0[0] | other.0[0], self.0[1] | other.0[1]])
    }

    fn below(self, register: u32) -> Registers {
        let mask = |count: u32| !u128::MAX.unbounded_shl(count);
        Registers([self.0[0] & mask(register), self.0[1] & mask(register.saturating_sub(128))])
    }
}

/// `opened` has the position of each instruction that opens cells, and their registers.
pub(super) fn check(code: &[Instruction], opened: &[(usize, Registers)]) -> Result<(), Fault> {
    if opened.is_empty() {
        return Ok(());
    }
    // What may be open at each instruction. It is visited again only when that grows, so at most once for each register.
    let mut open = vec![Registers::default(); code.len()];
    opened.iter().for_each(|&(position, registers)| open[position] = registers);
    let mut pending: Vec<usize> = opened.iter().rev().map(|&(position, _)| position).collect();
    while let Some(position) = pending.pop() {
        let (instruction, before) = (code[position], open[position]);
        let is_overlapped_from = |first| before.below(first) != before;
        let after = match instruction.op {
            Op::Return => return Err(Fault::at(position, Violation::UnclosedCell)),
            Op::Call | Op::CallBuiltin | Op::IterateLoop if is_overlapped_from(first_of_callee(instruction)) => {
                return Err(Fault::at(position, Violation::CellInCall));
            }
            Op::Close => before.below(instruction.a),
            Op::TailCall => continue,
            _ => before,
        };
        let target = instruction.target().map(|target| target as usize);
        for next in target.into_iter().chain(falls_through(instruction).then_some(position + 1)) {
            if open[next].union(after) != open[next] {
                open[next] = open[next].union(after);
                pending.push(next);
            }
        }
    }
    Ok(())
}

/// The register of the function that an instruction calls.
fn first_of_callee(Instruction { op, a, .. }: Instruction) -> u32 {
    if op == Op::IterateLoop { a + 3 } else { a }
}
