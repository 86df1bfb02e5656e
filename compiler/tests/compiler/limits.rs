//! Programs at and beyond the limits. Each runs on a small stack.

use luwu_bytecode::Op;

use crate::{compile, compile_with, error, main_function, options};

fn on_a_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(256 << 10).spawn(test).unwrap().join().unwrap();
}

/// `pattern` `count` times, with each `#` in it replaced by a counter.
fn numbered(pattern: &str, count: usize) -> String {
    (0..count).map(|index| pattern.replace('#', &index.to_string())).collect()
}

/// The start of a program, what opens a level, the middle, what closes a level, and how deep Luau parses it.
const NESTINGS: &[(&str, &str, &str, &str, usize)] = &[
    ("", "do ", "", "end ", 1000),
    ("", "while x do ", "", "end ", 999),
    ("", "repeat ", "", "until x ", 999),
    ("", "local function f() ", "", "end ", 1000),
    ("", "return function() ", "", "end ", 500),
    ("if x then ", "elseif x then ", "end", "", 998),
    ("return ", "(", "x", ")", 998),
    ("return ", "not ", "x", "", 998),
    ("return ", "x and (", "x", ")", 499),
    ("return ", "if x then 1 else ", "x", "", 998),
    ("return x", " + x", "", "", 998),
    ("return x", " or x", "", "", 998),
    ("return x", ".y", "", "", 998),
    ("return x", "()", "", "", 998),
    ("return x", ":y()", "", "", 998),
    ("return ", "1 ^ ", "1", "", 998),
    ("function x", ".y", "() end", "", 999),
    ("type T = ", "{", "T", "}", 499),
    ("type T = ", "T<", "T", ">", 998),
    ("type T = ", "() -> ", "T", "", 498),
];

#[test]
fn nesting_compiles_as_deep_as_in_luau() {
    on_a_small_stack(|| {
        for &(start, open, middle, close, most) in NESTINGS {
            let nested = |depth: usize| [start, &open.repeat(depth), middle, &close.repeat(depth)].concat();
            // The shallow ones are compiled on this stack.
            for depth in (1..60).chain([most]) {
                compile(nested(depth));
            }
            for depth in [most + 1, 200_000] {
                let message = error(nested(depth)).message;
                assert!(message.starts_with("Exceeded allowed recursion depth; simplify your"), "{open}: {message}");
            }
        }
    });
}

#[test]
fn nesting_that_takes_registers_compiles_while_they_last() {
    on_a_small_stack(|| {
        for (open, close) in [("f(", ")"), ("type(", ")"), ("{", "}"), ("{ a = ", "}"), ("x[", "]"), ("x .. ", "")] {
            let nested = |depth: usize| format!("return {}x{}", open.repeat(depth), close.repeat(depth));
            (1..60).chain([253]).for_each(|depth| drop(compile(nested(depth))));
            assert!(error(nested(300)).message.starts_with("Out of registers when trying to allocate"), "{open}");
        }
    });
}

#[test]
fn chains_of_chains_cannot_outgrow_the_stack() {
    on_a_small_stack(|| {
        let chains =
            |count: usize| format!("return {}x{}", "(".repeat(count), (" + x".repeat(400) + ")").repeat(count));
        compile(chains(10));
        assert!(error(chains(400)).message.starts_with("Exceeded allowed recursion depth"));
    });
}

#[test]
fn locals_and_upvalues_stop_at_200() {
    compile(numbered("local v# = x\n", 200));
    let locals = error(numbered("local v# = x\n", 201));
    assert_eq!(locals.to_string(), "201: Out of local registers when trying to allocate v200: exceeded limit 200");
    compile(numbered("local v# = #\n", 1000));

    let using = |count: usize| {
        let (outer, inner) = (numbered("local v# = x ", 150), numbered("local w# = x ", 150));
        let (first, second) = (numbered("f(v#) ", 150), numbered("f(w#) ", count - 150));
        format!("{outer} function g() {inner} return function() {first} {second} end end")
    };
    compile(using(200));
    assert_eq!(error(using(201)).message, "Out of upvalue registers when trying to allocate w50: exceeded limit 200");
}

#[test]
fn lists_stop_where_registers_do() {
    compile(format!("f({}x)", "x, ".repeat(253)));
    let message = error(format!("f({}x)", "x, ".repeat(254))).message;
    assert_eq!(message, "Out of registers when trying to allocate 256 registers: exceeded limit 255");

    compile(format!("return {}x", "x, ".repeat(253)));
    let message = error(format!("return {}x", "x, ".repeat(254))).message;
    assert_eq!(message, "Exceeded return count limit; simplify the code to compile");
    let message = error(format!("{}x = f()", "x, ".repeat(254))).message;
    assert_eq!(message, "Exceeded result count limit; simplify the code to compile");
}

#[test]
fn code_spares_registers_when_it_must() {
    let record = format!("{{ {} inner = ", numbered("f# = x, ", 15));
    let chunk = compile(format!("return {}x{}", record.repeat(100), "}".repeat(100)));
    assert_eq!(main_function(&chunk).registers, 101);

    let chunk = compile(format!("return `{}`", "text {x}".repeat(253)));
    assert_eq!(main_function(&chunk).code.iter().filter(|it| it.op == Op::Interpolate).count(), 2 * 253 - 1);
}

#[test]
fn running_out_of_registers_deep_in_functions_is_reported_at_once() {
    let source = format!("{} f({}x) {}", "function f() ".repeat(100), "x, ".repeat(300), "end ".repeat(100));
    assert!(error(source).message.starts_with("Out of registers"));
}

/// Any of these would take minutes if time grew with the square of the size.
#[test]
fn large_programs_compile() {
    const COUNT: usize = 100_000;
    for source in [
        numbered("g# = #.5 ", COUNT),
        numbered("function f#() return # end ", COUNT),
        format!("return {{ {} }}", numbered("k# = 's#', ", COUNT)),
        format!("local a = x while a do {} end", "if a then continue end a = a.b ".repeat(COUNT)),
        format!("local a {}a = {}1", "a, ".repeat(COUNT), "1, ".repeat(COUNT)),
        format!("type T = A{} -- ]{}", "?".repeat(COUNT), "=".repeat(COUNT)),
        "while true do break end ".repeat(COUNT),
    ] {
        assert!(!main_function(&compile_with(source, &options(2))).code.is_empty());
    }
}

#[test]
fn folding_does_not_make_huge_strings() {
    let doubling: String = (0..40).map(|index| format!("local s{} = s{index} .. s{index} ", index + 1)).collect();
    let chunk = compile(format!("local s0 = 'x' {doubling} return s40"));
    assert_eq!(chunk.strings.iter().map(|string| string.len()).max(), Some(4096));
}
