//! Conditions and loops.

use luwu_compiler::Options;

use crate::{check, check_with, options};

#[test]
fn conditions_become_jumps() {
    check("if a > b and not c then a = 1 end", "JumpUnlessLt r1 r0 @3; JumpIf r2 @3; Load r0 1");
    check(
        "if 1 == a or #b >= #c then a = 1 end",
        "JumpIfEq r0 1 @4; Length r3 r1; Length r4 r2; JumpUnlessLe r4 r3 @5; Load r0 1",
    );
}

#[test]
fn logical_values_take_few_instructions() {
    check("a = b or 1", "Or r0 r1 1");
    check("a = if b then c else b", "And r0 r1 r2");
    check("a = a or {}", "JumpIf r0 @2; NewTable r0 0 0");
    check("a = b < c and b or c", "JumpUnlessLt r1 r2 @3; Move r0 r1; JumpIf r0 @4; Move r0 r2");
    check("a = b and #a", "Move r3 r1; JumpUnless r3 @3; Length r3 r0; Move r0 r3");
    check("return a < b", "JumpIfLt r0 r1 @3; Load r3 false; Return r3 1; Load r3 true; Return r3 1");
}

#[test]
fn dead_code_is_left_out() {
    check("if false then a = 1 elseif true then a = 2 else a = 3 end", "Load r0 2");
    check("while nil do a = 1 end if b and false then a = 2 end", "");
    check("do return a end a = 1", "Return r0 1");
}

#[test]
fn a_while_loop_is_tested_at_the_bottom() {
    check("while a < b do a += 1 end", "JumpUnlessLt r0 r1 @3; Add r0 r0 1; JumpIfLt r0 r1 @1");
    check("while true do if a then break end a = b end", "JumpIf r0 @3; Move r0 r1; Jump @0");
    check("while true do end", "Jump @0");
    check(
        "while a(function() end) do b = 1 end",
        "Jump @2; Load r1 1; SharedClosure r4 0; Move r3 r0; Call r3 1 1; JumpIf r3 @1",
    );
}

#[test]
fn a_numeric_loop_uses_its_index_as_the_variable_unless_that_is_assigned() {
    check("for i = 1, a, 1 do b = i end", "Move r3 r0; Load r5 1; ForPrepare r3 1 @5; Move r1 r5; ForLoop r3 1 @3");
    check(
        "for i = #a, #b, c do i = 0 end",
        "Length r5 r0; Length r3 r1; Move r4 r2; ForPrepare r3 0 @7; Move r6 r5; Load r6 0; ForLoop r3 0 @4",
    );
}

#[test]
fn a_generic_loop_jumps_to_its_test() {
    check(
        "for k, v in a do if v then continue end b = k end",
        "Move r3 r0; Load r4 nil; Load r5 nil; IteratePrepare r3 @6; JumpIf r7 @6; Move r1 r6; IterateLoop r3 2 @4",
    );
}

#[test]
fn level_2_unrolls_small_loops() {
    let unrolled = |body, expected| check_with(&options(2), body, expected);
    unrolled("for i = 3, 1, -2 do a[i] = i * 2 end", "SetIndex 6 r0 3; SetIndex 2 r0 1");
    unrolled("for i = 1, 2 do for j = i, 2 do a[i] = j end end", "SetIndex 1 r0 1; SetIndex 2 r0 1; SetIndex 2 r0 2");
    unrolled("for i = 1, 9 do if i == 1 then continue elseif i == 3 then break end a[i] = b end", "SetIndex r1 r0 2");
    unrolled("for i = 1, 0 do a() end", "");
}

#[test]
fn level_2_leaves_other_loops_alone() {
    for body in
        ["for i = 1, 26 do end", "for i = 1, 2 do i = 1 end", "for i = 1, 2 do local function f() return i end end"]
    {
        assert_eq!(crate::compile_with(body, &options(2)), crate::compile(body), "{body}");
    }
}

#[test]
fn coverage_counts_statements_and_then_expressions() {
    let covered = |coverage_level| Options { coverage_level, ..options(1) };
    check_with(&covered(1), "type T = number do a = #b.x end", "Coverage; GetField r3 r1 'x'; Length r0 r3");
    check_with(&covered(2), "a = #b.x", "Coverage; Coverage; Coverage; GetField r3 r1 'x'; Length r0 r3");
}
