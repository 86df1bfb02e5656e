//! Keeps the script's thread from spending more than a small share of its time on getting things compiled.
//!
//! Work is charged by estimates in nanoseconds, and no more is started until the clock has paid for it. Nor is any
//! started while the compiler is behind. A spot that has to wait asks again when it has done as much work again, so the
//! hottest ones get their turn first.

use std::cell::Cell;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The costs, for each instruction, of passing a probe, of being recorded, of being given probes and of being copied.
pub(super) const PROBING: usize = 2;
pub(super) const RECORDING: usize = 25;
pub(super) const EXPANDING: usize = 300;
pub(super) const COPYING: usize = 30;
/// The cost of waking the compiler, and of its changes to the process's mappings.
pub(super) const HANDING_OVER: usize = 15_000;
/// About what each instruction of a function comes to in all.
const DEPOSIT: usize = 500;
/// The cost of starting the compiler's thread, and of ending the process with it.
const STARTING: usize = 150_000;

/// How many times its cost must pass before work is paid for.
const INTEREST: u64 = 30;
/// The most time that can be saved up, which bounds the work in one frame.
const MAX_SAVINGS: Duration = Duration::from_millis(15);
/// The most units that may be waiting for the compiler.
const MAX_WAITING: usize = 2;
/// What one recording may cost.
const FUEL: isize = 25_000;

/// About how many instructions are interpreted at a spot before it is hot.
const WARM_INSTRUCTIONS: usize = 40_000;
/// Each instruction of a spot past these takes one more visit. Most code so long only builds data, and its profile
/// would hold megabytes to no purpose.
const LARGE: usize = 2000;

#[derive(Default)]
pub(super) struct Pace {
    /// Whether everything is compiled as soon as it has run once.
    pub is_eager: Cell<bool>,
    /// What recording may still cost. While there is any, probed code does not give way to ordinary code.
    pub fuel: Cell<isize>,
    debt: Cell<usize>,
    paid_until: Cell<Option<Instant>>,
    /// Each unit that is waiting has a reference to this.
    pub queue: Arc<()>,
}

impl Pace {
    #[inline(always)]
    pub fn charge(&self, cost: usize) {
        self.debt.update(|debt| debt.saturating_add(cost));
    }

    /// Charges for part of a recording.
    #[inline(always)]
    pub fn burn(&self, cost: usize) {
        self.fuel.update(|fuel| fuel.saturating_sub_unsigned(cost));
        self.charge(cost);
    }

    pub fn refuel(&self) {
        self.fuel.set(if self.is_eager.get() { 0 } else { FUEL });
    }

    /// Whether there is time to start on a function with this many instructions that have no probes yet.
    pub fn allows_work(&self, instructions: usize) -> bool {
        if self.is_eager.get() {
            return true;
        }
        let now = Instant::now();
        let (since, debt) = match self.paid_until.get() {
            Some(until) => (until.max(now.checked_sub(MAX_SAVINGS).unwrap_or(now)), self.debt.take()),
            None => (now, self.debt.take() + STARTING),
        };
        let time_to_pay = |cost: usize| Duration::from_nanos((cost as u64).saturating_mul(INTEREST));
        let (until, deposit) = (since + time_to_pay(debt), time_to_pay(instructions * DEPOSIT).min(MAX_SAVINGS / 2));
        self.paid_until.set(Some(until));
        until + deposit <= now && Arc::strong_count(&self.queue) <= MAX_WAITING
    }

    /// The visits after which a spot of this many instructions is hot.
    pub fn threshold(&self, instructions: usize) -> i32 {
        let visits = (WARM_INSTRUCTIONS / instructions).clamp(100, 2000) + instructions.saturating_sub(LARGE);
        if self.is_eager.get() { 0 } else { visits.try_into().unwrap_or(i32::MAX) }
    }

    /// How many of an instruction's first executions are recorded, and how many visits a spot needs at least.
    pub fn attention(&self) -> u8 {
        if self.is_eager.get() { 1 } else { 6 }
    }
}
