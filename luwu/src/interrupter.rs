//! Getting a running script's attention: from another thread, or when a deadline passes.
//!
//! The VM polls one word. There are several reasons to set it, which come and go independently, so they are kept here
//! and the word is set exactly while there is one.

use std::sync::atomic::{AtomicBool, AtomicU8, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Instant;

use luwu_vm::{self as vm, Vm};

use crate::{Luwu, Result};

#[derive(Clone, Copy)]
pub(crate) enum Reason {
    Interrupted = 1,
    Expired = 2,
    /// The callback is wanted once.
    Requested = 4,
    /// The callback is wanted at every safepoint.
    Watched = 8,
}

/// Stops a VM's scripts from any thread. It does nothing once the VM is gone.
#[derive(Clone)]
pub struct Interrupter(pub(crate) Arc<Signals>);

impl Interrupter {
    /// Makes the running script, and every later one until [`reset`](Interrupter::reset), fail with `interrupted`. A
    /// script cannot get past that with `pcall`, since it fails again as soon as it goes on.
    pub fn interrupt(&self) {
        self.0.set(Reason::Interrupted, true);
    }

    /// Undoes [`interrupt`](Interrupter::interrupt). A [deadline](Luwu::set_deadline) that has passed still holds.
    pub fn reset(&self) {
        self.0.set(Reason::Interrupted, false);
    }

    /// Has the callback from [`Luwu::set_interrupt_on_request`] called once, as soon as a script is running. If
    /// there is no callback, nothing happens.
    pub fn request_callback(&self) {
        if self.0.has_callback.load(Ordering::Relaxed) {
            self.0.set(Reason::Requested, true);
        }
    }
}

pub(crate) struct Signals {
    word: vm::Interrupter,
    /// It changes only under `timer`'s lock, so that `word` keeps in step.
    reasons: AtomicU8,
    /// A VM that has never had a callback has no hooks, and would take a request as an order to stop.
    pub has_callback: AtomicBool,
    timer: Mutex<Timer>,
    timer_changed: Condvar,
}

#[derive(Default)]
struct Timer {
    deadline: Option<Instant>,
    /// Whether a thread is waiting for deadlines. Clearing it ends that thread.
    is_watched: bool,
}

impl Signals {
    pub fn new(vm: &Vm) -> Arc<Signals> {
        let word = vm.interrupter();
        Arc::new(Signals {
            word,
            reasons: AtomicU8::new(0),
            has_callback: AtomicBool::new(false),
            timer: Mutex::default(),
            timer_changed: Condvar::new(),
        })
    }

    pub fn has(&self, reason: Reason) -> bool {
        self.reasons.load(Ordering::Relaxed) & reason as u8 != 0
    }

    /// Whether scripts have to fail.
    pub fn is_stopping(&self) -> bool {
        self.has(Reason::Interrupted) || self.has(Reason::Expired)
    }

    pub fn set(&self, reason: Reason, on: bool) {
        self.set_locked(&self.lock(), reason, on);
    }

    fn lock(&self) -> MutexGuard<'_, Timer> {
        self.timer.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn set_locked(&self, _: &Timer, reason: Reason, on: bool) {
        let reasons = self.reasons.load(Ordering::Relaxed) & !(reason as u8) | if on { reason as u8 } else { 0 };
        self.reasons.store(reasons, Ordering::Relaxed);
        if reasons == 0 { self.word.reset() } else { self.word.interrupt() }
    }

    /// Ends the thread that waits for deadlines.
    pub fn close(&self) {
        if std::mem::take(&mut self.lock().is_watched) {
            self.timer_changed.notify_one();
        }
    }

    fn watch_deadlines(&self) {
        let mut timer = self.lock();
        while timer.is_watched {
            timer = match timer.deadline.map(|deadline| deadline.checked_duration_since(Instant::now())) {
                None => self.timer_changed.wait(timer).unwrap_or_else(PoisonError::into_inner),
                Some(Some(left)) => {
                    self.timer_changed.wait_timeout(timer, left).unwrap_or_else(PoisonError::into_inner).0
                }
                Some(None) => {
                    timer.deadline = None;
                    self.set_locked(&timer, Reason::Expired, true);
                    timer
                }
            };
        }
    }
}

impl Luwu {
    /// A handle that stops this VM's scripts from any thread.
    ///
    /// ```
    /// # let luwu = luwu::Luwu::new();
    /// let interrupter = luwu.interrupter();
    /// std::thread::spawn(move || interrupter.interrupt());
    /// assert!(luwu.load("while true do pcall(os.clock) end").exec().unwrap_err().is_interrupted());
    ///
    /// luwu.interrupter().reset();
    /// assert_eq!(luwu.load("1 + 1").eval::<i32>()?, 2);
    /// # Ok::<(), luwu::Error>(())
    /// ```
    pub fn interrupter(&self) -> Interrupter {
        Interrupter(self.0.signals.clone())
    }

    /// Makes scripts fail with `interrupted` from `deadline` on, until it is replaced or removed.
    ///
    /// Scripts run at full speed meanwhile, because a thread watches the clock. The first deadline starts that thread,
    /// and is an error on a platform that has none. There, count calls in [`set_interrupt`](Luwu::set_interrupt).
    ///
    /// ```
    /// use std::time::{Duration, Instant};
    ///
    /// # let luwu = luwu::Luwu::new();
    /// luwu.set_deadline(Some(Instant::now() + Duration::from_millis(5)))?;
    /// assert!(luwu.load("while true do end").exec().unwrap_err().is_interrupted());
    /// luwu.set_deadline(None)?;
    /// assert_eq!(luwu.load("1 + 1").eval::<i32>()?, 2);
    /// # Ok::<(), luwu::Error>(())
    /// ```
    pub fn set_deadline(&self, deadline: Option<Instant>) -> Result<()> {
        let signals = &self.0.signals;
        let mut timer = signals.lock();
        if deadline.is_some() && !timer.is_watched {
            let signals = signals.clone();
            thread::Builder::new().name("luwu deadline".to_owned()).spawn(move || signals.watch_deadlines())?;
            timer.is_watched = true;
        }
        timer.deadline = deadline;
        signals.set_locked(&timer, Reason::Expired, deadline.is_some_and(|deadline| deadline <= Instant::now()));
        drop(timer);
        signals.timer_changed.notify_one();
        Ok(())
    }
}
