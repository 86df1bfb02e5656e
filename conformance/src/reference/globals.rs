//! The globals that a test script has on the reference, as its command line defines them.
//!
//! They are C functions because mlua turns a Rust callback's error into userdata, which a script could tell apart.

use std::ffi::{CStr, c_int};
use std::slice;

use mlua::Lua;
use mlua::ffi::{self, lua_State};

use super::{TEST_OPTIMIZATION_LEVEL, flags, load};

struct Printed(Vec<u8>);

/// Replaces `print`, `loadstring` and `collectgarbage`.
pub fn install(lua: &Lua) -> mlua::Result<()> {
    lua.set_app_data(Printed(Vec::new()));
    let functions: [(&'static CStr, ffi::lua_CFunction); 3] =
        [(c"print", print), (c"loadstring", loadstring), (c"collectgarbage", collectgarbage)];
    // SAFETY: `exec_raw` leaves room for the one value pushed at a time, and the names outlive the functions.
    unsafe {
        lua.exec_raw((), |state| {
            for (name, function) in functions {
                ffi::lua_pushcfunctiond(state, function, name.as_ptr());
                ffi::lua_setglobal(state, name.as_ptr());
            }
        })
    }
}

/// What `print` has written since [`install`].
pub fn printed(lua: &Lua) -> Vec<u8> {
    lua.app_data_ref::<Printed>().expect("the globals are installed").0.clone()
}

unsafe extern "C-unwind" fn print(state: *mut lua_State) -> c_int {
    // SAFETY: Luau calls this with a running thread of a state that mlua made, which outlives the call. A C function
    // has room for the converted string, which stays on the stack while its bytes are read.
    unsafe {
        let lua = Lua::get_or_init_from_ptr(state);
        let write = |bytes: &[u8]| lua.app_data_mut::<Printed>().expect("the globals are installed").0.extend(bytes);
        for index in 1..=ffi::lua_gettop(state) {
            let mut length = 0;
            let text = ffi::luaL_tolstring_(state, index, &mut length);
            if index > 1 {
                write(b"\t");
            }
            write(slice::from_raw_parts(text.cast(), length));
            ffi::lua_pop(state, 1);
        }
        write(b"\n");
    }
    0
}

unsafe extern "C-unwind" fn loadstring(state: *mut lua_State) -> c_int {
    // SAFETY: Luau calls this with a running thread that has room for two results. The source and the name are
    // arguments, so they outlive the call, and Luau's strings end in NUL.
    unsafe {
        let mut length = 0;
        let source = ffi::luaL_checklstring(state, 1, &mut length);
        let name = CStr::from_ptr(ffi::luaL_optstring(state, 2, source));
        ffi::lua_setsafeenv(state, ffi::LUA_ENVIRONINDEX, 0);
        let bytecode = flags::compile(slice::from_raw_parts(source.cast(), length), TEST_OPTIMIZATION_LEVEL);
        if load(state, name, &bytecode) {
            return 1;
        }
        ffi::lua_pushnil(state);
        ffi::lua_insert(state, -2);
    }
    2
}

unsafe extern "C-unwind" fn collectgarbage(state: *mut lua_State) -> c_int {
    // SAFETY: Luau calls this with a running thread that has room for a result, and Luau's strings end in NUL.
    unsafe {
        match CStr::from_ptr(ffi::luaL_optstring(state, 1, c"collect".as_ptr())).to_bytes() {
            b"collect" => {
                ffi::lua_gc(state, ffi::LUA_GCCOLLECT, 0);
                0
            }
            b"count" => {
                ffi::lua_pushnumber(state, ffi::lua_gc(state, ffi::LUA_GCCOUNT, 0).into());
                1
            }
            _ => ffi::luaL_error(state, c"collectgarbage must be called with 'count' or 'collect'".as_ptr()),
        }
    }
}
