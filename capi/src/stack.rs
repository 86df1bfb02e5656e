//! Moving values on the stack, and pushing those that need no allocation.

use std::ffi::{c_int, c_void};
use std::ptr;

use luwu_vm::{MAX_RESULTS, Value};

use crate::state::State;
use crate::types::{REGISTRY_INDEX, count, light_userdata};

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_absindex(state: State, index: c_int) -> c_int {
    if index > 0 || index <= REGISTRY_INDEX { index } else { lua_gettop(state) + index + 1 }
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_gettop(state: State) -> c_int {
    state.values().len() as c_int
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_settop(state: State, index: c_int) {
    #[inline(never)]
    fn extend(state: State, length: usize) {
        state.reserve(length - state.values().len());
        state.check(state.values().resize(length));
    }
    let values = state.values();
    match usize::try_from(index) {
        Ok(length) if length > values.len() => extend(state, length),
        Ok(length) => values.discard((values.len() - length) as u32),
        Err(_) => values.discard(!index as u32),
    }
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_pushvalue(state: State, index: c_int) {
    state.read(index, move |value| state.push(value));
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_remove(state: State, index: c_int) {
    state.values().remove(state.position(index));
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_insert(state: State, index: c_int) {
    state.values().insert(state.position(index));
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_replace(state: State, index: c_int) {
    state.set(index, state.value(-1));
    state.values().discard(1);
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_checkstack(state: State, size: c_int) -> c_int {
    (state.values().len() + count(size) <= MAX_RESULTS && state.values().reserve(count(size)).is_ok()).into()
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_rawcheckstack(state: State, size: c_int) {
    state.check(state.values().reserve(count(size)));
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_xmove(from: State, to: State, number: c_int) {
    if !ptr::eq(from.0, to.0) {
        to.reserve(count(number));
        from.values().last(count(number)).for_each(|value| _ = to.values().try_push(value));
        from.values().discard(count(number) as u32);
    }
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_xpush(from: State, to: State, index: c_int) {
    to.push(from.value(index));
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_pushnil(state: State) {
    state.push(Value::NIL);
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_pushsymnone(state: State) {
    state.push(Value::NONE);
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_pushboolean(state: State, boolean: c_int) {
    state.push(boolean != 0);
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_pushnumber(state: State, number: f64) {
    state.push(number);
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_pushinteger(state: State, number: c_int) {
    state.push(number);
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_pushunsigned(state: State, number: u32) {
    state.push(number);
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_pushinteger64(state: State, integer: i64) {
    state.push(integer);
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_pushvector(state: State, x: f32, y: f32, z: f32) {
    state.push([x, y, z]);
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_pushlightuserdatatagged(state: State, pointer: *mut c_void, tag: c_int) {
    state.push(light_userdata(pointer, tag));
}
