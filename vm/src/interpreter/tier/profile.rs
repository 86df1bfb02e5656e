//! A hot function's second expansion, and what its probes have seen.

use std::cell::Cell;
use std::ops::Range;

use super::spots::Spot;
use super::{Site, pace};
use crate::gc::Tracer;
use crate::heap::Object;
use crate::interpreter::{Code, Ip, expand};
use crate::prototype::Prototype;
use crate::{Result, Vm};

/// Where things are in one expansion of a function, in words.
#[derive(Default)]
pub(in crate::interpreter) struct Positions {
    /// In ordinary code: each spot's counter, and its instructions. The first is the entry, and the rest are loops.
    pub spots: Vec<(u32, Range<usize>)>,
    /// In ordinary code: each constructor's place in the bytecode, and its instruction.
    pub constructors: Vec<(usize, u32)>,
    /// In ordinary code: where each instruction starts, or zero if it cannot be entered there.
    pub entrances: Vec<u32>,
    /// In probed code: each instruction's [`Position`]s.
    pub instructions: Vec<[u32; 3]>,
}

/// One of an instruction's places in probed code.
#[derive(Clone, Copy)]
pub(super) enum Position {
    Probe,
    Instruction,
    /// Where a call that it makes returns to.
    Return,
}

pub(crate) struct Profile {
    pub(super) code: Code,
    pub(super) sites: Box<[Site]>,
    pub(super) spots: Box<[Spot]>,
    /// How many calls have started in the probed code.
    pub(super) calls: Cell<u32>,
    /// The epoch in which its links hold, with their generation.
    pub(super) linked: Cell<u64>,
    pub(super) generation: Cell<u64>,
}

impl Profile {
    /// The profile of a function that has spots.
    pub(super) fn of<'a>(vm: &Vm, prototype: &'a Prototype, fast: &Code) -> Result<&'a Profile> {
        if let Some(profile) = prototype.profile.get() {
            return Ok(profile);
        }
        let sites: Box<[Site]> = prototype.bytecode().code.iter().map(|_| Site::new()).collect();
        let code = expand::with_probes(vm, prototype, fast, &sites)?;
        let spot = |(word, span): &(u32, Range<usize>)| Spot::new(fast.at(*word as usize), span.clone());
        let (spots, (calls, linked, generation)) =
            (fast.positions.spots.iter().map(spot).collect(), Default::default());
        let profile = Profile { code, sites, spots, calls, linked, generation };
        profile.pay_attention(vm.tier.pace.attention());
        vm.tier.pace.charge(profile.sites.len() * pace::EXPANDING);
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

    /// A spot's instructions, and whether they are a loop.
    pub(super) fn span(&self, spot: usize) -> (Range<usize>, bool) {
        (self.spots[spot].span.clone(), spot > 0)
    }

    pub(super) fn ip(&self, pc: usize, position: Position) -> Ip {
        self.code.at(self.code.positions.instructions[pc][position as usize] as usize)
    }

    /// Has the next executions of every instruction in probed code recorded.
    pub(super) fn pay_attention(&self, executions: u8) {
        self.sites.iter().for_each(|site| site.attention.update(|left| left.max(executions)));
    }

    pub fn trace(&self, tracer: &mut impl Tracer) -> usize {
        self.sites.iter().for_each(|site| site.trace(tracer));
        self.spots.iter().for_each(|spot| spot.trace(tracer));
        self.code.trace(tracer) + size_of_val(&*self.sites)
    }
}
