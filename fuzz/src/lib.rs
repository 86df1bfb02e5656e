//! What each fuzz target does with its input. Whatever that is, none may panic, crash or run without end.

mod config;
mod library;
mod programs;
pub mod seeds;

use std::io;
use std::time::{Duration, Instant};

pub use config::luaurc;
pub use library::{format, pack, pattern};
use luwu::{Builder, Flags, Luwu};
pub use programs::{bytecode, run_bytecode, source};

/// A sandbox with every extension, whose scripts are stopped if they take long or want much memory.
fn bounded() -> Builder {
    let builder = Luwu::builder().flags(Flags::command_line()).output(io::sink()).getfenv(true).collectgarbage(true);
    builder.memory_limit(16 << 20).deadline(Instant::now() + Duration::from_millis(200))
}
