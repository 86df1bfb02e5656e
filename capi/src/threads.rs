//! Making, resuming and resetting threads.

use std::ffi::{c_int, c_void};
use std::ptr;

use luwu_vm::{Call, Status, ThreadStatus};

use crate::state::State;
use crate::types::{BREAK, OK, YIELD, count, status_code};

type StateChange = extern "C-unwind" fn(State, c_int);

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_newthread(state: State) -> State {
    state.create(|vm| vm.empty_thread()).into()
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_mainthread(state: State) -> State {
    state.vm().main_thread().into()
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_pushthread(state: State) -> c_int {
    state.push(state.0);
    ptr::eq(state.0, state.vm().main_thread()).into()
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_tothread(state: State, index: c_int) -> Option<State> {
    state.value(index).as_thread().map(State)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_resetthread(state: State) {
    if !state.0.reset(state.vm()) && !state.0.has_frames() {
        state.values().discard(u32::MAX);
    }
    lua_getthreadstatechangecb(state).inspect(|notice| notice(state, OK));
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_isthreadreset(state: State) -> c_int {
    (!state.0.has_frames() && state.values().is_empty() && lua_status(state) == OK).into()
}

#[inline(always)]
fn resume(state: State, arguments: usize, is_error: bool) -> c_int {
    // SAFETY: this is a call that the header allows only where a script may run, and it keeps no value.
    let mut call = unsafe { Call::from_shared(state.vm()) };
    match call.resume_in_place(state.0, arguments, is_error) {
        Ok(()) => status(state),
        Err(error) => refuse(state, call, arguments, error),
    }
}

/// Leaves the reason why a thread was not resumed in the place of its arguments.
#[cold]
fn refuse(state: State, mut call: Call<'_>, arguments: usize, error: luwu_vm::Error) -> c_int {
    let length = call.len();
    let status = call.protect(|_| Err::<(), _>(error), |_, status, _| status).err().unwrap_or(Status::Runtime);
    let reason = if call.len() > length { call.pop() } else { luwu_vm::Value::NIL };
    state.values().discard(arguments as u32);
    state.push(reason);
    status_code(status)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_resume(state: State, _from: Option<State>, arguments: c_int) -> c_int {
    resume(state, count(arguments), false)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_resumeerror(state: State, _from: Option<State>) -> c_int {
    resume(state, 1, true)
}

#[inline(always)]
fn status(state: State) -> c_int {
    #[inline(never)]
    fn other(state: State) -> c_int {
        match state.0.status() {
            ThreadStatus::Broken => BREAK,
            ThreadStatus::Failed(status) => status_code(status),
            _ => OK,
        }
    }
    if state.0.has_yielded() { YIELD } else { other(state) }
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_status(state: State) -> c_int {
    status(state)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_costatus(state: State, other: State) -> c_int {
    let [running, suspended, normal, finished, failed] = [0, 1, 2, 3, 4];
    match lua_status(other) {
        _ if ptr::eq(state.0, other.0) => running,
        YIELD => suspended,
        BREAK => normal,
        OK if other.0.has_frames() => normal,
        OK if other.values().is_empty() => finished,
        OK => suspended,
        _ => failed,
    }
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_isyieldable(state: State) -> c_int {
    let is_at_rest = state.0.status() != ThreadStatus::Running || !state.vm().is_executing();
    (state.vm().is_yieldable() || is_at_rest).into()
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_getthreaddata(state: State) -> *mut c_void {
    ptr::with_exposed_provenance_mut(state.0.data.get())
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_setthreaddata(state: State, data: *mut c_void) {
    state.0.data.set(data.expose_provenance());
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_getthreadstatechangecb(state: State) -> Option<StateChange> {
    // SAFETY: only the function below stores there.
    unsafe {
        std::mem::transmute::<*const (), Option<StateChange>>(ptr::with_exposed_provenance(state.0.observer.get()))
    }
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_setthreadstatechangecb(state: State, callback: Option<StateChange>) {
    state.0.observer.set(callback.map_or(0, |callback| (callback as *const ()).expose_provenance()));
}
