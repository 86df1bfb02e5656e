//! Carrying errors across the host's frames, and back into the VM.
//!
//! The VM calls the host only through [`guard`] or [`guard_function`], so nothing ever unwinds through the VM itself.

use std::ffi::{c_int, c_void};

use luwu_vm::{Call, Error, Result, Status};

use crate::host::Callbacks;
use crate::state::State;
use crate::types::{CFunction, Text, status_code};

/// What the shim returns for a call that an error ended.
pub const FAILED: c_int = c_int::MIN;

// A `State` is only ever a pointer to C.
#[allow(improper_ctypes)]
unsafe extern "C" {
    safe fn luwu_guard_function(state: State, function: CFunction) -> c_int;
    fn luwu_guard(state: State, body: unsafe extern "C-unwind" fn(*mut c_void) -> c_int, context: *mut c_void)
    -> c_int;
}

unsafe extern "C-unwind" {
    safe fn luwu_throw(message: Text);
}

/// Calls a host function, and returns what it does, or [`FAILED`].
#[inline(always)]
pub fn guard_function(state: State, function: CFunction) -> c_int {
    luwu_guard_function(state, function)
}

/// Runs `body`, which calls the host, and returns its result or the error that was thrown in it.
pub fn guard<T, F: FnMut() -> T>(state: State, body: F) -> Result<T> {
    unsafe extern "C-unwind" fn call<T, F: FnMut() -> T>(context: *mut c_void) -> c_int {
        // SAFETY: the context is the pair below, which nothing else uses meanwhile.
        let (body, result) = unsafe { &mut *context.cast::<(F, Option<T>)>() };
        *result = Some(body());
        0
    }
    let mut context = (body, None);
    // SAFETY: the context has the type that `call` takes, and outlives the call.
    unsafe { luwu_guard(state, call::<T, F>, (&raw mut context).cast()) };
    context.1.ok_or(Error::THROWN)
}

impl State {
    /// Throws `error` to the nearest guard, or if there is none, to the host.
    #[inline(always)]
    pub fn fail(self, error: Error) -> ! {
        // Unwinding pays for every frame, so this one is not among them.
        let (status, message) = self.prepare_failure(error);
        luwu_throw(message);
        self.panic(status)
    }

    #[cold]
    #[inline(never)]
    fn prepare_failure(self, error: Error) -> (Status, Text) {
        // SAFETY: exposing an error is not a safepoint.
        let mut call = unsafe { Call::from_shared(self.vm()) };
        let (status, value) = call.expose(error);
        let text =
            value.as_string().filter(|_| status == Status::Runtime).and_then(|text| text.terminated(self.vm()).ok());
        let fallback = match status {
            Status::Runtime => c"lua_exception: runtime error",
            Status::Memory => c"lua_exception: not enough memory",
            Status::Handler => c"lua_exception: error in error handling",
        };
        // SAFETY: `terminated` sees to the NUL.
        (status, text.map_or(fallback.into(), |text| unsafe { Text::new(text) }))
    }

    #[cold]
    #[inline(never)]
    fn panic(self, status: Status) -> ! {
        if let Some(panic) = Callbacks::of(self.vm()).panic.get() {
            panic(self, status_code(status));
        }
        std::process::abort()
    }

    /// Throws the error that `describe` makes while this thread is running, so that its position is this thread's.
    #[cold]
    #[inline(never)]
    pub fn complain(self, describe: impl FnOnce(&Call<'_>) -> Error) -> ! {
        self.fail(self.try_run(|call| Err::<(), _>(describe(call))).err().unwrap_or(Error::THROWN))
    }
}

/// For the shim: makes a C++ exception's message the VM's error.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn luwu_record_exception(state: State, message: Text) {
    state.prepare_failure(state.vm().operation_error(message.bytes()));
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_error(state: State) -> ! {
    state.fail(state.vm().throw(state.values().last(1).next().into()))
}

/// Exports functions of the shim, which a `cdylib` would otherwise hide, as jumps that leave their arguments alone.
macro_rules! forward {
    ($($name:ident => $target:ident,)*) => {$(
        unsafe extern "C-unwind" {
            fn $target();
        }

        #[unsafe(naked)]
        #[unsafe(no_mangle)]
        unsafe extern "C-unwind" fn $name() {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            std::arch::naked_asm!("jmp {}", sym $target);
            #[cfg(any(target_arch = "riscv32", target_arch = "riscv64"))]
            std::arch::naked_asm!("tail {}", sym $target);
            #[cfg(any(target_arch = "arm", target_arch = "aarch64"))]
            std::arch::naked_asm!("b {}", sym $target);
        }
    )*};
}

forward! {
    lua_pushvfstring => luwu_pushvfstring,
    lua_pushfstringL => luwu_pushfstring,
    luaL_errorL => luwu_error,
}
