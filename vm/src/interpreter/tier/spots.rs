//! When a function or a loop is profiled, compiled, entered, compiled again or given up on.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::time::{Duration, Instant};

use luwu_fflags::Flag;

use super::exit::Unit;
use super::{CONTINUE, Event, Function, Request, Site, default_entry, nested};
use crate::gc::Tracer;
use crate::heap::Object;
use crate::interpreter::machine::Action;
use crate::interpreter::{Code, Control, Ip, closure, dispatch, expand, slow};
use crate::prototype::Prototype;
use crate::thread::Place;
use crate::{Result, Vm};

/// About how many instructions are interpreted at a spot before it is profiled.
const WARM_INSTRUCTIONS: usize = 40_000;
/// The visits to a spot that are recorded before it is compiled, and the executions of each instruction.
const VISITS: u8 = 20;
const ATTENTION: u8 = 40;
/// The visits between two looks at a unit that is being compiled.
const PATIENCE: i32 = 16;
/// The most times that a spot is compiled.
const MAX_VERSIONS: u8 = 14;
/// Machine code is not worth entering if it is left by a yield or an error this many times in this long.
const UNWINDS: (u8, Duration) = (64, Duration::from_micros(160));

/// The operands of the instruction at a spot.
pub(in crate::interpreter) struct Counter {
    pub countdown: Cell<i32>,
    pub spot: u32,
    pub is_probed: bool,
}

/// Where things are in one expansion of a function, in words.
#[derive(Default)]
pub(in crate::interpreter) struct Positions {
    /// Each spot's counter, its instructions, and whether it is a loop. The first is the function's entry.
    pub spots: Vec<(u32, Range<usize>, bool)>,
    /// Each constructor's place in the bytecode, and its instruction.
    pub constructors: Vec<(usize, u32)>,
    /// In probed code, for each instruction: its probe, itself, and where a call that it makes returns to.
    pub instructions: Vec<[u32; 3]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    /// It has had this many visits in probed code.
    Cold(i32),
    /// It is compiled after this many more.
    Recording(u8),
    Compiling,
    /// Its machine code is at this address.
    Ready(usize),
    Abandoned,
}

struct Spot {
    state: Cell<State>,
    version: Cell<u8>,
    unwinds: Cell<(u8, Option<Instant>)>,
    unit: RefCell<Option<Box<Unit>>>,
}

/// A hot function's probed code, what that has seen, and its units.
pub(crate) struct Profile {
    pub(super) code: Code,
    pub(super) sites: Box<[Site]>,
    spots: Box<[Spot]>,
    /// How many more calls are profiled for the sake of a caller.
    samples: Cell<u8>,
    /// Units that may still be running.
    #[allow(clippy::vec_box, reason = "machine code has each unit's address")]
    retired: RefCell<Vec<Box<Unit>>>,
}

impl Profile {
    fn of<'a>(vm: &Vm, prototype: &'a Prototype) -> Result<&'a Profile> {
        if let Some(profile) = prototype.profile.get() {
            return Ok(profile);
        }
        let sites: Box<[Site]> = prototype.bytecode().code.iter().map(|_| Site::new()).collect();
        let code = expand::with_probes(vm, prototype, &sites)?;
        let spot = |_| Spot {
            state: Cell::new(State::Cold(0)),
            version: Cell::new(0),
            unwinds: Cell::default(),
            unit: RefCell::default(),
        };
        let spots = code.positions.spots.iter().map(spot).collect();
        let profile = Profile { code, sites, spots, samples: Cell::new(0), retired: RefCell::default() };
        profile.pay_attention(ATTENTION);
        vm.account_external(profile.size());
        vm.gc.rescan(prototype.header());
        Ok(prototype.profile.get_or_init(|| Box::new(profile)))
    }

    pub fn code(&self) -> &Code {
        &self.code
    }

    pub fn size(&self) -> usize {
        self.code.size() + size_of_val(&*self.sites) + size_of_val(&*self.spots)
    }

    pub(super) fn pay_attention(&self, executions: u8) {
        self.sites.iter().for_each(|site| site.attention.update(|left| left.max(executions)));
    }

    /// The machine code of the whole function.
    pub(super) fn entry(&self) -> Option<usize> {
        if let State::Ready(address) = self.spots[0].state.get() { Some(address) } else { None }
    }

    pub fn trace(&self, tracer: &mut impl Tracer) -> usize {
        self.sites.iter().for_each(|site| site.trace(tracer));
        self.spots.iter().for_each(|spot| spot.unit.borrow().iter().for_each(|unit| unit.trace(tracer)));
        self.retired.borrow().iter().for_each(|unit| unit.trace(tracer));
        self.code.trace(tracer) + size_of_val(&*self.sites)
    }
}

fn is_eager(vm: &Vm) -> bool {
    vm.flags().is_on(Flag::DebugJitEager)
}

/// The visits after which a spot of this many instructions is hot.
pub(in crate::interpreter) fn threshold(vm: &Vm, instructions: usize) -> i32 {
    if is_eager(vm) { 0 } else { (WARM_INSTRUCTIONS / instructions).clamp(100, 2000) as i32 }
}

/// Has the next few calls of a function profiled, unless some have been.
pub(super) fn sample(vm: &Vm, prototype: &Prototype) {
    let is_counted =
        prototype.expand(vm).is_ok() && prototype.code().is_some_and(|code| !code.positions.spots.is_empty());
    if is_counted
        && prototype.profile.get().is_none()
        && let Ok(profile) = Profile::of(vm, prototype)
    {
        profile.samples.set(VISITS);
        prototype.entry().read::<Counter>().0.countdown.set(0);
    }
}

pub(in crate::interpreter) fn count(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (counter, next) = ip.read::<Counter>();
    if counter.countdown.get() > 0 {
        counter.countdown.update(|countdown| countdown - 1);
        return dispatch(next, regs, vm, accumulator);
    }
    slow(ip, regs, vm, |counter: &Counter, _, vm| {
        let prototype = closure(vm).prototype.get();
        Visit { vm, prototype, profile: Profile::of(vm, prototype)?, index: counter.spot as usize }.proceed(counter)
    })
}

/// One spot of one function.
pub(super) struct Visit<'a> {
    pub vm: &'a Vm,
    pub prototype: &'a Prototype,
    pub profile: &'a Profile,
    pub index: usize,
}

impl Visit<'_> {
    fn spot(&self) -> &Spot {
        &self.profile.spots[self.index]
    }

    fn span(&self) -> (Range<usize>, bool) {
        let (_, span, is_loop) = self.profile.code.positions.spots[self.index].clone();
        (span, is_loop)
    }

    fn report(&self, event: Event<'_>) {
        let (span, is_loop) = self.span();
        self.vm
            .tier
            .shared
            .get()
            .inspect(|shared| shared.compiler.observe(Function(self.prototype), span.start, is_loop, event));
    }

    /// Goes on after the counter of `code`, which is to come back here after `countdown` more visits.
    fn go_on(&self, code: Option<&Code>, countdown: i32) -> Result<Action> {
        let code = code.unwrap_or(&self.profile.code);
        let (counter, next) = code.at(code.positions.spots[self.index].0 as usize).read::<Counter>();
        counter.countdown.set(countdown);
        self.vm.frame().ip.set(next);
        Ok(Action::CONTINUE)
    }

    fn proceed(&self, counter: &Counter) -> Result<Action> {
        let (spot, profile, fast) = (self.spot(), self.profile, self.prototype.code());
        match spot.state.get() {
            _ if !self.vm.tier.is_enabled() => return self.go_on(fast, i32::MAX),
            State::Ready(address) => return self.run(address),
            State::Cold(_) if self.index == 0 && profile.samples.get() > 0 => {
                profile.samples.update(|samples| samples - 1);
                counter.countdown.set(if profile.samples.get() == 0 {
                    threshold(self.vm, self.span().0.len())
                } else {
                    0
                });
            }
            State::Cold(visits) if counter.is_probed && visits < threshold(self.vm, self.span().0.len()) => {
                spot.state.set(State::Cold(visits + 1))
            }
            State::Cold(_) => self.record(),
            State::Recording(left @ 1..) => spot.state.set(State::Recording(left - 1)),
            State::Recording(0) => {
                self.compile();
                return self.proceed(counter);
            }
            State::Compiling if self.collect() => return self.proceed(counter),
            // Another spot's recording needs what comes after this one.
            State::Compiling
                if counter.is_probed
                    && profile.spots.iter().any(|spot| matches!(spot.state.get(), State::Recording(_))) => {}
            State::Compiling => return self.go_on(fast, PATIENCE),
            State::Abandoned => return self.go_on(fast, i32::MAX),
        }
        self.go_on(None, 0)
    }

    fn record(&self) {
        self.spot().state.set(State::Recording(if is_eager(self.vm) { 1 } else { VISITS }));
        self.profile.pay_attention(ATTENTION);
    }

    fn compile(&self) {
        let (vm, (span, is_loop)) = (self.vm, self.span());
        if vm.tier.entries.get() == 0 {
            self.profile.retired.borrow_mut().clear();
        }
        let request = Request::new(vm, Function(self.prototype), self.index, span, is_loop);
        let compiler = &vm.tier.shared.get().expect("there are spots only if there is a compiler").compiler;
        let has_characters = (0..=u8::MAX).all(|byte| vm.character(byte).is_ok());
        match if has_characters { compiler.compile(&request) } else { Err("not enough memory") }
            .map(|()| request.unit.take())
        {
            Ok(Some(unit)) => {
                self.spot().unit.replace(Some(unit));
                self.spot().state.set(State::Compiling);
                vm.gc.rescan(self.prototype.header());
            }
            outcome => self.abandon(outcome.err().unwrap_or("the compiler made nothing")),
        }
    }

    /// Takes the machine code if it has arrived, and says whether it had.
    fn collect(&self) -> bool {
        let Some(outcome) = self.spot().unit.borrow().as_ref().and_then(|unit| unit.address()) else { return false };
        match outcome {
            Ok(address) => {
                self.spot().state.set(State::Ready(address));
                if self.index == 0 && !self.prototype.is_variadic {
                    self.prototype.native_entry.set(address);
                }
                // The fast code's counter may have been told to wait.
                let _ = self.go_on(self.prototype.code(), 0);
                self.report(Event::Installed);
            }
            Err(reason) => self.abandon(&reason),
        }
        true
    }

    fn retire(&self) {
        self.profile.retired.borrow_mut().extend(self.spot().unit.take());
        if self.index == 0 {
            self.prototype.native_entry.set(default_entry());
        }
    }

    fn abandon(&self, reason: &str) {
        self.retire();
        self.spot().state.set(State::Abandoned);
        self.report(Event::Abandoned(reason));
    }

    /// How many failures the current unit is allowed. It doubles each time, so that no program recompiles for ever.
    pub(super) fn tolerance(&self) -> u32 {
        if is_eager(self.vm) { 2 } else { 12 << self.spot().version.get() }
    }

    /// Has `unit` compiled again, if it is the current one.
    pub(super) fn discard(&self, unit: &Unit, event: Event<'_>) {
        if self.spot().unit.borrow().as_deref().is_some_and(|current| std::ptr::eq(current, unit)) {
            self.report(event);
            self.retire();
            self.record();
            self.spot().version.update(|version| version + 1);
            if self.spot().version.get() == MAX_VERSIONS {
                self.abandon("its guards keep failing");
            }
        }
    }

    fn run(&self, address: usize) -> Result<Action> {
        let Some(status) = nested::enter(self.vm, address) else { return self.go_on(self.prototype.code(), 0) };
        if status == CONTINUE {
            self.count_unwind();
        }
        nested::conclude(self.vm, status)
    }

    #[cold]
    fn count_unwind(&self) {
        let (count, since) = self.spot().unwinds.get();
        if count < UNWINDS.0 {
            return self.spot().unwinds.set((count + 1, since));
        }
        self.spot().unwinds.set((0, Some(Instant::now())));
        if since.is_some_and(|since| since.elapsed() < UNWINDS.1)
            && matches!(self.spot().state.get(), State::Ready(_))
            && !is_eager(self.vm)
        {
            self.abandon("it yields or fails too often");
        }
    }
}
