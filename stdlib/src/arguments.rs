//! Ways of taking arguments that several libraries share.

use luwu_vm::{Argument, Arguments, Parameter, Result, This, Value, Vm};

/// An argument that may be left out, but for which `nil` is not the same as leaving it out.
pub(crate) struct Omittable<T>(pub Option<T>);

impl<'a, T: Argument<'a>> Argument<'a> for Omittable<T> {
    const IS_OPTIONAL: bool = true;

    #[inline(always)]
    fn exact(value: Option<Value<'a>>) -> Option<Self> {
        if value.is_none() { Some(Omittable(None)) } else { T::exact(value).map(|value| Omittable(Some(value))) }
    }

    fn coerce(vm: &'a Vm, value: Option<Value<'a>>, number: usize) -> Result<Self> {
        T::coerce(vm, value, number).map(|value| Omittable(Some(value)))
    }
}

/// Makes a `fast!` function's instruction handlers fall back to an ordinary call, and does nothing in that call. What
/// follows is not compiled into the handlers, and is never run twice.
#[inline(always)]
pub(crate) fn leave_handler(mut arguments: Arguments<'_>) -> Result<()> {
    This::take(&mut arguments).map(drop)
}

/// Combines all of `arguments`, from the left, starting with `first`.
#[inline(always)]
pub(crate) fn fold<'a, T: Argument<'a>>(first: T, arguments: Arguments<'a>, combine: impl Fn(T, T) -> T) -> Result<T> {
    let mut result = first;
    for index in 0..arguments.len() {
        result = combine(result, arguments.get(index)?);
    }
    Ok(result)
}
