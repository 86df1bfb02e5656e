//! Native code. This library has no code generator, so it says so, and everything runs in the interpreter.

use std::ffi::{c_int, c_void};

use crate::state::State;

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luau_codegen_supported() -> c_int {
    0
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luau_codegen_create(_: State) {}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luau_codegen_compile(_: State, _index: c_int) {}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luau_codegen_setenabled(_: State, _is_enabled: c_int) {}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luau_codegen_isenabled(_: State) -> c_int {
    0
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_hascustomexecution(_: State, _level: c_int) -> c_int {
    0
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_incustomexecution(_: State, _level: c_int) -> c_int {
    0
}

/// Only native code has counters.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_getcounters(
    _: State,
    _index: c_int,
    _context: *mut c_void,
    _function: *const (),
    _counter: *const (),
) {
}
