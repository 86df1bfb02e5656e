//! Loading chunks and calling functions.

use std::ffi::{c_int, c_void};

use luwu_vm::{Call, Error, Handler, LoadError, Result, Status, Vm, operation_error};

use crate::errors::guard;
use crate::functions::lua_pushcclosurek;
use crate::state::State;
use crate::types::{CFunction, OK, Text, bytes, count, light_userdata, status_code};

/// Makes the `given` values on top as many as are `wanted`, unless that is all of them.
#[inline(always)]
fn adjust(call: &Call<'_>, given: usize, wanted: c_int) -> Result<()> {
    if wanted < 0 || wanted as usize == given { Ok(()) } else { call.resize(call.len() - given + wanted as usize) }
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_call(state: State, arguments: c_int, results: c_int) {
    state.run(
        #[inline(always)]
        move |call| call.call(count(arguments)).and_then(|given| adjust(call, given, results)),
    );
}

#[inline(always)]
fn call_protected(state: State, arguments: c_int, results: c_int, handler: c_int, keeps_all_results: bool) -> c_int {
    let handler = (handler != 0).then(|| Handler { index: state.position(handler), keeps_all_results });
    state.run(
        #[inline(always)]
        move |call| match call.call_protected(count(arguments), handler) {
            Ok(given) => adjust(call, given, results).map(|()| OK),
            Err(status) => Ok(status_code(status)),
        },
    )
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_pcall(state: State, arguments: c_int, results: c_int, handler: c_int) -> c_int {
    call_protected(state, arguments, results, handler, false)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_pcallmulti(state: State, arguments: c_int, results: c_int, handler: c_int) -> c_int {
    call_protected(state, arguments, results, handler, true)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_cpcall(state: State, function: CFunction, userdata: *mut c_void) -> c_int {
    let body = |call: &mut Call<'_>| {
        if !call.has_room(2) {
            return Err(operation_error!("stack limit"));
        }
        call.with_spare_frame(|call| {
            guard(state, || lua_pushcclosurek(state, function, Text::NULL, 0, None))?;
            call.push(light_userdata(userdata, 0))?;
            call.call(1)
        })
    };
    state.run(|call| Ok(call.protect(body, |_, status, _| status_code(status)).map_or_else(|code| code, |_| OK)))
}

/// Pushes the main function of the stored chunk `data`, or fails with the message for why it cannot.
fn load(state: State, call: &mut Call<'_>, name: &[u8], data: &[u8], environment: c_int) -> Result<()> {
    let vm = state.vm();
    let refuse = |reason: &[u8]| {
        vm.string([&Vm::short_source(name), reason].concat()).map_or(Error::MEMORY, |text| vm.throw(text.into()))
    };
    if let [0, message @ ..] = data {
        return Err(refuse(message));
    }
    let environment = state.value(environment).as_table().unwrap_or(state.0.globals());
    let function = call.with_retry(|| {
        let chunk = luwu_bytecode::decode(data).map_err(LoadError::Invalid);
        chunk.and_then(|chunk| vm.load(chunk, name, environment)).map_err(|error| match error {
            LoadError::Memory => Error::MEMORY,
            error => refuse(format!(": {error}").as_bytes()),
        })
    })?;
    call.push(function)?;
    call.collect_if_asked()
}

#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn luau_load(
    state: State,
    name: Text,
    data: *const u8,
    size: usize,
    environment: c_int,
) -> c_int {
    // SAFETY: the header asks for that many bytes.
    let data = unsafe { bytes(data, size) };
    let attempt = |call: &mut Call<'_>| load(state, call, name.bytes(), data, environment);
    state.run(|call| Ok(call.protect(attempt, |_, _: Status, _| ()).is_err().into()))
}
