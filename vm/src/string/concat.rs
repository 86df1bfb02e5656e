//! Concatenation, which keeps `s ..= x` in a loop linear.
//!
//! The second time that a long string is appended to, the result goes in a buffer with room to spare. A string that
//! ends where the buffer's contents end can then be extended in place: the old and the new string are both views of a
//! prefix, and neither prefix ever changes.

use std::cell::Cell;

use super::{MAX_LENGTH, MAX_SHORT, Tiny, Writer};
use crate::heap::{Gc, Header, Kind, Object};
use crate::value::Slot;
use crate::{Error, Result, Str, Vm, operation_error};

/// Below this length, copying costs less than sharing.
const MIN_SHARED: usize = 128;

const NOT_JOINED: Error = operation_error!("only strings and numbers can be joined");
const OVERFLOW: Error = operation_error!("string length overflow");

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
        unsafe { Writer::new(buffer.trailer(), capacity) }.bytes(head);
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

/// The strings among `parts`.
#[inline(always)]
fn strings<'a>(parts: &[Slot]) -> impl Iterator<Item = &'a Str> {
    parts.iter().filter_map(|part| part.get().as_string())
}

/// The length of all of `parts`, if they are all strings.
#[inline(always)]
fn total_length(parts: &[Slot]) -> Option<usize> {
    let total = parts.iter().try_fold(0, |total, part| Some(total + part.get().as_string()?.len() as u64))?;
    Some(usize::try_from(total).unwrap_or(usize::MAX))
}

impl Vm {
    /// Joins `parts`. It fails, with no effect, unless they are all strings or numbers.
    #[inline(never)]
    pub(crate) fn join(&self, parts: &[Slot]) -> Result<&Str> {
        match parts.iter().try_fold(Tiny::EMPTY, |text, part| text.join(Tiny::of_value(part.get())?)) {
            Some(text) => self.intern_tiny(text),
            None => self.join_longer(parts),
        }
    }

    #[inline(never)]
    fn join_longer(&self, parts: &[Slot]) -> Result<&Str> {
        let head = parts.first().and_then(|part| part.get().as_string()).filter(|head| head.len() >= MIN_SHARED);
        let rest = &parts[usize::from(head.is_some())..];
        match (total_length(parts), head) {
            (Some(length), _) if length > MAX_LENGTH => Err(OVERFLOW),
            (Some(length), None) => self.join_measured(parts, &[], length),
            (Some(length), Some(head)) => {
                self.append(head, length, |writer| strings(rest).for_each(|piece| writer.string(piece)))
            }
            (None, _) => self.join_with_numbers(head, rest),
        }
    }

    fn join_with_numbers<'a>(&'a self, head: Option<&'a Str>, rest: &[Slot]) -> Result<&'a Str> {
        let mut length = head.map_or(0, Str::len);
        for part in rest.iter().map(Slot::get).filter(|part| part.as_number().is_none()) {
            length = part.as_string().ok_or(NOT_JOINED)?.len().saturating_add(length);
        }
        if length > MAX_LENGTH {
            return Err(OVERFLOW);
        }
        let mut text = self.builder();
        rest.iter().try_for_each(|part| text.push_value(self, part.get()).map(drop))?;
        let Some(head) = head else { return text.finish(self) };
        let joined = self.append(head, head.len() + text.bytes().len(), |writer| writer.bytes(text.bytes()));
        text.recycle(self);
        joined
    }

    /// `parts` with `separator` between them, if they are all strings. Each is copied once.
    pub(crate) fn join_strings(&self, parts: &[Slot], separator: &[u8]) -> Option<Result<&Str>> {
        let separators = separator.len().saturating_mul(parts.len().saturating_sub(1));
        Some(self.join_measured(parts, separator, total_length(parts)?.saturating_add(separators)))
    }

    #[inline(always)]
    fn join_measured(&self, parts: &[Slot], separator: &[u8], length: usize) -> Result<&Str> {
        let tiny_separator = Tiny::of(separator);
        let write = |writer: &mut Writer| {
            let mut pieces = strings(parts);
            pieces.next().inspect(|piece| writer.string(piece));
            for piece in pieces {
                if !separator.is_empty() && !writer.try_tiny(tiny_separator) {
                    writer.bytes(separator);
                }
                writer.string(piece);
            }
        };
        if length > MAX_SHORT {
            return self.inline_string(length, 0, write);
        }
        let mut bytes = [0; MAX_SHORT + Tiny::SIZE];
        // SAFETY: the array is that long, and is not read until the writer is done.
        write(&mut unsafe { Writer::new(bytes.as_mut_ptr(), bytes.len()) });
        self.intern(&bytes[..length])
    }

    /// `head` followed by what `write` gives, `length` bytes in all.
    #[inline(always)]
    fn append<'a>(&'a self, head: &Str, length: usize, write: impl FnOnce(&mut Writer)) -> Result<&'a Str> {
        if length > MAX_LENGTH {
            return Err(OVERFLOW);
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
                let string = self.inline_string(length, 0, |writer| {
                    writer.bytes(head.bytes());
                    write(writer);
                })?;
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
            let mut writer = Writer::new(view.start().add(head.len()), length - head.len());
            write(&mut writer);
            writer.finish();
            view.start().add(length).write(0);
        }
        buffer.used.set(length as u32);
        Ok(&view.string)
    }
}
