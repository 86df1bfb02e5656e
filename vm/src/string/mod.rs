//! Strings: immutable bytes.
//!
//! Short strings are interned, so they are equal only if they are the same object. Long ones are compared by content
//! and hashed when first used as a key. A string holds its bytes inline, followed by a NUL, unless it is a view of a
//! buffer that is being appended to (see `concat`) or of the host's memory (see `host`).

mod builder;
mod concat;
mod host;
mod intern;
mod set;
mod tiny;
mod writer;

use std::cell::Cell;
use std::fmt;

pub use builder::Builder;
pub(crate) use concat::{Bytes, StringView};
pub(crate) use intern::Strings;
pub(crate) use set::shrink_set;
pub(crate) use tiny::Tiny;
use writer::Writer;

use crate::heap::{Header, Kind, Object};
use crate::{Error, Result, Value, View, Vm};

/// The length of the longest string or buffer.
pub const MAX_LENGTH: usize = 1 << 30;

/// The length of the longest interned string.
pub(crate) const MAX_SHORT: usize = 47;

/// The part of a string that Luau sees where it handles one as a C string.
#[inline]
pub fn until_nul(text: &[u8]) -> &[u8] {
    text.split(|&byte| byte == 0).next().unwrap_or(text)
}

/// A string.
#[repr(C)]
pub struct Str {
    pub(crate) header: Header,
    /// Zero for a long string that has not been hashed.
    pub(crate) hash: Cell<u32>,
    pub(crate) length: u32,
    /// The number of the metamethod that it names, from 1, or zero.
    pub(crate) metamethod: Cell<u8>,
    atom: Cell<i16>,
}

impl Str {
    /// The flag of a string that some loaded code mentions, and so may use as a field name.
    pub(crate) const IN_CODE: u8 = 2;
    /// The flag of a string made by appending to another.
    const APPENDED: u8 = 4;
    /// The flag of a view of the host's memory, whose box follows it.
    const EXTERNAL: u8 = 8;
    /// The flag of a string that names a direct field of some userdata.
    pub(crate) const DIRECT_FIELD: u8 = 16;

    const fn new(kind: Kind, length: usize, hash: u32) -> Str {
        Str {
            header: Header::new(kind, 0),
            hash: Cell::new(hash),
            length: length as u32,
            metamethod: Cell::new(0),
            atom: Cell::new(i16::MIN),
        }
    }

    /// Its bytes.
    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        let start = self.header.downcast::<StringView>().map_or(self.trailer(), StringView::start);
        // SAFETY: `length` bytes were written there when the string was made, and they never change.
        unsafe { std::slice::from_raw_parts(start, self.len()) }
    }

    /// Its length in bytes.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.length as usize
    }

    /// Its order, by bytes.
    #[inline(always)]
    pub fn compare(&self, other: &Str) -> std::cmp::Ordering {
        // Most pairs differ early, and that needs no call.
        match (self.first_word(), other.first_word()) {
            (Some(a), Some(b)) if a as u64 != b as u64 => (a as u64).swap_bytes().cmp(&(b as u64).swap_bytes()),
            _ if std::ptr::eq(self, other) => std::cmp::Ordering::Equal,
            _ => self.bytes().cmp(other.bytes()),
        }
    }

    /// Its first eight bytes, as a number. Strings whose prefixes differ are in the order of those.
    #[inline(always)]
    pub fn prefix(&self) -> u64 {
        let of_view = || Tiny::of(&self.bytes()[..self.len().min(8)]).map_or(0, |text| text.word);
        (self.first_word().unwrap_or_else(of_view) as u64).swap_bytes()
    }

    /// Whether it has no bytes.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    #[inline(always)]
    pub(crate) fn is_short(&self) -> bool {
        self.len() <= MAX_SHORT
    }

    #[inline(always)]
    pub(crate) fn short_hash(&self) -> u32 {
        self.hash.get()
    }

    pub(crate) fn long_hash(&self, vm: &Vm) -> u32 {
        if self.hash.get() == 0 {
            self.hash.set(vm.strings.hash(self.bytes()) | 1 << 31);
        }
        self.hash.get()
    }
}

impl fmt::Display for Str {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&String::from_utf8_lossy(self.bytes()))
    }
}

impl Vm {
    /// The string with these bytes.
    #[inline]
    pub fn string(&self, bytes: impl AsRef<[u8]>) -> Result<&Str> {
        match *bytes.as_ref() {
            [byte] => self.character(byte),
            ref bytes if bytes.len() <= MAX_SHORT => self.intern(bytes),
            ref bytes => self.long_string(bytes),
        }
    }

    fn long_string(&self, bytes: &[u8]) -> Result<&Str> {
        self.inline_string(bytes.len(), 0, |writer| writer.bytes(bytes))
    }

    /// The string of `length` bytes that `fill` writes over zeros. It saves a long string a copy.
    pub fn string_with(&self, length: usize, fill: impl FnOnce(&mut [u8])) -> Result<&Str> {
        if length <= MAX_SHORT {
            let bytes = &mut [0; MAX_SHORT][..length];
            fill(bytes);
            return self.string(bytes);
        }
        let string = self.blank_string(length, 0)?;
        // SAFETY: the string is new, so nothing else sees the `length` bytes after it.
        fill(unsafe {
            string.trailer::<u8>().write_bytes(0, length);
            std::slice::from_raw_parts_mut(string.trailer(), length)
        });
        Ok(string)
    }

    #[inline(always)]
    fn blank_string(&self, length: usize, hash: u32) -> Result<&Str> {
        assert!(length >= Tiny::SIZE);
        if length > MAX_LENGTH {
            return Err(Error::MEMORY);
        }
        let string = self.allocate(Str::new(Kind::String, length, hash), length + 1)?;
        // SAFETY: that is the last of the `length + 1` bytes allocated.
        unsafe { string.trailer::<u8>().add(length).write(0) };
        Ok(string)
    }

    /// A new string of the `length` bytes that `write` gives, which are too many to be [`Tiny`].
    #[inline(always)]
    fn inline_string(&self, length: usize, hash: u32, write: impl FnOnce(&mut Writer)) -> Result<&Str> {
        let string = self.blank_string(length, hash)?;
        // SAFETY: the string has room for `length` bytes, and nothing else sees them yet.
        let mut writer = unsafe { Writer::new(string.trailer(), length) };
        write(&mut writer);
        writer.finish();
        Ok(string)
    }

    /// The value as a string, if it is a string or a number.
    #[inline]
    pub fn coerce_string<'a>(&'a self, value: Value<'a>) -> Result<Option<&'a Str>> {
        match value.view() {
            View::String(string) => Ok(Some(string)),
            View::Number(number) => self.number_string(number).map(Some),
            _ => Ok(None),
        }
    }
}
