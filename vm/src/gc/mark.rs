//! Marking, within a budget of work.

use std::cell::Cell;

use super::barrier::SLOTS_PER_BIT;
use super::prefetch::Queue;
use super::trace::{Tracer, trace_object, trace_roots};
use super::{Collector, LARGE_HEAP, Phase};
use crate::heap::{Gc, Header, SCANNED, Storage};
use crate::table::{CARD, Dictionary, Entry, WHOLE_CARD};
use crate::value::Slot;
use crate::{Metamethod, Table, Thread, Userdata, Value, Vm};

/// The cards of one table that are traced before what they refer to.
const CARDS_PER_SLICE: usize = 16;

/// Which of a table's references do not keep their objects alive.
#[derive(Clone, Copy, Default)]
struct Weakness {
    keys: bool,
    values: bool,
}

pub(super) struct Marker<'a> {
    vm: &'a Vm,
    gray: Vec<Gc<Header>>,
    /// References that have been found and not yet looked at. A small heap is in the cache, and does without.
    queue: Queue,
    uses_queue: bool,
    colour: u8,
    set: bool,
    /// Only the marking of a full cycle honours weak references. The rest of the time they are promoted.
    honours_weakness: bool,
    work_left: usize,
}

impl Tracer for Marker<'_> {
    #[inline(always)]
    fn header(&mut self, object: &Header) {
        if !self.uses_queue {
            self.mark(object);
        } else if let Some(oldest) = self.queue.exchange(object) {
            self.mark(&oldest);
        }
    }

    #[inline(always)]
    fn storage(&mut self, storage: Storage) {
        self.vm.gc.mark_storage(storage);
    }
}

impl Drop for Marker<'_> {
    fn drop(&mut self) {
        self.empty_queue();
        self.vm.gc.gray.replace(std::mem::take(&mut self.gray));
    }
}

impl<'a> Marker<'a> {
    pub fn new(vm: &'a Vm, work: usize) -> Marker<'a> {
        let gc = &vm.gc;
        let honours_weakness = gc.phase.get() == Phase::Marking;
        Marker {
            vm,
            gray: gc.gray.take(),
            queue: Queue::default(),
            uses_queue: vm.heap.page_bytes.get() > LARGE_HEAP || vm.is_stressed() && gc.colour.get() == 1,
            colour: gc.colour.get(),
            set: gc.mark_set.get(),
            honours_weakness,
            work_left: work,
        }
    }

    #[inline(always)]
    fn mark(&mut self, object: &Header) {
        if object.colour.get() != self.colour && Collector::paint(object, self.colour, self.set) {
            self.gray.push(object.into());
        }
    }

    fn empty_queue(&mut self) {
        while let Some(object) = self.queue.take() {
            self.mark(&object);
        }
    }

    #[inline(always)]
    fn spend(&mut self, work: usize) {
        self.work_left = self.work_left.saturating_sub(work);
    }

    fn may_shrink_stacks(&self) -> bool {
        self.honours_weakness && !self.vm.gc.is_in_place.get()
    }

    /// Marks what the host wants kept, until it wants no more or the budget is spent. Returns whether it wants no more.
    pub fn drain_host(&mut self) -> bool {
        let Some(hooks) = self.vm.hooks().filter(|_| self.honours_weakness) else { return true };
        loop {
            // The host may ask what is marked as it goes.
            hooks.keep_reachable(self.vm, &mut |value| {
                value.as_object().into_iter().for_each(|object| self.mark(object))
            });
            if self.gray.is_empty() {
                return true;
            } else if !self.drain() {
                return false;
            }
        }
    }

    pub fn mark_roots(&mut self) {
        self.vm.thread().tidy(self.vm, self.may_shrink_stacks());
        trace_roots(self.vm, self);
    }

    /// Traces marked objects until there are none or the budget is spent. Returns whether there are none.
    pub fn drain_gray(&mut self) -> bool {
        while self.work_left > 0 {
            if let Some(object) = self.gray.pop() {
                self.trace(&object, true);
                continue;
            }
            if let Some(object) = self.queue.take() {
                self.mark(&object);
                continue;
            }
            let Some((table, card)) = self.vm.gc.unfinished.borrow_mut().pop() else { return true };
            self.trace_cards(&table, card, self.weakness(&table));
        }
        false
    }

    /// Like `drain_gray`, and for the remembered set too.
    pub fn drain(&mut self) -> bool {
        while self.drain_gray() {
            let Some(object) = self.vm.gc.remembered.borrow_mut().pop() else { return true };
            object.set_state(Header::REMEMBERED, false);
            self.trace(&object, false);
        }
        false
    }

    #[inline(always)]
    fn trace(&mut self, object: &Header, is_first: bool) {
        object.set(SCANNED, true);
        if let Some(table) = object.downcast::<Table>() {
            return self.trace_table(table, is_first);
        }
        if let Some(thread) = object.downcast::<Thread>() {
            thread.tidy(self.vm, self.may_shrink_stacks());
        } else if let Some(userdata) = object.downcast::<Userdata>().filter(|_| self.honours_weakness) {
            self.vm.hooks().inspect(|hooks| hooks.userdata_reached(self.vm, userdata));
        }
        let work = trace_object(object, self);
        self.spend(work);
    }

    #[inline(always)]
    fn weakness(&self, table: &Table) -> Weakness {
        let metatable = table.metatable().filter(|_| self.honours_weakness);
        match metatable.and_then(|metatable| metatable.metamethod(self.vm, Metamethod::Mode)?.as_string()) {
            Some(mode) => Weakness { keys: mode.bytes().contains(&b'k'), values: mode.bytes().contains(&b'v') },
            None => Weakness::default(),
        }
    }

    #[inline(always)]
    fn trace_table(&mut self, table: &Table, is_first: bool) {
        // These are shared by many tables, and so are in the cache.
        self.mark(&table.shape.get().header);
        table.metatable().inspect(|metatable| self.mark(&metatable.header));
        let weakness = self.weakness(table);
        self.spend(size_of::<Table>());
        self.trace_values(table, table.fields(), weakness);
        let (array, keyed) = (table.array_storage(), table.keyed_storage());
        if array.is_none() && keyed.is_none() {
            return self.trace_values(table, table.values(), weakness);
        }
        [array, keyed].into_iter().flatten().for_each(|storage| self.storage(storage));
        if table.array_cards().is_empty() {
            self.trace_values(table, table.values(), weakness);
        }
        if let Some(dictionary) = table.dictionary().filter(|dictionary| dictionary.cards().is_empty()) {
            self.trace_entries(table, dictionary.entries(), weakness);
        }
        if table.has_cards() {
            if is_first {
                table.array_cards().iter().chain(table.dictionary_cards()).for_each(|card| card.set(WHOLE_CARD));
            }
            self.trace_cards(table, 0, weakness);
        }
    }

    /// Traces a slice of the set cards from `start` on, counting the array's and then the dictionary's. A card that
    /// is set again later, or moved, puts the table back in the remembered set.
    fn trace_cards(&mut self, table: &Table, mut start: usize, weakness: Weakness) {
        let array_cards = table.array_cards();
        for _ in 0..CARDS_PER_SLICE {
            if let Some((card, bits)) = take_card(array_cards, start) {
                written(table.values(), card, bits).for_each(|slots| self.trace_values(table, slots, weakness));
                start = card + 1;
            } else if let Some((card, bits)) =
                take_card(table.dictionary_cards(), start.saturating_sub(array_cards.len()))
            {
                let entries = table.dictionary().map_or(&[][..], Dictionary::entries);
                written(entries, card, bits).for_each(|entries| self.trace_entries(table, entries, weakness));
                start = array_cards.len() + card + 1;
            } else {
                return;
            }
        }
        self.vm.gc.unfinished.borrow_mut().push((table.into(), start));
    }

    #[inline(always)]
    fn trace_values(&mut self, table: &Table, slots: &[Slot], weakness: Weakness) {
        self.spend(size_of_val(slots));
        if weakness.values {
            slots.iter().for_each(|slot| self.weak_value(table, slot.get()));
        } else {
            self.slots(slots);
        }
    }

    fn trace_entries(&mut self, table: &Table, entries: &[Entry], weakness: Weakness) {
        self.spend(size_of_val(entries));
        for entry in entries {
            let (key, value) = (entry.key(), entry.value.get());
            // A removed key keeps its place only for as long as something else keeps it alive.
            if weakness.keys || (value.is_nil() && self.honours_weakness) {
                self.weak_value(table, key);
            } else {
                self.value(key);
            }
            if weakness.values { self.weak_value(table, value) } else { self.value(value) }
        }
    }

    /// Passes over a weak reference of `table`'s. Strings are values, and never vanish.
    #[inline]
    fn weak_value(&mut self, table: &Table, value: Value<'_>) {
        if value.as_string().is_some() {
            self.value(value);
        } else if value.as_object().is_some() && !table.header.is(Header::LISTED) {
            table.header.set_state(Header::LISTED, true);
            self.vm.gc.weak.borrow_mut().push((table.into(), 0));
        }
    }
}

/// Clears the first card from `start` on that is set, and returns its place and its bits.
#[inline(always)]
fn take_card(cards: &[Cell<u8>], start: usize) -> Option<(usize, u8)> {
    const BLOCK: usize = 32;
    let is_clear = |block: &&[Cell<u8>; BLOCK]| block.iter().fold(0, |bits, card| bits | card.get()) == 0;
    let start = start + cards.get(start..)?.as_chunks().0.iter().take_while(is_clear).count() * BLOCK;
    let found = start + cards[start..].iter().position(|card| card.get() != 0)?;
    Some((found, cards[found].take()))
}

/// The runs of `slots` that the `bits` of a card stand for.
#[inline(always)]
fn written<T>(slots: &[T], card: usize, bits: u8) -> impl Iterator<Item = &[T]> {
    let mut bits = u32::from(bits);
    std::iter::from_fn(move || {
        let first = (bits != 0).then(|| bits.trailing_zeros())?;
        let end = first + (bits >> first).trailing_ones();
        bits &= u32::MAX << end;
        let [first, end] = [first, end].map(|bit| slots.len().min(card * CARD + bit as usize * SLOTS_PER_BIT));
        Some(&slots[first..end])
    })
}
