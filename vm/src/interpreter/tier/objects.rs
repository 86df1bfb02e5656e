//! How a compiler refers to things in the heap: by addresses, which it never follows, and by copies of what it needs.

use std::mem::offset_of;
use std::ptr;

use super::layout;
use crate::heap::{Heap, Kind, SizeClass};
use crate::prototype::Prototype;
use crate::table::Layout;
use crate::{Builtin, Str, Table, Value, Vm};

pub(super) fn address<T>(object: &T) -> u64 {
    ptr::from_ref(object).expose_provenance() as u64
}

/// The object at an address.
///
/// # Safety
/// The address is a `T`'s, which stays alive for `'a`.
pub(super) unsafe fn follow<'a, T>(address: u64) -> &'a T {
    // SAFETY: the caller vouches for it.
    unsafe { &*ptr::with_exposed_provenance(address as usize) }
}

/// A short string that names a field or a global.
#[derive(Clone, Copy)]
pub struct Name {
    /// The string's address.
    pub address: u64,
    /// The string's hash.
    pub hash: u32,
    /// Whether it is a metamethod's.
    pub is_metamethod: bool,
    /// The axis of a vector that it stands for.
    pub component: Option<u8>,
}

impl Name {
    pub(super) fn of(name: &Str) -> Name {
        Name {
            address: address(name),
            hash: name.short_hash(),
            is_metamethod: name.metamethod.get() != 0,
            component: crate::interpreter::fields::component(name).map(|axis| axis as u8),
        }
    }
}

/// A value. If it is an object, something keeps it alive for as long as the unit.
#[derive(Clone, Copy)]
pub struct Literal {
    /// Its first word, whose low half is its tag.
    pub head: u64,
    /// Its second.
    pub payload: u64,
    /// The same, if it is a short string.
    pub name: Option<Name>,
    /// Its definition, if it is a native function.
    pub builtin: Option<&'static Builtin>,
}

impl Literal {
    pub(super) fn of(value: Value<'_>) -> Literal {
        let (name, builtin) = (value.as_short_string().map(Name::of), value.as_native().map(|native| native.builtin));
        Literal { head: value.head, payload: value.payload, name, builtin }
    }
}

/// The address of a shape.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Shape(pub u64);

/// What a call needs to know of a script function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Target {
    /// The address of its prototype.
    pub address: u64,
    /// How many named parameters it has.
    pub parameters: u8,
}

impl Target {
    pub(super) fn of(prototype: &Prototype) -> Target {
        Target { address: address(prototype), parameters: prototype.parameters }
    }
}

/// How a new table's cell is laid out.
#[derive(Clone, Copy, PartialEq)]
pub struct TableLayout(pub(super) Layout);

impl TableLayout {
    fn is_spare(self) -> bool {
        self.0.flags != 0
    }

    /// With room for at least this many fields.
    pub fn with_fields(self, count: usize) -> TableLayout {
        TableLayout(Layout::new(count.max(self.0.fields.into()), self.0.elements.into(), self.is_spare(), self.0.site))
    }

    /// With an array of exactly the `count` items of a constructor, if those fill it and fit in the cell.
    pub fn with_list(self, count: usize) -> Option<TableLayout> {
        let listed = if count == 0 { self.0 } else { Layout::new(self.0.fields.into(), count, false, self.0.site) };
        let fills = self.is_spare() || count >= self.0.elements.into();
        (fills && count <= listed.elements.into()).then_some(TableLayout(listed))
    }

    /// Its size of cell.
    pub fn cell(self) -> HeapCell {
        HeapCell(self.0.class)
    }

    /// Where its array starts.
    pub fn array_offset(self) -> i32 {
        layout::TABLE_SIZE + i32::from(self.0.fields) * layout::VALUE
    }

    /// The first word of a new table whose array is of this kind.
    pub fn first_word(self, array_kind: u64) -> u64 {
        let parts = [
            (layout::KIND, Kind::Table as u64),
            (layout::FLAGS, self.0.flags.into()),
            (offset_of!(Table, history) as i32, self.0.site.into()),
            (layout::TABLE_ARRAY_KIND, array_kind),
            (layout::TABLE_FIELD_CAPACITY, self.0.fields.into()),
        ];
        parts.into_iter().map(|(offset, bits)| bits << (offset * 8)).sum()
    }

    /// The word of a new table that has its array's length and capacity.
    pub fn lengths(self, length: usize) -> u64 {
        length as u64 | u64::from(self.0.elements) << 32
    }
}

/// A size of cell, whose run machine code allocates from.
#[derive(Clone, Copy)]
pub struct HeapCell(SizeClass);

impl HeapCell {
    /// The cell of a closure with this many upvalues, and that closure's first word.
    pub fn for_closure(upvalues: usize) -> Option<(HeapCell, u64)> {
        let class = SizeClass::of(layout::CLOSURE_UPVALUES as usize + upvalues * size_of::<Value>())?;
        Some((HeapCell(class), Kind::Closure as u64 | (upvalues as u64) << 32))
    }

    /// Its size in bytes.
    pub fn size(self) -> u64 {
        self.0.size.into()
    }

    /// Where in the VM the address of the next free cell is.
    pub fn next_offset(self) -> i32 {
        (offset_of!(Vm, heap) + Heap::run_offset(self.0)) as i32
    }

    /// Where in the VM the end of the run is.
    pub fn end_offset(self) -> i32 {
        self.next_offset() + size_of::<usize>() as i32
    }
}
