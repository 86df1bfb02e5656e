//! How a host comes to have exclusive access: on a thread that is not running, on top of a script's frame, or from
//! inside a function that has no frame.
//!
//! The last two use a *spare frame*, which has no function. It gives the host a stack of its own and errors a place to
//! stop, and no level of a traceback counts it.

use super::{Frame, Marker, Place, Thread, ThreadStatus, Want, Wanted};
use crate::heap::{Gc, MAX_CELL};
use crate::native::Checkpoint;
use crate::{Builtin, Call, Error, Flow, Result, Value, Vm};

/// What a thread was doing before the host came to run code on it.
pub(crate) struct Visit {
    /// The thread that was running, which nothing else need be keeping alive.
    pub host: Gc<Thread>,
    status: ThreadStatus,
    nested_base: u16,
    marker: Marker,
    checkpoint: Checkpoint,
}

impl Thread {
    /// Runs `body` with this thread's stack, as the running thread. Nothing can yield out of it.
    ///
    /// If another thread was running, it is again afterwards, and an error has left no frames on this one.
    ///
    /// # Safety
    /// As for [`Call::from_shared`].
    #[inline(always)]
    pub unsafe fn enter<'a, T>(&'a self, body: impl FnOnce(&mut Call<'a>) -> Result<T>) -> Result<T> {
        let vm = self.vm();
        if vm.thread.get() == self.into() { body(&mut Call::new(vm)) } else { self.visit(body) }
    }

    #[inline(never)]
    fn visit<'a, T>(&'a self, body: impl FnOnce(&mut Call<'a>) -> Result<T>) -> Result<T> {
        let vm = self.vm();
        let is_visit = vm.start_visit(self)?;
        let result = body(&mut Call::new(vm));
        if is_visit { vm.end_visit(result.as_ref().err().copied()).and(result) } else { result }
    }
}

impl Vm {
    /// Whether any code is running, so that an error would have somewhere to go.
    pub fn is_executing(&self) -> bool {
        self.poll.is_entered() || !self.visits.borrow().is_empty()
    }

    /// Switches to `thread`, and says whether the switch has to be undone.
    #[inline(never)]
    fn start_visit(&self, thread: &Thread) -> Result<bool> {
        let is_back = self.understudy.get() == Some(self.thread.get()) && thread.status.get() == ThreadStatus::Finished;
        if is_back && std::ptr::eq(thread, self.main_thread()) && !self.is_executing() {
            self.switch_to(thread, ThreadStatus::Normal);
            return Ok(false);
        }
        if thread.stack().frame().closure().is_some() {
            // It died of a lack of memory, even for the frame that would hold its error.
            return Err(Error::MEMORY);
        }
        let (host, status) = (self.thread.get(), thread.status.get());
        self.switch_to(thread, ThreadStatus::Normal);
        let nested_base = thread.nested_base.replace(self.nested.get() as u16);
        let (marker, checkpoint) = (self.frame().marker.get(), Checkpoint::new(self, 0));
        self.visits.borrow_mut().push(Visit { host, status, nested_base, marker, checkpoint });
        Ok(true)
    }

    #[inline(never)]
    fn end_visit(&self, error: Option<Error>) -> Result<()> {
        let Some(visit) = self.visits.borrow_mut().pop() else { return Ok(()) };
        if let Some(error) = error {
            self.raise(error);
            visit.checkpoint.rewind(self, 0);
        }
        self.frame().marker.set(visit.marker);
        self.thread().nested_base.set(visit.nested_base);
        self.switch_to(&visit.host, visit.status);
        error.map_or(Ok(()), |_| Err(Error::THROWN))
    }

    /// Lets the main thread be resumed like any other, by having another be the running thread while it is suspended.
    pub(crate) fn stand_in_for_main_thread(&self) -> Result<()> {
        let understudy =
            self.understudy.get().map_or_else(|| Thread::create(self, self.globals()), |known| Ok(known.get()))?;
        self.understudy.set(Some(understudy.into()));
        self.switch_to(understudy, ThreadStatus::Finished);
        Ok(())
    }

    /// Pushes a frame with no function whose values start at `base`. The limit on calls does not apply.
    pub(crate) fn push_view<'a>(&self, base: Place, wanted: Wanted) -> Result<&'a Frame> {
        let frame = self.push_unlimited_frame()?;
        frame.function.set(None);
        frame.base.set(base);
        frame.wanted.set(wanted);
        frame.shift.set(0);
        frame.marker.set(Marker::None);
        Ok(frame)
    }

    /// Pushes a spare frame with an empty stack, above all that the innermost one uses. `kept` goes just below it.
    pub(crate) fn push_spare_frame<'a>(&self, kept: Value<'_>) -> Result<&'a Frame> {
        let top = self.stack.top.get().since(self.frame().base.get());
        let place = self.reserve(self.stack.first_free(), 2)?;
        let frame = self.push_view(place.add(1), Wanted::new(Want::Nothing, 0))?;
        frame.saved.set(top as u32);
        place.set(kept);
        self.stack.top.set(place.add(1));
        Ok(frame)
    }

    /// Undoes `push_spare_frame`, and returns what it kept.
    pub(crate) fn pop_spare_frame<'a>(&self) -> Value<'a> {
        let (kept, top) = (self.frame().origin().get(), self.frame().saved.get());
        self.stack.top.set(self.pop_frame().base.get().add(top as usize));
        kept
    }

    /// Runs `body`, which calls the host. If that drops an error whose frames are still in place, the error goes on.
    pub(crate) fn in_same_frame<T>(&self, body: impl FnOnce() -> Result<T>) -> Result<T> {
        let depth = self.thread().frames().len();
        let result = body()?;
        if self.is_unwinding.get() || self.thread().frames().len() != depth { Err(Error::THROWN) } else { Ok(result) }
    }

    /// Makes the VM's error the one value that the host sees on a thread whose frames must stay in place.
    pub(crate) fn show_error(&self) -> Result<()> {
        self.push_spare_frame(Value::NIL)?;
        Call::new(self).push(self.error_value.get())
    }

    /// Runs `body` from where there is no safepoint, as if the function that is running had called a native one with
    /// no arguments. Meanwhile nothing is collected or can yield, and the values that were on the stack stay in place.
    ///
    /// # Safety
    /// No finalizer is running, and `body` changes no table or buffer that the interrupted function is working on.
    pub unsafe fn aside<T>(&self, body: impl FnOnce(&mut Call<'_>) -> Result<T>) -> Result<T> {
        static NAMELESS: Builtin = Builtin::framed("", |_| Ok(Flow::results(0)));
        let (thread, function) = (self.thread(), self.function(&NAMELESS)?);
        // Large storage can be freed at once, which matters while nothing is collected.
        let mut storage = self.allocate_storage(&thread.header, MAX_CELL * 2)?;
        let (start, depth) =
            (Place::from(storage.start.cast_const().cast::<crate::value::Slot>()), thread.frames().len());
        let result = self.push_view(start.add(1), Wanted::new(Want::Nothing, 0)).and_then(|frame| {
            frame.function.set(Some(function.into()));
            start.set(function.into());
            let (top, limit) = (self.stack.top.replace(start.add(1)), self.stack.limit.replace(start.add(1)));
            let (values, open) = (thread.values.replace(storage), thread.open.take());
            let (nested, floor, _pin) = (self.nested.replace(self.nested.get() + 1), self.poll.enter(), self.gc.pin());
            let result = body(&mut Call::new(self)).map_err(|error| {
                self.raise(error);
                Error::THROWN
            });
            self.unwind_to(&thread.frames()[depth - 1], thread.bottom());
            self.is_unwinding.set(false);
            self.poll.set_floor(floor);
            self.nested.set(nested);
            thread.open.set(open);
            storage = thread.values.replace(values);
            self.stack.top.set(top);
            self.stack.limit.set(limit);
            result
        });
        // SAFETY: every frame and variable that pointed into it is gone.
        unsafe { self.free_storage(&thread.header, storage) };
        result
    }
}

impl Call<'_> {
    /// Runs `body` with an empty stack of its own, while level 0 stays the function that it is now.
    pub fn with_spare_frame<T>(&mut self, body: impl FnOnce(&mut Call<'_>) -> Result<T>) -> Result<T> {
        self.push_spare_frame(Value::NIL)?;
        let floor = self.poll.enter();
        let vm = self.thread().vm();
        let result = vm.in_same_frame(|| body(&mut Call::new(vm)));
        self.poll.set_floor(floor);
        result.inspect(|_| _ = self.pop_spare_frame())
    }
}
