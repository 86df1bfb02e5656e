//! Host functions: making them, calling them, and what they can ask for by returning.
//!
//! A function that yields or makes a call that can yield only records the [`Request`]. The VM does it once the function
//! has returned, so no C frame is ever waiting for a suspended thread.

use std::cell::Cell;
use std::ffi::c_int;
use std::ptr;

use luwu_vm::{Builtin, Call, Error, Flow, Function, HostFunction, HostPart, Pause, Result, Status, Vm, error, framed};

use crate::errors::{FAILED, guard, guard_function};
use crate::state::State;
use crate::types::{CFunction, Continuation, OK, Text, count, status_code};

type DataDestructor = extern "C" fn(State, *mut u8, usize);

/// What the host function that is running wants done when it returns.
#[derive(Clone, Copy)]
pub enum Request {
    /// Suspend the thread, and pass back this many values.
    Pause(Pause, usize),
    /// As for [`Call::call_then`].
    Call { arguments: usize, results: Option<usize>, protection: Option<Option<usize>> },
}

/// What a function returns to have its request done.
const REQUESTED: c_int = -1;

const DEFINITION: Builtin = framed!("", dispatch).with_continuation(proceed);
static PLAIN: Builtin = DEFINITION;
/// A function with data, whose last word is its destructor.
static WITH_DATA: Builtin = DEFINITION.with_finalizer(finalize);

/// The entries of a function that `push_function` made.
#[derive(Clone, Copy)]
#[repr(C)]
struct Entries {
    /// What a call runs, which is `original` unless that has been diverted.
    body: CFunction,
    continuation: Option<Continuation>,
    original: CFunction,
}

#[inline(always)]
fn entries(function: &Function) -> Option<Entries> {
    let words = function.host()?.entries.each_ref().map(Cell::get);
    // SAFETY: every host function of these VMs comes from `push_function`, which like `divert` stores those types.
    Some(unsafe { std::mem::transmute::<[*const (); 3], Entries>(words) })
}

/// The C function that a host function was made from.
pub fn original(function: &Function) -> Option<CFunction> {
    entries(function).map(|entries| entries.original)
}

/// Has calls of a host function run `body` instead. Any other kind of function is left alone.
pub fn divert(function: &Function, body: CFunction) {
    function.host().inspect(|part| part.entries[0].set(body as *const ()));
}

#[inline(always)]
fn dispatch(call: Call<'_>) -> Result<Flow> {
    // SAFETY: only `push_function` makes a function with this definition, and it is the one that is running.
    let body = unsafe { call.this().and_then(entries).unwrap_unchecked() }.body;
    let results = guard_function(call.thread().into(), body);
    conclude(call, results)
}

fn proceed(call: Call<'_>, failure: Option<Status>) -> Result<Flow> {
    let continuation = call.this().and_then(entries).and_then(|entries| entries.continuation);
    let (continuation, state) =
        (continuation.ok_or(error!("a call that can yield needs a continuation"))?, call.thread().into());
    let results = guard(state, || continuation(state, failure.map_or(OK, status_code)))?;
    conclude(call, results)
}

#[inline(always)]
fn conclude(call: Call<'_>, results: c_int) -> Result<Flow> {
    if results < 0 { grant_request(call, results) } else { Ok(Flow::results(results as u32 as usize)) }
}

#[inline(never)]
fn grant_request(call: Call<'_>, results: c_int) -> Result<Flow> {
    if results == FAILED {
        return Err(Error::THROWN);
    }
    let continues = call.this().and_then(entries).is_some_and(|entries| entries.continuation.is_some());
    match State::from(call.thread()).host().request.take() {
        Some(Request::Pause(pause, count)) => Ok(call.pause(pause, count, continues)),
        Some(Request::Call { arguments, results, protection }) => Ok(call.call_then(arguments, results, protection)),
        None => Err(error!("a host function returned a negative number of results")),
    }
}

fn data_size(part: &HostPart) -> usize {
    part.size() - size_of::<Option<DataDestructor>>()
}

unsafe fn finalize(vm: &Vm, part: &HostPart) {
    // SAFETY: `lua_pushcclosurewithdatak` wrote it there.
    let destructor = unsafe { part.as_ptr().add(data_size(part)).cast::<Option<DataDestructor>>().read_unaligned() };
    destructor.inspect(|destructor| destructor(vm.main_thread().into(), part.as_ptr(), data_size(part)));
}

/// Pushes a function whose upvalues are copies of the top `upvalues` values. It has data if `size` is not zero.
#[inline(always)]
fn push_function(
    state: State,
    (body, continuation): (CFunction, Option<Continuation>),
    name: Text,
    upvalues: usize,
    size: usize,
) -> &'static Function {
    let continuation = continuation.map_or(ptr::null(), |continuation| continuation as *const ());
    let entries = [body as *const (), continuation, body as *const ()];
    let (builtin, name) = (if size == 0 { &PLAIN } else { &WITH_DATA }, name.get());
    state.create_last(|vm| {
        let makings = HostFunction { builtin, entries, name, environment: state.environment(), size };
        vm.host_function(makings, state.values().last(upvalues))
    })
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_pushcclosurek(
    state: State,
    body: CFunction,
    name: Text,
    upvalues: c_int,
    continuation: Option<Continuation>,
) {
    let function = push_function(state, (body, continuation), name, count(upvalues), 0);
    state.values().discard(count(upvalues) as u32 + 1);
    state.push(function);
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_pushcclosurewithdatak(
    state: State,
    body: CFunction,
    name: Text,
    continuation: Option<Continuation>,
    size: usize,
    destructor: Option<DataDestructor>,
) -> *mut u8 {
    let function = push_function(state, (body, continuation), name, 0, size.saturating_add(size_of_val(&destructor)));
    function.host().map_or(ptr::null_mut(), |part| {
        // SAFETY: there is room for it after the host's bytes.
        unsafe { part.as_ptr().add(size).cast::<Option<DataDestructor>>().write_unaligned(destructor) };
        part.as_ptr()
    })
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_getcclosuredata(state: State) -> *mut u8 {
    state.0.function().and_then(Function::host).filter(|part| part.size() > 0).map_or(ptr::null_mut(), HostPart::as_ptr)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_tocfunction(state: State, index: c_int) -> Option<CFunction> {
    state.value(index).as_function().and_then(original)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_iscfunction(state: State, index: c_int) -> c_int {
    state.value(index).as_function().is_some_and(|function| function.builtin().is_some()).into()
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_isLfunction(state: State, index: c_int) -> c_int {
    state.value(index).as_function().is_some_and(|function| function.builtin().is_none()).into()
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_usesexport(state: State, index: c_int) -> c_int {
    state.value(index).as_function().is_some_and(Function::uses_export).into()
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_clonefunction(state: State, index: c_int) {
    let function = state.function(index);
    state.create(|vm| function.duplicate(vm, state.0.globals()));
}

impl State {
    /// The function at an index where the header asks for one.
    pub fn function(self, index: c_int) -> &'static Function {
        self.value(index).as_function().unwrap_or_else(|| self.fail(luwu_vm::operation_error!("function expected")))
    }

    fn request(self, request: Request) -> c_int {
        self.host().request.set(Some(request));
        REQUESTED
    }

    fn request_pause(self, pause: Pause, count: usize) -> c_int {
        self.check(self.vm().check_pause(pause));
        self.request(Request::Pause(pause, count))
    }
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_yield(state: State, results: c_int) -> c_int {
    state.request_pause(Pause::Yield, count(results))
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_break(state: State) -> c_int {
    state.request_pause(Pause::Break, state.values().len())
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_callyieldable(state: State, arguments: c_int, results: c_int) -> c_int {
    state.request(Request::Call { arguments: count(arguments), results: results.try_into().ok(), protection: None })
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_pcallyieldable(state: State, arguments: c_int, results: c_int, handler: c_int) -> c_int {
    let protection = Some((handler != 0).then(|| state.position(handler)));
    state.request(Request::Call { arguments: count(arguments), results: results.try_into().ok(), protection })
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luaL_callyieldable(state: State, arguments: c_int, results: c_int) -> c_int {
    lua_callyieldable(state, arguments, results)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luaL_pcallyieldable(state: State, arguments: c_int, results: c_int, handler: c_int) -> c_int {
    lua_pcallyieldable(state, arguments, results, handler)
}
