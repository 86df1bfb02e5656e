//! `const`, and the syntax and code that flags turn on.

use luwu_compiler::Options;
use luwu_fflags::{Flag, Flags};

use crate::{check, check_with, compile, compile_with, error, listing, main_function, options};

#[test]
fn flagged_syntax_needs_its_flag_and_records_it() {
    for (source, flag, culprit) in [
        ("return 1i", Flag::LuauIntegerType2, "1i"),
        ("export const x = 1", Flag::LuauExportValueSyntax, "export"),
        ("function f(x = 1) end", Flag::LuwuDefaultArguments, "="),
    ] {
        assert_eq!(compile(source).required_flags, [flag.name()]);
        let off = Options { flags: Flags::command_line().with(flag, false), ..options(1) };
        let error = luwu_compiler::compile(source.as_bytes(), &off).unwrap_err();
        assert!(error.message.contains(flag.name()), "{error}");
        assert_eq!(&source[error.span], culprit);
    }
    assert!(compile("export type T = number const x = 1 return f(x)").required_flags.is_empty());
}

#[test]
fn contextual_keywords_are_still_names() {
    let chunk = compile("const = 1 export() type.x = 1 continue += 1 const const = const");
    let mut names: Vec<_> = chunk.strings.iter().map(|name| str::from_utf8(name).unwrap()).collect();
    names.sort_unstable();
    assert_eq!(names, ["const", "continue", "export", "type", "x"]);
}

#[test]
fn a_const_cannot_be_assigned_in_any_way() {
    for assignment in ["x = 1", "y, x = 1, 2", "x += 1", "function x() end", "return function() x = 1 end"] {
        for declaration in ["const x = 0", "const function x() end"] {
            let message = error(format!("{declaration} {assignment}")).message;
            assert_eq!(message, "Variable 'x' is constant and may not be reassigned");
        }
    }
}

#[test]
fn a_default_replaces_only_nil_and_cannot_see_the_parameters() {
    let chunk = compile("function f(a, b = a) return b end");
    assert_eq!(listing(&chunk, &chunk.functions[0]), "JumpUnlessEq r1 nil @2; GetGlobal r1 'a'; Return r1 1");
    assert_eq!(error("function f(a = ..., ...) end").message, "Cannot use '...' outside of a vararg function");
}

#[test]
fn exports_live_in_a_table_that_is_returned_frozen() {
    let chunk = compile("export local n = 0 export function add() n += 1 end");
    assert!(chunk.uses_export);
    assert_eq!(
        listing(&chunk, main_function(&chunk)),
        "NewTable r0 0 2; Load r1 0; SetField r1 r0 'n'; Closure r1 0; SetField r1 r0 'add'; Freeze r0; Return r0 1",
    );
    assert_eq!(
        listing(&chunk, &chunk.functions[0]),
        "GetUpvalue r0 0; GetField r1 r0 'n'; Add r1 r1 1; SetField r1 r0 'n'; Return r0 0",
    );
}

#[test]
fn a_module_of_types_returns_an_empty_table_unless_it_returns_something() {
    let chunk = compile("export type T = number");
    assert_eq!(listing(&chunk, main_function(&chunk)), "NewTable r0 0 0; Freeze r0; Return r0 1");
    assert!(!compile("export type T = number return 1").uses_export);
}

#[test]
fn tail_calls_need_their_flag() {
    let on = Options { flags: Flags::command_line().with(Flag::LuaTailCalls, true), ..options(1) };
    check_with(&on, "return a(b)", "Move r3 r0; Move r4 r1; TailCall r3 1; Return r3 *");
    check_with(&on, "return a:f(...)", "Varargs r5 *; Method r3 r0 'f'; TailCall r3 *; Return r3 *");
    check_with(&on, "return (a())", "Move r3 r0; Call r3 0 1; Return r3 1");
    check_with(&on, "return ...", "Varargs r3 *; Return r3 *");
    check("return a(b)", "Move r3 r0; Move r4 r1; Call r3 1 *; Return r3 *");

    assert_eq!(compile_with("return f()", &on).required_flags, ["LuaTailCalls"]);
    assert!(compile_with("return 1, f()", &on).required_flags.is_empty());
}
