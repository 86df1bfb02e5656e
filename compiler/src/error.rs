//! Why a source file does not compile.
//!
//! The passes stop at the first [`Failure`], which knows only its span. Its line and column are counted once, when it
//! becomes an [`Error`].

use std::fmt;
use std::ops::Range;

use crate::ast::Span;
use crate::lexer::BYTE_ORDER_MARK;

/// The first error in a source file. It displays as `line: message`, ready to follow a chunk's name and a colon.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// What is wrong, in Luau's words: the text that follows `chunk:line: `.
    pub message: String,
    /// The bytes of the source that are at fault. It is empty at the end of the source.
    pub span: Range<usize>,
    /// The line on which the span starts, from 1.
    pub line: u32,
    /// The byte of that line at which the span starts, from 1.
    pub column: u32,
    is_incomplete: bool,
}

impl Error {
    /// Whether the source merely ended too soon, so that a REPL should read another line.
    pub fn is_incomplete(&self) -> bool {
        self.is_incomplete
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}: {}", self.line, self.message)
    }
}

impl std::error::Error for Error {}

/// The failure is boxed to keep results, and with them the frames of the recursive passes, small.
pub(crate) type Result<T = ()> = std::result::Result<T, Box<Failure>>;

#[derive(Debug)]
pub(crate) struct Failure {
    pub cause: Cause,
    span: Span,
    message: String,
}

/// What might still turn a failure into success.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    /// Nothing.
    Invalid,
    /// More source.
    Incomplete,
    /// A larger stack.
    TooHigh,
    /// Code that spares registers instead of time.
    OutOfRegisters,
}

impl Failure {
    #[cold]
    pub fn new(span: Span, message: impl fmt::Display) -> Box<Failure> {
        Box::new(Failure { cause: Cause::Invalid, span, message: message.to_string() })
    }

    pub fn because(mut self: Box<Self>, cause: Cause) -> Box<Failure> {
        self.cause = cause;
        self
    }

    pub fn locate(self, source: &[u8]) -> Error {
        let before = &source[..self.span.start as usize];
        let before = before.strip_prefix(BYTE_ORDER_MARK).unwrap_or(before);
        let line_start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
        Error {
            message: self.message,
            span: self.span.range(),
            line: memchr::memchr_iter(b'\n', before).count() as u32 + 1,
            column: (before.len() - line_start) as u32 + 1,
            is_incomplete: self.cause == Cause::Incomplete,
        }
    }
}
