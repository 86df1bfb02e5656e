//! The short way for a library function to call a script, which `table.sort` does many times for each element.

use super::{call_from_native, call_inline};
use crate::{Call, Error, Result, Value};

impl Call<'_> {
    /// Calls the first of the values that `make` gives with the rest, and returns its first result. It cannot yield.
    #[inline(always)]
    pub fn call_with<const N: usize>(
        &mut self,
        make: impl for<'a> FnOnce(&'a Call<'_>) -> Result<[Value<'a>; N]>,
    ) -> Result<Value<'_>> {
        const { assert!(N > 0) };
        let values = make(self)?;
        if self.is_unwinding.get() {
            return Err(Error::THROWN);
        }
        let mut function = self.stack.top.get();
        if function.add(N) > self.stack.limit.get() {
            crate::cold();
            function = self.reserve(function, N)?;
        }
        let below = function.above(self.frame().base.get());
        values.into_iter().enumerate().for_each(|(index, value)| function.add(index).set(value));
        self.stack.top.set(function.add(N));
        if values[0].as_closure().is_some() {
            call_inline(self, function)?
        } else {
            call_from_native(self, function)?
        }
        // The stack may have moved.
        let results = self.frame().base.get().add(below);
        Ok(if self.stack.top.replace(results) > results { results.get() } else { Value::NIL })
    }
}
