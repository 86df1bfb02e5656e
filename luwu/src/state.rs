//! A virtual machine, and what this crate keeps beside it.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::rc::{Rc, Weak};
use std::sync::Arc;
use std::{fmt, mem};

use luwu_compiler::Options;
use luwu_vm::{self as vm, Owner, Vm};

use crate::failure::Crossings;
use crate::handle::Clones;
use crate::interrupt::Interrupt;
use crate::interrupter::Signals;
use crate::require::Cache;
use crate::stack::{self, Stack};
use crate::userdata::Metatables;
use crate::{Builder, Flags, FromLuwu, IntoLuwu, Result, Table};

/// A virtual machine. It belongs to one thread, and lives until the last of its clones is dropped.
///
/// A callback is given a `&Luwu`. If it captures a clone instead, the VM is never freed.
#[derive(Clone)]
pub struct Luwu(pub(crate) Rc<State>);

pub(crate) struct State {
    owner: Owner,
    pub options: Options,
    pub clones: Clones,
    pub crossings: Crossings,
    pub modules: Cache,
    pub signals: Arc<Signals>,
    pub interrupt: Interrupt,
    pub metatables: Metatables,
    /// Whether scripts are kept from any globals but their own.
    pub is_isolated: bool,
    /// Whether the host's code is running where the VM cannot be entered.
    pub is_sealed: Cell<bool>,
    /// The host's values that the collector has let go of.
    collected: RefCell<Vec<Rc<dyn Any>>>,
    /// A panic on its way past a script.
    panic: RefCell<Option<Box<dyn Any + Send>>>,
}

impl State {
    #[inline]
    pub fn vm(&self) -> &Vm {
        &self.owner
    }

    /// Drops the values that a `Home` has put off.
    #[inline(always)]
    pub fn drop_collected(&self) {
        if !self.collected.borrow().is_empty() {
            self.drop_each_collected();
        }
    }

    /// A second panic while the first unwinds would end the process, so each is caught, and only the first goes on.
    #[cold]
    fn drop_each_collected(&self) {
        let drop_one = |value| panic::catch_unwind(AssertUnwindSafe(|| drop(value))).err();
        if let Some(payload) = self.collected.take().into_iter().filter_map(drop_one).reduce(|first, _| first) {
            panic::resume_unwind(payload);
        }
    }

    /// Runs the host's code under the interpreter, which a panic must not unwind. If there is one, it is kept for
    /// `resume_panic`.
    #[inline(always)]
    pub fn catch_panic<T>(&self, body: impl FnOnce() -> T) -> Option<T> {
        panic::catch_unwind(AssertUnwindSafe(body)).map_err(|payload| self.keep_panic(payload)).ok()
    }

    #[cold]
    fn keep_panic(&self, payload: Box<dyn Any + Send>) {
        match &mut *self.panic.borrow_mut() {
            first @ None => *first = Some(payload),
            // Dropping a payload is the host's code too.
            Some(_) => self.collected.borrow_mut().push(Rc::new(payload)),
        }
    }

    /// Runs `body`, which does not panic, with the VM closed to the host's code.
    pub fn sealed<T>(&self, body: impl FnOnce() -> T) -> T {
        self.is_sealed.set(true);
        let outcome = body();
        self.is_sealed.set(false);
        outcome
    }

    #[inline]
    pub fn resume_panic(&self) {
        if self.panic.borrow().is_some()
            && let Some(payload) = self.panic.take()
        {
            panic::resume_unwind(payload);
        }
    }
}

impl Drop for State {
    fn drop(&mut self) {
        self.signals.close();
    }
}

/// The VM of a value of the host's that the collector owns. The value's drop may panic or use the VM, so it waits until
/// the sweep is over.
pub(crate) struct Home(Weak<State>);

impl Home {
    #[inline]
    pub fn new(luwu: &Luwu) -> Home {
        Home(Rc::downgrade(&luwu.0))
    }

    /// The VM, unless that is being dropped.
    #[inline(always)]
    pub fn luwu(&self) -> Option<Luwu> {
        self.0.upgrade().map(Luwu)
    }

    /// Keeps `value` until the sweep is over. If the VM is going too, nothing can enter it any more, so it need not.
    #[inline]
    pub fn defer<T: 'static>(&self, value: &Rc<T>) {
        if mem::needs_drop::<T>()
            && let Some(luwu) = self.luwu()
        {
            luwu.0.collected.borrow_mut().push(value.clone());
        }
    }
}

impl Luwu {
    /// A sandboxed VM with the standard library and the process's default flags.
    ///
    /// # Panics
    /// If there is not enough memory. [`Builder::build`] returns that as an error.
    pub fn new() -> Luwu {
        Luwu::builder().build().expect("there is enough memory for a VM")
    }

    /// Starts to configure a VM.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// A VM with no libraries.
    pub(crate) fn empty(options: Options, is_isolated: bool) -> Result<Luwu> {
        let owner = stack::create_vm(options.flags)?;
        Ok(Luwu(Rc::new(State {
            signals: Signals::new(&owner),
            interrupt: Interrupt::default(),
            metatables: Metatables::default(),
            is_isolated,
            owner,
            options,
            clones: Clones::default(),
            crossings: Crossings::default(),
            modules: Cache::default(),
            is_sealed: Cell::new(false),
            collected: RefCell::default(),
            panic: RefCell::default(),
        })))
    }

    #[inline]
    pub(crate) fn vm(&self) -> &Vm {
        self.0.vm()
    }

    /// The object that `find` makes or finds, as a handle.
    #[inline]
    pub(crate) fn root<T: FromLuwu>(&self, find: impl FnOnce(&Vm) -> vm::Result<vm::Value<'_>>) -> Result<T> {
        let stack = Stack::open(self)?;
        T::from_raw(stack.check(find(stack.vm()))?, &stack)
    }

    /// Like `root`, for an object that may be so large that the memory limit allows it only after a collection.
    #[inline]
    pub(crate) fn root_large<T: FromLuwu>(&self, make: impl Fn(&Vm) -> vm::Result<vm::Value<'_>>) -> Result<T> {
        let mut stack = Stack::open(self)?;
        if let Ok(object) = make(stack.vm()) {
            return T::from_raw(object, &stack);
        }
        stack.retry(|stack| stack.frame().push(make(stack.vm())?))?;
        stack.read(0)
    }

    /// The flags that it was built with.
    pub fn flags(&self) -> Flags {
        self.vm().flags()
    }

    /// The globals of every chunk that is not given others.
    ///
    /// In a sandbox this table is writable and starts empty. The libraries show through it from a read-only one.
    pub fn globals(&self) -> Result<Table> {
        self.root(|vm| Ok(vm.main_thread().globals().into()))
    }

    /// An empty table for one script's globals, through which [`globals`](Luwu::globals) shows.
    ///
    /// In a sandbox the script cannot assign to those, nor to another script's, unless the builder gave it
    /// [`getfenv`](Builder::getfenv). The host still can, and every script sees the change. A table that is one of the
    /// shared globals is shared itself, so [freeze](Table::set_readonly) it if scripts must not change it.
    ///
    /// ```
    /// # let luwu = luwu::Luwu::new();
    /// luwu.globals()?.set("lives", 3)?;
    /// let own = luwu.create_environment()?;
    /// luwu.load("lives -= 1").set_environment(own.clone()).exec()?;
    /// assert_eq!((own.get("lives")?, luwu.globals()?.get("lives")?), (2, 3));
    /// # Ok::<(), luwu::Error>(())
    /// ```
    pub fn create_environment(&self) -> Result<Table> {
        let environment: Table = self.root(|vm| {
            // The library builds on the running thread's globals, which in a callback may be another script's.
            let running = vm.globals();
            vm.thread().set_globals(vm, vm.main_thread().globals());
            let environment = luwu_stdlib::sandboxed_environment(vm);
            vm.thread().set_globals(vm, running);
            environment.map(Into::into)
        })?;
        // The host may give a script this table, as its `_G` for one, and the metatable leads on to the VM's globals.
        if let Some(metatable) = environment.metatable()?.filter(|_| self.0.is_isolated) {
            metatable.set_readonly(false)?;
            metatable.lock_as_metatable()?;
        }
        Ok(environment)
    }

    /// Converts a value by way of the VM, as a call would.
    #[inline]
    pub fn convert<T: FromLuwu>(&self, value: impl IntoLuwu) -> Result<T> {
        let stack = Stack::open(self)?;
        T::from_raw(value.into_raw(&stack)?, &stack)
    }

    /// The metatable of any value, whatever its `__metatable` says.
    pub fn metatable(&self, value: impl IntoLuwu) -> Result<Option<Table>> {
        let stack = Stack::open(self)?;
        FromLuwu::from_raw(stack.vm().metatable(value.into_raw(&stack)?).into(), &stack)
    }

    /// The bytes that its objects take up, garbage included.
    pub fn used_memory(&self) -> usize {
        self.vm().memory_used()
    }

    /// Replaces the [memory limit](Builder::memory_limit), and returns the old one.
    pub fn set_memory_limit(&self, bytes: Option<usize>) -> Option<usize> {
        self.vm().set_memory_limit(bytes)
    }

    /// Frees everything that is unreachable.
    pub fn gc_collect(&self) -> Result<()> {
        self.collect(|call| call.collect_garbage())
    }

    /// Does the work of a full collection that `bytes` of allocation would pay for. Returns whether it ended.
    pub fn gc_step(&self, bytes: usize) -> Result<bool> {
        self.collect(|call| call.step_collector(bytes))
    }

    fn collect<T>(&self, work: impl FnOnce(&mut vm::Call<'_>) -> T) -> Result<T> {
        let outcome = Stack::open(self)?.run(|call| Ok(work(call)));
        self.0.drop_collected();
        outcome
    }

    /// Stops automatic collection.
    pub fn gc_stop(&self) {
        self.vm().set_collector_running(false);
    }

    /// Restarts automatic collection.
    pub fn gc_restart(&self) {
        self.vm().set_collector_running(true);
    }

    /// Whether automatic collection is on.
    pub fn gc_is_running(&self) -> bool {
        self.vm().is_collector_running()
    }
}

impl Default for Luwu {
    fn default() -> Luwu {
        Luwu::new()
    }
}

impl fmt::Debug for Luwu {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Luwu").field("flags", &self.flags()).finish_non_exhaustive()
    }
}
