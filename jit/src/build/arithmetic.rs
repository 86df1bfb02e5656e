//! Arithmetic, logic and comparison.
//!
//! A number is kept as an integer while its range shows that doubles would give the same results, with no `-0`.

use cranelift_codegen::ir::Opcode;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I8, I64};
use luwu_bytecode::{Instruction, Op, Source};
use luwu_vm::Metamethod;
use luwu_vm::tier::{Seen, helpers, tag};

use super::Builder;
use super::state::{Kind, Range, Val};
use crate::ir::{self, Node};

pub extern "C" fn power(base: f64, exponent: f64) -> f64 {
    base.powf(exponent)
}

impl Builder<'_> {
    /// Calls a function of numbers that has no effect.
    pub(super) fn call_pure(&mut self, function: usize, arguments: &[Node]) -> Node {
        let all = [&[self.word(function as u64)], arguments].concat();
        self.append(ir::Op::Call, F64, &all)
    }

    /// Whether operand `index` is a number, or has always been.
    pub(super) fn is_numeric(&self, value: Val, index: usize) -> bool {
        value.is_number() || value.kind() == Kind::Any && self.site().has_only(index, tag::NUMBER)
    }

    /// Both operands as integers, if they are, or if one is and `is_worthwhile` says to check the other.
    fn whole_operands(&mut self, operands: [Val; 2], is_worthwhile: bool) -> Option<[(Node, Range); 2]> {
        let site = self.site();
        let is_whole = |index: usize| matches!(operands[index], Val::Whole(..));
        let may_be = |index: usize| {
            is_whole(index) || is_worthwhile && site.strikes() == 0 && !site.has_seen(Seen::fraction(index))
        };
        (may_be(0) && may_be(1) && (is_whole(0) || is_whole(1))).then(|| operands.map(|operand| self.integral(operand)))
    }

    fn is_varying_whole(&self, value: Val) -> bool {
        matches!(value, Val::Whole(..)) && !self.is_constant(value)
    }

    pub(super) fn arithmetic(&mut self, op: Op, b: u32, c: u32) -> Option<Val> {
        let operands = [self.source(b), self.source(c)];
        if !(self.is_numeric(operands[0], 0) && self.is_numeric(operands[1], 1)) {
            return self.vector_arithmetic(op, operands);
        }
        let is_worthwhile = match op {
            Op::Add | Op::Sub => operands.iter().any(|&operand| self.is_varying_whole(operand)),
            _ => op == Op::Mod,
        };
        if let Some([left, right]) = self.whole_operands(operands, is_worthwhile)
            && let Some(result) = self.whole_arithmetic(op, left, right)
        {
            return Some(result);
        }
        let [left, right] = [b, c].map(|operand| {
            let value = self.source(operand);
            self.number(value)
        });
        let exponent =
            matches!(Source::decode(c), Source::Constant(_)).then(|| self.bits_of(right).map(f64::from_bits)).flatten();
        Some(Val::Number(match (op, exponent) {
            (Op::Pow, Some(2.0)) => self.binary(Opcode::Fmul, left, left),
            (Op::Pow, Some(3.0)) => {
                let square = self.binary(Opcode::Fmul, left, left);
                self.binary(Opcode::Fmul, square, left)
            }
            (Op::Pow, Some(0.5)) => self.map(Opcode::Sqrt, left),
            (Op::Pow, _) => self.call_pure(power as *const () as usize, &[left, right]),
            (Op::Mod, _) => {
                let quotient = self.float_arithmetic(Op::FloorDiv, left, right);
                let multiple = self.binary(Opcode::Fmul, quotient, right);
                self.binary(Opcode::Fsub, left, multiple)
            }
            _ => self.float_arithmetic(op, left, right),
        }))
    }

    pub(super) fn float_arithmetic(&mut self, op: Op, left: Node, right: Node) -> Node {
        // Dividing by a power of two is the same as multiplying by its reciprocal.
        let is_power_of_two =
            |divisor: &f64| divisor.is_normal() && divisor.recip().is_normal() && divisor.to_bits() << 12 == 0;
        match (
            op,
            self.bits_of(right).filter(|_| self.graph[right].ty == F64).map(f64::from_bits).filter(is_power_of_two),
        ) {
            (Op::Add, _) => self.binary(Opcode::Fadd, left, right),
            (Op::Sub, _) => self.binary(Opcode::Fsub, left, right),
            (Op::Mul, _) => self.binary(Opcode::Fmul, left, right),
            (Op::Div, Some(divisor)) => self.with(Opcode::Fmul, left, divisor.recip().to_bits()),
            (Op::Div, None) => self.binary(Opcode::Fdiv, left, right),
            _ => {
                let quotient = self.float_arithmetic(Op::Div, left, right);
                self.map(Opcode::Floor, quotient)
            }
        }
    }

    pub(super) fn whole_arithmetic(
        &mut self,
        op: Op,
        (left, a): (Node, Range),
        (right, b): (Node, Range),
    ) -> Option<Val> {
        let [a0, a1, b0, b1] = [a.0, a.1, b.0, b.1].map(i128::from);
        let shift = b.only().filter(|&divisor| divisor > 0 && divisor.count_ones() == 1).map(i64::trailing_zeros);
        let (node, range) = match (op, shift) {
            (Op::Add, _) => {
                Range::covering(&[a0 + b0, a1 + b1]).map(|range| (self.binary(Opcode::Iadd, left, right), range))?
            }
            (Op::Sub, _) => {
                Range::covering(&[a0 - b1, a1 - b0]).map(|range| (self.binary(Opcode::Isub, left, right), range))?
            }
            // Zero times a negative number is `-0`.
            (Op::Mul, _) if a0 > 0 || b0 > 0 => {
                let is_safe = (a0 >= 0 || b0 > 0) && (b0 >= 0 || a0 > 0);
                Range::covering(&[a0 * b0, a0 * b1, a1 * b0, a1 * b1])
                    .filter(|_| is_safe)
                    .map(|range| (self.binary(Opcode::Imul, left, right), range))?
            }
            (Op::Mul, _) if a0 >= 0 && b0 >= 0 => {
                Range::covering(&[0, a1 * b1]).map(|range| (self.binary(Opcode::Imul, left, right), range))?
            }
            (Op::Mod, Some(_)) => (self.with(Opcode::Band, left, b.0 as u64 - 1), Range(0, b.0 - 1)),
            (Op::Mod, None) if b.1 > 0 && (b.0 > 0 || self.site().strikes() == 0) => {
                self.within((right, b), Range(1, b.1));
                (self.remainder(left, a, right, b), Range(0, b.1 - 1))
            }
            (Op::FloorDiv, Some(shift)) => {
                (self.with(Opcode::Sshr, left, shift.into()), Range(a.0 >> shift, a.1 >> shift))
            }
            _ => return None,
        };
        Some(self.whole_within(node, range))
    }

    /// The remainder of a floored division by a positive divisor.
    fn remainder(&mut self, dividend: Node, range: Range, divisor: Node, divisors: Range) -> Node {
        if let Some(constant) =
            divisors.only().filter(|_| Range::U32.contains(range) && Range::U32.contains(divisors) && divisors.0 > 1)
        {
            // The high word of the product with the rounded-up reciprocal is the quotient, for any 32-bit dividend.
            let quotient = self.with(Opcode::Umulhi, dividend, u64::MAX / constant as u64 + 1);
            let multiple = self.binary(Opcode::Imul, quotient, divisor);
            return self.binary(Opcode::Isub, dividend, multiple);
        }
        if range.0 >= 0 {
            return self.binary(Opcode::Urem, dividend, divisor);
        }
        let truncated = self.binary(Opcode::Srem, dividend, divisor);
        let sign = self.with(Opcode::Sshr, truncated, 63);
        let correction = self.binary(Opcode::Band, sign, divisor);
        self.binary(Opcode::Iadd, truncated, correction)
    }

    pub(super) fn negate(&mut self, register: u32) -> Option<Val> {
        let value = self.read(register);
        if self.site().has_only(0, tag::VECTOR) {
            let vector = self.vector(value);
            return Some(Val::Vector(self.map(Opcode::Fneg, vector)));
        }
        let number = self.is_numeric(value, 0).then(|| self.number(value))?;
        Some(Val::Number(self.map(Opcode::Fneg, number)))
    }

    pub(super) fn logic(&mut self, op: Op, b: u32, c: u32) -> Val {
        let left = self.read(b);
        let is_truthy = self.is_truthy(left);
        if op == Op::Not {
            return Val::Boolean(self.is(is_truthy, 0));
        }
        // An operand that has always decided the result is checked, so that the result keeps its type.
        let usual = self.site().usual_truth(0).filter(|_| self.site().strikes() == 0);
        if let Some(truth) = self.truth_of(is_truthy).or(usual) {
            self.guard(is_truthy, truth);
            return if truth == (op == Op::Or) { left } else { self.source(c) };
        }
        let right = self.source(c);
        let right = self.allocate(right);
        let kind = left.kind().join(right.kind());
        let [left, right] = [left, right].map(|value| self.parts(value, kind));
        let (yes, no) = if op == Op::Or { (left, right) } else { (right, left) };
        let parts: Vec<Node> = yes.into_iter().zip(no).map(|(yes, no)| self.select(is_truthy, yes, no)).collect();
        self.assemble(kind, &parts)
    }

    /// Translates a conditional jump.
    pub(super) fn test(&mut self, Instruction { op, a, b, c }: Instruction) -> Option<()> {
        let left = self.source(a);
        let condition = match op {
            Op::JumpIf | Op::JumpUnless => self.is_truthy(left),
            Op::JumpIfEq | Op::JumpUnlessEq => self.equal(a, b)?,
            _ => {
                let right = self.source(b);
                self.order([left, right], matches!(op, Op::JumpIfLe | Op::JumpUnlessLe))?
            }
        };
        let (target, next) = (c as usize, self.scope().pc + 1);
        let jumps_if_true = matches!(op, Op::JumpIf | Op::JumpIfEq | Op::JumpIfLt | Op::JumpIfLe);
        let (yes, no) = if jumps_if_true { (target, next) } else { (next, target) };
        self.branch(condition, yes, no, |_| {});
        Some(())
    }

    fn compare_numbers(&mut self, operands: [Val; 2], whole: IntCC, float: FloatCC) -> Node {
        if let Some([left, right]) = self.whole_operands(operands, false) {
            return self.compare(whole, left.0, right.0);
        }
        let [left, right] = operands.map(|operand| self.number(operand));
        self.compare_floats(float, left, right)
    }

    fn order(&mut self, operands: [Val; 2], or_equal: bool) -> Option<Node> {
        let (whole, float) = if or_equal {
            (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual)
        } else {
            (IntCC::SignedLessThan, FloatCC::LessThan)
        };
        if self.is_numeric(operands[0], 0) && self.is_numeric(operands[1], 1) {
            return Some(self.compare_numbers(operands, whole, float));
        }
        (self.site().has_only_strings(0) && self.site().has_only_strings(1)).then_some(())?;
        operands.iter().all(|operand| !matches!(operand, Val::Virtual(..))).then_some(())?;
        let strings = operands.map(|operand| self.string(operand));
        let ordering = if self.site().has_seen(Seen::VIEWS) {
            self.helper(helpers::compare_strings(), &strings)
        } else {
            self.order_inline_strings(strings)
        };
        Some(self.compare_with(whole, ordering, 0))
    }

    /// A number with the sign of the order of two inline strings. Most differ at once, or are the same.
    fn order_inline_strings(&mut self, strings: [Node; 2]) -> Node {
        let zero = self.word(0);
        let [left, right] = strings.map(|string| self.load_byte_of(string, zero));
        let (difference, is_same) =
            (self.binary(Opcode::Isub, left, right), self.compare(IntCC::Equal, strings[0], strings[1]));
        let (done, decided, is_tied) = (self.fork(&[I64]), self.label(&[]), self.is(difference, 0));
        self.divert(is_tied, false, decided);
        self.divert(is_same, true, decided);
        let ordering = self.helper(helpers::compare_strings(), &strings);
        self.jump(done, &[ordering]);
        self.bind(decided);
        self.join(done, &[difference])[0]
    }

    fn equal(&mut self, a: u32, b: u32) -> Option<Node> {
        let (site, operands) = (self.site(), [self.source(a), self.source(b)]);
        if self.is_numeric(operands[0], 0) && self.is_numeric(operands[1], 1) && site.strikes() == 0 {
            return Some(self.compare_numbers(operands, IntCC::Equal, FloatCC::Equal));
        }
        let tags = operands.map(|operand| self.tag_of(operand));
        let same_tag = self.compare(IntCC::Equal, tags[0], tags[1]);
        let known = operands.iter().find_map(|operand| operand.tag());
        if self.bits_of(same_tag) == Some(0)
            || known == Some(tag::NIL)
            || operands.iter().any(|operand| operand.kind() == Kind::Boolean)
        {
            return Some(same_tag);
        }

        let words = [a, b].map(|operand| {
            let value = self.source(operand);
            let value = self.allocate(value);
            self.words(value)
        });
        let same_payload = self.compare(IntCC::Equal, words[0][1], words[1][1]);
        if matches!(known, Some(tag::SHORT_STRING | tag::INTEGER | tag::CLOSURE | tag::NATIVE)) {
            return Some(if self.bits_of(same_tag).is_some() {
                same_payload
            } else {
                self.both(same_tag, same_payload)
            });
        }

        const BY_WORDS: u64 = 0b1111
            | 1 << tag::INTEGER
            | 1 << tag::SHORT_STRING
            | 1 << tag::CLOSURE
            | 1 << tag::NATIVE
            | 1 << tag::THREAD
            | 1 << tag::BUFFER;
        let (done, differ, by_words) = (self.fork(&[I8]), self.label(&[]), self.label(&[]));
        let is_unusual = site.has_any(0, !(BY_WORDS | 1 << tag::TABLE | 1 << tag::NUMBER));
        self.divert(same_tag, false, differ);
        let in_full = if is_unusual { self.label(&[]) } else { self.cold_label() };
        if site.has_any(0, 1 << tag::TABLE) {
            let (is_table, next) = (self.is(tags[0], tag::TABLE.into()), self.label(&[]));
            self.divert(is_table, false, next);
            self.expect_free_of(words[0][1], &[Metamethod::Eq]);
            self.jump(by_words, &[]);
            self.bind(next);
        }
        if site.has_any(0, 1 << tag::NUMBER) {
            let (is_number, next) = (self.is(tags[0], tag::NUMBER.into()), self.label(&[]));
            self.divert(is_number, false, next);
            let [left, right] = words.map(|words| self.unary(Opcode::Bitcast, F64, words[1]));
            let is_equal = self.compare_floats(FloatCC::Equal, left, right);
            self.jump(done, &[is_equal]);
            self.bind(next);
        }
        let (simple, tag) = (self.word(BY_WORDS), self.unary(Opcode::Uextend, I64, tags[0]));
        let bits = self.binary(Opcode::Ushr, simple, tag);
        let needs_more = self.lacks(bits, 1);
        self.end(ir::End::Branch(needs_more, in_full, by_words));
        self.bind(in_full);
        let answer = self.helper(helpers::equal(), words.as_flattened());
        self.guard_nonzero(answer);
        let is_equal = self.is(answer, 2);
        self.jump(done, &[is_equal]);
        self.bind(by_words);
        self.jump(done, &[same_payload]);
        self.bind(differ);
        let no = self.constant(I8, 0);
        Some(self.join(done, &[no])[0])
    }

    fn both(&mut self, first: Node, second: Node) -> Node {
        self.binary(Opcode::Band, first, second)
    }
}
