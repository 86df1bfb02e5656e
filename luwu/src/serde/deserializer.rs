//! From values to serde's data model.

use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{self, IntoDeserializer, Visitor};

use crate::{Error, Result, Table, Value};

const MAX_DEPTH: usize = 128;

pub(super) struct Deserializer {
    value: Value,
    /// How many tables it is inside.
    depth: usize,
}

impl Deserializer {
    pub fn new(value: Value) -> Deserializer {
        Deserializer { value, depth: 0 }
    }

    /// Makes the deserializers of this table's keys and values.
    fn inner(&self) -> Result<impl Fn(Value) -> Deserializer> {
        match self.depth + 1 {
            depth @ ..=MAX_DEPTH => Ok(move |value| Deserializer { value, depth }),
            _ => Err(Error::runtime(format_args!("tables are nested more than {MAX_DEPTH} deep, or form a cycle"))),
        }
    }

    fn entries(&self, table: &Table) -> Result<Vec<(Deserializer, Deserializer)>> {
        let inner = self.inner()?;
        table.pairs().map(|pair| pair.map(|(key, value)| (inner(key), inner(value)))).collect()
    }
}

/// Whether the keys are those from 1, which a table gives first and in order.
fn is_sequence(entries: &[(Deserializer, Deserializer)]) -> bool {
    entries.iter().zip(1_u32..).all(|((key, _), index)| key.value == Value::Number(index.into()))
}

fn sequence(entries: Vec<(Deserializer, Deserializer)>) -> SeqDeserializer<impl Iterator<Item = Deserializer>, Error> {
    SeqDeserializer::new(entries.into_iter().map(|(_, value)| value))
}

impl IntoDeserializer<'_, Error> for Deserializer {
    type Deserializer = Deserializer;

    fn into_deserializer(self) -> Deserializer {
        self
    }
}

/// Rows of `method(types of its other parameters) => the method that does its work;`
macro_rules! forward {
    ($($method:ident($($parameter:ty),*) => $target:ident;)*) => {$(
        fn $method<V: Visitor<'de>>(self, $(_: $parameter,)* visitor: V) -> Result<V::Value> {
            self.$target(visitor)
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Deserializer {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match &self.value {
            Value::Nil | Value::None => visitor.visit_unit(),
            &Value::Boolean(boolean) => visitor.visit_bool(boolean),
            &Value::Integer(integer) => visitor.visit_i64(integer),
            // serde's integers refuse a float, even a whole one. Comparing bits keeps the sign of zero.
            &Value::Number(number) => match (number as i128, i64::try_from(number as i128)) {
                (whole, _) if (whole as f64).to_bits() != number.to_bits() => visitor.visit_f64(number),
                (_, Ok(whole)) => visitor.visit_i64(whole),
                (whole, Err(_)) => match u64::try_from(whole) {
                    Ok(whole) => visitor.visit_u64(whole),
                    Err(_) => visitor.visit_f64(number),
                },
            },
            &Value::Vector(vector) => {
                SeqDeserializer::new(<[f32; 3]>::from(vector).into_iter()).deserialize_any(visitor)
            }
            Value::String(string) => {
                let bytes = string.as_bytes()?;
                match str::from_utf8(&bytes) {
                    Ok(text) => visitor.visit_str(text),
                    Err(_) => visitor.visit_bytes(&bytes),
                }
            }
            Value::Buffer(buffer) => visitor.visit_byte_buf(buffer.to_vec()?),
            Value::Table(table) => match self.entries(table)? {
                entries if !entries.is_empty() && is_sequence(&entries) => sequence(entries).deserialize_any(visitor),
                entries => MapDeserializer::new(entries.into_iter()).deserialize_any(visitor),
            },
            other => Err(de::Error::invalid_type(de::Unexpected::Other(other.type_name()), &visitor)),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if let Value::Nil | Value::None = self.value { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match &self.value {
            Value::Table(table) if table.is_empty()? => sequence(Vec::new()).deserialize_any(visitor),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let Value::Table(table) = &self.value else { return self.deserialize_any(visitor) };
        MapDeserializer::new(self.entries(table)?.into_iter()).deserialize_any(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        match &self.value {
            Value::String(name) => visitor.visit_enum(name.to_string_lossy()?.into_deserializer()),
            Value::Table(table) => match self.entries(table)? {
                entries if entries.len() == 1 => {
                    visitor.visit_enum(MapAccessDeserializer::new(MapDeserializer::new(entries.into_iter())))
                }
                entries => Err(Error::conversion("a table with one key", format!("{} keys", entries.len()))),
            },
            _ => self.deserialize_any(visitor),
        }
    }

    /// A field that the type does not have may hold anything, such as a function.
    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    forward! {
        deserialize_tuple(usize) => deserialize_seq;
        deserialize_tuple_struct(&str, usize) => deserialize_seq;
        deserialize_struct(&str, &[&str]) => deserialize_map;
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit unit_struct identifier
    }
}
