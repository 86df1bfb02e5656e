//! A compiled function or loop: how its machine code arrives, and what is learnt from the exits that it takes.

use std::cell::{Cell, OnceCell};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::objects::address;
use super::spots::Visit;
use super::{Cause, EXITED, Event, Exit, MachineCode, OUT_OF_MEMORY, Seen, globals};
use crate::gc::Tracer;
use crate::heap::Gc;
use crate::interpreter::closure;
use crate::prototype::Prototype;
use crate::{Vm, table};

/// How many failures are looked at together.
const BATCH: u32 = 16;
/// A unit whose guards fail more often than this is slower than the interpreter.
const FAILURE_INTERVAL: Duration = Duration::from_micros(1);

/// The same for links, which are slower than lookups if they have to be checked too often.
const RELINKS: u32 = 512;
const RELINK_INTERVAL: Duration = Duration::from_micros(10);

type Outcome = OnceLock<Result<Box<dyn MachineCode>, String>>;

/// Measures how often something happens.
#[derive(Default)]
pub(super) struct Rate {
    count: Cell<u32>,
    since: Cell<Option<Instant>>,
}

impl Rate {
    /// Counts it. At the end of each `batch`, gives the mean time between two.
    pub fn count(&self, batch: u32) -> Option<Duration> {
        let count = self.count.replace(self.count.get().wrapping_add(1));
        let now = count.is_multiple_of(batch).then(Instant::now)?;
        Some((now - self.since.replace(Some(now))?) / batch)
    }
}

/// Where a unit's machine code is delivered, from any thread.
pub struct Ticket {
    /// The address to pass to the exit helper.
    pub unit: u64,
    /// Where an exit's values are stored, two words each.
    pub exit_values: u64,
    outcome: Arc<Outcome>,
    _place_in_queue: Arc<()>,
}

impl Ticket {
    /// Whether the unit is still there.
    pub fn is_wanted(&self) -> bool {
        Arc::strong_count(&self.outcome) > 1
    }

    /// Hands over the machine code, or the reason why there is none.
    pub fn deliver(self, outcome: Result<Box<dyn MachineCode>, String>) {
        self.outcome.get_or_init(|| outcome);
    }
}

/// What its exits and its machine code refer to is kept alive by its function's profile, and by `shapes`.
pub(super) struct Unit {
    prototype: Gc<Prototype>,
    spot: usize,
    /// How often each exit has been taken.
    tallies: OnceCell<Box<[Cell<u32>]>>,
    failures: Rate,
    relinks: Rate,
    shapes: Vec<Gc<table::Shape>>,
    outcome: Arc<Outcome>,
}

impl Unit {
    pub fn new(vm: &Vm, prototype: &Prototype, spot: usize, shapes: Vec<Gc<table::Shape>>) -> (Box<Unit>, Ticket) {
        let (tallies, failures, relinks, outcome) = Default::default();
        let unit = Box::new(Unit { prototype: prototype.into(), spot, tallies, failures, relinks, shapes, outcome });
        let ticket = Ticket {
            unit: address(&*unit),
            exit_values: address(&vm.tier.shared().exit_values),
            outcome: unit.outcome.clone(),
            _place_in_queue: vm.tier.pace.queue.clone(),
        };
        (unit, ticket)
    }

    /// Its machine code, or why there is none, once the compiler has finished.
    pub fn outcome(&self) -> Option<Result<&dyn MachineCode, &str>> {
        self.outcome.get().map(|outcome| outcome.as_deref().map_err(String::as_str))
    }

    pub fn trace(&self, tracer: &mut impl Tracer) {
        self.shapes.iter().for_each(|shape| tracer.object(shape.get()));
    }

    fn visit<'a>(&self, vm: &'a Vm) -> Option<Visit<'a>> {
        let prototype = self.prototype.get();
        Some(Visit { vm, prototype, profile: prototype.profile.get()?, index: self.spot })
    }

    /// Checks the links of the function that has just exited, and says whether the unit is still of use.
    fn relink(&self, vm: &Vm, exit: &Exit, generation: u64) -> bool {
        let profile = exit.innermost().profile();
        let did_not_last = profile.linked.get() == 0;
        // Recording the instruction runs it. Otherwise one that starts a loop could lead back to this exit for ever.
        if did_not_last || self.relinks.count.get().is_multiple_of(RELINKS / 8) {
            exit.site().attention.update(|left| left.max(1));
        }
        if self.relinks.count(RELINKS).is_some_and(|interval| did_not_last || interval < RELINK_INTERVAL) {
            globals::unlink(profile);
        }
        globals::check_links(vm, exit.innermost().prototype(), closure(vm).environment(), generation)
    }

    fn fail<'a>(&self, visit: Visit<'a>, exits: &'a [Exit], number: usize) {
        let (vm, exit) = (visit.vm, &exits[number]);
        let tallies = self.tallies.get_or_init(|| exits.iter().map(|_| Cell::new(0)).collect());
        tallies[number].update(|count| count.saturating_add(1));
        let (tally, is_eager) = (tallies[number].get(), vm.tier.pace.is_eager.get());
        if tally <= BATCH || tally.is_multiple_of(BATCH) {
            exit.site().attention.update(|left| left.max(1));
            exit.site().note(Seen::OVERFLOWS, exit.cause == Cause::Overflow);
        }
        // Whatever is new here flows on to other instructions.
        if matches!(tally, 1 | 4) {
            exit.frames.iter().for_each(|frame| frame.profile().pay_attention(2));
        }
        let Some(interval) = self.failures.count(if is_eager { 1 } else { BATCH }) else { return };
        visit.collect();
        let (failures, is_useless) = (self.failures.count.get(), is_eager || interval < FAILURE_INTERVAL);
        if visit.is_using(self) && (is_useless || failures >= visit.tolerance()) {
            visit.replace(is_useless, || blame(exits, tallies, failures));
        }
    }
}

/// Notes which guards are not to be emitted again, and says which has failed most.
fn blame<'a>(exits: &'a [Exit], tallies: &[Cell<u32>], failures: u32) -> Event<'a> {
    let taken = || exits.iter().zip(tallies.iter().map(Cell::get));
    // A guard that has failed often, and taught its site nothing, would only be emitted again.
    for (exit, _) in taken().filter(|&(exit, tally)| exit.cause == Cause::Guard && tally > 1 && tally >= failures / 8) {
        if exit.site().summary() == exit.summary {
            exit.site().strikes.update(|strikes| strikes.saturating_add(1));
        }
    }
    let worst = taken().max_by_key(|&(_, tally)| tally).map_or(&exits[0], |(exit, _)| exit);
    Event::Discarded(worst.location(), worst.cause)
}

/// Takes the exit `number` of `unit`, whose values machine code has just stored.
pub(super) extern "C" fn exit(vm: &Vm, unit: &Unit, number: usize) -> i64 {
    let exits = unit.outcome().and_then(Result::ok).expect("a unit that runs has machine code").exits();
    let Ok(frames) = exits[number].restore(vm, &vm.tier.shared().exit_values) else { return OUT_OF_MEMORY };
    match (exits[number].cause, unit.visit(vm)) {
        (Cause::End, _) | (_, None) => {}
        (Cause::Trial, Some(visit)) => visit.report(Event::Tried(exits[number].location())),
        (Cause::Link(generation), _) if unit.relink(vm, &exits[number], generation) => {}
        (_, Some(visit)) => unit.fail(visit, exits, number),
    }
    EXITED - frames as i64
}
