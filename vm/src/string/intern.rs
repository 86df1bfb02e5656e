//! Interning: one string for each short text.

use std::cell::{Cell, RefCell};
use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;

use super::Tiny;
use super::set::Set;
use crate::heap::{Gc, HostCollections, Kind, Object};
use crate::{Result, Str, Vm, number};

pub(crate) struct Strings {
    hasher: RandomState,
    /// Its references are weak.
    set: RefCell<Set>,
    /// The one-byte strings made so far. They are never collected.
    pub characters: [Cell<Option<Gc<Str>>>; 256],
}

impl Strings {
    pub fn new(allocator: HostCollections) -> Strings {
        let set = RefCell::new(Set::new(allocator));
        Strings { hasher: RandomState::default(), set, characters: [const { Cell::new(None) }; 256] }
    }

    #[inline]
    pub fn hash(&self, bytes: &[u8]) -> u32 {
        if let Some(text) = Tiny::of(bytes) {
            return self.hash_tiny(text);
        }
        let mut hasher = self.hasher.build_hasher();
        hasher.write(bytes);
        hasher.finish() as u32
    }

    #[inline(always)]
    fn hash_tiny(&self, text: Tiny) -> u32 {
        // The top byte is free, and tells apart texts that differ only in the zeros at their ends.
        self.hasher.hash_one(text.word | (text.length as u128) << 120) as u32
    }

    /// A secret for the VM's other hash functions.
    pub fn seed(&self) -> u64 {
        self.hasher.hash_one(0u8)
    }

    /// Forgets a dead string.
    #[inline]
    pub fn remove(&self, string: &Str) {
        self.set.borrow_mut().remove(string);
    }

    /// Gives memory back if the set is mostly empty.
    pub fn shrink(&self) {
        self.set.borrow_mut().shrink();
    }
}

impl Vm {
    /// The string of one byte.
    #[inline]
    pub fn character(&self, byte: u8) -> Result<&Str> {
        match self.strings.characters[usize::from(byte)].get() {
            Some(string) => Ok(string.get()),
            None => self.new_character(byte),
        }
    }

    /// The text of a number, as `tostring` gives it.
    #[inline(never)]
    pub fn number_string(&self, x: f64) -> Result<&Str> {
        Tiny::of_number(x).map_or_else(|| self.intern_number(x), |text| self.intern_tiny(text))
    }

    #[inline(never)]
    fn intern_number(&self, x: f64) -> Result<&Str> {
        number::with_text(x, |text| self.intern(text))
    }

    #[cold]
    fn new_character(&self, byte: u8) -> Result<&Str> {
        let string = self.intern(&[byte])?;
        self.strings.characters[usize::from(byte)].set(Some(string.into()));
        Ok(string)
    }

    #[inline(never)]
    pub(super) fn intern(&self, bytes: &[u8]) -> Result<&Str> {
        Tiny::of(bytes).map_or_else(|| self.intern_longer(bytes), |text| self.intern_tiny(text))
    }

    #[inline(never)]
    fn intern_longer(&self, bytes: &[u8]) -> Result<&Str> {
        self.intern_with(bytes, |hash| self.inline_string(bytes.len(), hash, |writer| writer.bytes(bytes)))
    }

    /// The short string with these bytes. If there is none, `create` makes one with the hash that it is given.
    #[inline(always)]
    pub(super) fn intern_with<'a>(
        &'a self,
        bytes: &[u8],
        create: impl FnOnce(u32) -> Result<&'a Str>,
    ) -> Result<&'a Str> {
        let hash = self.strings.hash(bytes);
        let found =
            self.strings.set.borrow().find(hash, |string| string.short_hash() == hash && string.bytes() == bytes);
        found.map_or_else(|| self.add_string(hash, bytes, create), |string| Ok(self.keep(string)))
    }

    #[inline(always)]
    pub(super) fn intern_tiny(&self, text: Tiny) -> Result<&Str> {
        let hash = self.strings.hash_tiny(text);
        // Stopping at any view keeps the call that compares one out of this function.
        let is_candidate =
            |string: &Str| string.len() == text.length && string.first_word().is_none_or(|word| word == text.word);
        let found = self.strings.set.borrow().find(hash, is_candidate);
        match found {
            Some(string) if string.header.kind() == Kind::String => Ok(self.keep(string)),
            Some(_) => self.intern_beside_view(text),
            None => self.add_tiny(hash, text),
        }
    }

    #[cold]
    fn intern_beside_view(&self, text: Tiny) -> Result<&Str> {
        self.intern_with(&text.word.to_le_bytes()[..text.length], |hash| self.allocate_tiny(hash, text))
    }

    #[inline(never)]
    fn add_tiny(&self, hash: u32, text: Tiny) -> Result<&Str> {
        self.add_string(hash, &text.word.to_le_bytes()[..text.length], |hash| self.allocate_tiny(hash, text))
    }

    #[inline(always)]
    fn allocate_tiny(&self, hash: u32, text: Tiny) -> Result<&Str> {
        let string = self.allocate(Str::new(Kind::String, text.length, hash), Tiny::SIZE)?;
        // SAFETY: the string is new, has room for the word, and is aligned to 8 bytes.
        unsafe { string.trailer::<[u64; 2]>().write([text.word as u64, (text.word >> 64) as u64]) };
        Ok(string)
    }

    /// Finishes interning a text that `Set::find` did not find.
    #[inline(always)]
    fn add_string<'a>(
        &'a self,
        hash: u32,
        bytes: &[u8],
        create: impl FnOnce(u32) -> Result<&'a Str>,
    ) -> Result<&'a Str> {
        let mut set = self.strings.set.borrow_mut();
        if set.has_any_aside()
            && let Some(string) = set.find_aside(hash, bytes)
        {
            return Ok(self.keep(string));
        }
        set.reserve()?;
        let string = create(hash)?;
        self.require_finalization(&string.header);
        set.insert(string);
        Ok(string)
    }

    #[inline(always)]
    fn keep(&self, string: Gc<Str>) -> &Str {
        self.gc.revive(&string.header);
        string.get()
    }
}
