//! Caches of names that are found through a metatable or an environment.
//!
//! A cache holds the address of the slot that it found, and is valid for one *epoch*. The tables on the way are
//! *watched*: adding a name to one, moving its slots, or replacing its metatable, a metamethod, a library function or
//! another watched table ends the epoch. Other stores do not, since a cache reads the slot each time. So does the end
//! of a full collection, and watched tables are made old, so that no cache outlives what it points to.
//!
//! A table is watched only after many lookups have passed through it, which keeps a metatable that is made for one
//! object, or a table that keeps changing, from ending every cache's epoch again and again.

use std::cell::Cell;
use std::ptr;

use super::Table;
use super::site::SITE_BITS;
use crate::heap::Gc;
use crate::meta::MAX_CHAIN;
use crate::value::Slot;
use crate::{Metamethod, Role, Str, Value, Vm};

const ENTRIES: usize = 512;
const ONE_LOOKUP: u16 = 1 << SITE_BITS;

#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(crate) struct Inherited {
    metatable: *const Table,
    name: *const Str,
    slot: *const Slot,
    epoch: u64,
}

pub(crate) struct Lookups {
    /// Never zero, which stands for an empty cache.
    pub epoch: Cell<u64>,
    /// What a cache points at when the name is nowhere.
    pub absent: Slot,
    /// The recent epochs that stores have ended. The more there are, the longer a table takes to be watched.
    upsets: Cell<u32>,
    random: Cell<u32>,
    pub(crate) inherited: [Cell<Inherited>; ENTRIES],
}

/// The outcome of a lookup.
#[derive(Clone, Copy)]
pub(crate) struct Found<'a> {
    pub slot: &'a Slot,
    /// Whether the slot may be cached for this epoch.
    pub is_stable: bool,
}

impl Lookups {
    pub const ENTRIES: usize = ENTRIES;

    pub fn new() -> Lookups {
        let empty = Inherited { metatable: ptr::null(), name: ptr::null(), slot: ptr::null(), epoch: 0 };
        Lookups {
            epoch: Cell::new(1),
            absent: Slot::new(Value::NIL),
            upsets: Cell::new(0),
            random: Cell::new(0),
            inherited: std::array::from_fn(|_| Cell::new(empty)),
        }
    }

    /// Empties every cache.
    pub fn end_epoch(&self) {
        self.epoch.update(|epoch| epoch + 1);
    }

    /// Empties every cache because objects are about to be freed.
    pub fn end_collection(&self) {
        self.end_epoch();
        self.upsets.update(|upsets| upsets - upsets / 8);
    }

    #[inline(always)]
    fn entry(&self, metatable: &Table, name: &Str) -> &Cell<Inherited> {
        &self.inherited[(Gc::from(metatable).address() >> 4 ^ name.short_hash() as usize) % ENTRIES]
    }

    /// The cached value that a table with `metatable` inherits for `name`.
    #[inline(always)]
    pub fn try_inherited<'a>(&self, metatable: &Table, name: &Str) -> Option<Value<'a>> {
        let entry = self.entry(metatable, name).get();
        if !ptr::eq(entry.metatable, metatable) || !ptr::eq(entry.name, name) || entry.epoch != self.epoch.get() {
            return None;
        }
        // SAFETY: the slot stays in place for the epoch.
        let value = unsafe { (*entry.slot).get() };
        (!value.is_nil() || ptr::eq(entry.slot, &self.absent)).then_some(value)
    }
}

impl Table {
    /// Counts a lookup through this table, and says whether it is watched.
    #[inline]
    pub(crate) fn warm(&self, vm: &Vm) -> bool {
        if self.has_guarded_dictionary() {
            return false;
        }
        if !self.header.has(Table::WATCHED) {
            let lookups = &vm.lookups;
            lookups.random.update(|state| state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223));
            let odds = (lookups.upsets.get() / 32).min(8);
            if (lookups.random.get() >> 24).trailing_zeros() >= odds {
                let (history, is_hot) = self.history.get().overflowing_add(ONE_LOOKUP);
                self.history.set(history);
                if is_hot {
                    self.watch(vm);
                }
            }
        }
        self.header.has(Table::WATCHED)
    }

    #[cold]
    fn watch(&self, vm: &Vm) {
        self.header.set(Table::WATCHED, true);
        vm.gc.mark(&self.header);
    }

    /// Ends the epoch if any cache may depend on this table.
    #[inline(always)]
    pub(crate) fn invalidate(&self, vm: &Vm) {
        if self.header.has(Table::WATCHED) {
            crate::cold();
            self.header.set(Table::WATCHED, false);
            vm.lookups.upsets.update(|upsets| upsets.saturating_add(1));
            vm.lookups.end_epoch();
        }
    }

    /// Whether a cache may have taken `value` itself from a watched table, instead of the address of its slot.
    #[inline(always)]
    pub(crate) fn is_cached_by_value(value: Value<'_>) -> bool {
        value.as_native().is_some_and(|native| !native.builtin.name().is_empty())
            || value.as_table().is_some_and(|table| table.header.has(Table::WATCHED))
    }

    /// Ends the epoch if caches depend on the `old` value at `key` in this watched table.
    pub(super) fn before_overwrite(&self, vm: &Vm, key: Value<'_>, old: Value<'_>) {
        if key.as_short_string().is_some_and(|name| name.metamethod.get() != 0 || Table::is_cached_by_value(old)) {
            self.invalidate(vm);
        }
    }
}

impl Vm {
    /// What a value with `metatable` inherits for the short string `name`, or `None` if an `__index` on the way
    /// has to be called.
    pub(crate) fn find_inherited<'a>(&'a self, metatable: &'a Table, name: &Str) -> Option<Found<'a>> {
        let found = self.search(None, Some(metatable), name)?;
        if found.is_stable {
            self.gc.mark(&name.header);
            let epoch = self.lookups.epoch.get();
            self.lookups.entry(metatable, name).set(Inherited { metatable, name, slot: found.slot, epoch });
        }
        Some(found)
    }

    /// Like `find_inherited`, but starts with the table's own keys.
    pub(crate) fn find_watching<'a>(&'a self, table: &'a Table, name: &Str) -> Option<Found<'a>> {
        self.search(Some(table), table.metatable(), name)
    }

    #[inline]
    fn search<'a>(
        &'a self,
        mut holder: Option<&'a Table>,
        mut metatable: Option<&'a Table>,
        name: &Str,
    ) -> Option<Found<'a>> {
        let mut is_stable = true;
        for _ in 0..MAX_CHAIN {
            if let Some(holder) = holder {
                is_stable &= holder.warm(self);
                match holder.find_name(self, name) {
                    Some(slot) if !slot.get().is_nil() => return Some(Found { slot, is_stable }),
                    // A removed key can come back without ending the epoch.
                    Some(_) => is_stable = false,
                    None => {}
                }
            }
            is_stable &= metatable.is_none_or(|metatable| metatable.warm(self));
            let Some(index) = metatable.and_then(|metatable| metatable.metamethod(self, Metamethod::Index)) else {
                return Some(Found { slot: &self.lookups.absent, is_stable });
            };
            if let Some(native) = index.as_native().filter(|native| native.builtin.role == Role::Members) {
                let members = native.function.upvalue(1).as_table()?;
                let slot = members.find_name(self, name).filter(|slot| !slot.get().is_nil())?;
                return Some(Found { slot, is_stable: members.warm(self) && is_stable });
            }
            holder = Some(index.as_table()?);
            metatable = holder.and_then(Table::metatable);
        }
        None
    }
}
