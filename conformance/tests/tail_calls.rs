//! Ten million tail calls use neither the VM's memory nor the native stack.

use std::thread;

use luwu::{Flag, Flags, Luwu};

const CALLS: u32 = 10_000_000;
/// A byte for each call would overflow this many times over.
const NATIVE_STACK: usize = 256 << 10;
/// Room for the caches and the profile that a function fills as it warms up.
const SLACK: usize = 64 << 10;

/// How many more bytes the VM holds at the bottom of `descend(calls)` than before it. The collector is stopped, so
/// that garbage counts as well.
fn growth(definition: &'static str, calls: u32) -> usize {
    let measure = move || -> luwu::Result<usize> {
        let luwu = Luwu::builder().flags(Flags::command_line()).flag(Flag::LuaTailCalls, true).build()?;
        luwu.globals()?.set("used", luwu.create_function(|luwu, ()| Ok(luwu.used_memory()))?)?;
        luwu.gc_stop();
        let source = format!("{definition}\nlocal before = used() return before, descend(...)");
        let (before, bottom): (usize, usize) = luwu.load(source).call(calls)?;
        Ok(bottom.saturating_sub(before))
    };
    thread::Builder::new().stack_size(NATIVE_STACK).spawn(measure).unwrap().join().unwrap().unwrap()
}

#[track_caller]
fn check(definition: &'static str) {
    let growth = growth(definition, CALLS);
    assert!(growth < SLACK, "the VM grew by {growth} bytes");
}

#[test]
fn the_measure_sees_frames_that_are_kept() {
    let definition = "local function descend(n) if n == 0 then return used() end return (descend(n - 1)) end";
    assert!(growth(definition, 10_000) > SLACK);
}

#[test]
fn plain() {
    check("local function descend(n) if n == 0 then return used() end return descend(n - 1) end");
}

#[test]
fn mutual() {
    check(
        "local other
         local function descend(n) if n <= 0 then return used() end return other(n - 1, 'a', 'wider', 'frame') end
         function other(n, _, _, _) return descend(n - 1) end",
    );
}

#[test]
fn method() {
    check(
        "local walker = {}
         function walker:step(n) if n == 0 then return used() end return self:step(n - 1) end
         local function descend(n) return walker:step(n) end",
    );
}

#[test]
fn variadic() {
    check(
        "local function step(n, ...) if n == 0 then return used() end return step(n - 1, ...) end
         local function descend(n) return step(n, 'a', nil, 'c') end",
    );
}

#[test]
fn call_metamethod() {
    check(
        "local function step(self, n) if n == 0 then return used() end return self(n - 1) end
         local descend = setmetatable({}, { __call = step })",
    );
}

#[test]
fn in_a_coroutine() {
    check(
        "local function step(n) if n == 0 then return used() end return step(n - 1) end
         local descend = coroutine.wrap(step)",
    );
}
