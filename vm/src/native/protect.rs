//! Catching errors in native code.

use crate::thread::{Frame, Marker};
use crate::{Call, Error, Result, Status, Value, Vm};

/// How the running thread stood before something that may fail.
#[derive(Clone, Copy)]
pub(crate) struct Checkpoint {
    /// The offset of the innermost frame.
    frame: usize,
    length: usize,
    nested: u32,
}

impl Checkpoint {
    /// The top `consumed` values are not to come back.
    #[inline(always)]
    pub fn new(vm: &Vm, consumed: usize) -> Checkpoint {
        let length = Call::new(vm).len().saturating_sub(consumed);
        Checkpoint { frame: vm.thread().frame_offset(vm.frame()), length, nested: vm.nested.get() }
    }

    /// How many frames there were.
    fn depth(self) -> usize {
        self.frame / size_of::<Frame>() + 1
    }

    /// Drops the frames and values that have been added since, except for the top `kept` values.
    pub fn rewind(self, vm: &Vm, kept: usize) {
        let (frames, top) = (vm.thread().frames(), vm.stack.top.get());
        // The call that failed began at the end of this frame's values, or where the next frame says.
        let end = frames.get(self.depth()).map_or(top, |callee| callee.origin());
        let frame = &frames[self.depth() - 1];
        let end = frame.base.get().add(end.since(frame.base.get()).min(self.length));
        vm.unwind_to(frame, end);
        frame.marker.set(Marker::None);
        end.fill_from(top.sub(kept), kept, 0);
        vm.stack.top.set(end.add(kept));
        vm.nested.set(self.nested);
        vm.is_unwinding.set(false);
    }

    /// Rewinds, and pushes the VM's error. If there is no room even for that, the caller still has its status.
    fn catch(self, vm: &Vm) {
        self.rewind(vm, 0);
        let _ = Call::new(vm).push(vm.error_value.get());
        vm.error_value.set(Value::NIL);
    }

    /// Catches `error`, and returns what `inspect` made of it first.
    #[cold]
    #[inline(never)]
    fn report<E>(self, vm: &Vm, error: Error, inspect: impl FnOnce(&Vm, Status, Value<'_>) -> E) -> E {
        vm.raise(error);
        let report = inspect(vm, vm.error_status.get(), vm.error_value.get());
        self.catch(vm);
        report
    }
}

/// The function that [`Call::call_protected`] gives an error to, while the frames that raised it are still there.
#[derive(Clone, Copy)]
pub struct Handler {
    /// Its index on the stack.
    pub index: usize,
    /// Whether all of its results replace the error, or exactly one.
    pub keeps_all_results: bool,
}

impl Call<'_> {
    /// Runs `body`. If it fails, `inspect` sees the error's status and value while the frames that raised it are still
    /// there to be traced. Then the stack goes back to its length before `body`, at most, and the error is pushed.
    #[inline(always)]
    pub fn protect<T, E>(
        &mut self,
        body: impl FnOnce(&mut Call<'_>) -> Result<T>,
        inspect: impl FnOnce(&Vm, Status, Value<'_>) -> E,
    ) -> Result<T, E> {
        let checkpoint = Checkpoint::new(self, 0);
        let error = match body(self) {
            Ok(result) if !self.is_unwinding.get() => return Ok(result),
            Ok(_) => Error::THROWN,
            Err(error) => error,
        };
        Err(checkpoint.report(self, error, inspect))
    }

    /// Like [`call`](Call::call), but an error replaces the function and its arguments instead of being returned.
    #[inline(always)]
    pub fn call_protected(&mut self, arguments: usize, handler: Option<Handler>) -> Result<usize, Status> {
        let checkpoint = Checkpoint::new(self, arguments + 1);
        // The `Call` goes by value, so that it can stay in a register.
        self.call_inline(arguments).map_err(|error| Call::new(self).recover(error, checkpoint, handler))
    }

    #[cold]
    #[inline(never)]
    fn recover(mut self, error: Error, checkpoint: Checkpoint, handler: Option<Handler>) -> Status {
        self.raise(error);
        let status = self.error_status.get();
        if handler.is_some() && status != Status::Memory {
            self.heap.host.allocator.forget_refusal();
        }
        match handler.map(|handler| self.handle(checkpoint, handler)) {
            Some(Ok(results)) => {
                checkpoint.rewind(&self, results);
                return status;
            }
            Some(Err(error)) => {
                self.raise(error);
                if (status, self.error_status.get()) != (Status::Memory, Status::Memory) {
                    self.raise(self.throw_fixed(Status::Handler));
                }
            }
            None => {}
        }
        checkpoint.catch(&self);
        self.error_status.get()
    }

    /// Calls `handler` with the VM's error, above the frames that raised it.
    fn handle(&mut self, checkpoint: Checkpoint, handler: Handler) -> Result<usize> {
        let frame = &self.thread().frames()[checkpoint.depth() - 1];
        let function =
            if handler.index < checkpoint.length { frame.base.get().add(handler.index).get() } else { Value::NIL };
        frame.marker.set(Marker::Handling);
        self.is_unwinding.set(false);
        self.push_spare_frame(Value::NIL)?;
        self.push(function)?;
        self.push(self.error_value.get())?;
        self.error_value.set(Value::NIL);
        if handler.keeps_all_results { self.call(1) } else { self.call_for_one(1).map(|()| 1) }
    }

    /// Readies `error` for a trip across frames that cannot return it, after which it goes on as [`Error::THROWN`].
    /// Returns its status and value.
    ///
    /// Code on the way finds the value on top of the stack. If nothing is running that could catch the error, the
    /// frames that raised it are dropped, so that the VM can be used again.
    pub fn expose(&mut self, error: Error) -> (Status, Value<'_>) {
        self.raise(error);
        let value = self.error_value.get();
        if !self.is_executing() {
            Checkpoint { frame: 0, length: usize::MAX, nested: 0 }.rewind(self, 0);
        }
        if self.is_unwinding.get() {
            // The host may call scripts from the frame that shows the error. If it returns instead of passing the
            // error on, that frame gives it away.
            self.is_unwinding.set(self.show_error().is_err());
        } else if !self.get(self.len().wrapping_sub(1)).is_identical(value) {
            let _ = self.push(value);
        }
        (self.error_status.get(), value)
    }
}
