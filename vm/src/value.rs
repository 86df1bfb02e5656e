//! Values, and the slots that hold them.
//!
//! A value is two 8-byte words: a head, whose low half is the tag, and a payload. A vector's x is the other half of the
//! head, so x, y and z are adjacent. Bits that a type does not use are zero, so most values are equal exactly when their
//! words are.

use std::cell::UnsafeCell;
use std::marker::PhantomData;
use std::ptr;

use crate::function::{Closure, Native};
use crate::heap::{Gc, Header, Kind};
use crate::{Buffer, Function, Str, Table, Thread, Userdata};

/// Value tags. The falsy ones are lowest and the collectable ones highest, so each test is one comparison.
#[allow(missing_docs)]
pub mod tag {
    pub const NIL: u32 = 0;
    pub const NONE: u32 = 1;
    pub const FALSE: u32 = 2;
    pub const TRUE: u32 = 3;
    pub const NUMBER: u32 = 4;
    pub const INTEGER: u32 = 5;
    pub const VECTOR: u32 = 6;
    pub const POINTER: u32 = 7;
    pub const SHORT_STRING: u32 = 8;
    pub const LONG_STRING: u32 = 9;
    pub const TABLE: u32 = 10;
    pub const CLOSURE: u32 = 11;
    pub const NATIVE: u32 = 12;
    pub const USERDATA: u32 = 13;
    pub const THREAD: u32 = 14;
    pub const BUFFER: u32 = 15;
    /// A variable captured by reference. It appears only among a closure's upvalues.
    pub const CELL: u32 = 16;
}

/// The type of a value, as `type` reports it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Type {
    Nil,
    None,
    Boolean,
    Number,
    Integer,
    Vector,
    LightUserdata,
    String,
    Table,
    Function,
    Userdata,
    Thread,
    Buffer,
}

impl Type {
    pub(crate) const NAMES: [&str; 13] = [
        "nil", "none", "boolean", "number", "integer", "vector", "userdata", "string", "table", "function", "userdata",
        "thread", "buffer",
    ];

    /// The name that scripts know it by.
    pub const fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

/// A host pointer that the collector ignores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LightUserdata {
    /// The pointer's address.
    pub address: usize,
    /// A number by which the host tells kinds of pointer apart.
    pub tag: u32,
}

/// Any Luwu value. It borrows the VM, so it cannot outlive a safepoint.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Value<'a> {
    pub(crate) head: u64,
    pub(crate) payload: u64,
    borrow: PhantomData<&'a Header>,
}

/// A value taken apart, for `match`.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum View<'a> {
    Nil,
    None,
    Boolean(bool),
    Number(f64),
    Integer(i64),
    Vector([f32; 3]),
    LightUserdata(LightUserdata),
    String(&'a Str),
    Table(&'a Table),
    Function(&'a Function),
    Userdata(&'a Userdata),
    Thread(&'a Thread),
    Buffer(&'a Buffer),
}

macro_rules! object_accessors {
    ($($(#[$doc:meta])* $visibility:vis $name:ident: $type:ty = $tags:pat,)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        $visibility fn $name(self) -> Option<&'a $type> {
            match self.tag() {
                // SAFETY: these tags are only ever paired with a pointer to an object of this type.
                $tags => unsafe {
                    // As a conditional move, this would have callers test the payload for null as well as the tag.
                    crate::keep_branch();
                    Some(self.object_unchecked())
                },
                _ => None,
            }
        }
    )*};
}

impl<'a> Value<'a> {
    /// `nil`
    pub const NIL: Self = Self::tagged(tag::NIL, 0);
    /// `none`
    pub const NONE: Self = Self::tagged(tag::NONE, 0);

    #[inline(always)]
    pub(crate) const fn from_words(payload: u64, head: u64) -> Self {
        Value { head, payload, borrow: PhantomData }
    }

    #[inline(always)]
    pub(crate) const fn tagged(tag: u32, payload: u64) -> Self {
        Self::from_words(payload, tag as u64)
    }

    #[inline(always)]
    pub(crate) fn object<T>(tag: u32, object: &T) -> Self {
        Self::tagged(tag, ptr::from_ref(object).expose_provenance() as u64)
    }

    #[inline(always)]
    pub(crate) const fn tag(self) -> u32 {
        self.head as u32
    }

    /// Forgets the borrow. The caller stores the value where the collector finds it, or drops it before a safepoint.
    #[inline(always)]
    pub(crate) const fn erase<'b>(self) -> Value<'b> {
        Value::from_words(self.payload, self.head)
    }

    /// # Safety
    /// The value points to a `T`.
    #[inline(always)]
    pub(crate) unsafe fn object_unchecked<T>(self) -> &'a T {
        // SAFETY: the caller vouches for the type, and no collection can happen during `'a`.
        unsafe {
            std::hint::assert_unchecked(self.payload as usize != 0);
            &*ptr::with_exposed_provenance(self.payload as usize)
        }
    }

    /// Whether it is `nil`.
    #[inline(always)]
    pub const fn is_nil(self) -> bool {
        self.tag() == tag::NIL
    }

    /// Whether it is anything but `nil`, `none` and `false`.
    #[inline(always)]
    pub const fn is_truthy(self) -> bool {
        self.tag() > tag::FALSE
    }

    /// Its type.
    #[inline]
    pub const fn type_of(self) -> Type {
        match self.tag() {
            tag::NONE => Type::None,
            tag::FALSE | tag::TRUE => Type::Boolean,
            tag::NUMBER => Type::Number,
            tag::INTEGER => Type::Integer,
            tag::VECTOR => Type::Vector,
            tag::POINTER => Type::LightUserdata,
            tag::SHORT_STRING | tag::LONG_STRING => Type::String,
            tag::TABLE => Type::Table,
            tag::CLOSURE | tag::NATIVE => Type::Function,
            tag::USERDATA => Type::Userdata,
            tag::THREAD => Type::Thread,
            tag::BUFFER => Type::Buffer,
            _ => Type::Nil,
        }
    }

    /// The boolean, if it is one.
    #[inline(always)]
    pub fn as_boolean(self) -> Option<bool> {
        matches!(self.tag(), tag::FALSE | tag::TRUE).then_some(self.tag() == tag::TRUE)
    }

    /// The number, if it is one.
    #[inline(always)]
    pub fn as_number(self) -> Option<f64> {
        (self.tag() == tag::NUMBER).then_some(f64::from_bits(self.payload))
    }

    /// The number, if it is one or is a string that spells one.
    #[inline]
    pub fn to_number(self) -> Option<f64> {
        self.as_number().or_else(|| crate::number::parse(self.as_string()?.bytes()))
    }

    /// The integer, if it is one.
    #[inline(always)]
    pub fn as_integer(self) -> Option<i64> {
        (self.tag() == tag::INTEGER).then_some(self.payload as i64)
    }

    /// The vector, if it is one.
    #[inline(always)]
    pub fn as_vector(self) -> Option<[f32; 3]> {
        (self.tag() == tag::VECTOR).then_some(self.components())
    }

    #[inline(always)]
    fn components(self) -> [f32; 3] {
        [
            f32::from_bits((self.head >> 32) as u32),
            f32::from_bits(self.payload as u32),
            f32::from_bits((self.payload >> 32) as u32),
        ]
    }

    object_accessors! {
        /// The string, if it is one.
        pub as_string: Str = tag::SHORT_STRING | tag::LONG_STRING,
        /// The table, if it is one.
        pub as_table: Table = tag::TABLE,
        /// The function, if it is one.
        pub as_function: Function = tag::CLOSURE | tag::NATIVE,
        /// The userdata, if it is one.
        pub as_userdata: Userdata = tag::USERDATA,
        /// The thread, if it is one.
        pub as_thread: Thread = tag::THREAD,
        /// The buffer, if it is one.
        pub as_buffer: Buffer = tag::BUFFER,
        pub(crate) as_short_string: Str = tag::SHORT_STRING,
        pub(crate) as_closure: Closure = tag::CLOSURE,
        pub(crate) as_native: Native = tag::NATIVE,
        pub(crate) as_object: Header = tag::SHORT_STRING..,
    }

    /// Takes it apart.
    #[inline]
    pub fn view(self) -> View<'a> {
        // SAFETY: each arm names the type of object that its tags stand for.
        unsafe {
            match self.type_of() {
                Type::Nil => View::Nil,
                Type::None => View::None,
                Type::Boolean => View::Boolean(self.is_truthy()),
                Type::Number => View::Number(f64::from_bits(self.payload)),
                Type::Integer => View::Integer(self.payload as i64),
                Type::Vector => View::Vector(self.components()),
                Type::LightUserdata => {
                    View::LightUserdata(LightUserdata { address: self.payload as usize, tag: (self.head >> 32) as u32 })
                }
                Type::String => View::String(self.object_unchecked()),
                Type::Table => View::Table(self.object_unchecked()),
                Type::Function => View::Function(self.object_unchecked()),
                Type::Userdata => View::Userdata(self.object_unchecked()),
                Type::Thread => View::Thread(self.object_unchecked()),
                Type::Buffer => View::Buffer(self.object_unchecked()),
            }
        }
    }

    /// Whether both words match. That is equality, unless either value is a number, a vector or a long string.
    #[inline(always)]
    pub(crate) const fn is_identical(self, other: Value<'_>) -> bool {
        self.payload == other.payload && self.head == other.head
    }

    /// Equality without `__eq`.
    #[inline]
    pub fn raw_equals(self, other: Value<'_>) -> bool {
        if self.tag() != other.tag() {
            return false;
        }
        match self.tag() {
            tag::NUMBER => f64::from_bits(self.payload) == f64::from_bits(other.payload),
            tag::VECTOR => self.components() == other.components(),
            tag::LONG_STRING => {
                self.payload == other.payload || self.as_string().map(Str::bytes) == other.as_string().map(Str::bytes)
            }
            _ => self.is_identical(other),
        }
    }
}

macro_rules! conversions {
    ($($name:ident: $type:ty => $value:expr,)*) => {$(
        impl<'a> From<$type> for Value<'a> {
            #[inline(always)]
            fn from($name: $type) -> Self {
                $value
            }
        }
    )*};
}

conversions! {
    boolean: bool => Value::tagged(tag::FALSE + u32::from(boolean), 0),
    number: f64 => Value::tagged(tag::NUMBER, number.to_bits()),
    number: i32 => f64::from(number).into(),
    number: u32 => f64::from(number).into(),
    // A count is far below 2^63, and the signed conversion is one instruction.
    count: usize => (count as i64 as f64).into(),
    integer: i64 => Value::tagged(tag::INTEGER, integer as u64),
    vector: [f32; 3] => Value::from_words(
        u64::from(vector[1].to_bits()) | u64::from(vector[2].to_bits()) << 32,
        u64::from(tag::VECTOR) | u64::from(vector[0].to_bits()) << 32,
    ),
    pointer: LightUserdata => {
        Value::from_words(pointer.address as u64, u64::from(tag::POINTER) | u64::from(pointer.tag) << 32)
    },
    string: &'a Str => Value::object(tag::SHORT_STRING + u32::from(!string.is_short()), string),
    table: &'a Table => Value::object(tag::TABLE, table),
    function: &'a Function => {
        Value::object(if function.header.kind() == Kind::Closure { tag::CLOSURE } else { tag::NATIVE }, function)
    },
    closure: &'a Closure => Value::object(tag::CLOSURE, closure),
    userdata: &'a Userdata => Value::object(tag::USERDATA, userdata),
    thread: &'a Thread => Value::object(tag::THREAD, thread),
    buffer: &'a Buffer => Value::object(tag::BUFFER, buffer),
    string: Gc<Str> => string.get().into(),
}

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    #[inline(always)]
    fn from(value: Option<T>) -> Self {
        value.map_or(Value::NIL, Into::into)
    }
}

/// A place that holds a value. It has no write barrier: that is its owner's job.
#[repr(transparent)]
pub(crate) struct Slot(UnsafeCell<Value<'static>>);

impl Slot {
    #[inline(always)]
    pub(crate) const fn new(value: Value<'_>) -> Slot {
        Slot(UnsafeCell::new(value.erase()))
    }

    #[inline(always)]
    pub(crate) fn get<'a>(&self) -> Value<'a> {
        // SAFETY: a slot belongs to one thread and never lends out a reference to its contents.
        unsafe { *self.0.get() }
    }

    #[inline(always)]
    pub(crate) fn set(&self, value: Value<'_>) {
        // SAFETY: as in `get`. The writes are volatile so that a copy stays two 8-byte moves: a 16-byte load that
        // follows two smaller stores stalls.
        unsafe {
            (&raw mut (*self.0.get()).payload).write_volatile(value.payload);
            (&raw mut (*self.0.get()).head).write_volatile(value.head);
        }
    }

    /// Like `set`, in a long copy, which the compiler may do with wider moves.
    #[inline(always)]
    pub(crate) fn set_in_bulk(&self, value: Value<'_>) {
        // SAFETY: as in `get`.
        unsafe { self.0.get().write(value.erase()) };
    }
}

const _: () = assert!(size_of::<Value>() == 16 && cfg!(target_endian = "little"));
