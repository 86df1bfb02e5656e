//! Clears dead references out of weak tables, in bounded steps.
//!
//! When marking ends, small tables are cleared at once. The parts of large ones are *guarded* instead: fast paths
//! turn them away, readers treat what is unmarked as `nil`, and anything stored in them is marked. No memory is freed
//! until all of them have been cleared, so a script sees every weak reference to an object vanish at one moment.

use std::ops::Range;

use super::Collector;
use super::prefetch::{DISTANCE, prefetch};
use crate::heap::Header;
use crate::table::{ArrayKind, Dictionary, Entry};
use crate::value::Slot;
use crate::{Table, Value};

fn entries(table: &Table) -> &[Entry] {
    table.dictionary().map_or(&[], Dictionary::entries)
}

fn clip<T>(items: &[T], range: Range<usize>) -> &[T] {
    &items[range.start.min(items.len())..range.end.min(items.len())]
}

impl Collector {
    fn clear_slots(&self, slots: &[Slot]) {
        for (index, slot) in slots.iter().enumerate() {
            slots.get(index + DISTANCE).and_then(|later| later.get().as_object()).into_iter().for_each(prefetch);
            if self.is_dead(slot.get()) {
                slot.set(Value::NIL);
            }
        }
    }

    fn clear_entries(&self, entries: &[Entry]) {
        for (index, entry) in entries.iter().enumerate() {
            if let Some(later) = entries.get(index + DISTANCE) {
                [later.key(), later.value.get()].into_iter().filter_map(Value::as_object).for_each(prefetch);
            }
            if self.is_dead(entry.key()) {
                entry.kill();
            } else if self.is_dead(entry.value.get()) {
                entry.value.set(Value::NIL);
            }
        }
    }

    /// Clears the small parts of the weak tables and guards the large ones. Returns whether there are any of those.
    pub(super) fn start_clearing(&self) -> bool {
        let mut tables = self.weak.borrow_mut();
        tables.retain(|(table, _)| {
            table.header.set_state(Header::LISTED, false);
            table.forget_border();
            self.clear_slots(table.fields());
            if table.array_cards().is_empty() {
                self.clear_slots(table.values());
            } else {
                table.array_kind.set(ArrayKind::Guarded);
            }
            if table.dictionary_cards().is_empty() {
                self.clear_entries(entries(table));
            } else {
                table.field_capacity.set(Table::GUARDED_DICTIONARY);
            }
            table.is_guarded()
        });
        !tables.is_empty()
    }

    /// Clears about `work` bytes of the guarded tables. Returns whether all are done.
    pub(super) fn clear_step(&self, work: usize) -> bool {
        let mut slots_left = work / size_of::<Entry>() + 1;
        let mut tables = self.weak.borrow_mut();
        while let Some((table, start)) = tables.last_mut() {
            let count = table.values().len().max(entries(table).len()).saturating_sub(*start);
            self.clear_guarded(table, *start..start.saturating_add(slots_left));
            if table.is_guarded() && count > slots_left {
                *start += slots_left;
                return false;
            }
            slots_left = slots_left.saturating_sub(count);
            table.unguard();
            tables.pop();
        }
        true
    }

    fn clear_guarded(&self, table: &Table, range: Range<usize>) {
        if table.array_kind.get() == ArrayKind::Guarded {
            self.clear_slots(clip(table.values(), range.clone()));
        }
        if table.has_guarded_dictionary() {
            self.clear_entries(clip(entries(table), range));
        }
    }

    /// Finishes clearing `table`, if it is guarded, for an operation that moves or counts its slots.
    #[inline(always)]
    pub fn settle(&self, table: &Table) {
        if table.is_guarded() {
            self.clear_now(table);
        }
    }

    #[cold]
    fn clear_now(&self, table: &Table) {
        self.clear_guarded(table, 0..usize::MAX);
        table.unguard();
    }
}

impl Table {
    #[inline(always)]
    pub(crate) fn is_guarded(&self) -> bool {
        self.has_guarded_array() || self.has_guarded_dictionary()
    }

    /// A hollow array is kept from fast paths, and settled, in the same way.
    #[inline(always)]
    fn has_guarded_array(&self) -> bool {
        matches!(self.array_kind.get(), ArrayKind::Guarded | ArrayKind::Hollow)
    }

    fn unguard(&self) {
        if self.has_guarded_array() {
            self.array_kind.set(ArrayKind::Values);
        }
        if self.has_guarded_dictionary() {
            self.field_capacity.set(Table::DICTIONARY);
        }
    }
}
