//! The rules for one instruction: first what the opcode table says of each operand, then what the operation adds.

use crate::error::ensure;
use crate::{Constant, Function, Instruction, MAX_REGISTERS, MAX_TABLE_SIZE, OPEN, Op, Operand, Source, Violation};

type Result = std::result::Result<(), Violation>;

/// Checks the instruction at `position`.
pub(super) fn check(function: &Function, position: usize) -> Result {
    let instruction = function.code[position];
    let mut operands = instruction.operands();
    // An empty list touches no register, so it may start just past the last one.
    if matches!(instruction.op, Op::Return | Op::Varargs) && instruction.b == 0 {
        operands[0].0 = Operand::Immediate;
    }
    operands.into_iter().try_for_each(|(kind, value)| operand(function, kind, value))?;
    operation(function, position)
}

fn operand(function: &Function, kind: Operand, value: u32) -> Result {
    let index = value as usize;
    match kind {
        Operand::Unused => ensure(value == 0, Violation::UnusedOperand),
        Operand::Register => register(function, value),
        Operand::Source => match Source::decode(value) {
            Source::Register(index) => register(function, index),
            Source::Constant(index) => operand(function, Operand::Constant, index),
        },
        Operand::Constant => ensure(index < function.constants.len(), Violation::NoSuchConstant(value)),
        Operand::Name => {
            operand(function, Operand::Constant, value)?;
            ensure(matches!(function.constants[index], Constant::String(_)), Violation::NameNotString(value))
        }
        Operand::Upvalue | Operand::Cell => upvalue(function, value, kind == Operand::Cell),
        Operand::Template => ensure(index < function.templates.len(), Violation::NoSuchTemplate(value)),
        Operand::Target => ensure(index < function.code.len(), Violation::NoSuchTarget(value)),
        Operand::Count => ensure(value <= OPEN, Violation::CountTooLarge),
        // The parent module checks a function, since that takes the whole chunk.
        Operand::Function | Operand::Immediate => Ok(()),
    }
}

/// Checks what the operands' kinds leave unsaid. The operands have passed, so `a` is small and a target exists.
fn operation(function: &Function, position: usize) -> Result {
    let Instruction { op, a, b, c } = function.code[position];
    let next = function.code.get(position + 1);
    let table_size = |size| ensure(size <= MAX_TABLE_SIZE, Violation::TableTooLarge);
    let jumps_forwards = |expected| ensure((c as usize > position) == expected, Violation::JumpDirection);

    // There is no catch-all arm, so that a new operation cannot be added without deciding on its rules.
    match op {
        Op::NewTable => table_size(b).and(table_size(c)),
        Op::NewRecord => table_size(b),
        Op::SetList => values(function, a + 1, b).and(table_size(c)),
        Op::Concat => ensure(b < c, Violation::JoinRange),
        Op::Interpolate => ensure(b <= c, Violation::JoinRange),

        Op::ForPrepare | Op::ForLoop => {
            register(function, a + 2)?;
            ensure(b <= 1, Violation::LoopStep)?;
            jumps_forwards(op == Op::ForPrepare)
        }
        Op::IteratePrepare => {
            // The `IterateLoop` vouches for the registers.
            let target = function.code[c as usize];
            ensure(target.op == Op::IterateLoop && target.a == a, Violation::IterateTarget)?;
            jumps_forwards(true)
        }
        Op::IterateLoop => {
            ensure(b >= 1, Violation::NoLoopVariables)?;
            registers(function, a + 3, b.max(if a + 5 == MAX_REGISTERS { 2 } else { 3 }))?;
            jumps_forwards(false)
        }

        Op::Method => {
            register(function, a + 1)?;
            let is_call = |next: &Instruction| matches!(next.op, Op::Call | Op::CallBuiltin | Op::TailCall);
            ensure(next.is_some_and(|next| is_call(next) && next.a == a && next.b >= 1), Violation::MethodWithoutCall)
        }
        Op::Call | Op::CallBuiltin => values(function, a + 1, b).and(values(function, a, c)),
        Op::TailCall => {
            values(function, a + 1, b)?;
            ensure(next == Some(&Instruction { op: Op::Return, a, b: OPEN, c: 0 }), Violation::TailCallWithoutReturn)
        }
        Op::Return => values(function, a, b),
        Op::Varargs => {
            ensure(function.is_variadic, Violation::NotVariadic)?;
            values(function, a, b)
        }

        Op::Load | Op::Move | Op::GetUpvalue | Op::GetCell | Op::SetCell | Op::Close => Ok(()),
        Op::GetGlobal | Op::SetGlobal | Op::GetField | Op::SetField | Op::GetIndex | Op::SetIndex => Ok(()),
        Op::Freeze | Op::Closure | Op::SharedClosure | Op::Coverage => Ok(()),
        Op::Add | Op::Sub | Op::Mul | Op::Div | Op::FloorDiv | Op::Mod | Op::Pow => Ok(()),
        Op::Negate | Op::Not | Op::Length | Op::And | Op::Or => Ok(()),
        Op::Jump | Op::JumpIf | Op::JumpUnless | Op::JumpIfEq | Op::JumpUnlessEq => Ok(()),
        Op::JumpIfLt | Op::JumpUnlessLt | Op::JumpIfLe | Op::JumpUnlessLe => Ok(()),
    }
}

/// Checks that the frame has this register.
pub(super) fn register(function: &Function, index: impl Into<u32>) -> Result {
    registers(function, index.into(), 1)
}

/// Checks that the frame has `count` registers from `first` up.
fn registers(function: &Function, first: u32, count: u32) -> Result {
    let end = u64::from(first) + u64::from(count);
    if end <= function.registers.into() { Ok(()) } else { Err(Violation::NoSuchRegister(end - 1)) }
}

/// Like [`registers`], for a count that may be open. The VM makes room for an open list as it produces it.
fn values(function: &Function, first: u32, count: u32) -> Result {
    if count == OPEN { Ok(()) } else { registers(function, first, count) }
}

/// Checks that the function has this upvalue, captured in this way.
pub(super) fn upvalue(function: &Function, index: u32, is_cell: bool) -> Result {
    let capture = function.captures.get(index as usize).ok_or(Violation::NoSuchUpvalue(index))?;
    ensure(capture.is_cell() == is_cell, Violation::UpvalueKind(index))
}
