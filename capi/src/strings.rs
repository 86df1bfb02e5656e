//! Strings: pushing and reading them, their atoms, and those in the host's memory.

use std::ffi::{c_int, c_void};
use std::ptr;

use luwu_vm::{Call, Error, MAX_LENGTH, Str, Value};

use crate::buffers::{Loan, Release};
use crate::host::Callbacks;
use crate::state::State;
use crate::types::{Out, Text, bytes, count, put};
use crate::userdata::SCRATCH_TAG;

impl State {
    #[inline(always)]
    pub fn push_bytes(self, bytes: &[u8]) -> &'static Str {
        #[inline(never)]
        fn in_full(state: State, bytes: &[u8]) -> &'static Str {
            state.create(|vm| vm.string(bytes))
        }
        self.try_create(|vm| vm.string(bytes)).unwrap_or_else(|| in_full(self, bytes))
    }

    /// The string at `index`. A number there becomes one.
    #[inline(always)]
    pub fn string(self, index: c_int) -> Option<&'static Str> {
        self.value(index).as_string().or_else(|| self.convert_number(index))
    }

    #[inline(never)]
    fn convert_number(self, index: c_int) -> Option<&'static Str> {
        let number = self.value(index).as_number()?;
        let string = self.create(|vm| vm.display(number.into()));
        self.set(index, self.pop());
        Some(string)
    }

    /// The bytes of `string` for C, with its `length`.
    #[inline(always)]
    pub fn show_with_length(self, string: Option<&Str>, length: Out<usize>) -> Text {
        put(length, string.map_or(0, Str::len));
        string.map_or(Text::NULL, |string| self.show(string))
    }

    #[inline(always)]
    fn show_with_atom(self, string: Option<&Str>, length: Out<usize>, atom: Out<c_int>) -> Text {
        let Some((start, known)) = string.and_then(Str::known_atom).filter(|_| length.is_none()) else {
            return self.show_with_new_atom(string, length, atom);
        };
        put(atom, known.into());
        // SAFETY: `known_atom` sees to the NUL.
        unsafe { Text::new(start) }
    }

    #[inline(never)]
    fn show_with_new_atom(self, string: Option<&Str>, length: Out<usize>, atom: Out<c_int>) -> Text {
        if let Some((string, atom)) = string.zip(atom) {
            atom.write(self.atom(string).into());
        }
        self.show_with_length(string, length)
    }

    /// The atom of `string`, which the host assigns the first time.
    #[inline(always)]
    pub fn atom(self, string: &Str) -> i16 {
        #[cold]
        fn assign(state: State, string: &Str) -> i16 {
            Callbacks::of(state.vm())
                .user_atom
                .get()
                .map_or(-1, |assign| assign(state, state.show(string), string.len()))
        }
        string.atom(|| assign(self, string))
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn lua_pushlstring(state: State, start: *const u8, size: usize) {
    if size > MAX_LENGTH {
        state.fail(Error::MEMORY);
    }
    // SAFETY: the header asks for that many bytes.
    state.push_bytes(unsafe { bytes(start, size) });
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_pushstring(state: State, text: Text) {
    if text.is_null() {
        state.push(Value::NIL);
    } else if state.try_create(|vm| text.intern(vm)).is_none() {
        state.push_bytes(text.bytes());
    }
}

/// Pushes an object that has `size` bytes for this crate and the shim to use, and returns them.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn luwu_push_scratch(state: State, size: usize) -> *mut u8 {
    state.create(|vm| vm.raw_userdata(size, SCRATCH_TAG)).as_ptr()
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_tolstring(state: State, index: c_int, length: Out<usize>) -> Text {
    state.show_with_length(state.string(index), length)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_tostringatom(state: State, index: c_int, atom: Out<c_int>) -> Text {
    state.read(index, move |value| state.show_with_atom(value.as_string(), None, atom))
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_tolstringatom(state: State, index: c_int, length: Out<usize>, atom: Out<c_int>) -> Text {
    state.show_with_atom(state.value(index).as_string(), length, atom)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_namecallatom(state: State, atom: Out<c_int>) -> Text {
    state.show_with_atom(state.0.namecall(), None, atom)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_concat(state: State, number: c_int) {
    state.run(|call| call.concatenate(count(number)).and_then(|()| call.collect_if_asked()));
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luaL_tolstring(state: State, index: c_int, length: Out<usize>) -> Text {
    state.push(state.value(index));
    state.run(|call| Call::stringify(call).and_then(|()| call.collect_if_asked()));
    lua_tolstring(state, -1, length)
}

#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn lua_pushexternalstring(
    state: State,
    start: *mut u8,
    size: usize,
    userdata: *mut c_void,
    release: Option<Release>,
) -> Text {
    // SAFETY: the header asks for bytes that last until they are released, never change, and are followed by a NUL.
    let string = unsafe {
        Loan::new(state, start, size, userdata, release, true).push(state, |vm, loan| vm.external_string(loan))
    };
    state.show(string)
}

fn loan(state: State, index: c_int) -> Option<&'static Loan> {
    state.value(index).as_string()?.external()
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_isstringexternal(state: State, index: c_int) -> c_int {
    loan(state, index).is_some().into()
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_getstringexternaluserdata(state: State, index: c_int) -> *mut c_void {
    loan(state, index).map_or(ptr::null_mut(), |loan| loan.userdata)
}
