//! Metatables and the names of metamethods and types.

use std::cell::Cell;

use crate::heap::Gc;
use crate::{Result, Str, Table, Type, Value, Vm};

/// The longest chain of `__index` or `__newindex` tables.
pub(crate) const MAX_CHAIN: usize = 100;

macro_rules! metamethods {
    ($($variant:ident = $name:literal,)*) => {
        /// A key of a metatable that the VM or the libraries look at.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Metamethod {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        const METAMETHOD_NAMES: &[&str] = &[$($name,)*];
    };
}

metamethods! {
    Index = "__index",
    NewIndex = "__newindex",
    Mode = "__mode",
    Namecall = "__namecall",
    Call = "__call",
    Iter = "__iter",
    Len = "__len",
    Eq = "__eq",
    Add = "__add",
    Sub = "__sub",
    Mul = "__mul",
    Div = "__div",
    FloorDiv = "__idiv",
    Mod = "__mod",
    Pow = "__pow",
    Negate = "__unm",
    Lt = "__lt",
    Le = "__le",
    Concat = "__concat",
    Type = "__type",
    Metatable = "__metatable",
    ToString = "__tostring",
}

impl Metamethod {
    /// Its key.
    pub fn name(self) -> &'static str {
        METAMETHOD_NAMES[self as usize]
    }
}

/// The strings that the VM needs without allocating.
pub(crate) struct Names {
    pub metamethods: [Cell<Gc<Str>>; METAMETHOD_NAMES.len()],
    types: [Cell<Gc<Str>>; Type::NAMES.len()],
    pub out_of_memory: Cell<Gc<Str>>,
    pub handler_failed: Cell<Gc<Str>>,
}

impl Names {
    pub fn new() -> Names {
        Names {
            metamethods: std::array::from_fn(|_| Cell::new(Gc::UNSET)),
            types: std::array::from_fn(|_| Cell::new(Gc::UNSET)),
            out_of_memory: Cell::new(Gc::UNSET),
            handler_failed: Cell::new(Gc::UNSET),
        }
    }

    pub fn create(&self, vm: &Vm) -> Result<()> {
        let texts =
            METAMETHOD_NAMES.iter().chain(&Type::NAMES).chain(&["not enough memory", "error in error handling"]);
        for (name, text) in self.cells().zip(texts) {
            name.set(vm.string(text)?.into());
        }
        for (bit, name) in self.metamethods.iter().enumerate() {
            name.get().metamethod.set(bit as u8 + 1);
            name.get().header.set(Str::IN_CODE, true);
        }
        Ok(())
    }

    fn cells(&self) -> impl Iterator<Item = &Cell<Gc<Str>>> {
        self.metamethods.iter().chain(&self.types).chain([&self.out_of_memory, &self.handler_failed])
    }

    pub fn all(&self) -> impl Iterator<Item = Gc<Str>> {
        self.cells().map(Cell::get)
    }
}

impl Table {
    /// Whether this metatable is sure not to have `metamethod`.
    #[inline(always)]
    pub(crate) fn lacks(&self, metamethod: Metamethod) -> bool {
        self.shape.get().metamethods & 1 << metamethod as u32 == 0
    }

    /// Whether this table is sure not to be subject to `metamethod`.
    #[inline(always)]
    pub(crate) fn is_free_of(&self, metamethod: Metamethod) -> bool {
        self.metatable().is_none_or(|metatable| metatable.lacks(metamethod))
    }

    /// This metatable's `metamethod`.
    #[inline(always)]
    pub fn metamethod<'a>(&self, vm: &'a Vm, metamethod: Metamethod) -> Option<Value<'a>> {
        if self.lacks(metamethod) {
            return None;
        }
        Some(self.get_name(vm, vm.metamethod_name(metamethod))).filter(|value| !value.is_nil())
    }
}

impl Vm {
    /// The metatable of any value, whatever `__metatable` says.
    #[inline(always)]
    pub fn metatable<'a>(&'a self, value: Value<'a>) -> Option<&'a Table> {
        match (value.as_table(), value.as_userdata()) {
            (Some(table), _) => table.metatable(),
            (_, Some(userdata)) => userdata.metatable(),
            _ => self.type_metatable(value.type_of()),
        }
    }

    /// The metatable that all values of a type share. Tables and userdata have their own instead.
    #[inline(always)]
    pub fn type_metatable(&self, of: Type) -> Option<&Table> {
        self.metatables[of as usize].get().map(Gc::get)
    }

    /// Replaces the metatable that all values of a type share.
    pub fn set_type_metatable(&self, of: Type, metatable: Option<&Table>) {
        self.metatables[of as usize].set(metatable.map(Gc::from));
        self.lookups.end_epoch();
    }

    /// A value's `metamethod`.
    #[inline(always)]
    pub fn metamethod<'a>(&'a self, value: Value<'a>, metamethod: Metamethod) -> Option<Value<'a>> {
        self.metatable(value)?.metamethod(self, metamethod)
    }

    /// The key of a metamethod.
    #[inline(always)]
    pub(crate) fn metamethod_name(&self, metamethod: Metamethod) -> &Str {
        self.names.metamethods[metamethod as usize].get().get()
    }

    /// The name of a type, as `type` gives it.
    #[inline(always)]
    pub fn name_of(&self, of: Type) -> &Str {
        self.names.types[of as usize].get().get()
    }

    /// The name of a value's type, as `typeof` and error messages give it. Only the host can change it, by `__type`.
    #[inline(always)]
    pub fn type_name<'a>(&'a self, value: Value<'a>) -> &'a Str {
        if value.tag() == crate::value::tag::POINTER
            && let Some(name) = self.pointer_name((value.head >> 32) as u32)
        {
            return name;
        }
        let own = value
            .as_userdata()
            .filter(|userdata| userdata.tag() != crate::Userdata::PROXY)
            .and_then(|userdata| userdata.metatable());
        let metatable = own.or_else(|| self.type_metatable(value.type_of()));
        let name = metatable.and_then(|metatable| metatable.metamethod(self, Metamethod::Type)?.as_string());
        name.unwrap_or_else(|| self.name_of(value.type_of()))
    }
}
