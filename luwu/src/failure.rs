//! Errors as they cross between scripts and Rust.
//!
//! A script's error is any value, and the host's is an [`Error`], which holds no handle. Each side gets the other's as
//! text. The latest to cross in each direction is remembered, so that one that is passed straight back is the original.

use std::cell::RefCell;
use std::fmt::Write;
use std::sync::{Arc, Weak};

use luwu_vm::{self as vm, Metamethod, Status, Type};

use crate::handle::Handle;
use crate::stack::Stack;
use crate::{Error, Luwu, Result, RuntimeError};

/// How many calls a long traceback shows at each end.
const SHOWN_CALLS: usize = 10;

#[derive(Default)]
pub(crate) struct Crossings {
    /// A callback's error, and the value that stands for it.
    inward: RefCell<Option<(Error, Handle)>>,
    /// An error whose message is not all of its value, and the value.
    outward: RefCell<Option<(Weak<RuntimeError>, Handle)>>,
}

/// What has to be noted about an error while the frames that raised it are still there.
pub(crate) struct Trace {
    status: Status,
    traceback: String,
}

impl Trace {
    #[cold]
    pub fn new(thread: &vm::Thread, status: Status) -> Trace {
        Trace { status, traceback: traceback(thread) }
    }
}

/// Lists a thread's calls, native ones too, as the `luau` command does.
pub(crate) fn traceback(thread: &vm::Thread) -> String {
    let frames = || thread.calls(0);
    let hidden = SHOWN_CALLS..frames().count().saturating_sub(SHOWN_CALLS);
    let mut text = String::new();
    // Writing to a string cannot fail.
    let _ = frames().enumerate().try_for_each(|(level, frame)| {
        if hidden.contains(&level) {
            return if level == hidden.start { writeln!(text, "... (+{} frames)", hidden.len()) } else { Ok(()) };
        }
        text += &String::from_utf8_lossy(frame.function.short_source());
        if let Some(line @ 1..) = frame.line {
            write!(text, ":{line}")?;
        }
        if let Some(name) = frame.function.name() {
            write!(text, " function {}", String::from_utf8_lossy(name))?;
        }
        text.write_str(if frame.follows_tail_call { "\n(...tail calls...)\n" } else { "\n" })
    });
    text
}

impl Stack<'_> {
    /// The host's form of the error whose value is on top of the stack.
    #[cold]
    pub(crate) fn take_error(&mut self, trace: Trace) -> Error {
        // The value is missing only if there was no room to push it.
        match self.len().checked_sub(1) {
            Some(top) if trace.status != Status::Memory => self.describe(top, trace).unwrap_or_else(|error| error),
            _ => Error::Memory,
        }
    }

    fn describe(&mut self, index: usize, Trace { traceback, .. }: Trace) -> Result<Error> {
        let luwu = self.luwu();
        let is_thrown = |value: &Handle| value.value(luwu).is_ok_and(|value| value.raw_equals(self.get(index)));
        let cause = match luwu.0.crossings.inward.take().filter(|(_, value)| is_thrown(value)) {
            // It has been here before, from deeper down, where there was more to trace.
            Some((Error::Runtime(error), _)) if !error.traceback.is_empty() => return Ok(Error::Runtime(error)),
            Some((Error::Runtime(_), _)) | None => None,
            Some((error, _)) => Some(error),
        };
        let is_interrupted = luwu.0.signals.is_stopping();
        let message = self.error_message(index);
        let value = self.get(index);
        let is_text = matches!(value.type_of(), Type::String | Type::Number);
        let is_whole = value.as_string().is_some_and(|string| string.bytes() == message.as_bytes());
        let error = Arc::new(RuntimeError { message, traceback, cause, is_text, is_interrupted });
        if !is_whole {
            luwu.0.crossings.outward.replace(Some((Arc::downgrade(&error), Handle::new(luwu, value)?)));
        }
        Ok(Error::Runtime(error))
    }

    /// As `tostring`, unless that fails too.
    fn error_message(&mut self, index: usize) -> String {
        let place = self.base() + index;
        let has_converted = self.vm().metamethod(self.get(index), Metamethod::ToString).is_some()
            && self.try_run(|call| call.push(call.get(place)).and_then(|()| call.stringify())).is_ok();
        let value = self.get(index + usize::from(has_converted));
        self.vm().display(value).unwrap_or_else(|_| self.vm().type_name(value)).to_string()
    }
}

impl Luwu {
    /// Raises a callback's `error`, with the position of the function `level` calls up. The VM holds it only until the
    /// next one, so nothing else may run first.
    #[cold]
    pub(crate) fn throw(&self, error: Error, level: usize) -> vm::Error {
        let Ok(value) = self.error_value(&error, level) else { return vm::Error::MEMORY };
        drop(self.0.crossings.inward.replace(Some((error, value.clone()))));
        value.value(self).map_or(vm::Error::MEMORY, |value| self.vm().throw(value))
    }

    fn error_value(&self, error: &Error, level: usize) -> Result<Handle> {
        let (vm, message) = (self.vm(), error.to_string());
        let text = match (error, &*self.0.crossings.outward.borrow()) {
            (Error::Memory, _) => return Err(Error::Memory),
            (Error::Runtime(error), Some((latest, value))) if latest.as_ptr() == Arc::as_ptr(error) => {
                return Ok(value.clone());
            }
            (Error::Runtime(_), _) => vm.string(message),
            _ => vm.with_position(level, message.as_bytes()),
        };
        Handle::new(self, text.map_err(|_| Error::Memory)?.into())
    }
}
