//! Decides which whole-number keys live in the array part, and moves them when that changes.
//!
//! The array gets the largest power of two that is more than half full. Every decision here depends only on what was
//! done to the table, since it shows in the order of iteration.

use super::array::MAX_SPARE;
use super::{ArrayKind, Dictionary, MAX_ARRAY, Table, array_index};
use crate::{Result, Value, Vm};

/// How many keys there are up to 1, then up to 2, 4, 8 and so on.
type Census = [usize; MAX_ARRAY.ilog2() as usize + 1];

fn count(census: &mut Census, index: usize) {
    census[(index + 1).next_power_of_two().ilog2() as usize] += 1;
}

fn densest(census: &Census) -> usize {
    let totals = census.iter().scan(0, |total, keys| {
        *total += keys;
        Some(*total)
    });
    totals.enumerate().filter(|&(power, total)| total > (1 << power) / 2).last().map_or(0, |(power, _)| 1 << power)
}

impl Table {
    /// Makes room in the array for `value`, which is not `nil`, at an `index` past its size or its capacity. Returns
    /// false if the key belongs in the keyed part instead.
    pub(super) fn make_room(&self, vm: &Vm, index: usize, value: Value<'_>) -> Result<bool> {
        let size = self.array_size();
        let stays_unboxed = self.has_numbers() && value.as_number().is_some() && index == self.array_length();
        let kind = if stays_unboxed { ArrayKind::Numbers } else { ArrayKind::Values };
        if self.header.has(Table::SPARE) {
            if index < size || (index == self.array_length() && index < MAX_SPARE) {
                vm.sites.report_elements(self.site(), index + 1);
                self.reallocate_array(vm, kind, (index + 1).next_power_of_two().max(MAX_SPARE / 2))?;
                return Ok(true);
            }
            if size > self.array_capacity() {
                self.reallocate_array(vm, kind, size)?;
            }
            self.capacity.set(size as u32);
            self.header.set(Table::SPARE, false);
        }
        vm.gc.settle(self);
        let present = || self.numbers().len() + self.values().iter().filter(|slot| !slot.get().is_nil()).count();
        if index == size && present() * 2 >= size {
            self.grow_array(vm, kind, (size + 1).next_power_of_two())?;
            return Ok(true);
        }
        if index != size && !self.is_due_for_census(vm, index) {
            return Ok(false);
        }
        let best = densest(&self.census(index));
        if best > size || (index == size && best == size) {
            self.grow_array(vm, kind, best.max(size + 1).next_power_of_two())?;
        } else if index == size {
            self.shrink_array(vm, best)?;
        }
        // Growing the array may have brought the key next to it.
        if index == self.array_capacity() {
            self.grow_array(vm, ArrayKind::Values, (index + 1).next_power_of_two())?;
        }
        Ok(index < self.array_capacity())
    }

    /// Whether a new key is worth counting the others for. The counts are far enough apart to cost O(1) a key.
    fn is_due_for_census(&self, vm: &Vm, index: usize) -> bool {
        let entries = self.dictionary().filter(|dictionary| dictionary.has_indices()).map_or(0, |d| d.entries().len());
        let is_cheap = self.array_length() <= 64 * (entries + 1);
        is_cheap && (entries == 0 || entries.is_power_of_two()) && self.find(vm, (index + 1).into()).is_none()
    }

    /// The array slot and the value of each entry whose key could be in the array.
    fn indexed_entries(&self) -> impl Iterator<Item = (usize, &crate::value::Slot)> {
        let entries = self.dictionary().filter(|dictionary| dictionary.has_indices()).map(Dictionary::entries);
        entries.into_iter().flatten().filter(|entry| !entry.value.get().is_nil()).filter_map(|entry| {
            let index = array_index(entry.key().as_number()?).filter(|&index| index < MAX_ARRAY)?;
            Some((index, &entry.value))
        })
    }

    fn census(&self, new: usize) -> Census {
        let mut census = Census::default();
        let present = (0..self.array_length()).filter(|&index| self.try_element(index).is_some_and(|v| !v.is_nil()));
        for index in present.chain(self.indexed_entries().map(|(index, _)| index)).chain([new]) {
            count(&mut census, index);
        }
        census
    }

    /// Grows the array to at least `size`, and moves in the keys that it now covers.
    pub(super) fn grow_array(&self, vm: &Vm, kind: ArrayKind, mut size: usize) -> Result<()> {
        self.header.set(Table::SPARE, false);
        let Some(dictionary) = self.dictionary().filter(|dictionary| dictionary.has_indices()) else {
            return self.reallocate_array(vm, kind, size);
        };
        vm.gc.settle(self);
        while size < MAX_ARRAY && self.find(vm, (size + 1).into()).is_some_and(|slot| !slot.get().is_nil()) {
            size += 1;
        }
        let moves_any = self.indexed_entries().any(|(index, _)| index < size);
        self.reallocate_array(vm, if moves_any { ArrayKind::Values } else { kind }, size)?;
        if moves_any {
            for (index, slot) in self.indexed_entries().filter(|&(index, _)| index < size) {
                self.place(vm, index, slot.get())?;
                slot.set(Value::NIL);
            }
            dictionary.set_has_indices(self.indexed_entries().next().is_some());
            self.compact_dictionary(vm);
        }
        Ok(())
    }

    /// Moves the elements from about `size` on to the dictionary.
    fn shrink_array(&self, vm: &Vm, mut size: usize) -> Result<()> {
        while !self.element(vm, size).is_nil() {
            size += 1;
        }
        let leaving = || (size..self.array_length()).filter(|&index| !self.element(vm, index).is_nil());
        let result =
            leaving().try_for_each(|index| self.set_keyed(vm, (index + 1).into(), self.element(vm, index), false));
        let result = result.and_then(|()| self.reallocate_array(vm, self.array_kind.get(), size));
        if result.is_err() {
            // The array still has every element, so the copies must go.
            leaving().filter_map(|index| self.find(vm, (index + 1).into())).for_each(|slot| slot.set(Value::NIL));
        }
        self.forget_border();
        result
    }
}
