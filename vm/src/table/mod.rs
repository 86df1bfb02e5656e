//! Tables: an array part for the keys from 1, and a keyed part for the rest.
//!
//! The keyed part is either *fields*, whose names are in a shared [`Shape`], or a [`Dictionary`]. Which of the two a
//! table uses, and how much spare room it was given, may depend on the collector and on what code is loaded, so
//! neither may show in the order of iteration or in `#`.

mod array;
mod bulk;
pub(crate) mod dictionary;
mod hollow;
mod iterate;
mod keyed;
mod lookup;
mod rebalance;
mod shape;
mod site;

use std::cell::Cell;
use std::ptr::NonNull;

pub(crate) use array::ArrayKind;
pub use array::MAX_ARRAY;
pub(crate) use dictionary::{Dictionary, Entry};
pub use iterate::Cursor;
pub(crate) use lookup::{Found, Lookups};
pub(crate) use shape::{Keys, MAX_FIELDS, Shape, Shapes};
pub(crate) use site::{Layout, Site, Sites};

use crate::heap::{Gc, Header, Kind, SCANNED};
use crate::value::{Slot, tag};
use crate::{Error, Result, Str, Value, Vm, number, operation_error};

/// The slots that one card of a large part stands for.
pub(crate) const CARD: usize = 64;
/// A card has a bit for each eighth of its slots, and this is all of them.
pub(crate) const WHOLE_CARD: u8 = u8::MAX;

/// A table. Its first fields and elements may follow it in the same cell.
#[repr(C)]
pub struct Table {
    pub(crate) header: Header,
    /// The allocation site in the low bits, and in the high ones how often lookups have passed through this table.
    pub(crate) history: Cell<u16>,
    pub(crate) array_kind: Cell<ArrayKind>,
    /// How many fields there is room for, or `DICTIONARY`, or `GUARDED_DICTIONARY`.
    pub(crate) field_capacity: Cell<u8>,
    pub(crate) shape: Cell<Gc<Shape>>,
    /// The fields, or the dictionary.
    pub(crate) keyed: Cell<*mut u8>,
    pub(crate) metatable: Cell<Option<Gc<Table>>>,
    pub(crate) array: Cell<*mut u8>,
    /// The array slots in use. The rest are `nil`.
    pub(crate) length: Cell<u32>,
    pub(crate) capacity: Cell<u32>,
}

impl Table {
    pub(crate) const FROZEN: u8 = 2;
    /// A cache depends on it (see `lookup`).
    pub(crate) const WATCHED: u8 = 4;
    /// `length` is what `#` gives.
    pub(crate) const MEASURED: u8 = 8;
    /// The array's capacity is a guess, and not the size that decides where keys go.
    const SPARE: u8 = 16;
    /// The keyed part is storage of its own.
    const KEYED_OUTSIDE: u8 = 32;
    /// The array part is storage of its own.
    const ARRAY_OUTSIDE: u8 = 64;
    /// The keyed part is large storage. Any other kind may be gone by the time the table is finalized.
    const KEYED_LARGE: u8 = 128;

    pub(crate) const DICTIONARY: u8 = 255;
    /// A weak dictionary that may still hold dead references, which must not be read.
    pub(crate) const GUARDED_DICTIONARY: u8 = 254;

    /// Builds a table in `cell`. The caller writes one field for each of `shape`'s names.
    ///
    /// # Safety
    /// `cell` is a fresh cell of `layout`'s class, and `layout` has room for `shape`.
    #[inline(always)]
    pub(crate) unsafe fn create<'a>(cell: NonNull<u8>, layout: Layout, shape: Gc<Shape>) -> &'a Table {
        let keyed = cell.as_ptr().wrapping_add(size_of::<Table>());
        let table = Table {
            header: Header::new(Kind::Table, layout.flags),
            history: Cell::new(layout.site),
            array_kind: Cell::new(ArrayKind::Numbers),
            field_capacity: Cell::new(layout.fields),
            shape: Cell::new(shape),
            keyed: Cell::new(keyed),
            metatable: Cell::new(None),
            array: Cell::new(keyed.wrapping_add(usize::from(layout.fields) * size_of::<Slot>())),
            length: Cell::new(0),
            capacity: Cell::new(layout.elements.into()),
        };
        // SAFETY: the caller gives us the cell.
        unsafe {
            cell.cast().write(table);
            cell.cast().as_ref()
        }
    }

    /// The value at `key`, without `__index`.
    #[inline]
    pub fn get<'a>(&self, vm: &'a Vm, key: Value<'_>) -> Value<'a> {
        if let Some(name) = key.as_short_string() {
            return self.get_name(vm, name);
        }
        if let Some(value) = key.as_number().and_then(array_index).and_then(|index| self.try_element(index)) {
            return value;
        }
        self.get_other(vm, key)
    }

    #[inline(never)]
    fn get_other<'a>(&self, vm: &'a Vm, key: Value<'_>) -> Value<'a> {
        match key.as_number().and_then(array_index) {
            Some(index) if index < self.array_capacity() => self.element(vm, index),
            _ => self.find(vm, key).map_or(Value::NIL, Slot::get),
        }
    }

    #[inline(always)]
    pub(crate) fn get_name<'a>(&self, vm: &'a Vm, name: &Str) -> Value<'a> {
        self.find_name(vm, name).map_or(Value::NIL, Slot::get)
    }

    /// The value at a whole-number key, without `__index`.
    #[inline(always)]
    pub fn get_at<'a>(&self, vm: &'a Vm, key: isize) -> Value<'a> {
        self.try_element((key as usize).wrapping_sub(1)).unwrap_or_else(|| self.get_other(vm, (key as f64).into()))
    }

    /// Stores `value` at `key`, without `__newindex`.
    pub fn set(&self, vm: &Vm, key: Value<'_>, value: Value<'_>) -> Result<()> {
        self.check_writable()?;
        match key.tag() {
            tag::SHORT_STRING => {}
            tag::NUMBER => match key.as_number().and_then(array_index) {
                Some(index) if index < MAX_ARRAY => return self.set_element(vm, index, value),
                _ if !key.raw_equals(key) => return Err(operation_error!("table index is NaN")),
                _ => {}
            },
            tag::NIL => return Err(operation_error!("table index is nil")),
            tag::VECTOR if !key.raw_equals(key) => return Err(operation_error!("table index contains NaN")),
            _ => {}
        }
        self.set_keyed(vm, key, value, false)
    }

    /// Stores `value` at a whole-number key, without `__newindex`.
    #[inline(always)]
    pub fn set_at(&self, vm: &Vm, key: isize, value: Value<'_>) -> Result<()> {
        if self.try_set_at(vm, key, value) { Ok(()) } else { self.set_at_slowly(vm, key, value) }
    }

    /// Does `set_at`, if that takes no more than a store.
    #[inline(always)]
    pub fn try_set_at(&self, vm: &Vm, key: isize, value: Value<'_>) -> bool {
        let index = (key as usize).wrapping_sub(1);
        !self.is_frozen() && !self.needs_barrier(vm, value) && self.try_set_element(index, value)
    }

    #[inline(never)]
    fn set_at_slowly(&self, vm: &Vm, key: isize, value: Value<'_>) -> Result<()> {
        self.set(vm, (key as f64).into(), value)
    }

    /// The value at the string key `name`, without `__index`.
    pub fn get_field<'a>(&self, vm: &'a Vm, name: &str) -> Result<Value<'a>> {
        Ok(self.get(vm, vm.string(name)?.into()))
    }

    /// Stores `value` at the string key `name`, without `__newindex`.
    pub fn set_field<'v>(&self, vm: &Vm, name: &str, value: impl Into<Value<'v>>) -> Result<()> {
        self.set_named(vm, vm.string(name)?, value.into())
    }

    /// Like `set`, for a key that a program spells out, so that the table is probably a record.
    pub fn set_named(&self, vm: &Vm, name: &Str, value: Value<'_>) -> Result<()> {
        self.check_writable()?;
        self.set_keyed(vm, name.into(), value, true)
    }

    /// Its metatable, whatever `__metatable` says.
    #[inline(always)]
    pub fn metatable(&self) -> Option<&Table> {
        self.metatable.get().map(Gc::get)
    }

    /// Replaces its metatable, whatever `__metatable` says.
    #[inline]
    pub fn set_metatable(&self, vm: &Vm, metatable: Option<&Table>) -> Result<()> {
        if self.header.has(Table::FROZEN | Table::WATCHED | SCANNED) {
            self.prepare_for_metatable(vm, metatable)?;
        }
        self.metatable.set(metatable.map(Gc::from));
        Ok(())
    }

    #[cold]
    fn prepare_for_metatable(&self, vm: &Vm, metatable: Option<&Table>) -> Result<()> {
        self.check_writable()?;
        self.invalidate(vm);
        metatable.inspect(|metatable| vm.gc.shade(&self.header, &metatable.header));
        Ok(())
    }

    /// Whether it is read-only.
    #[inline(always)]
    pub fn is_frozen(&self) -> bool {
        self.header.has(Table::FROZEN)
    }

    /// Makes it read-only, or writable again.
    pub fn set_frozen(&self, vm: &Vm, frozen: bool) {
        self.invalidate(vm);
        self.header.set(Table::FROZEN, frozen);
    }

    /// Fails if it is read-only.
    #[inline(always)]
    pub fn check_writable(&self) -> Result<()> {
        if self.is_frozen() { Err(Error::READONLY) } else { Ok(()) }
    }

    #[inline(always)]
    pub(crate) fn needs_barrier(&self, vm: &Vm, value: Value<'_>) -> bool {
        vm.gc.needs_barrier(&self.header, value)
    }

    /// Stores `value` in one of this table's slots.
    #[inline(always)]
    pub(crate) fn store(&self, vm: &Vm, slot: &Slot, value: Value<'_>) {
        slot.set(value);
        if self.needs_barrier(vm, value) {
            vm.gc.table_barrier(self, slot, value);
        }
    }

    /// # Safety
    /// The table is dead, and this is the only call.
    pub(crate) unsafe fn finalize(&self, vm: &Vm) {
        let keyed = self.header.has(Table::KEYED_LARGE).then(|| self.keyed_storage()).flatten();
        for storage in [self.array_storage(), keyed].into_iter().flatten() {
            // SAFETY: a dead table uses nothing.
            unsafe { vm.free_storage(&self.header, storage) };
        }
    }
}

/// The array slot that a number stands for, if it is whole. Numbers below 1 give an index past any array.
#[inline(always)]
pub(crate) fn array_index(key: f64) -> Option<usize> {
    let whole = number::to_i32(key);
    // Comparing bits is one branch instead of two. It turns away -0, which is not in any array.
    (f64::from(whole).to_bits() == key.to_bits()).then_some((whole as u32).wrapping_sub(1) as usize)
}

impl Vm {
    /// An empty table.
    #[inline]
    pub fn table(&self) -> Result<&Table> {
        self.table_with_capacity(0, 0)
    }

    /// An empty table with exactly `elements` array slots, and room for about `fields` named fields.
    pub fn table_with_capacity(&self, elements: usize, fields: usize) -> Result<&Table> {
        let inline = if elements <= site::MAX_INLINE_ELEMENTS { elements } else { 0 };
        let layout = Layout::new(fields.min(site::MAX_INLINE_FIELDS), inline, elements == 0, 0);
        // SAFETY: the cell is fresh, and the empty shape needs no room.
        let table = unsafe { Table::create(self.allocate_cell(layout.class)?, layout, self.shapes.empty.get()) };
        if elements > inline {
            table.reallocate_array(self, ArrayKind::Numbers, elements)?;
        }
        Ok(table)
    }
}

#[cfg(target_pointer_width = "64")]
const _: () = assert!(size_of::<Table>() == 48);
