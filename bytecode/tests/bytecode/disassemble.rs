//! The text of listings.

use luwu_bytecode::Op::*;
use luwu_bytecode::{Capture, Chunk, Constant, DebugInfo, Function, Local, OPEN, Template, disassemble, verify};

use crate::sample::{RETURN, constant, function};

#[test]
fn a_listing_shows_headers_lines_labels_and_values() {
    let step = Function {
        parameters: 1,
        native_hint: true,
        constants: vec![Constant::Number(1.0), Constant::Integer(-7), Constant::Vector([1.0, 2.0, 0.5])],
        debug: DebugInfo {
            name: Some(0),
            line_defined: 2,
            lines: vec![3, 3, 4, 4, 5],
            locals: vec![Local { name: 1, register: 0, start: 0, end: 5 }],
            upvalue_names: vec![2],
        },
        ..function(
            &[Capture::Cell(0)],
            &[
                (GetCell, 1, 0, 0),
                (Add, 1, 1, constant(0)),
                (Load, 2, 2, 0),
                (JumpUnlessEq, 0, constant(1), 1),
                (Return, 1, 2, 0),
            ],
        )
    };
    let main = Function {
        is_variadic: true,
        constants: vec![Constant::String(3), Constant::String(4)],
        templates: vec![Template { fields: vec![(1, Constant::Nil), (2, Constant::Boolean(true))] }],
        ..function(
            &[],
            &[
                (NewRecord, 0, 0, 0),
                (SetField, constant(1), 0, 0),
                (Closure, 1, 0, 0),
                (Call, 1, 0, OPEN),
                (Close, 0, 0, 0),
                (Return, 1, OPEN, 0),
            ],
        )
    };
    let chunk = Chunk {
        required_flags: vec!["LuauIntegerType2".to_owned()],
        uses_export: true,
        strings: [&b"step"[..], b"x", b"total", b"a\n\"\xff", &[b'z'; 1000]].map(Box::from).to_vec(),
        functions: vec![step, main],
    };
    let expected = r#"requires LuauIntegerType2
exports values

function F0 "step" (line 2, parameters 1, registers 8, native)
  upvalue U0 "total": reference to outer R0
  local R0 "x": 0..5
     0  [3]     GetCell         R1, U0
L1:
     1  [3]     Add             R1, R1, 1.0
     2  [4]     Load            R2, vector(1.0, 2.0, 0.5)
     3  [4]     JumpUnlessEq    R0, -7i, L1
     4  [5]     Return          R1, 2

main function F1 (line 0, parameters 0, registers 8, variadic)
  template T0: {"x" = nil, "total" = true}
     0          NewRecord       R0, 0, T0
     1          SetField        "zzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzz"... (1000 bytes), R0, "a\n\"\xff"
     2          Closure         R1, F0
     3          Call            R1, 0, open
     4          Close           R0
     5          Return          R1, open
"#;
    assert_eq!(verify(&chunk), Ok(()));
    assert_eq!(disassemble(&chunk), expected);
}

#[test]
fn an_index_that_leads_nowhere_is_marked() {
    let rows =
        [(Load, 200, 1, 5), (GetGlobal, 0, 0, 0), (GetCell, 0, 0, 0), (Closure, 0, 9, 0), (Jump, 0, 0, 7), RETURN];
    let main = Function {
        constants: vec![Constant::String(4)],
        debug: DebugInfo { name: Some(8), lines: vec![1], ..DebugInfo::default() },
        ..function(&[], &rows)
    };
    let expected = "\
main function F0 S8? (line 0, parameters 0, registers 8)
     0  [1]     Load            R200?, K1?, 5?
     1          GetGlobal       R0, S4?
     2          GetCell         R0, U0?
     3          Closure         R0, F9?
     4          Jump            L7?
     5          Return          R0, 0
";
    assert_eq!(disassemble(&Chunk { functions: vec![main], ..Chunk::default() }), expected);
}
