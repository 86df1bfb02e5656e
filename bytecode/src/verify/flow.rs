//! The rules for the order in which instructions run. Every instruction has already passed by itself.

use super::Fault;
use crate::error::ensure;
use crate::{Instruction, OPEN, Op, Violation};

/// An instruction that makes a closure, with the lowest register that it captures by reference.
pub(super) struct OpenedCell {
    pub register: u8,
    pub position: usize,
}

pub(super) fn check(code: &[Instruction], opened_cells: Vec<OpenedCell>) -> Result<(), Fault> {
    ensure(code.last().is_some_and(|&last| !falls_through(last)), Violation::FallsOffEnd)?;
    check_sequences(code)?;
    check_cells_are_closed(code, opened_cells)
}

fn falls_through(instruction: Instruction) -> bool {
    !matches!(instruction.op, Op::Jump | Op::Return | Op::IteratePrepare)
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

/// Checks that no path leads from a capture by reference to a `Return` without closing the cell, which would be left
/// pointing into a frame that is gone.
fn check_cells_are_closed(code: &[Instruction], mut opened_cells: Vec<OpenedCell>) -> Result<(), Fault> {
    // A cell survives every `Close` that a higher one does. With the lowest followed first, a later cell can learn
    // nothing from an instruction that has been visited, so each is visited once.
    opened_cells.sort_by_key(|cell| cell.register);
    let mut is_visited = vec![false; code.len()];
    let mut pending = Vec::new();
    for cell in opened_cells {
        pending.push(cell.position);
        while let Some(position) = pending.pop() {
            let instruction = code[position];
            match instruction.op {
                _ if is_visited[position] => {}
                Op::Return => return Err(Fault::at(position, Violation::UnclosedCell)),
                Op::Close if instruction.a <= cell.register.into() => {}
                Op::TailCall => {}
                _ => {
                    is_visited[position] = true;
                    pending.extend(instruction.target().map(|target| target as usize));
                    pending.extend(falls_through(instruction).then_some(position + 1));
                }
            }
        }
    }
    Ok(())
}
