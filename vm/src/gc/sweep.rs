//! Sweeping: frees what marking did not reach, and sorts the pages by how much room they have.

use std::mem;
use std::ptr;

use luwu_fflags::Flag;

use crate::function::Native;
use crate::heap::{Gc, Header, Kind, Large, PAGE_SIZE, Page};
use crate::prototype::{Prototype, Unit};
use crate::table::Shape;
use crate::{Buffer, Str, Table, Thread, Userdata, Vm};

/// A page with less than this share free is not worth allocating from.
const LEAST_ROOM: usize = 6;

impl Vm {
    /// Sweeps what was allocated since the last collection.
    pub(super) fn sweep_young(&self) {
        self.spellings.clear();
        self.heap.retire_runs();
        let mut pages = mem::take(&mut self.heap.lists.borrow_mut().young);
        pages.drain(..).rev().for_each(|page| self.sweep_page(page));
        self.heap.lists.borrow_mut().young = pages;
        let large = mem::take(&mut self.heap.lists.borrow_mut().young_large);
        large.into_iter().for_each(|large| self.sweep_large(large));
    }

    /// Takes every page away from the allocator until it has been swept.
    pub(super) fn start_sweeping(&self) {
        self.spellings.clear();
        self.heap.retire_runs();
        let lists = &mut *self.heap.lists.borrow_mut();
        lists.unswept.append(&mut lists.full);
        lists.pools.iter_mut().flat_map(|pools| &mut pools.partial).for_each(|pages| lists.unswept.append(pages));
        lists.unswept.append(&mut lists.young);
        lists.unswept_large.append(&mut lists.old_large);
        lists.unswept_large.append(&mut lists.young_large);
    }

    /// Sweeps about `bytes` of the heap, and says whether that was the last of it.
    pub(super) fn sweep_step(&self, bytes: usize) -> bool {
        for _ in 0..=bytes / PAGE_SIZE {
            let mut lists = self.heap.lists.borrow_mut();
            let (page, large) = (lists.unswept.pop(), lists.unswept_large.pop());
            drop(lists);
            if page.is_none() && large.is_none() {
                return true;
            }
            page.into_iter().for_each(|page| self.sweep_page(page));
            large.into_iter().for_each(|large| self.sweep_large(large));
        }
        false
    }

    fn sweep_page(&self, page: Gc<Page>) {
        let set = self.heap.live_set.get();
        // SAFETY: the page shows each dead object once.
        let used = page.sweep(set, |object| unsafe { self.finalize(object) });
        self.heap.total(page.category).update(|total| total - page.used.get() + used);
        self.heap.page_bytes.update(|total| total - page.used.replace(used) + used);
        if (cfg!(feature = "valgrind") || self.flags().is_on(Flag::DebugGcStress)) && !self.is_closing() {
            page.poison(set);
        }
        let mut lists = self.heap.lists.borrow_mut();
        if used == 0 {
            lists.arenas.give_back(page.address());
        } else if page.capacity as usize - used >= PAGE_SIZE / LEAST_ROOM {
            lists.pools(page.category).partial[usize::from(page.class.index)].push(page);
        } else {
            lists.full.push(page);
        }
    }

    fn sweep_large(&self, large: Large) {
        if self.gc.is_marked(&large.object) {
            return self.heap.lists.borrow_mut().old_large.push(large);
        }
        self.heap.total(large.category).update(|total| total - large.size);
        // SAFETY: the object is dead and has left the lists, and its block has this size.
        unsafe {
            self.finalize(&large.object);
            self.heap.host.resize(ptr::from_ref(large.object.get()).cast_mut().cast(), large.size, 0);
        }
    }

    /// Releases what an object holds outside its cell. It must not follow a reference, since the target may be gone.
    ///
    /// # Safety
    /// The object is dead, and this is the only call.
    unsafe fn finalize(&self, object: &Header) {
        let pointer = ptr::from_ref(object).cast_mut();
        // SAFETY: each arm casts to the type of its kind, and the caller allows the object to be taken apart.
        unsafe {
            match object.kind() {
                Kind::String | Kind::StringView => (*pointer.cast::<Str>()).finalize(self),
                Kind::Native => (*pointer.cast::<Native>()).finalize(self),
                Kind::Table => (*pointer.cast::<Table>()).finalize(self),
                Kind::Buffer => (*pointer.cast::<Buffer>()).finalize(self),
                Kind::Thread => (*pointer.cast::<Thread>()).finalize(self),
                Kind::Shape => self.shapes.remove(&*pointer.cast::<Shape>()),
                Kind::Userdata => (*pointer.cast::<Userdata>()).finalize(self),
                Kind::Prototype => pointer.cast::<Prototype>().read().release(self),
                Kind::Unit => pointer.cast::<Unit>().read().release(self),
                _ => {}
            }
        }
    }

    /// Whether it is being dropped, so that a finalizer must not touch any other object.
    #[inline]
    pub fn is_closing(&self) -> bool {
        self.gc.colour.get() == u8::MAX
    }

    /// Frees the whole heap.
    ///
    /// # Safety
    /// No object is used again.
    pub(crate) unsafe fn free_heap(&self) {
        self.start_sweeping();
        self.heap.lists.borrow().unswept.iter().for_each(|page| page.clear_marks(self.heap.live_set.get()));
        self.gc.colour.set(u8::MAX);
        self.sweep_step(usize::MAX - 1);
        self.heap.lists.borrow_mut().arenas.trim(&*self.heap.host.allocator, 0);
    }
}
