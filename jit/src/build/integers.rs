//! `bit32` and `integer`, inline.

use cranelift_codegen::ir::Opcode;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I32, I64};
use luwu_vm::tier::tag;

use super::Builder;
use super::state::{Range, Val};
use crate::ir::Node;

/// The operations that the two libraries share: of any number of values, of one, and of one and a count.
const FOLDS: [(&str, Opcode); 4] =
    [("band", Opcode::Band), ("bor", Opcode::Bor), ("bxor", Opcode::Bxor), ("btest", Opcode::Band)];
const UNARY: [(&str, Opcode); 6] = [
    ("bnot", Opcode::Bnot),
    ("countlz", Opcode::Clz),
    ("countrz", Opcode::Ctz),
    ("byteswap", Opcode::Bswap),
    ("bswap", Opcode::Bswap),
    ("neg", Opcode::Ineg),
];
const SHIFTS: [(&str, Opcode); 5] = [
    ("lshift", Opcode::Ishl),
    ("rshift", Opcode::Ushr),
    ("arshift", Opcode::Sshr),
    ("lrotate", Opcode::Rotl),
    ("rrotate", Opcode::Rotr),
];

fn named<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
}

impl Builder<'_> {
    /// A shared operation, on bits that `operand` gets, with a count that `count` gets.
    fn bitwise(
        &mut self,
        name: &str,
        arguments: &[Val],
        operand: fn(&mut Self, Val) -> Node,
        count: fn(&mut Self, Val) -> Node,
    ) -> Option<Node> {
        match (arguments, named(&FOLDS, name), named(&UNARY, name), named(&SHIFTS, name)) {
            (&[first, ref rest @ ..], Some(opcode), ..) => {
                let first = operand(self, first);
                Some(rest.iter().fold(first, |result, &next| {
                    let next = operand(self, next);
                    self.binary(opcode, result, next)
                }))
            }
            (&[value], _, Some(opcode), _) => {
                let bits = operand(self, value);
                Some(self.map(opcode, bits))
            }
            (&[value, by], _, _, Some(opcode)) => {
                let (bits, by) = (operand(self, value), count(self, by));
                let ty = self.graph[bits].ty;
                if !matches!(opcode, Opcode::Rotl | Opcode::Rotr) {
                    let is_small = self.compare_with(IntCC::UnsignedLessThan, by, ty.bits().into());
                    self.guard(is_small, true);
                }
                let by = if ty == I32 { self.unary(Opcode::Ireduce, I32, by) } else { by };
                Some(self.binary(opcode, bits, by))
            }
            _ => None,
        }
    }

    /// A number's low 32 bits, as `bit32` and `buffer` take them.
    pub(super) fn bits(&mut self, value: Val) -> Node {
        let wide = match self.expect(value, tag::NUMBER) {
            Val::Whole(whole, _) => whole,
            number => {
                let number = self.number(number);
                let wide = self.unary(Opcode::FcvtToSintSat, I64, number);
                // Anything too large has no low bits, but has saturated to all ones.
                let is_saturated = self.is(wide, i64::MAX as u64);
                self.guard(is_saturated, false);
                wide
            }
        };
        self.unary(Opcode::Ireduce, I32, wide)
    }

    /// Where a field of `width` bits starts, once it is sure to fit.
    fn field_start(&mut self, start: Val, width: i64) -> Node {
        let start = self.integral(start);
        let start = self.within(start, Range(0, 32 - width));
        self.unary(Opcode::Ireduce, I32, start)
    }

    pub(super) fn bit32_function(&mut self, name: &str, arguments: &[Val]) -> Option<Val> {
        let constant =
            |index: usize| if let Val::Whole(_, range) = *arguments.get(index)? { range.only() } else { None };
        let mut highest = Range::U32.1;
        let bits = if name == "extract" {
            let width = if arguments.len() == 2 { 1 } else { constant(2).filter(|width| (1..=32).contains(width))? };
            let (bits, start) = (self.bits(*arguments.first()?), self.field_start(*arguments.get(1)?, width));
            let shifted = self.binary(Opcode::Ushr, bits, start);
            highest >>= 32 - width;
            self.with(Opcode::Band, shifted, highest as u64)
        } else if let ("replace", &[bits, field, start, ref width @ ..]) = (name, arguments) {
            let width = if width.is_empty() { 1 } else { constant(3).filter(|width| (1..=32).contains(width))? };
            let (bits, field, start) = (self.bits(bits), self.bits(field), self.field_start(start, width));
            let (ones, field) =
                (self.constant(I32, (highest >> (32 - width)) as u64), self.binary(Opcode::Ishl, field, start));
            let (mask, changes) = (self.binary(Opcode::Ishl, ones, start), self.binary(Opcode::Bxor, bits, field));
            let changes = self.binary(Opcode::Band, changes, mask);
            self.binary(Opcode::Bxor, bits, changes)
        } else {
            self.bitwise(name, arguments, Self::bits, |this, count| {
                let count = this.integral(count);
                this.within(count, Range::I32)
            })?
        };
        let upper = |value: &Val| {
            if let Val::Whole(_, range @ Range(0.., _)) = *value { range.1.min(highest) } else { highest }
        };
        highest = match name {
            "btest" => return Some(Val::Boolean(self.compare_with(IntCC::NotEqual, bits, 0))),
            "band" => arguments.iter().map(upper).min()?,
            "bor" | "bxor" => (arguments.iter().map(upper).max()? as u64 + 1).next_power_of_two() as i64 - 1,
            "rshift" => upper(&arguments[0]) >> constant(1).unwrap_or(0).clamp(0, 31),
            "lshift" => (upper(&arguments[0]) << constant(1).unwrap_or(31).clamp(0, 31)).min(highest),
            "countlz" | "countrz" => 32,
            _ => highest,
        };
        Some(Val::Whole(self.unary(Opcode::Uextend, I64, bits), Range(0, highest)))
    }

    /// One of the signed divisions, by a positive divisor.
    fn divide(&mut self, name: &str, dividend: Node, divisor: Node) -> Node {
        let zero = self.word(0);
        self.guard_compare(IntCC::SignedLessThan, zero, divisor);
        let (quotient, remainder) =
            (self.binary(Opcode::Sdiv, dividend, divisor), self.binary(Opcode::Srem, dividend, divisor));
        let sign = self.with(Opcode::Sshr, remainder, 63);
        let correction = self.binary(Opcode::Band, sign, divisor);
        match name {
            "div" => quotient,
            "rem" => remainder,
            "idiv" => self.binary(Opcode::Iadd, quotient, sign),
            _ => self.binary(Opcode::Iadd, remainder, correction),
        }
    }

    pub(super) fn integer_function(&mut self, name: &str, arguments: &[Val]) -> Option<Val> {
        const BINARY: [(&str, Opcode); 7] = [
            ("add", Opcode::Iadd),
            ("sub", Opcode::Isub),
            ("mul", Opcode::Imul),
            ("min", Opcode::Smin),
            ("max", Opcode::Smax),
            ("udiv", Opcode::Udiv),
            ("urem", Opcode::Urem),
        ];
        const ORDERS: [(&str, IntCC); 8] = [
            ("lt", IntCC::SignedLessThan),
            ("le", IntCC::SignedLessThanOrEqual),
            ("gt", IntCC::SignedGreaterThan),
            ("ge", IntCC::SignedGreaterThanOrEqual),
            ("ult", IntCC::UnsignedLessThan),
            ("ule", IntCC::UnsignedLessThanOrEqual),
            ("ugt", IntCC::UnsignedGreaterThan),
            ("uge", IntCC::UnsignedGreaterThanOrEqual),
        ];
        let integer: fn(&mut Self, Val) -> Node = |this, value| this.payload(value, tag::INTEGER);
        let result = match (name, arguments, named(&BINARY, name), named(&ORDERS, name)) {
            (_, &[a, b], Some(opcode), _) => {
                let (a, b) = (integer(self, a), integer(self, b));
                if matches!(opcode, Opcode::Udiv | Opcode::Urem) {
                    self.guard_nonzero(b);
                }
                self.binary(opcode, a, b)
            }
            (_, &[a, b], _, Some(order)) => {
                let (a, b) = (integer(self, a), integer(self, b));
                return Some(Val::Boolean(self.compare(order, a, b)));
            }
            ("div" | "rem" | "idiv" | "mod", &[a, b], ..) => {
                let (a, b) = (integer(self, a), integer(self, b));
                self.divide(name, a, b)
            }
            ("create", &[Val::Whole(whole, _)], ..) => whole,
            ("create", &[number], ..) => {
                let number = self.number(number);
                let whole = self.unary(Opcode::FcvtToSintSat, I64, number);
                let (back, is_saturated) =
                    (self.unary(Opcode::FcvtFromSint, F64, whole), self.is(whole, i64::MAX as u64));
                let is_exact = self.compare_floats(FloatCC::Equal, back, number);
                self.guard(is_exact, true);
                self.guard(is_saturated, false);
                whole
            }
            ("tonumber", &[value], ..) => {
                let value = integer(self, value);
                return Some(Val::Number(self.unary(Opcode::FcvtFromSint, F64, value)));
            }
            _ => self.bitwise(name, arguments, integer, integer)?,
        };
        Some(if name == "btest" {
            Val::Boolean(self.compare_with(IntCC::NotEqual, result, 0))
        } else {
            Val::Tagged(tag::INTEGER, result)
        })
    }
}
