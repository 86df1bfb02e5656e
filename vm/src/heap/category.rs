//! Memory categories: a total of bytes for each number that the host gives to threads.
//!
//! A page belongs to one category, so objects need no mark of their own and allocation pays nothing. An object is in
//! the category of the thread that made it, and its storage is in the same. Category 0 has whatever is in no other.

use super::{Gc, Header, Page};
use crate::Vm;

impl Vm {
    /// The bytes that the heap holds in a category, garbage included.
    pub fn memory_used_in(&self, category: u8) -> usize {
        let heap = &self.heap;
        match category {
            0 => heap.bytes() - (1..=u8::MAX).map(|other| self.memory_used_in(other)).sum::<usize>(),
            _ if category == heap.category.get() => heap.total(category).get() - heap.unused_run_bytes(),
            _ => heap.total(category).get(),
        }
    }

    /// Allocates in `category` from now on. What is left of each run goes back to its page, for the next time.
    #[cold]
    pub(crate) fn switch_category(&self, category: u8) {
        let (heap, lists) = (&self.heap, &mut *self.heap.lists.borrow_mut());
        let old = heap.category.replace(category);
        let unused = heap.unused_run_bytes();
        for (run, page) in heap.runs.iter().zip(lists.pools(old).current) {
            if let Some(page) = page.filter(|_| run.next != run.end) {
                page.take_back(run.next.get()..run.end.replace(run.next.get()));
            }
        }
        heap.page_bytes.update(|total| total - unused);
        heap.total(old).update(|total| total - unused);
        heap.allocated.update(|total| total - unused as u64);
        heap.budget.update(|budget| budget.saturating_add_unsigned(unused));
    }
}

impl Header {
    /// The page that it is a cell of, unless it is large.
    #[inline]
    pub(crate) fn page(&self) -> Option<&Page> {
        // SAFETY: an object that is not large is a cell in a page.
        (!self.is(Header::LARGE)).then(|| unsafe { Page::containing(Gc::from(self).address()) })
    }

    /// The category of an object that owns storage. Those are never large.
    #[inline]
    pub(super) fn category(&self) -> u8 {
        self.page().map_or(0, |page| page.category)
    }
}
