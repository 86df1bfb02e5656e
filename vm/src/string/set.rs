//! A hash set of strings that never stops to rehash many of them.
//!
//! Rehashing reads every string, which takes longer than a frame once there are a few hundred thousand. So a large
//! table that is full is set aside, and each search that the new one cannot answer moves a few strings across.

use hashbrown::HashTable;

use crate::heap::{Gc, HostCollections};
use crate::{Error, Result, Str};

/// The most strings that are rehashed at once.
const MAX_REHASHED: usize = 1 << 13;
const BUCKETS_PER_MOVE: usize = 8;

type Table = HashTable<Gc<Str>, HostCollections>;

pub(super) struct Set {
    newer: Table,
    older: Table,
    /// The buckets of `older` before this one are empty.
    moved: usize,
}

/// A table picks a bucket by the low bits of a hash and filters by the high ones.
#[inline(always)]
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

fn rehash(string: &Gc<Str>) -> u64 {
    spread(string.short_hash())
}

impl Set {
    pub fn new(allocator: HostCollections) -> Set {
        Set { newer: Table::new_in(allocator.clone()), older: Table::new_in(allocator), moved: 0 }
    }

    /// The string that `is_wanted` accepts, unless it has been set aside.
    #[inline(always)]
    pub fn find(&self, hash: u32, is_wanted: impl Fn(&Str) -> bool) -> Option<Gc<Str>> {
        self.newer.find(spread(hash), |string| is_wanted(string)).copied()
    }

    #[inline(always)]
    pub fn has_any_aside(&self) -> bool {
        !self.older.is_empty()
    }

    #[cold]
    pub fn find_aside(&mut self, hash: u32, bytes: &[u8]) -> Option<Gc<Str>> {
        let found = self.older.find(spread(hash), |string| string.bytes() == bytes).copied();
        // With no room for them, the strings wait for `grow`.
        for _ in 0..BUCKETS_PER_MOVE.min(self.newer.capacity() - self.newer.len()) {
            if let Ok(entry) = self.older.get_bucket_entry(self.moved) {
                let string = entry.remove().0;
                self.newer.insert_unique(rehash(&string), string, rehash);
            }
            self.moved += 1;
        }
        self.free_older_if_empty();
        found
    }

    fn free_older_if_empty(&mut self) {
        if self.older.is_empty() {
            self.older = Table::new_in(self.older.allocator().clone());
        }
    }

    /// Makes room for one `insert`.
    #[inline(always)]
    pub fn reserve(&mut self) -> Result<()> {
        if self.newer.len() < self.newer.capacity() { Ok(()) } else { self.grow() }
    }

    #[cold]
    fn grow(&mut self) -> Result<()> {
        if self.newer.len() <= MAX_REHASHED {
            return self.newer.try_reserve(1, rehash).map_err(|_| Error::MEMORY);
        }
        let mut larger = Table::new_in(self.newer.allocator().clone());
        larger.try_reserve(2 * (self.newer.len() + self.older.len()), rehash).map_err(|_| Error::MEMORY)?;
        self.older.drain().for_each(|string| _ = larger.insert_unique(rehash(&string), string, rehash));
        (self.older, self.moved) = (std::mem::replace(&mut self.newer, larger), 0);
        Ok(())
    }

    #[inline(always)]
    pub fn insert(&mut self, string: &Str) {
        self.newer.insert_unique(spread(string.short_hash()), string.into(), rehash);
    }

    #[inline]
    pub fn remove(&mut self, string: &Str) {
        let string = Gc::from(string);
        let remove_from = |table: &mut Table| {
            table.find_entry(rehash(&string), |&other| other == string).map(|entry| _ = entry.remove()).is_ok()
        };
        if !remove_from(&mut self.newer) {
            crate::cold();
            remove_from(&mut self.older);
        }
    }

    /// Gives memory back if it is mostly empty.
    pub fn shrink(&mut self) {
        if self.older.len() <= MAX_REHASHED && self.older.len() <= self.newer.capacity() - self.newer.len() {
            self.older.drain().for_each(|string| _ = self.newer.insert_unique(rehash(&string), string, rehash));
        }
        // The newer table looks empty while it is waiting for the strings that are set aside.
        if !self.has_any_aside() {
            shrink_set(&mut self.newer, rehash);
        }
        shrink_set(&mut self.older, rehash);
        self.moved = 0;
        self.free_older_if_empty();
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
