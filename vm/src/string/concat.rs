//! Concatenation, which keeps `s ..= x` in a loop linear.
//!
//! The second time that a long string is appended to, the result goes in a buffer with room to spare. A string that
//! ends where the buffer's contents end can then be extended in place: the old and the new string are both views of a
//! prefix, and neither prefix ever changes.

use std::cell::Cell;

use super::{MAX_LENGTH, MAX_SHORT, write_pieces};
use crate::heap::{Gc, Header, Kind, Object};
use crate::value::Slot;
use crate::{Result, Str, View, Vm, number, operation_error};

/// Below this length, copying costs less than sharing.
const MIN_SHARED: usize = 128;

/// A buffer that only grows. A NUL follows the bytes in use.
#[repr(C)]
pub(crate) struct Bytes {
    header: Header,
    pub(super) used: Cell<u32>,
    /// It is lowered to keep the NUL where it is.
    pub(super) capacity: Cell<u32>,
}

impl Bytes {
    /// A buffer that starts with `head`. The caller writes the rest, and the NUL.
    pub(super) fn create<'a>(vm: &'a Vm, head: &[u8], capacity: usize) -> Result<&'a Bytes> {
        assert!(head.len() <= capacity);
        let (used, room) = (Cell::new(head.len() as u32), Cell::new(capacity as u32));
        let buffer = vm.allocate(Bytes { header: Header::new(Kind::Bytes, 0), used, capacity: room }, capacity + 1)?;
        // SAFETY: the buffer is new and has room for `head`.
        unsafe { write_pieces(buffer.trailer(), head.len(), [head]) };
        Ok(buffer)
    }
}

/// A string whose bytes are a prefix of a buffer, or else the host's.
#[repr(C)]
pub(crate) struct StringView {
    pub(super) string: Str,
    pub(super) start: Cell<*mut u8>,
    pub buffer: Cell<Option<Gc<Bytes>>>,
}

impl StringView {
    #[inline(always)]
    pub(super) fn start(&self) -> *mut u8 {
        self.start.get()
    }
}

impl Vm {
    /// Joins `parts`, which are all strings or numbers.
    pub(crate) fn join(&self, parts: &[Slot]) -> Result<&Str> {
        let (mut length, mut has_numbers) = (0, false);
        for part in parts {
            match part.get().as_string() {
                Some(string) => length = string.len().saturating_add(length),
                None => has_numbers = true,
            }
        }
        if length > MAX_LENGTH {
            return Err(operation_error!("string length overflow"));
        }
        let head = parts.first().and_then(|part| part.get().as_string()).filter(|head| head.len() >= MIN_SHARED);
        let rest = &parts[usize::from(head.is_some())..];
        if !has_numbers {
            let pieces = rest.iter().filter_map(|part| part.get().as_string()).map(Str::bytes);
            return match head {
                Some(head) => self.append(head, length, pieces),
                None if length > MAX_SHORT => self.inline_string(length, 0, pieces),
                None => {
                    let mut bytes = [0; MAX_SHORT];
                    // SAFETY: `length` is at most the size of the local array.
                    unsafe { write_pieces(bytes.as_mut_ptr(), length, pieces) };
                    self.string(&bytes[..length])
                }
            };
        }
        let mut text = self.builder();
        for part in rest {
            match part.get().view() {
                View::String(string) => text.push(self, string.bytes())?,
                View::Number(number) => text.push(self, &number::format(number))?,
                _ => {}
            }
        }
        let Some(head) = head else { return text.finish(self) };
        let joined = self.append(head, head.len() + text.bytes().len(), [text.bytes()]);
        text.recycle(self);
        joined
    }

    /// `head` followed by `pieces`, `length` bytes in all.
    fn append<'a, 'p>(
        &'a self,
        head: &'p Str,
        length: usize,
        pieces: impl IntoIterator<Item = &'p [u8]>,
    ) -> Result<&'a Str> {
        if length > MAX_LENGTH {
            return Err(operation_error!("string length overflow"));
        }
        let tip = head
            .header
            .downcast::<StringView>()
            .and_then(|view| view.buffer.get())
            .filter(|buffer| buffer.used.get() == head.length);
        let buffer = match tip {
            Some(buffer) if length <= buffer.capacity.get() as usize => buffer.get(),
            _ if tip.is_some() || head.header.has(Str::APPENDED) => {
                // A string that is the start of many others is not being built up, and only the first gets spare room.
                head.header.set(Str::APPENDED, false);
                Bytes::create(self, head.bytes(), (length + length / 2).min(MAX_LENGTH))?
            }
            _ => {
                let string = self.inline_string(length, 0, [head.bytes()].into_iter().chain(pieces))?;
                string.header.set(Str::APPENDED, true);
                return Ok(string);
            }
        };
        let view = self.allocate(
            StringView {
                string: Str::new(Kind::StringView, length, 0),
                start: Cell::new(buffer.trailer()),
                buffer: Cell::new(Some(buffer.into())),
            },
            0,
        )?;
        // SAFETY: the buffer has room for `length` bytes and a NUL, and no string covers the bytes after `head`.
        unsafe {
            write_pieces(view.start().add(head.len()), length - head.len(), pieces);
            view.start().add(length).write(0);
        }
        buffer.used.set(length as u32);
        Ok(&view.string)
    }
}
