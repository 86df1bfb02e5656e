//! A page: cells of one size, with their mark bits at the side so that sweeping does not touch dead objects.
//!
//! There are two sets of mark bits. One says which cells are taken, and the allocator bumps through its gaps. A full
//! collection fills in the other, and then the two swap roles.

use std::cell::Cell;
use std::ops::Range;
use std::ptr;

use super::{Header, memcheck};

pub(crate) const PAGE_SIZE: usize = 8 * 1024;
const GRANULE: usize = 16;
const WORDS: usize = PAGE_SIZE / GRANULE / 64;
const FIRST_CELL: usize = size_of::<Page>().next_multiple_of(64);

/// The largest cell.
pub(crate) const MAX_CELL: usize = 1984;

/// The size of the cells in each class.
pub(crate) const CELL_SIZES: [u16; 28] = [
    16, 32, 48, 64, 80, 96, 112, 128, 144, 160, 176, 192, 208, 224, 240, 256, 304, 352, 384, 432, 528, 608, 720, 880,
    1120, 1312, 1584, 1984,
];

static CLASS_OF: [u8; MAX_CELL / GRANULE + 1] = {
    let mut classes = [0; MAX_CELL / GRANULE + 1];
    let (mut granules, mut class) = (0, 0);
    while granules < classes.len() {
        if granules * GRANULE > CELL_SIZES[class] as usize {
            class += 1;
        }
        classes[granules] = class as u8;
        granules += 1;
    }
    classes
};

/// A size of cell.
#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub(crate) struct SizeClass {
    pub index: u8,
    pub size: u16,
}

impl SizeClass {
    /// The smallest class that holds `size` bytes.
    #[inline(always)]
    pub fn of(size: usize) -> Option<SizeClass> {
        let granules = size.div_ceil(GRANULE);
        if granules.wrapping_sub(1) < 16 {
            return Some(SizeClass { index: granules as u8 - 1, size: (granules * GRANULE) as u16 });
        }
        let index = *CLASS_OF.get(granules)?;
        Some(SizeClass { index, size: *CELL_SIZES.get(usize::from(index))? })
    }
}

type Bits = [Cell<u64>; WORDS];

/// The start of a page, which is aligned to its size.
#[repr(C)]
pub(crate) struct Page {
    marks: [Bits; 2],
    /// The objects that need work when they die.
    finalizable: Bits,
    pub class: SizeClass,
    pub category: u8,
    /// The bytes that its cells take together.
    pub capacity: u32,
    /// The bytes that survived the last sweep or have been handed out since.
    pub used: Cell<usize>,
    /// The offset from which the search for free cells goes on.
    cursor: Cell<usize>,
}

impl Page {
    /// # Safety
    /// `address` is that of `PAGE_SIZE` unused bytes, aligned to their size, that outlive `'a`.
    pub unsafe fn create<'a>(address: usize, class: SizeClass, category: u8) -> &'a Page {
        let page = ptr::with_exposed_provenance_mut::<Page>(address);
        let (marks, finalizable) = Default::default();
        let capacity = (PAGE_SIZE - FIRST_CELL) as u32 / u32::from(class.size) * u32::from(class.size);
        memcheck::allow(address..address + FIRST_CELL);
        memcheck::forbid(address + FIRST_CELL..address + PAGE_SIZE);
        // SAFETY: the caller gives us the memory.
        unsafe {
            page.write(Page {
                marks,
                finalizable,
                class,
                category,
                capacity,
                used: Cell::new(0),
                cursor: Cell::new(FIRST_CELL),
            });
            &*page
        }
    }

    /// # Safety
    /// `cell` is in a page.
    #[inline(always)]
    pub unsafe fn containing<'a>(cell: usize) -> &'a Page {
        // SAFETY: the caller's promise is the same.
        unsafe { Page::locate(cell) }.0
    }

    /// Undoes the handing out of `cells`, which are the end of the latest run.
    pub fn take_back(&self, cells: Range<usize>) {
        self.used.update(|used| used - cells.len());
        self.cursor.set(cells.start - self.address());
    }

    /// Cuts the run that `next_free_run` just gave to its first cell.
    pub fn first_of(&self, cells: Range<usize>) -> Range<usize> {
        let end = cells.start + usize::from(self.class.size);
        self.cursor.set(end - self.address());
        cells.start..end
    }

    /// The page of a cell, with the word and bit that stand for the cell.
    ///
    /// # Safety
    /// `cell` is in a page.
    #[inline(always)]
    unsafe fn locate<'a>(cell: usize) -> (&'a Page, usize, u64) {
        let granule = cell % PAGE_SIZE / GRANULE;
        // SAFETY: a page is aligned to its size.
        (unsafe { &*ptr::with_exposed_provenance(cell & !(PAGE_SIZE - 1)) }, granule / 64, 1 << (granule % 64))
    }

    /// # Safety
    /// `cell` is the start of a cell in a page.
    #[inline(always)]
    pub unsafe fn mark(cell: usize, set: bool) {
        // SAFETY: the caller's promise is the same.
        let (page, word, bit) = unsafe { Page::locate(cell) };
        page.marks[usize::from(set)][word].update(|bits| bits | bit);
    }

    /// # Safety
    /// `cell` is the start of a cell in a page.
    pub unsafe fn is_marked(cell: usize, set: bool) -> bool {
        // SAFETY: the caller's promise is the same.
        let (page, word, bit) = unsafe { Page::locate(cell) };
        page.marks[usize::from(set)][word].get() & bit != 0
    }

    /// # Safety
    /// `cell` is the start of an object in a page.
    #[inline(always)]
    pub unsafe fn require_finalization(cell: usize) {
        // SAFETY: the caller's promise is the same.
        let (page, word, bit) = unsafe { Page::locate(cell) };
        page.finalizable[word].update(|bits| bits | bit);
    }

    pub fn address(&self) -> usize {
        ptr::from_ref(self).expose_provenance()
    }

    /// The addresses of the next run of cells that are not marked in `set`.
    pub fn next_free_run(&self, set: bool) -> Option<Range<usize>> {
        let (size, end) = (usize::from(self.class.size), FIRST_CELL + self.capacity as usize);
        let marks = &self.marks[usize::from(set)];
        let mut start = self.cursor.get();
        if self.used.get() == 0 && start == FIRST_CELL {
            self.cursor.set(end);
            return Some(self.address() + start..self.address() + end);
        }
        while start < end {
            let granule = start / GRANULE;
            let mut word = granule / 64;
            let mut bits = marks[word].get() & (u64::MAX << (granule % 64));
            while bits == 0 && word + 1 < WORDS {
                word += 1;
                bits = marks[word].get();
            }
            let stop = ((word * 64 + bits.trailing_zeros() as usize) * GRANULE).min(end);
            if stop > start {
                self.cursor.set(stop + size);
                return Some(self.address() + start..self.address() + stop);
            }
            start += size;
        }
        self.cursor.set(end);
        None
    }

    /// Finalizes the objects that are not marked in `set`, makes their cells free, and returns the bytes left in use.
    pub fn sweep(&self, set: bool, mut finalize: impl FnMut(&Header)) -> usize {
        let mut cells = 0;
        for (word, (marks, finalizable)) in self.marks[usize::from(set)].iter().zip(&self.finalizable).enumerate() {
            let mut dead = finalizable.get() & !marks.get();
            finalizable.update(|bits| bits & !dead);
            while dead != 0 {
                let offset = (word * 64 + dead.trailing_zeros() as usize) * GRANULE;
                // SAFETY: the bit was set for an object at this offset, and its cell has not been reused since.
                finalize(unsafe { &*ptr::with_exposed_provenance(self.address() + offset) });
                dead &= dead - 1;
            }
            cells += marks.get().count_ones() as usize;
        }
        self.clear_marks(!set);
        self.cursor.set(FIRST_CELL);
        cells * usize::from(self.class.size)
    }

    pub fn clear_marks(&self, set: bool) {
        self.marks[usize::from(set)].iter().for_each(|word| word.set(0));
    }

    /// Overwrites and forbids the free cells of a page that was just swept, so that a use after free is noticed.
    pub fn poison(&self, set: bool) {
        while let Some(run) = self.next_free_run(set) {
            memcheck::allow(run.clone());
            // SAFETY: nothing lives in a free run.
            unsafe { ptr::with_exposed_provenance_mut::<u8>(run.start).write_bytes(0xdb, run.len()) };
            memcheck::forbid(run);
        }
        self.cursor.set(FIRST_CELL);
    }
}
