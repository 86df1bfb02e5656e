//! The host's allocator, from which the whole heap comes.

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ptr::{self, NonNull};
use std::rc::Rc;

use allocator_api2::alloc::AllocError;

/// A source of memory, in the form of Lua's allocation function.
///
/// # Safety
/// A block stays valid until it is resized or freed, overlaps no other, and is aligned to at least 8 bytes.
pub unsafe trait Allocator {
    /// Resizes `block` from `old` to `new` bytes, keeping its contents. A null `block` allocates and a `new` of zero
    /// frees. On failure it returns null and leaves the block as it was.
    ///
    /// # Safety
    /// `block` is null with an `old` of zero, or came from this allocator with the size `old`.
    unsafe fn reallocate(&self, block: *mut u8, old: usize, new: usize) -> *mut u8;

    /// Called before a host's handler is given an error that is not a lack of memory.
    fn forget_refusal(&self) {}
}

/// Rust's global allocator.
pub struct GlobalAllocator;

// SAFETY: the global allocator makes the same promises.
unsafe impl Allocator for GlobalAllocator {
    unsafe fn reallocate(&self, block: *mut u8, old: usize, new: usize) -> *mut u8 {
        let (Ok(before), Ok(after)) = (Layout::from_size_align(old, 16), Layout::from_size_align(new, 16)) else {
            return ptr::null_mut();
        };
        // SAFETY: the caller says that `block` has the layout `before`, and no size passed on is zero.
        unsafe {
            match (old, new) {
                (0, 0) => ptr::null_mut(),
                (0, _) => alloc::alloc(after),
                (_, 0) => {
                    alloc::dealloc(block, before);
                    ptr::null_mut()
                }
                _ => alloc::realloc(block, before, new),
            }
        }
    }
}

/// The allocator, and a count of the bytes in use outside pages.
pub(crate) struct Host {
    pub allocator: Box<dyn Allocator>,
    pub bytes: Cell<usize>,
    /// Whether it or the memory limit has turned a request down, and no collection has been tried for that.
    pub has_refused: Cell<bool>,
}

impl Host {
    /// Like [`Allocator::reallocate`], and counts the bytes.
    ///
    /// # Safety
    /// As for [`Allocator::reallocate`].
    pub unsafe fn resize(&self, block: *mut u8, old: usize, new: usize) -> Option<NonNull<u8>> {
        // SAFETY: the caller's promise is the same.
        let block = NonNull::new(unsafe { self.allocator.reallocate(block, old, new) });
        if block.is_some() || new == 0 {
            self.bytes.set(self.bytes.get() - old + new);
        } else {
            self.has_refused.set(true);
        }
        block
    }

    pub fn allocate(&self, size: usize) -> Option<NonNull<u8>> {
        // SAFETY: a null block is always allowed.
        unsafe { self.resize(ptr::null_mut(), 0, size) }
    }
}

/// Lets a collection from another crate allocate from the host.
#[derive(Clone)]
pub(crate) struct HostCollections(pub Rc<Host>);

// SAFETY: each block is padded to its alignment, with the distance from the host's block in the byte before it.
unsafe impl allocator_api2::alloc::Allocator for HostCollections {
    fn allocate(&self, layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
        u8::try_from(layout.align()).map_err(|_| AllocError)?;
        let block = self.0.allocate(layout.size() + layout.align()).ok_or(AllocError)?;
        let padding = layout.align() - block.addr().get() % layout.align();
        // SAFETY: the padding is between 1 and the `align` extra bytes that were allocated.
        unsafe {
            block.add(padding - 1).write(padding as u8);
            Ok(NonNull::slice_from_raw_parts(block.add(padding), layout.size()))
        }
    }

    unsafe fn deallocate(&self, start: NonNull<u8>, layout: Layout) {
        // SAFETY: this undoes `allocate`, from which the caller got `start` with this layout.
        unsafe {
            let block = start.sub(usize::from(start.sub(1).read()));
            self.0.resize(block.as_ptr(), layout.size() + layout.align(), 0);
        }
    }
}
