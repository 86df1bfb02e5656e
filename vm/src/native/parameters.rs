//! How a Rust function's parameter types check and convert a call's arguments, as Luau's `luaL_check*` do.

use std::marker::PhantomData;

use crate::value::Slot;
use crate::{Buffer, Error, Function, Result, Staged, Str, Table, Thread, Userdata, Value, Vm, number};

/// A type that one argument converts to.
///
/// `f64`, `i32` and `u32` take a number or a string that spells one, and the last two truncate it (see [`number`]).
/// `i64` takes an `integer`. `&Str` and `&[u8]` take a string or a number. `Value` takes anything that is not missing.
/// `Option` also takes `nil` or a missing argument.
pub trait Argument<'a>: Sized {
    /// Whether the argument may be missing.
    const IS_OPTIONAL: bool = false;

    /// The value, if it needs no coercion.
    fn exact(value: Option<Value<'a>>) -> Option<Self>;

    /// The value, coerced, or the error for argument `number`. `exact` has turned it down.
    fn coerce(vm: &'a Vm, value: Option<Value<'a>>, number: usize) -> Result<Self>;

    /// Converts argument `number`, counting from 1.
    #[inline(always)]
    fn convert(vm: &'a Vm, value: Option<Value<'a>>, number: usize) -> Result<Self> {
        Self::exact(value).map_or_else(|| Self::coerce(vm, value, number), Ok)
    }
}

macro_rules! arguments {
    ($($type:ty, $name:literal, $value:ident => $exact:expr $(, $vm:ident => $coerced:expr)?;)*) => {$(
        impl<'a> Argument<'a> for $type {
            #[inline(always)]
            fn exact(value: Option<Value<'a>>) -> Option<Self> {
                let $value = value?;
                $exact
            }

            #[cold]
            fn coerce(vm: &'a Vm, _value: Option<Value<'a>>, number: usize) -> Result<Self> {
                $(if let (Some($value), $vm) = (_value, vm) && let Some(coerced) = $coerced {
                    return Ok(coerced);
                })?
                Err(vm.type_error(number, $name))
            }
        }
    )*};
}

arguments! {
    f64, "number", value => value.as_number(), _vm => value.to_number();
    i32, "number", value => value.as_number().map(number::to_i32), _vm => value.to_number().map(number::to_i32);
    u32, "number", value => value.as_number().map(number::to_u32), _vm => value.to_number().map(number::to_u32);
    i64, "integer", value => value.as_integer();
    bool, "boolean", value => value.as_boolean();
    [f32; 3], "vector", value => value.as_vector();
    &'a Str, "string", value => value.as_string(), vm => vm.coerce_string(value)?;
    &'a [u8], "string", value => value.as_string().map(Str::bytes), vm => vm.coerce_string(value)?.map(Str::bytes);
    &'a Table, "table", value => value.as_table();
    &'a Function, "function", value => value.as_function();
    &'a Thread, "thread", value => value.as_thread();
    &'a Buffer, "buffer", value => value.as_buffer();
    &'a Userdata, "userdata", value => value.as_userdata();
}

impl<'a> Argument<'a> for Value<'a> {
    #[inline(always)]
    fn exact(value: Option<Value<'a>>) -> Option<Self> {
        value
    }

    #[cold]
    fn coerce(vm: &'a Vm, _: Option<Value<'a>>, number: usize) -> Result<Self> {
        Err(vm.error(format!("missing argument #{number}")))
    }
}

impl<'a, T: Argument<'a>> Argument<'a> for Option<T> {
    const IS_OPTIONAL: bool = true;

    #[inline(always)]
    fn exact(value: Option<Value<'a>>) -> Option<Self> {
        if value.is_none_or(Value::is_nil) { Some(None) } else { T::exact(value).map(Some) }
    }

    fn coerce(vm: &'a Vm, value: Option<Value<'a>>, number: usize) -> Result<Self> {
        T::coerce(vm, value, number).map(Some)
    }
}

/// The arguments that a leaf function's earlier parameters have not taken. As a parameter it comes last.
#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    pub(crate) vm: &'a Vm,
    slots: &'a [Slot],
    /// How many came before these.
    taken: usize,
    /// The slot of the function. A fused call has none, and fails instead of coercing, so that it makes no calls.
    callee: Option<&'a Slot>,
}

impl<'a> Arguments<'a> {
    #[inline(always)]
    pub(crate) fn new(vm: &'a Vm, slots: &'a [Slot], callee: Option<&'a Slot>) -> Arguments<'a> {
        Arguments { vm, slots, taken: 0, callee }
    }

    /// How many there are.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// Whether there are none.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// The one at `index`, from 0, or `nil` if it is missing.
    #[inline(always)]
    pub fn value(&self, index: usize) -> Value<'a> {
        self.slots.get(index).map_or(Value::NIL, Slot::get)
    }

    /// The one at `index`, from 0, converted. An error numbers it among all of the call's arguments.
    #[inline(always)]
    pub fn get<T: Argument<'a>>(&self, index: usize) -> Result<T> {
        let value = self.slots.get(index).map(Slot::get);
        match self.callee {
            Some(_) => T::convert(self.vm, value, self.taken + index + 1),
            None => T::exact(value).ok_or(Error::THROWN),
        }
    }

    /// Each of them, converted.
    #[inline(always)]
    pub fn each<T: Argument<'a>>(self) -> impl Iterator<Item = Result<T>> {
        (0..self.len()).map(move |index| self.get(index))
    }

    /// Each of them, as it is.
    #[inline(always)]
    pub fn values(self) -> impl ExactSizeIterator<Item = Value<'a>> {
        self.slots.iter().map(Slot::get)
    }

    /// All but the first `count`.
    #[inline(always)]
    pub fn skip(self, count: usize) -> Arguments<'a> {
        Arguments { slots: self.slots.get(count..).unwrap_or_default(), taken: self.taken + count, ..self }
    }
}

/// A leaf function's parameter that is the function itself, for its upvalues. It takes no argument.
pub struct This<'a>(pub &'a Function);

/// The type of a leaf function's parameter: an [`Argument`], `&Vm`, [`This`], [`Staged`] or [`Arguments`].
pub trait Parameter<'a>: Sized {
    /// The fewest and the most arguments that it takes.
    const ARITY: (usize, usize);

    /// Takes it from the front of `arguments`.
    fn take(arguments: &mut Arguments<'a>) -> Result<Self>;
}

impl<'a, T: Argument<'a>> Parameter<'a> for T {
    const ARITY: (usize, usize) = (!T::IS_OPTIONAL as usize, 1);

    #[inline(always)]
    fn take(arguments: &mut Arguments<'a>) -> Result<T> {
        let value = arguments.get(0);
        *arguments = arguments.skip(1);
        value
    }
}

impl<'a> Parameter<'a> for &'a Vm {
    const ARITY: (usize, usize) = (0, 0);

    #[inline(always)]
    fn take(arguments: &mut Arguments<'a>) -> Result<Self> {
        Ok(arguments.vm)
    }
}

impl<'a> Parameter<'a> for This<'a> {
    const ARITY: (usize, usize) = (0, 0);

    #[inline(always)]
    fn take(arguments: &mut Arguments<'a>) -> Result<Self> {
        arguments.callee.and_then(|slot| slot.get().as_function()).map(This).ok_or(Error::THROWN)
    }
}

impl<'a> Parameter<'a> for Staged<'a> {
    const ARITY: (usize, usize) = (0, 0);

    #[inline(always)]
    fn take(arguments: &mut Arguments<'a>) -> Result<Self> {
        let function = arguments.callee.ok_or(Error::THROWN)?;
        Ok(Staged::new(arguments.vm, function.into(), arguments.taken + arguments.len()))
    }
}

impl<'a> Parameter<'a> for Arguments<'a> {
    const ARITY: (usize, usize) = (0, u8::MAX as usize);

    #[inline(always)]
    fn take(arguments: &mut Arguments<'a>) -> Result<Self> {
        Ok(*arguments)
    }
}

/// A Rust function whose parameters are all [`Parameter`]s. `P` is their tuple.
pub trait Typed<'a, P> {
    /// What it returns.
    type Output;
    /// The fewest and the most arguments that it takes.
    const ARITY: (usize, usize);

    /// Converts the arguments, from left to right, and calls it.
    fn apply(self, arguments: Arguments<'a>) -> Result<Self::Output>;
}

macro_rules! typed {
    ($(($($parameter:ident)*))*) => {$(
        impl<'a, Function, Output, $($parameter: Parameter<'a>),*> Typed<'a, PhantomData<($($parameter,)*)>> for Function
        where
            Function: FnOnce($($parameter),*) -> Output,
        {
            type Output = Output;
            const ARITY: (usize, usize) = (0 $(+ $parameter::ARITY.0)*, 0 $(+ $parameter::ARITY.1)*);

            #[inline(always)]
            fn apply(self, mut _arguments: Arguments<'a>) -> Result<Output> {
                Ok(self($($parameter::take(&mut _arguments)?),*))
            }
        }
    )*};
}

typed! { () (A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E F) (A B C D E F G) }
