//! What tracebacks and run-time errors will say about the source.

use luwu_bytecode::Op;
use luwu_compiler::Options;

use crate::{compile, compile_with, main_function, options};

/// Checks the line of each `op`, at every level. The locals `a` and `b` and the constant `k` are declared.
#[track_caller]
fn check(source: &str, op: Op, expected: &[u32]) {
    for level in 0..=2 {
        let chunk = compile_with(format!("local a, b = ... local k = 2 {source}"), &options(level));
        let main = main_function(&chunk);
        let lines = main.code.iter().zip(&main.debug.lines).filter(|(instruction, _)| instruction.op == op);
        assert_eq!(lines.map(|(_, &line)| line).collect::<Vec<_>>(), expected, "-O{level}: {source}");
    }
}

#[test]
fn a_call_is_on_the_line_where_its_callee_ends() {
    check("f(\ng(),\n1\n)", Op::Call, &[2, 1]);
    check("a\n.b\n.c(\n)", Op::Call, &[3]);
    check("a\n:f(\n1)\n:g()", Op::Method, &[2, 4]);
    check("math\n.abs(\n#a)", Op::CallBuiltin, &[1]);
}

#[test]
fn a_field_is_on_the_line_of_its_name_unless_it_is_imported_or_assigned() {
    check("return a\n.x\n.y", Op::GetField, &[2, 3]);
    check("return g\n.x\n.y\n.z", Op::GetField, &[1, 1, 4]);
    check("a\n.x =\n#b", Op::SetField, &[1]);
}

#[test]
fn an_operator_is_on_the_line_of_its_last_computed_operand() {
    check("return a +\nb", Op::Add, &[1]);
    check("return a +\nb.x", Op::Add, &[2]);
    check("return a +\nk", Op::Add, &[1]);
    check("if a <\nk then end", Op::JumpUnlessLt, &[2]);
    check("if a.x and\nb.x and\na < b then end", Op::JumpUnlessLt, &[2]);
    check("return a ..\nb ..\n'x' ..\n'y'", Op::Concat, &[4]);
}

#[test]
fn a_loop_is_tested_on_its_own_line() {
    check("\nwhile a < b do\nf()\nend", Op::JumpIfLt, &[2]);
    check("for i = 1,\na,\n1 do end", Op::ForPrepare, &[3]);
    check("for x in\na do\nend", Op::IterateLoop, &[1]);
}

#[test]
fn functions_have_the_names_and_lines_that_luau_gives_them() {
    let chunk = compile(
        "local function one() end\nfunction a.b:two() end\nlocal x = function() end\nx = { four = function() end }\n\
         @native\nfunction five() end",
    );
    let described = chunk.functions.iter().map(|function| {
        let name = function.debug.name.map(|name| str::from_utf8(&chunk.strings[name as usize]).unwrap());
        (name.unwrap_or("?"), function.debug.line_defined, function.native_hint)
    });
    let expected =
        [("one", 1, false), ("two", 2, false), ("?", 3, false), ("four", 4, false), ("five", 5, true), ("?", 1, false)];
    assert_eq!(described.collect::<Vec<_>>(), expected);
}

#[test]
fn debug_level_0_keeps_no_names_or_lines() {
    let chunk = compile_with("local function secret() end", &Options { debug_level: 0, ..options(1) });
    assert!(chunk.strings.is_empty());
    assert!(chunk.functions.iter().all(|function| function.debug.lines.is_empty()));
}
