//! The chunk's strings and each function's constants, without duplicates.

use hashbrown::HashMap;
use luwu_bytecode::{Constant, Op, Source, StringId};
use luwu_fflags::Flag;

use super::{Generator, Register};
use crate::analysis::Value;
use crate::ast::{Strings, Symbol};

/// Those of the file's strings that the code refers to.
#[derive(Default)]
pub(super) struct StringPool {
    /// By symbol.
    ids: Vec<Option<StringId>>,
    strings: Vec<Box<[u8]>>,
}

impl StringPool {
    pub fn id(&mut self, strings: &Strings, symbol: Symbol) -> StringId {
        if symbol.index() >= self.ids.len() {
            self.ids.resize(strings.count(), None);
        }
        *self.ids[symbol.index()].get_or_insert_with(|| {
            self.strings.push(strings[symbol].into());
            self.strings.len() as StringId - 1
        })
    }

    pub fn into_strings(self) -> Vec<Box<[u8]>> {
        self.strings
    }
}

#[derive(Default)]
pub(super) struct ConstantPool {
    indices: HashMap<Bits, u32>,
    constants: Vec<Constant>,
}

/// A value's type and representation. Unlike `==`, it tells 0 from -0 and finds a NaN again.
type Bits = (u64, u64);

fn bits(value: Value) -> Bits {
    match value {
        Value::Nil => (0, 0),
        Value::Boolean(boolean) => (1, boolean.into()),
        Value::Number(number) => (2, number.to_bits()),
        Value::Integer(integer) => (3, integer.cast_unsigned()),
        Value::String(symbol) => (4, symbol.index() as u64),
        Value::Vector(vector) => {
            let [x, y, z] = vector.map(|component| u64::from(component.to_bits()));
            (5 | x << 32, y | z << 32)
        }
    }
}

impl ConstantPool {
    /// Clearing takes time in proportion to capacity, which one huge function must not cost all that follow.
    const KEPT_CAPACITY: usize = 256;

    /// Returns the constants and leaves the pool empty.
    pub fn finish(&mut self) -> Vec<Constant> {
        let constants = self.constants.clone();
        self.constants.clear();
        self.indices.clear();
        self.indices.shrink_to(Self::KEPT_CAPACITY);
        constants
    }
}

impl Generator<'_, '_> {
    pub(super) fn string_id(&mut self, symbol: Symbol) -> StringId {
        self.unit.string_pool.id(&self.unit.strings, symbol)
    }

    /// A value as the chunk stores it.
    pub(super) fn stored(&mut self, value: Value) -> Constant {
        match value {
            Value::Nil => Constant::Nil,
            Value::Boolean(boolean) => Constant::Boolean(boolean),
            Value::Number(number) => Constant::Number(number),
            Value::Vector(vector) => Constant::Vector(vector),
            Value::String(symbol) => Constant::String(self.string_id(symbol)),
            Value::Integer(integer) => {
                // With the flag off it came from the host, not from a literal.
                if self.unit.options.flags.is_on(Flag::LuauIntegerType2) {
                    self.unit.require(Flag::LuauIntegerType2);
                }
                Constant::Integer(integer)
            }
        }
    }

    pub(super) fn constant_index(&mut self, value: Value) -> u32 {
        let next = self.constants.constants.len() as u32;
        let index = *self.constants.indices.entry(bits(value)).or_insert(next);
        if index == next {
            let constant = self.stored(value);
            self.constants.constants.push(constant);
        }
        index
    }

    pub(super) fn constant_source(&mut self, value: Value) -> Source {
        Source::Constant(self.constant_index(value))
    }

    /// The operand for the name of a global, a field or a method.
    pub(super) fn name(&mut self, name: Symbol) -> u32 {
        self.constant_index(Value::String(name))
    }

    pub(super) fn load(&mut self, register: Register, value: Value) {
        let index = self.constant_index(value);
        self.code.emit(Op::Load, register, index, 0);
    }
}
