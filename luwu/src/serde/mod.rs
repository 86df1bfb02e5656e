//! Conversions of any type that implements serde's traits, behind the feature `serde`.

mod deserializer;
mod serializer;

use std::fmt::Display;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Luwu, Result, Value};

impl Luwu {
    /// Converts `value` by its `Serialize`. This needs the feature `serde`.
    ///
    /// | serde | Luwu |
    /// |---|---|
    /// | an integer | a number, or an `integer` if no number holds it exactly |
    /// | text, a `char`, bytes | string |
    /// | `None`, a unit | `nil`, but `none` in a sequence or a map, where `nil` would lose the entry |
    /// | a sequence, a tuple, a map, a struct | table |
    /// | a variant | its name, or `{ Name = contents }` if it has any |
    ///
    /// ```
    /// #[derive(serde::Serialize, serde::Deserialize, Debug, PartialEq)]
    /// struct Level {
    ///     name: String,
    ///     doors: Vec<u8>,
    /// }
    ///
    /// # let luwu = luwu::Luwu::new();
    /// let level = luwu.to_value(&Level { name: "Cave".into(), doors: vec![1] })?;
    /// let edited = luwu.load("local level = ...; table.insert(level.doors, 4); return level").call(level)?;
    /// assert_eq!(luwu.from_value::<Level>(edited)?, Level { name: "Cave".into(), doors: vec![1, 4] });
    /// # Ok::<(), luwu::Error>(())
    /// ```
    pub fn to_value(&self, value: &(impl Serialize + ?Sized)) -> Result<Value> {
        value.serialize(serializer::Serializer(self))
    }

    /// The reverse of [`to_value`](Luwu::to_value). It also takes a vector for three numbers and a buffer for bytes.
    ///
    /// Metamethods are ignored. Where the type does not say which it wants, a table is a sequence if its keys are
    /// exactly 1 to some `n` above 0, and otherwise a map. Tables nest at most 128 deep, so a cycle is an error.
    pub fn from_value<T: DeserializeOwned>(&self, value: Value) -> Result<T> {
        T::deserialize(deserializer::Deserializer::new(value))
    }
}

impl serde::ser::Error for Error {
    fn custom<T: Display>(message: T) -> Error {
        Error::runtime(message)
    }
}

impl serde::de::Error for Error {
    fn custom<T: Display>(message: T) -> Error {
        Error::runtime(message)
    }

    fn invalid_type(found: serde::de::Unexpected<'_>, expected: &dyn serde::de::Expected) -> Error {
        Error::conversion(expected.to_string(), found.to_string())
    }
}
