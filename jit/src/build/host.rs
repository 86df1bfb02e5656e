//! Calls of framed functions, which most of a host's are, and the members of userdata.

use cranelift_codegen::ir::{Opcode, Type};
use luwu_bytecode::{Instruction, Op};
use luwu_vm::tier::{self, Callee, Caller, Seen, helpers, layout, tag};
use luwu_vm::{Builtin, Metamethod};

use super::Builder;
use super::calls::recorded;
use super::state::{Register, Val};
use crate::ir::{self, Node, memory};

impl Builder<'_> {
    /// Does the current instruction by running `callee`, whose `count` arguments start at the unit's register `first`.
    fn run_framed(&mut self, builtin: &'static Builtin, callee: Val, first: usize, count: Node, caller: Caller) {
        let super::Scope { function, pc, frame, .. } = *self.scope();
        let (vm, native, base) = (self.vm(), self.payload(callee, tag::NATIVE), self.address_of(first));
        let below = self.synchronise(function.return_ip(pc));
        self.frames_needed = self.frames_needed.max(frame + 1);
        self.start_frame(below, layout::FRAME_SIZE, native, base, caller.word(0));
        let (marker, store) = (self.word(layout::UNMARKED), layout::FRAME_SIZE + layout::FRAME_MARKER);
        self.append(ir::Op::Store(Opcode::Istore8, store), Type::default(), &[below, marker]);
        let pushed = self.with(Opcode::Iadd, below, layout::FRAME_SIZE as u64);
        self.store(vm, layout::FRAME, pushed);
        self.set_top(base, count);
        let helper = if caller.is_metamethod() {
            let (zero, nested) = (self.word(0), self.load_count(vm, layout::NESTED, memory::VOLATILE));
            let nested = self.with(Opcode::Iadd, nested, 1);
            self.store_count(below, layout::FRAME_SAVED, zero);
            self.store_count(vm, layout::NESTED, nested);
            self.state.registers.truncate(first - 1);
            helpers::run_metamethod()
        } else {
            helpers::run_call()
        };
        let builtin = self.word(std::ptr::from_ref(builtin).addr() as u64);
        let status = self.helper(helper, &[builtin]);
        self.rejoin(function.code[pc], status);
    }

    /// Translates a call that has always been of the same framed function.
    pub(super) fn call_framed(
        &mut self,
        builtin: &'static Builtin,
        Instruction { a, b, c, .. }: Instruction,
    ) -> Option<()> {
        // The interpreter has a shorter way to yield.
        (!builtin.is_leaf() && builtin.name() != "coroutine.yield").then_some(())?;
        let callee = self.read(a);
        self.expect_builtin(callee, builtin);
        let count = self.measure(a + 1, b);
        self.run_framed(builtin, callee, self.index(a + 1), count, Caller::Call(recorded(c)));
        Some(())
    }

    /// Guards that a value is a userdata with a metatable, and returns that.
    fn metatable_of_userdata(&mut self, object: Val) -> Node {
        let userdata = self.payload(object, tag::USERDATA);
        let metatable = self.load(userdata, layout::USERDATA_METATABLE, memory::VOLATILE);
        self.guard_nonzero(metatable);
        metatable
    }

    /// Translates an instruction whose first operand has always been a userdata with the same framed metamethod.
    pub(super) fn overload_userdata(
        &mut self,
        Instruction { op, c, .. }: Instruction,
        metamethod: Metamethod,
        operands: &[u32],
        caller: Caller,
    ) -> Option<()> {
        let (site, first) = (self.site(), self.scope().base + self.scope().function.frame_size + 1);
        let (Callee::Native(builtin), Caller::Store(_) | Caller::Discard) = (site.callee(), caller) else {
            return None;
        };
        let (position, end) = (self.usual_position(metamethod)?, first + operands.len());
        (site.has_only(0, tag::USERDATA) && !builtin.is_leaf() && end <= tier::MAX_SLOTS).then_some(())?;
        if op == Op::GetField {
            let name = self.word(self.name(c)?.address);
            let flags = self.load_byte(name, layout::FLAGS, memory::VOLATILE);
            let is_indirect = self.lacks(flags, layout::DIRECT_FIELD);
            self.guard(is_indirect, true);
        }
        let object = self.source(operands[0]);
        let metatable = self.metatable_of_userdata(object);
        let handler = self.load_metamethod(metatable, metamethod, position);
        self.expect_builtin(handler, builtin);
        self.expect_room_to_nest();
        for (index, &operand) in (first..).zip(operands) {
            let value = self.source(operand);
            self.state.set(index, Register::Held(value, false));
        }
        self.slots_needed = self.slots_needed.max(end);
        let count = self.word(operands.len() as u64);
        self.run_framed(builtin, handler, first, count, caller);
        Some(())
    }

    /// Translates an instruction that has always read one direct field, or found a userdata's method with no call.
    pub(super) fn member(&mut self, Instruction { op, a, b, c }: Instruction) -> Option<()> {
        let (site, object, vm) = (self.site(), self.read(b), self.vm());
        let name = self.name(c).filter(|_| site.has_only(0, tag::USERDATA) && !site.has_seen(Seen::CALLS))?;
        let value = if op == Op::GetField {
            let position = self.word(site.direct_field()?);
            let userdata = self.payload(object, tag::USERDATA);
            self.attempt(helpers::get_direct_field(), &[userdata, position]);
            self.load_any(vm, layout::RESULT)
        } else {
            let namecall =
                if site.has_seen(Seen::PLAIN) { None } else { Some(self.usual_position(Metamethod::Namecall)?) };
            let metatable = self.metatable_of_userdata(object);
            let method = match namecall {
                Some(position) => {
                    let (thread, name) = (self.load_vm(layout::THREAD, memory::STACK), self.word(name.address));
                    self.store(thread, layout::THREAD_NAMECALL, name);
                    self.load_metamethod(metatable, Metamethod::Namecall, position)
                }
                None => {
                    self.expect_lacks(metatable, &[Metamethod::Namecall]);
                    self.inherited(metatable, name)
                }
            };
            let (method, object) = (self.expect_present(method), self.read(b));
            self.write(a + 1, object);
            method
        };
        self.write(a, value);
        Some(())
    }
}
