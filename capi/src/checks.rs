//! The checks of a host function's arguments.

use std::ffi::{CStr, c_int};

use luwu_vm::{Value, number};

use crate::access::{lua_tovector, lua_type, plain_number};
use crate::stack::lua_checkstack;
use crate::state::State;
use crate::types::{Out, Text, TextList, put, type_name};

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luaL_argerrorL(state: State, index: c_int, message: Text) -> ! {
    state.complain(|call| call.error(call.argument_complaint(index, message.bytes())))
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luaL_typeerrorL(state: State, index: c_int, name: Text) -> ! {
    state.complain(|call| call.error(call.type_complaint(index, state.get(index), name.bytes())))
}

#[inline(always)]
pub fn expected(state: State, index: c_int, name: &CStr) -> ! {
    luaL_typeerrorL(state, index, name.into())
}

#[inline(always)]
fn check<T>(state: State, index: c_int, name: &CStr, convert: impl FnOnce(Value<'static>) -> Option<T>) -> T {
    convert(state.value(index)).unwrap_or_else(|| expected(state, index, name))
}

/// Defines the forms of checks that take `nil` or no value, and then give a default.
macro_rules! optional {
    ($($name:ident($type:ty) => $check:ident,)*) => {$(
        #[unsafe(no_mangle)]
        extern "C-unwind" fn $name(state: State, index: c_int, default: $type) -> $type {
            if state.value(index).is_nil() { default } else { $check(state, index) }
        }
    )*};
}

optional! {
    luaL_optnumber(f64) => luaL_checknumber,
    luaL_optinteger(c_int) => luaL_checkinteger,
    luaL_optunsigned(u32) => luaL_checkunsigned,
    luaL_optinteger64(i64) => luaL_checkinteger64,
    luaL_optboolean(c_int) => luaL_checkboolean,
    luaL_optvector(*const f32) => luaL_checkvector,
}

#[inline(always)]
fn check_number<T>(state: State, index: c_int, convert: impl FnOnce(f64) -> T) -> T {
    #[cold]
    #[inline(never)]
    fn coerce<T>(state: State, index: c_int, convert: impl FnOnce(f64) -> T) -> T {
        convert(check(state, index, c"number", Value::to_number))
    }
    match plain_number(state, index) {
        Some(number) => convert(number),
        None => coerce(state, index, convert),
    }
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luaL_checknumber(state: State, index: c_int) -> f64 {
    check_number(state, index, |number| number)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luaL_checkinteger(state: State, index: c_int) -> c_int {
    check_number(state, index, number::to_i32)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luaL_checkunsigned(state: State, index: c_int) -> u32 {
    check_number(state, index, number::to_u32)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luaL_checkinteger64(state: State, index: c_int) -> i64 {
    check(state, index, c"integer", Value::as_integer)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luaL_checkboolean(state: State, index: c_int) -> c_int {
    check(state, index, c"boolean", Value::as_boolean).into()
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luaL_checkvector(state: State, index: c_int) -> *const f32 {
    let vector = lua_tovector(state, index);
    if vector.is_null() { expected(state, index, c"vector") } else { vector }
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luaL_checklstring(state: State, index: c_int, length: Out<usize>) -> Text {
    let string = state.string(index).unwrap_or_else(|| expected(state, index, c"string"));
    state.show_with_length(Some(string), length)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luaL_optlstring(state: State, index: c_int, default: Text, length: Out<usize>) -> Text {
    if !state.value(index).is_nil() {
        return luaL_checklstring(state, index, length);
    }
    put(length, default.bytes().len());
    default
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luaL_checkoption(state: State, index: c_int, default: Text, options: TextList) -> c_int {
    let name = if default.is_null() {
        luaL_checklstring(state, index, None)
    } else {
        luaL_optlstring(state, index, default, None)
    }
    .bytes();
    let detail = || [b"invalid option '", name, b"'"].concat();
    let position = options.iter().position(|option| option.bytes() == name);
    position.unwrap_or_else(|| state.complain(|call| call.error(call.argument_complaint(index, &detail())))) as c_int
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luaL_checktype(state: State, index: c_int, code: c_int) {
    if lua_type(state, index) != code {
        expected(state, index, type_name(code));
    }
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luaL_checkany(state: State, index: c_int) {
    if state.get(index).is_none() {
        state.complain(|call| call.error(format!("missing argument #{index}")));
    }
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luaL_checkstack(state: State, size: c_int, message: Text) {
    if lua_checkstack(state, size) == 0 {
        state.complain(|call| call.error([b"stack overflow (", message.bytes(), b")"].concat()));
    }
}
