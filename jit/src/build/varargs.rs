//! Variable arguments. They are just below a function's registers, and an inlined function knows how many it has.

use cranelift_codegen::ir::Opcode;
use cranelift_codegen::ir::condcodes::IntCC;
use luwu_bytecode::{Instruction, OPEN, Op};
use luwu_vm::Role;
use luwu_vm::tier::{self, Callee, Seen, helpers, layout, tag};

use super::Builder;
use super::calls::wanted;
use super::state::{Kind, Range, Register, Val};
use super::values::slot;
use crate::ir::{Node, memory};

impl Builder<'_> {
    /// How many arguments the current function has below its registers.
    fn shift(&mut self) -> Node {
        if self.scopes.len() > 1 || !self.scope().function.is_variadic {
            return self.word(self.scope().shift as u64);
        }
        let frame = self.load_vm(layout::FRAME, memory::STACK);
        self.load_count(frame, layout::FRAME_SHIFT, memory::STACK)
    }

    /// The address of the slot `count` below the current function's registers.
    fn below(&mut self, count: Node) -> Node {
        let (base, bytes) = (self.address_of(self.index(0)), self.with(Opcode::Ishl, count, 4));
        self.binary(Opcode::Isub, base, bytes)
    }

    /// Where the current function's first argument was put.
    pub(super) fn first_argument(&mut self) -> Node {
        let shift = self.shift();
        self.below(shift)
    }

    fn count_varargs(&mut self) -> Node {
        let shift = self.shift();
        self.with(Opcode::Isub, shift, self.scope().function.target.parameters.into())
    }

    pub(super) fn varargs(&mut self, Instruction { a, b, .. }: Instruction) {
        let (first, count) = (self.index(a), self.count_varargs());
        if b == OPEN && self.select_from_varargs(a, count).is_some() {
            return;
        }
        let usual = wanted(b).or(self.expected_results()).filter(|_| self.site().strikes() == 0);
        let known = self.bits_of(count).map(|count| count as usize);
        let values: Vec<Val> = match (known.filter(|count| first + count <= tier::MAX_SLOTS), usual) {
            (Some(count), _) => {
                let start = self.index(0) - count;
                (start..start + count.min(wanted(b).unwrap_or(count))).map(|index| self.read_at(index)).collect()
            }
            (None, Some(usual)) if known.is_none() => {
                let condition = if b == OPEN { IntCC::Equal } else { IntCC::UnsignedGreaterThanOrEqual };
                let holds = self.compare_with(condition, count, usual as u64);
                self.guard(holds, true);
                let start = self.below(count);
                (0..usual).map(|index| self.load_any(start, slot(index))).collect()
            }
            _ => return self.copy_varargs(a, b, count),
        };
        (first..).zip(&values).for_each(|(index, &value)| self.write_at(index, value));
        let nil = self.nil();
        (first + values.len()..first + wanted(b).unwrap_or(0)).for_each(|index| self.write_at(index, nil));
        self.state.top = (b == OPEN).then_some(first + values.len());
        self.goto(self.scope().pc + 1);
    }

    /// The address of the first of the `count` variable arguments, which are then all in the stack.
    fn stored_varargs(&mut self, count: Node) -> Node {
        let base = self.index(0);
        (base - self.scope().shift..base).for_each(|index| self.save(index));
        self.below(count)
    }

    fn copy_varargs(&mut self, a: u32, b: u32, mut count: Node) {
        let (first, source, least) = (self.index(a), self.stored_varargs(count), wanted(b).unwrap_or(0));
        if b != OPEN {
            count = self.with(Opcode::Umin, count, b.into());
        }
        let operands = [self.address_of(first), source, count, self.word(least as u64)];
        self.attempt(helpers::copy_list(), &operands);
        self.clobber(memory::VARIABLE);
        (first..first + least).for_each(|index| self.state.set(index, Register::Stored(Kind::Any)));
        if b == OPEN {
            self.state.registers.truncate(first);
        }
        self.goto(self.scope().pc + 1);
    }

    pub(super) fn is_hash_sign(&self, value: Val) -> bool {
        matches!(value, Val::Tagged(tag::SHORT_STRING, string) if self.bits_of(string) == Some(self.request.hash_sign))
    }

    /// Translates everything up to the list's consumer, if that is `select("#", ...)`, or `select(n, ...)` for one value.
    fn select_from_varargs(&mut self, a: u32, count: Node) -> Option<()> {
        let (function, analysis, start) = (self.scope().function, self.scope().analysis.clone(), self.scope().pc);
        let can_run_early = |pc: usize| {
            let Instruction { op, a, .. } = function.code[pc];
            matches!(op, Op::GetGlobal | Op::GetUpvalue | Op::Load | Op::Move)
                && !analysis.live[start].contains(a as usize)
                && function.site(pc).was_reached()
                && !function.site(pc).has_seen(Seen::CALLS)
        };
        let pc = (start + 1..function.code.len()).find(|&pc| !can_run_early(pc))?;
        let (call, site) = (function.code[pc], function.site(pc));
        let Callee::Native(builtin) = site.callee() else { return None };
        let is_call = matches!(call.op, Op::Call | Op::CallBuiltin) && call.a + 2 == a && !site.has_seen(Seen::CALLS);
        (is_call && builtin.role() == Role::Select && self.site().strikes() == 0).then_some(())?;
        // The list has not been made, so a guard that fails on the way goes back for it.
        self.scope_mut().restart = Some(start);
        let is_ready = (start + 1..pc).all(|pc| {
            self.scope_mut().pc = pc;
            self.straight(function.code[pc]).is_some()
        });
        (self.scope_mut().pc, self.scope_mut().restart) = (start, None);
        is_ready.then_some(())?;
        let (callee, selector) = (self.read(call.a), self.read(call.a + 1));
        let result = match selector {
            _ if self.is_hash_sign(selector) => {
                self.expect_builtin(callee, builtin);
                self.whole_within(count, Range::LENGTH)
            }
            _ if call.c == 1
                && site.has_only(0, tag::NUMBER)
                && !(self.is_constant(selector) && self.bits_of(count).is_some()) =>
            {
                self.expect_builtin(callee, builtin);
                let position = self.integral(selector).0;
                let index = self.with(Opcode::Isub, position, 1);
                self.guard_compare(IntCC::UnsignedLessThan, index, count);
                let first = self.stored_varargs(count);
                let address = self.item(first, index, 4);
                self.load_any(address, 0)
            }
            _ => return None,
        };
        self.give_results(self.index(call.a), &[result], call.c);
        self.goto(pc + 1);
        Some(())
    }
}
