//! What the VM tells its host about, and the words that say which of those things the host wants to hear.

use std::any::Any;
use std::cell::Cell;
use std::sync::atomic::AtomicUsize;

use crate::{Call, Result, Thread, Userdata, Value, Vm, operation_error};

/// One word for each hook that costs time. The hook is called while its word is not zero.
///
/// They are laid out as C's `lua_Callbacks`, so that a host which stores a function pointer there turns the hook on,
/// with no call that another thread or a signal handler could not make.
#[derive(Default)]
#[repr(C)]
pub struct Switches {
    host_data: Cell<usize>,
    /// For [`Stop::Interrupt`] and [`Hooks::interrupt_library`]. An [`Interrupter`](crate::Interrupter) sets it.
    pub interrupt: AtomicUsize,
    host_panic: Cell<usize>,
    /// For [`ThreadEvent::Created`] and [`Hooks::finalize_thread`].
    pub thread_lifetime: Cell<usize>,
    host_atom: Cell<usize>,
    /// For [`Stop::Breakpoint`].
    pub breakpoint: Cell<usize>,
    /// For [`Stop::Step`].
    pub step: Cell<usize>,
    /// For [`Stop::ChildBroke`].
    pub child_broke: Cell<usize>,
    /// For [`Stop::Caught`].
    pub caught: Cell<usize>,
    /// For [`Hooks::allocated`].
    pub allocated: Cell<usize>,
    /// For [`ThreadEvent::Resuming`].
    pub resuming: Cell<usize>,
    /// For [`ThreadEvent::Returned`]. [`Thread::observer`] turns that on for one thread.
    pub returned: Cell<usize>,
}

/// How a thread is suspended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    /// As by `coroutine.yield`.
    Yield,
    /// For a debugger. The scripts that resumed the thread break too, and only the host can resume any of them.
    Break,
}

/// Why a script has stopped for the host.
#[derive(Clone, Copy)]
pub enum Stop<'a> {
    /// It has reached a safepoint with the interrupt set.
    Interrupt,
    /// It has reached a breakpoint. If it is paused here, it stops here again when it is resumed.
    Breakpoint,
    /// It is about to run an instruction, on a thread that is being stepped. Pausing is as at a breakpoint.
    Step,
    /// The `pcall` or `xpcall` of a thread that can yield is about to catch an error, which is on the stack.
    Caught,
    /// The thread that it resumed has broken, and so will this one, whatever the hook returns.
    ChildBroke(&'a Thread),
}

/// What has happened to a thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThreadEvent {
    /// The running thread has made it.
    Created,
    /// It is about to be resumed.
    Resuming,
    /// It was resumed, and has yielded, broken, returned or failed.
    Returned,
}

/// The host's side of the VM's hooks. A method that gets only a `&Vm` is not at a safepoint: it must not run a script
/// or the collector, except inside [`Vm::aside`] where it says so.
#[allow(unused_variables)]
pub trait Hooks: Any {
    /// Called with a stack of its own, while level 0 is the function that stopped. An error is raised in that function.
    /// Asking for a pause is an error unless [`Vm::is_yieldable`].
    fn stop(&self, call: Call<'_>, why: Stop<'_>) -> Result<Option<Pause>> {
        if let Stop::Interrupt = why { self.interrupt_library(&call).map(|()| None) } else { Ok(None) }
    }

    /// Called now and then by a library function that has run for long with the interrupt set. It may use `aside`.
    fn interrupt_library(&self, vm: &Vm) -> Result<()> {
        Err(INTERRUPTED)
    }

    /// Called after each automatic collection, or step of one, while the interrupt is set. It may use `aside`.
    fn collected(&self, vm: &Vm) -> Result<()> {
        Ok(())
    }

    /// Called as [`Switches`] says. It may use `aside`.
    fn thread_event(&self, vm: &Vm, thread: &Thread, event: ThreadEvent) -> Result<()> {
        Ok(())
    }

    /// Called when a thread is freed. What the thread refers to may be gone.
    fn finalize_thread(&self, vm: &Vm, thread: &Thread) {}

    /// Called when a userdata from [`Vm::raw_userdata`] is freed. Its metatable may be gone.
    fn finalize_userdata(&self, vm: &Vm, userdata: &Userdata) {}

    /// Called when the heap takes `bytes` for a large object, or for a run of small ones.
    fn allocated(&self, vm: &Vm, bytes: usize) {}

    /// Called when a full cycle of the collector starts.
    fn cycle_started(&self, vm: &Vm) {}

    /// Called when a full cycle finds that a userdata is reachable.
    fn userdata_reached(&self, vm: &Vm, userdata: &Userdata) {}

    /// Called whenever a full cycle has marked all that it can reach, for the host to `keep` what it holds weakly.
    fn keep_reachable(&self, vm: &Vm, keep: &mut dyn FnMut(Value<'_>)) {}
}

pub(crate) const INTERRUPTED: crate::Error = operation_error!("interrupted");

impl Vm {
    /// Installs the hooks, and returns false if there already are some. They are dropped after the heap is freed.
    pub fn set_hooks(&self, hooks: Box<dyn Hooks>) -> bool {
        self.hooks.set(hooks).is_ok()
    }

    /// The hooks.
    #[inline(always)]
    pub fn hooks(&self) -> Option<&dyn Hooks> {
        self.hooks.get().map(|hooks| &**hooks)
    }

    /// The words that turn hooks on.
    #[inline(always)]
    pub fn switches(&self) -> &Switches {
        &self.poll.switches
    }

    /// Calls [`Hooks::thread_event`], if it is wanted.
    #[inline(always)]
    pub(crate) fn announce(&self, thread: &Thread, event: ThreadEvent) -> Result<()> {
        #[cold]
        #[inline(never)]
        fn call(vm: &Vm, thread: &Thread, event: ThreadEvent) -> Result<()> {
            vm.hooks().map_or(Ok(()), |hooks| hooks.thread_event(vm, thread, event))
        }
        let switch = match event {
            ThreadEvent::Created => self.switches().thread_lifetime.get(),
            ThreadEvent::Resuming => self.switches().resuming.get(),
            ThreadEvent::Returned => self.switches().returned.get() | thread.observer.get(),
        };
        if switch == 0 { Ok(()) } else { call(self, thread, event) }
    }
}
