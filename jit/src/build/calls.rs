//! Calls, inlining, returns and variable arguments.

use std::hash::BuildHasher;

use cranelift_codegen::ir::Opcode;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use luwu_bytecode::{Instruction, OPEN, Op};
use luwu_vm::Builtin;
use luwu_vm::tier::{self, Callee, Function, helpers, layout, tag};

use super::state::{Kind, Register, Val};
use super::values::slot;
use super::{Builder, COMFORTABLE_NODES, Scope};
use crate::ir::{self, End, Node, memory};

const MAX_DEPTH: usize = 5;
/// The most instructions that have run in a function that is inlined, outside a loop and in one.
const MAX_INLINED: [usize; 2] = [40, 100];

impl<'a> Builder<'a> {
    /// The number of values from the register `first` on, for a count that may be open.
    pub(super) fn count(&self, first: u32, count: u32) -> Option<usize> {
        if count == OPEN { self.state.top?.checked_sub(self.index(first)) } else { Some(count as usize) }
    }

    pub(super) fn call(&mut self, instruction: Instruction) -> Option<()> {
        let Instruction { a, b, c, .. } = instruction;
        let count = self.count(a + 1, b)?;
        match self.site().callee() {
            Callee::Native(builtin) => self.call_native(builtin, a, count, c),
            Callee::Script(function) => {
                let closure = self.expect_closure(a, Some(function));
                if self.inline(function, a, count, c).is_none() {
                    self.call_script(closure, Some(function), a, count, c);
                    self.after_call(a, c);
                }
                Some(())
            }
            Callee::Scripts => {
                let closure = self.expect_closure(a, None);
                self.call_script(closure, None, a, count, c);
                self.after_call(a, c);
                Some(())
            }
            Callee::Unknown => None,
        }
    }

    pub(super) fn expect_closure(&mut self, register: u32, function: Option<Function<'a>>) -> Node {
        let callee = self.read(register);
        let closure = self.payload(callee, tag::CLOSURE);
        if let Some(function) = function {
            let prototype = self.load(closure, layout::CLOSURE_PROTOTYPE, memory::IMMUTABLE);
            self.pin(prototype, function.address());
        }
        closure
    }

    /// Guards that a value is a native function with this definition.
    pub(super) fn expect_builtin(&mut self, value: Val, builtin: &'static Builtin) {
        let native = self.payload(value, tag::NATIVE);
        let definition = self.load(native, layout::NATIVE_BUILTIN, memory::IMMUTABLE);
        self.pin(definition, std::ptr::from_ref(builtin).addr() as u64);
    }

    fn pad(&mut self, first: usize, count: usize, least: usize) {
        let nil = self.nil();
        (first + count..first + least).for_each(|index| self.state.set(index, Register::Held(nil, false)));
        self.slots_needed = self.slots_needed.max(first + least);
    }

    /// Calls a closure in the register `a`, natively if it has been compiled, and leaves its results there.
    pub(super) fn call_script(
        &mut self,
        closure: Node,
        function: Option<Function<'a>>,
        a: u32,
        mut count: usize,
        results: u32,
    ) {
        let first = self.index(a + 1);
        let parameters = function.map_or(0, |function| function.bytecode().parameters.into());
        if first + parameters <= tier::MAX_SLOTS {
            self.pad(first, count, parameters);
            count = count.max(parameters);
        }
        let prototype = self.load(closure, layout::CLOSURE_PROTOTYPE, memory::IMMUTABLE);
        let mut entry = self.load(prototype, layout::PROTOTYPE_ENTRY, memory::VOLATILE);
        if function.is_none() || count < parameters {
            let parameters = self.load_byte(prototype, layout::PROTOTYPE_PARAMETERS, memory::IMMUTABLE);
            let (is_short, general) = (
                self.compare_with(IntCC::UnsignedGreaterThan, parameters, count as u64),
                self.word(helpers::enter_in_full()),
            );
            entry = self.select(is_short, general, entry);
        }
        // The frame has the closure, so its register need not.
        self.state.set(first - 1, Register::Dead);
        self.state.top = None;
        let (base, vm) = (self.address_of(first), self.vm());
        let caller = self.synchronise(self.scope().function.return_ip(self.scope().pc));
        self.frames_needed = self.frames_needed.max(self.scopes.len());
        self.start_frame(caller, layout::FRAME_SIZE, closure, base, results);
        let frame = self.with(Opcode::Iadd, caller, layout::FRAME_SIZE as u64);
        self.store(vm, layout::FRAME, frame);
        let count = self.word(count as u64);
        let status = self.append(ir::Op::Call, I64, &[entry, vm, count]);
        self.state.known.clear();

        let (done, unusual) = (self.fork(&[I64, I64]), self.cold_label());
        let is_short =
            self.compare_with(IntCC::SignedLessThan, status, if results == OPEN { 0 } else { results.into() });
        self.divert(is_short, true, unusual);
        let callee = self.load_vm(layout::FRAME, memory::VOLATILE);
        let caller = self.with(Opcode::Isub, callee, layout::FRAME_SIZE as u64);
        self.jump(done, &[caller, status]);
        self.bind(unusual);
        let status = self.helper(helpers::finish_call(), &[status]);
        self.return_if_negative(status);
        let caller = self.load_vm(layout::FRAME, memory::VOLATILE);
        let joined = self.join(done, &[caller, status]);
        self.calls += 1;
        self.recover(Some(joined[0]));
        if results == OPEN {
            self.set_top(first - 1, joined[1]);
        }
    }

    fn set_top(&mut self, first: usize, count: Node) {
        let (first, bytes, vm) = (self.address_of(first), self.with(Opcode::Ishl, count, 4), self.vm());
        let top = self.binary(Opcode::Iadd, first, bytes);
        self.store(vm, layout::TOP, top);
    }

    fn should_inline(&mut self, function: Function<'a>, base: usize) -> bool {
        let bytecode = function.bytecode();
        let is_affordable = self.scopes.len() <= MAX_DEPTH && self.graph.instructions.len() < COMFORTABLE_NODES;
        let recursions = self.scopes.iter().filter(|scope| scope.function == function).count();
        if !is_affordable
            || recursions > 1
            || !function.is_profiled()
            || bytecode.is_variadic
            || base + function.frame_size() > tier::MAX_SLOTS
        {
            return false;
        }
        let reached = || (0..bytecode.code.len()).filter(|&pc| function.site(pc).was_reached());
        let is_awkward = |pc: usize| match bytecode.code[pc] {
            Instruction { op: Op::TailCall, .. } => true,
            Instruction { op: Op::Call | Op::CallBuiltin, c: OPEN, .. } => function.site(pc).results().is_none(),
            _ => false,
        };
        let is_in_loop = self.scopes.iter().any(|scope| scope.loop_depth > 0);
        self.site().strikes() == 0
            && (1..=MAX_INLINED[usize::from(is_in_loop)]).contains(&reached().count())
            && !reached().any(is_awkward)
    }

    fn inline(&mut self, function: Function<'a>, a: u32, count: usize, wanted: u32) -> Option<()> {
        let base = self.index(a + 1);
        let results = if wanted == OPEN { self.expected_results()? } else { wanted as usize };
        let analysis = self.should_inline(function, base).then(|| self.analyse(function))??;
        self.pad(base, count, function.bytecode().parameters.into());
        self.state.top = None;
        self.slots_needed = self.slots_needed.max(base + function.frame_size().max(results));
        let identity = foldhash::fast::FixedState::default().hash_one((self.scope().identity, self.scope().pc));
        let (pending, returns) = Default::default();
        self.scopes.push(Scope { function, analysis, base, pc: 0, identity, loop_depth: 0, pending, results, returns });
        self.goto(0);
        self.region(0, function.bytecode().code.len() - 1, false);
        let returns = self.scopes.pop()?.returns;
        if !returns.is_empty() {
            self.merge(returns);
            self.state.top = (wanted == OPEN).then_some(base - 1 + results);
            self.goto(self.scope().pc + 1);
        }
        Some(())
    }

    pub(super) fn return_values(&mut self, Instruction { a, b, .. }: Instruction) {
        let (first, count) = (self.index(a), self.count(a, b));
        if let [.., caller, Scope { base, results, .. }] = &self.scopes[..] {
            let (origin, results, is_open) = (base - 1, *results, caller.function.bytecode().code[caller.pc].c == OPEN);
            let Some(count) = count.filter(|&count| !is_open || count == results) else { return self.bail() };
            let values: Vec<Val> = (first..first + count.min(results)).map(|index| self.read_at(index)).collect();
            self.state.registers.truncate(origin);
            values
                .iter()
                .enumerate()
                .for_each(|(offset, &value)| self.state.set(origin + offset, Register::Held(value, false)));
            self.pad(origin, values.len(), results);
            self.state.top = None;
            let edge = self.edge();
            return self.scope_mut().returns.push(edge);
        }
        let Some(count) = count else {
            (first..self.state.registers.len()).for_each(|index| self.save(index));
            let first = self.address_of(first);
            let count = self.helper(helpers::return_open(), &[first]);
            return self.end(End::Return(count));
        };
        (first..first + count).for_each(|index| {
            let value = self.read_at(index);
            self.allocate(value);
        });
        let values: Vec<Val> = (first..first + count).map(|index| self.read_at(index)).collect();
        let origin = if self.scope().function.bytecode().is_variadic { self.first_argument() } else { self.base() };
        values
            .into_iter()
            .enumerate()
            .for_each(|(index, value)| self.store_value(origin, slot(index) - layout::VALUE, value, None));
        let count = self.word(count as u64);
        self.end(End::Return(count));
    }

    /// How many arguments the unit's variadic function has below its registers.
    fn shift(&mut self) -> Node {
        let frame = self.load_vm(layout::FRAME, memory::STACK);
        self.load_count(frame, layout::FRAME_SHIFT, memory::STACK)
    }

    fn first_argument(&mut self) -> Node {
        let (base, shift) = (self.base(), self.shift());
        let bytes = self.with(Opcode::Ishl, shift, 4);
        self.binary(Opcode::Isub, base, bytes)
    }

    /// Takes `...` to have as many values as it always has had, or at least as many as are wanted.
    pub(super) fn varargs(&mut self, a: u32, b: u32) -> Option<()> {
        let count = if b == OPEN { self.expected_results()? } else { b as usize };
        let parameters = usize::from(self.scope().function.bytecode().parameters);
        (self.site().strikes() == 0).then_some(())?;
        let (shift, least) = (self.shift(), self.word((parameters + count) as u64));
        self.guard_compare(if b == OPEN { IntCC::Equal } else { IntCC::UnsignedGreaterThanOrEqual }, shift, least);
        let first = self.first_argument();
        for index in 0..count {
            let value = self.load_kind(first, slot(parameters + index), Kind::Any);
            self.write_at(self.index(a) + index, value);
        }
        self.state.top = (b == OPEN).then_some(self.index(a) + count);
        Some(())
    }

    fn call_native(&mut self, builtin: &'static Builtin, a: u32, count: usize, results: u32) -> Option<()> {
        builtin.is_leaf().then_some(())?;
        let (callee, first) = (self.read(a), self.index(a));
        self.expect_builtin(callee, builtin);
        let arguments: Vec<usize> = (first + 1..=first + count).collect();
        if self.site().strikes() == 0
            && let Some(values) = self.builtin(builtin, &arguments)
        {
            self.state.registers.truncate(first);
            values.iter().enumerate().for_each(|(offset, &value)| self.write_at(first + offset, value));
            self.pad(first, values.len(), if results == OPEN { 0 } else { results as usize });
            self.state.top = (results == OPEN).then_some(first + values.len());
            self.goto(self.scope().pc + 1);
            return Some(());
        }
        (first..=first + count).for_each(|index| self.save(index));
        let operands = [
            self.address_of(first),
            self.word(count as u64),
            self.word(if results == OPEN { 0 } else { results.into() }),
        ];
        let succeeded = self.helper(helpers::call_leaf(), &operands);
        self.guard_nonzero(succeeded);
        self.clobber(super::builtins::effects(builtin.name()));
        self.after_call(a, results);
        Some(())
    }
}
