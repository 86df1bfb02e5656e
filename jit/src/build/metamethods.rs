//! Metamethods that are script functions, inline.

use cranelift_codegen::ir::condcodes::IntCC;
use luwu_bytecode::{Instruction, Op, Source};
use luwu_vm::tier::{self, Callee, Caller, Seen, Target, helpers, layout, tag};
use luwu_vm::{Metamethod, Type};

use super::Builder;
use super::calls::{recorded, wanted};
use super::fields::memory_of;
use super::state::{Register, Val};
use super::values::slot;
use crate::ir::{Node, memory};

impl Builder<'_> {
    /// Where the metamethod that the current instruction has always called has been in the metatable.
    pub(super) fn usual_position(&self, metamethod: Metamethod) -> Option<usize> {
        let shape = self.site().metashape().filter(|_| !self.site().has_seen(Seen::PLAIN))?;
        self.request.position(shape, self.request.metamethod(metamethod))
    }

    /// The same, with the script function that it has always been, for tables.
    fn usual_handler(&self, metamethod: Metamethod) -> Option<(Target, usize)> {
        let Callee::Script(target) = self.site().callee() else { return None };
        Some((target, self.usual_position(metamethod).filter(|_| !self.site().has_any(0, 1 << tag::USERDATA))?))
    }

    /// Guards that one more metamethod may be called.
    pub(super) fn expect_room_to_nest(&mut self) {
        let (vm, depth) = (self.vm(), self.metamethods(self.scopes.len()) as u64 + 1);
        let nested = self.load_count(vm, layout::NESTED, memory::STACK);
        let has_room = self.compare_with(IntCC::UnsignedLessThan, nested, layout::MAX_NESTED - depth);
        self.guard(has_room, true);
    }

    /// Guards that a value is a table with a metatable, and returns that.
    fn expect_metatable(&mut self, object: Val) -> Node {
        let metatable = self.metatable_of_value(object);
        self.guard_nonzero(metatable);
        metatable
    }

    /// The value at `position` in a metatable of the usual shape.
    pub(super) fn load_metamethod(&mut self, metatable: Node, metamethod: Metamethod, position: usize) -> Val {
        let shape = self.load(metatable, layout::TABLE_SHAPE, memory::SHAPE);
        self.pin(shape, self.site().metashape().map_or(0, |shape| shape.0));
        let fields = self.load(metatable, layout::TABLE_KEYED, memory::KEYED);
        self.load_value(fields, slot(position), memory_of(self.request.metamethod(metamethod)))
    }

    /// The same, if it is a closure of `target`.
    fn load_handler(&mut self, metatable: Node, metamethod: Metamethod, (target, position): (Target, usize)) -> Val {
        let handler = self.load_metamethod(metatable, metamethod, position);
        let closure = self.payload(handler, tag::CLOSURE);
        let prototype = self.load(closure, layout::CLOSURE_PROTOTYPE, memory::IMMUTABLE);
        self.pin(prototype, target.address);
        Val::Tagged(tag::CLOSURE, closure)
    }

    /// Guards that an indexed table does not have `key` itself.
    fn expect_absent(&mut self, object: u32, key: u32) {
        let object = self.read(object);
        let name = if let Source::Constant(index) = Source::decode(key) { self.name(index) } else { None };
        let lacks = |shape| name.is_some_and(|name| self.request.position(shape, name).is_none());
        if let Val::Virtual(tag::TABLE, id) = object
            && self.state.virtuals[&id].shape().is_some_and(lacks)
        {
            return;
        }
        let shapes: Option<Vec<_>> =
            self.site().shapes().and_then(|shapes| shapes.map(|shape| lacks(shape).then_some((shape, 0))).collect());
        let table = self.payload(object, tag::TABLE);
        if let Some(shapes) = shapes {
            self.dispatch(table, &shapes);
            return;
        }
        let key = self.source(key);
        let key = self.allocate(key);
        let [head, payload] = self.words(key);
        let found = self.helper(helpers::get_raw(), &[table, head, payload]);
        let value = self.load_any(found, 0);
        self.expect(value, tag::NIL);
    }

    /// Translates an instruction that has always called the same metamethod.
    pub(super) fn overloaded(&mut self, instruction @ Instruction { op, a, b, c }: Instruction) -> Option<()> {
        let super::Scope { function, pc, base, .. } = *self.scope();
        let (name, jump) = (Source::Constant(c).encode(), |truth| {
            Caller::Jump(truth, function.resume_ip(c as usize).wrapping_sub(function.return_ip(pc)) as i32)
        });
        let (metamethod, operands, caller): (_, &[u32], _) = match op {
            Op::GetField => (Metamethod::Index, &[b, name], Caller::Store(a as u8)),
            Op::GetIndex => (Metamethod::Index, &[b, c], Caller::Store(a as u8)),
            Op::SetField => (Metamethod::NewIndex, &[b, name, a], Caller::Discard),
            Op::SetIndex => (Metamethod::NewIndex, &[b, c, a], Caller::Discard),
            Op::Negate => (Metamethod::Negate, &[b, b], Caller::Store(a as u8)),
            Op::JumpIfEq | Op::JumpIfLt | Op::JumpIfLe => (tier::metamethod_of(op)?, &[a, b], jump(true)),
            Op::JumpUnlessEq | Op::JumpUnlessLt | Op::JumpUnlessLe => (tier::metamethod_of(op)?, &[a, b], jump(false)),
            _ => (tier::metamethod_of(op)?, &[b, c], Caller::Store(a as u8)),
        };
        // An open list may reach past the frame, to where the metamethod's would be.
        (!self.scope().analysis.is_open[pc]).then_some(())?;
        let Some(usual) = self.usual_handler(metamethod) else {
            return self.overload_userdata(instruction, metamethod, operands, caller);
        };
        let origin = base + function.frame_size;
        let plan = self.plan(usual.0, origin, operands.len())?;
        let is_indexing = matches!(metamethod, Metamethod::Index | Metamethod::NewIndex);
        let is_scaling = matches!(caller, Caller::Store(_)) && !is_indexing && self.site().has_only(0, tag::NUMBER);
        if is_indexing {
            self.expect_absent(b, operands[1]);
        } else if is_scaling {
            let (number, of_numbers) =
                (self.source(b), self.load_vm(layout::type_metatable(Type::Number), memory::LOOKUP));
            self.expect(number, tag::NUMBER);
            self.pin(of_numbers, 0);
        }
        let object = self.source(operands[usize::from(is_scaling)]);
        let metatable = self.expect_metatable(object);
        if let Caller::Jump(..) = caller {
            let other = self.source(b);
            let other = self.expect_metatable(other);
            self.guard_compare(IntCC::Equal, metatable, other);
        }
        let handler = self.load_handler(metatable, metamethod, usual);
        self.expect_room_to_nest();

        self.state.set(origin, Register::Held(handler, false));
        for (index, &operand) in (origin + 1..).zip(operands) {
            let value = self.source(operand);
            self.state.set(index, Register::Held(value, false));
        }
        if self.inline(plan, caller, Some(usize::from(caller != Caller::Discard))) {
            let result = self.read_at(origin);
            self.state.registers.truncate(origin);
            match caller {
                Caller::Jump(truth, _) => {
                    let (is_truthy, [yes, no]) = (self.is_truthy(result), [c as usize, pc + 1]);
                    self.branch(is_truthy, if truth { yes } else { no }, if truth { no } else { yes }, |_| {});
                    return Some(());
                }
                Caller::Store(_) => self.write(a, result),
                _ => {}
            }
            self.goto(pc + 1);
        }
        Some(())
    }

    /// Calls a table whose `__call` has always been the same.
    pub(super) fn call_object(&mut self, Instruction { a, b, c, .. }: Instruction) -> Option<()> {
        let (usual, origin, count) = (self.usual_handler(Metamethod::Call)?, self.index(a), self.count(a + 1, b)? + 1);
        let (plan, object) = (self.plan(usual.0, origin, count)?, self.read(a));
        let metatable = self.expect_metatable(object);
        let handler = self.load_handler(metatable, Metamethod::Call, usual);
        for index in (origin..origin + count).rev() {
            let value = self.read_at(index);
            self.write_at(index + 1, value);
        }
        self.write(a, handler);
        if self.inline(plan, Caller::Call(recorded(c)), wanted(c)) {
            self.goto(self.scope().pc + 1);
        }
        Some(())
    }
}
