//! Calls that are not inlined, and returns from the unit.

use cranelift_codegen::ir::Opcode;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use luwu_bytecode::{Instruction, OPEN};
use luwu_vm::Builtin;
use luwu_vm::tier::{self, Callee, Caller, Seen, Target, helpers, layout, tag};

use super::Builder;
use super::state::{Register, Val};
use super::values::slot;
use crate::ir::{self, End, Node, memory};

/// The number of results that an instruction's operand asks for, or `None` for all of them.
pub fn wanted(results: u32) -> Option<usize> {
    (results != OPEN).then_some(results as usize)
}

/// The same, as a frame records it.
pub fn recorded(results: u32) -> Option<u8> {
    wanted(results).map(|count| count as u8)
}

impl Builder<'_> {
    /// The number of values from the register `first` on, for a count that may be open, if that is known.
    pub(super) fn count(&self, first: u32, count: u32) -> Option<usize> {
        if count == OPEN { self.state.top?.checked_sub(self.index(first)) } else { Some(count as usize) }
    }

    /// The same as a machine value. If it is not a constant, the values are all in the stack.
    pub(super) fn measure(&mut self, first: u32, count: u32) -> Node {
        if let Some(count) = self.count(first, count) {
            return self.word(count as u64);
        }
        self.save_from(self.index(first));
        let (top, first) = (self.load_vm(layout::TOP, memory::VOLATILE), self.address_of(self.index(first)));
        let bytes = self.binary(Opcode::Isub, top, first);
        self.with(Opcode::Ushr, bytes, 4)
    }

    pub(super) fn call(&mut self, instruction: Instruction) -> Option<()> {
        let (Instruction { a, b, c, .. }, site) = (instruction, self.site());
        let target = match site.callee() {
            _ if site.has_seen(Seen::CALLS) => return self.call_object(instruction),
            Callee::Native(builtin) if self.needs_no_frames(builtin) => return self.call_leaf(builtin, a, b, c),
            Callee::Native(builtin) => {
                return self.protect(builtin, instruction).or_else(|| self.call_framed(builtin, instruction));
            }
            Callee::Script(target) => Some(target),
            Callee::Scripts => None,
            Callee::Unknown => return None,
        };
        self.expect_closure(self.index(a), target);
        let plan = self.count(a + 1, b).and_then(|count| self.plan(target?, self.index(a), count));
        match plan {
            Some(plan) => {
                if self.inline(plan, Caller::Call(recorded(c)), wanted(c)) {
                    self.goto(self.scope().pc + 1);
                }
            }
            None => {
                let count = self.measure(a + 1, b);
                self.call_script(target, a, count, c);
                self.after_call(a, c);
            }
        }
        Some(())
    }

    /// Whether a native function can be called while the inlined functions have no frames.
    pub(super) fn needs_no_frames(&self, builtin: &Builtin) -> bool {
        // Whether a thread may yield depends on the metamethods that it is in.
        builtin.is_leaf() && (self.metamethods(self.scopes.len()) == 0 || !builtin.name().starts_with("coroutine."))
    }

    /// Guards that a register of the unit has a closure, of `target` if that is given.
    pub(super) fn expect_closure(&mut self, index: usize, target: Option<Target>) {
        let callee = self.read_at(index);
        if target.is_some_and(|target| self.virtual_prototype(callee) == Some(target.address)) {
            return;
        }
        let closure = self.payload(callee, tag::CLOSURE);
        if let Some(target) = target {
            let prototype = self.load(closure, layout::CLOSURE_PROTOTYPE, memory::IMMUTABLE);
            self.pin(prototype, target.address);
        }
    }

    /// Guards that a value is a native function with this definition.
    pub(super) fn expect_builtin(&mut self, value: Val, builtin: &'static Builtin) {
        let native = self.payload(value, tag::NATIVE);
        if self.natives.get(&native).is_none_or(|&known| !std::ptr::eq(known, builtin)) {
            let definition = self.load(native, layout::NATIVE_BUILTIN, memory::IMMUTABLE);
            self.pin(definition, std::ptr::from_ref(builtin).addr() as u64);
        }
    }

    /// Follows the `count` values from the unit's register `first` with `nil` until there are `least`.
    pub(super) fn pad(&mut self, first: usize, count: usize, least: usize) {
        let nil = self.nil();
        (first + count..first + least).for_each(|index| self.state.set(index, Register::Held(nil, false)));
        self.slots_needed = self.slots_needed.max(first + least);
    }

    /// Calls the closure in the register `a`, natively if it has been compiled, and leaves its results there.
    pub(super) fn call_script(&mut self, target: Option<Target>, a: u32, mut count: Node, results: u32) {
        let (first, callee) = (self.index(a + 1), self.read(a));
        let closure = self.payload(callee, tag::CLOSURE);
        let prototype = self.load(closure, layout::CLOSURE_PROTOTYPE, memory::IMMUTABLE);
        let mut entry = self.load(prototype, layout::PROTOTYPE_ENTRY, memory::VOLATILE);
        match (target.map(|target| usize::from(target.parameters)), self.bits_of(count)) {
            (Some(parameters), Some(given)) if first + parameters <= tier::MAX_SLOTS => {
                self.pad(first, given as usize, parameters);
                count = self.word(given.max(parameters as u64));
            }
            _ => {
                let parameters =
                    self.load_as(Opcode::Uload8, I64, prototype, layout::PROTOTYPE_PARAMETERS, memory::IMMUTABLE);
                let is_short = self.compare(IntCC::UnsignedLessThan, count, parameters);
                let general = self.word(helpers::enter_in_full());
                entry = self.select(is_short, general, entry);
            }
        }
        // The frame has the closure, so its register need not.
        self.state.set(first - 1, Register::Dead);
        self.state.top = None;
        let (base, vm) = (self.address_of(first), self.vm());
        let stack = [self.load_vm(layout::FRAME, memory::STACK), self.base()];
        let caller = self.synchronise(self.scope().function.return_ip(self.scope().pc));
        self.frames_needed = self.frames_needed.max(self.scope().frame + 1);
        self.start_frame(caller, layout::FRAME_SIZE, closure, base, Caller::Call(recorded(results)).word(0));
        let frame = self.with(Opcode::Iadd, caller, layout::FRAME_SIZE as u64);
        self.store(vm, layout::FRAME, frame);
        let status = self.append(ir::Op::Call, I64, &[entry, vm, count, frame, base]);
        self.state.known.clear();

        // The stacks have rarely moved, and checking that is off the path from one call to the next.
        let (done, unusual) = (self.fork(&[I64; 3]), self.cold_label());
        let is_short = self.compare_with(IntCC::SignedLessThan, status, wanted(results).unwrap_or(0) as u64);
        self.divert(is_short, true, unusual);
        for (holder, offset, expected) in [(vm, layout::FRAME, frame), (stack[0], layout::FRAME_BASE, stack[1])] {
            let actual = self.load(holder, offset, memory::VOLATILE);
            let is_in_place = self.compare(IntCC::Equal, actual, expected);
            self.divert(is_in_place, false, unusual);
        }
        self.jump(done, &[stack[0], stack[1], status]);
        self.bind(unusual);
        let status = self.helper(helpers::finish_call(), &[status]);
        self.return_if_negative(status);
        let [frame, base] = self.find_stack();
        let joined = self.join(done, &[frame, base, status]);
        self.calls += 1;
        self.recover(Some([joined[0], joined[1]]));
        if results == OPEN {
            let first = self.address_of(first - 1);
            self.set_top(first, joined[2]);
        }
    }

    pub(super) fn set_top(&mut self, first: Node, count: Node) {
        let (top, vm) = (self.item(first, count, 4), self.vm());
        self.store(vm, layout::TOP, top);
    }

    /// Calls the library function in the register `a`, which needs no frame, or does its work inline.
    fn call_leaf(&mut self, builtin: &'static Builtin, a: u32, arguments: u32, results: u32) -> Option<()> {
        let (callee, first) = (self.read(a), self.index(a));
        self.expect_builtin(callee, builtin);
        if let Some(count) = self.count(a + 1, arguments)
            && let Some(values) = self.builtin(builtin, first, count, wanted(results))
        {
            self.give_results(first, &values, results);
            self.goto(self.scope().pc + 1);
        } else {
            let count = self.measure(a + 1, arguments);
            self.run_leaf(builtin, a, count, results);
            self.after_call(a, results);
        }
        Some(())
    }

    /// Puts a call's results in the unit's registers from `first`.
    pub(super) fn give_results(&mut self, first: usize, values: &[Val], results: u32) {
        self.state.registers.truncate(first);
        values.iter().enumerate().for_each(|(offset, &value)| self.write_at(first + offset, value));
        self.pad(first, values.len(), wanted(results).unwrap_or(0));
        self.state.top = (results == OPEN).then_some(first + values.len());
    }

    /// Calls a leaf that is known to be in the register `a`, and leaves its results in the stack.
    pub(super) fn run_leaf(&mut self, builtin: &'static Builtin, a: u32, count: Node, results: u32) {
        self.save_from(self.index(a));
        let operands = [self.address_of(self.index(a)), count, self.word(wanted(results).unwrap_or(0) as u64)];
        self.attempt(helpers::call_leaf(), &operands);
        self.clobber(super::builtins::effects(builtin.name()));
    }

    /// Moves a list from the register `first` to `target`, which is lower in the stack, and returns its length.
    fn move_list(&mut self, first: u32, count: u32, target: Node) -> Node {
        let Some(known) = self.count(first, count) else {
            let operands = [target, self.address_of(self.index(first)), self.measure(first, count), self.word(0)];
            self.helper(helpers::copy_list(), &operands);
            return operands[2];
        };
        let values = self.real_values(self.index(first), known);
        values.into_iter().enumerate().for_each(|(index, value)| self.store_value(target, slot(index), value, None));
        self.word(known as u64)
    }

    pub(super) fn return_values(&mut self, instruction @ Instruction { a, b, .. }: Instruction) {
        if self.scopes.len() > 1 {
            return self.return_inline(instruction);
        }
        let first = self.first_argument();
        let origin = self.with(Opcode::Isub, first, layout::VALUE as u64);
        let count = self.move_list(a, b, origin);
        self.end(End::Return(count));
    }

    /// Gives the unit's frame to a script function, and returns to whatever can call that without a deeper stack.
    pub(super) fn tail_call(&mut self, instruction @ Instruction { a, b, .. }: Instruction) {
        let (site, callee) = (self.site(), self.read(a));
        match site.callee() {
            _ if site.has_seen(Seen::CALLS) || site.strikes() > 0 || self.scopes.len() > 1 => return self.leave(),
            Callee::Unknown => return self.leave(),
            Callee::Native(_) => {
                self.expect(callee, tag::NATIVE);
                return self.step(instruction);
            }
            Callee::Script(_) | Callee::Scripts => {}
        }
        let closure = self.payload(callee, tag::CLOSURE);
        if !self.scope().analysis.captured[self.scope().pc].is_empty() {
            self.close(0);
        }
        let (frame, base) = (self.load_vm(layout::FRAME, memory::STACK), self.first_argument());
        let count = self.move_list(a + 1, b, base);
        self.set_top(base, count);
        let wanted = self.load_count(frame, layout::FRAME_WANTED, memory::VOLATILE);
        let wanted = self.with(Opcode::Bor, wanted, layout::AFTER_TAIL_CALL);
        self.store(frame, layout::FRAME_FUNCTION, closure);
        self.store(frame, layout::FRAME_BASE, base);
        self.store(frame, layout::FRAME_WANTED, wanted);
        let status = self.word(tier::TAIL_CALLED as u64);
        self.end(End::Return(status));
    }
}
