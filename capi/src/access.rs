//! Reading and comparing the values on the stack.

use std::ffi::{c_int, c_void};
use std::ptr;

use luwu_vm::{Call, Result, Value, View, number};

use crate::state::State;
use crate::types::{NO_VALUE, Out, Text, put, type_code, type_name};
use crate::userdata;

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_type(state: State, index: c_int) -> c_int {
    state.get(index).map_or(NO_VALUE, type_code)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_typename(_: State, code: c_int) -> Text {
    type_name(code).into()
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luaL_typename(state: State, index: c_int) -> Text {
    state.get(index).map_or(type_name(NO_VALUE).into(), |value| state.show(state.vm().type_name(value)))
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_isnumber(state: State, index: c_int) -> c_int {
    state.value(index).to_number().is_some().into()
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_isstring(state: State, index: c_int) -> c_int {
    matches!(state.value(index).view(), View::String(_) | View::Number(_)).into()
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_isinteger64(state: State, index: c_int) -> c_int {
    state.value(index).as_integer().is_some().into()
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_isuserdata(state: State, index: c_int) -> c_int {
    matches!(state.value(index).view(), View::Userdata(_) | View::LightUserdata(_)).into()
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_rawequal(state: State, left: c_int, right: c_int) -> c_int {
    state.get(left).zip(state.get(right)).is_some_and(|(left, right)| left.raw_equals(right)).into()
}

fn compare(state: State, [left, right]: [c_int; 2], test: impl FnOnce(&mut Call<'static>) -> Result<bool>) -> c_int {
    let Some((left, right)) = state.get(left).zip(state.get(right)) else { return 0 };
    state.run(|call| call.push(left).and_then(|()| call.push(right)).and_then(|()| test(call))).into()
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_equal(state: State, left: c_int, right: c_int) -> c_int {
    compare(state, [left, right], Call::equal)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_lessthan(state: State, left: c_int, right: c_int) -> c_int {
    compare(state, [left, right], Call::less_than)
}

/// The value at `index` if it is a number, and on the stack itself.
#[inline(always)]
pub fn plain_number(state: State, index: c_int) -> Option<f64> {
    state.on_stack(index)?.as_number()
}

#[inline(always)]
fn to_number<T>(state: State, index: c_int, is_number: Out<c_int>, convert: impl FnOnce(f64) -> T) -> T {
    #[cold]
    #[inline(never)]
    fn coerce<T>(state: State, index: c_int, is_number: Out<c_int>, convert: impl FnOnce(f64) -> T) -> T {
        let number = state.value(index).to_number();
        put(is_number, number.is_some().into());
        convert(number.unwrap_or(0.0))
    }
    let Some(number) = plain_number(state, index) else { return coerce(state, index, is_number, convert) };
    put(is_number, 1);
    convert(number)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_tonumberx(state: State, index: c_int, is_number: Out<c_int>) -> f64 {
    to_number(state, index, is_number, |number| number)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_tointegerx(state: State, index: c_int, is_number: Out<c_int>) -> c_int {
    to_number(state, index, is_number, number::to_i32)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_tounsignedx(state: State, index: c_int, is_number: Out<c_int>) -> u32 {
    to_number(state, index, is_number, number::to_u32)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_tointeger64(state: State, index: c_int, is_integer: Out<c_int>) -> i64 {
    let integer = state.value(index).as_integer();
    put(is_integer, integer.is_some().into());
    integer.unwrap_or(0)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_toboolean(state: State, index: c_int) -> c_int {
    state.read(index, Value::is_truthy).into()
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_tovector(state: State, index: c_int) -> *const f32 {
    // The components are the last twelve bytes of the value.
    let slot = state.value(index).as_vector().and_then(|_| state.locate(index));
    slot.map_or(ptr::null(), |slot| slot.as_ptr().cast::<f32>().wrapping_add(1))
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_objlen(state: State, index: c_int) -> c_int {
    let length = match state.value(index).view() {
        View::String(string) => string.len(),
        View::Table(table) => table.len(state.vm()),
        View::Buffer(buffer) => buffer.len(),
        View::Userdata(userdata) => userdata::size(userdata),
        _ => 0,
    };
    length as c_int
}

/// The address that identifies a value, or null if it has none.
pub fn address(value: Value<'_>) -> *const c_void {
    match value.view() {
        View::LightUserdata(pointer) => ptr::with_exposed_provenance(pointer.address),
        View::Userdata(userdata) => userdata.as_ptr().cast(),
        View::String(string) => ptr::from_ref(string).cast(),
        View::Table(table) => ptr::from_ref(table).cast(),
        View::Function(function) => ptr::from_ref(function).cast(),
        View::Thread(thread) => ptr::from_ref(thread).cast(),
        View::Buffer(buffer) => ptr::from_ref(buffer).cast(),
        _ => ptr::null(),
    }
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_topointer(state: State, index: c_int) -> *const c_void {
    address(state.value(index))
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_setpointerencodekey(state: State, a: u64, b: u64, c: u64, d: u64) {
    state.vm().set_address_key([a, b, c, d]);
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_encodepointer(state: State, address: usize) -> usize {
    state.vm().disguise(address as u64) as usize
}
