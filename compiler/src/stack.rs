//! Keeps deep programs from overflowing the caller's stack.
//!
//! Every pass recurses no deeper than the tree is high, and the parser refuses a tree above the height that it is
//! given. Nearly every program fits a height that is safe on a small stack. The rest start again on a large one.

use std::{panic, thread};

use crate::error::{Cause, Result};

/// Fits a 256 KiB stack even when this crate is built without optimisation.
const HEIGHT_ON_ANY_STACK: u32 = 48;

/// Luau stops at 1,000 levels of its own count, under which a tree can be a few times as high.
const HEIGHT_ON_OWN_STACK: u32 = 5_000;

/// Only the pages that a program reaches are ever committed.
const OWN_STACK_BYTES: usize = 32 << 20;

/// For targets without threads, such as WebAssembly, whose one stack is not a small one.
const HEIGHT_WITHOUT_THREADS: u32 = 200;

/// Runs `work`, which is told the height of tree that its stack has room for. It may be run twice.
pub(crate) fn with_room<T: Send>(work: impl Fn(u32) -> Result<T> + Sync) -> Result<T> {
    match work(HEIGHT_ON_ANY_STACK) {
        Err(failure) if failure.cause == Cause::TooHigh => {}
        result => return result,
    }
    thread::scope(|scope| {
        match thread::Builder::new().stack_size(OWN_STACK_BYTES).spawn_scoped(scope, || work(HEIGHT_ON_OWN_STACK)) {
            Ok(thread) => thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload)),
            Err(_) => work(HEIGHT_WITHOUT_THREADS),
        }
    })
}
