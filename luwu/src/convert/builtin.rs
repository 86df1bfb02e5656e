//! The conversions of Rust's own types, and of handles.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, Hash};

use luwu_vm::{self as vm, Str, Type, View};

use crate::handle::Handle;
use crate::stack::Stack;
use crate::{
    AnyUserdata, Buffer, Error, FromLuwu, Function, Integer, IntoLuwu, LightUserdata, Luwu, LuwuString, Result, Table,
    Thread, Value, Vector,
};

/// Rows of `[generics] Type: |value, stack| raw value;`
macro_rules! into_luwu {
    ($([$($generics:tt)*] $type:ty: |$value:pat_param, $stack:pat_param| $raw:expr;)*) => {$(
        impl<$($generics)*> IntoLuwu for $type {
            fn into_luwu(self, luwu: &Luwu) -> Result<Value> {
                luwu.convert(self)
            }

            #[inline(always)]
            fn into_raw<'a>(self, stack: &'a Stack<'_>) -> Result<vm::Value<'a>> {
                let ($value, $stack) = (self, stack);
                $raw
            }
        }
    )*};
}

/// Rows of `[generics] Type: |raw value, stack| value;`
macro_rules! from_luwu {
    ($([$($generics:tt)*] $type:ty: |$raw:pat_param, $stack:pat_param| $value:expr;)*) => {$(
        impl<$($generics)*> FromLuwu for $type {
            fn from_luwu(value: Value, luwu: &Luwu) -> Result<Self> {
                luwu.convert(value)
            }

            #[inline(always)]
            fn from_raw($raw: vm::Value<'_>, $stack: &Stack<'_>) -> Result<Self> {
                $value
            }
        }
    )*};
}

into_luwu! {
    [] Value: |value, stack| value.raw(stack);
    [] &Value: |value, stack| value.raw(stack);
    [] bool: |boolean, _| Ok(boolean.into());
    [] f64: |number, _| Ok(number.into());
    [] f32: |number, _| Ok(f64::from(number).into());
    [] Integer: |Integer(integer), _| Ok(integer.into());
    [] Vector: |vector, _| Ok(<[f32; 3]>::from(vector).into());
    [] LightUserdata: |pointer, _| Ok(pointer.into());
    [] &str: |text, stack| Ok(stack.check(stack.vm().literal(text.as_bytes()))?.into());
    [] &String: |text, stack| Ok(stack.check(stack.vm().string(text))?.into());
    [] String: |text, stack| (&text).into_raw(stack);
    [] Cow<'_, str>: |text, stack| (*text).into_raw(stack);
    [T: IntoLuwu] Option<T>: |option, stack| option.map_or(Ok(vm::Value::NIL), |value| value.into_raw(stack));
    [T: IntoLuwu] Vec<T>: |values, stack| sequence(values, stack);
    [T: IntoLuwu, const N: usize] [T; N]: |values, stack| sequence(values, stack);
    [T: IntoLuwu + Clone] &[T]: |values, stack| sequence(values.iter().cloned(), stack);
    [K: IntoLuwu, V: IntoLuwu, S] HashMap<K, V, S>: |map, stack| stack.luwu().create_table_from(map)?.into_raw(stack);
    [K: IntoLuwu, V: IntoLuwu] BTreeMap<K, V>: |map, stack| stack.luwu().create_table_from(map)?.into_raw(stack);
}

from_luwu! {
    [] Value: |raw, stack| Value::root(raw, stack);
    [] bool: |raw, _| Ok(raw.is_truthy());
    [] f64: |raw, stack| match raw.as_number() {
        Some(number) => Ok(number),
        None => expect(spelled_number(raw), Type::Number, raw, stack),
    };
    [] f32: |raw, stack| f64::from_raw(raw, stack).map(|number| number as f32);
    [] Integer: |raw, stack| expect(raw.as_integer().map(Integer), Type::Integer, raw, stack);
    [] Vector: |raw, stack| expect(raw.as_vector().map(Vector::from), Type::Vector, raw, stack);
    [] LightUserdata: |raw, stack| match raw.view() {
        View::LightUserdata(pointer) => Ok(pointer),
        _ => Err(mismatch("light userdata", raw, stack)),
    };
    [] LuwuString: |raw, stack| Handle::new(stack.luwu(), text(raw, stack)?.into()).map(LuwuString);
    [] String: |raw, stack| match str::from_utf8(text(raw, stack)?.bytes()) {
        Ok(text) => Ok(text.to_owned()),
        Err(_) => Err(Error::conversion("UTF-8 text", "other bytes")),
    };
    [T: FromLuwu] Option<T>: |raw, stack| if raw.is_nil() { Ok(None) } else { T::from_raw(raw, stack).map(Some) };
    [T: FromLuwu] Vec<T>: |raw, stack| Table::from_raw(raw, stack)?.sequence_values().collect();
    [T: FromLuwu, const N: usize] [T; N]: |raw, stack| {
        let wrong_length = |values: Vec<T>| Error::conversion(format!("{N} elements"), values.len().to_string());
        Vec::from_raw(raw, stack)?.try_into().map_err(wrong_length)
    };
    [K: FromLuwu + Eq + Hash, V: FromLuwu, S: BuildHasher + Default] HashMap<K, V, S>: |raw, stack| {
        Table::from_raw(raw, stack)?.pairs().collect()
    };
    [K: FromLuwu + Ord, V: FromLuwu] BTreeMap<K, V>: |raw, stack| Table::from_raw(raw, stack)?.pairs().collect();
}

macro_rules! handles {
    ($($handle:ident $(: $type:ident)?),*) => {$(
        into_luwu! {
            [] $handle: |handle, stack| handle.0.value(stack.luwu());
            [] &$handle: |handle, stack| handle.0.value(stack.luwu());
        }
        $(from_luwu! {
            [] $handle: |raw, stack| match raw.type_of() {
                Type::$type => Handle::new(stack.luwu(), raw).map($handle),
                _ => Err(mismatch(Type::$type.name(), raw, stack)),
            };
        })?
    )*};
}

handles!(LuwuString, Table: Table, Function: Function, AnyUserdata: Userdata, Thread: Thread, Buffer: Buffer);

macro_rules! integers {
    ($($type:ident)*) => {$(
        into_luwu! {
            [] $type: |integer, _| {
                let number = integer as f64;
                // The wider type is because a cast saturates: the largest `i64` would seem to survive as 2^63.
                if $type::BITS <= 32 || number as i128 == integer as i128 {
                    Ok(number.into())
                } else {
                    Err(Error::conversion("a value that a number holds exactly", integer.to_string()))
                }
            };
        }
        from_luwu! {
            [] $type: |raw, stack| {
                match small_whole_number(raw).and_then(|whole| $type::try_from(whole).ok()) {
                    Some(integer) => Ok(integer),
                    None => whole_number($type::MIN as i64, $type::MAX as u64, raw, stack).map(|whole| whole as $type),
                }
            };
        }
    )*};
}

integers!(i8 u8 i16 u16 i32 u32 i64 u64 isize usize);

fn sequence<'a>(values: impl IntoIterator<Item = impl IntoLuwu>, stack: &'a Stack<'_>) -> Result<vm::Value<'a>> {
    stack.luwu().create_sequence_from(values)?.into_raw(stack)
}

/// Kept out of line, so that converting a plain number makes no call.
#[cold]
fn spelled_number(raw: vm::Value<'_>) -> Option<f64> {
    raw.to_number()
}

#[inline]
fn text<'a>(raw: vm::Value<'a>, stack: &'a Stack<'_>) -> Result<&'a Str> {
    expect(stack.check(stack.vm().coerce_string(raw))?, Type::String, raw, stack)
}

#[inline]
fn expect<T>(converted: Option<T>, expected: Type, raw: vm::Value<'_>, stack: &Stack<'_>) -> Result<T> {
    converted.ok_or_else(|| mismatch(expected.name(), raw, stack))
}

#[cold]
pub(crate) fn mismatch(expected: &str, raw: vm::Value<'_>, stack: &Stack<'_>) -> Error {
    Error::conversion(expected, stack.vm().type_name(raw).to_string())
}

#[inline(always)]
fn small_whole_number(raw: vm::Value<'_>) -> Option<i32> {
    let number = raw.as_number()?;
    Some(vm::number::to_i32(number)).filter(|&whole| f64::from(whole) == number)
}

/// The whole number from `least` to `most` that `raw` is or spells.
#[inline(never)]
fn whole_number(least: i64, most: u64, raw: vm::Value<'_>, stack: &Stack<'_>) -> Result<i128> {
    let whole = match raw.as_integer() {
        Some(integer) => Some(integer.into()),
        None => f64::from_raw(raw, stack).map(|number| Some(number as i128).filter(|&whole| whole as f64 == number))?,
    };
    whole.filter(|whole| (least.into()..=most.into()).contains(whole)).ok_or_else(|| match stack.vm().display(raw) {
        Ok(found) => Error::conversion(format!("whole number from {least} to {most}"), found.to_string()),
        Err(_) => Error::Memory,
    })
}
