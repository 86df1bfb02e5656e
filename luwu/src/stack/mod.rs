//! The way into the VM, and the crate's only `unsafe`.
//!
//! The VM asks two things of us. A value goes only to the VM that it came from, which `Handle::value` checks. And no
//! value is used after a safepoint unless the collector can see it. [`Stack::run`] takes `&mut self`, so borrows prove
//! that for our own safepoints. But the host's code can open another stack at any time, so there is one rule to keep
//! by hand: **a raw value is pushed or rooted before any of the host's code runs**, conversions and drops included, and
//! none is used after an error.

mod loan;

use std::mem;

use luwu_fflags::Flags;
use luwu_vm::{self as vm, Call, GlobalAllocator, Owner, Vm};

use crate::failure::Trace;
use crate::{Error, FromLuwu, IntoLuwu, Luwu, Result};

pub(crate) fn create_vm(flags: Flags) -> Result<Owner> {
    // SAFETY: the host holds objects only through handles, and `Handle::value` refuses those of another VM.
    unsafe { Owner::new(flags, Box::new(GlobalAllocator)) }.map_err(|_| Error::Memory)
}

/// The part of the VM's stack that one operation of the API uses. It is emptied when dropped, by a panic too.
///
/// Other crates cannot name this type, so they can neither call nor override the trait methods that take one.
pub struct Stack<'a> {
    luwu: &'a Luwu,
    call: Call<'a>,
    base: usize,
}

impl<'a> Stack<'a> {
    /// An empty stack. This is a safepoint, so a host that only allocates still collects.
    #[inline(always)]
    pub(crate) fn open(luwu: &'a Luwu) -> Result<Stack<'a>> {
        if luwu.0.is_sealed.get() {
            return Err(Error::Busy);
        }
        // SAFETY: the host's code runs under a leaf function only with the VM sealed, and never as a
        // finalizer, because a `Home` puts drops off. The module's rule covers values that were borrowed earlier.
        let mut call = unsafe { Call::from_shared(luwu.vm()) };
        // A heap that is over its limit stops scripts. The host may still use the VM, if only to free something.
        let _ = call.collect_if_asked();
        luwu.0.drop_collected();
        Ok(Stack { luwu, base: call.len(), call })
    }

    /// An empty stack above the arguments of the callback that has been given `call`. The interpreter has safepoints of
    /// its own, so this is not one.
    #[inline(always)]
    pub(crate) fn of_callback(luwu: &'a Luwu, call: &'a Call<'_>) -> Stack<'a> {
        luwu.0.drop_collected();
        // SAFETY: as in `open`. What is running is a framed function, so the VM is not sealed.
        Stack { luwu, base: call.len(), call: unsafe { Call::from_shared(call) } }
    }

    #[inline]
    pub(crate) fn luwu(&self) -> &'a Luwu {
        self.luwu
    }

    #[inline]
    pub(crate) fn vm(&self) -> &Vm {
        &self.call
    }

    /// The running function's values: its arguments, if it is a callback, and then those of each open stack.
    #[inline]
    pub(crate) fn frame(&self) -> &Call<'a> {
        &self.call
    }

    /// Where this stack starts in its frame.
    #[inline]
    pub(crate) fn base(&self) -> usize {
        self.base
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.call.len() - self.base
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> vm::Value<'_> {
        self.call.get(self.base + index)
    }

    #[inline]
    pub(crate) fn read<T: FromLuwu>(&self, index: usize) -> Result<T> {
        T::from_raw(self.get(index), self)
    }

    #[inline(always)]
    pub(crate) fn push(&self, value: impl IntoLuwu) -> Result<()> {
        self.push_raw(value.into_raw(self)?)
    }

    #[inline(always)]
    pub(crate) fn push_raw<'v>(&'v self, value: impl Into<vm::Value<'v>>) -> Result<()> {
        self.check(self.call.push(value))
    }

    /// Leaves the values in place, as a callback's results, and returns how many they are.
    #[inline]
    pub(crate) fn keep(self) -> usize {
        let count = self.len();
        mem::forget(self);
        count
    }

    /// Does something that can run scripts or the collector. `body` runs none of the host's code itself.
    #[inline(always)]
    pub(crate) fn run<T>(&mut self, body: impl FnOnce(&mut Call<'_>) -> vm::Result<T>) -> Result<T> {
        self.try_run(body).map_err(|trace| self.take_error(trace))
    }

    /// Like `run`, but leaves the error's value on top of the stack.
    #[inline(always)]
    pub(crate) fn try_run<T>(&mut self, body: impl FnOnce(&mut Call<'_>) -> vm::Result<T>) -> Result<T, Trace> {
        let outcome = self.call.protect(body, |vm, status, _| Trace::new(vm.thread(), status));
        self.luwu.0.resume_panic();
        outcome
    }

    /// Does an operation that runs no script, and again after a collection if the memory limit refuses it. Whatever it
    /// uses is on the stack or has a handle.
    #[inline(always)]
    pub(crate) fn retry<T>(&mut self, operation: impl Fn(&Self) -> vm::Result<T>) -> Result<T> {
        // SAFETY: `open` checked the seal, and no value can be borrowed from `self` across the safepoint.
        let mut call = unsafe { Call::from_shared(self.vm()) };
        self.check(call.with_retry(|| operation(self)))
    }

    /// Passes on the result of an operation that runs no script.
    #[inline]
    pub(crate) fn check<T>(&self, outcome: vm::Result<T>) -> Result<T> {
        outcome.map_err(|error| self.raise(error))
    }

    /// Has the VM put `error` into words.
    #[cold]
    pub(crate) fn raise(&self, error: vm::Error) -> Error {
        // SAFETY: `open` checked the seal for as long as `self` is in use, and no value is used after an error.
        let call = unsafe { Call::from_shared(self.vm()) };
        let Err(error) = Stack { luwu: self.luwu, base: call.len(), call }.run(|_| Err::<(), _>(error)) else {
            unreachable!("the body only fails")
        };
        error
    }
}

impl Drop for Stack<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.call.truncate(self.base);
    }
}
