//! Superinstructions: a handler that knows which one comes next runs it inline, with no dispatch.
//!
//! The instructions keep their places and their own handlers, so a jump into the middle of a chain still works.

use std::marker::PhantomData;

use super::{Control, Handler, Ip, calls, dispatch, fields, globals, moves};
use crate::Vm;
use crate::thread::Place;

/// What a handler goes on to.
pub(super) trait Then {
    fn go(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control;
}

macro_rules! continuations {
    ($($name:ident $(<$rest:ident>)? => $handler:expr,)*) => {$(
        pub(super) struct $name $(<$rest>(PhantomData<$rest>))?;

        impl $(<$rest: Then>)? Then for $name $(<$rest>)? {
            #[inline(always)]
            fn go(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
                $handler(ip, regs, vm, accumulator)
            }
        }
    )*};
}

continuations! {
    Dispatch => dispatch,
    Call => calls::call::<false>,
    OpenCall => calls::call::<true>,
    ReturnOne => calls::return_few::<1, false>,
    Load<T> => moves::load::<T>,
    Move<T> => moves::copy::<T>,
    GetUpvalue<T> => moves::get_upvalue::<T>,
    Method<T> => fields::method::<T>,
}

/// An instruction's part in a chain.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Link {
    Load,
    Move,
    GetUpvalue,
    Method,
    Call,
    OpenCall,
    ReturnOne,
    GetGlobal,
    GetField,
    /// It has none.
    Other,
}

impl Link {
    /// The handler that does only this instruction, if it can be the first of a chain.
    pub fn alone(self) -> Option<Handler> {
        Some(match self {
            Link::Load => Load::<Dispatch>::go,
            Link::Move => Move::<Dispatch>::go,
            Link::GetUpvalue => GetUpvalue::<Dispatch>::go,
            Link::Method => Method::<Dispatch>::go,
            Link::GetGlobal => globals::get_global,
            _ => return None,
        })
    }
}

/// The most copies that one handler does.
const MAX_COPIES: usize = 3;

macro_rules! prefixes {
    ($($name:ident => $shorter:ident,)*) => {$(
        /// The handler that does `copies` and then `T`.
        fn $name<T: Then>(copies: &[Link]) -> Handler {
            match copies {
                [rest @ .., Link::Load] => $shorter::<Load<T>>(rest),
                [rest @ .., Link::Move] => $shorter::<Move<T>>(rest),
                [rest @ .., Link::GetUpvalue] => $shorter::<GetUpvalue<T>>(rest),
                _ => T::go,
            }
        }
    )*};
}

prefixes! {
    three => two,
    two => one,
    one => none,
}

fn none<T: Then>(_: &[Link]) -> Handler {
    T::go
}

/// The handler for the first of a run of instructions, if it can do more than its own.
pub(super) fn handler(run: &[Link]) -> Option<Handler> {
    let is_copy = |link: &&Link| matches!(link, Link::Load | Link::Move | Link::GetUpvalue);
    let (copies, rest) = run.split_at(run.iter().take(MAX_COPIES).take_while(is_copy).count());
    Some(match (copies.len(), rest) {
        (0, [Link::GetGlobal, Link::GetField, ..]) => globals::get_member,
        (0, [Link::Method, Link::OpenCall, ..]) => Method::<OpenCall>::go,
        (0..=2, [Link::Method, Link::Call, ..]) => two::<Method<Call>>(copies),
        (0, _) => return None,
        (_, [Link::Call, ..]) => three::<Call>(copies),
        (1, [Link::ReturnOne, ..]) => one::<ReturnOne>(copies),
        _ => three::<Dispatch>(copies),
    })
}
