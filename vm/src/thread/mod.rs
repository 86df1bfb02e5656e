//! Threads: a stack of values and a stack of frames.
//!
//! The running thread's stack pointers live in the VM, and are copied to and from the thread when it is switched.

mod frame;
mod stack;
mod variable;

use std::cell::Cell;

pub(crate) use frame::{Frame, Marker, Want, Wanted};
pub(crate) use stack::{Place, Register, StackState};
pub(crate) use variable::Variable;

use crate::gc::Tracer;
use crate::heap::{Gc, Header, Kind, Storage};
use crate::value::Slot;
use crate::{Function, Result, Status, Str, Table, Value, Vm};

/// How a thread stands, as `coroutine.status` tells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThreadStatus {
    /// It is the running thread.
    Running,
    /// It has yielded, or has not started.
    Suspended,
    /// It has resumed another.
    Normal,
    /// Its function has returned.
    Finished,
    /// An error ended it.
    Failed(Status),
}

impl ThreadStatus {
    /// The name that scripts know it by.
    pub fn name(self) -> &'static str {
        match self {
            ThreadStatus::Running => "running",
            ThreadStatus::Suspended => "suspended",
            ThreadStatus::Normal => "normal",
            ThreadStatus::Finished | ThreadStatus::Failed(_) => "dead",
        }
    }
}

/// What resumed a thread, and so how its results are passed back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Resumer {
    /// `coroutine.resume`
    Resume,
    /// A function from `coroutine.wrap`.
    Wrap,
    /// Native code, which is waiting in a loop of its own.
    Host,
}

/// A thread.
#[repr(C)]
pub struct Thread {
    pub(crate) header: Header,
    pub(crate) status: Cell<ThreadStatus>,
    pub(crate) resumer: Cell<Resumer>,
    /// The VM's count of nested calls when it was resumed. It can yield only at that count.
    pub(crate) nested_base: Cell<u16>,
    saved: StackState,
    values: Cell<Storage>,
    frames: Cell<Storage>,
    /// The captured variables that are still in its registers, highest first.
    open: Cell<Option<Gc<Variable>>>,
    /// The thread that is waiting for it.
    pub(crate) parent: Cell<Option<Gc<Thread>>>,
    globals: Cell<Gc<Table>>,
    pub(crate) namecall: Cell<Option<Gc<Str>>>,
    /// The error that ended it.
    pub(crate) error: Slot,
}

impl Thread {
    pub(crate) fn create<'a>(vm: &'a Vm, globals: &Table) -> Result<&'a Thread> {
        let none = Storage { start: std::ptr::null_mut(), size: 0 };
        let thread = Thread {
            header: Header::new(Kind::Thread, 0),
            status: Cell::new(ThreadStatus::Finished),
            resumer: Cell::new(Resumer::Host),
            nested_base: Cell::new(0),
            saved: StackState::default(),
            values: Cell::new(none),
            frames: Cell::new(none),
            open: Cell::new(None),
            parent: Cell::new(None),
            globals: Cell::new(globals.into()),
            namecall: Cell::new(None),
            error: Slot::new(Value::NIL),
        };
        let thread = vm.allocate(thread, 0)?;
        thread.create_stacks(vm)?;
        Ok(thread)
    }

    /// How it stands.
    pub fn status(&self) -> ThreadStatus {
        self.status.get()
    }

    /// The error that ended it.
    pub fn error(&self) -> Value<'_> {
        self.error.get()
    }

    /// The globals of the code that is loaded on it.
    pub fn globals(&self) -> &Table {
        self.globals.get().get()
    }

    /// Replaces its globals.
    pub fn set_globals(&self, vm: &Vm, globals: &Table) {
        self.globals.set(globals.into());
        vm.gc.barrier(&self.header, globals.into());
    }

    /// The name of the method in the latest call through `__namecall`.
    pub fn namecall(&self) -> Option<&Str> {
        self.namecall.get().map(Gc::get)
    }

    /// Abandons a thread that is suspended or dead, and makes it `Finished`. Returns false for any other.
    pub fn reset(&self, vm: &Vm) -> bool {
        if matches!(self.status(), ThreadStatus::Running | ThreadStatus::Normal) {
            return false;
        }
        self.empty_stacks(vm);
        self.status.set(ThreadStatus::Finished);
        self.error.set(Value::NIL);
        true
    }

    pub(crate) fn trace(&self, vm: &Vm, tracer: &mut impl Tracer) -> usize {
        let values = self.values_in_use(vm);
        tracer.slots(values);
        self.frames(vm).iter().for_each(|frame| tracer.optional(frame.function.get()));
        self.open_variables().for_each(|variable| tracer.object(variable));
        tracer.storage(self.values.get());
        tracer.storage(self.frames.get());
        tracer.optional(self.parent.get());
        tracer.optional(self.namecall.get());
        tracer.object(self.globals());
        tracer.value(self.error());
        size_of::<Thread>() + size_of_val(values)
    }

    /// # Safety
    /// The thread is dead, and this is the only call.
    pub(crate) unsafe fn finalize(&self, vm: &Vm) {
        // SAFETY: a dead thread uses nothing. A variable that was still open would have kept it alive.
        unsafe {
            vm.free_storage(self.values.get());
            vm.free_storage(self.frames.get());
        }
    }
}

impl Vm {
    /// A suspended thread that will run `function`, with the running thread's globals.
    pub fn coroutine(&self, function: &Function) -> Result<&Thread> {
        let thread = Thread::create(self, self.globals())?;
        thread.saved.top.get().set(function.into());
        thread.saved.top.update(|top| top.add(1));
        thread.status.set(ThreadStatus::Suspended);
        Ok(thread)
    }

    /// Whether the running function may yield.
    #[inline]
    pub fn is_yieldable(&self) -> bool {
        self.thread().parent.get().is_some() && self.nested.get() == self.thread().nested_base.get().into()
    }

    #[inline(always)]
    pub(crate) fn start_running(&self, thread: &Thread) {
        self.thread.set(thread.into());
        self.stack.copy_from(&thread.saved);
        thread.status.set(ThreadStatus::Running);
    }

    /// Leaves the running thread with `status`, and runs `thread`.
    #[inline(always)]
    pub(crate) fn switch_to(&self, thread: &Thread, status: ThreadStatus) {
        let old = self.thread();
        old.saved.copy_from(&self.stack);
        old.status.set(status);
        self.gc.rescan(&old.header);
        self.start_running(thread);
    }
}
