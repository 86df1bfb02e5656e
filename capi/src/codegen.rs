//! Native code. Without the feature `jit` a state never has a compiler, and all of this does nothing.

use std::ffi::{c_int, c_void};

use crate::state::State;

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luau_codegen_supported() -> c_int {
    #[cfg(feature = "jit")]
    return luwu_jit::IS_SUPPORTED.into();
    #[cfg(not(feature = "jit"))]
    0
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luau_codegen_create(#[allow(unused_variables)] state: State) {
    #[cfg(feature = "jit")]
    state.retry(|| luwu_jit::install(state.vm(), luwu_jit::Options::default()));
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luau_codegen_compile(state: State, index: c_int) {
    state.value(index).as_function().inspect(|function| function.hint_native());
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luau_codegen_setenabled(state: State, is_enabled: c_int) {
    state.vm().set_compiling(is_enabled != 0);
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luau_codegen_isenabled(state: State) -> c_int {
    state.vm().has_compiler().into()
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_hascustomexecution(state: State, level: c_int) -> c_int {
    state.call_at(level).is_some_and(|call| call.function.has_machine_code()).into()
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_incustomexecution(state: State, level: c_int) -> c_int {
    state.call_at(level).is_some_and(|call| call.is_in_machine_code()).into()
}

/// Only Luau's code generator has counters.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_getcounters(
    _: State,
    _index: c_int,
    _context: *mut c_void,
    _function: *const (),
    _counter: *const (),
) {
}
