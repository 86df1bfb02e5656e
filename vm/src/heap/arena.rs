//! The supply of empty pages. The host's allocator cannot align, so pages are cut from larger blocks.

use std::ops::Range;
use std::ptr::{self, NonNull};

use super::host::Allocator;
use super::page::PAGE_SIZE;

const MIN_PAGES: usize = 12;
const MAX_PAGES: usize = 128;
/// A new arena adds this fraction of the pages that there are.
const GROWTH: usize = 8;

struct Arena {
    block: NonNull<u8>,
    pages: usize,
}

impl Arena {
    fn size(pages: usize) -> usize {
        (pages + 1) * PAGE_SIZE
    }

    fn addresses(&self) -> Range<usize> {
        let first = self.block.as_ptr().expose_provenance().next_multiple_of(PAGE_SIZE);
        first..first + self.pages * PAGE_SIZE
    }

    /// # Safety
    /// It came from `allocator`, and none of its pages is in use.
    unsafe fn free(&self, allocator: &dyn Allocator) {
        // SAFETY: the block was allocated with this size.
        unsafe { allocator.reallocate(self.block.as_ptr(), Arena::size(self.pages), 0) };
    }
}

/// Every method takes the same allocator.
#[derive(Default)]
pub(crate) struct Arenas {
    arenas: Vec<Arena>,
    /// How many pages they hold together.
    pages: usize,
    /// The page freed last is reused first, while it is still in the cache.
    empty: Vec<usize>,
}

impl Arenas {
    /// The address of an unused page.
    pub fn take(&mut self, allocator: &dyn Allocator) -> Option<usize> {
        if self.empty.is_empty() {
            let pages = (self.pages / GROWTH).clamp(MIN_PAGES, MAX_PAGES);
            // SAFETY: a null block is always allowed.
            let block = NonNull::new(unsafe { allocator.reallocate(ptr::null_mut(), 0, Arena::size(pages)) })?;
            let arena = Arena { block, pages };
            self.empty.extend(arena.addresses().step_by(PAGE_SIZE).rev());
            self.arenas.push(arena);
            self.pages += pages;
        }
        self.empty.pop()
    }

    pub fn give_back(&mut self, page: usize) {
        self.empty.push(page);
    }

    /// Returns wholly empty arenas to the host while more than `reserve` bytes of pages are empty.
    pub fn trim(&mut self, allocator: &dyn Allocator, reserve: usize) {
        let mut excess = self.empty.len().saturating_sub(reserve / PAGE_SIZE);
        if excess == 0 {
            return;
        }
        self.empty.sort_unstable();
        self.arenas.retain(|arena| {
            let addresses = arena.addresses();
            let first = self.empty.partition_point(|&page| page < addresses.start);
            let is_empty = self.empty.get(first + arena.pages - 1).is_some_and(|&last| last < addresses.end);
            if is_empty && arena.pages <= excess {
                excess -= arena.pages;
                self.pages -= arena.pages;
                self.empty.drain(first..first + arena.pages);
                // SAFETY: all of its pages were in the empty list.
                unsafe { arena.free(allocator) };
                return false;
            }
            true
        });
    }
}
