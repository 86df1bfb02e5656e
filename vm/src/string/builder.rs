//! A string under construction.

use super::MAX_LENGTH;
use crate::heap::{MAX_CELL, Request};
use crate::{Error, Result, Str, Vm, error};

/// The largest scratch buffer that the VM keeps between uses.
const MAX_KEPT: usize = 64 * 1024;

/// Bytes that will become a string. It does not borrow the VM, so it can be kept across a call to a script.
pub struct Builder {
    bytes: Vec<u8>,
}

impl Vm {
    /// An empty builder. It reuses the memory of the last one that was finished.
    #[inline]
    pub fn builder(&self) -> Builder {
        Builder { bytes: self.scratch.take() }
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
                // The heap does not hold these bytes, but it is about to hold as many.
                vm.admit(length, if length <= MAX_CELL { Request::Small } else { Request::Large })?;
                self.bytes.try_reserve(count.max(256)).map_err(|_| Error::MEMORY)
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

    /// The bytes so far.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Makes the string.
    #[inline]
    pub fn finish(self, vm: &Vm) -> Result<&Str> {
        let string = vm.string(&self.bytes);
        self.recycle(vm);
        string
    }

    /// Gives the memory back to the VM, for the next builder.
    #[inline]
    pub fn recycle(mut self, vm: &Vm) {
        if self.bytes.capacity() <= MAX_KEPT {
            self.bytes.clear();
            vm.scratch.set(self.bytes);
        }
    }
}
