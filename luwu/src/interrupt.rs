//! The interrupt callback: the host's code, called in the middle of a script.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::sync::atomic::Ordering;

use luwu_vm::{self as vm, Call, Hooks, Pause, Stop, Vm};

use crate::interrupter::Reason;
use crate::state::State;
use crate::{Luwu, Result};

/// What a script does after the interrupt callback.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VmState {
    /// It goes on.
    Continue,
    /// Its coroutine yields no values. Where it cannot yield, it goes on, and the callback is called again.
    Yield,
}

type Callback = Rc<dyn Fn(&Luwu) -> Result<VmState>>;

#[derive(Default)]
pub(crate) struct Interrupt {
    callback: RefCell<Option<Callback>>,
    is_running: Cell<bool>,
}

impl Luwu {
    /// Calls `callback` whenever a script enters a function or goes round a loop. An error from it is raised in the
    /// script. This slows scripts severalfold, unlike a [deadline](Luwu::set_deadline) or
    /// [`set_interrupt_on_request`](Luwu::set_interrupt_on_request), whose callback it replaces.
    ///
    /// It is also called now and then during a long call of a library function, such as a pattern match. There it can
    /// read the [call stack](Luwu::call_stack), but using any value fails with [`Error::Busy`](crate::Error::Busy).
    /// It is not called for scripts that it runs itself.
    ///
    /// ```
    /// use std::cell::Cell;
    /// use luwu::{Error, Luwu, VmState};
    ///
    /// let luwu = Luwu::new();
    /// let fuel = Cell::new(1000_u32);
    /// luwu.set_interrupt(move |_| {
    ///     fuel.set(fuel.get().checked_sub(1).ok_or_else(|| Error::runtime("out of fuel"))?);
    ///     Ok(VmState::Continue)
    /// });
    /// assert_eq!(luwu.load("while true do end").exec().unwrap_err().to_string(), "chunk:1: out of fuel");
    /// ```
    pub fn set_interrupt(&self, callback: impl Fn(&Luwu) -> Result<VmState> + 'static) {
        self.replace_interrupt(Some(Rc::new(callback)), true);
    }

    /// Like [`set_interrupt`](Luwu::set_interrupt), but `callback` is called only once after each
    /// [`Interrupter::request_callback`](crate::Interrupter::request_callback), and costs nothing in between. That
    /// suits a sampling profiler, or a scheduler with a timer.
    pub fn set_interrupt_on_request(&self, callback: impl Fn(&Luwu) -> Result<VmState> + 'static) {
        self.replace_interrupt(Some(Rc::new(callback)), false);
    }

    /// Removes the interrupt callback.
    pub fn remove_interrupt(&self) {
        self.replace_interrupt(None, false);
    }

    fn replace_interrupt(&self, callback: Option<Callback>, is_constant: bool) {
        // The VM keeps the first hooks that it is given.
        self.vm().set_hooks(Box::new(InterruptHooks(Rc::downgrade(&self.0))));
        self.0.signals.has_callback.store(callback.is_some(), Ordering::Relaxed);
        self.0.signals.set(Reason::Watched, is_constant);
        drop(self.0.interrupt.callback.replace(callback));
    }

    /// Does what the interrupt was set for, and says whether to yield.
    fn answer_interrupt(&self, can_yield: bool) -> vm::Result<bool> {
        let State { signals, interrupt, .. } = &*self.0;
        if signals.is_stopping() {
            return Err(vm::operation_error!("interrupted"));
        }
        let is_requested = signals.has(Reason::Requested);
        if !(is_requested || signals.has(Reason::Watched)) || interrupt.is_running.replace(true) {
            return Ok(false);
        }
        if is_requested {
            signals.set(Reason::Requested, false);
        }
        let outcome = self.0.catch_panic(|| {
            let callback = interrupt.callback.borrow().clone();
            callback.map_or(Ok(VmState::Continue), |callback| callback(self)).map_err(|error| self.throw(error, 0))
        });
        interrupt.is_running.set(false);
        let wants_yield =
            outcome.unwrap_or(Err(vm::operation_error!("the interrupt callback panicked")))? == VmState::Yield;
        if wants_yield && !can_yield {
            signals.set(Reason::Requested, true);
        }
        Ok(wants_yield && can_yield)
    }
}

struct InterruptHooks(Weak<State>);

impl InterruptHooks {
    fn luwu(&self) -> Luwu {
        Luwu(self.0.upgrade().expect("scripts run only while their VM lives"))
    }
}

impl Hooks for InterruptHooks {
    /// No other reason to stop is ever switched on.
    fn stop(&self, call: Call<'_>, _: Stop<'_>) -> vm::Result<Option<Pause>> {
        Ok(self.luwu().answer_interrupt(call.is_yieldable())?.then_some(Pause::Yield))
    }

    /// The library function holds raw values, and may be in the middle of a table.
    fn interrupt_library(&self, _: &Vm) -> vm::Result<()> {
        let luwu = self.luwu();
        luwu.0.sealed(|| luwu.answer_interrupt(false)).map(drop)
    }
}
