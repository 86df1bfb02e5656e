//! Errors as return values.
//!
//! An [`Error`] is one pointer, to a description that is static wherever it can be, so a path that fails with a fixed
//! message makes no call. It becomes a Luwu value, with a position, only when it reaches the interpreter.

use std::fmt::Display;

use crate::{Str, Value, Vm};

/// The result of anything that can raise a script error.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A script error on its way to the interpreter. Return it: the VM may hold the rest of it, until the next one.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Error(#[doc(hidden)] pub &'static Fault<&'static str>);

/// What went wrong, with text of type `T`.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault<T> {
    /// A failed operation. It has a position only if a script function performed it.
    Operation(T),
    /// A native function's complaint, with the position of its caller.
    Message(T),
    /// A native function's complaint about its argument with this number.
    Argument(usize, T),
    /// The argument with this number is not of this type.
    Type(usize, T),
    Memory,
    /// The description is in the VM.
    Pending,
    /// The error value and its status are in the VM.
    Thrown,
    /// A frameless function needs the stack to grow before it can return.
    NeedsStack,
    /// A frameless function leaves this call to its framed form.
    NeedsFrame,
}

/// The kind of an error that has been raised.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Any error but the two below.
    Runtime,
    /// An allocation failed.
    Memory,
    /// An error handler failed.
    Handler,
}

/// An [`Error`](crate::Error) with a fixed message, which gets the position of the native function's caller.
#[macro_export]
macro_rules! error {
    ($message:expr) => {
        $crate::Error(&$crate::Fault::Message($message))
    };
}

/// An [`Error`](crate::Error) that reads `invalid argument #NUMBER to 'NAME' (MESSAGE)`.
#[macro_export]
macro_rules! argument_error {
    ($number:expr, $message:expr) => {
        $crate::Error(&$crate::Fault::Argument($number, $message))
    };
}

/// An [`Error`](crate::Error) with a fixed message, which has a position only if a script performed the operation.
#[macro_export]
macro_rules! operation_error {
    ($message:expr) => {
        $crate::Error(&$crate::Fault::Operation($message))
    };
}

impl Error {
    /// `not enough memory`
    pub const MEMORY: Error = Error(&Fault::Memory);
    /// `attempt to modify a readonly table`
    pub const READONLY: Error = operation_error!("attempt to modify a readonly table");
    /// Not an error: a leaf function leaves this call to the function given to [`or_framed`](crate::Builtin::or_framed).
    pub const NEEDS_FRAME: Error = Error(&Fault::NeedsFrame);
    /// The error that was last raised, whose value is in the VM.
    pub const THROWN: Error = Error(&Fault::Thrown);
    pub(crate) const NEEDS_STACK: Error = Error(&Fault::NeedsStack);
}

impl<T: AsRef<[u8]>> Fault<T> {
    fn as_bytes(&self) -> Fault<&[u8]> {
        match self {
            Fault::Operation(text) => Fault::Operation(text.as_ref()),
            Fault::Message(text) => Fault::Message(text.as_ref()),
            Fault::Argument(number, text) => Fault::Argument(*number, text.as_ref()),
            Fault::Type(number, text) => Fault::Type(*number, text.as_ref()),
            Fault::Memory => Fault::Memory,
            Fault::Pending | Fault::Thrown | Fault::NeedsStack | Fault::NeedsFrame => Fault::Thrown,
        }
    }
}

impl Vm {
    #[cold]
    fn pend(&self, fault: Fault<Vec<u8>>) -> Error {
        self.pending_fault.set(Some(fault));
        Error(&Fault::Pending)
    }

    /// Like [`error!`](crate::error!), with a computed message.
    #[cold]
    pub fn error(&self, message: impl Into<Vec<u8>>) -> Error {
        self.pend(Fault::Message(message.into()))
    }

    /// Like [`argument_error!`](crate::argument_error!), with a computed number or message. Numbers start at 1.
    #[cold]
    pub fn argument_error(&self, number: usize, message: impl Into<Vec<u8>>) -> Error {
        self.pend(Fault::Argument(number, message.into()))
    }

    /// An error that says that argument `number` (from 1) is missing, or is not an `expected`.
    #[cold]
    pub fn type_error(&self, number: usize, expected: &str) -> Error {
        self.pend(Fault::Type(number, expected.into()))
    }

    /// Like [`operation_error!`](crate::operation_error!), with a computed message.
    #[cold]
    pub fn operation_error(&self, message: impl Into<Vec<u8>>) -> Error {
        self.pend(Fault::Operation(message.into()))
    }

    /// An error whose value is `value`, unchanged.
    pub fn throw(&self, value: Value<'_>) -> Error {
        self.throw_with(Status::Runtime, value)
    }

    pub(crate) fn throw_with(&self, status: Status, value: Value<'_>) -> Error {
        self.error_value.set(value);
        self.error_status.set(status);
        Error::THROWN
    }

    /// `attempt to ACTION a TYPE value`
    #[cold]
    pub(crate) fn unsupported(&self, action: &str, value: Value<'_>) -> Error {
        self.operation_error(format!("attempt to {action} a {} value", self.type_name(value)))
    }

    /// Turns `error` into the VM's error value. The frame that raised it is still the top one.
    pub(crate) fn raise(&self, error: Error) {
        let pending = if *error.0 == Fault::Pending { self.pending_fault.take() } else { None };
        let (level, text) = match pending.as_ref().map_or_else(|| error.0.as_bytes(), Fault::as_bytes) {
            Fault::Operation(text) => (0, text.to_vec()),
            Fault::Message(text) => (1, text.to_vec()),
            Fault::Argument(number, text) => (1, self.argument_complaint(number, text)),
            Fault::Type(number, expected) => {
                (1, self.type_complaint(number, self.stack_value(number.wrapping_sub(1)), expected))
            }
            Fault::Memory => return self.raise(self.throw_fixed(Status::Memory)),
            _ => return,
        };
        let _ = match self.with_position(level, &text) {
            Ok(message) => self.throw(message.into()),
            Err(_) => self.throw_fixed(Status::Memory),
        };
    }

    /// One of the errors whose message needs no allocation.
    pub(crate) fn throw_fixed(&self, status: Status) -> Error {
        let message = if status == Status::Memory { &self.names.out_of_memory } else { &self.names.handler_failed };
        self.throw_with(status, message.get().into())
    }

    /// `message`, after the position of the function `level` calls up, if that is a script function.
    pub fn with_position(&self, level: usize, message: &[u8]) -> Result<&Str> {
        let mut text = self.builder();
        if let Some(frame) = self.thread().frame(level)
            && let Some(line) = frame.line
            && (line > 0 || level == 0)
        {
            text.push(self, frame.function.short_source())?;
            text.push_byte(self, b':')?;
            text.push_integer(self, line.into())?;
            text.push(self, b": ")?;
        }
        text.push(self, message)?;
        text.finish(self)
    }

    /// The message for the running function's argument `number`, which is `value` or missing, and not an `expected`.
    pub fn type_complaint(&self, number: impl Display, value: Option<Value<'_>>, expected: &[u8]) -> Vec<u8> {
        match value.map(|value| self.type_name(value).bytes()) {
            Some(actual) => self.argument_complaint(number, &[expected, b" expected, got ", actual].concat()),
            None => self.complaint("missing", number, &[expected, b" expected"].concat()),
        }
    }

    /// The message that says what is wrong with the running function's argument `number`.
    pub fn argument_complaint(&self, number: impl Display, detail: &[u8]) -> Vec<u8> {
        self.complaint("invalid", number, detail)
    }

    fn complaint(&self, adjective: &str, number: impl Display, detail: &[u8]) -> Vec<u8> {
        let name = match self.thread().frame(0).and_then(|frame| frame.function.name()) {
            Some(b"__namecall") => self.thread().namecall().map(Str::bytes),
            name => name,
        };
        let callee = name.map_or(Vec::new(), |name| [b" to '", name, b"'"].concat());
        [format!("{adjective} argument #{number}").as_bytes(), &callee, b" (", detail, b")"].concat()
    }
}
