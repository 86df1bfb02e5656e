//! The collector: precise, non-moving, generational and incremental.
//!
//! **Generations.** Marks are sticky. An object is *young* until a collection marks it and *old* from then on, so a
//! minor collection traces only from the roots and from the old objects that were written to, and sweeps only the
//! pages that were allocated from. It runs in one go, and the nursery's size bounds its pause.
//!
//! **Full cycles.** When the old generation has grown enough, or enough garbage has come and gone, the collector
//! changes its colour, which unmarks everything, and marks in steps that are paid for by allocation. There are no
//! minor collections meanwhile. Marking is over when one step rescans the roots and finds nothing more to do. Then
//! weak tables are cleared, in steps too, and then the pages are swept in steps.
//!
//! **One barrier serves both.** An object whose references have been traced is flagged `SCANNED`. Storing an unmarked
//! object in it puts it in the remembered set, to be traced again. A large table also has a card for each slice of
//! its slots, so that only the slices written to are traced, a few at a time. The running thread has no barrier: it
//! is traced as a root, and remembered when it stops running.
//!
//! **Safepoints.** The collector runs only from the interpreter's polls and when the host asks, so a value in a Rust
//! local is safe for as long as its borrow of the VM lasts.

mod barrier;
mod census;
mod mark;
mod prefetch;
mod sweep;
mod trace;
mod verify;
mod weak;

use std::cell::{Cell, RefCell};

use luwu_fflags::Flag;

pub use census::ObjectInfo;
pub(crate) use trace::Tracer;

use crate::heap::{Gc, Header};
use crate::{Result, Table, Vm};
use mark::Marker;

const MIN_NURSERY: usize = 128 * 1024;
const MAX_NURSERY: usize = 2 * 1024 * 1024;
/// The allocation between two steps of a full cycle.
const STEP: usize = 32 * 1024;
/// The bytes marked, and swept, for each byte allocated.
const MARK_RATE: usize = 8;
const SWEEP_RATE: usize = 64;
/// The size past which a heap is mostly out of the cache, and a full cycle lasts for many frames of a game. It then
/// goes at this fraction of the pace, which costs that much more garbage while it lasts.
const LARGE_HEAP: usize = 16 * 1024 * 1024;
const LARGE_HEAP_SLOWING: usize = 2;
/// The least growth of the old generation, and the least allocation, that start a full cycle.
const MIN_GROWTH: usize = 256 * 1024;
const MIN_TURNOVER: usize = 16 * 1024 * 1024;
/// How many times the live heap may come and go as young garbage before a full cycle clears weak tables.
const TURNOVER_RATIO: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    /// Between full cycles. Only minor collections run.
    Idle,
    Marking,
    /// Marking has settled what is dead, and the large weak tables are being cleared.
    Clearing,
    /// Marking what was allocated while they were.
    Remarking,
    Sweeping,
}

pub(crate) struct Collector {
    /// The colour of marked objects.
    pub(crate) colour: Cell<u8>,
    /// The set of a page's bits that marking writes.
    mark_set: Cell<bool>,
    phase: Cell<Phase>,
    is_stopped: Cell<bool>,
    /// How many `Pin`s there are.
    pins: Cell<u32>,
    /// Whether stacks must stay where they are.
    is_in_place: Cell<bool>,
    /// By how many percent the old generation grows between full cycles.
    growth: Cell<usize>,
    /// Marked objects whose references have not been traced.
    gray: RefCell<Vec<Gc<Header>>>,
    remembered: RefCell<Vec<Gc<Header>>>,
    /// Large tables part of the way through a pass over their cards, each with the next card.
    unfinished: RefCell<Vec<(Gc<Table>, usize)>>,
    /// Tables that hold references which marking passed over, each with the next slot to clear.
    weak: RefCell<Vec<(Gc<Table>, usize)>>,
    /// The budget that the heap was last given.
    granted: Cell<usize>,
    /// The bytes that survived the last full cycle.
    live: Cell<usize>,
    /// The bytes allocated since it.
    turnover: Cell<usize>,
    /// How many steps of this cycle have rescanned the roots without finishing.
    attempts: Cell<usize>,
}

/// Keeps the collector from running, even at a safepoint.
pub(crate) struct Pin<'a>(&'a Collector);

impl Drop for Pin<'_> {
    fn drop(&mut self) {
        self.0.pins.update(|pins| pins - 1);
    }
}

impl Collector {
    pub fn pin(&self) -> Pin<'_> {
        self.pins.update(|pins| pins + 1);
        Pin(self)
    }

    pub fn is_pinned(&self) -> bool {
        self.pins.get() > 0
    }

    pub fn new() -> Collector {
        Collector {
            colour: Cell::new(1),
            mark_set: Cell::new(false),
            phase: Cell::new(Phase::Idle),
            is_stopped: Cell::new(false),
            pins: Cell::new(0),
            is_in_place: Cell::new(false),
            growth: Cell::new(75),
            gray: RefCell::default(),
            remembered: RefCell::default(),
            unfinished: RefCell::default(),
            weak: RefCell::default(),
            granted: Cell::new(0),
            live: Cell::new(0),
            turnover: Cell::new(0),
            attempts: Cell::new(0),
        }
    }
}

/// Everything here that collects may run only at a safepoint: no value is held outside the roots.
impl Vm {
    /// Stops or restarts automatic collection.
    pub fn set_collector_running(&self, running: bool) {
        self.gc.is_stopped.set(!running);
        if running {
            self.heap.budget.set(-1);
            self.request_safepoint();
        }
    }

    /// Sets by how many percent the old generation grows before a full cycle starts. It is 75 at first.
    pub fn set_collector_growth(&self, percent: usize) {
        self.gc.growth.set(percent);
    }

    /// Whether automatic collection is on.
    pub fn is_collector_running(&self) -> bool {
        !self.gc.is_stopped.get()
    }

    /// Whether no full cycle is under way.
    pub fn is_collector_paused(&self) -> bool {
        self.gc.phase.get() == Phase::Idle
    }

    fn is_stressed(&self) -> bool {
        self.flags().is_on(Flag::DebugGcStress)
    }

    /// Answers the request for a safepoint. It fails if the heap is over its limit.
    #[inline(never)]
    pub(crate) fn collect_at_safepoint(&self) -> Result<()> {
        // A stepped thread needs a safepoint in each function that it enters.
        if self.stepped_threads.get() == 0 {
            self.poll.acknowledge();
        }
        if self.collect_if_due() && self.poll.is_interrupted() {
            self.hooks().map_or(Ok(()), |hooks| hooks.collected(self))?;
        }
        if self.heap.limit.is_overdrawn.get() { self.settle_overdraft(true) } else { Ok(()) }
    }

    /// Frees everything that is unreachable, and moves no stack. Returns false if automatic collection is off.
    pub(crate) fn collect_in_place(&self) -> bool {
        if self.gc.is_stopped.get() || self.gc.is_pinned() {
            return false;
        }
        self.gc.is_in_place.set(true);
        self.collect_all();
        self.gc.is_in_place.set(false);
        self.heap.lists.borrow_mut().arenas.trim(&*self.heap.host.allocator, 0);
        true
    }

    /// Does the work that allocation has paid for, and says whether there was any.
    fn collect_if_due(&self) -> bool {
        let gc = &self.gc;
        if self.heap.budget.get() >= 0 || gc.is_pinned() {
            return false;
        }
        let allocated = gc.granted.get().saturating_add(self.heap.budget.get().unsigned_abs());
        gc.turnover.update(|turnover| turnover.saturating_add(allocated));
        if gc.is_stopped.get() {
            // Nothing to do but wait for the next look.
        } else if self.is_stressed() {
            self.collect_under_stress();
        } else if gc.phase.get() != Phase::Idle {
            self.advance_cycle(allocated / if gc.live.get() > LARGE_HEAP { LARGE_HEAP_SLOWING } else { 1 });
        } else {
            self.collect_young();
            let live = gc.live.get();
            let has_grown = self.heap.bytes()
                > live + (live / 100).saturating_mul(gc.growth.get()).clamp(MIN_GROWTH, usize::MAX - live);
            if has_grown || gc.turnover.get() > live.saturating_mul(TURNOVER_RATIO).max(MIN_TURNOVER) {
                self.start_cycle();
            }
        }
        self.grant_budget();
        !gc.is_stopped.get()
    }

    /// Alternates a few minor collections with a full cycle in small steps, so that every barrier is tried.
    fn collect_under_stress(&self) {
        const SAFEPOINTS_BETWEEN_CYCLES: usize = 8;
        if self.gc.phase.get() != Phase::Idle {
            self.advance_cycle(self.heap.bytes() / MARK_RATE / 4);
            return;
        }
        self.collect_young();
        self.gc.attempts.update(|count| count + 1);
        if self.gc.attempts.get() >= SAFEPOINTS_BETWEEN_CYCLES {
            self.start_cycle();
        }
    }

    pub(crate) fn grant_budget(&self) {
        let budget = match self.gc.phase.get() {
            // A deep stack is traced by every minor collection, and must not make them cost more than they gain.
            Phase::Idle => (self.heap.bytes() / 8).clamp(MIN_NURSERY, MAX_NURSERY).max(self.stack_bytes_in_use()),
            _ => STEP,
        };
        self.gc.granted.set(budget);
        self.heap.budget.set(budget as isize);
        if self.is_stressed() {
            self.heap.budget.set(-1);
            self.request_safepoint();
        }
    }

    fn collect_young(&self) {
        let mut marker = Marker::new(self, usize::MAX);
        marker.mark_roots();
        marker.drain();
        drop(marker);
        self.verify_if_stressed();
        self.sweep_young();
    }

    /// Starts a full cycle. A minor collection has just emptied the work lists.
    fn start_cycle(&self) {
        let gc = &self.gc;
        gc.colour.update(|colour| colour ^ 3);
        gc.mark_set.set(!self.heap.live_set.get());
        gc.phase.set(Phase::Marking);
        gc.attempts.set(0);
        self.hooks().inspect(|hooks| hooks.cycle_started(self));
        Marker::new(self, usize::MAX).mark_roots();
    }

    /// Does the work of a full cycle that `allocated` bytes pay for, stopping early at the end of a phase.
    fn advance_cycle(&self, allocated: usize) {
        let gc = &self.gc;
        let work = allocated.saturating_mul(MARK_RATE);
        match gc.phase.get() {
            Phase::Idle => {}
            Phase::Marking if self.mark_step(work) => {
                self.lookups.end_epoch();
                if gc.start_clearing() { gc.phase.set(Phase::Clearing) } else { self.finish_marking() }
            }
            Phase::Clearing if gc.clear_step(work) => gc.phase.set(Phase::Remarking),
            Phase::Remarking if self.mark_step(work) => self.finish_marking(),
            Phase::Sweeping if self.sweep_step(allocated.saturating_mul(SWEEP_RATE)) => self.finish_cycle(),
            _ => {}
        }
    }

    /// Marks about `work` bytes, and says whether marking is complete.
    fn mark_step(&self, work: usize) -> bool {
        // A program that keeps the remembered set full cannot put the end off for ever.
        let mut marker = Marker::new(self, work.saturating_mul(1 + self.gc.attempts.get() / 2));
        if !marker.drain_gray() {
            return false;
        }
        self.gc.attempts.update(|attempts| attempts + 1);
        marker.mark_roots();
        marker.drain() && marker.drain_host()
    }

    fn finish_marking(&self) {
        self.verify_if_stressed();
        self.lookups.end_collection();
        self.heap.live_set.set(self.gc.mark_set.get());
        self.gc.phase.set(Phase::Sweeping);
        self.start_sweeping();
    }

    fn finish_cycle(&self) {
        let gc = &self.gc;
        gc.phase.set(Phase::Idle);
        gc.live.set(self.heap.bytes());
        gc.turnover.set(0);
        gc.attempts.set(0);
        self.strings.shrink();
        self.shapes.shrink();
        let reserve = gc.live.get() + MIN_GROWTH + MAX_NURSERY;
        self.heap.lists.borrow_mut().arenas.trim(&*self.heap.host.allocator, reserve);
    }

    /// Does the work of a full cycle that `bytes` of allocation would pay for, starting one if need be. Returns
    /// whether the cycle ended.
    pub(crate) fn collect_step(&self, bytes: usize) -> bool {
        if self.gc.is_pinned() {
            return true;
        }
        if self.is_collector_paused() {
            self.collect_young();
            self.start_cycle();
        }
        let mut phase = Phase::Idle;
        while phase != self.gc.phase.get() && !self.is_collector_paused() {
            phase = self.gc.phase.get();
            self.advance_cycle(bytes.max(1));
        }
        self.grant_budget();
        self.is_collector_paused()
    }

    /// Frees everything that is unreachable now.
    pub(crate) fn collect_all(&self) {
        // A cycle that is under way keeps what was live when it began.
        for _ in 0..if self.is_collector_paused() { 1 } else { 2 } {
            while !self.collect_step(usize::MAX) {}
        }
    }
}
