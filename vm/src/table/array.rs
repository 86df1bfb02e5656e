//! A table's array part.
//!
//! While it holds only numbers, with no holes, they are unboxed. The keys up to its capacity, and the one after, are
//! never in the keyed part, so the border that `#` needs is always here.

use std::cell::Cell;
use std::slice;

use super::hollow::Hollow;
use super::{CARD, Table, WHOLE_CARD};
use crate::heap::{MAX_CELL, Storage};
use crate::value::Slot;
use crate::{Result, Value, Vm, operation_error};

/// The most slots in a table's array part, or entries in its dictionary.
pub const MAX_ARRAY: usize = 1 << 26;

/// The capacity up to which an array may be given spare room.
pub(super) const MAX_SPARE: usize = 8;

/// How an array's elements are stored.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum ArrayKind {
    Numbers,
    Values,
    /// Weak values, some of which may be dead and must not be read.
    Guarded,
    /// Values that start with a known number of holes (see `hollow`).
    Hollow,
}

impl ArrayKind {
    fn element_size(self) -> usize {
        if self == ArrayKind::Numbers { size_of::<f64>() } else { size_of::<Slot>() }
    }

    /// How many cards follow an array of `capacity` slots.
    #[inline(always)]
    fn cards(self, capacity: usize) -> usize {
        if self != ArrayKind::Numbers && capacity * size_of::<Slot>() > MAX_CELL { capacity.div_ceil(CARD) } else { 0 }
    }

    fn storage_size(self, capacity: usize) -> usize {
        let cards = self.cards(capacity);
        capacity * self.element_size() + cards + if cards > 0 { size_of::<Hollow>() } else { 0 }
    }
}

impl Table {
    #[inline(always)]
    pub(crate) fn array_length(&self) -> usize {
        self.length.get() as usize
    }

    #[inline(always)]
    pub(crate) fn array_capacity(&self) -> usize {
        self.capacity.get() as usize
    }

    #[inline(always)]
    pub(crate) fn has_numbers(&self) -> bool {
        self.array_kind.get() == ArrayKind::Numbers
    }

    /// The unboxed elements. The slice must not be kept across a change of the array's size or kind.
    #[inline(always)]
    pub(crate) fn numbers(&self) -> &[Cell<f64>] {
        let length = if self.has_numbers() { self.array_length() } else { 0 };
        // SAFETY: the first `length` elements are initialised numbers.
        unsafe { slice::from_raw_parts(self.array.get().cast(), length) }
    }

    /// Every slot of a boxed array, up to its capacity. The slice must not be kept across a change of size.
    #[inline(always)]
    pub(crate) fn slots(&self) -> &[Slot] {
        let capacity = if self.has_numbers() { 0 } else { self.array_capacity() };
        // SAFETY: a boxed array is initialised up to its capacity.
        unsafe { slice::from_raw_parts(self.array.get().cast(), capacity) }
    }

    /// The boxed elements in use.
    #[inline(always)]
    pub(crate) fn values(&self) -> &[Slot] {
        self.slots().get(..self.array_length()).unwrap_or_default()
    }

    /// One byte for each `CARD` slots of a large boxed array, which is set if the collector must look at them.
    #[inline(always)]
    pub(crate) fn array_cards(&self) -> &[Cell<u8>] {
        let count = self.array_kind.get().cards(self.array_capacity());
        // SAFETY: `storage_size` leaves room for the cards after the slots, and `reallocate_array` sets them.
        unsafe { slice::from_raw_parts(self.slots().as_ptr_range().end.cast(), count) }
    }

    pub(crate) fn array_storage(&self) -> Option<Storage> {
        let size = self.array_kind.get().storage_size(self.array_capacity());
        self.header.has(Table::ARRAY_OUTSIDE).then_some(Storage { start: self.array.get(), size })
    }

    /// The element at `index`, if it is in use and needs no more than a load.
    #[inline(always)]
    pub(crate) fn try_element<'a>(&self, index: usize) -> Option<Value<'a>> {
        if index >= self.array_length() {
            return None;
        }
        // SAFETY: the index is in use, and each arm reads the kind that it matched.
        unsafe {
            if self.has_numbers() {
                return Some(self.array.get().cast::<f64>().add(index).read().into());
            }
            // Read again, so that this stays two comparisons and does not become a range check and a third.
            (self.array_kind.as_ptr().read_volatile() == ArrayKind::Values)
                .then(|| (*self.array.get().cast::<Slot>().add(index)).get())
        }
    }

    /// The element at any `index`.
    #[inline]
    pub(crate) fn element<'a>(&self, vm: &'a Vm, index: usize) -> Value<'a> {
        let unusual = || {
            let value = self.values().get(index)?.get();
            if self.array_kind.get() == ArrayKind::Hollow {
                self.use_hollow(None);
                return Some(value);
            }
            (!vm.gc.is_dead(value)).then_some(value)
        };
        self.try_element(index).or_else(unusual).unwrap_or(Value::NIL)
    }

    /// Replaces an element, appends one or pops one, if that changes neither the array's kind nor its capacity. The
    /// caller sees to the write barrier.
    #[inline(always)]
    pub(crate) fn try_set_element(&self, index: usize, value: Value<'_>) -> bool {
        if value.is_nil() {
            index.wrapping_add(1) == self.array_length() && self.try_pop()
        } else {
            self.try_put(index, value)
        }
    }

    /// Like `try_set_element`, for a value that is not `nil`.
    #[inline(always)]
    pub(crate) fn try_put(&self, index: usize, value: Value<'_>) -> bool {
        let is_numbers = match self.array_kind.get() {
            ArrayKind::Values => false,
            ArrayKind::Numbers if value.as_number().is_some() => true,
            _ => return false,
        };
        if index >= self.array_length() {
            if index > self.array_length() || index >= self.array_capacity() {
                return false;
            }
            self.length.update(|length| length + 1);
        }
        // SAFETY: the index is within the capacity, and the element is of the array's kind.
        unsafe {
            if is_numbers {
                self.array.get().cast::<u64>().add(index).write(value.payload);
            } else {
                (*self.array.get().cast::<Slot>().add(index)).set(value);
            }
        }
        true
    }

    #[inline(always)]
    fn try_pop(&self) -> bool {
        match (self.array_kind.get(), self.values()) {
            (ArrayKind::Numbers, _) if self.length.get() > 0 => {}
            (ArrayKind::Values | ArrayKind::Hollow, [rest @ .., last]) => {
                last.set(Value::NIL);
                if rest.last().is_some_and(|before| before.get().is_nil()) {
                    self.header.set(Table::MEASURED, false);
                }
            }
            _ => return false,
        }
        self.length.update(|length| length - 1);
        true
    }

    /// Stores `value` at the key `index + 1`, which is at most `MAX_ARRAY`.
    pub(super) fn set_element(&self, vm: &Vm, index: usize, value: Value<'_>) -> Result<()> {
        if value.is_nil() && index >= self.array_length() {
            return if index < self.array_capacity() {
                Ok(())
            } else {
                self.set_keyed(vm, (index + 1).into(), value, false)
            };
        }
        let is_append = index == self.array_length() && index < self.array_capacity();
        if !is_append && index >= self.array_size().min(self.array_capacity()) && !self.make_room(vm, index, value)? {
            return self.set_keyed(vm, (index + 1).into(), value, false);
        }
        self.place(vm, index, value)
    }

    /// Stores `value` at an index within the capacity.
    #[inline]
    pub(super) fn place(&self, vm: &Vm, index: usize, value: Value<'_>) -> Result<()> {
        if !self.try_place(vm, index, value) {
            self.box_elements(vm)?;
            self.place_boxed(vm, index, value);
        }
        Ok(())
    }

    /// Like `place`, if that needs no allocation.
    #[inline(always)]
    pub(crate) fn try_place(&self, vm: &Vm, index: usize, value: Value<'_>) -> bool {
        if !self.needs_barrier(vm, value) && self.try_set_element(index, value) {
            return true;
        }
        if self.has_numbers() && self.header.has(Table::ARRAY_OUTSIDE) {
            return false;
        }
        if self.has_numbers() {
            self.convert_in_place(self.array_length());
        }
        self.place_boxed(vm, index, value);
        true
    }

    #[inline(always)]
    fn place_boxed(&self, vm: &Vm, index: usize, value: Value<'_>) {
        self.store(vm, &self.slots()[index], value);
        if self.array_kind.get() == ArrayKind::Hollow {
            self.use_hollow((!value.is_nil()).then_some(index));
        } else if value.is_nil() && vm.last_searched.get() == std::ptr::from_ref(self).addr() {
            self.become_hollow(vm);
        }
        if index > self.array_length() || (value.is_nil() && index + 1 >= self.array_length()) {
            self.header.set(Table::MEASURED, false);
        }
        if !value.is_nil() {
            self.length.update(|length| length.max(index as u32 + 1));
        }
    }

    /// Makes the array able to hold any value.
    #[inline]
    pub(crate) fn box_elements(&self, vm: &Vm) -> Result<()> {
        if !self.has_numbers() {
            return Ok(());
        }
        if self.header.has(Table::ARRAY_OUTSIDE) {
            return self.reallocate_array(vm, ArrayKind::Values, self.array_capacity());
        }
        self.convert_in_place(self.array_length());
        Ok(())
    }

    /// Boxes the first `length` numbers of an array that has room for values, and makes the rest `nil`.
    #[inline]
    fn convert_in_place(&self, length: usize) {
        let array = self.array.get();
        for index in (0..self.array_capacity()).rev() {
            // SAFETY: there is room for `capacity` values, and going backwards reads each number before it is covered.
            unsafe {
                let value = if index < length { array.cast::<f64>().add(index).read().into() } else { Value::NIL };
                array.cast::<Slot>().add(index).write(Slot::new(value));
            }
        }
        self.array_kind.set(ArrayKind::Values);
    }

    /// Gives the array new storage, dropping the elements past `capacity`. A boxed array must stay boxed.
    pub(super) fn reallocate_array(&self, vm: &Vm, kind: ArrayKind, capacity: usize) -> Result<()> {
        if capacity > MAX_ARRAY {
            return Err(operation_error!("table overflow"));
        }
        vm.gc.settle(self);
        let (old_kind, length) = (self.array_kind.get(), self.array_length().min(capacity));
        assert!(kind == ArrayKind::Values || kind == old_kind);
        let old = self.array_storage().unwrap_or(Storage { start: self.array.get(), size: 0 });
        let size = kind.storage_size(capacity).max(1);
        // SAFETY: both arrays hold `length` elements of the old kind, and the old one is replaced at once.
        let new = unsafe { vm.resize_storage(&self.header, old, size, length * old_kind.element_size()) }?;
        self.array.set(new.start);
        self.capacity.set(capacity as u32);
        self.length.set(length as u32);
        self.header.set(Table::ARRAY_OUTSIDE, true);
        if kind == ArrayKind::Values {
            if old_kind == ArrayKind::Numbers && length > 0 {
                self.convert_in_place(length);
            } else {
                self.array_kind.set(kind);
                // SAFETY: the new storage has room for `capacity` values, and `nil` is all zeros.
                unsafe { new.start.cast::<Slot>().add(length).write_bytes(0, capacity - length) };
            }
            // SAFETY: `storage_size` left room for the cards.
            unsafe { new.start.add(capacity * size_of::<Slot>()).write_bytes(WHOLE_CARD, kind.cards(capacity)) };
            vm.gc.rescan(&self.header);
        }
        Ok(())
    }

    /// The size that Luau's array part would have if the table was built in order. It decides which keys go here and
    /// which border `#` finds, and unlike the capacity it depends on nothing but what was done to the table.
    #[inline]
    pub(super) fn array_size(&self) -> usize {
        match self.array_length() {
            _ if !self.header.has(Table::SPARE) => self.array_capacity(),
            0 => 0,
            length => length.next_power_of_two(),
        }
    }

    /// `#`, if that needs no search.
    #[inline(always)]
    pub(crate) fn try_len(&self) -> Option<usize> {
        if !self.header.has(Table::MEASURED) {
            let is_full = self.length == self.capacity && self.array_kind.get() == ArrayKind::Values;
            if !(self.has_numbers() || is_full && self.values().last().is_some_and(|last| !last.get().is_nil())) {
                return None;
            }
            self.header.set(Table::MEASURED, true);
        }
        Some(self.array_length())
    }

    /// `#`, without `__len`.
    #[inline(always)]
    pub fn len(&self, vm: &Vm) -> usize {
        self.try_len().unwrap_or_else(|| self.find_border(vm, true))
    }

    /// Finds the border that Luau does: the end of a full array, or else the one that halving its size leads to.
    #[inline(never)]
    pub(crate) fn find_border(&self, vm: &Vm, may_trim: bool) -> usize {
        vm.gc.settle(self);
        let values = self.values();
        let is_present = |index: usize| values.get(index).is_some_and(|slot| !slot.get().is_nil());
        let size = self.array_size();
        let border = if is_present(size.wrapping_sub(1)) {
            size
        } else {
            let (mut start, mut width) = (0, size);
            while width > 1 {
                start += if is_present(start + width / 2) { width / 2 } else { 0 };
                width -= width / 2;
            }
            start + usize::from(is_present(start))
        };
        if !may_trim {
            return border;
        }
        // Dropping a few trailing holes each time brings a table that was emptied back to the fast path.
        let holes = (border..values.len()).rev().take(CARD).take_while(|&index| !is_present(index)).count();
        let length = values.len() - holes;
        if length == border || !self.header.has(Table::SPARE) {
            self.length.set(length as u32);
        }
        self.header.set(Table::MEASURED, length == border);
        border
    }

    /// Says that some elements became `nil` behind the array's back.
    pub(crate) fn forget_border(&self) {
        self.header.set(Table::MEASURED, false);
    }
}
