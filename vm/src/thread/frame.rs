//! A call that is under way, and what is to be done with its results.

use std::cell::Cell;

use super::{Place, Register};
use crate::Function;
use crate::function::Closure;
use crate::heap::Gc;
use crate::interpreter::Ip;

/// What a caller wants done with a call's results. `n` is the [`Wanted`]'s number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Want {
    // A return of at most one value serves the first three alike.
    Nothing,
    /// All of them, with the top just past the last.
    Open,
    One,
    /// Exactly `n`.
    Several,
    /// All of them, for native code that is waiting in a loop of its own.
    Entry,
    /// `true` and all of them, as the results of the `pcall` or `xpcall` below.
    Protected,
    /// One, as the error that the nearest `xpcall` returns.
    Handler,
    /// All of them, as the last results of the thread.
    Coroutine,
    /// `n`, or all of them if that is negative, for the continuation of the native function below.
    Continue,
    /// The same, from a frame that returns as `pcall` does.
    ContinueProtected,
    // The rest finish an instruction that called a metamethod.
    /// One, in the register `n`.
    Store,
    Discard,
    /// A number, in the register `n`.
    Length,
    /// Anything but `nil`, in the register `n`.
    Method,
    /// A jump of `n` words if the result is truthy.
    JumpIf,
    JumpUnless,
    /// One, in the register `n`, which is then the last to concatenate.
    Concat,
    /// Text, in the register `n`, before the rest is interpolated.
    Interpolate,
    /// Three, to start a loop with.
    Iterate,
}

/// A [`Want`], a number, and whether a tail call has reused the frame.
#[derive(Clone, Copy)]
pub(crate) struct Wanted(u32);

impl Wanted {
    pub const TAIL_CALL: u32 = 0x80;
    /// The largest number.
    pub const MAX: usize = (1 << 23) - 1;

    pub fn bits(self) -> u32 {
        self.0
    }

    #[inline(always)]
    pub const fn new(want: Want, number: i32) -> Wanted {
        Wanted(want as u32 | (number as u32) << 8)
    }

    #[inline(always)]
    pub const fn in_register(want: Want, register: Register) -> Wanted {
        Wanted::new(want, register.0 as i32)
    }

    /// `count` results in consecutive registers, or all of them.
    pub const fn results(count: Option<usize>) -> Wanted {
        match count {
            None => Wanted::new(Want::Open, 0),
            Some(0) => Wanted::new(Want::Nothing, 0),
            Some(1) => Wanted::new(Want::One, 0),
            Some(count) => Wanted::new(Want::Several, count as i32),
        }
    }

    #[inline(always)]
    pub fn want(self) -> Want {
        // SAFETY: the low bits were made from a `Want`.
        unsafe { std::mem::transmute((self.0 % Wanted::TAIL_CALL) as u8) }
    }

    #[inline(always)]
    pub fn number(self) -> i32 {
        self.0 as i32 >> 8
    }

    #[inline(always)]
    pub fn register(self) -> Register {
        Register(self.number() as u16)
    }

    /// Whether writing one value, which is `nil` if there is no result, and setting the top is all there is to do.
    #[inline(always)]
    pub fn is_simple(self) -> bool {
        self.0 <= Want::One as u32
    }

    /// How many registers a script wants filled, if it is a script that made the call.
    #[inline(always)]
    pub fn registers(self) -> Option<usize> {
        match self.want() {
            Want::Nothing | Want::Open => Some(0),
            Want::One => Some(1),
            Want::Several => Some(self.number() as usize),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn after_tail_call(self) -> Wanted {
        Wanted(self.0 | Wanted::TAIL_CALL)
    }

    pub fn follows_tail_call(self) -> bool {
        self.0 & Wanted::TAIL_CALL != 0
    }
}

/// What an error finds at a native function's frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Marker {
    None,
    /// Native code is waiting for the call above, and the error must return through it.
    Native,
    /// `pcall`
    Catch,
    /// `xpcall`, whose handler is its first value.
    Handle,
    /// An `xpcall` whose handler is running.
    Handling,
}

#[repr(C)]
pub(crate) struct Frame {
    /// Absent from the frame at the bottom of a thread, and from those that only give the host a stack or say how a
    /// suspended thread goes on.
    pub function: Cell<Option<Gc<Function>>>,
    /// Its first register or argument.
    pub base: Cell<Place>,
    /// A script function's next instruction. It is saved before anything that may look at it.
    pub ip: Cell<Ip>,
    pub wanted: Cell<Wanted>,
    /// How far a variadic function's registers were moved up, past its arguments.
    pub shift: Cell<u32>,
    /// For a script function, the top to go back to after a metamethod, from the base. For `pcall`, the count of
    /// nested calls to go back to, from the thread's. Script calls leave it and the marker as they find them.
    pub saved: Cell<u32>,
    pub marker: Cell<Marker>,
}

impl Frame {
    /// Fills in the fields that every frame needs.
    #[inline(always)]
    pub fn start(&self, function: &Function, base: Place, wanted: Wanted) {
        self.function.set(Some(function.into()));
        self.base.set(base);
        self.wanted.set(wanted);
        self.shift.set(0);
    }

    /// Where the function was when it was called, which is where its results go.
    #[inline(always)]
    pub fn origin(&self) -> Place {
        self.base.get().sub(1 + self.shift.get() as usize)
    }

    #[inline(always)]
    pub fn closure<'a>(&self) -> Option<&'a Closure> {
        self.function.get()?.get().closure()
    }

    /// The marker, unless it is a script function's frame.
    pub fn native_marker(&self) -> Marker {
        if self.closure().is_some() { Marker::None } else { self.marker.get() }
    }
}
