//! How a leaf function's return type becomes a call's results.

use crate::{Arguments, Result, Value};

/// The most results of one call.
pub const MAX_RESULTS: usize = 1_000_000;

/// What a leaf function returns: `()`, anything that is `Into<Value>` (where `None` is `nil`), a tuple of those,
/// [`Maybe`], [`Many`], some of its [`Arguments`], or a `Result` of any of them.
pub trait Results<'a> {
    /// Whether there are never any.
    const IS_EMPTY: bool = false;

    /// Gives `sink` their number, and a function that it calls for each index in turn.
    fn deliver<S: super::Sink>(self, sink: S) -> Result<S::Output>;
}

/// Either the results `T`, or none at all.
pub struct Maybe<T>(pub Option<T>);

/// A number of results, and the function that gives the one at each index. The caller checks [`MAX_RESULTS`].
pub struct Many<F>(pub usize, pub F);

impl<'a> Results<'a> for () {
    const IS_EMPTY: bool = true;

    #[inline(always)]
    fn deliver<S: super::Sink>(self, sink: S) -> Result<S::Output> {
        sink.accept(0, |_| Value::NIL)
    }
}

impl<'a, T: Into<Value<'a>>> Results<'a> for T {
    #[inline(always)]
    fn deliver<S: super::Sink>(self, sink: S) -> Result<S::Output> {
        let value = self.into();
        sink.accept(1, |_| value)
    }
}

macro_rules! tuples {
    ($(($($name:ident $field:tt),*))*) => {$(
        impl<'a, $($name: Into<Value<'a>>),*> Results<'a> for ($($name,)*) {
            #[inline(always)]
            fn deliver<S: super::Sink>(self, sink: S) -> Result<S::Output> {
                let values = [$(self.$field.into()),*];
                sink.accept(values.len(), |index| values[index])
            }
        }
    )*};
}

tuples! { (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) }

impl<'a, T: Results<'a>> Results<'a> for Maybe<T> {
    #[inline(always)]
    fn deliver<S: super::Sink>(self, sink: S) -> Result<S::Output> {
        match self.0 {
            Some(results) => results.deliver(sink),
            None => ().deliver(sink),
        }
    }
}

impl<'a, T: Into<Value<'a>>, F: FnMut(usize) -> T> Results<'a> for Many<F> {
    #[inline(always)]
    fn deliver<S: super::Sink>(mut self, sink: S) -> Result<S::Output> {
        sink.accept(self.0, |index| self.1(index).into())
    }
}

impl<'a> Results<'a> for Arguments<'a> {
    #[inline(always)]
    fn deliver<S: super::Sink>(self, sink: S) -> Result<S::Output> {
        sink.accept(self.len(), |index| self.value(index))
    }
}

impl<'a, T: Results<'a>> Results<'a> for Result<T> {
    const IS_EMPTY: bool = T::IS_EMPTY;

    #[inline(always)]
    fn deliver<S: super::Sink>(self, sink: S) -> Result<S::Output> {
        self?.deliver(sink)
    }
}
