//! A hash map that keeps its entries in order of insertion.
//!
//! Removing a key only makes its value `nil`, so iteration can go on past it, and storing to it again revives it in
//! place. The storage holds the header, the entries, the heads of the hash chains and, if it is large, the cards.

use std::cell::Cell;
use std::slice;

use super::{CARD, WHOLE_CARD};
use crate::heap::{MAX_CELL, Storage};
use crate::value::{Slot, tag};
use crate::{Str, Value, Vm};

/// The link that ends a chain.
pub(crate) const END: u32 = (1 << 28) - 1;
/// A key's tag fits in four bits, which leaves the rest of its half of the head for the link.
pub(crate) const LINK_SHIFT: u32 = 4;
pub(crate) const KEY_BITS: u64 = !((END as u64) << LINK_SHIFT);

#[repr(C)]
pub(crate) struct Entry {
    pub value: Slot,
    pub key_payload: Cell<u64>,
    pub key_head_and_link: Cell<u64>,
}

impl Entry {
    /// Its key, which is `nil` if that was collected.
    #[inline(always)]
    pub fn key<'a>(&self) -> Value<'a> {
        Value::from_words(self.key_payload.get(), self.key_head_and_link.get() & KEY_BITS)
    }

    #[inline(always)]
    fn has_name(&self, name: &Str) -> bool {
        self.key_payload.get() == Value::from(name).payload && self.key().tag() == tag::SHORT_STRING
    }

    #[inline(always)]
    fn link(&self) -> u32 {
        self.key_head_and_link.get() as u32 >> LINK_SHIFT
    }

    /// Forgets a key that is about to be freed. The entry stays in its chain.
    pub fn kill(&self) {
        self.value.set(Value::NIL);
        self.key_payload.set(0);
        self.key_head_and_link.update(|word| word & !KEY_BITS);
    }
}

#[repr(C, align(8))]
pub(crate) struct Dictionary {
    pub used: Cell<u32>,
    /// A power of two, which is also the number of chains.
    pub capacity: u32,
    /// Every entry before this one is removed, so that draining a table with `next` stays linear.
    pub first_live: Cell<u32>,
    has_indices: Cell<bool>,
    /// Whether it has held keys that fields could not have. Until then removed keys keep their place, as fields do.
    pub may_compact: Cell<bool>,
    /// Whether the key zero was given as `-0`. It is stored as `0`, so that a number is found by its words.
    zero_is_negative: Cell<bool>,
}

/// A key with no negative zero, which hashes like every key that equals it.
#[inline(always)]
fn normalise(key: Value<'_>) -> Value<'_> {
    match (key.as_number(), key.as_vector()) {
        (Some(number), _) => (number + 0.0).into(),
        (_, Some(vector)) => vector.map(|component| component + 0.0).into(),
        _ => key,
    }
}

#[inline(always)]
fn hash(vm: &Vm, key: Value<'_>) -> u32 {
    match key.as_string() {
        Some(string) if key.tag() == tag::SHORT_STRING => string.short_hash(),
        Some(string) => string.long_hash(vm),
        None => vm.hash_words(normalise(key).payload, normalise(key).head) as u32,
    }
}

impl Dictionary {
    const BYTES_PER_ENTRY: usize = size_of::<Entry>() + size_of::<u32>();

    #[inline(always)]
    fn card_count(capacity: usize) -> usize {
        let is_large = size_of::<Dictionary>() + capacity * Dictionary::BYTES_PER_ENTRY > MAX_CELL;
        if is_large { capacity.div_ceil(CARD) } else { 0 }
    }

    pub fn storage_size(capacity: usize) -> usize {
        size_of::<Dictionary>() + capacity * Dictionary::BYTES_PER_ENTRY + Dictionary::card_count(capacity)
    }

    /// The bytes at the start of its storage that `adopt` needs.
    pub fn kept_size(&self) -> usize {
        size_of::<Dictionary>() + size_of_val(self.entries())
    }

    /// Makes an empty dictionary.
    ///
    /// # Safety
    /// `start` is fresh storage of `storage_size(capacity)` bytes, and `capacity` is a power of two.
    pub unsafe fn create<'a>(vm: &Vm, start: *mut u8, capacity: usize) -> &'a Dictionary {
        let (used, first_live, has_indices, may_compact, zero_is_negative) = Default::default();
        // SAFETY: the caller gives us the storage, and with no entries the header is all that `adopt` needs.
        unsafe {
            start.cast::<Dictionary>().write(Dictionary {
                used,
                capacity: 0,
                first_live,
                has_indices,
                may_compact,
                zero_is_negative,
            });
            Dictionary::adopt(vm, start, capacity)
        }
    }

    /// Finishes a move to storage of another size.
    ///
    /// # Safety
    /// `start` is storage of `storage_size(capacity)` bytes that begins with a dictionary's `kept_size` bytes, and
    /// `capacity` is a power of two that holds its entries.
    pub unsafe fn adopt<'a>(vm: &Vm, start: *mut u8, capacity: usize) -> &'a Dictionary {
        // SAFETY: the header is there, and no reference to it is in use.
        let dictionary = unsafe {
            (*start.cast::<Dictionary>()).capacity = capacity as u32;
            &*start.cast::<Dictionary>()
        };
        dictionary.relink(vm);
        dictionary
    }

    pub fn storage(&self) -> Storage {
        Storage { start: std::ptr::from_ref(self).cast_mut().cast(), size: Dictionary::storage_size(self.capacity()) }
    }

    #[inline(always)]
    pub fn capacity(&self) -> usize {
        self.capacity as usize
    }

    #[inline(always)]
    fn first_entry(&self) -> *mut Entry {
        std::ptr::from_ref(self).wrapping_add(1).cast_mut().cast()
    }

    #[inline(always)]
    pub fn entries(&self) -> &[Entry] {
        // SAFETY: `used` entries have been written after the header.
        unsafe { slice::from_raw_parts(self.first_entry(), self.used.get() as usize) }
    }

    #[inline(always)]
    fn first_chain(&self) -> *mut u32 {
        self.first_entry().wrapping_add(self.capacity()).cast()
    }

    #[inline(always)]
    fn chain(&self, hash: u32) -> &Cell<u32> {
        // SAFETY: there are `capacity` chains after the entries, which `relink` has initialised.
        unsafe { &*self.first_chain().add((hash & (self.capacity - 1)) as usize).cast() }
    }

    /// One byte for each `CARD` entries of a large dictionary, which is set if the collector must look at them.
    #[inline(always)]
    pub fn cards(&self) -> &[Cell<u8>] {
        // SAFETY: the cards are after the chains, and `relink` has initialised them.
        unsafe {
            slice::from_raw_parts(
                self.first_chain().add(self.capacity()).cast(),
                Dictionary::card_count(self.capacity()),
            )
        }
    }

    /// Whether any key may be one that an array could hold.
    pub fn has_indices(&self) -> bool {
        self.has_indices.get()
    }

    pub fn set_has_indices(&self, has_indices: bool) {
        self.has_indices.set(has_indices);
    }

    #[inline(always)]
    fn follow(&self, link: u32) -> Option<&Entry> {
        // SAFETY: every link but `END` is the position of an entry in use.
        (link != END).then(|| unsafe { &*self.first_entry().add(link as usize) })
    }

    #[inline(always)]
    fn search(&self, hash: u32, is_wanted: impl Fn(&Entry) -> bool) -> Option<&Entry> {
        let mut entry = self.follow(self.chain(hash).get())?;
        while !is_wanted(entry) {
            entry = self.follow(entry.link())?;
        }
        Some(entry)
    }

    /// The entry of a short string, if it is the first of its chain.
    #[inline(always)]
    pub fn first_for(&self, name: &Str) -> Option<&Entry> {
        self.follow(self.chain(name.short_hash()).get()).filter(|entry| entry.has_name(name))
    }

    /// The entry of a short string.
    #[inline(always)]
    pub fn find_name(&self, name: &Str) -> Option<&Entry> {
        self.search(name.short_hash(), |entry| entry.has_name(name))
    }

    /// The entry of a key that is not `nil`, `-0`, a vector or a string.
    #[inline(always)]
    pub fn find_by_words(&self, vm: &Vm, key: Value<'_>) -> Option<&Entry> {
        self.search(vm.hash_words(key.payload, key.head) as u32, |entry| entry.key().is_identical(key))
    }

    /// The entry of any key.
    #[inline]
    pub fn find(&self, vm: &Vm, key: Value<'_>) -> Option<&Entry> {
        match key.as_string() {
            Some(name) if key.tag() == tag::SHORT_STRING => self.find_name(name),
            Some(string) => self.search(string.long_hash(vm), |entry| entry.key().raw_equals(key)),
            None if key.is_nil() => None,
            None if key.tag() == tag::VECTOR => self.search(hash(vm, key), |entry| entry.key().raw_equals(key)),
            None => self.find_by_words(vm, normalise(key)),
        }
    }

    #[inline(always)]
    pub fn position(&self, entry: &Entry) -> usize {
        (std::ptr::from_ref(entry).addr() - self.first_entry().addr()) / size_of::<Entry>()
    }

    /// An entry's key, as it was given.
    #[inline(always)]
    pub fn key<'a>(&self, entry: &Entry) -> Value<'a> {
        if self.zero_is_negative.get() && entry.key().is_identical(0.0.into()) { (-0.0).into() } else { entry.key() }
    }

    /// Appends an entry for a key that has none.
    #[inline]
    pub fn push(&self, vm: &Vm, mut key: Value<'_>, value: Value<'_>) -> &Entry {
        if let Some(zero) = key.as_number().filter(|&number| number == 0.0) {
            self.zero_is_negative.set(zero.is_sign_negative());
            key = 0.0.into();
        }
        let position = self.used.get();
        assert!(position < self.capacity);
        let link = self.chain(hash(vm, key)).replace(position);
        let key_head_and_link = Cell::new(key.head | u64::from(link) << LINK_SHIFT);
        self.used.set(position + 1);
        // SAFETY: the position is within the capacity.
        unsafe {
            let entry = self.first_entry().add(position as usize);
            entry.write(Entry { value: Slot::new(value), key_payload: Cell::new(key.payload), key_head_and_link });
            &*entry
        }
    }

    /// Drops the removed entries. The chains are wrong until `relink` or `adopt`.
    pub fn squeeze(&self) {
        let entries = self.entries();
        let mut kept = 0;
        for entry in entries.iter().filter(|entry| !entry.value.get().is_nil()) {
            entries[kept].value.set(entry.value.get());
            entries[kept].key_payload.set(entry.key_payload.get());
            entries[kept].key_head_and_link.set(entry.key_head_and_link.get());
            kept += 1;
        }
        self.used.set(kept as u32);
        self.first_live.set(0);
    }

    /// Drops every entry.
    pub fn clear(&self, vm: &Vm) {
        self.used.set(0);
        self.first_live.set(0);
        self.has_indices.set(false);
        self.may_compact.set(false);
        self.relink(vm);
    }

    /// Rebuilds the chains, and sets every card.
    pub fn relink(&self, vm: &Vm) {
        // SAFETY: the storage has room for `capacity` chains and then the cards.
        unsafe {
            (0..self.capacity()).for_each(|chain| self.first_chain().add(chain).write(END));
            self.first_chain()
                .add(self.capacity())
                .cast::<u8>()
                .write_bytes(WHOLE_CARD, Dictionary::card_count(self.capacity()));
        }
        for (position, entry) in self.entries().iter().enumerate() {
            let key = entry.key();
            let link = if key.is_nil() { END } else { self.chain(hash(vm, key)).replace(position as u32) };
            entry.key_head_and_link.set(key.head | u64::from(link) << LINK_SHIFT);
        }
    }
}
