//! The boundary with the interpreter: a unit's entry, its exits, and the stack as the VM must find it during a call.
//!
//! No machine value lives across anything that can run a script or the collector. Everything is put in the stack
//! first, with a frame for each inlined function, so a yield or an error only has to return through native code.

use std::rc::Rc;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Opcode, Type};
use luwu_bytecode::{Instruction, OPEN, Op};
use luwu_vm::tier::{self, Caller, Cause, Exit, ExitFrame, ExitObject, Recipe, Word, helpers, layout, tag};

use super::state::{Kind, Register, Val};
use super::values::slot;
use super::{Builder, Scope};
use crate::analysis::Analysis;
use crate::ir::{self, End, Node, memory};

/// The values that an exit may hand over before it is cheaper to keep them in the stack. They fit in no processor.
const CROWDED: usize = 32;

/// Where an item is in a list, to which it is added if need be.
fn position<T: PartialEq>(list: &mut Vec<T>, item: T) -> u16 {
    list.iter().position(|other| *other == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    }) as u16
}

impl Builder<'_> {
    /// Builds the whole unit.
    pub(super) fn unit(&mut self, analysis: Rc<Analysis>) {
        let (function, span) = (self.request.function(), self.request.span.clone());
        let visits = if self.request.is_loop { function.site(span.start).hits() } else { function.calls };
        self.scopes.push(Scope { weight: 1.0 / visits.max(1) as f32, ..Scope::new(function, analysis, span.start) });
        self.slots_needed = function.frame_size;
        let entry = self.label(&[I64; 4]);
        let parameters = self.bind(entry);
        self.state.registers = vec![Register::Stored(Kind::Any); function.registers.into()];
        self.arrive(span.start);

        let needs = [(); 2].map(|()| {
            self.add_node(ir::Instruction { op: ir::Op::Constant(0), ty: I64, arguments: Default::default() })
        });
        self.prologue(parameters[2], parameters[3], needs);
        if self.request.is_loop {
            self.prepare_entry_to_loop(function.code[span.end - 1]);
        }
        self.goto(span.start);
        self.region(span.start, span.end - 1, false);

        for (node, bytes) in
            needs.into_iter().zip([slot(self.slots_needed), self.frames_needed as i32 * layout::FRAME_SIZE])
        {
            self.graph.instructions[node.0 as usize].op = ir::Op::Constant(bytes as u64);
        }
        self.guesses.were_wrong |= self.calls > 0 && !std::mem::replace(&mut self.guesses.has_calls, true);
    }

    /// Makes sure of the stack that the whole unit needs, which is `needs` bytes of values and of frames.
    fn prologue(&mut self, frame: Node, base: Node, needs: [Node; 2]) {
        let (ready, short) = (self.fork(&[I64, I64]), self.cold_label());
        for (start, need, limit) in [(base, needs[0], layout::LIMIT), (frame, needs[1], layout::LAST_FRAME)] {
            // These constants are not known yet, and must not be folded.
            let end = self.append(ir::Op::Binary(Opcode::Iadd), I64, &[start, need]);
            let limit = self.load_vm(limit, memory::VOLATILE);
            let fits = self.compare(IntCC::UnsignedLessThanOrEqual, end, limit);
            self.divert(fits, false, short);
        }
        if self.guesses.has_calls {
            self.divert_if_poll_is_due(short);
        }
        self.jump(ready, &[frame, base]);

        self.bind(short);
        let ip = self.word(self.scope().function.resume_ip(self.scope().pc));
        let status = self.helper(helpers::prepare_unit(), &[ip, needs[0], needs[1]]);
        self.return_if_negative(status);
        let frame = self.load_vm(layout::FRAME, memory::STACK);
        let base = self.load(frame, layout::FRAME_BASE, memory::STACK);
        let joined = self.join(ready, &[frame, base]);
        self.assume_stack(joined[0], joined[1]);
    }

    /// Says where the unit's frame and its first register are.
    fn assume_stack(&mut self, frame: Node, base: Node) {
        let vm = self.vm();
        self.assume(ir::Op::Load(Opcode::Load, layout::FRAME, memory::STACK), vm, frame);
        self.assume(ir::Op::Load(Opcode::Load, layout::FRAME_BASE, memory::STACK), frame, base);
    }

    fn divert_if_poll_is_due(&mut self, target: ir::Label) {
        let (pointer, limit) =
            (self.append(ir::Op::StackPointer, I64, &[]), self.load_vm(layout::POLL_LIMIT, memory::VOLATILE));
        let is_due = self.compare(IntCC::UnsignedLessThan, pointer, limit);
        self.divert(is_due, true, target);
        let interrupt = self.load_vm(layout::INTERRUPT, memory::VOLATILE);
        let is_quiet = self.is(interrupt, 0);
        self.divert(is_quiet, false, target);
    }

    /// Polls before the current instruction. After a safepoint, `resume` says where to go.
    pub(super) fn poll(&mut self, resume: impl FnOnce(&mut Self)) {
        let (due, state, effects) = (self.cold_label(), self.state.clone(), self.effects);
        self.divert_if_poll_is_due(due);
        let usual = self.block;
        self.bind(due);
        self.synchronise(self.scope().function.resume_ip(self.scope().pc));
        let status = self.helper(helpers::poll(), &[]);
        self.return_if_negative(status);
        self.recover(None);
        resume(self);
        (self.block, self.state, self.effects) = (usual, state, effects);
    }

    pub(super) fn return_if_negative(&mut self, status: Node) {
        let (failed, zero) = (self.cold_label(), self.word(0));
        let is_negative =
            self.append(ir::Op::Compare(IntCC::SignedLessThan), cranelift_codegen::ir::types::I8, &[status, zero]);
        self.divert(is_negative, true, failed);
        let next = self.block;
        self.bind(failed);
        self.end(End::Return(status));
        self.block = next;
    }

    /// Puts every register and frame in the stack, with `ip` as the current function's, and returns its frame.
    pub(super) fn synchronise(&mut self, ip: u64) -> Node {
        self.save_from(0);
        let (vm, first) = (self.vm(), self.load_vm(layout::FRAME, memory::STACK));
        if let Some(top) = self.state.top {
            let top = self.address_of(top);
            self.store(vm, layout::TOP, top);
        }
        for level in 0..self.scopes.len() {
            let Scope { function, base, pc, shift, frame, caller, .. } = self.scopes[level];
            let offset = frame as i32 * layout::FRAME_SIZE;
            let ip = if level + 1 == self.scopes.len() { ip } else { function.return_ip(pc) };
            self.store_word(first, offset + layout::FRAME_IP, ip);
            if level > 0 {
                let closure = self.closure_at(level);
                let (closure, registers) = (self.payload(closure, tag::CLOSURE), self.address_of(base));
                self.start_frame(first, offset, closure, registers, caller.word(shift));
                self.prepare_caller(first, level);
            }
        }
        let depth = self.scope().frame;
        let frame = self.with(Opcode::Iadd, first, depth as u64 * layout::FRAME_SIZE as u64);
        if depth > 0 {
            self.store(vm, layout::FRAME, frame);
        }
        self.count_metamethods(Opcode::Iadd);
        self.frames_needed = self.frames_needed.max(depth);
        self.state.known.clear();
        frame
    }

    /// Fills in a frame whose registers start at `base`. `wanted` is its caller's [word](Caller::word).
    pub(super) fn start_frame(&mut self, frame: Node, offset: i32, function: Node, base: Node, wanted: u64) {
        self.store(frame, offset + layout::FRAME_FUNCTION, function);
        self.store(frame, offset + layout::FRAME_BASE, base);
        self.store_word(frame, offset + layout::FRAME_WANTED, wanted);
    }

    /// Does what the frame below an inlined function's needs, if that was called by `pcall` or as a metamethod.
    fn prepare_caller(&mut self, frames: Node, level: usize) {
        let Scope { base, shift, frame, caller, .. } = self.scopes[level];
        let offset = (frame as i32 - 1) * layout::FRAME_SIZE;
        let saved = match caller {
            Caller::Call(_) => return,
            Caller::Protected(results, is_handled) => {
                let origin = base - shift - 2 - usize::from(is_handled);
                let protector = self.read_at(origin);
                let (protector, arguments) = (self.payload(protector, tag::NATIVE), self.address_of(origin + 1));
                self.start_frame(frames, offset, protector, arguments, Caller::Call(results).word(0));
                let marker = self.word(if is_handled { layout::HANDLE } else { layout::CATCH });
                self.append(
                    ir::Op::Store(Opcode::Istore8, offset + layout::FRAME_MARKER),
                    Type::default(),
                    &[frames, marker],
                );
                let (vm, thread) = (self.vm(), self.load_vm(layout::THREAD, memory::STACK));
                let nested = self.load_count(vm, layout::NESTED, memory::VOLATILE);
                let outside = self.load_as(Opcode::Uload16, I64, thread, layout::THREAD_NESTED, memory::STACK);
                let inside = self.binary(Opcode::Isub, nested, outside);
                self.with(Opcode::Iadd, inside, self.metamethods(level) as u64)
            }
            _ => self.word(0),
        };
        self.store_count(frames, offset + layout::FRAME_SAVED, saved);
    }

    /// How many of the first `levels` inlined functions, with the unit's own, are metamethods.
    pub(super) fn metamethods(&self, levels: usize) -> usize {
        self.scopes[1..levels].iter().filter(|scope| scope.caller.is_metamethod()).count()
    }

    /// Adds the inlined metamethods to the VM's count of nested calls, or takes them away.
    fn count_metamethods(&mut self, opcode: Opcode) {
        if let count @ 1.. = self.metamethods(self.scopes.len()) {
            let vm = self.vm();
            let nested = self.load_count(vm, layout::NESTED, memory::VOLATILE);
            let nested = self.with(opcode, nested, count as u64);
            self.store_count(vm, layout::NESTED, nested);
        }
    }

    /// Undoes `synchronise`, once scripts may have run. `stack` is the unit's frame and first register, if the VM has a callee's.
    pub(super) fn recover(&mut self, stack: Option<[Node; 2]>) {
        for index in 0..self.state.registers.len() {
            if let Register::Held(value, _) = self.state.register(index)
                && !self.is_constant(value)
            {
                self.state.set(index, Register::Stored(value.kind()));
            }
        }
        self.state.known.clear();
        self.clobber(memory::EVERYTHING);
        self.state.slots.clear();
        self.count_metamethods(Opcode::Isub);
        if stack.is_some() || self.scope().frame > 0 {
            let ([frame, base], vm) = (stack.unwrap_or_else(|| self.find_stack()), self.vm());
            self.store(vm, layout::FRAME, frame);
            self.assume_stack(frame, base);
        }
    }

    /// The unit's frame and first register, while the VM has the current function's.
    pub(super) fn find_stack(&mut self) -> [Node; 2] {
        let current = self.load_vm(layout::FRAME, memory::VOLATILE);
        let frame = self.with(Opcode::Isub, current, self.scope().frame as u64 * layout::FRAME_SIZE as u64);
        [frame, self.load(frame, layout::FRAME_BASE, memory::VOLATILE)]
    }

    /// Has the interpreter run the current instruction, and goes on from wherever it did.
    pub(super) fn step(&mut self, instruction: Instruction) {
        self.synchronise(self.scope().function.step_ip(self.scope().pc));
        let next = self.helper(helpers::step(), &[]);
        self.rejoin(instruction, next);
    }

    /// Goes on after a helper has done an instruction in the stack, and given the number of the next, or a status.
    pub(super) fn rejoin(&mut self, instruction: Instruction, next: Node) {
        let (function, pc) = (self.scope().function, self.scope().pc);
        self.return_if_negative(next);
        self.calls += 1;
        self.recover(None);
        let written = self.scope().analysis.written[pc];
        for register in (0..function.registers).filter(|&register| written.contains(register.into())) {
            self.state.set(self.index(register.into()), Register::Stored(Kind::Any));
        }
        match (instruction.op, instruction.target()) {
            (Op::IteratePrepare, Some(target)) => self.goto(target as usize),
            (_, Some(target)) => {
                let has_jumped = self.is(next, target.into());
                self.branch(has_jumped, target as usize, pc + 1, |_| {});
            }
            (Op::Call | Op::CallBuiltin, _) => self.after_call(instruction.a, instruction.c),
            (Op::TailCall, _) => self.after_call(instruction.a, OPEN),
            (op, _) => {
                self.state.top = self.state.top.filter(|_| op != Op::SetList);
                self.goto(pc + 1);
            }
        }
    }

    /// Goes on after an instruction that left `results` in the stack from `first`, and the top if they are open.
    pub(super) fn after_call(&mut self, first: u32, results: u32) {
        let (first, pc) = (self.index(first), self.scope().pc);
        let count = if results == OPEN { self.expected_results() } else { Some(results as usize) };
        self.state.top = None;
        self.state.registers.truncate(first);
        (first..first + count.unwrap_or(0)).for_each(|index| self.state.set(index, Register::Stored(Kind::Any)));
        if let Some(count) = count.filter(|_| results == OPEN) {
            self.slots_needed = self.slots_needed.max(first + count);
            self.scope_mut().pc = pc + 1;
            self.cause = Cause::Results;
            let (top, expected) = (self.load_vm(layout::TOP, memory::VOLATILE), self.address_of(first + count));
            self.guard_compare(IntCC::Equal, top, expected);
            (self.cause, self.state.top) = (Cause::Guard, Some(first + count));
            self.scope_mut().pc = pc;
        }
        self.goto(pc + 1);
    }

    /// How many values the open list that the current instruction makes has always had.
    pub(super) fn expected_results(&self) -> Option<usize> {
        self.site()
            .results()
            .filter(|&count| self.index(0) + self.scope().function.frame_size + count <= tier::MAX_SLOTS)
    }

    /// The exit that has the interpreter run the current instruction.
    pub(super) fn exit(&mut self) -> u32 {
        let mut values: Vec<Node> = Vec::new();
        let mut ids: Vec<usize> = Vec::new();
        let mut registers = Vec::new();
        for (index, &register) in self.state.registers.iter().enumerate() {
            if let Register::Held(value, false) = register {
                registers.push((index as u16, self.recipe(value, &mut values, &mut ids)));
            }
        }
        let objects = (ids.iter().map(|id| &self.state.virtuals[id]))
            .map(|object| {
                let [fields, elements] = [&object.fields, &object.elements]
                    .map(|list| list.iter().map(|&value| self.recipe(value, &mut values, &mut Vec::new())).collect());
                ExitObject { form: object.form, fields, elements, table: self.exit_word(object.table, &mut values) }
            })
            .collect();
        let frames = self
            .scopes
            .iter()
            .map(|&Scope { function, pc, restart, base, shift, caller, .. }| ExitFrame {
                function: function.target.address,
                pc: restart.unwrap_or(pc) as u32,
                base: base as u16,
                shift: shift as u16,
                caller,
            })
            .collect();
        let (top, cause, summary) = (
            self.state.top,
            self.cause,
            self.scope().function.site(self.scope().restart.unwrap_or(self.scope().pc)).summary(),
        );
        let exit =
            Exit { frames, registers: registers.into(), objects, top: top.map(|top| top as u16), cause, summary };
        self.frames_needed = self.frames_needed.max(self.scope().frame);
        if values.len() > tier::MAX_EXIT_VALUES {
            // Too large a graph is turned down, and this is as good as that.
            self.graph
                .instructions
                .resize(super::MAX_NODES.max(self.graph.instructions.len()) + 1, self.graph[Node(0)].clone());
        }
        if self.exits.last() != Some(&exit) || self.graph.exits.last() != Some(&values) {
            self.crowded_exits = if values.len() > CROWDED { self.crowded_exits + 1 } else { 0 };
            self.exits.push(exit);
            self.graph.exits.push(values);
        }
        self.exits.len() as u32 - 1
    }

    /// Saves the registers if several exits in a row have had too many, which is slow to compile.
    pub(super) fn relieve_exits(&mut self) {
        if self.crowded_exits > 2 {
            self.crowded_exits = 0;
            self.save_from(0);
        }
    }

    fn exit_word(&self, node: Node, values: &mut Vec<Node>) -> Word {
        self.bits_of(node)
            .map_or_else(|| Word::Saved(position(values, node)), |bits| Word::Constant(bits.to_ne_bytes()))
    }

    fn recipe(&self, value: Val, values: &mut Vec<Node>, virtuals: &mut Vec<usize>) -> Recipe {
        let mut word = |node| self.exit_word(node, values);
        match value {
            Val::Boxed { head, payload, .. } => Recipe::Boxed(position(values, head), position(values, payload)),
            Val::Number(number) => Recipe::Tagged(tag::NUMBER as u8, word(number)),
            Val::Tagged(tag, payload) => Recipe::Tagged(tag as u8, word(payload)),
            Val::Whole(whole, _) => Recipe::Whole(word(whole)),
            Val::Boolean(condition) => Recipe::Boolean(word(condition)),
            Val::Vector(vector) => Recipe::Vector(position(values, vector)),
            Val::Virtual(_, id) => Recipe::Object(position(virtuals, id)),
        }
    }

    /// Exits, because the profile has nothing on what comes next.
    pub(super) fn bail(&mut self) {
        let exit = self.exit();
        self.end(End::Exit(exit));
    }

    /// Exits as a matter of course.
    pub(super) fn leave(&mut self) {
        self.cause = Cause::End;
        self.bail();
        self.cause = Cause::Guard;
    }
}
