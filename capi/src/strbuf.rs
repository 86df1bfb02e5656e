//! `luaL_Strbuf`: a string that is built in the host's frame, and once it outgrows that, in an object on the stack.

use std::ffi::c_int;
use std::ptr;

use luwu_vm::{Error, MAX_LENGTH, error};

use crate::stack::lua_insert;
use crate::state::State;
use crate::strings::{luaL_tolstring, luwu_push_scratch};
use crate::types::bytes;

#[repr(C)]
pub struct Fields {
    position: *mut u8,
    end: *mut u8,
    state: State,
    /// The start of the bytes on the stack, or null while they are in `inline`.
    storage: *mut u8,
    inline: [u8; 512],
}

/// A `luaL_Strbuf*` that has been initialised. It points into itself, so it is never borrowed as a whole.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Strbuf(*mut Fields);

impl Strbuf {
    fn state(self) -> State {
        // SAFETY: the buffer has been initialised.
        unsafe { (*self.0).state }
    }

    /// The bytes so far, and whether they are on the stack.
    fn contents<'a>(self) -> (&'a [u8], bool) {
        // SAFETY: the position is in the storage if there is any, or else in the inline bytes, after those written.
        unsafe {
            let storage = (*self.0).storage;
            let start = if storage.is_null() { (&raw mut (*self.0).inline).cast() } else { storage };
            (bytes(start, (*self.0).position.offset_from_unsigned(start)), !storage.is_null())
        }
    }

    /// Makes room for `size` more bytes, and returns where they go. The storage belongs at `index`, from the top.
    #[inline]
    fn reserve(self, size: usize, index: c_int) -> *mut u8 {
        // SAFETY: the buffer has been initialised.
        let (position, end) = unsafe { ((*self.0).position, (*self.0).end) };
        if size <= end.addr() - position.addr() { position } else { self.grow(size, index) }
    }

    #[cold]
    fn grow(self, size: usize, index: c_int) -> *mut u8 {
        let (state, (old, is_stored)) = (self.state(), self.contents());
        let capacity = match old.len().checked_add(size) {
            None => state.complain(|_| error!("buffer too large")),
            Some(needed) if needed > MAX_LENGTH => state.fail(Error::MEMORY),
            Some(needed) => needed.max(old.len() * 2).min(MAX_LENGTH),
        };
        let storage = luwu_push_scratch(state, capacity);
        if is_stored {
            state.set(index, state.pop())
        } else {
            lua_insert(state, index)
        }
        // SAFETY: the new storage is large enough, and there has been no safepoint since the old left the stack.
        unsafe {
            storage.copy_from_nonoverlapping(old.as_ptr(), old.len());
            ((*self.0).storage, (*self.0).position, (*self.0).end) =
                (storage, storage.add(old.len()), storage.add(capacity));
            (*self.0).position
        }
    }

    #[inline]
    fn append(self, text: &[u8], index: c_int) {
        let position = self.reserve(text.len(), index);
        // SAFETY: there is room for the text.
        unsafe {
            position.copy_from(text.as_ptr(), text.len());
            (*self.0).position = position.add(text.len());
        }
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn luaL_buffinit(state: State, buffer: *mut Fields) {
    // SAFETY: the header asks for a `luaL_Strbuf`, and none of its fields needs dropping.
    unsafe {
        let inline = &raw mut (*buffer).inline;
        ((*buffer).position, (*buffer).end) = (inline.cast(), inline.add(1).cast());
        ((*buffer).state, (*buffer).storage) = (state, ptr::null_mut());
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn luaL_buffinitsize(state: State, buffer: *mut Fields, size: usize) -> *mut u8 {
    // SAFETY: the caller's promise is the same.
    unsafe { luaL_buffinit(state, buffer) };
    Strbuf(buffer).reserve(size, -1)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luaL_prepbuffsize(buffer: Strbuf, size: usize) -> *mut u8 {
    buffer.reserve(size, -1)
}

#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn luaL_addlstring(buffer: Strbuf, start: *const u8, size: usize) {
    // SAFETY: the header asks for that many bytes.
    buffer.append(unsafe { bytes(start, size) }, -1);
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luaL_addvalue(buffer: Strbuf) {
    if let Some(string) = buffer.state().string(-1) {
        buffer.append(string.bytes(), -2);
        buffer.state().values().discard(1);
    }
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luaL_addvalueany(buffer: Strbuf, index: c_int) {
    if buffer.state().get(index).is_some() {
        luaL_tolstring(buffer.state(), index, None);
        luaL_addvalue(buffer);
    }
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luaL_pushresult(buffer: Strbuf) {
    let (state, (text, is_stored)) = (buffer.state(), buffer.contents());
    state.push_bytes(text);
    if is_stored {
        state.set(-1, state.pop());
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn luaL_pushresultsize(buffer: Strbuf, size: usize) {
    // SAFETY: the header asks that this many bytes have been reserved and written.
    unsafe { (*buffer.0).position = (*buffer.0).position.add(size) };
    luaL_pushresult(buffer);
}
