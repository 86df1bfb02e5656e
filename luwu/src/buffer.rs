//! Buffers, over the VM's memory or the host's.
//!
//! A script can write to a buffer during any call, so its bytes are copied in and out, and never lent.

use std::sync::Arc;

use luwu_vm::ExternalMemory;

use crate::handle::{Handle, object_access};
use crate::{Luwu, Result};

/// A handle to a buffer: a fixed number of bytes.
///
/// ```
/// # let luwu = luwu::Luwu::new();
/// let packet = luwu.create_buffer([0; 4])?;
/// luwu.load("buffer.writeu16(..., 2, 513)").call::<()>(&packet)?;
/// assert_eq!(packet.read_bytes(2)?, 513_u16.to_le_bytes());
/// # Ok::<(), luwu::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Buffer(pub(crate) Handle);

object_access!(Buffer, Buffer, as_buffer);

impl Luwu {
    /// A buffer that holds a copy of `bytes`.
    pub fn create_buffer(&self, bytes: impl AsRef<[u8]>) -> Result<Buffer> {
        let bytes = bytes.as_ref();
        self.root_large(|vm| Ok(vm.buffer_from(bytes)?.into()))
    }

    /// A buffer of `length` zeros.
    pub fn create_buffer_with_capacity(&self, length: usize) -> Result<Buffer> {
        self.root_large(|vm| Ok(vm.buffer(length)?.into()))
    }

    /// A buffer that takes over `bytes` with no copy. It needs the flag `LuwuExternallyManagedBuffers`.
    pub fn create_external_buffer(&self, bytes: Vec<u8>) -> Result<Buffer> {
        self.wrap_memory(bytes)
    }

    /// A read-only buffer over `bytes`, which VMs on any number of threads can share. It needs the flag
    /// `LuwuExternallyManagedBuffers`.
    ///
    /// ```
    /// use luwu::{Flag, Luwu};
    ///
    /// let luwu = Luwu::builder().flag(Flag::LuwuExternallyManagedBuffers, true).build()?;
    /// let asset = luwu.create_frozen_buffer(vec![7, 8].into())?;
    /// assert_eq!(luwu.load("return buffer.readu8(..., 1)").call::<u8>(&asset)?, 8);
    /// assert_eq!(asset.write_bytes(0, &[9]).unwrap_err().to_string(), "buffer is immutable");
    /// # Ok::<(), luwu::Error>(())
    /// ```
    pub fn create_frozen_buffer(&self, bytes: Arc<[u8]>) -> Result<Buffer> {
        self.wrap_memory(bytes)
    }

    /// Like [`create_frozen_buffer`](Luwu::create_frozen_buffer), for bytes that are part of the program.
    pub fn create_static_buffer(&self, bytes: &'static [u8]) -> Result<Buffer> {
        self.wrap_memory(bytes)
    }

    /// The collector drops `memory` as it sweeps, so its type must not be one of the host's.
    pub(crate) fn wrap_memory(&self, memory: impl ExternalMemory) -> Result<Buffer> {
        self.root(|vm| Ok(vm.external_buffer(Box::new(memory))?.into()))
    }
}

impl Buffer {
    /// Its size in bytes.
    pub fn len(&self) -> Result<usize> {
        self.inspect(|_, buffer| Ok(buffer.len()))
    }

    /// Whether it has no bytes.
    pub fn is_empty(&self) -> Result<bool> {
        self.len().map(|length| length == 0)
    }

    /// Whether it is read-only.
    pub fn is_frozen(&self) -> Result<bool> {
        self.inspect(|_, buffer| Ok(buffer.is_frozen()))
    }

    /// Fills `target` with the bytes at `offset`.
    pub fn read_into(&self, offset: usize, target: &mut [u8]) -> Result<()> {
        self.inspect(|_, buffer| buffer.read(offset, target))
    }

    /// The `N` bytes at `offset`.
    pub fn read_bytes<const N: usize>(&self, offset: usize) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        self.read_into(offset, &mut bytes).map(|()| bytes)
    }

    /// A copy of all of its bytes.
    pub fn to_vec(&self) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.len()?];
        self.read_into(0, &mut bytes).map(|()| bytes)
    }

    /// Copies `bytes` to `offset`.
    pub fn write_bytes(&self, offset: usize, bytes: &[u8]) -> Result<()> {
        self.inspect(|_, buffer| buffer.write(offset, bytes))
    }
}
