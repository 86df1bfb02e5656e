//! The verifier's rules for code. Most cases pair code that just passes with the same code one step over the line.

use luwu_bytecode::Op::*;
use luwu_bytecode::Violation::*;
use luwu_bytecode::{Error, Location, MAX_TABLE_SIZE, OPEN, Violation, verify};

use crate::sample::{RETURN, Row, SUBJECT, chunk_running, constant};

const PRODUCE: Row = (Varargs, 4, OPEN, 0);
const CONSUME: Row = (Call, 0, OPEN, 0);
const CAPTURE_R2: Row = (Closure, 0, 1, 0);
const CAPTURE_R5: Row = (Closure, 0, 2, 0);

/// Verifies `rows` followed by a `Return`.
fn verdict(rows: &[Row]) -> Result<(), Error> {
    verify(&chunk_running(&[rows, &[RETURN]].concat()))
}

#[track_caller]
fn accept(rows: &[Row]) {
    assert_eq!(verdict(rows), Ok(()), "{rows:?}");
}

#[track_caller]
fn reject(rows: &[Row], position: usize, violation: Violation) {
    let location = Location { function: SUBJECT, instruction: Some(position) };
    assert_eq!(verdict(rows), Err(Error::Invalid { location, violation }), "{rows:?}");
}

#[track_caller]
fn check(good: Row, bad: Row, violation: Violation) {
    accept(&[good]);
    reject(&[bad], 0, violation);
}

#[test]
fn operands() {
    check((Move, 0, 0, 0), (Move, 0, 0, 1), UnusedOperand);
    check((Move, 7, 0, 0), (Move, 8, 0, 0), NoSuchRegister(8));
    check((Move, 0, 7, 0), (Move, 0, 256, 0), NoSuchRegister(256));
    check((Add, 0, 0, 7), (Add, 0, 0, 8), NoSuchRegister(8));
    check((Add, 0, constant(1), 0), (Add, 0, constant(2), 0), NoSuchConstant(2));
    check((Load, 0, 1, 0), (Load, 0, 2, 0), NoSuchConstant(2));
    check((GetGlobal, 0, 0, 0), (GetGlobal, 0, 2, 0), NoSuchConstant(2));
    check((GetField, 0, 0, 0), (GetField, 0, 0, 1), NameNotString(1));
    check((GetUpvalue, 0, 0, 0), (GetUpvalue, 0, 1, 0), UpvalueKind(1));
    check((SetCell, 0, 1, 0), (SetCell, 0, 0, 0), UpvalueKind(0));
    check((GetCell, 0, 1, 0), (GetCell, 0, 2, 0), NoSuchUpvalue(2));
    check((Closure, 0, 0, 0), (Closure, 0, 3, 0), NoSuchFunction(3));
    check((SharedClosure, 0, 0, 0), (SharedClosure, 0, 2, 0), SharedCell);
    check((NewRecord, 0, 0, 0), (NewRecord, 0, 0, 1), NoSuchTemplate(1));
    check((Jump, 0, 0, 1), (Jump, 0, 0, 2), NoSuchTarget(2));
    check((Call, 0, 0, 0), (Call, 0, 0, 256), CountTooLarge);
}

#[test]
fn register_ranges() {
    for call in [Call, CallBuiltin] {
        check((call, 4, 3, 0), (call, 4, 4, 0), NoSuchRegister(8));
        check((call, 4, 0, 4), (call, 4, 0, 5), NoSuchRegister(8));
        check((call, 7, 0, 0), (call, 8, 0, 0), NoSuchRegister(8));
    }
    for op in [Return, Varargs] {
        check((op, 4, 4, 0), (op, 4, 5, 0), NoSuchRegister(8));
        check((op, 8, 0, 0), (op, 9, 0, 0), NoSuchRegister(8));
        reject(&[(op, 8, OPEN, 0)], 0, NoSuchRegister(8));
    }
    check((SetList, 4, 3, 0), (SetList, 4, 4, 0), NoSuchRegister(8));
    check((Concat, 0, 1, 2), (Concat, 0, 2, 2), JoinRange);
    check((Interpolate, 0, 2, 2), (Interpolate, 0, 3, 2), JoinRange);
}

#[test]
fn table_sizes() {
    let (most, over) = (MAX_TABLE_SIZE, MAX_TABLE_SIZE + 1);
    check((NewTable, 0, most, 0), (NewTable, 0, over, 0), TableTooLarge);
    check((NewTable, 0, 0, most), (NewTable, 0, 0, over), TableTooLarge);
    check((NewRecord, 0, most, 0), (NewRecord, 0, over, 0), TableTooLarge);
    check((SetList, 0, 1, most), (SetList, 0, 1, over), TableTooLarge);
}

#[test]
fn numeric_loops() {
    for (op, target, wrong_target) in [(ForPrepare, 1, 0), (ForLoop, 0, 1)] {
        check((op, 5, 0, target), (op, 6, 0, target), NoSuchRegister(8));
        check((op, 0, 1, target), (op, 0, 2, target), LoopStep);
        reject(&[(op, 0, 0, wrong_target)], 0, JumpDirection);
    }
}

#[test]
fn generic_loops() {
    check((IterateLoop, 2, 1, 0), (IterateLoop, 3, 1, 0), NoSuchRegister(8));
    check((IterateLoop, 0, 5, 0), (IterateLoop, 0, 6, 0), NoSuchRegister(8));
    reject(&[(IterateLoop, 0, u32::MAX, 0)], 0, NoSuchRegister(u64::from(u32::MAX) + 2));
    reject(&[(IterateLoop, 0, 0, 0)], 0, NoLoopVariables);
    reject(&[(IterateLoop, 0, 1, 1)], 0, JumpDirection);

    accept(&[(IteratePrepare, 1, 0, 1), (IterateLoop, 1, 1, 1)]);
    reject(&[(IteratePrepare, 0, 0, 1), (IterateLoop, 1, 1, 1)], 0, IterateTarget);
    reject(&[(IteratePrepare, 1, 0, 1), (ForLoop, 1, 1, 1)], 0, IterateTarget);
    reject(&[(IterateLoop, 1, 1, 0), (IteratePrepare, 1, 0, 0)], 1, JumpDirection);
}

#[test]
fn methods() {
    let method = (Method, 6, 0, 0);
    accept(&[method, (Call, 6, 1, 0)]);
    accept(&[method, (CallBuiltin, 6, 1, 0)]);
    accept(&[method, (TailCall, 6, 1, 0), (Return, 6, OPEN, 0)]);
    reject(&[(Method, 7, 0, 0), (Call, 7, 1, 0)], 0, NoSuchRegister(8));
    reject(&[method, (Move, 6, 1, 0)], 0, MethodWithoutCall);
    reject(&[method, (Call, 5, 1, 0)], 0, MethodWithoutCall);
    reject(&[method, (Call, 6, 0, 0)], 0, MethodWithoutCall);
    accept(&[method, (Call, 6, 1, 0), (Jump, 0, 0, 0)]);
    reject(&[method, (Call, 6, 1, 0), (Jump, 0, 0, 1)], 1, JumpIntoSequence);
}

#[test]
fn tail_calls() {
    let (call, result) = ((TailCall, 4, 3, 0), (Return, 4, OPEN, 0));
    accept(&[call, result]);
    reject(&[(TailCall, 4, 4, 0), result], 0, NoSuchRegister(8));
    reject(&[call, (Return, 3, OPEN, 0)], 0, TailCallWithoutReturn);
    reject(&[call, (Return, 4, 1, 0)], 0, TailCallWithoutReturn);
    reject(&[call, (Close, 0, 0, 0), result], 0, TailCallWithoutReturn);
    reject(&[(JumpIf, 0, 0, 2), call, result], 2, JumpIntoSequence);
}

#[test]
fn an_open_list_has_one_producer_and_one_consumer() {
    for producer in [PRODUCE, (Call, 4, 0, OPEN), (CallBuiltin, 4, 0, OPEN)] {
        for (op, highest) in [(Call, 3), (CallBuiltin, 3), (SetList, 3), (Return, 4)] {
            accept(&[producer, (op, highest, OPEN, 0)]);
            reject(&[producer, (op, highest + 1, OPEN, 0)], 1, OpenListSkipped);
            reject(&[(op, highest, OPEN, 0)], 0, NoOpenList);
        }
        reject(&[producer], 1, OpenListAbandoned);
        reject(&[producer, producer, CONSUME], 1, OpenListAbandoned);
        reject(&[producer, CONSUME, CONSUME], 2, NoOpenList);
    }
    accept(&[PRODUCE, (Call, 3, OPEN, OPEN), (TailCall, 2, OPEN, 0), (Return, 2, OPEN, 0)]);
    reject(&[PRODUCE, (Call, 3, OPEN, OPEN), (SetList, 3, OPEN, 0)], 2, OpenListSkipped);
    reject(&[(TailCall, 2, OPEN, 0), (Return, 2, OPEN, 0)], 0, NoOpenList);
}

#[test]
fn little_can_run_while_a_list_is_open() {
    for (op, b) in [(Load, 0), (Move, 0), (GetUpvalue, 0), (GetCell, 1), (GetGlobal, 0), (GetField, 0)] {
        accept(&[PRODUCE, (op, 3, b, 0), CONSUME]);
        reject(&[PRODUCE, (op, 4, b, 0), CONSUME], 1, OpenListOverwritten);
    }
    accept(&[PRODUCE, (Method, 2, 0, 0), (Call, 2, OPEN, 0)]);
    reject(&[PRODUCE, (Method, 3, 0, 0), (Call, 3, OPEN, 0)], 1, OpenListOverwritten);
    accept(&[PRODUCE, (Close, 4, 0, 0), CONSUME]);
    for other in [(Add, 0, 0, 0), (Jump, 0, 0, 3), (Call, 0, 0, 0), (Coverage, 0, 0, 0)] {
        reject(&[PRODUCE, other, CONSUME], 1, OpenListAbandoned);
    }

    let jumping_to = |target| [PRODUCE, (Move, 0, 0, 0), CONSUME, (JumpIf, 0, 0, target)];
    accept(&jumping_to(0));
    reject(&jumping_to(1), 1, JumpIntoSequence);
    reject(&jumping_to(2), 2, JumpIntoSequence);
}

#[test]
fn cells_are_closed_on_every_path_to_a_return() {
    let close = |register| (Close, register, 0, 0);
    reject(&[CAPTURE_R2], 1, UnclosedCell);
    accept(&[CAPTURE_R2, close(2)]);
    reject(&[CAPTURE_R2, close(3)], 2, UnclosedCell);
    accept(&[CAPTURE_R5, close(3)]);
    reject(&[CAPTURE_R5, CAPTURE_R2, (Move, 0, 0, 0), close(3)], 4, UnclosedCell);
    accept(&[CAPTURE_R2, (TailCall, 0, 0, 0), (Return, 0, OPEN, 0)]);

    reject(&[CAPTURE_R2, (JumpIf, 0, 0, 3), close(0)], 3, UnclosedCell);
    reject(&[(JumpIf, 0, 0, 2), RETURN, CAPTURE_R2, (Jump, 0, 0, 0)], 1, UnclosedCell);
    accept(&[(JumpIf, 0, 0, 2), RETURN, CAPTURE_R2, close(2), (Jump, 0, 0, 0)]);
    accept(&[CAPTURE_R2, (Jump, 0, 0, 0)]);
}

#[test]
fn no_call_overlaps_an_open_cell() {
    const CLOSE: Row = (Close, 0, 0, 0);
    for op in [Call, CallBuiltin] {
        accept(&[CAPTURE_R5, (op, 6, 0, 0), CLOSE]);
        reject(&[CAPTURE_R5, (op, 5, 0, 0), CLOSE], 1, CellInCall);
    }
    reject(&[CAPTURE_R5, (IterateLoop, 2, 1, 1), CLOSE], 1, CellInCall);
    // The function that captures R2 also captures R6.
    reject(&[CAPTURE_R2, (Call, 3, 0, 0), CLOSE], 1, CellInCall);
    accept(&[CAPTURE_R2, (Close, 5, 0, 0), (Call, 3, 0, 0), CLOSE]);
    reject(&[(Call, 4, 0, 0), CAPTURE_R5, (JumpIf, 0, 0, 0), CLOSE], 0, CellInCall);
}

#[test]
fn code_cannot_run_past_its_end() {
    let location = Location { function: SUBJECT, instruction: None };
    for rows in [&[][..], &[(Move, 0, 0, 0)], &[(JumpIf, 0, 0, 0)], &[RETURN, PRODUCE], &[(ForLoop, 0, 0, 0)]] {
        assert_eq!(verify(&chunk_running(rows)), Err(Error::Invalid { location, violation: FallsOffEnd }));
    }
    assert_eq!(verify(&chunk_running(&[(Jump, 0, 0, 0)])), Ok(()));
}

#[test]
fn an_error_says_where_and_why() {
    let message = verdict(&[(Move, 0, 0, 0), (Move, 0, 9, 0)]).unwrap_err().to_string();
    assert_eq!(message, "invalid bytecode in function 3, instruction 1: register 9 is outside the frame");
}
