//! The `coroutine` library. The VM switches threads itself, when a function here returns a [`Flow`] that asks it to.

use luwu_vm::{Builtin, Call, Flow, Function, Result, Str, Thread, ThreadStatus, Vm, leaf};

use crate::library::{Library, functions};

pub(crate) static LIBRARY: Library = Library {
    name: "coroutine",
    functions: functions![
        Builtin::framed("coroutine.close", close) => "(co: thread) -> (boolean, any)",
        leaf!("coroutine.create", Vm::coroutine) => "<A..., R...>(body: (A...) -> R...) -> thread",
        leaf!("coroutine.isyieldable", Vm::is_yieldable) => "() -> boolean",
        Builtin::framed("coroutine.resume", |call| call.argument::<&Thread>(0).map(|_| Flow::RESUME))
            => "(co: thread, ...any) -> (boolean, ...any)",
        leaf!("coroutine.running", running) => "() -> thread?",
        leaf!("coroutine.status", status) => "(co: thread) -> string",
        leaf!("coroutine.wrap", wrap) => "<A..., R...>(body: (A...) -> R...) -> (...any) -> ...any",
        Builtin::yielding("coroutine.yield") => "(...any) -> ...any",
    ],
    ..Library::EMPTY
};

static WRAPPED: Builtin = Builtin::framed("", |_| Ok(Flow::RESUME_WRAPPED));

fn wrap<'a>(vm: &'a Vm, body: &Function) -> Result<&'a Function> {
    vm.function_with(&WRAPPED, &[vm.coroutine(body)?.into()])
}

fn running(vm: &Vm) -> Option<&Thread> {
    Some(vm.thread()).filter(|&thread| !std::ptr::eq(thread, vm.main_thread()))
}

fn status<'a>(vm: &'a Vm, thread: &Thread) -> Result<&'a Str> {
    vm.string(thread.status().name())
}

/// It is not a leaf, because one that gives two results must be safe to call again.
fn close(call: Call<'_>) -> Result<Flow> {
    let thread: &Thread = call.argument(0)?;
    let (status, error) = (thread.status(), thread.error());
    if !thread.reset(&call) {
        return Err(call.error(format!("cannot close {} coroutine", status.name())));
    }
    let ThreadStatus::Failed(_) = status else { return call.result(true) };
    call.push(false)?;
    call.push(error)?;
    Ok(Flow::results(2))
}
