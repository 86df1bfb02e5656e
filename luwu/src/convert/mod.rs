//! Conversions between Rust's values and Luwu's.
//!
//! Each trait has a public method, for other crates to implement by way of [`Value`], and a hidden one that works on
//! the VM's raw values. Each is defined in terms of the other, and this crate implements only the hidden one.

mod builtin;
mod multi;

pub(crate) use builtin::mismatch;
use luwu_vm as vm;
pub(crate) use multi::Values;
pub use multi::{FromLuwuMulti, IntoLuwuMulti, MultiValue, Variadic};

use crate::stack::Stack;
use crate::{Luwu, Result, Value};

/// A type that converts to one value.
///
/// | Rust | Luwu |
/// |---|---|
/// | `bool` | boolean |
/// | `f32`, `f64` and the integers | number; an integer that a number cannot hold exactly is an error |
/// | [`Integer`](crate::Integer), [`Vector`](crate::Vector) | integer, vector |
/// | `&str`, `String`, `Cow<str>` | string |
/// | `Vec`, arrays and slices | a table with the keys from 1 |
/// | `HashMap`, `BTreeMap` | table |
/// | `Option` | `nil`, or the value |
/// | a [`Userdata`](crate::Userdata) | a new userdata |
/// | [`Value`], a handle, or a reference to either | the value itself |
///
/// ```
/// use luwu::{FromLuwu, IntoLuwu, Luwu, Result, Table, Value};
///
/// #[derive(Debug, PartialEq)]
/// struct Size {
///     width: u32,
///     height: u32,
/// }
///
/// impl IntoLuwu for Size {
///     fn into_luwu(self, luwu: &Luwu) -> Result<Value> {
///         luwu.create_table_from([("width", self.width), ("height", self.height)]).map(Value::Table)
///     }
/// }
///
/// impl FromLuwu for Size {
///     fn from_luwu(value: Value, luwu: &Luwu) -> Result<Size> {
///         let table = Table::from_luwu(value, luwu)?;
///         Ok(Size { width: table.get("width")?, height: table.get("height")? })
///     }
/// }
///
/// let luwu = Luwu::new();
/// let turn = luwu.load("local size = ...; return { width = size.height, height = size.width }");
/// assert_eq!(turn.call::<Size>(Size { width: 4, height: 3 })?, Size { width: 3, height: 4 });
/// # Ok::<(), luwu::Error>(())
/// ```
pub trait IntoLuwu: Sized {
    /// Converts it.
    fn into_luwu(self, luwu: &Luwu) -> Result<Value>;

    /// The result is not rooted, so the caller uses it before any of the host's code runs.
    #[doc(hidden)]
    #[inline]
    fn into_raw<'a>(self, stack: &'a Stack<'_>) -> Result<vm::Value<'a>> {
        self.into_luwu(stack.luwu())?.raw(stack)
    }
}

/// A type that one value converts to.
///
/// The types are those of [`IntoLuwu`] that own their data. As in Luau's libraries, a number is taken for a string, and
/// a string that spells one for a number. Rust's integers take a whole number or an `integer` that is in their range.
/// `bool` takes anything, as a condition does. A `String` must be UTF-8.
pub trait FromLuwu: Sized {
    /// Converts `value`.
    fn from_luwu(value: Value, luwu: &Luwu) -> Result<Self>;

    /// `raw` may not be rooted, so this is done with it before any of the host's code runs.
    #[doc(hidden)]
    #[inline]
    fn from_raw(raw: vm::Value<'_>, stack: &Stack<'_>) -> Result<Self> {
        Self::from_luwu(Value::root(raw, stack)?, stack.luwu())
    }
}
