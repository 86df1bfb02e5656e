//! What can be asked about functions and the calls under way.

use crate::thread::Frame;
use crate::{Builder, Function, Result, Thread, Vm};

/// A call that is under way.
#[derive(Clone, Copy)]
pub struct FrameInfo<'a> {
    /// The function.
    pub function: &'a Function,
    /// The line that a script function is on, which is zero if it was compiled without lines.
    pub line: Option<u32>,
    /// Whether tail calls have replaced the calls between this one and the next level.
    pub follows_tail_call: bool,
    pub(crate) thread: &'a Thread,
    pub(crate) frame: &'a Frame,
}

impl Function {
    /// Its name.
    pub fn name(&self) -> Option<&[u8]> {
        match self.closure() {
            Some(closure) => {
                Some(closure.prototype.unit.string(closure.prototype.bytecode().debug.name?).get().bytes())
            }
            None => match self.host() {
                Some(part) => part.name().map(|name| name.to_bytes()),
                None => self.builtin()?.debug_name().map(str::as_bytes),
            },
        }
    }

    /// The name of its chunk, as it was given.
    pub fn source(&self) -> &[u8] {
        self.closure().map_or(b"=[C]", |closure| closure.prototype.unit.source.get().bytes())
    }

    /// The name of its chunk, as messages give it.
    pub fn short_source(&self) -> &[u8] {
        self.closure().map_or(b"[C]", |closure| closure.prototype.unit.short_source.get().bytes())
    }

    /// The line on which a script function starts.
    pub fn line_defined(&self) -> Option<u32> {
        self.closure().map(|closure| closure.prototype.bytecode().debug.line_defined)
    }

    /// How many named parameters it has, and whether it takes `...`.
    pub fn arity(&self) -> (usize, bool) {
        let bytecode = self.closure().map(|closure| closure.prototype.bytecode());
        bytecode.map_or((0, true), |bytecode| (bytecode.parameters.into(), bytecode.is_variadic))
    }

    /// Whether it comes from a chunk that returns its `export`ed values.
    pub fn uses_export(&self) -> bool {
        self.closure().is_some_and(|closure| closure.prototype.unit.uses_export)
    }
}

impl Thread {
    /// The calls that are under way, from the one `level` levels up from the innermost outwards.
    pub fn calls(&self, level: usize) -> impl Iterator<Item = FrameInfo<'_>> {
        let calls = self.frames().iter().rev().filter_map(|frame| Some((frame, frame.function.get()?.get())));
        calls.skip(level).map(|(frame, function)| {
            let line = function.closure().map(|closure| closure.prototype.line(frame.ip.get()));
            FrameInfo { function, line, follows_tail_call: frame.wanted.get().follows_tail_call(), thread: self, frame }
        })
    }

    /// How many calls are under way.
    pub fn depth(&self) -> usize {
        self.frames().iter().filter(|frame| frame.function.get().is_some()).count()
    }

    /// The call `level` levels up from the innermost one.
    pub fn frame(&self, level: usize) -> Option<FrameInfo<'_>> {
        self.calls(level).next()
    }

    /// The function of the innermost call.
    #[inline(always)]
    pub fn function(&self) -> Option<&Function> {
        let innermost = self.stack().frame().function.get();
        innermost
            .or_else(|| self.frames().iter().rev().find_map(|frame| frame.function.get()))
            .map(|function| function.get())
    }

    /// Appends a line for each script function that is under way, from `level` outwards.
    pub fn write_traceback(&self, vm: &Vm, level: usize, text: &mut Builder) -> Result<()> {
        for frame in self.calls(level) {
            let Some(line) = frame.line else { continue };
            text.push(vm, frame.function.short_source())?;
            if line > 0 {
                text.push_byte(vm, b':')?;
                text.push_integer(vm, line.into())?;
            }
            if let Some(name) = frame.function.name() {
                text.push(vm, b" function ")?;
                text.push(vm, name)?;
            }
            text.push(vm, if frame.follows_tail_call { b"\n(...tail calls...)\n" } else { b"\n" })?;
        }
        Ok(())
    }
}
