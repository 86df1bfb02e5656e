//! Table constructors.

use crate::{check, compile, listing, main_function};

#[test]
fn a_small_record_is_made_after_its_values() {
    check(
        "return { x = #a, kind = 'point', y = b }",
        "Length r4 r0; NewRecord r3 0 {'x'=nil 'kind'='point' 'y'=nil}; SetField r4 r3 'x'; SetField r1 r3 'y'; \
         Return r3 1",
    );
    check("a = { next = a }", "Move r3 r0; NewRecord r0 0 {'next'=nil}; SetField r3 r0 'next'");
}

#[test]
fn a_small_list_is_made_after_its_values() {
    check("local t = { a, 2 }", "Move r4 r0; Load r5 2; NewTable r3 2 0; SetList r3 2 0");
}

#[test]
fn the_array_has_the_size_that_luau_gives_it() {
    check("local t = {}", "NewTable r3 0 0");
    check("local t = { a, ... }", "NewTable r3 1 0; Move r4 r0; Varargs r5 *; SetList r3 * 0");
    check("local t = { a() }", "NewTable r3 1 0; Move r4 r0; Call r4 0 *; SetList r3 * 0");
    check("local t = { [1] = a, [2] = b }", "NewTable r3 2 0; SetIndex r0 r3 1; SetIndex r1 r3 2");
    check("local t = { [1] = a, [3] = b }", "NewTable r3 0 2; SetIndex r0 r3 1; SetIndex r1 r3 3");
}

#[test]
fn mixed_keys_are_stored_in_order() {
    check(
        "local t = { a, [1] = b, c }",
        "NewTable r3 2 1; Move r4 r0; SetList r3 1 0; SetIndex r1 r3 1; Move r4 r2; SetList r3 1 1",
    );
    check("local t = { a, n = 1 }", "NewRecord r3 1 {'n'=1}; Move r4 r0; SetList r3 1 0");
    check("local t = { x = 1, x = 2 }", "NewTable r3 0 2; SetField 1 r3 'x'; SetField 2 r3 'x'");
}

#[test]
fn a_long_list_is_stored_in_batches() {
    let chunk = compile(format!("return {{ {} ... }}", "x, ".repeat(32)));
    let code = listing(&chunk, main_function(&chunk));
    let stores: Vec<_> = code.split("; ").filter(|it| it.starts_with("SetList")).collect();
    assert_eq!(stores, ["SetList r0 16 0", "SetList r0 16 16", "SetList r0 * 32"]);
}

#[test]
fn a_record_too_large_for_a_template_is_a_plain_table() {
    let templates = |count| {
        let fields: String = (0..count).map(|index| format!("f{index} = x, ")).collect();
        main_function(&compile(format!("return {{ {fields} }}"))).templates.len()
    };
    assert_eq!([templates(64), templates(65)], [1, 0]);
}
