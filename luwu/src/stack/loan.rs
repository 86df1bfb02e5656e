//! Lending the host's bytes to scripts for the length of a scope.

use std::ptr::NonNull;

use luwu_vm::ExternalMemory;

use crate::{Buffer, Luwu, Result};

struct Lent(NonNull<[u8]>);

// SAFETY: only `lend_buffer` makes one. It holds the bytes exclusively, and detaches the buffer before it gives them
// back. If it fails before it has a `Loan`, nothing can reach the buffer.
unsafe impl ExternalMemory for Lent {
    fn bytes(&mut self) -> NonNull<[u8]> {
        self.0
    }

    fn is_frozen(&self) -> bool {
        false
    }
}

/// Detaches the buffer when dropped, by a panic too. That runs none of the host's code, so nothing can prevent it.
struct Loan<'a> {
    luwu: &'a Luwu,
    buffer: Buffer,
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        self.buffer.object(self.luwu).expect("this is the buffer's own VM").detach(self.luwu.vm());
    }
}

impl Luwu {
    /// Calls `scope` with a buffer over `bytes`, which are not copied. When `scope` returns or panics, the buffer becomes
    /// empty, so a script that has kept it can no longer reach them. It needs the flag `LuwuExternallyManagedBuffers`.
    ///
    /// ```
    /// use luwu::{Flag, Luwu};
    ///
    /// let luwu = Luwu::builder().flag(Flag::LuwuExternallyManagedBuffers, true).build()?;
    /// let mut pixels = [0; 4];
    /// luwu.lend_buffer(&mut pixels, |buffer| luwu.load("kept = ...; buffer.fill(kept, 2, 9)").call::<()>(buffer))?;
    /// assert_eq!(pixels, [0, 0, 9, 9]);
    /// assert_eq!(luwu.load("buffer.len(kept)").eval::<usize>()?, 0);
    /// # Ok::<(), luwu::Error>(())
    /// ```
    pub fn lend_buffer<T>(&self, bytes: &mut [u8], scope: impl FnOnce(&Buffer) -> Result<T>) -> Result<T> {
        let loan = Loan { luwu: self, buffer: self.wrap_memory(Lent(NonNull::from(bytes)))? };
        scope(&loan.buffer)
    }
}
