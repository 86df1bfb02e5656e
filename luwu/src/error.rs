//! What can go wrong. An error holds no handle, so it can leave its thread and outlive its VM.

use std::error::Error as StdError;
use std::fmt::Display;
use std::iter;
use std::ops::Range;
use std::sync::Arc;

/// The result of anything that uses a VM.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation failed. It displays as the message that a script would see.
///
/// ```
/// use luwu::{Error, Luwu};
///
/// let luwu = Luwu::new();
/// let error = luwu.load("local function fail() error('no') end\nfail()").set_name("=game").exec().unwrap_err();
/// assert_eq!(error.to_string(), "game:1: no");
/// assert_eq!(error.traceback(), Some("[C] function error\ngame:1 function fail\ngame:2\n"));
///
/// let Err(Error::Syntax(error)) = luwu.load("local x = = 1").exec() else { panic!("it does not compile") };
/// assert_eq!((error.line, error.span.clone()), (1, 10..11));
/// ```
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Source text does not compile.
    #[error(transparent)]
    Syntax(Arc<SyntaxError>),
    /// A chunk is neither usable bytecode nor text that the compiler can read.
    #[error(transparent)]
    Load(Arc<LoadError>),
    /// A script, or an operation on a value, raised an error.
    #[error(transparent)]
    Runtime(Arc<RuntimeError>),
    /// A value does not fit the type that was asked for.
    #[error(transparent)]
    Conversion(Arc<ConversionError>),
    /// An error of the host's own.
    #[error(transparent)]
    External(Arc<dyn StdError + Send + Sync>),
    /// An allocation failed.
    #[error("not enough memory")]
    Memory,
    /// A handle was used after its VM was dropped.
    #[error("the VM has been dropped")]
    Closed,
    /// A handle was given to a VM that it does not belong to.
    #[error("the value belongs to another VM")]
    WrongVm,
    /// The VM's output, or an interrupt callback, tried to use the VM in the middle of a library function.
    #[error("the VM cannot be used in the middle of a library function")]
    Busy,
}

impl Error {
    /// An error with this message. When a callback returns it, it gains the position of the script that called.
    pub fn runtime(message: impl Display) -> Error {
        Error::external(message.to_string())
    }

    /// Wraps an error of the host's. A script sees its message, and [`downcast_ref`](Error::downcast_ref) finds it
    /// again if the script lets it through.
    pub fn external(error: impl Into<Box<dyn StdError + Send + Sync>>) -> Error {
        Error::External(error.into().into())
    }

    /// The error of a conversion that wanted `expected` and was given `found`.
    #[cold]
    pub fn conversion(expected: impl Into<String>, found: impl Into<String>) -> Error {
        Error::Conversion(Arc::new(ConversionError { expected: expected.into(), found: found.into() }))
    }

    /// An error that a callback raises with exactly this message, and no position.
    pub(crate) fn verbatim(message: String) -> Error {
        let error =
            RuntimeError { message, traceback: String::new(), cause: None, is_text: true, is_interrupted: false };
        Error::Runtime(Arc::new(error))
    }

    /// The calls that were under way when a script failed.
    pub fn traceback(&self) -> Option<&str> {
        if let Error::Runtime(error) = self { Some(&error.traceback) } else { None }
    }

    /// Whether a script failed after its VM was [interrupted](crate::Interrupter), or its
    /// [deadline](crate::Luwu::set_deadline) had passed.
    pub fn is_interrupted(&self) -> bool {
        matches!(self, Error::Runtime(error) if error.is_interrupted)
    }

    /// The first `T` among this error and its causes, such as the host's own error or a module's [`SyntaxError`].
    ///
    /// ```
    /// use std::num::ParseIntError;
    ///
    /// # let luwu = luwu::Luwu::new();
    /// let parse = luwu.create_function(|_, text: String| text.parse::<i32>().map_err(luwu::Error::external))?;
    /// let error = luwu.load("(...)('seven')").call::<()>(parse).unwrap_err();
    /// assert!(error.downcast_ref::<ParseIntError>().is_some());
    /// # Ok::<(), luwu::Error>(())
    /// ```
    pub fn downcast_ref<T: StdError + 'static>(&self) -> Option<&T> {
        iter::successors(Some(self as &dyn StdError), |&error| error.source())
            .find_map(|error| error.downcast_ref().map_or(error, Error::details).downcast_ref())
    }

    fn details(&self) -> &(dyn StdError + 'static) {
        match self {
            Error::Syntax(error) => &**error,
            Error::Load(error) => &**error,
            Error::Runtime(error) => &**error,
            Error::Conversion(error) => &**error,
            Error::External(error) => &**error,
            Error::Memory | Error::Closed | Error::WrongVm | Error::Busy => self,
        }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Error {
        Error::external(error)
    }
}

/// The first mistake in a chunk's source.
#[derive(Debug, thiserror::Error)]
#[error("{chunk}:{line}: {message}")]
#[non_exhaustive]
pub struct SyntaxError {
    /// The chunk's name, as messages give it.
    pub chunk: String,
    /// What is wrong, without the position.
    pub message: String,
    /// The bytes of the source that are at fault.
    pub span: Range<usize>,
    /// The line on which the span starts, from 1.
    pub line: u32,
    /// The byte of that line at which the span starts, from 1.
    pub column: u32,
    /// The text of that line, without its ending.
    pub source_line: Vec<u8>,
    /// Whether the source merely ended too soon, so that a REPL should read another line.
    pub is_incomplete: bool,
}

/// Why a chunk was refused: bytecode that is damaged or needs a flag, or text in the wrong encoding.
#[derive(Debug, thiserror::Error)]
#[error("{chunk}: {reason}")]
#[non_exhaustive]
pub struct LoadError {
    /// The chunk's name, as messages give it.
    pub chunk: String,
    /// What is wrong with it.
    pub reason: String,
}

/// An error that no script caught.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct RuntimeError {
    /// The error's value as text, with its position if it has one.
    pub message: String,
    /// A line for each call that was under way, innermost first. The middle of a long one is left out.
    pub traceback: String,
    /// The error that a callback returned, if that is where this one began.
    #[source]
    pub cause: Option<Error>,
    /// Whether the value was a string or a number.
    pub(crate) is_text: bool,
    pub(crate) is_interrupted: bool,
}

/// A value that does not fit a type.
#[derive(Debug, thiserror::Error)]
#[error("{expected} expected, got {found}")]
#[non_exhaustive]
pub struct ConversionError {
    /// What was wanted.
    pub expected: String,
    /// The value's type or, if the type was right, the value.
    pub found: String,
}
