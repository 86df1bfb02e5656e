//! Tables, metatables and environments.

use std::ffi::{c_int, c_void};

use luwu_vm::{Cursor, Table, Value, View};

use crate::calls::lua_call;
use crate::state::State;
use crate::types::{REGISTRY_INDEX, Text, count, light_userdata, type_code};

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_createtable(state: State, elements: c_int, fields: c_int) {
    #[inline(never)]
    fn in_full(state: State, elements: usize, fields: usize) -> &'static Table {
        state.create(|vm| vm.table_with_capacity(elements, fields))
    }
    let (elements, fields) = (count(elements), count(fields));
    state.try_create(|vm| vm.table_with_capacity(elements, fields)).unwrap_or_else(|| in_full(state, elements, fields));
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_clonetable(state: State, index: c_int) {
    let table = state.table(index);
    state.create(|vm| table.duplicate(vm));
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_cleartable(state: State, index: c_int) {
    state.check(state.table(index).clear(state.vm()));
}

/// Pushes `object[key]`, and returns its type.
#[inline(always)]
fn push_index(state: State, object: Value<'static>, key: Value<'static>) -> c_int {
    #[inline(never)]
    fn in_full(state: State, object: Value<'static>, key: Value<'static>) -> c_int {
        state.run(|call| call.push_index(object, key));
        type_code(state.value(-1))
    }
    if let Some(table) = object.as_table()
        && let Some(value) = table.try_index(state.vm(), key)
    {
        return state.push_typed(value);
    }
    in_full(state, object, key)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_gettable(state: State, index: c_int) -> c_int {
    push_index(state, state.value(index), state.pop())
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_getfield(state: State, index: c_int, name: Text) -> c_int {
    let name = state.name(name);
    push_index(state, state.value(index), name.into())
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_rawget(state: State, index: c_int) -> c_int {
    state.push_typed(state.table(index).get(state.vm(), state.pop()))
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_rawgetfield(state: State, index: c_int, name: Text) -> c_int {
    state.push_typed(state.table(index).get(state.vm(), state.name(name).into()))
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_rawgeti(state: State, index: c_int, key: c_int) -> c_int {
    state.push_typed(state.table(index).get_at(state.vm(), key as isize))
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_rawgetptagged(state: State, index: c_int, pointer: *mut c_void, tag: c_int) -> c_int {
    state.push_typed(state.table(index).get(state.vm(), light_userdata(pointer, tag)))
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_settable(state: State, index: c_int) {
    let object = state.value(index);
    if object.as_table().is_some_and(Table::is_assigned_raw) {
        return lua_rawset(state, index);
    }
    state.run(|call| call.store(object, state.value(-2), state.value(-1), false));
    state.values().discard(2);
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_setfield(state: State, index: c_int, name: Text) {
    #[inline(never)]
    fn in_full(state: State, object: Value<'static>, name: Text) {
        let name = state.name(name);
        state.run(|call| call.store(object, name.into(), state.value(-1), true));
        state.pop();
    }
    let object = state.value(index);
    match object.as_table().filter(|table| table.is_assigned_raw()) {
        Some(table) => set_field(state, table, name),
        None => in_full(state, object, name),
    }
}

/// Pops a value into a field, without `__newindex`.
#[inline(always)]
fn set_field(state: State, table: &'static Table, name: Text) {
    #[cold]
    #[inline(never)]
    fn again(state: State, table: &Table, name: Text) {
        state.retry(|| table.set_named(state.vm(), name.intern(state.vm())?, state.value(-1)));
    }
    let vm = state.vm();
    match name.intern(vm) {
        Ok(key) if table.set_member(vm, key.into(), state.value(-1), true).is_ok() => {}
        _ => again(state, table, name),
    }
    state.pop();
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_rawset(state: State, index: c_int) {
    let table = state.table(index);
    state.retry(|| table.set(state.vm(), state.value(-2), state.value(-1)));
    state.values().discard(2);
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_rawsetfield(state: State, index: c_int, name: Text) {
    set_field(state, state.table(index), name);
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_rawseti(state: State, index: c_int, key: c_int) {
    #[inline(never)]
    fn in_full(state: State, index: c_int, key: c_int) {
        let table = state.table(index);
        state.retry(|| table.set_at(state.vm(), key as isize, state.value(-1)));
        state.pop();
    }
    if let Some(object) = state.on_stack(index)
        && let Some(table) = object.as_table()
        && state.pop_if(|value| table.try_set_at(state.vm(), key as isize, value))
    {
        return;
    }
    in_full(state, index, key);
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_rawsetptagged(state: State, index: c_int, pointer: *mut c_void, tag: c_int) {
    let table = state.table(index);
    state.retry(|| table.set(state.vm(), light_userdata(pointer, tag), state.value(-1)));
    state.values().discard(1);
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_next(state: State, index: c_int) -> c_int {
    let Some((key, value)) = state.check(state.table(index).next(state.vm(), state.pop())) else { return 0 };
    state.push(key);
    state.push(value);
    1
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_rawiter(state: State, index: c_int, position: c_int) -> c_int {
    let mut cursor = Cursor(position as u32);
    let Some((key, value)) = state.table(index).advance(state.vm(), &mut cursor) else { return -1 };
    state.push(key);
    state.push(value);
    cursor.0 as c_int
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_setreadonly(state: State, index: c_int, is_frozen: c_int) {
    state.table(index).set_frozen(state.vm(), is_frozen != 0);
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_getreadonly(state: State, index: c_int) -> c_int {
    state.table(index).is_frozen().into()
}

/// Caches of globals are always kept up to date, so there is nothing to promise.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_setsafeenv(_: State, _: c_int, _: c_int) {}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_getmetatable(state: State, index: c_int) -> c_int {
    state.vm().metatable(state.value(index)).map(|metatable| state.push(metatable)).is_some().into()
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_getmetatablepointer(state: State, index: c_int) -> Option<&'static Table> {
    let value = state.value(index);
    state.vm().metatable(value).filter(|_| matches!(value.view(), View::Table(_) | View::Userdata(_)))
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_setmetatable(state: State, index: c_int) -> c_int {
    let (object, metatable, vm) = (state.value(index), state.pop().as_table(), state.vm());
    match object.view() {
        View::Table(table) => state.check(table.set_metatable(vm, metatable)),
        View::Userdata(userdata) => userdata.set_metatable(vm, metatable),
        _ => vm.set_type_metatable(object.type_of(), metatable),
    }
    1
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luaL_newmetatable(state: State, name: Text) -> c_int {
    lua_getfield(state, REGISTRY_INDEX, name);
    if !state.value(-1).is_nil() {
        return 0;
    }
    let metatable = state.create(|vm| vm.table());
    state.set(-2, metatable.into());
    lua_setfield(state, REGISTRY_INDEX, name);
    1
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luaL_getmetafield(state: State, index: c_int, name: Text) -> c_int {
    let field = state.vm().metatable(state.value(index)).map(|table| table.get(state.vm(), state.name(name).into()));
    field.filter(|field| !field.is_nil()).map(|field| state.push(field)).is_some().into()
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luaL_callmeta(state: State, index: c_int, name: Text) -> c_int {
    let object = state.value(index);
    let is_found = luaL_getmetafield(state, index, name);
    if is_found != 0 {
        state.push(object);
        lua_call(state, 1, 1);
    }
    is_found
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luaL_findtable(state: State, index: c_int, path: Text, fields: c_int) -> Text {
    state.push(state.table(index));
    let mut start = 0;
    for name in path.bytes().split(|&byte| byte == b'.') {
        let mut child = state.table(-1).get(state.vm(), state.push_bytes(name).into());
        if child.is_nil() {
            child = state.create(|vm| vm.table_with_capacity(0, count(fields))).into();
            state.run(|call| call.store(state.value(-3), state.value(-2), child, true));
            state.values().discard(1);
        }
        state.values().discard(2);
        if child.as_table().is_none() {
            return path.skip(start);
        }
        state.push(child);
        start += name.len() + 1;
    }
    Text::NULL
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_getfenv(state: State, index: c_int) {
    state.push(match state.value(index).view() {
        View::Function(function) => {
            let own = function.host().map(|part| part.environment()).or(function.environment());
            own.or(Some(state.0.globals()))
        }
        View::Thread(thread) => Some(thread.globals()),
        _ => None,
    });
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_setfenv(state: State, index: c_int) -> c_int {
    let (object, environment, vm) = (state.value(index), state.table(-1), state.vm());
    state.values().discard(1);
    match object.view() {
        View::Function(function) => {
            (function.set_environment(vm, environment) || function.set_host_environment(vm, environment)).into()
        }
        View::Thread(thread) => {
            thread.set_globals(vm, environment);
            1
        }
        _ => 0,
    }
}
