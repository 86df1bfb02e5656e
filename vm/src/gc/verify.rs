//! Checks the heap's invariants at the end of marking, under `DebugGcStress`.
//!
//! It walks everything reachable without trusting the remembered set or the cards, so a missing barrier shows up as
//! an object that is reachable but unmarked.

use std::collections::HashSet;

use super::trace::{Tracer, trace_object, trace_roots, trace_table};
use crate::heap::{Gc, Header, Page, Storage};
use crate::{Table, Vm};

struct Verifier<'a> {
    vm: &'a Vm,
    seen: HashSet<usize, foldhash::fast::FixedState>,
    pending: Vec<Gc<Header>>,
}

impl Verifier<'_> {
    fn is_cell_marked(&self, address: usize) -> bool {
        // SAFETY: callers pass only objects and storage that are not large, and those are cells.
        unsafe { Page::is_marked(address, self.vm.gc.mark_set.get()) }
    }

    fn table(&mut self, table: &Table) {
        trace_table(table, self);
        let unused = table.slots().get(table.array_length()..).unwrap_or_default();
        assert!(unused.iter().all(|slot| slot.get().is_nil()), "an array holds a value past its length");
        for entry in table.dictionary().into_iter().flat_map(|dictionary| dictionary.entries()) {
            let index = entry.key().as_number().and_then(crate::table::array_index);
            let is_covered = index.is_some_and(|index| index <= table.array_capacity());
            assert!(!is_covered || entry.value.get().is_nil(), "a dictionary holds a key that belongs in the array");
        }
    }
}

impl Tracer for Verifier<'_> {
    fn header(&mut self, object: &Header) {
        let address = Gc::from(object).address();
        if self.seen.insert(address) {
            let is_kept = self.vm.gc.is_marked(object) && (object.is(Header::LARGE) || self.is_cell_marked(address));
            assert!(is_kept, "a reachable object is not marked, in {:?}", self.vm.gc.phase.get());
            self.pending.push(object.into());
        }
    }

    fn storage(&mut self, storage: Storage) {
        assert!(storage.is_large() || self.is_cell_marked(storage.start.addr()), "reachable storage is not marked");
    }
}

impl Vm {
    pub(super) fn verify_if_stressed(&self) {
        if !self.is_stressed() {
            return;
        }
        let seen = HashSet::with_capacity_and_hasher(2048, Default::default());
        let mut verifier = Verifier { vm: self, seen, pending: Vec::new() };
        trace_roots(self, &mut verifier);
        while let Some(object) = verifier.pending.pop() {
            match object.downcast::<Table>() {
                Some(table) => verifier.table(table),
                None => drop(trace_object(&object, &mut verifier)),
            }
        }
    }
}
