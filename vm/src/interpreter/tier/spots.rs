//! When a function or a loop is profiled, compiled, entered, compiled again or given up on.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::time::Duration;

use super::profile::{Position, Profile};
use super::snapshot::{MAX_CALLEE, Snapshot};
use super::unit::{Rate, Unit};
use super::{CONTINUE, Event, FAILED, Location, RETURNED, default_entry, nested, pace};
use crate::gc::Tracer;
use crate::heap::Object;
use crate::interpreter::machine::{self, Action};
use crate::interpreter::{Control, Ip, calls, closure, dispatch, resume, slow};
use crate::prototype::Prototype;
use crate::thread::{Place, Want};
use crate::{Result, Vm};

/// The most visits to a spot that are recorded before it is compiled.
const MAX_VISITS: u16 = 100;
/// The visits in a recording that make a function or a loop a better unit than a loop inside it.
const FREQUENT: u32 = 4;
/// The most times that a spot is compiled.
const MAX_VERSIONS: u8 = 14;
/// Machine code is not worth entering if it is left by a yield or an error more often than this.
const UNWIND_INTERVAL: Duration = Duration::from_nanos(600);
const UNWINDS: u32 = 64;

/// The operands of the instruction at a spot.
pub(in crate::interpreter) struct Counter {
    countdown: Cell<i32>,
    spot: u32,
    /// The address of its machine code, or zero.
    entry: Cell<usize>,
}

impl Counter {
    /// `is_hinted` says that the source asks for machine code.
    pub fn new(vm: &Vm, spot: usize, instructions: usize, is_hinted: bool) -> Counter {
        let countdown = vm.tier.pace.threshold(instructions) / if is_hinted { 8 } else { 1 };
        Counter { countdown: Cell::new(countdown), spot: spot as u32, entry: Cell::new(0) }
    }

    /// Has the next visit go through the counter's own handler.
    pub fn expire(&self) {
        self.countdown.set(0);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Cold,
    /// Its visits are recorded for the sake of another spot.
    Sampled,
    /// It has had this many visits recorded, and is to be compiled.
    Recording(u16),
    /// It has a unit, or is waiting for one.
    Compiled,
    Abandoned,
}

pub(super) struct Spot {
    counter: Ip,
    pub span: Range<usize>,
    state: Cell<State>,
    version: Cell<u8>,
    unwinds: Rate,
    /// The unit in use, and the one that the compiler is working on.
    current: RefCell<Option<Box<Unit>>>,
    next: RefCell<Option<Box<Unit>>>,
    /// Units that may still be running.
    #[allow(clippy::vec_box, reason = "machine code has each unit's address")]
    retired: RefCell<Vec<Box<Unit>>>,
}

impl Spot {
    pub fn new(counter: Ip, span: Range<usize>) -> Spot {
        let (version, unwinds, current, next, retired) = Default::default();
        Spot { counter, span, state: Cell::new(State::Cold), version, unwinds, current, next, retired }
    }

    fn counter(&self) -> &Counter {
        self.counter.read().0
    }

    /// Its machine code.
    pub fn entry(&self) -> Option<usize> {
        Some(self.counter().entry.get()).filter(|&address| address != 0)
    }

    fn sample(&self) {
        if self.state.get() == State::Cold {
            self.state.set(State::Sampled);
            self.counter().countdown.set(0);
        }
    }

    pub fn trace(&self, tracer: &mut impl Tracer) {
        let (current, next, retired) = (self.current.borrow(), self.next.borrow(), self.retired.borrow());
        current.iter().chain(&*next).chain(&*retired).for_each(|unit| unit.trace(tracer));
    }
}

/// Has the next calls of a function recorded, if it is small enough to be inlined.
pub(super) fn sample(vm: &Vm, prototype: &Prototype) {
    if prototype.bytecode().code.len() <= MAX_CALLEE
        && prototype.expand(vm).is_ok()
        && let Some(code) = prototype.code().filter(|code| !code.positions.spots.is_empty())
        && let Ok(profile) = Profile::of(vm, prototype, code)
        && profile.calls.get() < MAX_VISITS.into()
    {
        profile.spots[0].sample();
    }
}

/// Counts a visit to the spot at `ip` and returns the instruction after its counter, unless the count has run out.
#[inline(always)]
pub(in crate::interpreter) fn try_pass(ip: Ip) -> Option<Ip> {
    let (counter, next) = ip.read::<Counter>();
    (counter.countdown.get() > 0).then(|| counter.countdown.update(|countdown| countdown - 1)).map(|()| next)
}

pub(in crate::interpreter) fn count(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    match try_pass(ip) {
        Some(next) => dispatch(next, regs, vm, accumulator),
        None => enter(ip, regs, vm, accumulator),
    }
}

/// Runs a spot's machine code if it has any, and otherwise decides what to do with the spot.
#[inline(never)]
fn enter(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (counter, next) = ip.read::<Counter>();
    if counter.entry.get() == 0 || !vm.tier.is_enabled() {
        return slow(ip, regs, vm, |counter: &Counter, _, vm| visit(vm, counter));
    }
    let prototype = closure(vm).prototype.get();
    match nested::enter(vm, counter.entry.get()) {
        None => dispatch(next, regs, vm, accumulator),
        Some(count @ 0..=1) if calls::try_return(vm, vm.frame().origin(), count as usize) => {
            dispatch(vm.frame().ip.get(), vm.frame().base.get(), vm, 0.0)
        }
        Some(count @ 0..) if vm.frame().wanted.get().want() == Want::Entry => {
            calls::return_from_entry(vm, count as usize)
        }
        Some(status) => resume(vm, leave(vm, prototype, counter, status)),
    }
}

/// Goes on after a unit has given `status`. Nothing has been collected since its frame was in place.
#[inline(never)]
fn leave(vm: &Vm, prototype: &Prototype, counter: &Counter, status: i64) -> Control {
    if let Some(profile) = prototype
        .profile
        .get()
        .filter(|_| matches!(status, CONTINUE | RETURNED | FAILED) && !vm.tier.pace.is_eager.get())
    {
        let visit = Visit { vm, prototype, profile, index: counter.spot as usize };
        if visit.spot().unwinds.count(UNWINDS).is_some_and(|interval| interval < UNWIND_INTERVAL) {
            visit.abandon("it yields or fails too often");
        }
    }
    machine::conclude_with(vm, nested::conclude(vm, status))
}

fn visit(vm: &Vm, counter: &Counter) -> Result<Action> {
    let (prototype, index) = (closure(vm).prototype.get(), counter.spot as usize);
    let Some(code) = prototype.code().filter(|_| vm.tier.is_enabled()) else {
        let has_traps = prototype.code().is_some_and(|code| code.traps.borrow().is_some());
        let wait = if vm.tier.is_counting() { vm.tier.pace.threshold(1) } else { i32::MAX };
        counter.countdown.set(if has_traps { 0 } else { wait });
        return Ok(Action::CONTINUE);
    };
    if prototype.profile.get().is_none() && !vm.tier.allows_work(prototype.bytecode().code.len()) {
        counter.countdown.set(vm.tier.pace.threshold(code.positions.spots[index].1.len()));
        return Ok(Action::CONTINUE);
    }
    let (is_granted, profile) = (prototype.profile.get().is_none(), Profile::of(vm, prototype, code)?);
    let visit = Visit { vm, prototype, profile, index };
    match visit.decide(is_granted) {
        Some(countdown) => counter.countdown.set(countdown),
        None => {
            profile.calls.update(|calls| calls.saturating_add((index == 0).into()));
            vm.frame().ip.set(profile.ip(visit.spot().span.start, Position::Probe));
        }
    }
    Ok(Action::CONTINUE)
}

/// One spot of one function.
#[derive(Clone, Copy)]
pub(super) struct Visit<'a> {
    pub vm: &'a Vm,
    pub prototype: &'a Prototype,
    pub profile: &'a Profile,
    pub index: usize,
}

impl<'a> Visit<'a> {
    fn spot(self) -> &'a Spot {
        &self.profile.spots[self.index]
    }

    /// This spot and those around it, outermost first.
    fn nest(self) -> impl Iterator<Item = Visit<'a>> {
        let spots = (0..=self.index).map(move |index| Visit { index, ..self });
        spots.filter(move |outer| outer.spot().span.contains(&self.spot().span.start))
    }

    /// How many of its visits have been in probed code.
    fn recorded(self) -> u32 {
        if self.index == 0 { self.profile.calls.get() } else { self.profile.sites[self.spot().span.start].hits() }
    }

    pub fn report(self, event: Event<'_>) {
        let place = Location { prototype: self.prototype, pc: self.spot().span.start, is_loop: self.index > 0 };
        self.vm.tier.shared().compiler.observe(place, event);
    }

    /// How many visits to let pass in ordinary code, or `None` if this one is to be recorded.
    fn decide(self, is_granted: bool) -> Option<i32> {
        let (spot, pace) = (self.spot(), &self.vm.tier.pace);
        let (threshold, has_fuel) = (pace.threshold(spot.span.len()), pace.fuel.get() > 0);
        let knows_enough = self.recorded() >= pace.attention().into();
        match spot.state.get() {
            State::Cold
                if self.nest().any(|outer| !outer.collect()) || !(is_granted || self.vm.tier.allows_work(0)) =>
            {
                Some(threshold)
            }
            State::Cold => {
                spot.state.set(State::Recording(0));
                self.nest().for_each(|outer| outer.spot().sample());
                self.profile.pay_attention(pace.attention());
                pace.refuel();
                None
            }
            State::Sampled if !knows_enough || has_fuel && self.recorded() < MAX_VISITS.into() => None,
            State::Sampled => {
                spot.state.set(State::Cold);
                Some(threshold)
            }
            State::Recording(visits) if !knows_enough || has_fuel && visits < MAX_VISITS => {
                spot.state.set(State::Recording(visits.saturating_add(1)));
                None
            }
            State::Recording(_) => {
                pace.fuel.set(0);
                spot.state.set(State::Cold);
                let is_free =
                    |outer: &Visit<'_>| !matches!(outer.spot().state.get(), State::Compiled | State::Abandoned);
                let chosen = self.nest().filter(is_free).find(|outer| outer.recorded() >= FREQUENT).unwrap_or(self);
                chosen.compile();
                chosen.spot().counter().countdown.set(0);
                Some(if chosen.index == self.index { 0 } else { threshold })
            }
            State::Compiled => Some(if self.collect() { 0 } else { threshold / 4 }),
            State::Abandoned => Some(i32::MAX),
        }
        .map(|countdown| self.enter_or(countdown))
    }

    /// Has this very visit enter the spot's machine code if there is any. Otherwise it returns `countdown`.
    fn enter_or(self, countdown: i32) -> i32 {
        if self.spot().entry().is_none() {
            return countdown;
        }
        self.vm.frame().ip.set(self.spot().counter);
        0
    }

    fn compile(self) {
        let (vm, spot) = (self.vm, self.spot());
        if vm.tier.entries.get() == 0 {
            self.profile.spots.iter().for_each(|spot| spot.retired.borrow_mut().clear());
        }
        if spot.version.replace(spot.version.get() + 1) == MAX_VERSIONS {
            return self.abandon("its guards keep failing");
        }
        if !(0..=u8::MAX).all(|byte| vm.character(byte).is_ok()) {
            return self.abandon("not enough memory");
        }
        let Snapshot { request, kept, .. } = Snapshot::take(vm, self.prototype, self.profile, self.index);
        let (unit, ticket) = Unit::new(vm, self.prototype, self.index, kept);
        vm.tier.pace.charge(request.size() * pace::COPYING + pace::HANDING_OVER);
        spot.state.set(State::Compiled);
        spot.next.replace(Some(unit));
        vm.gc.rescan(self.prototype.header());
        vm.tier.shared().compiler.compile(request, ticket);
        self.collect();
    }

    /// Takes the machine code that the spot is waiting for, if it has arrived. Returns false if it has not.
    pub fn collect(self) -> bool {
        let spot = self.spot();
        let Some(unit) = spot.next.borrow_mut().take_if(|unit| unit.outcome().is_some()) else {
            return spot.next.borrow().is_none();
        };
        match unit.outcome() {
            Some(Ok(code)) => {
                self.retire();
                self.set_entry(Some(code.address()));
                self.report(Event::Installed(code));
                spot.current.replace(Some(unit));
            }
            outcome => self.abandon(outcome.and_then(Result::err).unwrap_or_default()),
        }
        true
    }

    fn set_entry(self, address: Option<usize>) {
        self.spot().counter().entry.set(address.unwrap_or(0));
        self.spot().counter().countdown.set(0);
        if self.index == 0 && !self.prototype.is_variadic {
            self.prototype.native_entry.set(address.unwrap_or_else(default_entry));
        }
    }

    fn retire(self) {
        self.spot().retired.borrow_mut().extend(self.spot().current.take());
        self.set_entry(None);
    }

    fn abandon(self, reason: &str) {
        self.retire();
        self.spot().next.take();
        self.spot().state.set(State::Abandoned);
        self.report(Event::Abandoned(reason));
    }

    pub fn is_using(self, unit: &Unit) -> bool {
        self.spot().current.borrow().as_deref().is_some_and(|current| std::ptr::eq(current, unit))
    }

    /// How many failures the current unit is allowed. It doubles each time, so that no program recompiles for ever.
    pub fn tolerance(self) -> u32 {
        if self.vm.tier.pace.is_eager.get() { 2 } else { 16 << self.spot().version.get() }
    }

    /// Has the spot compiled again, once `prepare` has said why. The current unit is used meanwhile, unless it
    /// `is_useless`.
    pub fn replace(self, is_useless: bool, prepare: impl FnOnce() -> Event<'a>) {
        let (spot, is_waiting) = (self.spot(), self.spot().next.borrow().is_some());
        if !is_waiting && (is_useless || self.vm.tier.allows_work(0)) {
            self.report(prepare());
            if is_useless { spot.state.set(State::Cold) } else { self.compile() }
        }
        if is_useless {
            self.retire();
        }
    }
}
