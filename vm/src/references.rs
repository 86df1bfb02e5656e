//! Numbered references, by which a host keeps values alive.
//!
//! They are the elements of a table, so the collector sees only those that changed. A free one holds the number of the
//! next, which keeps the table free of holes and lets releasing do without allocation.

use std::cell::Cell;

use crate::{Result, Table, Value, Vm};

/// Hands out the whole-number keys of one table, from 1.
#[derive(Default)]
pub struct References {
    first_free: Cell<u32>,
    highest: Cell<u32>,
}

impl References {
    /// Stores `value`, which is not `nil`, at an unused key of `table`, and returns the key.
    #[inline]
    pub fn add(&self, vm: &Vm, table: &Table, value: Value<'_>) -> Result<u32> {
        let free = self.first_free.get();
        if free != 0 {
            let next = table.get_at(vm, free as isize).as_number();
            table.set_at(vm, free as isize, value)?;
            self.first_free.set(next.map_or(0, |next| next as u32));
            return Ok(free);
        }
        // The table may be one that the host also stores to.
        let mut key = self.highest.get() + 1;
        while !table.get_at(vm, key as isize).is_nil() {
            key += 1;
        }
        table.set_at(vm, key as isize, value)?;
        self.highest.set(key);
        Ok(key)
    }

    /// Gives back a key that `add` returned. A finalizer may call it, unless the VM is being dropped.
    #[inline]
    pub fn release(&self, vm: &Vm, table: &Table, key: u32) {
        if table.set_at(vm, key as isize, self.first_free.get().into()).is_ok() {
            self.first_free.set(key);
        }
    }
}

impl Vm {
    /// Keeps `value`, which is not `nil`, alive in the VM's own pool, and returns its number there.
    #[inline]
    pub fn reference(&self, value: Value<'_>) -> Result<u32> {
        self.references.add(self, &self.pool.get(), value)
    }

    /// The value with this number in the pool.
    #[inline]
    pub fn referenced(&self, reference: u32) -> Value<'_> {
        self.pool.get().get_at(self, reference as isize)
    }

    /// Frees a number in the pool. Any finalizer may call it.
    #[inline]
    pub fn release_reference(&self, reference: u32) {
        if !self.is_closing() {
            self.references.release(self, &self.pool.get(), reference);
        }
    }
}
