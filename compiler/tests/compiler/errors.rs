//! Syntax errors: their text, which is Luau's, and where they point.

use crate::error;

/// Each source has the span that the error must point at between `«` and `»`.
#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for &(marked, message) in cases {
        let (before, rest) = marked.split_once('«').unwrap();
        let (culprit, after) = rest.split_once('»').unwrap();
        let error = error([before, culprit, after].concat());
        assert_eq!(error.message, message, "{marked}");
        assert_eq!(error.span, before.len()..before.len() + culprit.len(), "{marked}");
        assert_eq!(error.line as usize, before.split('\n').count(), "{marked}");
        assert_eq!(error.column as usize, before.split('\n').next_back().unwrap().len() + 1, "{marked}");
    }
}

#[test]
fn tokens() {
    check(&[
        ("x = «1.2.3»", "Malformed number"),
        ("x = «0x»", "Malformed number"),
        ("x = «1.5i»", "Malformed integer"),
        ("x = «9223372036854775808i»", "Integer overflow"),
        ("x = «'abc»\n'", "Malformed string; did you forget to finish it?"),
        (r"x = «'\256'»", "String literal contains malformed escape sequence"),
        (r"x = «'\xf'»", "String literal contains malformed escape sequence"),
        (r"x = «'\u{110000}'»", "String literal contains malformed escape sequence"),
        ("x = «--[[ y»", "Expected identifier when parsing expression, got unfinished comment"),
        ("x = «é»", "Expected identifier when parsing expression, got Unicode character U+e9"),
        ("x = «“»", "Expected identifier when parsing expression, got Unicode character U+201c (did you mean '\"'?)"),
        ("local «[[s]]»", "Expected identifier when parsing variable name, got \"s\""),
    ]);
    assert_eq!(error(b"\xe9 = 1").message, "Expected identifier when parsing expression, got invalid UTF-8 sequence");
}

#[test]
fn interpolated_strings() {
    check(&[
        ("x = «`a{»}`", "Malformed interpolated string, expected expression inside '{}'"),
        ("x = «`{{»1}}`", r"Double braces are not permitted within interpolated strings; did you mean '\{'?"),
        ("x = `{1«} a»", "Malformed interpolated string; did you forget to add a '`'?"),
        ("x = `{«1»", "Malformed interpolated string; did you forget to add a '}'?"),
        ("x = «`{»1 2}`", "Malformed interpolated string, got '2'"),
        (r"x = «`{1}\x`»", "Interpolated string literal contains malformed escape sequence"),
    ]);
}

#[test]
fn expressions() {
    check(&[
        ("x = «!»y", "Unexpected '!'; did you mean 'not'?"),
        ("x = a + 1 «!=» b", "Unexpected '!='; did you mean '~='?"),
        ("x = a «&&» b", "Unexpected '&&'; did you mean 'and'?"),
        ("f(1, «)»", "Expected expression after ',' but got ')' instead"),
        ("f(1,\n2«]»", "Expected ')' (to close '(' at line 1), got ']'"),
        (
            "x = (a «=» 1)",
            "Expected ')' (to close '(' at column 5), got '='; did you mean to use '{' when defining a table?",
        ),
        ("x = { a «b» }", "Expected ',' after table constructor element"),
        ("x = a.«end»", "Expected identifier, got 'end'"),
        ("x = «a:b» + 1", "Expected '(', '{' or <string> when parsing function call, got '+'"),
        ("x = if a then b «end»", "Expected 'else' when parsing if then else expression, got 'end'"),
        (
            "x = f\n«(»g)()",
            "Ambiguous syntax: this looks like an argument list for a function call, but could also be a start of new \
             statement; use ';' to separate statements",
        ),
    ]);
}

#[test]
fn statements() {
    check(&[
        ("«a.b» + 1", "Incomplete statement: expected assignment or a function call"),
        ("a, «f()» = 1", "Assigned expression must be a variable or a field"),
        ("return 1 «x» = 2", "Expected <eof>, got 'x'"),
        ("for a, b «=» 1, 2 do end", "Expected 'in' when parsing for loop, got '='"),
        ("while x do f(function() «break» end) end", "break statement must be inside a loop"),
        ("«continue»", "continue statement must be inside a loop"),
        ("«const a, b = 1»", "Missing initializer in const declaration"),
        (
            "function f()\n  if a then\n    g()\nend\n«»",
            "Expected 'end' (to close 'function' at line 1), got <eof>; did you forget to close 'then' at line 2?",
        ),
        (
            "repeat\nif a then continue end\nlocal b = f()\nuntil «not b»",
            "Local b used in the repeat..until condition is undefined because continue statement on line 2 jumps \
             over it",
        ),
    ]);
}

#[test]
fn exports() {
    const CONFLICT: &str = "Exporting values is not compatible with top-level return (export/return conflict)";
    check(&[
        ("do «export» local x end", "'export' may only be applied to top-level statements"),
        ("export local x export function «x»() end", "Duplicate exported identifier 'x'"),
        (
            "«export» local function f() end",
            "'export' must be followed by an identifier or 'function'; try removing 'local'",
        ),
        ("export local x «return x»", CONFLICT),
        ("if a then return end «export» local x", CONFLICT),
    ]);
}

#[test]
fn attributes() {
    check(&[
        ("«@fast» function f() end", "Invalid attribute '@fast'"),
        ("@native @[checked, «native»] function f() end", "Cannot duplicate attribute '@native'"),
        ("«@[]» function f() end", "Attribute list cannot be empty"),
        ("@native local «x»", "Expected 'function' after local declaration with attribute, but got 'x' instead"),
        ("@[deprecated«(x)»] function f() end", "Only literals can be passed as arguments for attributes"),
        ("@[deprecated { use = «1» }] function f() end", "Only constant string allowed as value for 'use'"),
    ]);
}

#[test]
fn types() {
    check(&[
        ("local x:«\n=» 1", "Expected type, got '='"),
        ("type T = «A & B?»", "Mixing union and intersection types is not allowed; consider wrapping in parentheses."),
        ("type T = «()»", "Expected '->' after '()' when parsing function type; did you mean 'nil'?"),
        ("type T = (A)«:» B", "Return types in function type annotations are written after '->' instead of ':'"),
        ("type T = { [A]: B, «[C]: D» }", "Cannot have more than one table indexer"),
        ("type T<A..., B«>» = A", "Generic types come before generic type packs"),
        ("type T<A = B, C«>» = A", "Expected default type after type name"),
        ("type T<A... = «B»> = A", "Expected type pack after '=', got type"),
        ("function f() «->» A end", "Function return type annotations are written after ':' instead of '->'"),
        ("local x type function f() return x «end»", "Type function cannot reference outer local 'x'"),
    ]);
}

#[test]
fn only_a_source_that_could_go_on_is_incomplete() {
    for source in ["if a then", "f(1,", "x =", "x = {", "x = [[a", "--[[", "x = 'a\\\n", "x = `{a", "a:b", "local x:"] {
        assert!(error(source).is_incomplete(), "{source}");
    }
    for source in ["end", "x = 'a", "x = )", "break", "x = 1x", "const x", "if a then ) "] {
        assert!(!error(source).is_incomplete(), "{source}");
    }
}
