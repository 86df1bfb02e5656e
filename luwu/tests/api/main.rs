//! The API as a host uses it.

mod allocation;
mod callbacks;
mod chunks;
mod conversions;
mod errors;
mod handles;
#[cfg(feature = "jit")]
mod jit;
mod limits;
mod loader;
mod objects;
#[cfg(feature = "serde")]
mod serde;
mod sharing;
mod userdata;

use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};

use luwu::{Flag, Luwu, Result};

/// A VM that collects at every safepoint, so that a value which the API fails to root is freed at once.
fn stressed() -> Luwu {
    let builder = Luwu::builder().flag(Flag::DebugGcStress, true).flag(Flag::LuwuExternallyManagedBuffers, true);
    builder.getfenv(true).loadstring(true).collectgarbage(true).build().unwrap()
}

#[track_caller]
fn message<T: Debug>(outcome: Result<T>) -> String {
    outcome.unwrap_err().to_string()
}

fn panic_message<T>(body: impl FnOnce() -> T) -> &'static str {
    *catch_unwind(AssertUnwindSafe(body)).err().expect("a panic").downcast().unwrap()
}

/// Runs a closure when it is dropped.
struct OnDrop<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        (self.0)();
    }
}
