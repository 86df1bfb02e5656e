//! What closures capture, when cells are closed, and which closures are shared.

use luwu_bytecode::{Capture, Op};
use luwu_compiler::Options;

use crate::{check, compile, compile_with, main_function, options};

/// Checks whether the innermost function is shared, which must not depend on any level.
#[track_caller]
fn check_shared(source: &str, expected: bool) {
    for (level, debug_level) in [(0, 1), (1, 1), (1, 2), (2, 1)] {
        let chunk = compile_with(source, &Options { debug_level, ..options(level) });
        let mut code = chunk.functions.iter().flat_map(|function| &function.code);
        let maker = code.find(|it| matches!(it.op, Op::Closure | Op::SharedClosure) && it.b == 0).unwrap();
        assert_eq!(maker.op == Op::SharedClosure, expected, "-O{level} -g{debug_level}: {source}");
    }
}

#[test]
fn closures_are_shared_where_luau_shares_them() {
    check_shared("return function() end", true);
    check_shared("local t = {} return function() return t end", true);
    check_shared("local t = {} t = {} return function() return t end", false);
    check_shared("for _, t in x do f(function() return t end) end", false);
    check_shared("return function(t) return function() return t end end", false);
    check_shared("return function() local function f() return f end end", true);
    check_shared("return function() local function f() return function() return f end end end", false);
    check_shared("setfenv(function() end, {})", false);
}

#[test]
fn constants_and_dead_code_do_not_keep_a_closure_from_being_shared() {
    check_shared("return function() local k = 1 + 1 return function() return k end end", true);
    check_shared("return function() local k = { x = 1 } return function() return k.x end end", true);
    check_shared("local n, debug = 0, false return function() if debug then n += 1 end end", true);
}

#[test]
fn only_assigned_variables_are_cells() {
    let chunk = compile("local a, b = ... local function f() return function() b = a + f end end");
    assert_eq!(chunk.functions[0].captures, [Capture::OuterCell(0), Capture::OuterValue(1), Capture::OuterValue(2)]);
    assert_eq!(chunk.functions[1].captures, [Capture::Cell(1), Capture::Value(0), Capture::Value(2)]);
}

#[test]
fn cells_are_closed_on_every_way_out() {
    check(
        "while a do local n = 0; g = function() n += 1 end; if b then break elseif c then continue end end",
        "JumpUnless r0 @12; Load r3 0; Closure r4 0; SetGlobal r4 'g'; JumpUnless r1 @7; Close r3; Return r0 0; \
         JumpUnless r2 @10; Close r3; Jump @11; Close r3; JumpIf r0 @1",
    );
    check(
        "repeat local n = 0 until function() n = 1 end",
        "Load r3 0; Closure r4 0; JumpIf r4 @5; Close r3; Jump @0; Close r3",
    );
}

#[test]
fn a_cell_is_not_closed_before_it_can_be_open() {
    check(
        "if b then return 1 end return function() a = 1 end",
        "JumpUnless r1 @3; Load r3 1; Return r3 1; Closure r3 0; Close r0; Return r3 1",
    );
    check(
        "repeat if b then return 1 end g = function() a = 1 end until c",
        "JumpUnless r1 @4; Load r3 1; Close r0; Return r3 1; Closure r3 0; SetGlobal r3 'g'; JumpUnless r2 @0; \
         Close r0",
    );
}

#[test]
fn a_debugger_sees_constants_as_variables() {
    let source = "local k = 5 do local x = ... end return function() return k + 1 end";
    let chunk = compile_with(source, &Options { debug_level: 2, ..options(1) });
    let name = |id: u32| &*chunk.strings[id as usize];
    let locals = main_function(&chunk).debug.locals.iter().map(|it| (name(it.name), it.register, it.start, it.end));
    assert_eq!(locals.collect::<Vec<_>>(), [(&b"k"[..], 0, 1, 4), (b"x", 1, 2, 2)]);
    assert_eq!(name(chunk.functions[0].debug.upvalue_names[0]), b"k");
    assert!(compile(source).functions[0].captures.is_empty());
}
