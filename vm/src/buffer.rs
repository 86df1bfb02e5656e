//! Buffers: fixed-size bytes that the VM or the host owns.
//!
//! Two buffers may alias, so their bytes are never lent out as a slice. Every write goes through `writable`, which is
//! the one place that checks for a frozen buffer.

use std::any::Any;
use std::cell::Cell;
use std::cmp::Ordering;
use std::ptr::NonNull;

use luwu_fflags::Flag;

use crate::heap::{Header, Kind, Object};
use crate::string::MAX_LENGTH;
use crate::{Error, Result, Str, Vm, error};

/// Memory of the host's that backs a buffer or a string. It is dropped when that is collected.
///
/// # Safety
/// The bytes stay valid and in place until the drop, or [`Buffer::detach`]. Unless `is_frozen`, they may be written.
pub unsafe trait ExternalMemory: Any {
    /// The bytes. It is called once, when the memory has reached its final place.
    fn bytes(&mut self) -> NonNull<[u8]>;

    /// Whether scripts may only read them.
    fn is_frozen(&self) -> bool;
}

// SAFETY: the vector owns its bytes and nothing resizes it.
unsafe impl ExternalMemory for Vec<u8> {
    fn bytes(&mut self) -> NonNull<[u8]> {
        NonNull::from(self.as_mut_slice())
    }

    fn is_frozen(&self) -> bool {
        false
    }
}

macro_rules! frozen_memory {
    ($($type:ty),*) => {$(
        // SAFETY: the value keeps the bytes alive, and they are never written.
        unsafe impl ExternalMemory for $type {
            fn bytes(&mut self) -> NonNull<[u8]> {
                NonNull::from(&**self)
            }

            fn is_frozen(&self) -> bool {
                true
            }
        }
    )*};
}

frozen_memory!(std::sync::Arc<[u8]>, &'static [u8]);

/// A buffer. Its bytes follow it, or else the host's memory does.
#[repr(C)]
pub struct Buffer {
    header: Header,
    pub(crate) length: Cell<u32>,
    pub(crate) start: Cell<*mut u8>,
}

impl Buffer {
    pub(crate) const FROZEN: u8 = 2;
    const EXTERNAL: u8 = 4;

    /// `buffer access out of bounds`
    pub const OUT_OF_BOUNDS: Error = error!("buffer access out of bounds");
    /// `buffer is immutable`
    pub const IMMUTABLE: Error = error!("buffer is immutable");

    /// Its size in bytes.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.length.get() as usize
    }

    /// Whether it has no bytes.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether it is read-only.
    #[inline(always)]
    pub fn is_frozen(&self) -> bool {
        self.header.has(Buffer::FROZEN)
    }

    /// Whether the host owns its bytes.
    pub fn is_external(&self) -> bool {
        self.header.has(Buffer::EXTERNAL)
    }

    /// The host's memory, if that is a `T`.
    pub fn external<T: ExternalMemory>(&self) -> Option<&T> {
        // SAFETY: `external_buffer` wrote the box there.
        let memory: &dyn Any = self.is_external().then(|| unsafe { &**self.trailer::<Box<dyn ExternalMemory>>() })?;
        memory.downcast_ref()
    }

    /// Makes an external buffer empty, so that the host's bytes are never touched again.
    pub fn detach(&self, vm: &Vm) {
        if self.is_external() {
            vm.release_external(self.length.take() as usize);
            self.start.set(self.trailer());
        }
    }

    /// The start of its bytes, which stay in place. They must not be written if it is frozen.
    #[inline(always)]
    pub fn as_ptr(&self) -> *mut u8 {
        self.start.get()
    }

    #[inline(always)]
    fn readable(&self, offset: usize, count: usize) -> Result<*mut u8> {
        match offset.checked_add(count) {
            Some(end) if end <= self.len() => Ok(self.start.get().wrapping_add(offset)),
            _ => Err(Buffer::OUT_OF_BOUNDS),
        }
    }

    #[inline(always)]
    fn writable(&self, offset: usize, count: usize) -> Result<*mut u8> {
        if self.is_frozen() { Err(Buffer::IMMUTABLE) } else { self.readable(offset, count) }
    }

    /// Fails unless `count` bytes at `offset` can be read.
    #[inline(always)]
    pub fn check_read(&self, offset: usize, count: usize) -> Result<()> {
        self.readable(offset, count).map(drop)
    }

    /// Fails unless `count` bytes at `offset` can be written.
    #[inline(always)]
    pub fn check_write(&self, offset: usize, count: usize) -> Result<()> {
        self.writable(offset, count).map(drop)
    }

    /// Copies the bytes at `offset` to `target`.
    #[inline(always)]
    pub fn read(&self, offset: usize, target: &mut [u8]) -> Result<()> {
        let source = self.readable(offset, target.len())?;
        // SAFETY: the range was checked, and an exclusive slice cannot be part of a buffer.
        unsafe { target.as_mut_ptr().copy_from_nonoverlapping(source, target.len()) };
        Ok(())
    }

    /// Copies `source` to `offset`.
    #[inline(always)]
    pub fn write(&self, offset: usize, source: &[u8]) -> Result<()> {
        let target = self.writable(offset, source.len())?;
        // SAFETY: the range was checked, and a shared slice cannot be part of a buffer that is written.
        unsafe { target.copy_from_nonoverlapping(source.as_ptr(), source.len()) };
        Ok(())
    }

    /// The string of `count` bytes at `offset`.
    pub fn read_string<'a>(&self, vm: &'a Vm, offset: usize, count: usize) -> Result<&'a Str> {
        let source = self.readable(offset, count)?;
        // SAFETY: the range was checked, and making a string writes to no buffer.
        vm.string(unsafe { std::slice::from_raw_parts(source, count) })
    }

    /// Sets `count` bytes at `offset`.
    #[inline]
    pub fn fill(&self, offset: usize, count: usize, byte: u8) -> Result<()> {
        let target = self.writable(offset, count)?;
        // SAFETY: the range was checked.
        unsafe { target.write_bytes(byte, count) };
        Ok(())
    }

    /// Copies `count` bytes of `source` from `source_offset` to `offset`. The ranges may overlap.
    #[inline]
    pub fn copy(&self, offset: usize, source: &Buffer, source_offset: usize, count: usize) -> Result<()> {
        let (target, source) = (self.writable(offset, count)?, source.readable(source_offset, count)?);
        // SAFETY: both ranges were checked.
        unsafe { target.copy_from(source, count) };
        Ok(())
    }

    /// Compares `count` bytes at `offset` with those of `other` at `other_offset`.
    #[inline]
    pub fn compare(&self, offset: usize, other: &Buffer, other_offset: usize, count: usize) -> Result<Ordering> {
        let (left, right) = (self.readable(offset, count)?, other.readable(other_offset, count)?);
        // SAFETY: both ranges were checked, and nothing is written while the slices live.
        Ok(unsafe { std::slice::from_raw_parts(left, count).cmp(std::slice::from_raw_parts(right, count)) })
    }

    /// # Safety
    /// The buffer is dead, and this is the only call.
    pub(crate) unsafe fn finalize(&self, vm: &Vm) {
        if self.is_external() {
            vm.release_external(self.len());
            // SAFETY: `external_buffer` wrote the box there.
            drop(unsafe { self.trailer::<Box<dyn ExternalMemory>>().read() });
        }
    }
}

impl Vm {
    fn blank_buffer(&self, length: usize, flags: u8, trailing: usize) -> Result<&Buffer> {
        if length > MAX_LENGTH {
            return Err(Error::MEMORY);
        }
        let (header, start) = (Header::new(Kind::Buffer, flags), std::ptr::null_mut::<u8>().into());
        let buffer = self.allocate(Buffer { header, length: Cell::new(length as u32), start }, trailing)?;
        buffer.start.set(buffer.trailer());
        Ok(buffer)
    }

    /// A buffer of `length` zeros.
    pub fn buffer(&self, length: usize) -> Result<&Buffer> {
        let buffer = self.blank_buffer(length, 0, length)?;
        buffer.fill(0, length, 0)?;
        Ok(buffer)
    }

    /// A buffer that holds a copy of `bytes`.
    pub fn buffer_from(&self, bytes: &[u8]) -> Result<&Buffer> {
        let buffer = self.blank_buffer(bytes.len(), 0, bytes.len())?;
        buffer.write(0, bytes)?;
        Ok(buffer)
    }

    /// A buffer over the host's memory, which is not copied. If this fails, `memory` is dropped.
    pub fn external_buffer(&self, mut memory: Box<dyn ExternalMemory>) -> Result<&Buffer> {
        let flag = Flag::LuwuExternallyManagedBuffers;
        if !self.flags().is_on(flag) {
            return Err(self.error(format!("external buffers need the {} flag", flag.name())));
        }
        let bytes = memory.bytes();
        let flags = Buffer::EXTERNAL | if memory.is_frozen() { Buffer::FROZEN } else { 0 };
        let buffer = self.blank_buffer(bytes.len(), flags, size_of_val(&memory))?;
        // SAFETY: the buffer was allocated with room for the box.
        unsafe { buffer.trailer::<Box<dyn ExternalMemory>>().write(memory) };
        buffer.start.set(bytes.as_ptr().cast());
        self.require_finalization(&buffer.header);
        self.account_external(bytes.len());
        Ok(buffer)
    }
}
