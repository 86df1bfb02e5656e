//! Buffers, and the memory that the host lends to a buffer or a string.

use std::ffi::{c_int, c_void};
use std::ptr::{self, NonNull};

use luwu_vm::{Buffer, ExternalMemory, MAX_LENGTH, Result, Value, Vm, error, operation_error};

use crate::checks::expected;
use crate::state::State;
use crate::types::{Out, put};

const OWN: c_int = 0;
const HOST_IMMUTABLE: c_int = 1;
const HOST_MUTABLE: c_int = 2;

pub type Release = extern "C" fn(State, *mut u8, usize, *mut c_void);

/// The host's bytes, which dropping it gives back.
pub struct Loan {
    main_thread: State,
    start: *mut u8,
    size: usize,
    pub userdata: *mut c_void,
    release: Option<Release>,
    is_frozen: bool,
}

impl Loan {
    /// # Safety
    /// `start` has `size` bytes that last until `release` is called. They can be written unless `is_frozen`.
    pub unsafe fn new(
        state: State,
        start: *mut u8,
        size: usize,
        userdata: *mut c_void,
        release: Option<Release>,
        is_frozen: bool,
    ) -> Loan {
        Loan { main_thread: state.vm().main_thread().into(), start, size, userdata, release, is_frozen }
    }

    /// Pushes the object that `make` gives the loan to. If anything fails, the loan is dropped before the throw.
    pub fn push<T: Copy + Into<Value<'static>>>(
        self,
        state: State,
        make: impl FnOnce(&'static Vm, Box<Loan>) -> Result<T>,
    ) -> T {
        state.run(|call| {
            call.collect_if_asked()?;
            state.values().reserve(1)?;
            let object = make(state.vm(), Box::new(self))?;
            call.push(object.into()).map(|()| object)
        })
    }
}

// SAFETY: `Loan::new` asks for the same.
unsafe impl ExternalMemory for Loan {
    fn bytes(&mut self) -> NonNull<[u8]> {
        NonNull::slice_from_raw_parts(NonNull::new(self.start).unwrap_or(NonNull::from(c"").cast()), self.size)
    }

    fn is_frozen(&self) -> bool {
        self.is_frozen
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        self.release.inspect(|release| release(self.main_thread, self.start, self.size, self.userdata));
    }
}

fn check_size(size: usize) -> Result<()> {
    let too_big = operation_error!("memory allocation error: buffer too big (exceeds maximum of 1.00 GiB)");
    if size <= MAX_LENGTH { Ok(()) } else { Err(too_big) }
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_newbuffer(state: State, size: usize) -> *mut u8 {
    state.create(|vm| check_size(size).and_then(|()| vm.buffer(size))).as_ptr()
}

#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn lua_newexternalbuffer(
    state: State,
    size: usize,
    start: *mut u8,
    userdata: *mut c_void,
    release: Option<Release>,
    mode: c_int,
) -> *mut u8 {
    // SAFETY: the header asks for bytes that last until they are released, and can be written if the mode says so.
    let loan = unsafe { Loan::new(state, start, size, userdata, release, mode != HOST_MUTABLE) };
    loan.push(state, |vm, loan| match mode {
        HOST_IMMUTABLE | HOST_MUTABLE => check_size(size).and_then(|()| vm.external_buffer(loan)),
        _ => Err(error!("invalid mode for an external buffer")),
    });
    start
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_tobuffer(state: State, index: c_int, size: Out<usize>) -> *mut u8 {
    state.value(index).as_buffer().map_or(ptr::null_mut(), |buffer| show(buffer, size))
}

fn show(buffer: &Buffer, size: Out<usize>) -> *mut u8 {
    put(size, buffer.len());
    buffer.as_ptr()
}

fn check(state: State, index: c_int) -> &'static Buffer {
    state.value(index).as_buffer().unwrap_or_else(|| expected(state, index, c"buffer"))
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luaL_checkbuffer(state: State, index: c_int, size: Out<usize>) -> *mut u8 {
    show(check(state, index), size)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luaL_checkbuffermutable(state: State, index: c_int, size: Out<usize>) -> *mut u8 {
    let buffer = check(state, index);
    if buffer.is_frozen() { state.complain(|_| Buffer::IMMUTABLE) } else { show(buffer, size) }
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_getbuffermode(state: State, index: c_int) -> c_int {
    match state.value(index).as_buffer() {
        Some(buffer) if buffer.is_frozen() => HOST_IMMUTABLE,
        Some(buffer) if buffer.is_external() => HOST_MUTABLE,
        _ => OWN,
    }
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_getbufferuserdata(state: State, index: c_int) -> *mut c_void {
    state.value(index).as_buffer().and_then(Buffer::external::<Loan>).map_or(ptr::null_mut(), |loan| loan.userdata)
}
