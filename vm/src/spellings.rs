//! Caches for the names that a host spells out, which do for its code what an instruction's cache does for a script.
//!
//! They keep nothing alive, and are emptied whenever a sweep starts.

use std::cell::Cell;

use crate::heap::Gc;
use crate::table::Shape;
use crate::{Result, Str, Table, Value, Vm};

const ENTRIES: usize = 256;

pub(crate) struct Spellings {
    /// The short string that was last made from text at an address.
    names: [Cell<Option<Gc<Str>>>; ENTRIES],
    /// The shape that a table last moved to, by the one before and the name that was added.
    shapes: [Cell<Option<Gc<Shape>>>; ENTRIES],
}

impl Spellings {
    pub fn new() -> Spellings {
        Spellings { names: [const { Cell::new(None) }; ENTRIES], shapes: [const { Cell::new(None) }; ENTRIES] }
    }

    pub fn clear(&self) {
        self.names.iter().for_each(|name| name.set(None));
        self.shapes.iter().for_each(|shape| shape.set(None));
    }

    #[inline(always)]
    fn name(&self, text: *const u8) -> &Cell<Option<Gc<Str>>> {
        &self.names[(text.addr() ^ (text.addr() / ENTRIES)) % ENTRIES]
    }

    #[inline(always)]
    fn shape(&self, before: Gc<Shape>, name: &Str) -> &Cell<Option<Gc<Shape>>> {
        &self.shapes[(before.address() >> 4 ^ name.short_hash() as usize) % ENTRIES]
    }
}

impl Vm {
    /// The string that [`spell`](Vm::spell) last made from text at or near this address. The caller compares them.
    #[inline(always)]
    pub fn last_spelled(&self, text: *const u8) -> Option<&Str> {
        self.spellings.name(text).get().map(Gc::get)
    }

    /// Like [`string`](Vm::string), and remembers where the text was.
    #[inline(never)]
    pub fn spell(&self, text: &[u8]) -> Result<&Str> {
        let string = self.string(text)?;
        self.spellings.name(text.as_ptr()).set(string.is_short().then(|| string.into()));
        Ok(string)
    }

    /// Like [`string`](Vm::string), and faster for text that is often the same at the same address, as a literal is.
    /// Such text counts as a name that code mentions.
    #[inline(always)]
    pub fn literal(&self, text: &[u8]) -> Result<&Str> {
        match self.last_spelled(text.as_ptr()) {
            Some(string) if text == string.bytes() => {
                string.header.set(Str::IN_CODE, true);
                Ok(string)
            }
            _ => self.spell(text),
        }
    }
}

impl Table {
    /// Does [`set`](Table::set), or if `is_spelled_out`, [`set_named`](Table::set_named), for a host that builds many
    /// tables alike.
    #[inline(always)]
    pub fn set_member(&self, vm: &Vm, key: Value<'_>, value: Value<'_>, is_spelled_out: bool) -> Result<()> {
        let Some(name) = key.as_short_string() else { return self.set(vm, key, value) };
        let entry = vm.spellings.shape(self.shape.get(), name);
        match entry.get() {
            Some(shape)
                if shape.parent == Some(self.shape.get())
                    && shape.names().last() == Some(&name.into())
                    && !self.header.has(Table::FROZEN | Table::WATCHED)
                    && !value.is_nil() =>
            {
                self.add_field(vm, &shape, value)
            }
            _ => self.set_new_member(vm, name, value, is_spelled_out),
        }
    }

    #[inline(never)]
    fn set_new_member(&self, vm: &Vm, name: &Str, value: Value<'_>, is_spelled_out: bool) -> Result<()> {
        let before = self.shape.get();
        if is_spelled_out { self.set_named(vm, name, value) } else { self.set(vm, name.into(), value) }?;
        if self.shape.get().parent == Some(before) {
            vm.spellings.shape(before, name).set(Some(self.shape.get()));
        }
        Ok(())
    }
}
