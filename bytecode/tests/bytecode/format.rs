//! What is stored comes back, and what cannot be read gets an error that names the cause.

use luwu_bytecode::Op::*;
use luwu_bytecode::{
    Capture, Chunk, Constant, DebugInfo, Error, Function, Local, Op, Template, decode, encode, is_bytecode,
    is_luau_bytecode, verify,
};

use crate::sample::{SUBJECT, assemble, body_of, chunk_running, constant, everything, seal};

#[track_caller]
fn check_round_trip(chunk: &Chunk) {
    assert_eq!(decode(&encode(chunk)).as_ref(), Ok(chunk));
}

#[test]
fn every_operation_verifies_and_round_trips() {
    let chunk = everything();
    for &op in Op::ALL {
        assert!(chunk.functions[SUBJECT].code.iter().any(|instruction| instruction.op == op), "no {op:?}");
    }
    assert_eq!(verify(&chunk), Ok(()));
    check_round_trip(&chunk);
}

#[test]
fn extreme_values_round_trip() {
    check_round_trip(&Chunk::default());
    for value in [0, 63, 64, 127, 128, 255, 256, 257, 16_384, 1 << 31, u32::MAX] {
        let mut chunk = chunk_running(&[(JumpIfLt, value, value, value), (NewTable, value, value, value)]);
        chunk.strings.extend([Box::default(), (0..=255).collect()]);
        chunk.functions[SUBJECT].debug = DebugInfo {
            name: Some(value),
            line_defined: value,
            lines: vec![0, value, u32::MAX, value, 0],
            locals: vec![Local { name: value, register: 255, start: value, end: value }],
            upvalue_names: vec![value],
        };
        chunk.functions[SUBJECT].constants = [i64::MIN, -1, value.into(), i64::MAX].map(Constant::Integer).to_vec();
        check_round_trip(&chunk);
    }
}

#[test]
fn numbers_keep_their_bits() {
    let limit = f64::from(i32::MAX);
    let odd_nan = f64::from_bits(0xfff8_0000_0000_1234);
    for number in [0.0, -0.0, 0.5, -1.0, limit, limit + 1.0, -limit - 1.0, -limit - 2.0, f64::INFINITY, 5e-324, odd_nan]
    {
        let function = Function { constants: vec![Constant::Number(number)], ..Function::default() };
        let decoded = decode(&encode(&Chunk { functions: vec![function], ..Chunk::default() })).unwrap();
        assert!(
            matches!(decoded.functions[0].constants[..], [Constant::Number(it)] if it.to_bits() == number.to_bits())
        );
    }
}

// Files in version 1 must stay readable, so these bytes are worked out from the format's description.
#[test]
fn version_1_has_this_layout() {
    let function = Function {
        parameters: 1,
        is_variadic: true,
        native_hint: false,
        registers: 3,
        captures: vec![Capture::Value(4), Capture::Cell(5), Capture::OuterValue(6), Capture::OuterCell(7)],
        constants: vec![
            Constant::Nil,
            Constant::Boolean(false),
            Constant::Boolean(true),
            Constant::Number(0.5),
            Constant::Number(-2.0),
            Constant::Integer(64),
            Constant::Vector([0.0, 1.0, -2.0]),
        ],
        templates: vec![Template { fields: vec![(0, Constant::String(0))] }],
        code: assemble(&[(Add, 0, 2, constant(4)), (Jump, 0, 0, 0), (Coverage, 0, 0, 0)]),
        debug: DebugInfo {
            name: Some(0),
            line_defined: 300,
            lines: vec![301, 299, 299],
            locals: vec![Local { name: 0, register: 2, start: 1, end: 3 }],
            upvalue_names: vec![0],
        },
    };
    let chunk = Chunk {
        required_flags: vec!["F".to_owned()],
        uses_export: true,
        strings: vec![Box::from(*b"hi")],
        functions: vec![function],
    };
    let body: &[&[u8]] = &[
        &[1, 1, b'F', 1, 1, 2, b'h', b'i', 1],
        &[1, 1, 0, 3],
        &[4, 0, 4, 1, 5, 2, 6, 3, 7],
        &[7, 0, 1, 2, 3, 0, 0, 0, 0, 0, 0, 0xe0, 0x3f, 4, 3, 5, 0x80, 1],
        &[6, 0, 0, 0, 0, 0, 0, 0x80, 0x3f, 0, 0, 0, 0xc0],
        &[1, 1, 0, 7, 0],
        &[3, 18, 0, 4, 9, 32, 1, 51],
        &[1, 0, 0xac, 2, 3, 2, 3, 0, 1, 0, 2, 1, 3, 1, 0],
    ];
    assert_eq!(encode(&chunk), seal(&body.concat()));
    check_round_trip(&chunk);
}

#[test]
fn source_is_never_taken_for_bytecode() {
    let texts: [&[u8]; _] =
        [b"", b"\t", b"\tprint(1)", b"\n\nx()", b"\r\n", b"\x0b\x0c", b"do end", b"\xef\xbb\xbfx()", b"\n\0x\0"];
    for text in texts {
        assert!(!is_bytecode(text) && !is_luau_bytecode(text), "{}", text.escape_ascii());
    }
    let stored = encode(&everything());
    assert!(is_bytecode(&stored) && !is_luau_bytecode(&stored));
}

#[test]
fn foreign_data_is_named() {
    for luau in [[3, 0, 1], [6, 3, 0], [9, 3, 2], [10, 1, 0], [14, 3, 0], [100, 3, 0], [200, 3, 0]] {
        assert_eq!(decode(&luau), Err(Error::LuauBytecode));
    }
    assert!(Error::LuauBytecode.to_string().ends_with("recompile it from source"));
    for other in [&b"\tprint(1)"[..], b"\x1bLuaT\0", b"\x1bLJ\x02", b"\x7fELF", b"\0:1: Expected identifier"] {
        assert_eq!(decode(other), Err(Error::NotBytecode));
    }
}

#[test]
fn a_newer_version_is_named_whatever_follows() {
    assert!(is_bytecode(b"\x01Luwu\x02"));
    assert_eq!(decode(b"\x01Luwu\x02"), Err(Error::NewerVersion(2)));
    assert!(matches!(decode(b"\x01Luwu\0"), Err(Error::Malformed { offset: 5, .. })));
}

#[test]
fn extra_data_is_refused() {
    assert_eq!(decode(&[encode(&everything()), b"\n".to_vec()].concat()), Err(Error::TrailingData));
    let padded = seal(&[body_of(&everything()), vec![0]].concat());
    assert!(matches!(decode(&padded), Err(Error::Malformed { reason: "data follows the last function", .. })));
}

#[test]
fn a_malformed_body_is_named() {
    // No flags, exports or strings, then the fixed fields of one function.
    let in_function = |rest: &[u8]| [&[0, 0, 0, 1, 0, 0, 0, 1], rest].concat();
    let in_code = |instruction: &[u8]| in_function(&[&[0, 0, 0, 1], instruction].concat());
    for (body, expected) in [
        (vec![0], "the body ends too soon"),
        (vec![0, 2], "a boolean is neither 0 nor 1"),
        (vec![1, 1, 0xff], "a flag's name is not UTF-8"),
        (vec![0, 0, 1, 2, b'x'], "a length exceeds the data"),
        ([&[0, 0, 0][..], &[0xff; 9], &[1]].concat(), "a length exceeds the data"),
        ([&[0xff; 9][..], &[2]].concat(), "a number has more than 64 bits"),
        (vec![0x80; 11], "a number has more than 64 bits"),
        (in_function(&[1, 4, 0]), "unknown kind of capture"),
        (in_function(&[0, 1, 8]), "unknown kind of constant"),
        (in_code(&[Close as u8, 0x80, 0x80, 0x80, 0x80, 0x10]), "a number is out of range"),
        (in_code(&[SetField as u8, 0x80, 4]), "a number is out of range"),
        (in_code(&[SetField as u8, 0xff, 0xff, 0xff, 0xff, 0x1f]), "a number is out of range"),
    ] {
        let result = decode(&seal(&body));
        assert!(matches!(result, Err(Error::Malformed { reason, .. }) if reason == expected), "{body:?}: {result:?}");
    }
    let opcode = Op::ALL.len() as u8;
    assert_eq!(decode(&seal(&in_code(&[opcode]))), Err(Error::UnknownOpcode(opcode)));
}
