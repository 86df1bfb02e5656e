//! The instructions that serve the compiling tier: counters in any code, and probes in a hot function's second copy.

use std::ops::Range;

use luwu_bytecode::analysis::loop_ends;
use luwu_bytecode::{Instruction, Op};

use super::{CHECKPOINT_INTERVAL, Expander, register};
use crate::interpreter::code::{Code, Label};
use crate::interpreter::loops::{self, Loop};
use crate::interpreter::tier::{self, Counter, Probe, Site};
use crate::interpreter::{Ip, moves};
use crate::prototype::Prototype;
use crate::{Result, Vm};

/// Expands a function again, with each instruction on its own behind a probe that fills in its site.
pub(in crate::interpreter) fn with_probes(
    vm: &Vm,
    prototype: &Prototype,
    ordinary: &Code,
    sites: &[Site],
) -> Result<Code> {
    let mut expander = Expander::new(vm, &prototype.unit, prototype.bytecode());
    expander.is_target.fill(true);

    // Closures must have the same prototypes whichever copy makes them.
    expander.out.children.extend(ordinary.children());
    expander.children.extend(expander.out.children.iter().map(|&child| (child.index, child)));

    for (position, site) in sites.iter().enumerate() {
        let entrance = Some(ordinary.positions.entrances[position]).filter(|&word| word != 0);
        expander.probed_instruction(position, site, entrance.map(|word| ordinary.at(word as usize)))?;
    }
    expander.out.finish()
}

impl Expander<'_> {
    /// Has calls and loops counted, unless the function is for a debugger or a coverage tool.
    pub(super) fn find_loops(&mut self) {
        let code = &self.function.code;
        if !self.function.debug.locals.is_empty() || code.iter().any(|instruction| instruction.op == Op::Coverage) {
            return;
        }
        self.loop_ends = loop_ends(code);
        self.out.positions.entrances = vec![0; code.len()];
    }

    pub(super) fn is_counted(&self) -> bool {
        !self.loop_ends.is_empty()
    }

    pub(super) fn count_calls(&mut self) {
        if self.is_counted() {
            self.counter(0..self.function.code.len());
        }
    }

    /// Notes that probed code may move to the next instruction, which needs nothing from the one before.
    pub(super) fn mark_entrance(&mut self, position: usize) {
        let word = self.out.word();
        if let Some(entrance) = self.out.positions.entrances.get_mut(position) {
            *entrance = word;
        }
    }

    pub(super) fn count_iterations(&mut self, position: usize) {
        if let Some(&Some(last)) = self.loop_ends.get(position) {
            self.counter(position..last + 1);
        }
    }

    fn counter(&mut self, span: Range<usize>) {
        let is_hinted = self.function.native_hint || self.unit.is_hinted.get();
        let counter = Counter::new(self.vm, self.out.positions.spots.len(), span.len(), is_hinted);
        self.out.positions.spots.push((self.out.word(), span));
        self.out.emit(tier::count, counter);
    }

    /// Emits a probe that only ends a nested loop.
    fn stop(&mut self, position: usize) {
        self.out.emit(tier::probe, Probe { pc: position as u32, site: std::ptr::null(), ordinary: None });
    }

    fn probed_instruction(&mut self, position: usize, site: &Site, ordinary: Option<Ip>) -> Result<()> {
        if (position + 1).is_multiple_of(CHECKPOINT_INTERVAL) {
            self.out.emit(moves::checkpoint, ());
        }
        (self.out.origin, self.accumulator) = (position, None);
        self.out.bind(Label(position));

        let probe = self.out.word();
        self.out.emit(tier::probe, Probe { pc: position as u32, site, ordinary });
        let start = self.out.word();
        self.instruction(position)?;
        let mut after_call = self.out.word();

        // An iterator that machine code called comes back to a stop, and then to its own copy of the loop's test.
        let Instruction { op, a, b, c } = self.function.code[position];
        if op == Op::IterateLoop {
            self.jump(Instruction { op: Op::Jump, a: 0, b: 0, c: position as u32 + 1 }, position);
            after_call = self.out.word();
            self.stop(position);
            let operands = Loop { distance: 0, control: register(a), variables: b as u16 };
            self.out.emit_jump(loops::iterate_result, operands, Label(c as usize));
        }
        self.out.positions.instructions.push([probe, start, after_call]);
        Ok(())
    }
}
