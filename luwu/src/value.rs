//! Any value, in a form that the host can keep.

use luwu_vm::{self as vm, Type, View};

use crate::handle::Handle;
use crate::stack::Stack;
use crate::{AnyUserdata, Buffer, Function, LightUserdata, LuwuString, Result, Table, Thread};

/// A value of any type. `==` compares as `rawequal` does.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// `nil`
    #[default]
    Nil,
    /// `none`, which is falsy but can be stored in a table.
    None,
    /// `true` or `false`
    Boolean(bool),
    /// A `number`.
    Number(f64),
    /// An `integer`, such as `123i`. A whole `number` is not one.
    Integer(i64),
    /// A `vector`.
    Vector(Vector),
    /// A pointer of the host's, which the collector ignores.
    LightUserdata(LightUserdata),
    /// A string.
    String(LuwuString),
    /// A table.
    Table(Table),
    /// A function.
    Function(Function),
    /// A userdata.
    Userdata(AnyUserdata),
    /// A coroutine.
    Thread(Thread),
    /// A buffer.
    Buffer(Buffer),
}

/// A `vector`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vector {
    /// The first component.
    pub x: f32,
    /// The second component.
    pub y: f32,
    /// The third component.
    pub z: f32,
}

impl Vector {
    /// The vector with these components.
    pub const fn new(x: f32, y: f32, z: f32) -> Vector {
        Vector { x, y, z }
    }
}

impl From<[f32; 3]> for Vector {
    fn from([x, y, z]: [f32; 3]) -> Vector {
        Vector { x, y, z }
    }
}

impl From<Vector> for [f32; 3] {
    fn from(Vector { x, y, z }: Vector) -> [f32; 3] {
        [x, y, z]
    }
}

/// Converts to and from the type `integer`. A bare `i64` converts to a `number`, like Rust's other integers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Integer(pub i64);

impl Value {
    /// Whether it is `nil`.
    pub fn is_nil(&self) -> bool {
        matches!(self, Value::Nil)
    }

    /// The name of its type, as `type` gives it.
    pub fn type_name(&self) -> &'static str {
        Type::name(match self {
            Value::Nil => Type::Nil,
            Value::None => Type::None,
            Value::Boolean(_) => Type::Boolean,
            Value::Number(_) => Type::Number,
            Value::Integer(_) => Type::Integer,
            Value::Vector(_) => Type::Vector,
            Value::LightUserdata(_) => Type::LightUserdata,
            Value::String(_) => Type::String,
            Value::Table(_) => Type::Table,
            Value::Function(_) => Type::Function,
            Value::Userdata(_) => Type::Userdata,
            Value::Thread(_) => Type::Thread,
            Value::Buffer(_) => Type::Buffer,
        })
    }

    pub(crate) fn root(raw: vm::Value<'_>, stack: &Stack<'_>) -> Result<Value> {
        let handle = || Handle::new(stack.luwu(), raw);
        Ok(match raw.view() {
            View::Nil => Value::Nil,
            View::None => Value::None,
            View::Boolean(boolean) => Value::Boolean(boolean),
            View::Number(number) => Value::Number(number),
            View::Integer(integer) => Value::Integer(integer),
            View::Vector(vector) => Value::Vector(vector.into()),
            View::LightUserdata(pointer) => Value::LightUserdata(pointer),
            View::String(_) => Value::String(LuwuString(handle()?)),
            View::Table(_) => Value::Table(Table(handle()?)),
            View::Function(_) => Value::Function(Function(handle()?)),
            View::Userdata(_) => Value::Userdata(AnyUserdata(handle()?)),
            View::Thread(_) => Value::Thread(Thread(handle()?)),
            View::Buffer(_) => Value::Buffer(Buffer(handle()?)),
        })
    }

    pub(crate) fn raw<'a>(&self, stack: &'a Stack<'_>) -> Result<vm::Value<'a>> {
        Ok(match self {
            Value::Nil => vm::Value::NIL,
            Value::None => vm::Value::NONE,
            Value::Boolean(boolean) => (*boolean).into(),
            Value::Number(number) => (*number).into(),
            Value::Integer(integer) => (*integer).into(),
            Value::Vector(vector) => <[f32; 3]>::from(*vector).into(),
            Value::LightUserdata(pointer) => (*pointer).into(),
            Value::String(LuwuString(handle))
            | Value::Table(Table(handle))
            | Value::Function(Function(handle))
            | Value::Userdata(AnyUserdata(handle))
            | Value::Thread(Thread(handle))
            | Value::Buffer(Buffer(handle)) => handle.value(stack.luwu())?,
        })
    }
}
