//! A table's keyed part: finding and adding keys, and the change from fields to a dictionary.

use std::slice;

use super::{Dictionary, Entry, MAX_ARRAY, MAX_FIELDS, Shape, Table, array_index};
use crate::heap::Storage;
use crate::value::Slot;
use crate::{Result, Str, Value, Vm, operation_error};

impl Table {
    /// The fields, in the order of the shape's names. The slice must not be kept while a key is added.
    #[inline(always)]
    pub(crate) fn fields(&self) -> &[Slot] {
        // SAFETY: there is an initialised field for each of the shape's names. A dictionary's shape has none.
        unsafe { slice::from_raw_parts(self.keyed.get().cast(), self.shape.get().count()) }
    }

    /// The field that is `offset` bytes in.
    ///
    /// # Safety
    /// The table has room for a field there, and unless the shape names it the caller only writes it.
    #[inline(always)]
    pub(crate) unsafe fn field_at(&self, offset: usize) -> &Slot {
        // SAFETY: the caller vouches for the offset.
        unsafe { &*self.keyed.get().add(offset).cast() }
    }

    /// The dictionary, which may be guarded. It must not be kept while a key is added.
    #[inline(always)]
    pub(crate) fn dictionary(&self) -> Option<&Dictionary> {
        // SAFETY: these two capacities say that the keyed part is a dictionary.
        (self.field_capacity.get() >= Table::GUARDED_DICTIONARY).then(|| unsafe { &*self.keyed.get().cast() })
    }

    #[inline(always)]
    pub(crate) fn has_guarded_dictionary(&self) -> bool {
        self.field_capacity.get() == Table::GUARDED_DICTIONARY
    }

    pub(crate) fn keyed_storage(&self) -> Option<Storage> {
        let fields =
            || Storage { start: self.keyed.get(), size: usize::from(self.field_capacity.get()) * size_of::<Slot>() };
        self.header.has(Table::KEYED_OUTSIDE).then(|| self.dictionary().map_or_else(fields, Dictionary::storage))
    }

    /// The slot of the short string `name`, which holds `nil` if the key was removed.
    #[inline(always)]
    pub(crate) fn find_name(&self, vm: &Vm, name: &Str) -> Option<&Slot> {
        match self.dictionary() {
            Some(dictionary) => Some(self.readable(vm, dictionary.find_name(name)?)),
            // SAFETY: the shape names the field.
            None => Some(unsafe { self.field_at(self.shape.get().find(name)? * size_of::<Slot>()) }),
        }
    }

    /// The value of the short string `name`, if it has one and that is in the first place where it could be.
    #[inline(always)]
    pub(crate) fn guess_name<'a>(&self, name: &Str) -> Option<Value<'a>> {
        let slot = match self.dictionary() {
            // SAFETY: the shape names the field.
            None => unsafe {
                self.field_at(
                    self.shape.get().probe(name.short_hash()).filter(|found| found.1 == name.into())?.0
                        * size_of::<Slot>(),
                )
            },
            Some(_) if self.has_guarded_dictionary() => return None,
            Some(dictionary) => &dictionary.first_for(name)?.value,
        };
        Some(slot.get()).filter(|value| !value.is_nil())
    }

    /// The slot of any key in the keyed part, which holds `nil` if the key was removed.
    #[inline]
    pub(crate) fn find(&self, vm: &Vm, key: Value<'_>) -> Option<&Slot> {
        match key.as_short_string() {
            Some(name) => self.find_name(vm, name),
            None => Some(self.readable(vm, self.dictionary()?.find(vm, key)?)),
        }
    }

    /// An entry's slot, once it is sure not to hold a dead value.
    #[inline(always)]
    pub(crate) fn readable<'a>(&self, vm: &Vm, entry: &'a Entry) -> &'a Slot {
        if self.has_guarded_dictionary() && vm.gc.is_dead(entry.value.get()) {
            crate::cold();
            entry.value.set(Value::NIL);
        }
        &entry.value
    }

    /// Stores `value` at a valid key that belongs in the keyed part.
    pub(super) fn set_keyed(&self, vm: &Vm, key: Value<'_>, value: Value<'_>, is_spelled_out: bool) -> Result<()> {
        let Some(slot) = self.find(vm, key) else {
            return if value.is_nil() { Ok(()) } else { self.add(vm, key, value, is_spelled_out) };
        };
        if self.header.has(Table::WATCHED) {
            self.before_overwrite(vm, key, slot.get());
        }
        if let Some(dictionary) = self.dictionary().filter(|_| slot.get().is_nil() && !value.is_nil()) {
            // SAFETY: a dictionary's slot is the start of an entry.
            let entry = unsafe { &*std::ptr::from_ref(slot).cast::<Entry>() };
            dictionary.first_live.update(|first| first.min(dictionary.position(entry) as u32));
            self.note_key(vm, dictionary, entry);
        }
        self.store(vm, slot, value);
        Ok(())
    }

    /// Adds a key that has no slot.
    pub(crate) fn add(&self, vm: &Vm, key: Value<'_>, value: Value<'_>, is_spelled_out: bool) -> Result<()> {
        if let Some(name) = key.as_short_string() {
            self.invalidate(vm);
            if self.dictionary().is_none()
                && let Some(shape) = vm.shapes.extend(vm, &self.shape.get(), name, is_spelled_out)?
            {
                return self.add_field(vm, shape, value);
            }
        }
        let dictionary = match self.dictionary() {
            Some(dictionary) if !dictionary.entries().len().is_power_of_two() => dictionary,
            Some(_) => self.make_room_in_dictionary(vm)?,
            None => self.become_dictionary(vm)?,
        };
        let entry = dictionary.push(vm, key, Value::NIL);
        if key.as_short_string().is_none() || dictionary.entries().len() > MAX_FIELDS {
            dictionary.may_compact.set(true);
        }
        self.note_key(vm, dictionary, entry);
        self.store(vm, &entry.value, value);
        Ok(())
    }

    /// Does the bookkeeping for an entry that is coming to life.
    #[inline]
    fn note_key(&self, vm: &Vm, dictionary: &Dictionary, entry: &Entry) {
        let key = entry.key();
        if key.as_number().and_then(array_index).is_some_and(|index| index < MAX_ARRAY) {
            dictionary.set_has_indices(true);
        }
        if self.needs_barrier(vm, key) {
            vm.gc.table_barrier(self, &entry.value, key);
        }
    }

    /// Moves to `shape`, which has one more name.
    #[inline]
    pub(crate) fn add_field(&self, vm: &Vm, shape: &Shape, value: Value<'_>) -> Result<()> {
        let position = shape.count() - 1;
        if position >= usize::from(self.field_capacity.get()) {
            vm.sites.report_fields(self.site(), position + 1);
            self.reserve_fields(vm, (position + 1).next_power_of_two().max(4))?;
        }
        // SAFETY: there is room for the field, and it is written before the shape names it.
        self.store(vm, unsafe { self.field_at(position * size_of::<Slot>()) }, value);
        vm.gc.shade(&self.header, &shape.header);
        self.shape.set(shape.into());
        Ok(())
    }

    /// Moves the fields to storage with room for `capacity`, which is at most `MAX_FIELDS`.
    pub(crate) fn reserve_fields(&self, vm: &Vm, capacity: usize) -> Result<()> {
        assert!(self.dictionary().is_none() && (self.fields().len()..=MAX_FIELDS).contains(&capacity));
        let storage = vm.allocate_storage(&self.header, capacity * size_of::<Slot>())?;
        for (position, field) in self.fields().iter().enumerate() {
            // SAFETY: the storage has room for at least as many fields.
            unsafe { storage.start.cast::<Slot>().add(position).write(Slot::new(field.get())) };
        }
        self.keyed.set(storage.start);
        self.field_capacity.set(capacity as u8);
        self.header.set(Table::KEYED_OUTSIDE, true);
        Ok(())
    }

    /// Makes `dictionary`, which is storage of this table's, the keyed part.
    pub(super) fn install(&self, vm: &Vm, dictionary: &Dictionary) {
        self.invalidate(vm);
        self.keyed.set(dictionary.storage().start);
        self.field_capacity.set(Table::DICTIONARY);
        self.shape.set(vm.shapes.dictionary.get());
        self.header.set(Table::KEYED_LARGE, dictionary.storage().is_large());
        self.header.set(Table::KEYED_OUTSIDE, true);
        vm.gc.rescan(&self.header);
    }

    /// Turns the fields into entries in the same positions, with room for one more.
    fn become_dictionary(&self, vm: &Vm) -> Result<&Dictionary> {
        let capacity = (self.fields().len() + 1).next_power_of_two().max(2);
        let storage = vm.allocate_storage(&self.header, Dictionary::storage_size(capacity))?;
        // SAFETY: the storage is fresh and of that size.
        let dictionary = unsafe { Dictionary::create(vm, storage.start, capacity) };
        for (&name, field) in self.shape.get().names().iter().zip(self.fields()) {
            dictionary.push(vm, name.into(), field.get());
        }
        self.install(vm, dictionary);
        Ok(dictionary)
    }

    /// Compacts or grows a dictionary whose entries number a power of two. Going by that number, and not by the
    /// capacity, keeps the place of a key that is added again independent of when the table became a dictionary.
    fn make_room_in_dictionary(&self, vm: &Vm) -> Result<&Dictionary> {
        vm.gc.settle(self);
        if let Some(dictionary) = self.dictionary().filter(|dictionary| dictionary.may_compact.get()) {
            let removed = dictionary.entries().iter().filter(|entry| entry.value.get().is_nil()).count();
            if removed * 4 > dictionary.entries().len() {
                self.compact_dictionary(vm);
            }
        }
        match self.dictionary() {
            Some(dictionary) if dictionary.entries().len() < dictionary.capacity() => Ok(dictionary),
            Some(dictionary) if dictionary.capacity() < MAX_ARRAY => {
                // The smallest maps are common, but one that outgrows them rarely stops at the next size.
                self.resize_dictionary(vm, dictionary, (dictionary.capacity() * 2).max(4))
            }
            _ => Err(operation_error!("table overflow")),
        }
    }

    /// Drops the removed entries of an unguarded dictionary, and most of the room that they leave.
    pub(super) fn compact_dictionary(&self, vm: &Vm) {
        let Some(dictionary) = self.dictionary() else { return };
        dictionary.squeeze();
        let enough = (dictionary.entries().len() * 2).next_power_of_two().max(8);
        if dictionary.capacity() <= enough * 2 || self.resize_dictionary(vm, dictionary, enough).is_err() {
            dictionary.relink(vm);
            self.install(vm, dictionary);
        }
    }

    fn resize_dictionary(&self, vm: &Vm, old: &Dictionary, capacity: usize) -> Result<&Dictionary> {
        // SAFETY: callers pass a power of two that holds the entries, and the old storage is replaced at once.
        let dictionary = unsafe {
            let new =
                vm.resize_storage(&self.header, old.storage(), Dictionary::storage_size(capacity), old.kept_size())?;
            Dictionary::adopt(vm, new.start, capacity)
        };
        self.install(vm, dictionary);
        Ok(dictionary)
    }
}
