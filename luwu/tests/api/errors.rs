//! Errors as they pass between scripts and the host.

use std::io;

use luwu::{Error, Function, Luwu, Result};

use crate::{message, stressed};

/// A VM with `apply(f)`, which calls `f` from Rust and passes on its error.
fn with_apply() -> Result<Luwu> {
    let luwu = stressed();
    luwu.globals()?.set("apply", luwu.create_function(|_, function: Function| function.call::<()>(()))?)?;
    Ok(luwu)
}

#[test]
fn an_error_outlives_its_vm_and_its_thread() {
    let error: Box<dyn std::error::Error + Send + Sync> =
        std::thread::spawn(|| Luwu::new().load("error('far')").exec()).join().unwrap().unwrap_err().into();
    assert_eq!(error.to_string(), "chunk:1: far");
}

#[test]
fn any_value_has_a_message() {
    let luwu = stressed();
    let thrown = |value: &str| message(luwu.load(format!("error({value}, 0)")).exec());
    assert_eq!([thrown("nil"), thrown("1.5"), thrown(r"'\xFF'")], ["nil", "1.5", "\u{FFFD}"]);
    assert_eq!(thrown("setmetatable({}, { __tostring = function() return 'custom' end })"), "custom");
    assert!(thrown("setmetatable({}, { __tostring = error })").starts_with("table: 0x"));
}

#[test]
fn a_scripts_error_passes_through_a_callback_unchanged() -> Result<()> {
    let luwu = with_apply()?;
    for value in ["{}", "'text'", r"'\xFF'", "7", "nil"] {
        let source = format!("local v = {value}; return v == select(2, pcall(apply, function() error(v, 0) end))");
        assert!(luwu.load(source).eval::<bool>()?, "{value}");
    }
    let error = luwu.load("local function inner() error('x') end\napply(inner)").exec().unwrap_err();
    assert_eq!(error.to_string(), "chunk:1: x");
    assert_eq!(error.traceback(), Some("[C] function error\nchunk:1 function inner\n[C]\nchunk:2\n"));
    Ok(())
}

#[test]
fn the_hosts_error_is_found_only_if_it_got_through() -> Result<()> {
    let luwu = with_apply()?;
    let fail =
        luwu.create_function(|_, ()| -> Result<()> { Err(io::Error::new(io::ErrorKind::NotFound, "gone").into()) })?;
    luwu.globals()?.set("fail", fail)?;
    let kind = |source: &str| luwu.load(source).exec().unwrap_err().downcast_ref().map(io::Error::kind);
    assert_eq!(kind("apply(function() fail() end)"), Some(io::ErrorKind::NotFound));
    assert_eq!(kind("error(select(2, pcall(fail)), 0)"), Some(io::ErrorKind::NotFound));
    assert_eq!(kind("pcall(fail) error('other')"), None);
    assert_eq!(luwu.load("select(2, pcall(function() fail() end))").eval::<String>()?, "chunk:1: gone");
    Ok(())
}

#[test]
fn a_long_traceback_keeps_its_ends() {
    let error = Luwu::new().load("local function f() f() end\nf()").exec().unwrap_err();
    let lines: Vec<_> = error.traceback().unwrap().lines().collect();
    assert_eq!(error.to_string(), "chunk:1: stack overflow");
    assert_eq!(
        (lines.len(), lines[0], lines[10], lines[20]),
        (21, "chunk:1 function f", "... (+19979 frames)", "chunk:2")
    );
}

#[test]
fn a_failed_allocation_leaves_the_vm_usable() -> Result<()> {
    let luwu = stressed();
    let allocate = luwu.create_function(|luwu, ()| luwu.create_buffer_with_capacity(usize::MAX))?;
    assert!(matches!(allocate.call::<()>(()), Err(Error::Memory)));
    assert_eq!(luwu.load("return select(2, pcall(...))").call::<String>(allocate)?, "not enough memory");
    Ok(())
}

#[test]
fn an_interrupt_stops_scripts_but_not_the_host() -> Result<()> {
    let luwu = stressed();
    let interrupter = luwu.interrupter();
    let stop = luwu.create_function(move |_, ()| {
        interrupter.interrupt();
        Ok(())
    })?;
    let error = luwu.load("(...)() while true do pcall(os.clock) end").call::<()>(stop).unwrap_err();
    assert!(error.is_interrupted(), "{error}");
    luwu.globals()?.set("x", 1)?;
    luwu.interrupter().reset();
    assert!(!luwu.load("error(x)").exec().unwrap_err().is_interrupted());
    Ok(())
}
