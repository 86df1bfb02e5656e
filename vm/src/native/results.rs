//! How a leaf function's return type becomes a call's results.

use crate::thread::Place;
use crate::{Arguments, Error, Result, Value, Vm};

/// The most results of one call.
pub const MAX_RESULTS: usize = 1_000_000;

/// What a leaf function returns: `()`, anything that is `Into<Value>` (where `None` is `nil`), a tuple of those,
/// [`Maybe`], [`Many`], [`Staged`], [`Either`], some of its [`Arguments`], or a `Result` of any of them.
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

/// Results of one type or of another.
#[allow(missing_docs)]
pub enum Either<A, B> {
    Left(A),
    Right(B),
}

/// Results that are made one at a time, where making one can fail. As a parameter it takes no argument.
///
/// They wait on the stack above the arguments, which are still there if the call has to be made again.
pub struct Staged<'a> {
    vm: &'a Vm,
    function: Place,
    first: Place,
    count: usize,
}

impl<'a> Staged<'a> {
    /// For the leaf function at `function`, which has at most `arguments` arguments.
    #[inline(always)]
    pub(super) fn new(vm: &'a Vm, function: Place, arguments: usize) -> Staged<'a> {
        Staged { vm, function, first: function.add(1 + arguments), count: 0 }
    }

    /// Adds a result. The caller checks [`MAX_RESULTS`].
    #[inline(always)]
    pub fn push(&mut self, value: impl Into<Value<'a>>) {
        // Those that have no room are only counted, so that the stack grows once, and by no more than it has to.
        self.count += 1;
        if self.has_room() {
            self.first.add(self.count - 1).set(value.into());
        }
    }

    /// Whether the stack holds them all. If it does not, the call will be made again, and must have no side effect.
    #[inline(always)]
    pub fn has_room(&self) -> bool {
        self.first.add(self.count) <= self.vm.stack.limit.get()
    }

    /// How many have been added.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.count
    }
}

impl<'a> Results<'a> for Staged<'a> {
    #[inline(always)]
    fn deliver<S: super::Sink>(self, sink: S) -> Result<S::Output> {
        if !self.has_room() {
            crate::cold();
            self.vm.stack_needed.set(self.first.since(self.function) + self.count);
            return Err(Error::NEEDS_STACK);
        }
        sink.accept(self.count, |index| self.first.add(index).get())
    }
}

impl<'a, A: Results<'a>, B: Results<'a>> Results<'a> for Either<A, B> {
    #[inline(always)]
    fn deliver<S: super::Sink>(self, sink: S) -> Result<S::Output> {
        match self {
            Either::Left(results) => results.deliver(sink),
            Either::Right(results) => results.deliver(sink),
        }
    }
}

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
