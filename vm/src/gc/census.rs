//! A list of the reachable objects, for a host's memory tools.

use std::collections::{HashMap, HashSet};

use super::trace::{Tracer, trace_object, trace_roots, trace_table};
use crate::heap::{Gc, Header, Kind, Storage};
use crate::{Buffer, Function, Str, Table, Thread, Userdata, Value, Vm};

/// One object of the heap.
pub struct ObjectInfo<'a> {
    /// Where it is.
    pub address: usize,
    /// The name of its type, or for one that scripts never see, `upvalue`, `proto` or `internal`.
    pub kind: &'static str,
    /// The object, if scripts can see it.
    pub value: Option<Value<'a>>,
    /// Its bytes, with its growable parts.
    pub size: usize,
    /// Its memory category.
    pub category: u8,
    /// The addresses of the objects that it refers to, weakly or not.
    pub references: &'a [usize],
}

#[derive(Default)]
struct Census {
    seen: HashSet<usize, foldhash::fast::FixedState>,
    pending: Vec<Gc<Header>>,
    /// What the current object has shown.
    references: Vec<usize>,
    storage: usize,
}

impl Tracer for Census {
    fn header(&mut self, object: &Header) {
        let address = Gc::from(object).address();
        self.references.push(address);
        if self.seen.insert(address) {
            self.pending.push(object.into());
        }
    }

    fn storage(&mut self, storage: Storage) {
        self.storage += storage.size;
    }
}

fn as_value(object: &Header) -> Option<Value<'_>> {
    (object.downcast::<Str>().map(Value::from))
        .or_else(|| object.downcast::<Table>().map(Value::from))
        .or_else(|| object.downcast::<Function>().map(Value::from))
        .or_else(|| object.downcast::<Userdata>().map(Value::from))
        .or_else(|| object.downcast::<Thread>().map(Value::from))
        .or_else(|| object.downcast::<Buffer>().map(Value::from))
}

impl Vm {
    /// Shows `visit` each reachable object once.
    pub fn for_each_object(&self, mut visit: impl FnMut(ObjectInfo<'_>)) {
        let large: HashMap<_, _, foldhash::fast::FixedState> = {
            let lists = self.heap.lists.borrow();
            let all = lists.young_large.iter().chain(&lists.old_large).chain(&lists.unswept_large);
            all.map(|large| (large.object.address(), (large.size, large.category))).collect()
        };
        let mut census = Census::default();
        trace_roots(self, &mut census);
        while let Some(object) = census.pending.pop() {
            census.references.clear();
            census.storage = 0;
            if let Some(table) = object.downcast::<Table>() {
                self.gc.settle(table);
                trace_table(table, &mut census);
            } else {
                trace_object(&object, &mut census);
            }
            let (address, value) = (object.address(), as_value(&object));
            let (size, category) =
                object.page().map_or_else(|| large[&address], |page| (page.class.size.into(), page.category));
            let kind = match (value, object.kind()) {
                (Some(value), _) => value.type_of().name(),
                (_, Kind::Cell) => "upvalue",
                (_, Kind::Prototype | Kind::Unit) => "proto",
                _ => "internal",
            };
            let (size, references) = (size + census.storage, &census.references);
            visit(ObjectInfo { address, kind, value, size, category, references });
        }
    }
}
