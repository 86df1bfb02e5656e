//! Calling functions.

use crate::convert::Values;
use crate::handle::{Handle, object_access};
use crate::{FromLuwuMulti, IntoLuwuMulti, Result};

/// A handle to a function, written in Luwu or in Rust.
#[derive(Clone, Debug, PartialEq)]
pub struct Function(pub(crate) Handle);

object_access!(Function, Function, as_function);

impl Function {
    /// Calls it. Extra results are dropped, and missing ones are `nil`. To let it yield, run it in a
    /// [`Thread`](crate::Thread).
    ///
    /// ```
    /// # let luwu = luwu::Luwu::new();
    /// let find: luwu::Function = luwu.load("string.find").eval()?;
    /// assert_eq!(find.call::<(usize, usize)>(("haystack", "st"))?, (4, 5));
    /// assert_eq!(find.call::<Option<usize>>(("haystack", "needle"))?, None);
    /// # Ok::<(), luwu::Error>(())
    /// ```
    #[inline]
    pub fn call<R: FromLuwuMulti>(&self, arguments: impl IntoLuwuMulti) -> Result<R> {
        self.0.enter(|stack| {
            stack.push(self)?;
            arguments.push_all(stack)?;
            let count = stack.len() - 1;
            stack.run(|call| call.call(count))?;
            R::read_all(Values::results(stack, 0))
        })
    }

    /// Its name, if it has one and was compiled with a debug level of at least 1.
    pub fn name(&self) -> Result<Option<String>> {
        self.inspect(|_, function| Ok(function.name().map(|name| String::from_utf8_lossy(name).into_owned())))
    }
}
