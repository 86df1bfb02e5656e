//! The rules for registers that are captured by reference, until their cells are closed.
//!
//! An open cell points into the stack. After a `Return` that would be a frame that is gone. In a call that starts at or
//! below it, that would be the callee's frame, whose values the callee counts on staying as it left them.

use super::Fault;
use crate::analysis::{Registers, shared_registers};
use crate::{Instruction, OPEN, Op, Violation};

/// `opened` has the position of each instruction that opens cells, and their registers.
pub(super) fn check(code: &[Instruction], opened: &[(usize, Registers)]) -> Result<(), Fault> {
    if opened.is_empty() {
        return Ok(());
    }
    for (position, (&Instruction { op, a, .. }, open)) in code.iter().zip(shared_registers(code, opened)).enumerate() {
        let (first_overwritten, violation) = match op {
            Op::Return => (0, Violation::UnclosedCell),
            Op::Call | Op::CallBuiltin => (a, Violation::CellInCall),
            Op::IterateLoop => (a + 3, Violation::CellInCall),
            _ => continue,
        };
        if open - Registers::list(first_overwritten, OPEN) != open {
            return Err(Fault::at(position, violation));
        }
    }
    Ok(())
}
