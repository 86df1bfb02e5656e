//! From serde's data model to values.

use serde::ser::{self, Serialize};

use crate::{Error, IntoLuwu, Luwu, Result, Table, Value};

pub(super) struct Serializer<'a>(pub &'a Luwu);

/// A table that is being filled.
pub(super) struct Compound<'a> {
    luwu: &'a Luwu,
    table: Table,
    /// The variant whose contents it is.
    variant: Option<&'static str>,
    /// A map's key whose value is still to come.
    key: Value,
}

impl<'a> Serializer<'a> {
    fn compound(self, elements: usize, fields: usize, variant: Option<&'static str>) -> Result<Compound<'a>> {
        let table = self.0.create_table_with_capacity(elements, fields)?;
        Ok(Compound { luwu: self.0, table, variant, key: Value::Nil })
    }
}

fn tagged(luwu: &Luwu, variant: &str, contents: Value) -> Result<Value> {
    luwu.create_table_from([(variant, storable(contents))]).map(Value::Table)
}

fn storable(value: Value) -> Value {
    if value.is_nil() { Value::None } else { value }
}

macro_rules! converted {
    ($($method:ident: $type:ty),*) => {$(
        fn $method(self, value: $type) -> Result<Value> {
            value.into_luwu(self.0)
        }
    )*};
}

impl<'a> ser::Serializer for Serializer<'a> {
    type Ok = Value;
    type Error = Error;
    type SerializeSeq = Compound<'a>;
    type SerializeTuple = Compound<'a>;
    type SerializeTupleStruct = Compound<'a>;
    type SerializeTupleVariant = Compound<'a>;
    type SerializeMap = Compound<'a>;
    type SerializeStruct = Compound<'a>;
    type SerializeStructVariant = Compound<'a>;

    converted!(serialize_bool: bool, serialize_f32: f32, serialize_f64: f64, serialize_str: &str);
    converted!(serialize_i8: i8, serialize_i16: i16, serialize_i32: i32);
    converted!(serialize_u8: u8, serialize_u16: u16, serialize_u32: u32);

    fn serialize_i64(self, value: i64) -> Result<Value> {
        Ok(if value as f64 as i128 == i128::from(value) { Value::Number(value as f64) } else { Value::Integer(value) })
    }

    fn serialize_u64(self, value: u64) -> Result<Value> {
        match i64::try_from(value) {
            Ok(value) => self.serialize_i64(value),
            Err(_) => value.into_luwu(self.0),
        }
    }

    fn serialize_char(self, value: char) -> Result<Value> {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<Value> {
        self.0.create_string(bytes).map(Value::String)
    }

    fn serialize_none(self) -> Result<Value> {
        Ok(Value::Nil)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Value> {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result<Value> {
        Ok(Value::Nil)
    }

    fn serialize_unit_struct(self, _: &str) -> Result<Value> {
        Ok(Value::Nil)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Result<Value> {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Result<Value> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: &str, _: u32, name: &str, value: &T) -> Result<Value> {
        tagged(self.0, name, self.0.to_value(value)?)
    }

    fn serialize_seq(self, length: Option<usize>) -> Result<Compound<'a>> {
        self.compound(length.unwrap_or(0), 0, None)
    }

    fn serialize_tuple(self, length: usize) -> Result<Compound<'a>> {
        self.compound(length, 0, None)
    }

    fn serialize_tuple_struct(self, _: &str, length: usize) -> Result<Compound<'a>> {
        self.compound(length, 0, None)
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, variant: &'static str, length: usize) -> Result<Compound<'a>> {
        self.compound(length, 0, Some(variant))
    }

    fn serialize_map(self, length: Option<usize>) -> Result<Compound<'a>> {
        self.compound(0, length.unwrap_or(0), None)
    }

    fn serialize_struct(self, _: &str, length: usize) -> Result<Compound<'a>> {
        self.compound(0, length, None)
    }

    fn serialize_struct_variant(self, _: &str, _: u32, variant: &'static str, length: usize) -> Result<Compound<'a>> {
        self.compound(0, length, Some(variant))
    }
}

impl Compound<'_> {
    fn finish(self) -> Result<Value> {
        match self.variant {
            Some(variant) => tagged(self.luwu, variant, Value::Table(self.table)),
            None => Ok(Value::Table(self.table)),
        }
    }
}

macro_rules! sequences {
    ($($trait:ident: $method:ident),*) => {$(
        impl ser::$trait for Compound<'_> {
            type Ok = Value;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
                self.table.raw_push(storable(self.luwu.to_value(value)?))
            }

            fn end(self) -> Result<Value> {
                self.finish()
            }
        }
    )*};
}

sequences!(SerializeSeq: serialize_element, SerializeTuple: serialize_element);
sequences!(SerializeTupleStruct: serialize_field, SerializeTupleVariant: serialize_field);

macro_rules! records {
    ($($trait:ident),*) => {$(
        impl ser::$trait for Compound<'_> {
            type Ok = Value;
            type Error = Error;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Result<()> {
                self.table.raw_set(name, self.luwu.to_value(value)?)
            }

            fn end(self) -> Result<Value> {
                self.finish()
            }
        }
    )*};
}

records!(SerializeStruct, SerializeStructVariant);

impl ser::SerializeMap for Compound<'_> {
    type Ok = Value;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        self.key = self.luwu.to_value(key)?;
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.table.raw_set(&self.key, storable(self.luwu.to_value(value)?))
    }

    fn end(self) -> Result<Value> {
        self.finish()
    }
}
