//! Allocation. It never collects: when the budget is spent it asks for a safepoint, and carries on.
//!
//! Small objects are cells in pages and large ones come straight from the host. An object's growable parts
//! (*storage*) are allocated the same two ways but have no header: their owner marks or frees them.

mod arena;
mod category;
mod host;
mod limit;
mod memcheck;
mod object;
mod page;

use std::cell::{Cell, RefCell};
use std::ptr::{self, NonNull};
use std::rc::Rc;

pub use host::{Allocator, GlobalAllocator};
pub(crate) use host::{Host, HostCollections};
pub(crate) use limit::Request;
pub use limit::Scratch;
pub(crate) use object::{Gc, Header, Kind, Object, SCANNED};
pub(crate) use page::{MAX_CELL, PAGE_SIZE, Page, SizeClass};

use crate::{Error, Result, Vm};
use arena::Arenas;
use limit::Limit;
use page::CELL_SIZES;

/// A power of two, so that a class is a valid index once it is masked.
const CLASSES: usize = CELL_SIZES.len().next_power_of_two();

/// The free cells that a size class is bumping through.
#[derive(Default)]
#[repr(C)]
struct Run {
    next: Cell<usize>,
    end: Cell<usize>,
}

/// An object with an allocation of its own.
#[derive(Clone, Copy)]
pub(crate) struct Large {
    pub object: Gc<Header>,
    pub size: usize,
    pub category: u8,
}

/// The pages that one category allocates from, by class.
#[derive(Default)]
pub(crate) struct Pools {
    current: [Option<Gc<Page>>; CLASSES],
    /// Swept pages with room.
    pub partial: [Vec<Gc<Page>>; CLASSES],
}

/// Where every page and large object is. Each is in exactly one list, apart from `current`.
#[derive(Default)]
pub(crate) struct Lists {
    pub arenas: Arenas,
    pub pools: Vec<Pools>,
    /// Pages allocated from since the last collection.
    pub young: Vec<Gc<Page>>,

    pub full: Vec<Gc<Page>>,
    pub unswept: Vec<Gc<Page>>,
    pub young_large: Vec<Large>,
    pub old_large: Vec<Large>,
    pub unswept_large: Vec<Large>,
}

impl Lists {
    #[inline]
    pub fn pools(&mut self, category: u8) -> &mut Pools {
        if usize::from(category) >= self.pools.len() {
            self.pools.resize_with(usize::from(category) + 1, Pools::default);
        }
        &mut self.pools[usize::from(category)]
    }
}

pub(crate) struct Heap {
    runs: [Run; CLASSES],
    /// Which set of mark bits says that a cell is taken.
    pub live_set: Cell<bool>,
    /// The bytes left to allocate before the collector wants a safepoint.
    pub budget: Cell<isize>,
    /// The sum of every page's `used`.
    pub page_bytes: Cell<usize>,
    pub host: Rc<Host>,
    pub lists: RefCell<Lists>,
    pub limit: Limit,
    /// The bytes allocated since the heap was made.
    allocated: Cell<u64>,
    /// The category that the runs are in.
    pub category: Cell<u8>,
    /// The part of the page bytes and the large blocks that is in each category.
    totals: Box<[Cell<usize>; 256]>,
}

impl Heap {
    /// Where in the heap the two ends of a class's run are.
    pub fn run_offset(class: SizeClass) -> usize {
        std::mem::offset_of!(Heap, runs) + usize::from(class.index) * size_of::<Run>()
    }

    /// The cell that a class hands out next.
    pub fn next_cell(&self, class: SizeClass) -> usize {
        self.runs[usize::from(class.index)].next.get()
    }

    pub fn new(allocator: Box<dyn Allocator>) -> Heap {
        Heap {
            runs: Default::default(),
            live_set: Cell::new(false),
            budget: Cell::new(0),
            page_bytes: Cell::new(0),
            host: Rc::new(Host { allocator, bytes: Cell::new(0), has_refused: Cell::new(false) }),
            lists: RefCell::default(),
            limit: Limit::default(),
            allocated: Cell::new(0),
            category: Cell::new(0),
            totals: Box::new([const { Cell::new(0) }; 256]),
        }
    }

    #[inline(always)]
    fn run(&self, class: SizeClass) -> &Run {
        &self.runs[usize::from(class.index) % CLASSES]
    }

    /// A cell from the current run, if it has one.
    #[inline(always)]
    pub fn try_cell(&self, class: SizeClass) -> Option<NonNull<u8>> {
        let run = self.run(class);
        let cell = run.next.get();
        if cell == run.end.get() {
            return None;
        }
        run.next.set(cell + usize::from(class.size));
        // SAFETY: a run that is not empty lies in a page.
        Some(unsafe { NonNull::new_unchecked(ptr::with_exposed_provenance_mut(cell)) })
    }

    /// Abandons the current runs, before their pages are swept.
    pub fn retire_runs(&self) {
        self.runs.iter().for_each(|run| run.end.set(run.next.get()));
        self.lists.borrow_mut().pools.iter_mut().for_each(|pools| pools.current = [None; CLASSES]);
    }

    /// The bytes in use, garbage included.
    pub fn bytes(&self) -> usize {
        self.page_bytes.get() - self.unused_run_bytes() + self.host.bytes.get()
    }

    fn unused_run_bytes(&self) -> usize {
        self.runs.iter().map(|run| run.end.get() - run.next.get()).sum()
    }

    #[inline(always)]
    pub fn total(&self, category: u8) -> &Cell<usize> {
        &self.totals[usize::from(category)]
    }
}

impl Vm {
    /// The bytes that the heap holds, garbage included.
    pub fn memory_used(&self) -> usize {
        self.heap.bytes()
    }

    /// The bytes that have ever been allocated.
    pub fn memory_allocated(&self) -> u64 {
        self.heap.allocated.get()
    }

    #[inline]
    fn spend(&self, bytes: usize) {
        self.heap.allocated.update(|total| total + bytes as u64);
        self.heap.budget.update(|budget| budget.saturating_sub_unsigned(bytes));
        if self.heap.budget.get() < 0 {
            self.request_safepoint();
        }
        if self.switches().allocated.get() != 0 {
            crate::cold();
            self.hooks().inspect(|hooks| hooks.allocated(self, bytes));
        }
    }

    /// Counts memory that an object holds outside the heap, until its finalizer calls `release_external`.
    pub(crate) fn account_external(&self, bytes: usize) {
        self.heap.host.bytes.update(|total| total + bytes);
        self.spend(bytes);
    }

    pub(crate) fn release_external(&self, bytes: usize) {
        self.heap.host.bytes.update(|total| total - bytes);
    }

    #[inline]
    pub(crate) fn allocate_cell(&self, class: SizeClass) -> Result<NonNull<u8>> {
        match self.heap.try_cell(class) {
            Some(cell) => Ok(cell),
            None => self.refill(class).and_then(|()| self.heap.try_cell(class).ok_or(Error::MEMORY)),
        }
    }

    /// Makes sure that the next `try_cell` of this class succeeds.
    #[inline(never)]
    pub(crate) fn refill(&self, class: SizeClass) -> Result<()> {
        let (heap, index) = (&self.heap, usize::from(class.index));
        let run = heap.run(class);
        let lists = &mut *heap.lists.borrow_mut();
        if run.next != run.end {
            return Ok(());
        }
        self.admit(class.size.into(), Request::Small)?;
        let category = heap.category.get();
        loop {
            let free = lists.pools(category).current[index]
                .and_then(|page| Some((page, page.next_free_run(heap.live_set.get())?)));
            if let Some((page, mut cells)) = free {
                if heap.limit.refusals.get().is_some() {
                    cells = page.first_of(cells);
                }
                memcheck::allow(cells.clone());
                page.used.update(|used| used + cells.len());
                heap.page_bytes.update(|total| total + cells.len());
                heap.total(category).update(|total| total + cells.len());
                run.next.set(cells.start);
                run.end.set(cells.end);
                self.spend(cells.len());
                return Ok(());
            }
            let page = match lists.pools(category).partial[index].pop() {
                Some(page) => page,
                None => {
                    let address = lists.arenas.take(&*heap.host.allocator);
                    heap.host.has_refused.set(address.is_none());
                    let address = address.ok_or(Error::MEMORY)?;
                    // SAFETY: the arenas hand out aligned, unused pages, and keep them until they are given back.
                    Gc::from(unsafe { Page::create(address, class, category) })
                }
            };
            lists.pools(category).current[index] = Some(page);
            lists.young.push(page);
        }
    }

    /// Moves `object` to the heap, with `trailing` uninitialised bytes after it that the caller fills in at once.
    #[inline(always)]
    pub(crate) fn allocate<T: Object>(&self, object: T, trailing: usize) -> Result<&T> {
        let size = size_of::<T>() + trailing;
        let class = SizeClass::of(size);
        let memory = match class {
            Some(class) => self.allocate_cell(class)?,
            None => self.allocate_large(size, self.heap.category.get(), Request::Large)?,
        };
        // SAFETY: the memory is fresh, large enough and aligned to at least 8 bytes, which is all that objects need.
        let object = unsafe {
            memory.cast::<T>().write(object);
            memory.cast::<T>().as_ref()
        };
        if class.is_none() {
            object.header().set_state(Header::LARGE, true);
            self.heap.lists.borrow_mut().young_large.push(Large {
                object: object.header().into(),
                size,
                category: self.heap.category.get(),
            });
        }
        Ok(object)
    }

    #[cold]
    fn allocate_large(&self, size: usize, category: u8, request: Request) -> Result<NonNull<u8>> {
        self.admit(size, request)?;
        let block = self.heap.host.allocate(size).ok_or(Error::MEMORY)?;
        self.heap.total(category).update(|total| total + size);
        self.spend(size);
        Ok(block)
    }

    /// Has the collector finalize `object` when it dies.
    #[inline]
    pub(crate) fn require_finalization(&self, object: &Header) {
        if !object.is(Header::LARGE) {
            // SAFETY: an object that is not large is a cell in a page.
            unsafe { Page::require_finalization(Gc::from(object).address()) };
        }
    }

    /// Uninitialised storage for `owner`, which from now on traces it and frees it.
    #[inline]
    pub(crate) fn allocate_storage(&self, owner: &Header, size: usize) -> Result<Storage> {
        let Some(class) = SizeClass::of(size) else {
            self.require_finalization(owner);
            return Ok(Storage {
                start: self.allocate_large(size, owner.category(), storage_request(owner))?.as_ptr(),
                size,
            });
        };
        let storage = Storage { start: self.allocate_cell(class)?.as_ptr(), size };
        if self.gc.is_marked(owner) {
            self.gc.mark_storage(storage);
        }
        Ok(storage)
    }

    /// Replaces `old` with storage of `size` bytes that starts with the same `keep` bytes.
    ///
    /// # Safety
    /// `old` is `owner`'s, both sizes are at least `keep`, and on success nothing uses `old` again.
    pub(crate) unsafe fn resize_storage(
        &self,
        owner: &Header,
        old: Storage,
        size: usize,
        keep: usize,
    ) -> Result<Storage> {
        if old.is_large() && size > MAX_CELL {
            if size > old.size {
                self.admit(size - old.size, storage_request(owner))?;
            }
            // SAFETY: large storage is a block of the host's.
            let block = unsafe { self.heap.host.resize(old.start, old.size, size) }.ok_or(Error::MEMORY)?;
            self.heap.total(owner.category()).update(|total| total - old.size + size);
            self.spend(size.saturating_sub(old.size));
            return Ok(Storage { start: block.as_ptr(), size });
        }
        let new = self.allocate_storage(owner, size)?;
        // SAFETY: the two are distinct and both hold `keep` bytes.
        unsafe {
            new.start.copy_from_nonoverlapping(old.start, keep);
            self.free_storage(owner, old);
        }
        Ok(new)
    }

    /// Frees large storage. A cell is left for the collector.
    ///
    /// # Safety
    /// `storage` is `owner`'s, and nothing uses it again.
    pub(crate) unsafe fn free_storage(&self, owner: &Header, storage: Storage) {
        if storage.is_large() {
            self.heap.total(owner.category()).update(|total| total - storage.size);
            // SAFETY: large storage is a block of the host's.
            unsafe { self.heap.host.resize(storage.start, storage.size, 0) };
        }
    }
}

fn storage_request(owner: &Header) -> Request {
    if owner.kind() == Kind::Thread { Request::Stack } else { Request::Large }
}

/// A growable part of an object, as `allocate_storage` returned it.
#[derive(Clone, Copy)]
pub(crate) struct Storage {
    pub start: *mut u8,
    pub size: usize,
}

impl Storage {
    #[inline(always)]
    pub fn is_large(self) -> bool {
        self.size > MAX_CELL
    }
}
