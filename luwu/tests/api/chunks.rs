//! Building a VM, and loading code into it.

use luwu::{ChunkMode, Error, Flag, Luwu, Result, Value};

use crate::{message, stressed};

#[test]
fn the_default_vm_is_a_sandbox() -> Result<()> {
    let luwu = Luwu::new();
    for source in ["string.rep = nil", "_G.print = nil", "getmetatable('').__index = nil"] {
        assert_eq!(message(luwu.load(source).exec()), "chunk:1: attempt to modify a readonly table");
    }
    assert!(luwu.load("loadstring or collectgarbage or require").eval::<Value>()?.is_nil());

    let open = Luwu::builder().sandbox(false).build()?;
    assert_eq!(open.load("string.answer = 42; _G.x = ('').answer; return x").eval::<i32>()?, 42);
    Ok(())
}

#[test]
fn each_vm_has_its_own_flags() -> Result<()> {
    let build = |on| Luwu::builder().flag(Flag::LuauIntegerType2, on).build();
    let (with, without) = (build(true)?, build(false)?);
    assert_eq!(with.load("type(1i)").eval::<String>()?, "integer");
    assert!(message(without.load("return 1i").exec()).contains("LuauIntegerType2"));
    let bytecode = with.load("return 1i").to_bytecode()?;
    assert_eq!(message(without.load(bytecode).exec()), "chunk: this bytecode needs the LuauIntegerType2 flag");
    Ok(())
}

#[test]
fn the_levels_reach_the_compiler() -> Result<()> {
    let listing = |level| Luwu::builder().optimization_level(level).build()?.load("return 6 * 7").disassemble();
    assert!(!listing(0)?.contains("42") && listing(1)?.contains("42"));
    assert_eq!(message(Luwu::builder().debug_level(0).build()?.load("error('x')").exec()), "x");
    Ok(())
}

#[test]
fn eval_takes_an_expression_or_statements_and_runs_them_once() -> Result<()> {
    let luwu = stressed();
    assert_eq!(luwu.load("1, 2").eval::<(i32, i32)>()?, (1, 2));
    assert_eq!(luwu.load("runs = 0; function fail() runs += 1; error('no', 0) end return 3").eval::<i32>()?, 3);
    assert_eq!(message(luwu.load("fail()").eval::<()>()), "no");
    assert_eq!(luwu.load(luwu.load("return runs").to_bytecode()?).eval::<i32>()?, 1);
    Ok(())
}

#[test]
fn a_syntax_error_has_its_place_and_its_line() {
    let Err(Error::Syntax(error)) = stressed().load("local a\r\nlocal b = )\r\nlocal c").set_name("@x.luwu").exec()
    else {
        panic!("it does not compile")
    };
    assert_eq!(error.to_string(), "x.luwu:2: Expected identifier when parsing expression, got ')'");
    assert_eq!((error.line, error.column, error.span.clone(), error.is_incomplete), (2, 11, 19..20, false));
    assert_eq!(error.source_line, b"local b = )");
}

#[test]
fn a_mode_refuses_the_other_form() -> Result<()> {
    let luwu = stressed();
    let bytecode = luwu.load("return 1").to_bytecode()?;
    let refusal = |code: &[u8], mode| message(luwu.load(code).set_mode(mode).eval::<()>());
    assert_eq!(refusal(&bytecode, ChunkMode::Text), "chunk: this is bytecode, but only source is allowed");
    assert_eq!(refusal(b"return 1", ChunkMode::Binary), "chunk: not Luwu bytecode");
    assert!(luwu.load("return loadstring(...) == nil").call::<bool>(luwu.create_string(bytecode)?)?);
    Ok(())
}

#[test]
fn loadstring_and_collectgarbage_are_those_of_luaus_command() -> Result<()> {
    let luwu = stressed();
    let (function, error): (Value, String) = luwu.load("loadstring('x x')").eval()?;
    assert!(function.is_nil());
    assert_eq!(error, "[string \"x x\"]:1: Incomplete statement: expected assignment or a function call");
    assert_eq!(message(luwu.load("loadstring('error(1)', '=named')()").exec()), "named:1: 1");
    assert!(luwu.load("collectgarbage('count') > 0 and select('#', collectgarbage()) == 0").eval::<bool>()?);
    assert_eq!(
        message(luwu.load("collectgarbage('step')").exec()),
        "chunk:1: collectgarbage must be called with 'count' or 'collect'"
    );
    Ok(())
}

#[test]
fn a_callback_does_not_inherit_its_callers_globals() -> Result<()> {
    let luwu = stressed();
    let peek = luwu.create_function(|luwu, ()| {
        let in_thread =
            luwu.create_thread(luwu.load("return getfenv(0).secret").into_function()?)?.resume::<Value>(())?;
        Ok((luwu.create_environment()?.get::<Value>("secret")?, luwu.load("secret").eval::<Value>()?, in_thread))
    })?;
    let globals = luwu.create_environment()?;
    let script = luwu.load("loadstring('secret = 1')() return secret, (...)()").set_environment(globals.clone());
    let thread = luwu.create_thread(script.into_function()?)?;
    thread.set_globals(&globals)?;
    assert_eq!(thread.resume::<(i32, Value, Value, Value)>(peek)?, (1, Value::Nil, Value::Nil, Value::Nil));
    Ok(())
}
