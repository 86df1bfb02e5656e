//! What a framed function asks the VM to do when it returns. None of it takes native recursion.

use crate::{Call, Pause};

#[derive(Clone, Copy, PartialEq, Eq)]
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
#[derive(Clone, Copy)]
pub struct Flow {
    pub(crate) kind: FlowKind,
    pub(crate) count: u32,
}

impl Flow {
    /// Resume the thread at index 0 with the values above it, and return as `coroutine.resume` does.
    pub const RESUME: Flow = Flow { kind: FlowKind::Resume, count: 0 };
    /// Resume the thread in upvalue 0 with the whole stack, and return as a function from `coroutine.wrap` does.
    pub const RESUME_WRAPPED: Flow = Flow { kind: FlowKind::ResumeWrapped, count: 0 };
    /// Call the value at index 0 with the values above it, and return as `pcall` does.
    pub const CATCH: Flow = Flow { kind: FlowKind::Catch, count: 0 };
    /// Call the value at index 1 with the values above it, and return as `xpcall` does with the handler at index 0.
    pub const HANDLE: Flow = Flow { kind: FlowKind::Handle, count: 0 };

    /// Return the top `count` values.
    #[inline]
    pub const fn results(count: usize) -> Flow {
        Flow { kind: FlowKind::Return, count: count as u32 }
    }

    /// Yield the top `count` values, and return whatever the thread is resumed with.
    #[inline]
    pub const fn yielding(count: usize) -> Flow {
        Flow { kind: FlowKind::Yield, count: count as u32 }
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
        Flow { kind: FlowKind::Onward, count: count as u32 }
    }

    /// The flow that calls the value below the top `arguments` values, which may yield, replaces them all with
    /// `results` results or with all of them, and runs the function's continuation.
    ///
    /// With `protection`, an error replaces them instead, after it has been through the handler at that index, if any.
    pub fn call_then(&self, arguments: usize, results: Option<usize>, protection: Option<Option<usize>>) -> Flow {
        self.onward.set(Some(Onward::Call { results, protection }));
        Flow { kind: FlowKind::Onward, count: arguments as u32 }
    }
}
