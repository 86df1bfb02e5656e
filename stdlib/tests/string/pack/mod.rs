//! `string.pack`, `string.unpack` and `string.packsize` under `LuaStringPack`, and beside a VM without it.
//!
//! `golden.txt` is what Lua 5.5 makes of `cases.lua`. `regenerate.sh` captures it again.

use luwu_fflags::{Flag, Flags};

use crate::State;

fn state(is_lua: bool) -> State {
    State::new(Flags::embedded().with(Flag::LuaStringPack, is_lua))
}

#[test]
fn agrees_with_lua_5_5() {
    let (actual, golden) = (state(true).run(include_str!("cases.lua")).unwrap(), include_str!("golden.txt"));
    for (actual, golden) in actual.lines().zip(golden.lines()) {
        assert_eq!(actual, golden);
    }
    assert_eq!(actual.lines().count(), golden.lines().count());
}

#[test]
fn random_formats_round_trip_in_both_dialects() {
    for (seed, is_lua) in [(1, true), (2, true), (3, false)] {
        let source = format!("return (function(...) {} end)({seed}, {is_lua})", include_str!("round_trip.luau"));
        let values: usize = state(is_lua).run(&source).unwrap().parse().unwrap();
        assert!(values > 5000, "only {values} values were tried");
    }
}

#[test]
fn two_states_keep_their_own_dialects() {
    let (mut luau, mut lua) = (state(false), state(true));
    for (expression, in_luau, in_lua) in [
        ("string.packsize('j J T')", "12", "24"),
        ("#string.pack('s', 'abc')", "7", "11"),
        ("type(string.unpack('i6', '12345678'))", "number", "number"),
        ("type(string.unpack('i7', '12345678'))", "number", "integer"),
        ("string.unpack('<l', '\\1\\0\\0\\0\\0\\0\\32\\0')", "9007199254740992", "9007199254740993"),
        ("string.unpack('L', string.rep('\\255', 8))", "18446744073709552000", "-1"),
        ("type(select(2, string.unpack('l', '12345678')))", "number", "number"),
        ("string.pack('B', 65i)", "#2 to 'pack' (number expected, got integer)", "A"),
        ("string.pack('B', 65.5)", "A", "#2 to 'pack' (number has no integer representation)"),
        (
            "string.pack('d', 1i)",
            "#2 to 'pack' (number expected, got integer)",
            "#2 to 'pack' (number expected, got integer)",
        ),
        (
            "string.packsize('c1073741824 x')",
            "#1 to 'packsize' (format result too large)",
            "#1 to 'packsize' (format result too large)",
        ),
        ("string.packsize('c1073741825')", "size specifier is too large", "size specifier is too large"),
    ] {
        for (state, expected) in [(&mut luau, in_luau), (&mut lua, in_lua)] {
            let (Ok(text) | Err(text)) = state.run(&format!("return {expression}"));
            assert_eq!(text.replace("script:1: ", "").replace("invalid argument ", ""), expected, "{expression}");
        }
    }
}
