//! The memory limit, deadlines and the interrupt callback.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::rc::Rc;
use std::time::{Duration, Instant};

use luwu::{Error, Luwu, Result, ThreadStatus, VmState};

use crate::{message, panic_message, stressed};

/// A pattern match that would take years, with no safepoint in it.
const ENDLESS_MATCH: &str = "string.find(string.rep('a', 5000), string.rep('a-', 12) .. 'b')";

#[test]
fn garbage_does_not_count_against_the_memory_limit() -> Result<()> {
    let luwu = Luwu::builder().memory_limit(2 << 20).build()?;
    luwu.load("for _ = 1, 50 do buffer.create(900000) end").exec()?;
    for _ in 0..20 {
        luwu.create_buffer_with_capacity(1_200_000)?;
        luwu.create_sequence_from((0..50_000).filter(|_| true))?;
    }
    assert!(matches!(luwu.create_buffer_with_capacity(3 << 20), Err(Error::Memory)));
    assert_eq!(luwu.load("select(2, pcall(buffer.create, 3e6))").eval::<String>()?, "not enough memory");
    assert_eq!(luwu.set_memory_limit(None), Some(2 << 20));
    luwu.create_buffer_with_capacity(3 << 20).map(drop)
}

#[test]
fn a_deadline_stops_loops_and_library_functions() -> Result<()> {
    let (plain, watched) = (Luwu::new(), Luwu::new());
    watched.set_interrupt(|_| Ok(VmState::Continue));
    for luwu in [plain, watched] {
        for source in ["while true do pcall(function() while true do end end) end", ENDLESS_MATCH] {
            luwu.set_deadline(Some(Instant::now() + Duration::from_millis(10)))?;
            assert!(luwu.load(source).exec().unwrap_err().is_interrupted(), "{source}");
        }
        luwu.interrupter().reset();
        assert!(luwu.load("for _ = 1, 9 do end").exec().unwrap_err().is_interrupted());
        luwu.set_deadline(Some(Instant::now() + Duration::from_secs(3600)))?;
        luwu.load("for _ = 1, 9 do end").exec()?;
    }
    let late = Luwu::builder().deadline(Instant::now()).build()?;
    assert!(late.load("for _ = 1, 9 do end").exec().unwrap_err().is_interrupted());
    Ok(())
}

#[test]
fn the_callback_yields_only_where_it_can() -> Result<()> {
    let luwu = stressed();
    luwu.set_interrupt(|_| Ok(VmState::Yield));
    let sum = luwu.load("local sum = 0 for i = 1, 100 do sum += i end return sum").into_function()?;
    assert_eq!(sum.call::<i32>(())?, 5050);

    let (thread, mut results) = (luwu.create_thread(sum)?, Vec::new());
    while thread.status()? == ThreadStatus::Resumable {
        results.push(thread.resume::<Option<i32>>(())?);
    }
    assert!(results.len() > 10 && results.pop() == Some(Some(5050)), "{results:?}");
    Ok(())
}

#[test]
fn a_requested_callback_runs_once_and_sees_the_calls() -> Result<()> {
    let luwu = stressed();
    let interrupter = luwu.interrupter();
    luwu.globals()?.set(
        "request",
        luwu.create_function(move |_, ()| {
            interrupter.request_callback();
            Ok(())
        })?,
    )?;
    let source = "local function spin()\nrequest()\nfor _ = 1, 99 do end\nend\nspin()";
    luwu.load(source).exec()?;

    let samples = Rc::new(RefCell::new(Vec::new()));
    let sink = samples.clone();
    luwu.set_interrupt_on_request(move |luwu| {
        luwu.load("for _ = 1, 9 do table.create(99) end").exec()?;
        sink.borrow_mut().extend(luwu.call_stack().into_iter().map(|frame| (frame.name, frame.line)));
        Ok(VmState::Continue)
    });
    luwu.load(source).exec()?;
    assert_eq!(*samples.borrow(), [(Some("spin".to_owned()), Some(3)), (None, Some(5))]);
    Ok(())
}

#[test]
fn the_callback_can_stop_a_library_function_but_not_use_the_vm_there() {
    let luwu = stressed();
    luwu.set_interrupt(|luwu| match luwu.globals() {
        Err(Error::Busy) => Err(Error::external(fmt::Error)),
        _ => Ok(VmState::Continue),
    });
    assert!(luwu.load(ENDLESS_MATCH).exec().unwrap_err().downcast_ref::<fmt::Error>().is_some());
}

#[test]
fn the_callback_may_panic_or_remove_itself() -> Result<()> {
    let luwu = stressed();
    let has_panicked = Cell::new(false);
    luwu.set_interrupt(move |luwu| {
        assert!(has_panicked.replace(true), "boom");
        luwu.remove_interrupt();
        Err(Error::runtime("last"))
    });
    assert_eq!(panic_message(|| luwu.load("while true do end").exec()), "boom");
    assert_eq!(message(luwu.load("while true do end").exec()), "chunk:1: last");
    luwu.load("for _ = 1, 9 do end").exec()
}

#[test]
fn coverage_includes_inner_functions_that_never_ran() -> Result<()> {
    let luwu = Luwu::builder().coverage_level(1).build()?;
    let source = "function used()\nreturn 1\nend\nfunction unused()\nreturn 2\nend\nused() used()";
    let script = luwu.load(source).into_function()?;
    script.call::<()>(())?;
    let functions = script.coverage()?;
    let inner = functions[1..].iter().map(|function| (function.name.as_deref(), function.depth, function.hits.clone()));
    assert_eq!(inner.collect::<Vec<_>>(), [(Some("used"), 1, [(2, 2)].into()), (Some("unused"), 1, [(5, 0)].into())]);
    Ok(())
}
