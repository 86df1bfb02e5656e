//! The weak set of short strings.

use std::cell::{Cell, RefCell};
use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::heap::{Gc, HostCollections};
use crate::{Error, Result, Str, Vm};

pub(crate) struct Strings {
    hasher: RandomState,
    set: RefCell<HashTable<Gc<Str>, HostCollections>>,
    /// The one-byte strings made so far. They are never collected.
    pub characters: [Cell<Option<Gc<Str>>>; 256],
}

/// The set picks a bucket by the low bits of a hash and filters by the high ones.
#[inline(always)]
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

fn rehash(string: &Gc<Str>) -> u64 {
    spread(string.short_hash())
}

impl Strings {
    pub fn new(allocator: HostCollections) -> Strings {
        let set = RefCell::new(HashTable::new_in(allocator));
        Strings { hasher: RandomState::default(), set, characters: [const { Cell::new(None) }; 256] }
    }

    #[inline]
    pub fn hash(&self, bytes: &[u8]) -> u32 {
        let mut hasher = self.hasher.build_hasher();
        hasher.write(bytes);
        hasher.finish() as u32
    }

    /// A secret for the VM's other hash functions.
    pub fn seed(&self) -> u64 {
        self.hasher.hash_one(0u8)
    }

    /// Forgets a dead string.
    pub fn remove(&self, string: &Str) {
        let string = Gc::from(string);
        if let Ok(entry) = self.set.borrow_mut().find_entry(rehash(&string), |&other| other == string) {
            entry.remove();
        }
    }

    /// Gives memory back if the set is mostly empty.
    pub fn shrink(&self) {
        shrink_set(&mut self.set.borrow_mut(), rehash);
    }
}

/// Shrinks a mostly empty set, if the smaller one can be allocated.
pub(crate) fn shrink_set<T>(set: &mut HashTable<T, HostCollections>, hash: impl Fn(&T) -> u64) {
    // The young generation's strings come and go in their thousands, and should find room without a rehash.
    const ALWAYS_KEPT: usize = 1 << 15;
    let mut smaller = HashTable::new_in(set.allocator().clone());
    if set.capacity() > ALWAYS_KEPT.max(set.len() * 8) && smaller.try_reserve(set.len() * 2, &hash).is_ok() {
        for item in set.drain() {
            smaller.insert_unique(hash(&item), item, &hash);
        }
        *set = smaller;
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

    #[cold]
    fn new_character(&self, byte: u8) -> Result<&Str> {
        let string = self.intern(&[byte])?;
        self.strings.characters[usize::from(byte)].set(Some(string.into()));
        Ok(string)
    }

    pub(super) fn intern(&self, bytes: &[u8]) -> Result<&Str> {
        self.intern_with(bytes, |hash| self.inline_string(bytes.len(), hash, [bytes]))
    }

    /// The short string with these bytes. If there is none, `create` makes one with the hash that it is given.
    #[inline(always)]
    pub(super) fn intern_with<'a>(
        &'a self,
        bytes: &[u8],
        create: impl FnOnce(u32) -> Result<&'a Str>,
    ) -> Result<&'a Str> {
        let hash = self.strings.hash(bytes);
        let mut set = self.strings.set.borrow_mut();
        if let Some(string) = set.find(spread(hash), |string| string.short_hash() == hash && string.bytes() == bytes) {
            self.gc.revive(&string.header);
            return Ok(string.get());
        }
        set.try_reserve(1, rehash).map_err(|_| Error::MEMORY)?;
        let string = create(hash)?;
        self.require_finalization(&string.header);
        set.insert_unique(spread(hash), string.into(), rehash);
        Ok(string)
    }
}
