//! Conversions of all of a call's arguments or results.

use std::ops::{Deref, DerefMut};

use luwu_vm as vm;

use crate::stack::Stack;
use crate::{Error, FromLuwu, IntoLuwu, Luwu, Result, Value};

/// A type that converts to any number of values: `()` for none, an [`IntoLuwu`] for one, a [`Variadic`], or a tuple
/// whose last member may itself be several.
pub trait IntoLuwuMulti: Sized {
    /// Converts it.
    fn into_luwu_multi(self, luwu: &Luwu) -> Result<MultiValue>;

    #[doc(hidden)]
    #[inline]
    fn push_all(self, stack: &Stack<'_>) -> Result<()> {
        self.into_luwu_multi(stack.luwu())?.push_all(stack)
    }
}

/// A type that any number of values convert to: `()`, a [`FromLuwu`], a [`Variadic`], or a tuple whose last member may
/// take the rest. Missing values are `nil`, and extra ones are dropped.
pub trait FromLuwuMulti: Sized {
    /// Converts `values`.
    fn from_luwu_multi(values: MultiValue, luwu: &Luwu) -> Result<Self>;

    #[doc(hidden)]
    #[inline]
    fn read_all(values: Values<'_>) -> Result<Self> {
        let luwu = values.stack.luwu();
        Self::from_luwu_multi(MultiValue::read_all(values)?, luwu)
    }
}

/// Any number of values of one type, as `...` holds them. A `Vec` would be one table.
///
/// ```
/// use luwu::{Luwu, Variadic};
///
/// let luwu = Luwu::new();
/// let scale = luwu.create_function(|_, (factor, values): (f64, Variadic<f64>)| {
///     Ok(values.iter().map(|value| value * factor).collect::<Variadic<_>>())
/// })?;
/// assert_eq!(scale.call::<(f64, f64)>((2, 3, 4))?, (6.0, 8.0));
/// # Ok::<(), luwu::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variadic<T>(pub Vec<T>);

/// Any number of values of any type.
pub type MultiValue = Variadic<Value>;

impl<T> Variadic<T> {
    /// No values.
    pub const fn new() -> Variadic<T> {
        Variadic(Vec::new())
    }
}

impl<T> Default for Variadic<T> {
    fn default() -> Variadic<T> {
        Variadic::new()
    }
}

impl<T> Deref for Variadic<T> {
    type Target = Vec<T>;

    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<T> DerefMut for Variadic<T> {
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}

impl<T> FromIterator<T> for Variadic<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Variadic<T> {
        Variadic(values.into_iter().collect())
    }
}

impl<T> IntoIterator for Variadic<T> {
    type Item = T;
    type IntoIter = std::vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

/// The values on the stack that are yet to be converted. They run from `next` to the top of the frame.
pub struct Values<'a> {
    stack: &'a Stack<'a>,
    next: usize,
    are_arguments: bool,
}

impl<'a> Values<'a> {
    /// The running callback's arguments. `stack` is the first that it opened, and is still empty.
    #[inline]
    pub(crate) fn arguments(stack: &'a Stack<'a>) -> Values<'a> {
        Values { stack, next: 0, are_arguments: true }
    }

    /// The values of `stack` from `first` on.
    #[inline]
    pub(crate) fn results(stack: &'a Stack<'a>, first: usize) -> Values<'a> {
        Values { stack, next: stack.base() + first, are_arguments: false }
    }

    #[inline]
    fn remaining(&self) -> usize {
        self.stack.frame().len().saturating_sub(self.next)
    }

    #[inline(always)]
    fn take<T: FromLuwu>(&mut self) -> Result<T> {
        self.take_with(T::from_raw)
    }

    #[inline(always)]
    pub(crate) fn take_with<T>(&mut self, convert: impl FnOnce(vm::Value<'a>, &Stack<'_>) -> Result<T>) -> Result<T> {
        let raw = self.stack.frame().get(self.next);
        self.next += 1;
        match convert(raw, self.stack) {
            Ok(value) => Ok(value),
            // By value, so that the cursor can stay in registers.
            Err(error) => Err(Values { ..*self }.blame(error)),
        }
    }

    /// Words the failure of an argument's conversion as a library function would.
    #[cold]
    fn blame(self, error: Error) -> Error {
        let (Error::Conversion(cause), true) = (&error, self.are_arguments) else { return error };
        let (vm, number) = (self.stack.vm(), self.next);
        self.stack.raise(if number > self.stack.frame().len() {
            vm.type_error(number, &cause.expected)
        } else {
            vm.argument_error(number, cause.to_string())
        })
    }
}

/// Defines the public method of [`IntoLuwuMulti`] by the hidden one.
macro_rules! into_multi_by_pushing {
    () => {
        fn into_luwu_multi(self, luwu: &Luwu) -> Result<MultiValue> {
            convert_all(self, luwu)
        }
    };
}

/// Defines the public method of [`FromLuwuMulti`] by the hidden one.
macro_rules! from_multi_by_reading {
    () => {
        fn from_luwu_multi(values: MultiValue, luwu: &Luwu) -> Result<Self> {
            convert_all(values, luwu)
        }
    };
}

fn convert_all<T: FromLuwuMulti>(values: impl IntoLuwuMulti, luwu: &Luwu) -> Result<T> {
    let stack = Stack::open(luwu)?;
    values.push_all(&stack)?;
    T::read_all(Values::results(&stack, 0))
}

impl IntoLuwuMulti for () {
    into_multi_by_pushing!();

    #[inline]
    fn push_all(self, _: &Stack<'_>) -> Result<()> {
        Ok(())
    }
}

impl FromLuwuMulti for () {
    from_multi_by_reading!();

    #[inline]
    fn read_all(_: Values<'_>) -> Result<()> {
        Ok(())
    }
}

impl<T: IntoLuwu> IntoLuwuMulti for T {
    into_multi_by_pushing!();

    #[inline]
    fn push_all(self, stack: &Stack<'_>) -> Result<()> {
        stack.push(self)
    }
}

impl<T: FromLuwu> FromLuwuMulti for T {
    from_multi_by_reading!();

    #[inline(always)]
    fn read_all(mut values: Values<'_>) -> Result<T> {
        values.take()
    }
}

impl<T: IntoLuwu> IntoLuwuMulti for Variadic<T> {
    into_multi_by_pushing!();

    fn push_all(self, stack: &Stack<'_>) -> Result<()> {
        if !stack.frame().has_room(self.len()) {
            return Err(Error::runtime("too many values for one call"));
        }
        self.into_iter().try_for_each(|value| stack.push(value))
    }
}

impl<T: FromLuwu> FromLuwuMulti for Variadic<T> {
    from_multi_by_reading!();

    fn read_all(mut values: Values<'_>) -> Result<Self> {
        (0..values.remaining()).map(|_| values.take()).collect()
    }
}

/// Implements both traits for the tuple of these members and one more, and for each shorter one.
macro_rules! tuples {
    ($($first:ident $first_name:ident $($member:ident $name:ident)*)?) => {
        tuples!(@one $($first $first_name $($member $name)*)?);
        $(tuples!($($member $name)*);)?
    };
    (@one $($member:ident $name:ident)*) => {
        impl<$($member: IntoLuwu,)* Last: IntoLuwuMulti> IntoLuwuMulti for ($($member,)* Last,) {
            into_multi_by_pushing!();

            #[inline(always)]
            fn push_all(self, stack: &Stack<'_>) -> Result<()> {
                let ($($name,)* last,) = self;
                $(stack.push($name)?;)*
                last.push_all(stack)
            }
        }

        impl<$($member: FromLuwu,)* Last: FromLuwuMulti> FromLuwuMulti for ($($member,)* Last,) {
            from_multi_by_reading!();

            #[inline(always)]
            fn read_all(#[allow(unused_mut)] mut values: Values<'_>) -> Result<Self> {
                Ok(($(values.take::<$member>()?,)* Last::read_all(values)?,))
            }
        }
    };
}

tuples!(A a B b C c D d E e F f G g H h I i J j K k);
