//! Breakpoints and stepping. An instruction that is to stop gets a *trap* for a handler, and its own is kept aside, so
//! code that is not being debugged pays nothing, and a function can be given a trap while it is running.

use std::cell::Cell;
use std::collections::BTreeMap;

use super::code::Code;
use super::machine::{Action, drive};
use super::pause::{self, Sequel};
use super::tier::Counter;
use super::{Control, Handler, Ip, WORD, closure, resume};
use crate::thread::Place;
use crate::{Result, Stop, Vm};

#[derive(Clone, Copy)]
struct Trap {
    handler: Handler,
    is_breakpoint: bool,
}

/// The traps of one function, by the word at which their instruction starts.
#[derive(Default)]
pub(super) struct Traps {
    set: BTreeMap<u32, Trap>,
    /// Whether every instruction has one, for stepping.
    is_complete: bool,
}

impl Code {
    fn with_traps<T>(&self, body: impl FnOnce(&mut Traps) -> T) -> T {
        body(self.traps.borrow_mut().get_or_insert_with(|| {
            // A chain would run straight past a trap, and so would a loop that does its counter's work.
            self.unchain();
            self.positions.spots.iter().for_each(|&(word, _)| self.at(word as usize).read::<Counter>().0.expire());
            Box::default()
        }))
    }

    fn arm<'a>(&self, traps: &'a mut Traps, word: u32) -> &'a mut Trap {
        let take = || Trap { handler: self.at(word as usize).handler().replace(trap), is_breakpoint: false };
        traps.set.entry(word).or_insert_with(take)
    }

    /// Removes the traps that are not needed.
    fn disarm(&self, traps: &mut Traps) {
        if !traps.is_complete {
            let unneeded = traps.set.extract_if(.., |_, trap| !trap.is_breakpoint);
            unneeded.for_each(|(word, trap)| self.at(word as usize).handler().set(trap.handler));
        }
    }

    /// Sets or clears a breakpoint before the bytecode instruction at `position`, or what it was merged into.
    pub fn set_breakpoint(&self, position: usize, is_set: bool) {
        let Some((word, _)) = self.starts().take_while(|&(_, origin)| origin <= position).last() else { return };
        self.with_traps(|traps| {
            self.arm(traps, word).is_breakpoint = is_set;
            self.disarm(traps);
        });
    }

    /// Gives every instruction a trap, or takes away those that are not breakpoints.
    pub fn set_stepping(&self, is_stepping: bool) {
        self.with_traps(|traps| {
            if std::mem::replace(&mut traps.is_complete, is_stepping) != is_stepping {
                self.starts().for_each(|(word, _)| _ = self.arm(traps, word));
                self.disarm(traps);
            }
        });
    }

    fn trap_at(&self, ip: Ip) -> Option<Trap> {
        self.traps.borrow().as_ref()?.set.get(&self.word(ip)).copied()
    }

    /// Whether a frame whose saved instruction is `ip` has stopped at a breakpoint.
    pub fn is_at_breakpoint(&self, ip: Ip) -> bool {
        self.trap_at(ip.offset(-(WORD as isize))).is_some_and(|trap| trap.is_breakpoint)
    }

    /// How often the `Coverage` instruction at `position` has run.
    pub fn hits(&self, position: usize) -> u32 {
        // Such an instruction is never merged into another.
        self.start_of(position).map_or(0, |word| self.at(word as usize).read::<Cell<u32>>().0.get())
    }
}

/// Replaces the handler of the running function's instruction at `ip`, behind its trap if it has one.
#[inline(never)]
pub(super) fn specialise(vm: &Vm, ip: Ip, handler: Handler) {
    if let Some(code) = closure(vm).prototype.code()
        && let Some(trap) = code.traps.borrow_mut().as_mut().and_then(|traps| traps.set.get_mut(&code.word(ip)))
    {
        trap.handler = handler;
    } else {
        ip.handler().set(handler);
    }
}

fn trap(ip: Ip, _: Place, vm: &Vm, accumulator: f64) -> Control {
    match spring(ip, vm, accumulator) {
        Ok(handler) => handler(ip, vm.frame().base.get(), vm, accumulator),
        Err(control) => resume(vm, control),
    }
}

/// Calls the hooks, and returns the instruction's own handler unless they fail or pause.
#[inline(never)]
fn spring(ip: Ip, vm: &Vm, accumulator: f64) -> Result<Handler, Control> {
    let code = closure(vm).prototype.get().code().expect("a function that is running has been expanded");
    let stop = |why, switch: &Cell<usize>| match switch.get() {
        0 => Ok(()),
        _ => match pause::stop(vm, why, accumulator.into(), Sequel::Instruction) {
            Ok(Ok(_)) => Ok(()),
            Ok(Err(action)) => Err(drive(vm, action)),
            Err(error) => Err(drive(vm, Action::Throw(error))),
        },
    };
    vm.frame().ip.set(ip.offset(WORD as isize));
    if vm.thread().is_stepped() {
        stop(Stop::Step, &vm.switches().step)?;
    } else if vm.stepped_threads.get() == 0 {
        code.set_stepping(false);
    }
    if code.is_at_breakpoint(vm.frame().ip.get()) {
        stop(Stop::Breakpoint, &vm.switches().breakpoint)?;
    }
    Ok(code.trap_at(ip).map_or(ip.handler().get(), |trap| trap.handler))
}
