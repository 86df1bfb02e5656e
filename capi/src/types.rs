//! The constants and plain types of the headers.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::mem::MaybeUninit;

use luwu_vm::{LightUserdata, Result, Status, Str, Type, Value, Vm};

use crate::state::State;

pub const REGISTRY_INDEX: c_int = -1_002_000;
pub const ENVIRONMENT_INDEX: c_int = REGISTRY_INDEX - 1;
pub const GLOBALS_INDEX: c_int = REGISTRY_INDEX - 2;

pub const OK: c_int = 0;
pub const YIELD: c_int = 1;
pub const BREAK: c_int = 6;

/// `LUA_TNONE`
pub const NO_VALUE: c_int = -1;
/// The names of the types, by their number.
const TYPE_NAMES: [&CStr; 15] = [
    c"nil",
    c"boolean",
    c"userdata",
    c"number",
    c"integer",
    c"vector",
    c"none",
    c"string",
    c"table",
    c"function",
    c"userdata",
    c"thread",
    c"buffer",
    c"class",
    c"object",
];

pub type CFunction = extern "C-unwind" fn(State) -> c_int;
pub type Continuation = extern "C-unwind" fn(State, c_int) -> c_int;
/// Any callback that is given a pointer during a collection, and so must not throw.
pub type Destructor = extern "C" fn(State, *mut c_void);

/// The number of a status in `lua_Status`.
pub fn status_code(status: Status) -> c_int {
    match status {
        Status::Runtime => 2,
        Status::Memory => 4,
        Status::Handler => 5,
    }
}

/// The number of a value's type in `lua_Type`.
#[inline(always)]
pub fn type_code(value: Value<'_>) -> c_int {
    match value.type_of() {
        Type::Nil => 0,
        Type::Boolean => 1,
        Type::LightUserdata => 2,
        Type::Number => 3,
        Type::Integer => 4,
        Type::Vector => 5,
        Type::None => 6,
        Type::String => 7,
        Type::Table => 8,
        Type::Function => 9,
        Type::Userdata => 10,
        Type::Thread => 11,
        Type::Buffer => 12,
    }
}

pub fn type_name(code: c_int) -> &'static CStr {
    TYPE_NAMES.get(code as usize).copied().unwrap_or(c"no value")
}

pub fn light_userdata(pointer: *mut c_void, tag: c_int) -> Value<'static> {
    LightUserdata { address: pointer.expose_provenance(), tag: tag as u32 }.into()
}

/// A count from C, where a negative one is none.
#[inline(always)]
pub fn count(number: c_int) -> usize {
    number.max(0) as usize
}

/// A `const char*` that is null or ends in a NUL, and that stays valid for as long as its header says.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text(*const c_char);

impl Text {
    pub const NULL: Text = Text(std::ptr::null());

    /// # Safety
    /// It is null, or a NUL follows it.
    #[inline(always)]
    pub unsafe fn new(start: *const u8) -> Text {
        Text(start.cast())
    }

    #[inline(always)]
    pub fn get<'a>(self) -> Option<&'a CStr> {
        // SAFETY: that is what the type stands for.
        (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) })
    }

    /// Its bytes, or none if it is null.
    #[inline(always)]
    pub fn bytes<'a>(self) -> &'a [u8] {
        self.get().map_or(&[], CStr::to_bytes)
    }

    /// The string with its bytes, which for a literal is usually the one that it gave last time.
    #[inline(always)]
    pub fn intern(self, vm: &Vm) -> Result<&Str> {
        if let Some((string, start)) = vm.last_spelled(self.0.cast()).and_then(|string| Some((string, string.try_terminated()?)))
            && !self.is_null()
            // SAFETY: both end in a NUL. Only `spell` spells strings, so that is also the first in the other.
            && unsafe { libc::strcmp(start.cast(), self.0) } == 0
        {
            return Ok(string);
        }
        self.spell(vm)
    }

    #[inline(never)]
    fn spell(self, vm: &Vm) -> Result<&Str> {
        vm.spell(self.bytes())
    }

    #[inline(always)]
    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub fn to_string_lossy(self) -> String {
        String::from_utf8_lossy(self.bytes()).into_owned()
    }

    /// What follows its first `length` bytes.
    pub fn skip(self, length: usize) -> Text {
        Text(self.0.wrapping_add(length.min(self.bytes().len())))
    }
}

impl From<&CStr> for Text {
    fn from(text: &CStr) -> Text {
        Text(text.as_ptr())
    }
}

/// A `const char* const*` that is null or ends in a null.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct TextList(*const Text);

impl TextList {
    pub fn iter(self) -> impl Iterator<Item = Text> {
        // SAFETY: the list is read only up to its null.
        let at = move |index| (!self.0.is_null()).then(|| unsafe { *self.0.add(index) });
        (0..).map_while(at).take_while(|text| !text.is_null())
    }
}

/// # Safety
/// `start` has `size` bytes that last for `'a`, unless that is zero.
#[inline(always)]
pub unsafe fn bytes<'a>(start: *const u8, size: usize) -> &'a [u8] {
    // SAFETY: the caller's promise is the same.
    if size == 0 { &[] } else { unsafe { std::slice::from_raw_parts(start, size) } }
}

/// A pointer for an optional second result.
pub type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

#[inline(always)]
pub fn put<T>(out: Out<'_, T>, value: T) {
    if let Some(out) = out {
        out.write(value);
    }
}
