//! Folding and propagation.

use luwu_compiler::{HostConstant, LibraryConstants, Options};

use crate::{check, check_with, options};

#[track_caller]
fn check_value(expression: &str, expected: &str) {
    check(&format!("a = {expression}"), &format!("Load r0 {expected}"));
}

#[test]
fn operators_fold_as_they_run() {
    check_value("-7 % 3", "2");
    check_value("5 % (1 / 0)", "NaN");
    check_value("-7 // 2", "-4");
    check_value("-2 ^ 2", "-4");
    check_value("2 ^ 3 ^ 2", "512");
    check_value("0 * -1", "-0");
    check_value("0 / 0 == 0 / 0", "false");
    check_value("1i == 1", "false");
    check_value("#('a' .. `{'b'}c`)", "3");
    check_value("nil and b or 1 < 2", "true");
    check_value("if 0 then 'yes' else b", "'yes'");
}

#[test]
fn what_would_fail_is_left_to_fail() {
    check("a = 1 + nil", "Add r0 1 nil");
    check("a = 1 < 'x'", "Load r0 true; JumpIfLt 1 'x' @3; Load r0 false");
    check("a = -(1i)", "Load r3 1i; Negate r0 r3");
}

#[test]
fn the_library_is_never_folded() {
    check_with(&options(2), "a = math.pi", "GetGlobal r3 'math'; GetField r0 r3 'pi'");
    check_with(&options(2), "type(1)", "GetGlobal r3 'type'; Load r4 1; CallBuiltin r3 1 0");
}

#[test]
fn locals_that_are_never_assigned_are_propagated() {
    check("local k, unset = 2 a = b * k a = unset", "Mul r0 r1 2; Load r0 nil");
    check("local k = 2 a = b * k k = 3", "Load r3 2; Mul r0 r1 r3; Load r3 3");
    check("local same = b a = same + c", "Add r0 r1 r2");
    check("local key = 'x' a = b[key]", "GetField r0 r1 'x'");
}

#[test]
fn a_table_is_propagated_only_if_nothing_can_change_it() {
    let made = "NewRecord r3 0 {'x'=1}";
    check("local t = { x = 1 } a = t.x", &format!("{made}; Load r0 1"));
    check("local t = { x = 1 } g = t a = t.x", &format!("{made}; SetGlobal r3 'g'; GetField r0 r3 'x'"));
    check("local t = { x = 1 } t[b] = 2 a = t.x", &format!("{made}; SetIndex 2 r3 r1; GetField r0 r3 'x'"));
}

#[test]
fn level_0_computes_at_run_time() {
    check_with(&options(0), "local k = 2 a = k + 1", "Load r3 2; Add r0 r3 1");
    check_with(&options(0), "a = -1i", "Load r0 -1i");
}

#[test]
fn a_special_exponent_is_a_constant_operand_at_every_level_or_at_none() {
    check_with(&options(0), "local k = 3 a = b ^ k", "Load r3 3; Pow r0 r1 3");
    check_with(&options(2), "for i = 3, 3 do a = b ^ i end", "Load r3 3; Pow r0 r1 r3");
    // `sqrt` gives -0 here, and `pow` gives 0.
    check("a = (-0) ^ 0.5", "Load r3 0.5; Pow r0 -0 r3");
}

#[test]
fn hot_comments_choose_the_level() {
    let unrolls = |header: &str| {
        let chunk = crate::compile(format!("{header}\nfor i = 1, 2 do g = i end"));
        !crate::listing(&chunk, crate::main_function(&chunk)).contains("ForLoop")
    };
    assert!(unrolls("-- title\n--!optimize 2"));
    assert!(unrolls("--!native  "));
    assert!(unrolls("@native function f() end"));
    assert!(!unrolls("--!native\n--!optimize 1"));
    assert!(!unrolls("local x --!optimize 2"));
}

#[test]
fn what_the_host_declares_is_folded_at_level_2() {
    let constants =
        LibraryConstants::new(["V"], |_, name| (name == "up").then_some(HostConstant::Vector([0., 1., 0.])));
    let host = Options { vector_constructor: Some("V.new".into()), library_constants: Some(constants), ..options(2) };
    check_with(&host, "return V.new(1, 2) * 2 + V.up", "Load r3 [2.0, 5.0, 0.0]; Return r3 1");
    check_with(&host, "return V.new(1, 2, 3)", "Load r3 [1.0, 2.0, 3.0]; Return r3 1");
    check_with(&host, "a = V.up.Y", "Load r0 1");
    check_with(&host, "V.new(a)", "GetGlobal r3 'V'; GetField r3 r3 'new'; Move r4 r0; CallBuiltin r3 1 0");

    let unfolded = "GetGlobal r3 'V'; GetField r0 r3 'up'";
    check_with(&host, "a = V.up V = b", &format!("{unfolded}; SetGlobal r1 'V'"));
    check_with(&host, "a = V.up b = getfenv", &format!("{unfolded}; GetGlobal r1 'getfenv'"));
    check_with(&Options { optimization_level: 1, ..host }, "a = V.up", unfolded);
}
