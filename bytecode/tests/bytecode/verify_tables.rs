//! The verifier's rules for a function's tables and for how functions nest. Each case makes one edit to a valid chunk.

use luwu_bytecode::Op::*;
use luwu_bytecode::Violation::*;
use luwu_bytecode::{
    Capture, Chunk, Constant, Error, Function, MAX_CAPTURES, MAX_TEMPLATE_FIELDS, Template, Violation, verify,
};

use crate::sample::{RETURN, SUBJECT, assemble, chunk_running, everything, function};

const MAIN: usize = SUBJECT + 1;

fn violation(chunk: &Chunk) -> Option<Violation> {
    verify(chunk).err().map(|error| match error {
        Error::Invalid { violation, .. } => violation,
        other => panic!("{other}"),
    })
}

#[track_caller]
fn check(index: usize, edit: impl FnOnce(&mut Function), expected: impl Into<Option<Violation>>) {
    let mut chunk = everything();
    edit(&mut chunk.functions[index]);
    assert_eq!(violation(&chunk), expected.into());
}

#[test]
fn the_main_function() {
    assert_eq!(verify(&Chunk::default()), Err(Error::NoMainFunction));
    check(MAIN, |it| it.captures.push(Capture::Value(0)), MainCaptures);
    check(MAIN, |it| *it = Function { registers: 0, ..function(&[], &[RETURN]) }, None);
}

#[test]
fn parameters() {
    check(SUBJECT, |it| it.parameters = 8, None);
    check(SUBJECT, |it| it.parameters = 9, TooManyParameters);
    check(SUBJECT, |it| it.is_variadic = false, NotVariadic);
}

#[test]
fn strings_exist() {
    check(SUBJECT, |it| it.constants.push(Constant::String(2)), None);
    check(SUBJECT, |it| it.constants.push(Constant::String(3)), NoSuchString(3));
    check(SUBJECT, |it| it.templates[0].fields[0].0 = 3, NoSuchString(3));
    check(SUBJECT, |it| it.templates[0].fields[0].1 = Constant::String(3), NoSuchString(3));
    check(SUBJECT, |it| it.debug.name = Some(3), NoSuchString(3));
    check(SUBJECT, |it| it.debug.locals[0].name = 3, NoSuchString(3));
    check(SUBJECT, |it| it.debug.upvalue_names[1] = 3, NoSuchString(3));
}

#[test]
fn templates() {
    check(SUBJECT, |it| it.templates[0].fields.push((1, Constant::Nil)), DuplicateField);
    // String 2 has the same bytes as string 0.
    check(SUBJECT, |it| it.templates[0].fields.push((2, Constant::Nil)), DuplicateField);

    for (size, expected) in [(MAX_TEMPLATE_FIELDS, None), (MAX_TEMPLATE_FIELDS + 1, Some(TemplateTooLarge))] {
        let mut chunk = everything();
        chunk.strings = (0..size as u8).map(|byte| Box::from([byte])).collect();
        chunk.functions[SUBJECT].templates[0].fields = (0..size as u32).map(|name| (name, Constant::Nil)).collect();
        assert_eq!(violation(&chunk), expected);
    }
}

#[test]
fn captures_exist_in_the_parent() {
    check(0, |it| it.captures.push(Capture::Value(8)), NoSuchRegister(8));
    check(1, |it| it.captures.push(Capture::Cell(8)), NoSuchRegister(8));
    check(0, |it| it.captures.push(Capture::OuterValue(2)), NoSuchUpvalue(2));
    check(0, |it| it.captures.push(Capture::OuterValue(1)), UpvalueKind(1));
    check(1, |it| it.captures.push(Capture::OuterCell(0)), UpvalueKind(0));
    check(0, |it| it.captures.push(Capture::OuterCell(1)), SharedCell);
    check(0, |it| it.captures.resize(MAX_CAPTURES, Capture::Value(0)), None);
    check(0, |it| it.captures.resize(MAX_CAPTURES + 1, Capture::Value(0)), TooManyCaptures);
}

#[test]
fn a_function_has_one_parent() {
    let naming_twice = |child| assemble(&[(Closure, 0, child, 0), (Closure, 0, child, 0), (Close, 0, 0, 0), RETURN]);
    check(MAIN, |it| it.code = naming_twice(2), None);
    check(MAIN, |it| it.code = naming_twice(0), SecondParent(0));
    check(MAIN, |it| it.code[1] = assemble(&[(SharedClosure, 0, SUBJECT as u32, 0)])[0], SharedCell);
}

#[test]
fn debug_tables_match_the_code() {
    check(SUBJECT, |it| it.debug.lines.clear(), None);
    check(SUBJECT, |it| it.debug.lines.push(1), LineCount);
    check(SUBJECT, |it| it.debug.lines.truncate(1), LineCount);
    check(SUBJECT, |it| it.debug.upvalue_names.clear(), None);
    check(SUBJECT, |it| it.debug.upvalue_names.truncate(1), UpvalueNameCount);
    check(SUBJECT, |it| it.debug.locals[0].register = 8, NoSuchRegister(8));
    check(SUBJECT, |it| it.debug.locals[0].end += 1, LocalScope);
    check(SUBJECT, |it| it.debug.locals[0].end = 1, None);
    check(SUBJECT, |it| it.debug.locals[0].end = 0, LocalScope);
}

// Following each closure's cell separately, or comparing names byte by byte, would take minutes here.
#[test]
fn a_large_chunk_verifies_in_linear_time() {
    let mut rows = vec![(Closure, 0, 1, 0); 300_000];
    rows.extend([(Close, 0, 0, 0), RETURN]);
    let mut chunk = chunk_running(&rows);
    chunk.strings = (0..64).map(|last| [vec![b'x'; 100_000], vec![last]].concat().into()).collect();
    let template = Template { fields: (0..64).map(|name| (name, Constant::Nil)).collect() };
    chunk.functions[SUBJECT].templates = vec![template; 10_000];
    assert_eq!(verify(&chunk), Ok(()));
}
