//! Standard output, standard error and the exit status.
//!
//! Output that does not go to a terminal is written in large blocks. It is flushed before anything goes to standard
//! error, so the two stay in order when they share a file.

use std::cell::{Cell, OnceCell, RefCell};
use std::fmt::Display;
use std::fs;
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Stdout, Write};
use std::path::Path;
use std::process::ExitCode;
use std::rc::Rc;

use luwu::Interrupter;

use crate::input;

/// What a pipe holds on Linux.
const BLOCK_SIZE: usize = 64 * 1024;

/// How the process is to end, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Success = 0,
    Failure = 1,
    /// As a shell reports a command that SIGINT ended.
    Interrupted = 130,
}

/// The process's output. Its clones share one buffer.
#[derive(Clone)]
pub struct Console(Rc<Shared>);

struct Shared {
    output: RefCell<BufWriter<Stdout>>,
    /// Why standard output takes nothing more.
    breakage: OnceCell<io::Error>,
    interrupter: OnceCell<Interrupter>,
    status: Cell<Status>,
}

impl Console {
    pub fn new() -> Console {
        let block_size = if io::stdout().is_terminal() { 0 } else { BLOCK_SIZE };
        Console(Rc::new(Shared {
            output: RefCell::new(BufWriter::with_capacity(block_size, io::stdout())),
            breakage: OnceCell::new(),
            interrupter: OnceCell::new(),
            status: Cell::new(Status::Success),
        }))
    }

    /// Has scripts stopped if standard output breaks. An error alone would not do, since `pcall` catches that.
    pub fn stop_on_breakage(&self, interrupter: Interrupter) {
        self.0.interrupter.get_or_init(|| interrupter);
    }

    /// Whether standard output has broken, so that there is no point in going on.
    pub fn is_broken(&self) -> bool {
        self.0.breakage.get().is_some()
    }

    /// Writes to standard output. `finish` reports a failure.
    pub fn print(&self, bytes: impl AsRef<[u8]>) {
        self.attempt(|output| output.write_all(bytes.as_ref()));
    }

    /// Writes a file, or standard output if `path` is `-`, and reports a failure.
    pub fn write_file(&self, path: &Path, bytes: impl AsRef<[u8]>) {
        if input::is_standard_stream(path) {
            self.print(bytes);
        } else if let Err(error) = fs::write(path, bytes) {
            self.fail(format_args!("luwu: cannot write {}: {error}", path.display()));
        }
    }

    /// Writes out what is waiting.
    pub fn drain(&self) {
        self.attempt(Write::flush);
    }

    fn attempt(&self, operation: impl FnOnce(&mut BufWriter<Stdout>) -> io::Result<()>) {
        if !self.is_broken()
            && let Err(error) = operation(&mut self.0.output.borrow_mut())
        {
            self.0.breakage.get_or_init(|| error);
            self.0.interrupter.get().inspect(|interrupter| interrupter.interrupt());
        }
    }

    /// Writes a line to standard error.
    pub fn warn(&self, message: impl Display) {
        self.drain();
        // There is nowhere left to report a failure of this.
        let _ = io::stderr().write_all(format!("{message}\n").as_bytes());
    }

    /// Writes a line to standard error, and makes the process fail in the end.
    pub fn fail(&self, message: impl Display) {
        self.warn(message);
        self.worsen(Status::Failure);
    }

    pub fn worsen(&self, status: Status) {
        self.0.status.set(self.0.status.get().max(status));
    }

    pub fn finish(&self) -> ExitCode {
        self.drain();
        // A reader that has seen enough, as `head` has, is not a failure.
        if let Some(error) = self.0.breakage.get().filter(|error| error.kind() != ErrorKind::BrokenPipe) {
            self.fail(format_args!("luwu: cannot write to standard output: {error}"));
        }
        ExitCode::from(self.0.status.get() as u8)
    }
}

/// For the VM's `print`.
impl Write for Console {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.print(bytes);
        self.0.breakage.get().map_or(Ok(bytes.len()), |error| Err(error.kind().into()))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.drain();
        Ok(())
    }
}
