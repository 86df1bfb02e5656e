//! A string under construction.

use std::ptr::NonNull;

use super::{MAX_LENGTH, Tiny};
use crate::{Error, ExternalMemory, Result, Scratch, Str, Value, Vm, error, number};

/// The largest scratch buffer that the VM keeps between uses.
const MAX_KEPT: usize = 64 * 1024;

/// Bytes that will become a string. It does not borrow the VM, so it can be kept across a call to a script.
pub struct Builder {
    bytes: Vec<u8>,
    space: Scratch,
}

/// A builder's bytes and then a NUL, as the memory of a string.
struct Finished(Vec<u8>);

// SAFETY: the vector owns its bytes and nothing resizes it.
unsafe impl ExternalMemory for Finished {
    fn bytes(&mut self) -> NonNull<[u8]> {
        NonNull::slice_from_raw_parts(NonNull::from(self.0.as_mut_slice()).cast(), self.0.len() - 1)
    }

    fn is_frozen(&self) -> bool {
        true
    }
}

impl Vm {
    /// An empty builder. It reuses the memory of the last one that was finished.
    #[inline]
    pub fn builder(&self) -> Builder {
        Builder { bytes: self.scratch.take(), space: Scratch::default() }
    }
}

impl Builder {
    /// Makes room for `count` more bytes, and returns the bytes so far for up to that many to be appended.
    #[inline]
    pub fn reserve(&mut self, vm: &Vm, count: usize) -> Result<&mut Vec<u8>> {
        if count > self.bytes.capacity() - self.bytes.len() {
            self.grow(vm, count)?;
        }
        Ok(&mut self.bytes)
    }

    #[cold]
    fn grow(&mut self, vm: &Vm, count: usize) -> Result<()> {
        match self.bytes.len().checked_add(count) {
            None => Err(error!("buffer too large")),
            Some(length) if length > MAX_LENGTH => Err(Error::MEMORY),
            Some(length) => {
                let capacity = vm.grown_size(self.bytes.capacity(), length.max(256));
                self.space.grow_to(vm, capacity)?;
                self.bytes.try_reserve_exact(capacity - self.bytes.len()).map_err(|_| Error::MEMORY)
            }
        }
    }

    /// Appends bytes.
    #[inline]
    pub fn push(&mut self, vm: &Vm, bytes: &[u8]) -> Result<()> {
        self.reserve(vm, bytes.len())?.extend_from_slice(bytes);
        Ok(())
    }

    /// Appends one byte.
    #[inline]
    pub fn push_byte(&mut self, vm: &Vm, byte: u8) -> Result<()> {
        self.reserve(vm, 1)?.push(byte);
        Ok(())
    }

    /// Appends a string.
    #[inline(always)]
    pub fn push_string(&mut self, vm: &Vm, string: &Str) -> Result<()> {
        if self.try_push_tiny(string.tiny()) { Ok(()) } else { self.push_slowly(vm, string.bytes()) }
    }

    /// Appends a number, as `tostring` writes it.
    pub fn push_number(&mut self, vm: &Vm, x: f64) -> Result<()> {
        if self.try_push_tiny(Tiny::of_number(x)) { Ok(()) } else { number::with_text(x, |text| self.push(vm, text)) }
    }

    /// Appends an integer, in decimal.
    pub fn push_integer(&mut self, vm: &Vm, integer: i64) -> Result<()> {
        if self.try_push_tiny(Tiny::of_integer(integer)) {
            return Ok(());
        }
        self.push_slowly(vm, itoa::Buffer::new().format(integer).as_bytes())
    }

    /// Appends the value if it is a string or a number, and says whether it is.
    #[inline(always)]
    pub fn push_value(&mut self, vm: &Vm, value: Value<'_>) -> Result<bool> {
        match (value.as_string(), value.as_number()) {
            (Some(string), _) => self.push_string(vm, string).map(|()| true),
            (_, Some(x)) => self.push_number(vm, x).map(|()| true),
            _ => Ok(false),
        }
    }

    #[inline(always)]
    fn try_push_tiny(&mut self, text: Option<Tiny>) -> bool {
        let start = self.bytes.len();
        let Some(text) = text.filter(|_| self.bytes.capacity() - start >= Tiny::SIZE) else { return false };
        // SAFETY: there is room for the word, which covers the bytes that are added.
        unsafe {
            self.bytes.as_mut_ptr().add(start).cast::<u128>().write_unaligned(text.word);
            self.bytes.set_len(start + text.length);
        }
        true
    }

    #[inline(never)]
    fn push_slowly(&mut self, vm: &Vm, bytes: &[u8]) -> Result<()> {
        self.push(vm, bytes)
    }

    /// The bytes so far.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Makes the string.
    #[inline(always)]
    pub fn finish(mut self, vm: &Vm) -> Result<&Str> {
        if self.space.is_counted() && !vm.has_room_for(self.bytes.len()) {
            return self.finish_in_place(vm);
        }
        let string = vm.string(&self.bytes);
        self.give_back(vm);
        string
    }

    /// Makes the string without the copy that the memory limit has no room for.
    #[cold]
    fn finish_in_place<'a>(&mut self, vm: &'a Vm) -> Result<&'a Str> {
        let mut bytes = std::mem::take(&mut self.bytes);
        self.space = Scratch::default();
        bytes.try_reserve_exact(1).map_err(|_| Error::MEMORY)?;
        bytes.push(0);
        bytes.shrink_to_fit();
        // SAFETY: nothing else has the bytes, and a NUL follows them.
        unsafe { vm.external_string(Box::new(Finished(bytes))) }
    }

    /// Gives the memory back to the VM, for the next builder.
    #[inline]
    pub fn recycle(mut self, vm: &Vm) {
        self.give_back(vm);
    }

    /// It works in place, since moving a builder that was just written to stalls the processor.
    #[inline(always)]
    fn give_back(&mut self, vm: &Vm) {
        if self.bytes.capacity() <= MAX_KEPT && !self.space.is_counted() {
            self.bytes.clear();
            vm.scratch.set(std::mem::take(&mut self.bytes));
        }
    }
}
