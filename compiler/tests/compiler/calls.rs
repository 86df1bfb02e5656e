//! The layout of calls, which the VM's loader fuses.

use luwu_compiler::Options;

use crate::{check, check_with, options};

#[test]
fn a_builtin_is_loaded_between_its_computed_and_its_simple_arguments() {
    check(
        "a = math.clamp(b, c + 1, 9)",
        "Add r5 r2 1; GetGlobal r3 'math'; GetField r3 r3 'clamp'; Move r4 r1; Load r6 9; CallBuiltin r3 3 1; \
         Move r0 r3",
    );
}

#[test]
fn a_builtin_keeps_its_layout_with_an_open_list() {
    check("return select(a, ...)", "Varargs r5 *; GetGlobal r3 'select'; Move r4 r0; CallBuiltin r3 * *; Return r3 *");
}

#[test]
fn builtins_are_found_through_locals() {
    check(
        "local math = math; local abs = math.abs; abs(a); math.abs(a)",
        "GetGlobal r3 'math'; GetField r4 r3 'abs'; Move r5 r4; Move r6 r0; CallBuiltin r5 1 0; \
         Move r5 r3; GetField r5 r5 'abs'; Move r6 r0; CallBuiltin r5 1 0",
    );
}

#[test]
fn a_global_that_may_change_is_not_a_builtin() {
    let plain = "GetGlobal r3 'type'; Length r4 r0; Call r3 1 0";
    check("type(#a); type = b", &format!("{plain}; SetGlobal r1 'type'"));
    check_with(&Options { mutable_globals: vec!["type".into()], ..options(1) }, "type(#a)", plain);
    check_with(&Options { disabled_builtins: vec!["type".into()], ..options(1) }, "type(#a)", plain);
}

#[test]
fn level_0_has_the_same_order_of_evaluation() {
    check_with(&options(0), "type(#a)", "Length r4 r0; GetGlobal r3 'type'; CallBuiltin r3 1 0");
}

#[test]
fn a_builtin_result_that_is_still_needed_is_not_given_away_to_a_move() {
    check(
        "local x = type(a); b = x; return x",
        "GetGlobal r3 'type'; Move r4 r0; CallBuiltin r3 1 1; Move r3 r3; Move r1 r3; Return r3 1",
    );
}

#[test]
fn a_callee_that_cannot_change_is_loaded_late() {
    check("a(b, #c)", "Length r5 r2; Move r3 r0; Move r4 r1; Call r3 2 0");
    check("a(b, #c); a = nil", "Move r3 r0; Move r4 r1; Length r5 r2; Call r3 2 0; Load r0 nil");
}

#[test]
fn an_argument_that_a_closure_assigns_is_read_when_luau_reads_it() {
    let setup = "local function f() a = 1 end";
    check(
        &format!("{setup} b(a, (f()))"),
        "Closure r3 0; Move r5 r0; Move r6 r3; Call r6 0 1; Move r4 r1; Call r4 2 0; Close r0",
    );
    check(
        &format!("{setup} rawget(a, (f()))"),
        "Closure r3 0; Move r6 r3; Call r6 0 1; Move r5 r0; GetGlobal r4 'rawget'; CallBuiltin r4 2 0; Close r0",
    );
}

#[test]
fn a_method_is_looked_up_after_its_arguments() {
    check("a:f(#b):g(...)", "Length r5 r1; Method r3 r0 'f'; Call r3 2 1; Varargs r5 *; Method r3 r3 'g'; Call r3 * 0");
}

#[test]
fn lists_are_adjusted() {
    check("local x, y, z = a()", "Move r3 r0; Call r3 0 3");
    check("local x, y = (a()); y = x", "Move r3 r0; Call r3 0 1; Load r4 nil; Move r4 r3");
    check("local x = #a, b, c()", "Length r3 r0; Move r4 r2; Call r4 0 1");
    check("return b, c", "Return r1 2");
}

#[test]
fn a_result_goes_straight_to_a_local_only_if_nothing_can_see_it_early() {
    check("c = f(a)", "GetGlobal r2 'f'; Move r3 r0; Call r2 1 1");
    check("c = f(c)", "GetGlobal r3 'f'; Move r4 r2; Call r3 1 1; Move r2 r3");
}

#[test]
fn a_multiple_assignment_waits_only_where_it_must() {
    check("a, b = b, a", "Move r3 r1; Move r1 r0; Move r0 r3");
    check("a, b = c, 1", "Move r0 r2; Load r1 1");
    check("b, a[b] = 1, 2", "Load r3 1; SetIndex 2 r0 r1; Move r1 r3");
}

#[test]
fn a_compound_assignment_evaluates_its_target_once() {
    check("a[#b] += c", "Length r3 r1; GetIndex r4 r0 r3; Add r4 r4 r2; SetIndex r4 r0 r3");
    check("a ..= b .. 'x'", "Move r3 r0; Move r4 r1; Load r5 'x'; Concat r0 r3 r5");
}
