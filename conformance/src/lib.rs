//! Tests and benchmarks of luwu beside reference Luau.
//!
//! [`subject`] and [`reference`](mod@reference) run a [`Script`] in the same surroundings, so that any difference in
//! what it prints or in how long it takes belongs to the implementation. The package's README has the conventions.

pub mod boundary;
pub mod difference;
pub mod frames;
pub mod library;
pub mod loading;
pub mod modes;
pub mod reference;
mod script;
pub mod subject;

pub use script::{Dialect, Script};

const CHUNK_NAME: &str = "=script";
const BENCHMARK_OPTIMIZATION_LEVEL: u8 = 2;
const UNEXPECTED_YIELD: &str = "thread yielded unexpectedly";

/// Whether a script ran to its end, or else the text of the syntax error or uncaught error that stopped it.
pub type Ending = Result<(), String>;

/// Everything that a test script shows of itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transcript {
    /// What it gave to `print`.
    pub printed: Vec<u8>,
    /// How it ended.
    pub ending: Ending,
}

impl Transcript {
    /// The printed lines, then a line `uncaught error: ...` if there was one.
    pub fn text(&self) -> Vec<u8> {
        match &self.ending {
            Ok(()) => self.printed.clone(),
            Err(message) => [&self.printed[..], b"uncaught error: ", message.as_bytes(), b"\n"].concat(),
        }
    }
}

/// A benchmark program, loaded into a coroutine of a fresh, sandboxed state.
pub trait Program {
    /// Runs it, once. Nothing else happens here, since this is what is timed.
    fn run(&mut self) -> Ending;
}

/// A compiled benchmark program. Each call loads it into a state of its own.
pub type Launcher = Box<dyn Fn() -> Result<Box<dyn Program>, String>>;

/// A script in a coroutine of a fresh, sandboxed state with no JIT, which does some work each time that it is resumed.
pub trait Worker {
    /// Resumes it with `amount`, and returns the number that it yields.
    fn resume(&mut self, amount: u32) -> Result<f64, String>;
}

/// A program that is a closure.
struct Timed<F>(F);

impl<F: FnMut() -> Ending> Program for Timed<F> {
    fn run(&mut self) -> Ending {
        self.0()
    }
}
