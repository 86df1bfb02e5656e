//! An allocator that counts what each thread holds. A block that is resized counts once, as it does in the system's.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// What a piece of work allocated, in bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// What it had not freed by its end.
    pub left: isize,
    /// The most that it held at once.
    pub peak: isize,
    /// Everything that it allocated or may have had moved.
    pub total: isize,
}

thread_local! {
    static USAGE: Cell<Usage> = const { Cell::new(Usage { left: 0, peak: 0, total: 0 }) };
}

/// Runs `work`, and counts what it allocates on this thread.
pub fn measure(work: impl FnOnce()) -> Usage {
    USAGE.take();
    work();
    USAGE.get()
}

fn count(old: usize, new: usize) {
    let Usage { left, peak, total } = USAGE.get();
    let left = left + new as isize - old as isize;
    USAGE.set(Usage { left, peak: peak.max(left), total: total + new as isize });
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every request goes to the system's allocator as it is.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(0, layout.size());
        // SAFETY: the caller's promise is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(layout.size(), 0);
        // SAFETY: the caller's promise is the same.
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(layout.size(), size);
        // SAFETY: the caller's promise is the same.
        unsafe { System.realloc(block, layout, size) }
    }
}
