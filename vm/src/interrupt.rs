//! The check that the interpreter makes at every call and backward jump.
//!
//! One comparison with the native stack pointer covers two things: the collector asking for a safepoint, and a
//! handler's sibling call having been compiled as an ordinary one. A second word is for other threads.

use std::cell::Cell;
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

use crate::hooks::INTERRUPTED;
use crate::{Result, Switches, Vm};

/// The native stack that handlers may use up before the interpreter returns to its outer loop.
const STACK_SLACK: usize = 4096;

/// The checks that a library function makes before the host's hook hears of one, and then between two that it does.
/// A hook cannot pause a thread from there, so a short call had better end first and meet it at a safepoint.
const FIRST_CHECKS: u32 = 4096;
const LATER_CHECKS: u32 = 64;
/// A step counts as one more check for each this many bytes that it may read.
const BYTES_PER_CHECK: usize = 32 * 1024;

#[derive(Default)]
#[repr(C)]
pub(crate) struct Poll {
    /// `floor`, or the highest address when the collector wants a safepoint.
    pub(crate) limit: Cell<usize>,
    pub switches: Switches,
    /// Zero while no code is running.
    floor: Cell<usize>,
    /// The checks with the interrupt set since the last safepoint.
    pub checks: Cell<u32>,
    link: Arc<Link>,
}

/// The VM's `interrupt` word, for as long as the VM lives.
#[derive(Default)]
struct Link(Mutex<Option<NonNull<AtomicUsize>>>);

// SAFETY: the target is atomic, and is used only under the lock that the VM takes before it goes away.
unsafe impl Send for Link {}
// SAFETY: as above.
unsafe impl Sync for Link {}

#[inline(always)]
pub(crate) fn stack_pointer() -> usize {
    #[cfg(sibling_calls)]
    // SAFETY: the instruction only copies a register.
    unsafe {
        let pointer: usize;
        #[cfg(target_arch = "x86_64")]
        std::arch::asm!("mov {}, rsp", out(reg) pointer, options(nomem, nostack, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("mov {}, sp", out(reg) pointer, options(nomem, nostack, preserves_flags));
        pointer
    }
    #[cfg(not(sibling_calls))]
    {
        STACK_SLACK + 1
    }
}

/// Whether the thread's native stack may be too small for another nested call: for machine code's share of it, and then
/// a library function or the compiler. Nothing is known about a stack that the host has switched to.
#[cold]
#[inline(never)]
pub(crate) fn is_native_stack_low() -> bool {
    #[cfg(any(unix, windows))]
    return stacker::remaining_stack().is_some_and(|bytes| (1..96 * 1024).contains(&bytes));
    #[cfg(not(any(unix, windows)))]
    false
}

impl Poll {
    #[inline(always)]
    pub fn is_due(&self) -> bool {
        stack_pointer() < self.limit.get() || self.is_interrupted()
    }

    #[inline(always)]
    pub fn is_interrupted(&self) -> bool {
        self.switches.interrupt.load(Ordering::Relaxed) != 0
    }

    /// Whether the collector wants a safepoint.
    #[inline(always)]
    pub fn is_requested(&self) -> bool {
        self.limit.get() == usize::MAX
    }

    pub fn is_entered(&self) -> bool {
        self.floor.get() != 0
    }

    /// Starts to watch the native stack from here, and returns the floor to go back to.
    #[inline(always)]
    pub fn enter(&self) -> usize {
        let outer = self.floor.get();
        self.set_floor(stack_pointer().saturating_sub(STACK_SLACK));
        outer
    }

    #[inline(always)]
    pub fn set_floor(&self, floor: usize) {
        self.floor.set(floor);
        if self.limit.get() != usize::MAX {
            self.limit.set(floor);
        }
    }

    /// Withdraws the collector's request.
    pub fn acknowledge(&self) {
        self.limit.set(self.floor.get());
    }

    pub fn disconnect(&self) {
        *self.link.0.lock() = None;
    }
}

/// Stops a VM's scripts from any thread.
#[derive(Clone)]
pub struct Interrupter(Arc<Link>);

impl Interrupter {
    /// Makes the running script, and every later one until `reset`, fail with `interrupted`. A script cannot get
    /// past that with `pcall`, since it fails again as soon as it goes on. If the VM has
    /// [`Hooks`](crate::Hooks), they decide instead.
    pub fn interrupt(&self) {
        self.store(1);
    }

    /// Lets scripts run again.
    pub fn reset(&self) {
        self.store(0);
    }

    fn store(&self, value: usize) {
        if let Some(word) = *self.0.0.lock() {
            // SAFETY: the VM clears the link, under this lock, before it is freed.
            unsafe { word.as_ref() }.store(value, Ordering::Relaxed);
        }
    }
}

impl Vm {
    #[inline]
    pub(crate) fn request_safepoint(&self) {
        self.poll.limit.set(usize::MAX);
    }

    /// Whether the collector has asked for a safepoint.
    #[inline(always)]
    pub fn wants_safepoint(&self) -> bool {
        self.poll.is_requested()
    }

    /// A handle that interrupts this VM.
    pub fn interrupter(&self) -> Interrupter {
        *self.poll.link.0.lock() = Some(NonNull::from(&self.poll.switches.interrupt));
        Interrupter(self.poll.link.clone())
    }

    /// Fails if the VM has been interrupted. A library function that can run for long calls it as it goes.
    #[inline(always)]
    pub fn check_interrupt(&self) -> Result<()> {
        self.check_interrupt_before(|| 0)
    }

    /// Like `check_interrupt`, before a step that may read as many as `bytes`.
    #[inline(always)]
    pub fn check_interrupt_before(&self, bytes: impl FnOnce() -> usize) -> Result<()> {
        if self.poll.is_interrupted() { self.interrupt_library(bytes()) } else { Ok(()) }
    }

    #[cold]
    #[inline(never)]
    fn interrupt_library(&self, bytes: usize) -> Result<()> {
        let hooks = self.hooks().ok_or(INTERRUPTED)?;
        self.poll.checks.update(|checks| checks + 1 + (bytes / BYTES_PER_CHECK) as u32);
        if self.poll.checks.get() < FIRST_CHECKS {
            return Ok(());
        }
        let result = hooks.interrupt_library(self);
        self.poll.checks.set(FIRST_CHECKS - LATER_CHECKS);
        result
    }
}
