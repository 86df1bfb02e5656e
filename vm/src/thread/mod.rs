//! Threads: a stack of values and a stack of frames.
//!
//! The running thread's stack pointers live in the VM, and are copied to and from the thread when it is switched.

mod frame;
mod stack;
mod values;
mod variable;
mod visit;

use std::cell::Cell;

pub(crate) use frame::{Frame, Marker, Want, Wanted};
pub(crate) use stack::{MAX_NESTED, Place, Register, StackState};
pub use values::Values;
pub(crate) use variable::Variable;
pub(crate) use visit::Visit;

use crate::gc::Tracer;
use crate::heap::{Gc, Header, Kind, Storage};
use crate::value::Slot;
use crate::{Function, Result, Status, Str, Table, ThreadEvent, Value, Vm};

/// How a thread stands, as `coroutine.status` tells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThreadStatus {
    /// It is the running thread.
    Running,
    /// It has yielded, or has not started.
    Suspended,
    /// It is suspended for a debugger, and only the host can resume it.
    Broken,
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
            ThreadStatus::Normal | ThreadStatus::Broken => "normal",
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
    /// The same, but values stay on the stack of the thread that was resumed.
    InPlace,
}

/// A thread.
#[repr(C)]
pub struct Thread {
    pub(crate) header: Header,
    pub(crate) status: Cell<ThreadStatus>,
    pub(crate) resumer: Cell<Resumer>,
    /// The VM's count of nested calls when it was resumed. It can yield only at that count.
    pub(crate) nested_base: Cell<u16>,
    /// `saved`, or while it is running, the VM's.
    stack: Cell<*const StackState>,
    vm: *const Vm,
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
    /// A word for the host.
    pub data: Cell<usize>,
    /// Another, which if it is not zero asks for [`ThreadEvent::Returned`].
    pub observer: Cell<usize>,
    category: Cell<u8>,
    pub(crate) is_stepping: Cell<bool>,
    /// At how many more safepoints the interrupt is to leave it alone, having paused it.
    pub(crate) skipped_interrupts: Cell<u8>,
    /// How it resumed the thread for whose sake it is broken.
    pub(crate) child_resumer: Cell<Resumer>,
}

impl Thread {
    /// The flag of every thread but those that the VM makes for itself.
    const ANNOUNCED: u8 = 2;

    pub(crate) fn create<'a>(vm: &'a Vm, globals: &Table) -> Result<&'a Thread> {
        let none = Storage { start: std::ptr::null_mut(), size: 0 };
        let thread = Thread {
            header: Header::new(Kind::Thread, 0),
            status: Cell::new(ThreadStatus::Finished),
            resumer: Cell::new(Resumer::Host),
            nested_base: Cell::new(0),
            stack: Cell::new(std::ptr::null()),
            vm,
            saved: StackState::default(),
            values: Cell::new(none),
            frames: Cell::new(none),
            open: Cell::new(None),
            parent: Cell::new(None),
            globals: Cell::new(globals.into()),
            namecall: Cell::new(None),
            error: Slot::new(Value::NIL),
            data: Cell::new(0),
            observer: Cell::new(0),
            category: Cell::new(vm.heap.category.get()),
            is_stepping: Cell::new(false),
            skipped_interrupts: Cell::new(0),
            child_resumer: Cell::new(Resumer::Host),
        };
        let thread = vm.allocate(thread, 0)?;
        thread.stack.set(&thread.saved);
        thread.create_stacks(vm)?;
        Ok(thread)
    }

    /// The VM that it belongs to.
    #[inline(always)]
    pub fn vm(&self) -> &Vm {
        // SAFETY: the VM stays at one address, and outlives its objects.
        unsafe { &*self.vm }
    }

    /// How it stands. One with no call under way can be resumed if it has a value to call, which a host may push.
    #[inline]
    pub fn status(&self) -> ThreadStatus {
        match self.status.get() {
            ThreadStatus::Finished | ThreadStatus::Suspended if !self.has_frames() => {
                let is_empty = self.saved.top.get() <= self.saved.frame().base.get();
                if is_empty { ThreadStatus::Finished } else { ThreadStatus::Suspended }
            }
            status => status,
        }
    }

    /// Whether it is suspended in the middle of a call.
    #[inline(always)]
    pub fn has_yielded(&self) -> bool {
        matches!(self.status.get(), ThreadStatus::Suspended) && self.frame_offset(self.saved.frame()) > 0
    }

    /// Whether it has started a call that has not returned.
    #[inline]
    pub fn has_frames(&self) -> bool {
        self.frame_offset(self.stack().frame()) > 0
    }

    /// Puts what is allocated while it runs, and the threads that it makes, in a memory category.
    pub fn set_category(&self, category: u8) {
        self.category.set(category);
        self.vm().follow_category(self.vm().thread());
    }

    /// Whether what is allocated now goes in its category.
    #[inline(always)]
    pub fn is_in_current_category(&self) -> bool {
        self.category.get() == self.vm().heap.category.get()
    }

    /// The error that ended it.
    pub fn error(&self) -> Value<'_> {
        self.error.get()
    }

    /// The globals of the code that is loaded on it.
    #[inline]
    pub fn globals(&self) -> &Table {
        self.globals.get().get()
    }

    /// Replaces its globals.
    pub fn set_globals(&self, vm: &Vm, globals: &Table) {
        self.globals.set(globals.into());
        vm.gc.barrier(&self.header, globals.into());
    }

    /// The name of the method in the latest call through `__namecall`.
    #[inline]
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

    pub(crate) fn trace(&self, tracer: &mut impl Tracer) -> usize {
        let values = self.values_in_use();
        tracer.slots(values);
        self.frames().iter().for_each(|frame| tracer.optional(frame.function.get()));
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
        self.set_stepping(false);
        if vm.switches().thread_lifetime.get() != 0 && self.header.has(Thread::ANNOUNCED) {
            vm.hooks().inspect(|hooks| hooks.finalize_thread(vm, self));
        }
        // SAFETY: a dead thread uses nothing. A variable that was still open would have kept it alive.
        unsafe {
            vm.free_storage(&self.header, self.values.get());
            vm.free_storage(&self.header, self.frames.get());
        }
    }
}

impl Vm {
    /// A thread with nothing to run, and the running thread's globals.
    #[inline]
    pub fn empty_thread(&self) -> Result<&Thread> {
        let thread = Thread::create(self, self.globals())?;
        if self.hooks().is_some() {
            thread.header.set(Thread::ANNOUNCED, true);
            self.require_finalization(&thread.header);
            self.announce(thread, ThreadEvent::Created)?;
        }
        Ok(thread)
    }

    /// A suspended thread that will run `function`, with the running thread's globals.
    pub fn coroutine(&self, function: &Function) -> Result<&Thread> {
        let thread = self.empty_thread()?;
        thread.reserve(self, thread.saved.top.get(), 1)?.set(function.into());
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
        thread.stack.set(&self.stack);
        self.stack.copy_from(&thread.saved);
        thread.status.set(ThreadStatus::Running);
        self.follow_category(thread);
    }

    #[inline(always)]
    fn follow_category(&self, thread: &Thread) {
        if thread.category.get() != self.heap.category.get() {
            self.switch_category(thread.category.get());
        }
    }

    /// Leaves the running thread with `status`, and runs `thread`.
    #[inline(always)]
    pub(crate) fn switch_to(&self, thread: &Thread, status: ThreadStatus) {
        let old = self.thread();
        old.saved.copy_from(&self.stack);
        old.stack.set(&old.saved);
        old.status.set(status);
        self.gc.rescan(&old.header);
        self.start_running(thread);
    }
}
