//! Shapes: the names of a table's fields, in order, shared by every table that was given the same names.
//!
//! Shapes form a tree in which a parent refers to its children weakly, through one set of transitions. They are born
//! old, so a cache or an old table can point at one without telling the young generation.

use std::cell::{Cell, RefCell};
use std::slice;

use hashbrown::HashTable;

use crate::heap::{Gc, Header, HostCollections, Kind, Object};
use crate::string::shrink_set;
use crate::{Error, Result, Str, Vm};

/// The most fields in a shape.
pub(crate) const MAX_FIELDS: usize = 128;
/// The most fields in a shape that is made for a computed key.
const MAX_COMPUTED_FIELDS: usize = 32;
/// The most shapes. Tables that need another become dictionaries.
const MAX_SHAPES: usize = 1 << 16;
/// The most shapes made for computed keys, which a table used as a set could ask for without end.
const MAX_COMPUTED_SHAPES: usize = 1 << 11;

const NO_FIELD: u8 = u8::MAX;

/// Names and a hash index into them, shared by a chain of shapes that each own a prefix.
///
/// `capacity` names follow it, and then the index: linear probing over positions.
#[repr(C, align(8))]
pub(crate) struct Keys {
    header: Header,
    used: Cell<u16>,
    capacity: u16,
}

impl Keys {
    fn index_size(capacity: usize) -> usize {
        (capacity * 4).max(1)
    }

    fn create<'a>(vm: &'a Vm, names: &[Gc<Str>], capacity: usize) -> Result<&'a Keys> {
        let empty = Keys { header: Header::new(Kind::Keys, 0), used: Cell::new(0), capacity: capacity as u16 };
        let keys = vm.allocate(empty, capacity * size_of::<Gc<Str>>() + Keys::index_size(capacity))?;
        // SAFETY: the index was allocated after the names.
        unsafe { keys.index().cast_mut().write_bytes(NO_FIELD, Keys::index_size(capacity)) };
        names.iter().for_each(|name| keys.push(name));
        Ok(keys)
    }

    fn index(&self) -> *const u8 {
        self.trailer::<Gc<Str>>().wrapping_add(self.capacity.into()).cast()
    }

    pub fn names(&self) -> &[Gc<Str>] {
        // SAFETY: `push` has written this many names, and never changes one.
        unsafe { slice::from_raw_parts(self.trailer(), self.used.get().into()) }
    }

    fn push(&self, name: &Str) {
        let (position, mask) = (self.used.get(), Keys::index_size(self.capacity.into()) - 1);
        assert!(position < self.capacity);
        let mut probe = name.short_hash() as usize & mask;
        // SAFETY: there is room for the name, and the index is at most a quarter full, so probing ends inside it.
        unsafe {
            self.trailer::<Gc<Str>>().add(position.into()).write(name.into());
            while self.index().add(probe).read() != NO_FIELD {
                probe = (probe + 1) & mask;
            }
            self.index().add(probe).cast_mut().write(position as u8);
        }
        self.used.set(position + 1);
    }
}

#[repr(C)]
pub(crate) struct Shape {
    pub header: Header,
    pub(crate) count: u32,
    pub(crate) mask: u32,
    /// The bit of each metamethod that is among the names.
    pub metamethods: u32,
    pub(crate) index: *const u8,
    pub keys: Gc<Keys>,
    pub parent: Option<Gc<Shape>>,
    /// Its hash in the set of transitions, which cannot be computed once its last name is dead.
    hash: u64,
}

impl Shape {
    const COMPUTED: u8 = 2;

    fn new(keys: &Keys, parent: Option<Gc<Shape>>, metamethods: u32, hash: u64) -> Shape {
        let mask = Keys::index_size(keys.capacity.into()) as u32 - 1;
        let (header, count) = (Header::new(Kind::Shape, 0), keys.used.get().into());
        Shape { header, count, mask, metamethods, index: keys.index(), keys: keys.into(), parent, hash }
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.count as usize
    }

    #[inline(always)]
    pub fn names(&self) -> &[Gc<Str>] {
        // SAFETY: the keys had this many names when the shape was made.
        unsafe { slice::from_raw_parts(self.keys.trailer(), self.count()) }
    }

    /// The position and the name at one place of the index. A descendant's name went in after all of ours, so like a gap
    /// it ends a search.
    #[inline(always)]
    pub fn probe(&self, place: u32) -> Option<(usize, Gc<Str>)> {
        // SAFETY: the mask keeps the place inside the index.
        let position = usize::from(unsafe { self.index.add((place & self.mask) as usize).read() });
        Some((position, *self.names().get(position)?))
    }

    /// The position of the field `name`, which is a short string.
    #[inline(always)]
    pub fn find(&self, name: &Str) -> Option<usize> {
        let mut place = name.short_hash();
        loop {
            match self.probe(place)? {
                (position, found) if found == name.into() => return Some(position),
                _ => place = place.wrapping_add(1),
            }
        }
    }
}

pub(crate) struct Shapes {
    pub empty: Cell<Gc<Shape>>,
    /// The shape of every dictionary. It has no fields, may have any metamethod, and is never cached.
    pub dictionary: Cell<Gc<Shape>>,
    transitions: RefCell<HashTable<Gc<Shape>, HostCollections>>,
    computed: Cell<usize>,
}

impl Shapes {
    pub fn new(allocator: HostCollections) -> Shapes {
        let transitions = RefCell::new(HashTable::new_in(allocator));
        Shapes { empty: Cell::new(Gc::UNSET), dictionary: Cell::new(Gc::UNSET), transitions, computed: Cell::new(0) }
    }

    pub fn create_roots(&self, vm: &Vm) -> Result<()> {
        let keys = Keys::create(vm, &[], 0)?;
        self.empty.set(vm.allocate(Shape::new(keys, None, 0, 0), 0)?.into());
        self.dictionary.set(vm.allocate(Shape::new(keys, None, u32::MAX, 0), 0)?.into());
        Ok(())
    }

    /// The shape of `parent`'s names and then `name`, or `None` if the table should become a dictionary.
    /// `is_spelled_out` says that the program names the field, rather than computing the key.
    #[inline]
    pub fn extend<'a>(
        &self,
        vm: &'a Vm,
        parent: &Shape,
        name: &Str,
        is_spelled_out: bool,
    ) -> Result<Option<&'a Shape>> {
        // No cache can ever ask for a name that no code mentions.
        if !is_spelled_out && !name.header.has(Str::IN_CODE) {
            return Ok(None);
        }
        let hash = vm.hash_words(Gc::from(parent).address() as u64, Gc::from(name).address() as u64);
        let is_wanted = |shape: &Gc<Shape>| {
            shape.parent == Some(parent.into())
                && !vm.gc.awaits_sweep(&shape.header)
                && shape.names().last() == Some(&name.into())
        };
        if let Some(shape) = self.transitions.borrow().find(hash, is_wanted) {
            return Ok(Some(shape.get()));
        }
        self.create(vm, parent, name, hash, is_spelled_out)
    }

    #[cold]
    fn create<'a>(
        &self,
        vm: &'a Vm,
        parent: &Shape,
        name: &Str,
        hash: u64,
        is_spelled_out: bool,
    ) -> Result<Option<&'a Shape>> {
        let mut transitions = self.transitions.borrow_mut();
        let is_affordable =
            is_spelled_out || (parent.count() < MAX_COMPUTED_FIELDS && self.computed.get() < MAX_COMPUTED_SHAPES);
        if !is_affordable || parent.count() == MAX_FIELDS || transitions.len() >= MAX_SHAPES {
            return Ok(None);
        }
        transitions.try_reserve(1, |shape| shape.hash).map_err(|_| Error::MEMORY)?;
        let mut keys = parent.keys.get();
        if keys.names().len() > parent.count() || keys.used.get() == keys.capacity {
            keys = Keys::create(vm, parent.names(), (parent.count() + 1).next_power_of_two().max(4))?;
        }
        keys.push(name);
        vm.gc.mark(&name.header);
        let metamethods = parent.metamethods | 1 << name.metamethod.get() >> 1;
        let shape = vm.allocate(Shape::new(keys, Some(parent.into()), metamethods, hash), 0)?;
        shape.header.set(Shape::COMPUTED, !is_spelled_out);
        self.computed.update(|count| count + usize::from(!is_spelled_out));
        vm.gc.mark(&shape.header);
        vm.require_finalization(&shape.header);
        transitions.insert_unique(hash, shape.into(), |shape| shape.hash);
        Ok(Some(shape))
    }

    /// Forgets a dead shape.
    pub fn remove(&self, shape: &Shape) {
        self.computed.update(|count| count - usize::from(shape.header.has(Shape::COMPUTED)));
        if let Ok(entry) = self.transitions.borrow_mut().find_entry(shape.hash, |&other| other == shape.into()) {
            entry.remove();
        }
    }

    /// Gives memory back if the set of transitions is mostly empty.
    pub fn shrink(&self) {
        shrink_set(&mut self.transitions.borrow_mut(), |shape| shape.hash);
    }
}
