//! The compiler as its users see it: source in, and a chunk, a tree or an error out.

mod calls;
mod closures;
mod constants;
mod control;
mod errors;
mod extensions;
mod limits;
mod lines;
mod tables;
mod text;
mod tree;

use luwu_bytecode::{Chunk, Constant, Function, Operand, Source};
use luwu_compiler::{Error, Options};
use luwu_fflags::Flags;

fn options(optimization_level: u8) -> Options {
    Options { optimization_level, flags: Flags::command_line(), ..Options::default() }
}

/// Compiles a program, and checks that the VM would accept the result.
#[track_caller]
fn compile_with(source: impl AsRef<[u8]>, options: &Options) -> Chunk {
    let chunk = luwu_compiler::compile(source.as_ref(), options).unwrap();
    luwu_bytecode::verify(&chunk).unwrap();
    chunk
}

#[track_caller]
fn compile(source: impl AsRef<[u8]>) -> Chunk {
    compile_with(source, &options(1))
}

#[track_caller]
fn error(source: impl AsRef<[u8]>) -> Error {
    luwu_compiler::compile(source.as_ref(), &options(1)).unwrap_err()
}

fn main_function(chunk: &Chunk) -> &Function {
    chunk.functions.last().unwrap()
}

fn show(chunk: &Chunk, constant: Constant) -> String {
    match constant {
        Constant::Nil => "nil".to_owned(),
        Constant::Boolean(boolean) => boolean.to_string(),
        Constant::Number(number) => number.to_string(),
        Constant::Integer(integer) => format!("{integer}i"),
        Constant::Vector(vector) => format!("{vector:?}"),
        Constant::String(string) => format!("'{}'", chunk.strings[string as usize].escape_ascii()),
    }
}

/// A function's code on one line, with constants and templates written out.
fn listing(chunk: &Chunk, function: &Function) -> String {
    let constant = |index: u32| show(chunk, function.constants[index as usize]);
    let operand = |(kind, value): (Operand, u32)| match (kind, Source::decode(value)) {
        (Operand::Unused, _) => String::new(),
        (Operand::Register | Operand::Source, Source::Register(_)) => format!(" r{value}"),
        (Operand::Source, Source::Constant(index)) => format!(" {}", constant(index)),
        (Operand::Constant | Operand::Name, _) => format!(" {}", constant(value)),
        (Operand::Count, _) if value == luwu_bytecode::OPEN => " *".to_owned(),
        (Operand::Target, _) => format!(" @{value}"),
        (Operand::Template, _) => {
            let fields = function.templates[value as usize].fields.iter();
            let field = |&(name, value)| format!("{}={}", show(chunk, Constant::String(name)), show(chunk, value));
            format!(" {{{}}}", fields.map(field).collect::<Vec<_>>().join(" "))
        }
        _ => format!(" {value}"),
    };
    let code = function.code.iter().map(|it| it.op.name().to_owned() + &it.operands().map(operand).concat());
    code.collect::<Vec<_>>().join("; ")
}

/// Checks the code of `body` in a function whose parameters `a`, `b` and `c` are in the first three registers. A last
/// `Return` of nothing is left out.
#[track_caller]
fn check_with(options: &Options, body: &str, expected: &str) {
    let chunk = compile_with(format!("return function(a, b, c, ...) {body} end"), options);
    let code = listing(&chunk, &chunk.functions[chunk.functions.len() - 2]);
    assert_eq!(code.trim_end_matches("Return r0 0").trim_end_matches("; "), expected, "in `{body}`");
}

#[track_caller]
fn check(body: &str, expected: &str) {
    check_with(&options(1), body, expected);
}
