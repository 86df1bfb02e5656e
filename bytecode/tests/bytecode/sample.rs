//! Valid chunks for the other modules to store, list and break.

use luwu_bytecode::Op::*;
use luwu_bytecode::{
    Capture, Chunk, Constant, DebugInfo, Function, Instruction, Local, OPEN, Op, Source, Template, encode,
};

/// An operation and its operands.
pub type Row = (Op, u32, u32, u32);

pub const RETURN: Row = (Return, 0, 0, 0);
pub const HEADER_LENGTH: usize = 18;

pub const fn constant(index: u32) -> u32 {
    Source::Constant(index).encode()
}

pub fn assemble(rows: &[Row]) -> Vec<Instruction> {
    rows.iter().map(|&(op, a, b, c)| Instruction { op, a, b, c }).collect()
}

pub fn function(captures: &[Capture], rows: &[Row]) -> Function {
    Function { registers: 8, captures: captures.to_vec(), code: assemble(rows), ..Function::default() }
}

/// The index of the function that [`chunk_running`] puts its code in.
pub const SUBJECT: usize = 3;

/// A chunk whose function [`SUBJECT`] runs `rows`. That function is variadic and has:
///
/// - 8 registers, 1 template, a string in constant 0 and a number in constant 1;
/// - upvalue 0 by value and upvalue 1 by reference;
/// - function 0 to make closures with no cells, and functions 1 and 2 to capture R2 and R5 by reference.
pub fn chunk_running(rows: &[Row]) -> Chunk {
    let subject = Function {
        is_variadic: true,
        constants: vec![Constant::String(0), Constant::Number(1.5)],
        templates: vec![Template { fields: vec![(0, Constant::Nil), (1, Constant::String(1))] }],
        ..function(&[Capture::Value(0), Capture::Cell(1)], rows)
    };
    Chunk {
        strings: vec![Box::from(*b"x"), Box::from(*b"y"), Box::from(*b"x")],
        functions: vec![
            function(&[Capture::Value(7), Capture::OuterValue(0)], &[RETURN]),
            function(&[Capture::Cell(6), Capture::Cell(2), Capture::OuterCell(1)], &[RETURN]),
            function(&[Capture::Cell(5)], &[RETURN]),
            subject,
            function(&[], &[(Closure, 0, SUBJECT as u32, 0), (Close, 0, 0, 0), RETURN]),
        ],
        ..Chunk::default()
    }
}

/// A valid chunk with every operation, every kind of constant and capture, and all debug information.
pub fn everything() -> Chunk {
    let mut rows = vec![
        (ForPrepare, 0, 1, 2),
        (ForLoop, 0, 1, 1),
        (IteratePrepare, 2, 0, 3),
        (IterateLoop, 2, 2, 3),
        (Load, 7, 2, 0),
        (GetUpvalue, 0, 0, 0),
        (GetCell, 0, 1, 0),
        (SetCell, 0, 1, 0),
        (GetGlobal, 0, 0, 0),
        (SetGlobal, 0, 0, 0),
        (GetField, 0, 1, 0),
        (SetField, constant(1), 1, 0),
        (SetIndex, 3, 1, constant(4)),
        (NewTable, 0, 1000, 4),
        (NewRecord, 0, 2, 0),
        (Varargs, 1, OPEN, 0),
        (SetList, 0, OPEN, 16),
        (Freeze, 0, 0, 0),
        (Closure, 0, 1, 0),
        (SharedClosure, 0, 0, 0),
        (Close, 2, 0, 0),
        (Concat, 0, 1, 3),
        (Interpolate, 0, 1, 1),
        (Method, 0, 4, 0),
        (Call, 0, 1, 2),
        (CallBuiltin, 0, 2, 1),
        (Coverage, 0, 0, 0),
    ];
    rows.extend([Move, Negate, Not, Length].map(|op| (op, 1, 2, 0)));
    rows.extend([GetIndex, Add, Sub, Mul, Div, FloorDiv, Mod, Pow, And, Or].map(|op| (op, 1, 2, constant(1))));
    rows.extend([Jump, JumpIf, JumpUnless].map(|op| (op, 0, 0, 4)));
    rows.extend([JumpIfEq, JumpUnlessEq, JumpIfLt, JumpUnlessLt, JumpIfLe, JumpUnlessLe].map(|op| (op, 1, 2, 0)));
    rows.extend([(TailCall, 0, 1, 0), (Return, 0, OPEN, 0)]);

    let mut chunk = chunk_running(&rows);
    chunk.required_flags = vec!["LuauIntegerType2".to_owned(), "LuaTailCalls".to_owned()];
    chunk.uses_export = true;
    let subject = &mut chunk.functions[SUBJECT];
    subject.parameters = 2;
    subject.native_hint = true;
    subject.constants.extend([
        Constant::Nil,
        Constant::Boolean(false),
        Constant::Boolean(true),
        Constant::Number(-300.0),
        Constant::Integer(i64::MIN),
        Constant::Vector([1.0, -2.5, 3.0]),
    ]);
    subject.debug = DebugInfo {
        name: Some(1),
        line_defined: 200,
        lines: (0..rows.len() as u32).map(|position| 190 + position * 37 % 101).collect(),
        locals: vec![Local { name: 0, register: 7, start: 1, end: rows.len() as u32 }],
        upvalue_names: vec![0, 1],
    };
    chunk
}

/// `body` behind a header with the right checksum and length.
pub fn seal(body: &[u8]) -> Vec<u8> {
    [b"\x01Luwu\x01", &crc32fast::hash(body).to_le_bytes()[..], &(body.len() as u64).to_le_bytes(), body].concat()
}

pub fn body_of(chunk: &Chunk) -> Vec<u8> {
    encode(chunk).split_off(HEADER_LENGTH)
}
