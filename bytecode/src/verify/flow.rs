//! The rules for the order in which instructions run. Every instruction has already passed by itself.

use super::Fault;
use crate::error::ensure;
use crate::{Instruction, OPEN, Op, Violation};

pub(super) fn check(code: &[Instruction]) -> Result<(), Fault> {
    ensure(code.last().is_some_and(|&last| !last.falls_through()), Violation::FallsOffEnd)?;
    check_sequences(code)
}

/// Checks the runs of instructions that hand state along outside the registers: a `Method` and its call, and an open
/// list's producer and consumer. Each must be entered at its start and run straight to its end.
fn check_sequences(code: &[Instruction]) -> Result<(), Fault> {
    let mut is_target = vec![false; code.len()];
    for target in code.iter().filter_map(|instruction| instruction.target()) {
        is_target[target as usize] = true;
    }

    // No list outlasts the loop: the last instruction neither produces one nor may stand between.
    let mut open_list = None;
    let mut follows_method = false;
    for (position, &instruction) in code.iter().enumerate() {
        if is_target[position] && (follows_method || open_list.is_some()) {
            return Err(Fault::at(position, Violation::JumpIntoSequence));
        }
        open_list = open_list_after(instruction, open_list).map_err(|violation| Fault::at(position, violation))?;
        follows_method = instruction.op == Op::Method;
    }
    Ok(())
}

/// The first register of the list that is open after `instruction`, given that of the one open before it.
fn open_list_after(instruction: Instruction, before: Option<u32>) -> Result<Option<u32>, Violation> {
    match (before, consumes_open_list_from(instruction)) {
        (None, None) => {}
        (None, Some(_)) => return Err(Violation::NoOpenList),
        (Some(list), Some(first)) => ensure(first <= list, Violation::OpenListSkipped)?,
        (Some(list), None) => return check_bystander(instruction, list).map(|()| before),
    }
    Ok(produces_open_list(instruction).then_some(instruction.a))
}

/// Whether the instruction leaves an open list.
pub fn produces_open_list(Instruction { op, b, c, .. }: Instruction) -> bool {
    match op {
        Op::Call | Op::CallBuiltin => c == OPEN,
        Op::Varargs => b == OPEN,
        Op::TailCall => true,
        _ => false,
    }
}

/// The first register of the values that the instruction takes, if they end with an open list.
pub fn consumes_open_list_from(Instruction { op, a, b, .. }: Instruction) -> Option<u32> {
    match op {
        Op::Call | Op::CallBuiltin | Op::TailCall | Op::SetList if b == OPEN => Some(a + 1),
        Op::Return if b == OPEN => Some(a),
        _ => None,
    }
}

/// Checks an instruction that runs while a list is open from register `list` up.
fn check_bystander(Instruction { op, a, .. }: Instruction, list: u32) -> Result<(), Violation> {
    let highest_written = match op {
        Op::Close => return Ok(()),
        Op::Load | Op::Move | Op::GetUpvalue | Op::GetCell | Op::GetGlobal | Op::GetField => a,
        Op::Method => a + 1,
        _ => return Err(Violation::OpenListAbandoned),
    };
    ensure(highest_written < list, Violation::OpenListOverwritten)
}
