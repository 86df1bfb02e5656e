//! What the interface keeps for each VM, and how the VM's hooks reach the host's callbacks.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ffi::{CString, c_int, c_void};
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};

use luwu_vm::{
    Call, Hooks, Owner, Pause, References, Result, Stop, Switches, Thread, ThreadEvent, Userdata, Value, Vm,
};

use crate::debug::{Hook, call_hook};
use crate::errors::guard;
use crate::functions::Request;
use crate::memory::{HostAllocator, Tuning};
use crate::references::WeakReferences;
use crate::state::State;
use crate::threads::{lua_getthreadstatechangecb, lua_status};
use crate::types::Text;
use crate::userdata::{self, TAGS, Tag};

type Interrupt = extern "C-unwind" fn(State, c_int);
type Notice = extern "C-unwind" fn(State);

/// `lua_Callbacks`. It is the VM's [`Switches`], so setting a callback turns its hook on.
#[repr(C)]
pub struct Callbacks {
    userdata: Cell<*mut c_void>,
    interrupt: AtomicPtr<()>,
    pub panic: Cell<Option<extern "C-unwind" fn(State, c_int)>>,
    user_thread: Cell<Option<extern "C-unwind" fn(Option<State>, State)>>,
    pub user_atom: Cell<Option<extern "C-unwind" fn(State, Text, usize) -> i16>>,
    debug_break: Cell<Option<Hook>>,
    debug_step: Cell<Option<Hook>>,
    debug_interrupt: Cell<Option<Hook>>,
    debug_protected_error: Cell<Option<Notice>>,
    on_allocate: Cell<Option<extern "C" fn(State, usize, usize)>>,
    before_resume: Cell<Option<Notice>>,
    after_resume: Cell<Option<Notice>>,
}

const _: () = assert!(size_of::<Callbacks>() == size_of::<Switches>());

impl Callbacks {
    #[inline(always)]
    pub fn of(vm: &Vm) -> &Callbacks {
        // SAFETY: both are the same number of word-sized cells, and only C stores to these, with the header's types.
        unsafe { &*ptr::from_ref(vm.switches()).cast() }
    }

    fn interrupt(&self) -> Option<Interrupt> {
        // SAFETY: the word is null or the callback that the header describes.
        unsafe { std::mem::transmute::<*mut (), Option<Interrupt>>(self.interrupt.load(Ordering::Acquire)) }
    }
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_callbacks(state: State) -> &'static Callbacks {
    Callbacks::of(state.vm())
}

pub struct Host {
    /// The VM, which owns this in turn, until `lua_close` takes it.
    pub owner: Cell<Option<Owner>>,
    pub allocator: HostAllocator,
    /// What a host function or a hook has asked to be done when it returns.
    pub request: Cell<Option<Request>>,
    /// Where the table at a pseudo-index is put, to be read at once.
    pub pseudo_value: Cell<Value<'static>>,
    pub registry_references: References,
    pub weak_references: WeakReferences,
    pub tags: [Tag; TAGS],
    pub tuning: Tuning,
    /// The names of library functions, with a NUL.
    pub names: RefCell<HashMap<Vec<u8>, CString>>,
    /// The latest result of `lua_debugtrace`.
    pub trace: RefCell<Vec<u8>>,
}

impl Host {
    pub fn new(allocator: HostAllocator) -> Host {
        Host {
            owner: Cell::new(None),
            allocator,
            request: Cell::new(None),
            pseudo_value: Cell::new(Value::NIL),
            registry_references: References::default(),
            weak_references: WeakReferences::default(),
            tags: std::array::from_fn(|_| Tag::default()),
            tuning: Tuning::new(),
            names: RefCell::default(),
            trace: RefCell::default(),
        }
    }

    #[inline(always)]
    pub fn of(vm: &Vm) -> &Host {
        // SAFETY: a VM that C can reach was made by `create_state`, which gives it a `Host` for its hooks at once.
        unsafe { &*ptr::from_ref(vm.hooks().unwrap_unchecked()).cast() }
    }
}

/// Calls the host from where there is no safepoint.
fn aside(vm: &Vm, body: impl FnMut()) -> Result<()> {
    // SAFETY: no hook that comes here is a finalizer's, and the header keeps the interrupt from changing tables.
    unsafe { vm.aside(|call| guard(call.thread().into(), body)) }
}

impl Hooks for Host {
    fn stop(&self, call: Call<'_>, why: Stop<'_>) -> Result<Option<Pause>> {
        let (state, callbacks) = (State::from(call.thread()), Callbacks::of(&call));
        let outer = self.request.take();
        let outcome = guard(state, || match why {
            Stop::Interrupt => _ = callbacks.interrupt().map(|interrupt| interrupt(state, -1)),
            Stop::Breakpoint => call_hook(state, callbacks.debug_break.get(), ptr::null_mut()),
            Stop::Step => call_hook(state, callbacks.debug_step.get(), ptr::null_mut()),
            Stop::Caught => _ = callbacks.debug_protected_error.get().map(|notice| notice(state)),
            Stop::ChildBroke(child) => {
                call_hook(state, callbacks.debug_interrupt.get(), ptr::from_ref(child).cast_mut().cast())
            }
        });
        match self.request.replace(outer) {
            Some(Request::Pause(pause, _)) => outcome.map(|()| Some(pause)),
            _ => outcome.map(|()| None),
        }
    }

    fn interrupt_library(&self, vm: &Vm) -> Result<()> {
        aside(vm, || _ = Callbacks::of(vm).interrupt().map(|interrupt| interrupt(vm.thread().into(), -1)))
    }

    fn collected(&self, vm: &Vm) -> Result<()> {
        let phase = c_int::from(!vm.is_collector_paused());
        aside(vm, || _ = Callbacks::of(vm).interrupt().map(|interrupt| interrupt(vm.thread().into(), phase)))
    }

    fn thread_event(&self, vm: &Vm, thread: &Thread, event: ThreadEvent) -> Result<()> {
        let (state, callbacks) = (State::from(thread), Callbacks::of(vm));
        aside(vm, || match event {
            ThreadEvent::Created => {
                _ = callbacks.user_thread.get().map(|notice| notice(Some(vm.thread().into()), state))
            }
            ThreadEvent::Resuming => _ = callbacks.before_resume.get().map(|notice| notice(state)),
            ThreadEvent::Returned => {
                lua_getthreadstatechangecb(state).inspect(|notice| notice(state, lua_status(state)));
                callbacks.after_resume.get().inspect(|notice| notice(state));
            }
        })
    }

    fn finalize_thread(&self, vm: &Vm, thread: &Thread) {
        /// Ends the process if the callback throws, which must not unwind the collector.
        extern "C" fn notify(callbacks: &Callbacks, thread: State) {
            callbacks.user_thread.get().inspect(|notice| notice(None, thread));
        }
        notify(Callbacks::of(vm), thread.into());
    }

    fn finalize_userdata(&self, vm: &Vm, userdata: &Userdata) {
        userdata::finalize(vm.main_thread().into(), userdata);
    }

    fn allocated(&self, vm: &Vm, bytes: usize) {
        Callbacks::of(vm).on_allocate.get().inspect(|notice| notice(vm.thread().into(), 0, bytes));
    }

    fn cycle_started(&self, vm: &Vm) {
        self.weak_references.start_cycle(vm.main_thread().into());
    }

    fn userdata_reached(&self, vm: &Vm, userdata: &Userdata) {
        let marker = self.tags.get(usize::from(userdata.tag())).and_then(|tag| tag.marker.get());
        marker.inspect(|marker| marker(vm.main_thread().into(), userdata.as_ptr().cast()));
    }

    fn keep_reachable(&self, vm: &Vm, keep: &mut dyn FnMut(Value<'_>)) {
        self.weak_references.keep_reachable(vm.main_thread().into(), keep);
    }
}
