//! What the builder knows at one point of the code: what each register holds, and what has been computed or loaded.

use std::collections::HashMap;

use cranelift_codegen::ir::Type;
use cranelift_codegen::ir::types::{F32X4, F64, I8, I64};
use luwu_vm::tier::{Form, Shape, tag};

use crate::ir::{Instruction, Memory, Node, Op};

pub type Map<K, V> = HashMap<K, V, foldhash::fast::FixedState>;

/// The whole numbers that a value can be. They are all exact as doubles, and none is `-0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range(pub i64, pub i64);

impl Range {
    pub const I32: Range = Range(i32::MIN as i64, i32::MAX as i64);
    pub const U32: Range = Range(0, u32::MAX as i64);
    /// A length, or a position in something.
    pub const LENGTH: Range = Range(0, 1 << 30);
    const EXACT: Range = Range(-(1 << 52), 1 << 52);

    /// The range that covers some results, if doubles would have given the same ones.
    pub fn covering(results: &[i128]) -> Option<Range> {
        let range = Range((*results.iter().min()?).try_into().ok()?, (*results.iter().max()?).try_into().ok()?);
        Range::EXACT.contains(range).then_some(range)
    }

    pub fn contains(self, other: Range) -> bool {
        self.0 <= other.0 && other.1 <= self.1
    }

    pub fn union(self, other: Range) -> Range {
        Range(self.0.min(other.0), self.1.max(other.1))
    }

    pub fn only(self) -> Option<i64> {
        (self.0 == self.1).then_some(self.0)
    }
}

/// How a value is represented.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Any,
    Number,
    Whole(Range),
    Boolean,
    Vector,
    /// A tag whose values have nothing in their head but the tag.
    Tagged(u32),
}

impl Kind {
    pub fn join(self, other: Kind) -> Kind {
        match (self, other) {
            (Kind::Whole(a), Kind::Whole(b)) => Kind::Whole(a.union(b)),
            (Kind::Whole(_) | Kind::Number, Kind::Whole(_) | Kind::Number) => Kind::Number,
            _ if self == other => self,
            _ => Kind::Any,
        }
    }

    pub fn types(self) -> &'static [Type] {
        match self {
            Kind::Any => &[I64, I64],
            Kind::Number => &[F64],
            Kind::Boolean => &[I8],
            Kind::Vector => &[F32X4],
            Kind::Whole(_) | Kind::Tagged(_) => &[I64],
        }
    }
}

/// A Luwu value in machine values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Val {
    Boxed {
        tag: Node,
        head: Node,
        payload: Node,
    },
    Number(Node),
    /// A number, as a 64-bit integer.
    Whole(Node, Range),
    Boolean(Node),
    Vector(Node),
    Tagged(u32, Node),
    /// A table or a closure, by its tag, that has not been allocated.
    Virtual(u32, usize),
}

impl Val {
    pub fn kind(self) -> Kind {
        match self {
            Val::Boxed { .. } => Kind::Any,
            Val::Number(_) => Kind::Number,
            Val::Whole(_, range) => Kind::Whole(range),
            Val::Boolean(_) => Kind::Boolean,
            Val::Vector(_) => Kind::Vector,
            Val::Tagged(tag, _) | Val::Virtual(tag, _) => Kind::Tagged(tag),
        }
    }

    pub fn is_number(self) -> bool {
        matches!(self, Val::Number(_) | Val::Whole(..))
    }

    pub fn is_nil(self) -> bool {
        matches!(self, Val::Tagged(tag::NIL, _))
    }

    /// Its tag, if that does not depend on its value.
    pub fn tag(self) -> Option<u32> {
        match self.kind() {
            Kind::Any | Kind::Boolean => None,
            Kind::Number | Kind::Whole(_) => Some(tag::NUMBER),
            Kind::Vector => Some(tag::VECTOR),
            Kind::Tagged(tag) => Some(tag),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Register {
    /// Nothing will read it.
    Dead,
    /// It is in its stack slot only.
    Stored(Kind),
    /// It is in machine values, and if the flag is set in its slot too.
    Held(Val, bool),
}

impl Register {
    pub fn kind(self) -> Option<Kind> {
        match self {
            Register::Dead => None,
            Register::Stored(kind) => Some(kind),
            Register::Held(value, _) => Some(value.kind()),
        }
    }

    pub fn is_saved(self) -> bool {
        !matches!(self, Register::Held(_, false))
    }
}

/// An object whose allocation is put off until something needs its address. It holds no other virtual object.
#[derive(Clone, PartialEq)]
pub struct Virtual {
    pub form: Form,
    /// A table's fields, or a closure's upvalues.
    pub fields: Vec<Val>,
    pub elements: Vec<Val>,
    /// A table's metatable, which may be null, or a closure's environment.
    pub table: Node,
}

impl Virtual {
    pub fn shape(&self) -> Option<Shape> {
        if let Form::Table(_, shape) = self.form { Some(shape) } else { None }
    }

    pub fn value(&self, id: usize) -> Val {
        Val::Virtual(if self.shape().is_some() { tag::TABLE } else { tag::CLOSURE }, id)
    }
}

#[derive(Clone, Default)]
pub struct State {
    /// The registers of the unit's function and of those inlined into it, as they lie in the stack.
    pub registers: Vec<Register>,
    /// The register after an open list, if its length is known. Otherwise the VM has the top.
    pub top: Option<usize>,
    pub virtuals: Map<usize, Virtual>,
    pub known: Map<Instruction, Node>,
    /// The values in the heap that have been loaded or stored, by address.
    pub slots: Map<(Node, i32), (Memory, Val)>,
}

impl State {
    pub fn register(&self, index: usize) -> Register {
        self.registers.get(index).copied().unwrap_or(Register::Dead)
    }

    pub fn set(&mut self, index: usize, register: Register) {
        if index >= self.registers.len() {
            self.registers.resize(index + 1, Register::Dead);
        }
        self.registers[index] = register;
    }

    pub fn forget(&mut self, kinds: Memory) {
        self.known.retain(|instruction, _| !matches!(instruction.op, Op::Load(_, _, kind) if kind & kinds != 0));
        self.slots.retain(|_, (kind, _)| *kind & kinds == 0);
    }

    /// Puts a better representation of a value wherever it is held.
    pub fn replace(&mut self, old: Val, new: Val) {
        let held = self
            .registers
            .iter_mut()
            .filter_map(|register| if let Register::Held(value, _) = register { Some(value) } else { None });
        let inside = self.virtuals.values_mut().flat_map(|table| table.fields.iter_mut().chain(&mut table.elements));
        let loaded = self.slots.values_mut().map(|(_, value)| value);
        held.chain(inside).chain(loaded).filter(|value| **value == old).for_each(|value| *value = new);
    }
}
