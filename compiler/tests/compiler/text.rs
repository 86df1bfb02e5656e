//! Literals, the joining of strings, and files as people save them.

use crate::{check, compile, error, listing, main_function};

#[track_caller]
fn check_literal(literal: impl AsRef<[u8]>, expected: &str) {
    let chunk = compile([b"return ", literal.as_ref()].concat());
    assert_eq!(listing(&chunk, main_function(&chunk)), format!("Load r0 {expected}; Return r0 1"));
}

#[test]
fn numbers_have_every_form() {
    for literal in ["250", "2_5_0", "250.", ".25e3", "2500E-1", "0xFa", "0X_fa", "0b1111_1010"] {
        check_literal(literal, "250");
    }
    check_literal("1e999", "inf");
    check_literal("9007199254740993", "9007199254740992");
    check_literal("0x1ffffffffffffffff", "18446744073709552000");
    check_literal("9_223_372_036_854_775_807i", "9223372036854775807i");
    check_literal("0xffffffffffffffffi", "-1i");
    check_literal("0b11i", "3i");
}

#[test]
fn strings_have_every_escape() {
    check_literal(r#""\a\b\f\n\r\t\v\\\"\q""#, r#"'\x07\x08\x0c\n\r\t\x0b\\\"q'"#);
    check_literal(r"'\0\65\0659\255\x41'", r"'\x00AA9\xffA'");
    check_literal(r"'\u{41}\u{e9}\u{D800}\u{10FFFF}'", r"'A\xc3\xa9\xed\xa0\x80\xf4\x8f\xbf\xbf'");
    check_literal("'a\\z \n\t b\\\nc'", r"'ab\nc'");
    check_literal(r"`\{\u{7d}\``", "'{}`'");
    check_literal("[==[\n]]\\n]=]\n]==]", r"']]\\n]=]\n'");
}

#[test]
fn bytes_that_are_not_utf8_pass_through() {
    check_literal(b"'caf\xe9' -- na\xefve", r"'caf\xe9'");
}

#[test]
fn crlf_compiles_as_lf_does() {
    let source = "--!optimize 2\nlocal s = [[\na\nb]] -- note\nreturn s,\n'c\\\nd', f(\n)\n";
    assert_eq!(compile(source.replace('\n', "\r\n")), compile(source));
}

#[test]
fn a_byte_order_mark_and_a_shebang_are_skipped() {
    let expected = compile("\n--!native\nreturn x");
    assert_eq!(compile("#!/usr/bin/env luwu\n--!native\nreturn x"), expected);
    assert_eq!(compile("\u{feff}#!luwu\n--!native\nreturn x"), expected);

    let error = error("\u{feff}(a $");
    assert_eq!(error.message, "Expected ')' (to close '(' at column 1), got '$'");
    assert_eq!((error.span, error.column), (6..7, 4));
}

#[test]
fn a_chain_is_one_concat() {
    check("a = b .. c .. 'x' .. 'y'", "Move r3 r1; Move r4 r2; Load r5 'xy'; Concat r0 r3 r5");
}

#[test]
fn interpolation_takes_only_the_pieces_that_it_needs() {
    check("a = `{b}`", "Move r3 r1; Interpolate r0 r3 r3");
    check("a = `{b}{''}{c} of {10}!`", "Move r3 r1; Move r4 r2; Load r5 ' of 10!'; Interpolate r0 r3 r5");
    check("a = `{true}, {-0}`", "Load r0 'true, -0'");
    check("a = `{0.1}`", "Load r3 0.1; Interpolate r0 r3 r3");
}
