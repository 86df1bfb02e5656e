//! Keeps emptying a large array from the front, with `next` or a loop that stops at once, linear.
//!
//! Each search for the first element would pass over every hole so far. A table that has had such a search, and then
//! loses an element, becomes *hollow*: it records how many holes it starts with, and fast paths turn it away, so that
//! no store can fill one unseen. Only a store makes that change, since machine code keeps an array's kind across reads.
//! The table is ordinary again once the slow paths have cost about as much as another search would.

use std::cell::Cell;

use super::{ArrayKind, CARD, Table};
use crate::Vm;

/// Passing over this many holes takes about as long as one slow access.
const HOLES_PER_ACCESS: usize = 8;

/// What follows the cards of a large boxed array. It is written when the array becomes hollow.
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub(super) struct Hollow {
    holes: u32,
    accesses_left: u32,
}

impl Hollow {
    fn new(holes: usize) -> Hollow {
        Hollow { holes: holes as u32, accesses_left: (holes / HOLES_PER_ACCESS) as u32 }
    }
}

impl Table {
    /// Where the record is, in an array that has cards.
    fn hollow_place(&self) -> *mut Hollow {
        self.array_cards().as_ptr_range().end.cast_mut().cast()
    }

    fn hollow(&self) -> Option<&Cell<Hollow>> {
        // SAFETY: `become_hollow` wrote the record, and the array is not moved until it is of another kind.
        (self.array_kind.get() == ArrayKind::Hollow).then(|| unsafe { &*self.hollow_place().cast() })
    }

    /// The index of the first slot that is not a hole, or one past the end.
    #[inline(never)]
    pub(super) fn skip_first_holes(&self, vm: &Vm) -> usize {
        let known = self.hollow().map_or(0, |hollow| hollow.get().holes as usize);
        let holes = known + self.values().iter().skip(known).take_while(|slot| slot.get().is_nil()).count();
        match self.hollow() {
            Some(hollow) => hollow.set(Hollow::new(holes)),
            None if holes >= CARD => vm.last_searched.set(std::ptr::from_ref(self).addr()),
            None => {}
        }
        holes
    }

    #[cold]
    pub(super) fn become_hollow(&self, vm: &Vm) {
        if self.array_kind.get() == ArrayKind::Values && !self.array_cards().is_empty() {
            // SAFETY: `storage_size` leaves room for the record after any cards, and it needs no alignment.
            unsafe { self.hollow_place().write(Hollow::new(self.skip_first_holes(vm))) };
            self.array_kind.set(ArrayKind::Hollow);
        }
        vm.last_searched.set(0);
    }

    /// Counts an access to a hollow array, which may have filled the slot at an index.
    #[cold]
    pub(super) fn use_hollow(&self, filled: Option<usize>) {
        let Some(hollow) = self.hollow() else { return };
        let Hollow { holes, accesses_left } = hollow.get();
        let holes = filled.map_or(holes, |index| holes.min(index as u32));
        match accesses_left.checked_sub(1) {
            Some(accesses_left) => hollow.set(Hollow { holes, accesses_left }),
            None => self.array_kind.set(ArrayKind::Values),
        }
    }
}
