//! Opening the standard libraries and the host's own, and sandboxing them.

use std::ffi::c_int;

use luwu_vm::Value;

use crate::functions::lua_pushcclosurek;
use crate::state::State;
use crate::tables::{lua_getfield, lua_setfield, luaL_findtable};
use crate::types::{CFunction, GLOBALS_INDEX, REGISTRY_INDEX, Text};

/// `luaL_Reg`
#[repr(C)]
pub struct Registration {
    name: Text,
    function: Option<CFunction>,
}

/// Opens a standard library, and pushes its table.
fn open(state: State, name: &str) -> c_int {
    state.create(|vm| {
        luwu_stdlib::library(name).map_or(Ok(()), |library| library.open(vm))?;
        if name.is_empty() { Ok(Value::from(vm.globals())) } else { vm.globals().get_field(vm, name) }
    });
    1
}

macro_rules! openers {
    ($($function:ident => $name:literal,)*) => {$(
        #[unsafe(no_mangle)]
        extern "C-unwind" fn $function(state: State) -> c_int {
            open(state, $name)
        }
    )*};
}

openers! {
    luaopen_base => "",
    luaopen_bit32 => "bit32",
    luaopen_buffer => "buffer",
    luaopen_coroutine => "coroutine",
    luaopen_debug => "debug",
    luaopen_integer => "integer",
    luaopen_math => "math",
    luaopen_os => "os",
    luaopen_string => "string",
    luaopen_table => "table",
    luaopen_utf8 => "utf8",
    luaopen_vector => "vector",
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luaL_openlibs(state: State) {
    state.run(|call| call.with_retry(|| luwu_stdlib::open(state.vm())));
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luaL_sandbox(state: State) {
    state.run(|call| luwu_stdlib::sandbox(call));
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luaL_sandboxthread(state: State) {
    state.0.set_globals(state.vm(), state.create(luwu_stdlib::sandboxed_environment));
    state.values().discard(1);
}

/// Pushes the table of the library `name`, which is made a global if it is new.
fn push_library(state: State, name: Text) {
    luaL_findtable(state, REGISTRY_INDEX, c"_LOADED".into(), 1);
    lua_getfield(state, -1, name);
    if state.value(-1).as_table().is_none() {
        state.values().discard(1);
        if !luaL_findtable(state, GLOBALS_INDEX, name, 0).is_null() {
            state.complain(|call| call.error([b"name conflict for module '", name.bytes(), b"'"].concat()));
        }
        state.push(state.value(-1));
        lua_setfield(state, -3, name);
    }
    state.set(-1, state.pop());
}

#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn luaL_register(state: State, library: Text, list: *const Registration) {
    if !library.is_null() {
        push_library(state, library);
    }
    // SAFETY: the header asks for a list that ends with a null name, and it is read no further.
    let entries = (0..).map(|index| unsafe { &*list.add(index) }).take_while(|entry| !entry.name.is_null());
    for (name, function) in entries.filter_map(|entry| Some((entry.name, entry.function?))) {
        lua_pushcclosurek(state, function, name, 0, None);
        lua_setfield(state, -2, name);
    }
}
