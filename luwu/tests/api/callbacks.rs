//! Closures as functions, including those that panic, re-enter the VM or outlive their welcome.

use std::cell::{Cell, RefCell};
use std::io::{self, Write};
use std::rc::Rc;

use luwu::{Error, Function, IntoLuwu, Luwu, Result, Table, Value, Variadic};

use crate::{OnDrop, message, panic_message, stressed};

#[track_caller]
#[test]
fn bad_arguments_read_like_a_library_functions() -> Result<()> {
    let luwu = stressed();
    luwu.globals()?.set("f", luwu.create_function(|_, _: (f64, String, Variadic<u8>)| Ok(()))?)?;
    let call = |code: &str| message(luwu.load(code).exec());
    assert_eq!(call("f({})"), "chunk:1: invalid argument #1 (number expected, got table)");
    assert_eq!(call("f(1)"), "chunk:1: missing argument #2 (string expected)");
    assert_eq!(call("f(1, '', 2, 256)"), "chunk:1: invalid argument #4 (whole number from 0 to 255 expected, got 256)");
    assert_eq!(call("loadstring(true)"), "chunk:1: invalid argument #1 to 'loadstring' (string expected, got boolean)");
    Ok(())
}

#[test]
fn scripts_and_callbacks_call_each_other_up_to_the_limit() -> Result<()> {
    let luwu = stressed();
    let apply = luwu.create_function(|_, (function, depth): (Function, u32)| function.call::<u32>(depth))?;
    let source = "local apply = ...
        local function sum(n) return if n == 0 then 0 else n + apply(sum, n - 1) end
        return sum";
    let sum: Function = luwu.load(source).call(apply)?;
    assert_eq!(message(sum.call::<u32>(1000)), "C stack overflow");
    assert_eq!(sum.call::<u32>(100)?, 5050);
    Ok(())
}

#[test]
fn a_mutable_closure_refuses_recursion() -> Result<()> {
    let luwu = stressed();
    let mut calls = 0;
    let count = luwu.create_function_mut(move |_, inner: Option<Function>| {
        calls += 1;
        inner.map_or(Ok(calls), |inner| inner.call(()))
    })?;
    assert_eq!((count.call(())?, count.call(())?), (1, 2));
    assert_eq!(message(count.call::<()>(&count)), "mutable callback called recursively");
    Ok(())
}

#[test]
fn a_panic_reaches_the_host_and_leaves_the_vm_usable() -> Result<()> {
    let luwu = stressed();
    luwu.globals()?.set("explode", luwu.create_function(|_, ()| -> Result<()> { panic!("boom") })?)?;
    luwu.globals()?.set("apply", luwu.create_function(|_, function: Function| function.call::<()>(()))?)?;
    for source in [
        "explode()",
        "pcall(explode) pcall(explode)",
        "coroutine.wrap(function() apply(explode) end)()",
        "table.sort({ 1, 2, 3 }, explode)",
        "error(setmetatable({}, { __tostring = explode }))",
    ] {
        assert_eq!(panic_message(|| luwu.load(source).exec()), "boom", "{source}");
        assert_eq!(luwu.load("select('#', apply(function() end)) + 1").eval::<i32>()?, 1);
    }
    Ok(())
}

#[test]
fn a_panic_in_a_conversion_leaves_nothing_on_the_stack() -> Result<()> {
    struct Bomb;
    impl IntoLuwu for Bomb {
        fn into_luwu(self, _: &Luwu) -> Result<Value> {
            panic!("boom")
        }
    }
    let luwu = stressed();
    let weak: Table = luwu.load("setmetatable({}, { __mode = 'v' })").eval()?;
    let argument = luwu.create_table()?;
    weak.set(1, &argument)?;
    assert_eq!(panic_message(|| luwu.load("").call::<()>((argument, Bomb))), "boom");
    luwu.gc_collect()?;
    assert!(weak.is_empty()?);
    Ok(())
}

#[test]
fn a_collected_closure_may_use_the_vm_as_it_is_dropped() -> Result<()> {
    let luwu = stressed();
    let record: Function = luwu.load("function() drops = (drops or 0) + 1; collectgarbage() end").eval()?;
    let make = luwu.create_function(move |luwu, ()| {
        let record = record.clone();
        let guard = OnDrop(move || record.call(()).unwrap());
        luwu.create_function(move |_, ()| Ok(size_of_val(&guard)))
    })?;
    luwu.load("for _ = 1, 20 do (...)() end").call::<()>(make)?;
    luwu.gc_collect()?;
    assert_eq!(luwu.globals()?.get::<i32>("drops")?, 20);
    Ok(())
}

#[test]
fn a_collected_closure_may_panic_as_it_is_dropped() -> Result<()> {
    let luwu = stressed();
    let guard = OnDrop(|| panic!("boom"));
    luwu.create_function(move |_, ()| Ok(size_of_val(&guard)))?;
    assert_eq!(panic_message(|| luwu.gc_collect()), "boom");
    assert_eq!(luwu.load("#string.rep('a', 100)").eval::<i32>()?, 100);
    Ok(())
}

#[test]
fn captured_handles_do_not_keep_the_vm_alive() -> Result<()> {
    let luwu = stressed();
    let (table, saw_closed) = (luwu.globals()?, Rc::new(Cell::new(false)));
    let seen = saw_closed.clone();
    let guard = OnDrop(move || seen.set(matches!(table.raw_len(), Err(Error::Closed))));
    luwu.globals()?.set("f", luwu.create_function(move |_, ()| Ok(size_of_val(&guard)))?)?;
    drop(luwu);
    assert!(saw_closed.get());
    Ok(())
}

#[test]
fn a_callback_may_drop_the_last_owner() -> Result<()> {
    let luwu = stressed();
    let owner = Rc::new(Cell::new(None));
    let held = owner.clone();
    let release = luwu.create_function(move |_, ()| Ok(held.take().is_some()))?;
    let script = luwu.load("return (...)() and `{#{ 1, 2 }} left`").into_function()?;
    owner.set(Some(luwu));
    assert_eq!(script.call::<String>(release)?, "2 left");
    assert!(matches!(script.call::<()>(()), Err(Error::Closed)));
    Ok(())
}

struct Output<F>(F);

impl<F: FnMut(&[u8]) -> io::Result<()>> Write for Output<F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        (self.0)(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn the_output_can_fail_or_panic_but_not_use_the_vm() -> Result<()> {
    let (printed, globals) = (Rc::new(RefCell::new(Vec::new())), Rc::new(RefCell::new(None::<Table>)));
    let (sink, reached) = (printed.clone(), globals.clone());
    let output = Output(move |line: &[u8]| match line {
        b"fail\n" => Err(io::Error::other("full")),
        b"panic\n" => panic!("boom"),
        b"enter\n" => reached.take().unwrap().get("print").map(|_: Value| ()).map_err(io::Error::other),
        _ => sink.borrow_mut().write_all(line),
    });
    let luwu = Luwu::builder().output(output).build()?;
    globals.replace(Some(luwu.globals()?));

    assert!(message(luwu.load("print('fail')").exec()).ends_with(": full"));
    assert!(message(luwu.load("print('enter')").exec()).ends_with(&Error::Busy.to_string()));
    assert_eq!(panic_message(|| luwu.load("print('panic')").exec()), "boom");
    luwu.load("print(1, 'two')").exec()?;
    assert_eq!(*printed.borrow(), b"1\ttwo\n");
    Ok(())
}
