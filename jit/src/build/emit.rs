//! Emits instructions, folding constants and reusing what is already known to have been computed.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, I8, I32, I64};
use cranelift_codegen::ir::{Opcode, Type};
use luwu_vm::tier::{Cause, layout};
use smallvec::SmallVec;

use super::Builder;
use crate::ir::{Block, End, Instruction, Label, Memory, Node, Op, memory};

fn mask(ty: Type, bits: u64) -> u64 {
    bits & u64::MAX >> (64 - ty.bits())
}

fn signed(ty: Type, bits: u64) -> i64 {
    (bits as i64) << (64 - ty.bits()) >> (64 - ty.bits())
}

impl Builder<'_> {
    pub(super) fn add_node(&mut self, instruction: Instruction) -> Node {
        self.graph.instructions.push(instruction);
        Node(self.graph.instructions.len() as u32 - 1)
    }

    /// Appends an instruction to the current block.
    pub(super) fn append(&mut self, op: Op, ty: Type, arguments: &[Node]) -> Node {
        let node = self.add_node(Instruction { op, ty, arguments: SmallVec::from_slice(arguments) });
        self.graph.block(self.block).body.push(node);
        node
    }

    pub(super) fn reuse(&mut self, op: Op, ty: Type, arguments: &[Node]) -> Node {
        let key = Instruction { op, ty, arguments: SmallVec::from_slice(arguments) };
        if let Some(&node) = self.state.known.get(&key) {
            return node;
        }
        let node = self.append(op, ty, arguments);
        if self.forks == 0 {
            self.state.known.insert(key, node);
        }
        node
    }

    pub(super) fn constant(&mut self, ty: Type, bits: u64) -> Node {
        let bits = mask(ty, bits);
        if let Some(&node) = self.constants.get(&(ty, bits)) {
            return node;
        }
        let node = self.add_node(Instruction { op: Op::Constant(bits), ty, arguments: SmallVec::new() });
        self.constants.insert((ty, bits), node);
        node
    }

    pub(super) fn word(&mut self, bits: u64) -> Node {
        self.constant(I64, bits)
    }

    pub(super) fn float(&mut self, number: f64) -> Node {
        self.constant(F64, number.to_bits())
    }

    pub(super) fn bits_of(&self, node: Node) -> Option<u64> {
        if let Op::Constant(bits) = self.graph[node].op { Some(bits) } else { None }
    }

    pub(super) fn unary(&mut self, opcode: Opcode, ty: Type, operand: Node) -> Node {
        let (source, op) = (self.graph[operand].ty, self.graph[operand].op);
        let undone = match (opcode, op) {
            (Opcode::Ireduce, Op::Unary(Opcode::Uextend | Opcode::Sextend))
            | (Opcode::Bitcast, Op::Unary(Opcode::Bitcast)) => true,
            // Widening is exact, but for the quiet bit of a NaN, which scripts cannot rely on.
            (Opcode::Fdemote, Op::Unary(Opcode::Fpromote)) => true,
            _ => false,
        };
        if undone && self.graph[self.graph[operand].arguments[0]].ty == ty {
            return self.graph[operand].arguments[0];
        }
        let folded = self.bits_of(operand).filter(|_| !ty.is_vector()).and_then(|bits| match opcode {
            Opcode::Ireduce | Opcode::Uextend | Opcode::Bitcast => Some(bits),
            Opcode::Sextend => Some(signed(source, bits) as u64),
            Opcode::FcvtFromSint if ty == F64 => Some((signed(source, bits) as f64).to_bits()),
            Opcode::Fdemote => Some((f64::from_bits(bits) as f32).to_bits().into()),
            _ => None,
        });
        match folded {
            Some(bits) => self.constant(ty, bits),
            None => self.reuse(Op::Unary(opcode), ty, &[operand]),
        }
    }

    /// A unary operation whose result has its operand's type.
    pub(super) fn map(&mut self, opcode: Opcode, operand: Node) -> Node {
        self.unary(opcode, self.graph[operand].ty, operand)
    }

    pub(super) fn binary(&mut self, opcode: Opcode, left: Node, right: Node) -> Node {
        use Opcode::{Band, Bor, Bxor, Iadd, Imul, Ishl, Isub, Sshr, Ushr};
        let ty = self.graph[left].ty;
        let folded = match (opcode, self.bits_of(left), self.bits_of(right)) {
            (Iadd | Isub | Bor | Bxor | Ishl | Ushr | Sshr, _, Some(0)) | (Imul, _, Some(1)) => return left,
            (Band, _, Some(bits)) if bits == mask(ty, u64::MAX) => return left,
            (Iadd | Band | Bor | Bxor | Imul, Some(_), None) => return self.binary(opcode, right, left),
            (Isub, None, Some(bits)) => return self.with(Iadd, left, bits.wrapping_neg()),
            (Iadd, None, Some(outer)) if self.graph[left].op == Op::Binary(Iadd) => {
                match self.bits_of(self.graph[left].arguments[1]) {
                    Some(inner) => return self.with(Iadd, self.graph[left].arguments[0], inner.wrapping_add(outer)),
                    None => None,
                }
            }
            (Iadd, Some(a), Some(b)) => Some(a.wrapping_add(b)),
            (Isub, Some(a), Some(b)) => Some(a.wrapping_sub(b)),
            (Imul, Some(a), Some(b)) => Some(a.wrapping_mul(b)),
            (Band, Some(a), Some(b)) => Some(a & b),
            (Bor, Some(a), Some(b)) => Some(a | b),
            (Ishl, Some(a), Some(b)) => Some(a << (b % u64::from(ty.bits()))),
            (Opcode::Umin, Some(a), Some(b)) => Some(a.min(b)),
            (Ushr, Some(a), Some(b)) => Some(a >> (b % u64::from(ty.bits()))),
            _ => None,
        };
        match folded {
            Some(bits) => self.constant(ty, bits),
            None => self.reuse(Op::Binary(opcode), ty, &[left, right]),
        }
    }

    /// A binary operation with a constant on the right.
    pub(super) fn with(&mut self, opcode: Opcode, left: Node, right: u64) -> Node {
        let right = self.constant(self.graph[left].ty, right);
        self.binary(opcode, left, right)
    }

    pub(super) fn compare(&mut self, condition: IntCC, left: Node, right: Node) -> Node {
        let ty = self.graph[left].ty;
        let holds = match (self.bits_of(left), self.bits_of(right), condition) {
            (_, _, IntCC::Equal) if left == right => true,
            (Some(_), Some(_), IntCC::Equal) => false,
            (Some(a), Some(b), IntCC::UnsignedLessThan) => a < b,
            (Some(a), Some(b), IntCC::UnsignedLessThanOrEqual) => a <= b,
            (Some(a), Some(b), IntCC::UnsignedGreaterThanOrEqual) => a >= b,
            (Some(a), Some(b), IntCC::UnsignedGreaterThan) => a > b,
            (Some(a), Some(b), IntCC::SignedLessThan) => signed(ty, a) < signed(ty, b),
            (Some(a), Some(b), IntCC::SignedLessThanOrEqual) => signed(ty, a) <= signed(ty, b),
            _ => return self.reuse(Op::Compare(condition), I8, &[left, right]),
        };
        self.constant(I8, holds.into())
    }

    pub(super) fn compare_with(&mut self, condition: IntCC, left: Node, right: u64) -> Node {
        let right = self.constant(self.graph[left].ty, right);
        self.compare(condition, left, right)
    }

    pub(super) fn is(&mut self, left: Node, right: u64) -> Node {
        self.compare_with(IntCC::Equal, left, right)
    }

    /// Whether none of `bits` is set in `flags`.
    pub(super) fn lacks(&mut self, flags: Node, bits: u64) -> Node {
        let masked = self.with(Opcode::Band, flags, bits);
        self.is(masked, 0)
    }

    pub(super) fn compare_floats(&mut self, condition: FloatCC, left: Node, right: Node) -> Node {
        self.reuse(Op::CompareFloats(condition), I8, &[left, right])
    }

    pub(super) fn select(&mut self, condition: Node, yes: Node, no: Node) -> Node {
        match self.truth_of(condition) {
            Some(holds) => {
                if holds {
                    yes
                } else {
                    no
                }
            }
            None if yes == no => yes,
            None => self.reuse(Op::Select, self.graph[yes].ty, &[condition, yes, no]),
        }
    }

    pub(super) fn demote(&mut self, number: Node) -> Node {
        self.unary(Opcode::Fdemote, F32, number)
    }

    pub(super) fn load_as(&mut self, opcode: Opcode, ty: Type, address: Node, offset: i32, kind: Memory) -> Node {
        let op = Op::Load(opcode, offset, kind);
        if kind == memory::VOLATILE { self.append(op, ty, &[address]) } else { self.reuse(op, ty, &[address]) }
    }

    pub(super) fn load(&mut self, address: Node, offset: i32, kind: Memory) -> Node {
        self.load_as(Opcode::Load, I64, address, offset, kind)
    }

    pub(super) fn load_byte(&mut self, address: Node, offset: i32, kind: Memory) -> Node {
        self.load_as(Opcode::Uload8, I32, address, offset, kind)
    }

    /// Loads a `u32` as a word.
    pub(super) fn load_count(&mut self, address: Node, offset: i32, kind: Memory) -> Node {
        self.load_as(Opcode::Uload32, I64, address, offset, kind)
    }

    /// Says that a load would give `value`.
    pub(super) fn assume(&mut self, op: Op, address: Node, value: Node) {
        if self.forks == 0 {
            let key = Instruction { op, ty: self.graph[value].ty, arguments: SmallVec::from_slice(&[address]) };
            self.state.known.insert(key, value);
        }
    }

    /// Guards that a load gives a constant, and has later ones give the constant itself.
    pub(super) fn pin(&mut self, load: Node, bits: u64) {
        let matches = self.is(load, bits);
        self.guard(matches, true);
        if let op @ Op::Load(..) = self.graph[load].op {
            let constant = self.constant(self.graph[load].ty, bits);
            self.assume(op, self.graph[load].arguments[0], constant);
        }
    }

    /// A store that no reusable load can see. Any other is followed by `clobber`.
    pub(super) fn store(&mut self, address: Node, offset: i32, value: Node) {
        self.append(Op::Store(Opcode::Store, offset), Type::default(), &[address, value]);
    }

    /// Stores the low half of a word.
    pub(super) fn store_count(&mut self, address: Node, offset: i32, count: Node) {
        self.append(Op::Store(Opcode::Istore32, offset), Type::default(), &[address, count]);
    }

    pub(super) fn store_word(&mut self, address: Node, offset: i32, bits: u64) {
        let value = self.word(bits);
        self.store(address, offset, value);
    }

    /// Forgets what was loaded from `kinds` of memory.
    pub(super) fn clobber(&mut self, kinds: Memory) {
        self.effects |= kinds;
        self.state.forget(kinds);
    }

    pub(super) fn vm(&mut self) -> Node {
        self.word(self.request.vm)
    }

    pub(super) fn load_vm(&mut self, offset: i32, kind: Memory) -> Node {
        let vm = self.vm();
        self.load(vm, offset, kind)
    }

    /// Calls one of the VM's helpers, which all take the VM first.
    pub(super) fn helper(&mut self, address: u64, arguments: &[Node]) -> Node {
        let all = [&[self.word(address), self.vm()], arguments].concat();
        if !self.graph.block(self.block).is_cold || self.state.known.is_empty() {
            return self.append(Op::Call, I64, &all);
        }
        self.append(Op::CallPreserving, Type::default(), &all);
        self.load_vm(layout::STATUS, memory::VOLATILE)
    }

    fn truth_key(condition: Node) -> Instruction {
        Instruction { op: Op::Guard(true, 0), ty: I8, arguments: SmallVec::from_slice(&[condition]) }
    }

    /// The value of a condition, if it is a constant or has been tested on the way here.
    pub(super) fn truth_of(&self, condition: Node) -> Option<bool> {
        let known = self.state.known.get(&Builder::truth_key(condition)).copied();
        self.bits_of(known.unwrap_or(condition)).map(|bits| bits != 0)
    }

    pub(super) fn learn(&mut self, condition: Node, holds: bool) {
        if self.forks == 0 {
            let truth = self.constant(I8, holds.into());
            self.state.known.insert(Builder::truth_key(condition), truth);
        }
    }

    /// Goes on only if `condition` is `expected`, and otherwise has the interpreter run the current instruction.
    pub(super) fn guard(&mut self, condition: Node, expected: bool) {
        if self.truth_of(condition) != Some(expected) {
            self.trial();
            self.exit_unless(condition, expected);
        }
    }

    fn exit_unless(&mut self, condition: Node, expected: bool) {
        let exit = self.exit();
        self.append(Op::Guard(expected, exit), Type::default(), &[condition]);
        self.learn(condition, expected);
    }

    /// If guards are to fail once, takes the exit that one here would, the first time.
    fn trial(&mut self) {
        let Some((byte, rest)) = self.trials.split_first() else { return };
        let (address, cause) = (self.word(byte.as_ptr().expose_provenance() as u64), self.cause);
        let (has_failed, yes) = (self.load_byte(address, 0, memory::VOLATILE), self.word(1));
        self.append(Op::Store(Opcode::Istore8, 0), Type::default(), &[address, yes]);
        (self.trials, self.cause) = (rest, Cause::Trial);
        self.exit_unless(has_failed, true);
        self.cause = cause;
    }

    /// Calls a helper that either does the current instruction's work, or changes nothing and returns zero.
    pub(super) fn attempt(&mut self, helper: u64, arguments: &[Node]) {
        self.trial();
        let outcome = self.helper(helper, arguments);
        let has_failed = self.is(outcome, 0);
        self.exit_unless(has_failed, false);
    }

    pub(super) fn guard_compare(&mut self, condition: IntCC, left: Node, right: Node) {
        let holds = self.compare(condition, left, right);
        self.guard(holds, true);
    }

    pub(super) fn guard_nonzero(&mut self, node: Node) {
        let is_zero = self.is(node, 0);
        self.guard(is_zero, false);
    }

    pub(super) fn label(&mut self, types: &[Type]) -> Label {
        let parameters = types
            .iter()
            .map(|&ty| self.add_node(Instruction { op: Op::Parameter, ty, arguments: SmallVec::new() }))
            .collect();
        let is_cold = self.graph.blocks.get(self.block.0 as usize).is_some_and(|block| block.is_cold);
        self.graph.blocks.push(Block { parameters, is_cold, ..Block::default() });
        Label(self.graph.blocks.len() as u32 - 1)
    }

    pub(super) fn cold_label(&mut self) -> Label {
        let label = self.label(&[]);
        self.graph.block(label).is_cold = true;
        label
    }

    /// Starts a block, and returns its parameters.
    pub(super) fn bind(&mut self, label: Label) -> Vec<Node> {
        self.block = label;
        self.graph.order.push(label);
        self.graph.block(label).parameters.clone()
    }

    pub(super) fn end(&mut self, end: End) {
        self.graph.block(self.block).end = end;
    }

    pub(super) fn jump(&mut self, target: Label, arguments: &[Node]) {
        self.end(End::Jump(target, arguments.to_vec()));
    }

    /// Goes to `target`, which has no parameters, if `condition` is `when`, and otherwise goes on.
    pub(super) fn divert(&mut self, condition: Node, when: bool, target: Label) {
        let next = self.label(&[]);
        self.end(if when { End::Branch(condition, target, next) } else { End::Branch(condition, next, target) });
        self.bind(next);
    }

    /// Starts control flow within one instruction, which ends with `join` at the returned label. In between, nothing
    /// is remembered, and neither registers nor virtual objects may change.
    pub(super) fn fork(&mut self, types: &[Type]) -> Label {
        self.forks += 1;
        self.label(types)
    }

    pub(super) fn join(&mut self, label: Label, arguments: &[Node]) -> Vec<Node> {
        self.jump(label, arguments);
        self.forks -= 1;
        self.bind(label)
    }
}
