//! What a framed function asks the VM to do when it returns. None of it takes native recursion.

use crate::{Call, Pause};

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum FlowKind {
    Return,
    Yield,
    Resume,
    ResumeWrapped,
    Catch,
    Handle,
    /// The VM has the rest of it.
    Onward,
}

/// What the VM is to do when a framed function returns.
///
/// It is one word, with the kind above the count, so that a `Result` of it comes back in registers.
#[derive(Clone, Copy)]
pub struct Flow(usize);

impl Flow {
    /// Resume the thread at index 0 with the values above it, and return as `coroutine.resume` does.
    pub const RESUME: Flow = Flow::new(FlowKind::Resume, 0);
    /// Resume the thread in upvalue 0 with the whole stack, and return as a function from `coroutine.wrap` does.
    pub const RESUME_WRAPPED: Flow = Flow::new(FlowKind::ResumeWrapped, 0);
    /// Call the value at index 0 with the values above it, and return as `pcall` does.
    pub const CATCH: Flow = Flow::new(FlowKind::Catch, 0);
    /// Call the value at index 1 with the values above it, and return as `xpcall` does with the handler at index 0.
    pub const HANDLE: Flow = Flow::new(FlowKind::Handle, 0);

    const COUNT_BITS: u32 = if usize::BITS > 32 { 32 } else { usize::BITS - 3 };
    /// More than any stack holds.
    const MAX_COUNT: usize = (1 << Flow::COUNT_BITS) - 1;

    #[inline(always)]
    const fn new(kind: FlowKind, count: usize) -> Flow {
        Flow((kind as usize) << Flow::COUNT_BITS | count & Flow::MAX_COUNT)
    }

    /// Return the top `count` values.
    #[inline(always)]
    pub const fn results(count: usize) -> Flow {
        Flow::new(FlowKind::Return, count)
    }

    /// Yield the top `count` values, and return whatever the thread is resumed with.
    #[inline(always)]
    pub const fn yielding(count: usize) -> Flow {
        Flow::new(FlowKind::Yield, count)
    }

    #[inline(always)]
    pub(crate) fn kind(self) -> FlowKind {
        // SAFETY: the high bits were made from a `FlowKind`.
        unsafe { std::mem::transmute((self.0 >> Flow::COUNT_BITS) as u8) }
    }

    #[inline(always)]
    pub(crate) fn count(self) -> usize {
        self.0 & Flow::MAX_COUNT
    }

    /// Whether it is [`results`](Flow::results) of this `count`.
    #[inline(always)]
    pub(crate) fn returns(self, count: usize) -> bool {
        self.0 == Flow::results(count).0
    }
}

/// A request that does not fit in a [`Flow`].
#[derive(Clone, Copy)]
pub(crate) enum Onward {
    Pause { pause: Pause, continues: bool },
    Call { results: Option<usize>, protection: Option<Option<usize>> },
}

impl Call<'_> {
    /// The flow that suspends the thread, passing back the top `count` values. When it is resumed, the function
    /// returns what it was resumed with, or if it `continues`, its [continuation](crate::Builtin::with_continuation)
    /// runs with those values on top of its stack.
    pub fn pause(&self, pause: Pause, count: usize, continues: bool) -> Flow {
        self.onward.set(Some(Onward::Pause { pause, continues }));
        Flow::new(FlowKind::Onward, count)
    }

    /// The flow that calls the value below the top `arguments` values, which may yield, replaces them all with
    /// `results` results or with all of them, and runs the function's continuation.
    ///
    /// With `protection`, an error replaces them instead, after it has been through the handler at that index, if any.
    pub fn call_then(&self, arguments: usize, results: Option<usize>, protection: Option<Option<usize>>) -> Flow {
        self.onward.set(Some(Onward::Call { results, protection }));
        Flow::new(FlowKind::Onward, arguments)
    }
}
