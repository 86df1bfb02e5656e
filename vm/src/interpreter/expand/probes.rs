//! The instructions that serve the compiling tier: counters in any code, and probes in a hot function's second copy.

use std::cell::Cell;
use std::ops::Range;

use luwu_bytecode::{Instruction, Op};

use super::{CHECKPOINT_INTERVAL, Expander, register};
use crate::interpreter::code::{Code, Label};
use crate::interpreter::loops::{self, Loop};
use crate::interpreter::moves;
use crate::interpreter::tier::{self, Counter, Probe, Site};
use crate::prototype::Prototype;
use crate::{Result, Vm};

/// Expands a function again, with each instruction on its own behind a probe that fills in its site.
pub(in crate::interpreter) fn with_probes(vm: &Vm, prototype: &Prototype, sites: &[Site]) -> Result<Code> {
    let mut expander = Expander::new(vm, &prototype.unit, prototype.bytecode());
    expander.is_target.fill(true);
    expander.find_loops();
    // Closures must have the same prototypes whichever copy makes them.
    expander.out.children.extend(prototype.code().map_or(&[][..], Code::children));
    expander.children.extend(expander.out.children.iter().map(|&child| (child.index, child)));
    expander.count_calls(true);
    for (position, site) in sites.iter().enumerate() {
        expander.probed_instruction(position, site)?;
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
        self.loop_ends = vec![0; code.len()];
        for (position, instruction) in code.iter().enumerate() {
            if let Some(start) = instruction.target().filter(|&target| target as usize <= position) {
                self.loop_ends[start as usize] = position + 1;
            }
        }
    }

    pub(super) fn is_counted(&self) -> bool {
        !self.loop_ends.is_empty()
    }

    fn loop_at(&self, position: usize) -> Option<Range<usize>> {
        self.loop_ends.get(position).filter(|&&end| end > 0).map(|&end| position..end)
    }

    pub(super) fn count_calls(&mut self, is_probed: bool) {
        if self.is_counted() {
            self.counter(0..self.function.code.len(), false, is_probed);
        }
    }

    pub(super) fn count_iterations(&mut self, position: usize, is_probed: bool) {
        if let Some(span) = self.loop_at(position) {
            self.counter(span, true, is_probed);
        }
    }

    fn counter(&mut self, span: Range<usize>, is_loop: bool, is_probed: bool) {
        let countdown = Cell::new(if is_probed { 0 } else { tier::threshold(self.vm, span.len()) });
        let (word, spot) = (self.out.word(), self.out.positions.spots.len() as u32);
        self.out.positions.spots.push((word, span, is_loop));
        self.out.emit(tier::count, Counter { countdown, spot, is_probed });
    }

    /// Emits a probe that only ends a nested loop.
    fn stop(&mut self, position: usize) {
        self.out.emit(tier::probe, Probe { pc: position as u32, site: std::ptr::null() });
    }

    fn probed_instruction(&mut self, position: usize, site: &Site) -> Result<()> {
        if (position + 1).is_multiple_of(CHECKPOINT_INTERVAL) {
            self.out.emit(moves::checkpoint, ());
        }
        (self.out.origin, self.accumulator) = (position, None);
        self.out.bind(Label(position));
        if self.loop_at(position).is_some() {
            self.stop(position);
            self.count_iterations(position, true);
        }
        let probe = self.out.word();
        self.out.emit(tier::probe, Probe { pc: position as u32, site });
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
