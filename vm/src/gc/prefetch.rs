//! Waiting for memory less. In a large heap nearly every object that the collector looks at is out of the cache.

use crate::heap::{Gc, Header};

/// About as many loads as a processor can have under way.
pub(super) const DISTANCE: usize = 16;

/// Starts to load `object`, and the line after its start, where a table's fields often are.
#[inline(always)]
pub(super) fn prefetch(object: &Header) {
    let start = std::ptr::from_ref(object).cast::<i8>();
    for _address in [start, start.wrapping_add(64)] {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 processor has the instruction, and it is harmless at any address.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address)
        };
        #[cfg(target_arch = "aarch64")]
        // SAFETY: the instruction is harmless at any address.
        unsafe {
            std::arch::asm!("prfm pldl1keep, [{}]", in(reg) _address, options(nostack, readonly, preserves_flags))
        };
    }
}

/// Objects that are on their way into the cache, oldest first.
#[derive(Default)]
pub(super) struct Queue {
    objects: [Option<Gc<Header>>; DISTANCE],
    /// How many have ever been added, and taken. They may wrap.
    added: usize,
    taken: usize,
}

impl Queue {
    /// Adds `object`, and takes the oldest if there is no room for both.
    #[inline(always)]
    pub fn exchange(&mut self, object: &Header) -> Option<Gc<Header>> {
        prefetch(object);
        let oldest = self.objects[self.added % DISTANCE].replace(object.into());
        self.added = self.added.wrapping_add(1);
        self.taken = self.taken.wrapping_add(oldest.is_some().into());
        oldest
    }

    #[inline(always)]
    pub fn take(&mut self) -> Option<Gc<Header>> {
        let oldest = self.objects[self.taken % DISTANCE].take()?;
        self.taken = self.taken.wrapping_add(1);
        Some(oldest)
    }
}
