//! Moves values between registers, memory and representations, and guards their types.

use cranelift_codegen::ir::Opcode;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I8, I32, I64};
use luwu_bytecode::Source;
use luwu_vm::tier::{Literal, layout, tag};

use super::Builder;
use super::state::{Kind, Range, Register, Val};
use crate::ir::{Memory, Node, memory};

/// The offset of a register from the first.
pub fn slot(index: usize) -> i32 {
    index as i32 * layout::VALUE
}

impl Builder<'_> {
    pub(super) fn nil(&mut self) -> Val {
        Val::Tagged(tag::NIL, self.word(0))
    }

    pub(super) fn whole(&mut self, number: i64) -> Val {
        Val::Whole(self.word(number as u64), Range(number, number))
    }

    /// A whole number that is in `range`.
    pub(super) fn whole_within(&self, whole: Node, range: Range) -> Val {
        Val::Whole(whole, self.bits_of(whole).map_or(range, |bits| Range(bits as i64, bits as i64)))
    }

    pub(super) fn boolean(&mut self, value: bool) -> Val {
        Val::Boolean(self.constant(I8, value.into()))
    }

    pub(super) fn literal(&mut self, Literal { head, payload, builtin, .. }: Literal) -> Val {
        let (number, words) = (f64::from_bits(payload), [self.word(head), self.word(payload)]);
        self.natives.extend(builtin.map(|builtin| (words[1], builtin)));
        match head as u32 {
            tag @ (tag::FALSE | tag::TRUE) => self.boolean(tag == tag::TRUE),
            tag::NUMBER if (number as i64 as f64).to_bits() == payload && number.abs() < 1e15 => {
                self.whole(number as i64)
            }
            tag::NUMBER => Val::Number(self.float(number)),
            tag::VECTOR => Val::Vector(self.vector_from(words[0], words[1])),
            tag => Val::Tagged(tag, words[1]),
        }
    }

    pub(super) fn boxed(&mut self, head: Node, payload: Node) -> Val {
        Val::Boxed { tag: self.unary(Opcode::Ireduce, I32, head), head, payload }
    }

    /// The first register of the unit's function.
    pub(super) fn base(&mut self) -> Node {
        let frame = self.load_vm(layout::FRAME, memory::STACK);
        self.load(frame, layout::FRAME_BASE, memory::STACK)
    }

    pub(super) fn address_of(&mut self, register: usize) -> Node {
        let base = self.base();
        self.with(Opcode::Iadd, base, slot(register) as u64)
    }

    /// Loads a value that is known to be of `kind`.
    pub(super) fn load_kind(&mut self, address: Node, offset: i32, kind: Kind) -> Val {
        let load = |this: &mut Self, ty, part| this.load_as(Opcode::Load, ty, address, offset + part, memory::VOLATILE);
        match kind {
            Kind::Any => Val::Boxed { tag: load(self, I32, 0), head: load(self, I64, 0), payload: load(self, I64, 8) },
            Kind::Number => Val::Number(load(self, F64, 8)),
            Kind::Whole(range) if range.only().is_some() => self.whole(range.0),
            Kind::Whole(range) => {
                let number = load(self, F64, 8);
                Val::Whole(self.unary(Opcode::FcvtToSintSat, I64, number), range)
            }
            Kind::Boolean => {
                let tag = load(self, I32, 0);
                Val::Boolean(self.is(tag, tag::TRUE.into()))
            }
            Kind::Vector => {
                let (head, payload) = (load(self, I64, 0), load(self, I64, 8));
                Val::Vector(self.vector_from(head, payload))
            }
            Kind::Tagged(tag @ ..=tag::TRUE) => Val::Tagged(tag, self.word(0)),
            Kind::Tagged(tag) => Val::Tagged(tag, load(self, I64, 8)),
        }
    }

    pub(super) fn load_any(&mut self, address: Node, offset: i32) -> Val {
        self.load_kind(address, offset, Kind::Any)
    }

    /// Loads a value from the heap, unless it is known already.
    pub(super) fn load_value(&mut self, address: Node, offset: i32, kind: Memory) -> Val {
        if let Some(&(_, value)) = self.state.slots.get(&(address, offset)) {
            return value;
        }
        let value = self.load_any(address, offset);
        self.remember(address, offset, kind, value);
        value
    }

    pub(super) fn remember(&mut self, address: Node, offset: i32, kind: Memory, value: Val) {
        if self.forks == 0 {
            self.state.slots.insert((address, offset), (kind, value));
        }
    }

    /// The head and the payload of a value that is not virtual.
    pub(super) fn words(&mut self, value: Val) -> [Node; 2] {
        match value {
            Val::Boxed { head, payload, .. } => [head, payload],
            Val::Number(_) | Val::Whole(..) => {
                let number = self.number(value);
                [self.word(tag::NUMBER.into()), self.unary(Opcode::Bitcast, I64, number)]
            }
            Val::Boolean(condition) => {
                let bit = self.unary(Opcode::Uextend, I64, condition);
                [self.with(Opcode::Iadd, bit, tag::FALSE.into()), self.word(0)]
            }
            Val::Vector(vector) => self.vector_words(vector),
            Val::Tagged(tag, payload) => [self.word(tag.into()), payload],
            Val::Virtual(..) => unreachable!("a virtual object is allocated before its words are needed"),
        }
    }

    /// Stores a value that is not virtual over `old`, if that is known.
    pub(super) fn store_value(&mut self, address: Node, offset: i32, value: Val, old: Option<Val>) {
        if let Val::Vector(vector) = value {
            let tagged = self.tagged_vector(vector);
            return self.store(address, offset, tagged);
        }
        let [head, mut payload] = self.words(value);
        if value.is_number() {
            payload = self.number(value);
        }
        if value.tag().is_none_or(|tag| old.and_then(Val::tag) != Some(tag)) {
            self.store(address, offset, head);
        }
        self.store(address, offset + 8, payload);
    }

    /// The value in a register of the whole unit.
    pub(super) fn read_at(&mut self, index: usize) -> Val {
        match self.state.register(index) {
            Register::Held(value, _) => value,
            // Only hand-made bytecode reads a register that it has not written.
            Register::Dead => self.nil(),
            Register::Stored(kind) => {
                let base = self.base();
                if self.is_captured(index) {
                    return self.load_value(base, slot(index), memory::VARIABLE | memory::STACK);
                }
                let value = self.load_kind(base, slot(index), kind);
                self.state.set(index, Register::Held(value, true));
                value
            }
        }
    }

    pub(super) fn write_at(&mut self, index: usize, value: Val) {
        self.slots_needed = self.slots_needed.max(index + 1);
        if !self.is_captured(index) {
            return self.state.set(index, Register::Held(value, false));
        }
        let (value, base) = (self.allocate(value), self.base());
        self.store_value(base, slot(index), value, None);
        self.clobber(memory::VARIABLE);
        self.remember(base, slot(index), memory::VARIABLE | memory::STACK, value);
        self.state.set(index, Register::Stored(Kind::Any));
    }

    /// The index in the whole unit of one of the current function's registers.
    pub(super) fn index(&self, register: u32) -> usize {
        self.scope().base + register as usize
    }

    pub(super) fn read(&mut self, register: u32) -> Val {
        self.read_at(self.index(register))
    }

    pub(super) fn write(&mut self, register: u32, value: Val) {
        self.write_at(self.index(register), value);
    }

    pub(super) fn source(&mut self, operand: u32) -> Val {
        match Source::decode(operand) {
            Source::Register(register) => self.read(register.into()),
            Source::Constant(index) => self.literal(self.scope().function.constants[index as usize]),
        }
    }

    /// Makes sure that a register's slot is up to date.
    pub(super) fn save(&mut self, index: usize) {
        if let Register::Held(value, false) = self.state.register(index) {
            let (value, base) = (self.allocate(value), self.base());
            self.store_value(base, slot(index), value, None);
            self.state.set(index, Register::Held(value, true));
        }
    }

    /// Saves the unit's registers from `first` up.
    pub(super) fn save_from(&mut self, first: usize) {
        (first..self.state.registers.len()).for_each(|index| self.save(index));
    }

    /// The values in `count` of the unit's registers, none of them virtual.
    pub(super) fn real_values(&mut self, first: usize, count: usize) -> Vec<Val> {
        let real = |index| {
            let value = self.read_at(index);
            self.allocate(value)
        };
        (first..first + count).map(real).collect()
    }

    pub(super) fn tag_of(&mut self, value: Val) -> Node {
        match (value, value.tag()) {
            (_, Some(tag)) => self.constant(I32, tag.into()),
            (Val::Boxed { tag, .. }, _) => tag,
            _ => {
                let head = self.words(value)[0];
                self.unary(Opcode::Ireduce, I32, head)
            }
        }
    }

    pub(super) fn has_tag(&mut self, value: Val, wanted: u32) -> Node {
        let tag = self.tag_of(value);
        self.is(tag, wanted.into())
    }

    pub(super) fn is_truthy(&mut self, value: Val) -> Node {
        if let Val::Boolean(condition) = value {
            return condition;
        }
        let tag = self.tag_of(value);
        self.compare_with(IntCC::UnsignedGreaterThan, tag, tag::FALSE.into())
    }

    /// Guards a value's tag, and returns it in the representation for that tag. An object stays virtual.
    pub(super) fn expect(&mut self, value: Val, wanted: u32) -> Val {
        if value.tag() == Some(wanted) {
            return value;
        }
        let matches = self.has_tag(value, wanted);
        self.guard(matches, true);
        // If the value is known to be something else, the guard always fails, and what follows only has to be typed.
        let [head, payload] =
            if let Val::Boxed { head, payload, .. } = value { [head, payload] } else { [self.word(0); 2] };
        let refined = match wanted {
            tag::NUMBER => Val::Number(self.unary(Opcode::Bitcast, F64, payload)),
            tag::VECTOR => Val::Vector(self.vector_from(head, payload)),
            _ => Val::Tagged(wanted, payload),
        };
        if self.forks == 0 && value.kind() == Kind::Any {
            self.state.replace(value, refined);
        }
        refined
    }

    /// The payload of an integer or an object with this tag.
    pub(super) fn payload(&mut self, value: Val, wanted: u32) -> Node {
        let value = self.expect(value, wanted);
        let value = self.allocate(value);
        self.words(value)[1]
    }

    /// The address of a string of either length.
    pub(super) fn string(&mut self, value: Val) -> Node {
        let tag = self.tag_of(value);
        let either = self.with(Opcode::Bor, tag, 1);
        let is_string = self.is(either, tag::LONG_STRING.into());
        self.guard(is_string, true);
        let value = self.allocate(value);
        self.words(value)[1]
    }

    pub(super) fn number(&mut self, value: Val) -> Node {
        match self.expect(value, tag::NUMBER) {
            Val::Whole(whole, _) => self.unary(Opcode::FcvtFromSint, F64, whole),
            Val::Number(number) => number,
            _ => unreachable!("a number has one of two representations"),
        }
    }

    /// A number as an integer. Unless it is known to be whole, this guards that it is, and fits 32 bits.
    pub(super) fn integral(&mut self, value: Val) -> (Node, Range) {
        let value = self.expect(value, tag::NUMBER);
        if let Val::Whole(whole, range) = value {
            return (whole, range);
        }
        let number = self.number(value);
        let narrow = self.unary(Opcode::FcvtToSintSat, I32, number);
        let whole = self.unary(Opcode::Sextend, I64, narrow);
        // Going by bits turns away `-0` as well.
        let back = self.unary(Opcode::FcvtFromSint, F64, whole);
        let [before, after] = [number, back].map(|number| self.unary(Opcode::Bitcast, I64, number));
        self.guard_compare(IntCC::Equal, before, after);
        if self.forks == 0 {
            self.state.replace(value, Val::Whole(whole, Range::I32));
            // The double is still to hand for anything that wants it.
            self.assume(crate::ir::Op::Unary(Opcode::FcvtFromSint), whole, number);
        }
        (whole, Range::I32)
    }

    /// Guards that a whole number is in `wanted`.
    pub(super) fn within(&mut self, (whole, range): (Node, Range), wanted: Range) -> Node {
        if wanted.contains(range) {
            return whole;
        }
        let offset = self.with(Opcode::Isub, whole, wanted.0 as u64);
        let fits = self.compare_with(IntCC::UnsignedLessThanOrEqual, offset, (wanted.1 - wanted.0) as u64);
        self.guard(fits, true);
        whole
    }

    /// The machine values of `value` as `kind`, which covers it.
    pub(super) fn parts(&mut self, value: Val, kind: Kind) -> Vec<Node> {
        match (kind, self.allocate(value)) {
            (Kind::Any, value) => self.words(value).to_vec(),
            (Kind::Number, value) => vec![self.number(value)],
            (Kind::Vector, Val::Vector(vector)) => vec![vector],
            // The rest of the mismatches are wrong guesses about a loop, whose graph is about to be thrown away.
            (Kind::Vector, _) => vec![self.constant_vector([0; 3])],
            (_, Val::Whole(node, _) | Val::Boolean(node) | Val::Tagged(_, node)) => vec![node],

            _ => kind.types().iter().map(|&ty| self.constant(ty, 0)).collect(),
        }
    }

    pub(super) fn assemble(&mut self, kind: Kind, parts: &[Node]) -> Val {
        match kind {
            Kind::Any => self.boxed(parts[0], parts[1]),
            Kind::Number => Val::Number(parts[0]),
            Kind::Whole(range) if range.only().is_some() => self.whole(range.0),
            Kind::Whole(range) => Val::Whole(parts[0], range),
            Kind::Boolean => Val::Boolean(parts[0]),
            Kind::Vector => Val::Vector(parts[0]),
            Kind::Tagged(tag) => Val::Tagged(tag, parts[0]),
        }
    }
}
