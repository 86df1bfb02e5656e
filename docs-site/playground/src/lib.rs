//! Runs an example. The manual's tests and its playground share this, so an example does the same in both.

#[cfg(target_family = "wasm")]
mod browser;

use std::io::Write;

use luwu::{ChunkMode, Flags, Luwu, Result, ThreadStatus};

/// A sandboxed VM with exactly these flags, and the globals of the `luwu` command that need no files.
pub fn create_vm(flags: Flags, output: impl Write + 'static) -> Result<Luwu> {
    Luwu::builder().flags(flags).getfenv(true).loadstring(true).collectgarbage(true).output(output).build()
}

/// Runs `source` in a coroutine, as the `luwu` command would.
pub fn run(luwu: &Luwu, source: &[u8]) -> Result<()> {
    let function = luwu.load(source).set_name("=script").set_mode(ChunkMode::Text).into_function()?;
    let thread = luwu.create_thread(function)?;
    thread.resume::<()>(())?;
    match thread.status()? {
        ThreadStatus::Resumable => Err(luwu::Error::runtime("thread yielded unexpectedly")),
        _ => Ok(()),
    }
}
