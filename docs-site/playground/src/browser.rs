//! What `theme/worker.js` calls, and what it must supply. An instance runs one script.

use std::io::{self, Write};

use luwu::{Error, Flags, Luwu, Result};

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// Copies the flag list and then the source to `target`.
    fn read_input(target: *mut u8);
    fn write_output(bytes: *const u8, length: usize);
    fn write_error(bytes: *const u8, length: usize);
    /// The seconds since the start of 1970.
    safe fn now() -> f64;
}

struct Page;

impl Write for Page {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // SAFETY: the host only reads the slice, and before it returns.
        unsafe { write_output(bytes.as_ptr(), bytes.len()) };
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// # Safety
/// The lengths are those of what `read_input` copies.
#[unsafe(no_mangle)]
unsafe extern "C" fn run(flags_length: usize, source_length: usize) {
    let mut input = vec![0; flags_length + source_length];
    // SAFETY: there is room, as the caller promises.
    unsafe { read_input(input.as_mut_ptr()) };
    let (flags, source) = input.split_at(flags_length);
    if let Err(error) = run_with(&String::from_utf8_lossy(flags), source) {
        let message = error.to_string();
        // SAFETY: the host only reads the message, and before it returns.
        unsafe { write_error(message.as_ptr(), message.len()) };
    }
}

fn run_with(flag_list: &str, source: &[u8]) -> Result<()> {
    let mut flags = Flags::NONE;
    flags.apply(flag_list).map_err(Error::external)?;
    let luwu = crate::create_vm(flags, Page)?;
    lend_clock(&luwu)?;
    crate::run(&luwu, source)
}

/// This target has neither a clock nor a source of randomness.
fn lend_clock(luwu: &Luwu) -> Result<()> {
    luwu.load(include_str!("clock.luwu")).set_name("=playground").call(luwu.create_function(|_, ()| Ok(now()))?)
}
