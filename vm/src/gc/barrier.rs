//! What the rest of the VM tells the collector, and asks it, between safepoints.

use std::cell::Cell;
use std::ops::Range;
use std::ptr;

use super::{Collector, Phase};
use crate::heap::{Gc, Header, Kind, Page, SCANNED, Storage};
use crate::table::{ArrayKind, CARD, Entry, WHOLE_CARD};
use crate::value::Slot;
use crate::{Table, Value};

/// The slots that one bit of a card stands for.
pub(super) const SLOTS_PER_BIT: usize = CARD / u8::BITS as usize;

impl Collector {
    #[inline(always)]
    pub fn is_marked(&self, object: &Header) -> bool {
        object.colour.get() == self.colour.get()
    }

    /// Whether a value read from a guarded table must be treated as `nil`.
    #[inline(always)]
    pub fn is_dead(&self, value: Value<'_>) -> bool {
        value.as_object().is_some_and(|object| !self.is_marked(object))
    }

    /// Whether an object that is born marked has died and is only waiting to be freed.
    #[inline(always)]
    pub fn awaits_sweep(&self, object: &Header) -> bool {
        !self.is_marked(object) && self.phase.get() == Phase::Sweeping
    }

    /// Keeps a string that was found in the weak set of strings, in case it is waiting to be freed.
    #[inline(always)]
    pub fn revive(&self, string: &Header) {
        if self.phase.get() == Phase::Sweeping {
            self.mark(string);
        }
    }

    /// Marks an unmarked object, and says whether its references need tracing.
    #[inline(always)]
    pub(super) fn paint(object: &Header, colour: u8, set: bool) -> bool {
        object.colour.set(colour);
        if !object.is(Header::LARGE) {
            // SAFETY: an object that is not large is a cell in a page.
            unsafe { Page::mark(Gc::from(object).address(), set) };
        }
        object.kind() as u8 > Kind::Buffer as u8
    }

    /// Keeps `object` until the next full cycle at least.
    pub fn mark(&self, object: &Header) {
        if !self.is_marked(object) && Collector::paint(object, self.colour.get(), self.mark_set.get()) {
            self.gray.borrow_mut().push(object.into());
        }
    }

    #[inline(always)]
    pub fn mark_storage(&self, storage: Storage) {
        if !storage.is_large() {
            // SAFETY: storage that is not large is a cell in a page.
            unsafe { Page::mark(storage.start.addr(), self.mark_set.get()) };
        }
    }

    /// The barrier for a reference that rarely changes: it marks the `child` instead of remembering the `parent`.
    #[inline(always)]
    pub fn shade(&self, parent: &Header, child: &Header) {
        if parent.has(SCANNED) && !self.is_marked(child) && self.is_marked(parent) {
            self.mark(child);
        }
    }

    /// Whether the collector must hear that `value` was stored in `owner`.
    #[inline(always)]
    pub fn needs_barrier(&self, owner: &Header, value: Value<'_>) -> bool {
        value.as_object().is_some_and(|object| owner.has(SCANNED) && !self.is_marked(object))
    }

    /// The barrier for anything but a table.
    #[inline(always)]
    pub fn barrier(&self, owner: &Header, value: Value<'_>) {
        if self.needs_barrier(owner, value) {
            self.rescan(owner);
        }
    }

    /// Has `owner` traced again. Of a table's large parts, that covers only the cards that are set.
    #[inline(always)]
    pub fn rescan(&self, owner: &Header) {
        if owner.has(SCANNED) {
            self.remember(owner);
        }
    }

    #[inline(never)]
    fn remember(&self, owner: &Header) {
        let is_marked = self.is_marked(owner);
        // A table with cards has to hear of every store, to know which cards to set.
        owner.set(SCANNED, is_marked && owner.downcast::<Table>().is_some_and(Table::has_cards));
        if is_marked && !owner.is(Header::REMEMBERED) {
            owner.set_state(Header::REMEMBERED, true);
            self.remembered.borrow_mut().push(owner.into());
        }
    }

    /// The barrier for `value`, or its key, in one of `table`'s slots.
    #[inline(always)]
    pub fn table_barrier(&self, table: &Table, slot: &Slot, value: Value<'_>) {
        if let Some(object) = value.as_object() {
            self.remember_slot(table, slot, object);
        }
    }

    #[inline(never)]
    fn remember_slot(&self, table: &Table, slot: &Slot, object: &Header) {
        // Whatever is unmarked in a guarded table counts as dead.
        if table.array_kind.get() == ArrayKind::Guarded || table.has_guarded_dictionary() {
            return self.mark(object);
        }
        let set_card = |cards: &[Cell<u8>], first: usize, slot_size: usize| {
            let index = ptr::from_ref(slot).addr().wrapping_sub(first) / slot_size;
            cards.get(index / CARD).inspect(|card| card.update(|bits| bits | 1 << (index % CARD / SLOTS_PER_BIT)));
        };
        set_card(table.array_cards(), table.slots().as_ptr().addr(), size_of::<Slot>());
        if let Some(dictionary) = table.dictionary() {
            set_card(dictionary.cards(), dictionary.entries().as_ptr().addr(), size_of::<Entry>());
        }
        self.remember(&table.header);
    }

    /// The barrier for a range of an unguarded table's array slots.
    #[inline]
    pub fn range_barrier(&self, table: &Table, slots: Range<usize>) {
        if table.header.has(SCANNED) && !table.has_numbers() {
            let cards = table.array_cards().get(slots.start / CARD..slots.end.div_ceil(CARD));
            cards.into_iter().flatten().for_each(|card| card.set(WHOLE_CARD));
            self.remember(&table.header);
        }
    }
}

impl Table {
    #[inline(always)]
    pub(super) fn dictionary_cards(&self) -> &[Cell<u8>] {
        self.dictionary().map_or(&[], |dictionary| dictionary.cards())
    }

    #[inline(always)]
    pub(super) fn has_cards(&self) -> bool {
        !self.array_cards().is_empty() || !self.dictionary_cards().is_empty()
    }
}
