//! The instructions of numeric and generic `for` loops.

use cranelift_codegen::ir::Opcode;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::I64;
use luwu_bytecode::{Instruction, Op};
use luwu_vm::tier::{Callee, Caller, Seen, helpers, layout, tag};
use luwu_vm::{Metamethod, Role};

use super::Builder;
use super::state::{Kind, Range, Register, Val};
use crate::ir::{Node, memory};

impl Builder<'_> {
    /// The limit, step and index of a loop whose three numbers have all been small and whole.
    fn whole_controls(&mut self, a: u32, by_one: bool, is_whole: bool) -> Option<[(Node, Range); 3]> {
        is_whole.then(|| {
            [0, 1, 2].map(|offset| {
                let value = if by_one && offset == 1 { self.whole(1) } else { self.read(a + offset) };
                let (whole, range) = self.integral(value);
                self.within((whole, range), Range::I32);
                (whole, Range(range.0.max(Range::I32.0), range.1.min(Range::I32.1)))
            })
        })
    }

    /// Checks the types of a numeric loop's registers once, when the unit starts in the middle of it.
    pub(super) fn prepare_entry_to_loop(&mut self, last: Instruction) {
        let site = self.scope().function.site(self.request.span.end - 1);
        if last.op == Op::ForLoop
            && last.c as usize == self.request.span.start
            && self.site().strikes() == 0
            && site.was_reached()
        {
            self.whole_controls(last.a, last.b == 1, site.strikes() == 0 && !site.has_seen(Seen::FRACTIONS));
        }
    }

    pub(super) fn numeric_loop(&mut self, instruction @ Instruction { op, a, b, c }: Instruction) {
        let (site, pc, is_start) = (self.site(), self.scope().pc, op == Op::ForPrepare);
        if is_start && site.has_seen(Seen::CALLS) {
            return self.step(instruction);
        }
        let (inside, outside) = if is_start { (pc + 1, c as usize) } else { (c as usize, pc + 1) };
        let is_whole = site.strikes() == 0 && !site.has_seen(Seen::FRACTIONS);
        let Some([limit, step, (mut index, mut range)]) = self.whole_controls(a, b == 1, is_whole) else {
            let [limit, step, mut index] = [0, 1, 2].map(|offset| {
                let value = if b == 1 && offset == 1 { self.whole(1) } else { self.read(a + offset) };
                self.number(value)
            });
            if is_start {
                self.write(a + 1, Val::Number(step));
            } else {
                index = self.binary(Opcode::Fadd, index, step);
            }
            self.write(a + 2, Val::Number(index));
            let [up, down] = [(index, limit), (limit, index)]
                .map(|(low, high)| self.compare_floats(FloatCC::LessThanOrEqual, low, high));
            let zero = self.float(0.0);
            let goes_on = match self.bits_of(step) {
                Some(bits) => {
                    if f64::from_bits(bits) > 0.0 {
                        up
                    } else {
                        down
                    }
                }
                None => {
                    let rises = self.compare_floats(FloatCC::GreaterThan, step, zero);
                    self.select(rises, up, down)
                }
            };
            return self.branch(goes_on, inside, outside, |_| {});
        };
        if is_start {
            self.write(a, Val::Whole(limit.0, limit.1));
            self.write(a + 1, Val::Whole(step.0, step.1));
        } else {
            index = self.binary(Opcode::Iadd, index, step.0);
            range = Range(range.0 + step.1.0, range.1 + step.1.1);
        }
        self.write(a + 2, Val::Whole(index, range));
        let [up, down] = [(index, limit.0), (limit.0, index)]
            .map(|(low, high)| self.compare(IntCC::SignedLessThanOrEqual, low, high));
        let (goes_on, inside_range) = match step.1 {
            Range(1.., _) => (up, Range(range.0, range.1.min(limit.1.1).max(range.0))),
            Range(_, ..=0) => (down, Range(range.0.max(limit.1.0).min(range.1), range.1)),
            _ => {
                let rises = self.compare_with(IntCC::SignedGreaterThan, step.0, 0);
                (self.select(rises, up, down), Range::I32)
            }
        };
        self.branch(goes_on, inside, outside, |this| this.write(a + 2, Val::Whole(index, inside_range)));
    }

    pub(super) fn iterate_prepare(&mut self, Instruction { a, c, .. }: Instruction) -> Option<()> {
        let (site, iterator) = (self.site(), self.read(a));
        let (table, stops_at_hole) = match site.callee() {
            _ if site.has_seen(Seen::CALLS) => return None,
            _ if site.has_only(0, tag::TABLE) => {
                let table = self.payload(iterator, tag::TABLE);
                self.expect_free_of(table, &[Metamethod::Iter, Metamethod::Call]);
                (table, false)
            }
            Callee::Native(builtin)
                if matches!(builtin.role(), Role::Next | Role::NextIndex) && site.strikes() == 0 =>
            {
                self.expect_builtin(iterator, builtin);
                let (state, control) = (self.read(a + 1), self.read(a + 2));
                if builtin.role() == Role::Next {
                    self.expect(control, tag::NIL);
                } else {
                    let start = self.integral(control);
                    self.within(start, Range(0, 0));
                }
                (self.payload(state, tag::TABLE), builtin.role() == Role::NextIndex)
            }
            Callee::Script(_) | Callee::Scripts => {
                self.expect(iterator, tag::CLOSURE);
                self.goto(c as usize);
                return Some(());
            }
            Callee::Native(builtin) if builtin.role() == Role::None => {
                self.expect_builtin(iterator, builtin);
                self.goto(c as usize);
                return Some(());
            }
            _ => return None,
        };
        let (mode, cursor) = (if stops_at_hole { self.boolean(false) } else { self.nil() }, self.word(0));
        self.write(a, mode);
        self.write(a + 1, Val::Tagged(tag::TABLE, table));
        self.write(a + 2, Val::Tagged(tag::INTEGER, cursor));
        self.goto(c as usize);
        Some(())
    }

    pub(super) fn iterate(&mut self, instruction @ Instruction { a, b, c, .. }: Instruction) -> Option<()> {
        let (site, pc) = (self.site(), self.scope().pc);
        let Some(mode) = [tag::NIL, tag::FALSE].into_iter().find(|&mode| site.has_only(0, mode)) else {
            return self.call_iterator(instruction);
        };
        let [iterator, state, cursor] = [0, 1, 2].map(|offset| self.read(a + offset));
        let has_mode = self.has_tag(iterator, mode);
        self.guard(has_mode, true);
        let (table, cursor) = (self.payload(state, tag::TABLE), self.payload(cursor, tag::INTEGER));
        let is_plain = site.strikes() == 0 && !site.has_seen(Seen::MISSES);
        let (has_more, next, key, value) = match site.array_kind().filter(|_| is_plain) {
            Some(kind) => {
                self.iterate_array(instruction, table, cursor, kind, mode == tag::NIL);
                return Some(());
            }
            None => self.iterate_anything(table, cursor, mode),
        };
        self.branch(has_more, c as usize, pc + 1, |this| this.visit(a, b, next, key, value));
        Some(())
    }

    fn visit(&mut self, a: u32, variables: u32, cursor: Node, key: Val, value: Val) {
        let nil = self.nil();
        self.write(a + 2, Val::Tagged(tag::INTEGER, cursor));
        (0..variables)
            .zip([key, value].into_iter().chain(std::iter::repeat(nil)))
            .for_each(|(offset, value)| self.write(a + 3 + offset, value));
    }

    /// Steps through a table that has been all array, of one kind and with no holes.
    fn iterate_array(
        &mut self,
        Instruction { a, b, c, .. }: Instruction,
        table: Node,
        cursor: Node,
        kind: u64,
        visits_all: bool,
    ) {
        let length = self.load_count(table, layout::TABLE_LENGTH, memory::LENGTH);
        let has_more = self.compare(IntCC::UnsignedLessThan, cursor, length);
        if visits_all {
            let (shape, empty) = (self.load(table, layout::TABLE_SHAPE, memory::SHAPE), self.request.empty_shape.0);
            self.pin(shape, empty);
        }
        self.branch(has_more, c as usize, self.scope().pc + 1, |this| {
            let value = this.load_element(table, cursor, kind);
            let is_nil = this.has_tag(value, tag::NIL);
            this.guard(is_nil, false);
            let next = this.with(Opcode::Iadd, cursor, 1);
            this.visit(a, b, next, Val::Whole(next, Range::LENGTH), value);
        });
    }

    /// Whether a table has another entry, and then the cursor, the key and the value.
    fn iterate_anything(&mut self, table: Node, cursor: Node, mode: u32) -> (Node, Node, Val, Val) {
        let (site, done, other) = (self.site(), self.fork(&[I64; 5]), self.label(&[]));
        let visit = |this: &mut Self, next: Node, entry: [Val; 2]| {
            let [key, value] = entry.map(|value| this.words(value));
            this.jump(done, &[next, key[0], key[1], value[0], value[1]]);
        };
        let (length, past_array) = (self.load_count(table, layout::TABLE_LENGTH, memory::LENGTH), self.label(&[]));
        let is_in_array = self.compare(IntCC::UnsignedLessThan, cursor, length);
        self.divert(is_in_array, false, past_array);
        if site.has_seen(Seen::NUMBERS | Seen::VALUES) {
            let (value, next) = (self.try_element(table, cursor, other), self.with(Opcode::Iadd, cursor, 1));
            let value = self.boxed(value[0], value[1]);
            visit(self, next, [Val::Whole(next, Range::LENGTH), value]);
        } else {
            self.jump(other, &[]);
        }
        self.bind(past_array);
        if mode == tag::NIL {
            let (cursor, end) = (self.with(Opcode::Umax, cursor, layout::KEYED_CURSOR), self.label(&[]));
            let (position, next) =
                (self.with(Opcode::Isub, cursor, layout::KEYED_CURSOR), self.with(Opcode::Iadd, cursor, 1));
            let entry = self.keyed_at(table, position, end, other);
            visit(self, next, entry);
            self.bind(end);
        }
        let nothing = [self.word(0); 5];
        self.jump(done, &nothing);
        self.bind(other);
        let mode = self.word((mode == tag::NIL).into());
        let (next, vm) = (self.helper(helpers::advance(), &[table, cursor, mode]), self.vm());
        let [key, value] = [0, 1]
            .map(|index| self.load_any(vm, layout::RESULT + index * layout::VALUE))
            .map(|value| self.words(value));
        let joined = self.join(done, &[next, key[0], key[1], value[0], value[1]]);
        let has_more = self.compare_with(IntCC::NotEqual, joined[0], 0);
        (has_more, joined[0], self.boxed(joined[1], joined[2]), self.boxed(joined[3], joined[4]))
    }

    fn call_iterator(&mut self, Instruction { a, b, c, .. }: Instruction) -> Option<()> {
        let (callee, iterator, origin) = (self.site().callee(), self.read(a), self.index(a + 3));
        let target = if let Callee::Script(target) = callee { Some(target) } else { None };
        match callee {
            Callee::Script(_) | Callee::Scripts => self.expect_closure(self.index(a), target),
            Callee::Native(builtin) if self.needs_no_frames(builtin) => self.expect_builtin(iterator, builtin),
            _ => return None,
        }
        for offset in 0..3 {
            let value = self.read(a + offset);
            self.write(a + 3 + offset, value);
        }
        if let Some(plan) = target.and_then(|target| self.plan(target, origin, 2)) {
            if !self.inline(plan, Caller::Call(Some(b as u8)), Some(b as usize)) {
                return Some(());
            }
        } else {
            let count = self.word(2);
            match callee {
                Callee::Native(builtin) => self.run_leaf(builtin, a + 3, count, b),
                _ => self.call_script(target, a + 3, count, b),
            }
            self.state.registers.truncate(origin);
            (origin..origin + b as usize).for_each(|index| self.state.set(index, Register::Stored(Kind::Any)));
        }
        let first = self.read(a + 3);
        self.write(a + 2, first);
        let is_over = self.has_tag(first, tag::NIL);
        self.branch(is_over, self.scope().pc + 1, c as usize, |_| {});
        Some(())
    }
}
