//! What a host relies on must hold in machine code too. `DebugJitEager` compiles at once, on the script's thread.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use luwu::{Builder, Error, Flag, Flags, Function, JitOptions, Luwu, Result};

use crate::message;

/// A VM, and the lines of its JIT's report.
struct Watched {
    luwu: Luwu,
    report: Rc<RefCell<String>>,
}

impl Watched {
    fn new(builder: Builder, options: JitOptions) -> Result<Watched> {
        let report = Rc::new(RefCell::new(String::new()));
        let lines = report.clone();
        let listener = Box::new(move |line: &str| *lines.borrow_mut() += &format!("{line}\n"));
        Ok(Watched { luwu: builder.jit(Some(JitOptions { report: Some(listener), ..options })).build()?, report })
    }

    fn eager(builder: Builder) -> Result<Watched> {
        Watched::new(builder.flag(Flag::DebugJitEager, true), JitOptions::default())
    }

    fn has_compiled(&self) -> bool {
        self.report.borrow().lines().any(|line| line.starts_with("compiled"))
    }
}

const SUM: &str = "local sum = 0 for i = 1, 10000 do sum += i end return sum";

#[test]
fn a_hot_function_is_compiled_in_the_background() -> Result<()> {
    let vm = Watched::new(Luwu::builder(), JitOptions::default())?;
    let (sum, start) = (vm.luwu.load(SUM).into_function()?, Instant::now());
    while !vm.has_compiled() {
        assert!(start.elapsed() < Duration::from_secs(120), "{}", vm.report.borrow());
        assert_eq!(sum.call::<i32>(())?, 50_005_000);
    }
    assert_eq!(sum.call::<i32>(())?, 50_005_000);
    Ok(())
}

#[test]
fn a_long_function_that_builds_data_gets_no_profile() -> Result<()> {
    let luwu = Luwu::new();
    let build = luwu.load(format!("local t = {{}} {}", "t[1] = true ".repeat(10_000))).into_function()?;
    let used_after = |calls| {
        (0..calls).try_for_each(|_| build.call::<()>(()))?;
        luwu.gc_collect().map(|()| luwu.used_memory())
    };
    let (before, after) = (used_after(1)?, used_after(3000)?);
    assert!(after < before + 100_000, "{before} to {after}");
    Ok(())
}

#[test]
fn past_the_code_limit_the_interpreter_runs() -> Result<()> {
    let builder = Luwu::builder().flag(Flag::DebugJitEager, true);
    let vm = Watched::new(builder, JitOptions { code_limit: 0, ..JitOptions::default() })?;
    assert_eq!(vm.luwu.load(SUM).eval::<i32>()?, 50_005_000);
    assert!(!vm.has_compiled() && vm.report.borrow().contains("the limit on machine code is reached"));
    Ok(())
}

#[test]
fn a_deadline_stops_machine_code() -> Result<()> {
    let recursion = "local function f(n) return if n == 0 then 1 else f(n - 1) + f(n - 1) end f(100)";
    for source in ["while true do end", "local n = 0 for i = 1, 1e18 do n += i % 3 end", recursion] {
        let vm = Watched::eager(Luwu::builder())?;
        let function = vm.luwu.load(source).into_function()?;
        while !vm.has_compiled() {
            vm.luwu.set_deadline(Some(Instant::now() + Duration::from_millis(100)))?;
            assert!(function.call::<()>(()).unwrap_err().is_interrupted(), "{source}");
            assert!(!vm.report.borrow().contains("interpreting"), "{source}");
        }
    }
    Ok(())
}

#[test]
fn the_memory_limit_stops_machine_code() -> Result<()> {
    let vm = Watched::eager(Luwu::builder().memory_limit(2 << 20))?;
    for source in ["local list while true do list = { next = list } end", "local t = {} for i = 1, 1e9 do t[i] = i end"]
    {
        assert!(matches!(vm.luwu.load(source).exec(), Err(Error::Memory)), "{source}");
    }
    assert!(vm.has_compiled());
    assert_eq!(vm.luwu.load(SUM).eval::<i32>()?, 50_005_000);
    Ok(())
}

#[test]
fn machine_code_cannot_write_a_frozen_buffer() -> Result<()> {
    let vm = Watched::eager(Luwu::builder().flag(Flag::LuwuExternallyManagedBuffers, true))?;
    let fill: Function = vm.luwu.load("return function(b) for i = 0, 63 do buffer.writeu8(b, i, 7) end end").eval()?;
    for _ in 0..5 {
        fill.call::<()>(vm.luwu.create_buffer_with_capacity(64)?)?;
    }
    assert!(vm.has_compiled());
    let bytes: std::sync::Arc<[u8]> = [0; 64].into();
    assert!(fill.call::<()>(vm.luwu.create_frozen_buffer(bytes.clone())?).is_err());
    assert_eq!(*bytes, [0; 64]);
    Ok(())
}

#[test]
fn deep_recursion_is_an_error_on_a_small_stack() {
    let recurse = || {
        // Compiling on this thread, as the eager flag does, would need a larger stack.
        let vm = Watched::new(Luwu::builder(), JitOptions::default()).unwrap();
        let source = "local function f(n) return if n == 0 then 0 else 1 + f(n - 1) end return f";
        let (depth, start): (Function, _) = (vm.luwu.load(source).eval().unwrap(), Instant::now());
        while !vm.has_compiled() {
            assert!(start.elapsed() < Duration::from_secs(120), "{}", vm.report.borrow());
            assert_eq!(depth.call::<i32>(100).unwrap(), 100);
        }
        assert_eq!(depth.call::<i32>(15_000).unwrap(), 15_000);
        assert!(message(depth.call::<i32>(-1)).contains("stack overflow"));
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(recurse).unwrap().join().unwrap();
}

#[test]
fn every_guard_fails_in_turn_and_the_interpreter_finishes_the_call() -> Result<()> {
    let source = include_str!("jit/every_guard.luau");
    let expected: String = Luwu::builder().jit(None).build()?.load(source).eval::<Function>()?.call(())?;
    let listing = Rc::new(RefCell::new(String::new()));
    let listings = listing.clone();
    let options = JitOptions { dump: Some(Box::new(move |text| *listings.borrow_mut() += text)), ..Default::default() };
    let builder = Luwu::builder().flag(Flag::DebugJitEager, true).flag(Flag::DebugJitFailGuards, true);
    let vm = Watched::new(builder, options)?;
    let (subject, mut quiet_calls) = (vm.luwu.load(source).eval::<Function>()?, 0);
    while quiet_calls < 8 {
        let reported = vm.report.borrow().len();
        assert_eq!(subject.call::<String>(())?, expected, "{}", vm.report.borrow());
        quiet_calls = if vm.report.borrow().len() == reported { quiet_calls + 1 } else { 0 };
    }
    // A guard is listed after the one that makes it fail. Those on paths that were not taken cannot have failed.
    let (guards, failures) =
        (listing.borrow().matches(" unless ").count() / 2, vm.report.borrow().matches("failing").count());
    assert!(failures > 200 && failures > guards / 2, "{failures} of {guards}");
    Ok(())
}

#[test]
fn library_functions_give_the_same_inline() -> Result<()> {
    let vm = Watched::eager(Luwu::builder().flags(Flags::command_line()).loadstring(true).sandbox(false))?;
    let report = vm.report.clone();
    let recompiled =
        vm.luwu.create_function(move |_, ()| Ok(report.take().contains("recompiling [string \"return")))?;
    vm.luwu.globals()?.set("recompiled", recompiled)?;
    assert!(vm.luwu.load(include_str!("jit/library_edges.luau")).eval::<i32>()? > 50_000);
    Ok(())
}
