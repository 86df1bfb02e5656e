//! The values of any thread's innermost frame, for a host that works on threads which are not running.

use std::num::NonZeroU32;
use std::ptr::NonNull;

use super::{Place, StackState, Thread};
use crate::{Function, Result, Value};

/// The values of a thread's innermost frame, from index 0. After a yield they start with those that were yielded.
///
/// A thread that is not running is not a root, so unlike a [`Call`](crate::Call)'s, these writes have a barrier.
#[derive(Clone, Copy)]
pub struct Values<'a> {
    thread: &'a Thread,
    stack: &'a StackState,
}

impl Thread {
    /// The values of its innermost frame.
    ///
    /// # Safety
    /// That frame is not a script function's, no leaf function is running on it, and the result is not used once the
    /// thread has started or stopped running. A finalizer only reads them.
    #[inline(always)]
    pub unsafe fn values(&self) -> Values<'_> {
        Values { thread: self, stack: self.stack() }
    }
}

impl<'a> Values<'a> {
    #[inline(always)]
    fn base(self) -> Place {
        self.stack.frame().base.get()
    }

    #[inline(always)]
    fn top(self) -> Place {
        self.stack.top.get()
    }

    /// The function that they belong to, unless the frame only gives the host a stack.
    #[inline(always)]
    pub fn function(self) -> Option<&'a Function> {
        self.stack.frame().function.get().map(|function| function.get())
    }

    /// How many there are.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.top().above(self.base())
    }

    /// Whether there are none.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.top() <= self.base()
    }

    /// Where the one at `index` is, until the stack grows or there is a safepoint.
    #[inline(always)]
    pub fn locate(self, index: usize) -> Option<NonNull<Value<'a>>> {
        (index < self.len()).then(|| NonNull::from(self.base().add(index).slot()).cast())
    }

    /// The one that is `number` up from the bottom, which is at 1.
    #[inline(always)]
    pub fn numbered(self, number: NonZeroU32) -> Option<Value<'a>> {
        let (number, end) = (number.get() as usize, self.base().add(number.get() as usize));
        // An address of 64 bits cannot wrap, and comparing two is shorter.
        let is_there = if usize::BITS >= 64 { end <= self.top() } else { number <= self.len() };
        if is_there { Some(end.sub(1).get()) } else { None }
    }

    /// The one `depth` down from the top, which is at 1.
    ///
    /// # Safety
    /// There are at least that many, and it is not zero.
    #[inline(always)]
    pub unsafe fn below_top(self, depth: usize) -> Value<'a> {
        self.top().sub(depth).get()
    }

    /// The top `count`, or all of them if there are fewer.
    #[inline(always)]
    pub fn last(self, count: usize) -> impl ExactSizeIterator<Item = Value<'a>> {
        let count = count.min(self.len());
        self.top().sub(count).slots(count).iter().map(|slot| slot.get())
    }

    /// Replaces the one at `index`, if there is one.
    #[inline(always)]
    pub fn set(self, index: usize, value: Value<'_>) {
        if index < self.len() {
            self.base().add(index).set(value);
            self.barrier(value);
        }
    }

    #[inline(always)]
    fn barrier(self, value: Value<'_>) {
        if self.thread.header.has(crate::heap::SCANNED) && value.as_object().is_some() {
            crate::cold();
            self.thread.vm().gc.rescan(&self.thread.header);
        }
    }

    /// Whether one more fits without the stack growing.
    #[inline(always)]
    pub fn has_room(self) -> bool {
        self.top() < self.stack.limit.get()
    }

    /// Pushes a value, unless the stack would have to grow.
    #[inline(always)]
    pub fn try_push(self, value: Value<'_>) -> bool {
        let top = self.top();
        if !self.has_room() {
            return false;
        }
        top.set(value);
        self.stack.top.set(top.add(1));
        self.barrier(value);
        true
    }

    /// Makes room for `count` more.
    #[inline(always)]
    pub fn reserve(self, count: usize) -> Result<()> {
        self.thread.reserve(self.thread.vm(), self.top(), count).map(drop)
    }

    /// Drops the top `count`, or all of them if there are fewer.
    #[inline(always)]
    pub fn discard(self, count: u32) {
        // A branch, so that the next push does not wait for the comparison.
        if count as usize > self.len() {
            crate::cold();
            return self.stack.top.set(self.base());
        }
        self.stack.top.set(self.top().sub(count as usize));
    }

    /// Drops the top one if `take`, which does not use the stack, says that it has taken it.
    ///
    /// # Safety
    /// There is one.
    #[inline(always)]
    pub unsafe fn pop_if(self, take: impl FnOnce(Value<'a>) -> bool) -> bool {
        let last = self.top().sub(1);
        let is_taken = take(last.get());
        if is_taken {
            self.stack.top.set(last);
        }
        is_taken
    }

    /// Drops values, or adds `nil`s, until there are `length`.
    #[inline(always)]
    pub fn resize(self, length: usize) -> Result<()> {
        let base = self.thread.reserve(self.thread.vm(), self.base(), length)?;
        base.pad(self.len(), length);
        self.stack.top.set(base.add(length));
        Ok(())
    }

    /// Moves the top one down to `index`, and those from there on up.
    #[inline]
    pub fn insert(self, index: usize) {
        let slots = self.base().slots(self.len()).get(index..).unwrap_or_default();
        let Some(mut carried) = slots.last().map(|slot| slot.get()) else { return };
        for slot in slots {
            let displaced = slot.get();
            slot.set(carried);
            carried = displaced;
        }
    }

    /// Removes the one at `index`, if there is one, and moves those above it down.
    #[inline]
    pub fn remove(self, index: usize) {
        if let Some(above) = self.len().checked_sub(index.saturating_add(1)) {
            self.base().add(index).fill_from(self.base().add(index + 1), above, 0);
            self.discard(1);
        }
    }
}
