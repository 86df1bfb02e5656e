//! Vectors, each in one SIMD register. The lanes are laid out as a value's words are, with anything for the tag.

use cranelift_codegen::ir::Opcode;
use cranelift_codegen::ir::types::{F32, F32X4, F64, I32, I32X4, I64, I64X2};
use luwu_bytecode::Op as Operation;
use luwu_vm::tier::tag;

use super::Builder;
use super::state::Val;
use crate::ir::{Instruction, Node, Op};

impl Builder<'_> {
    pub(super) fn constant_vector(&mut self, components: [u32; 3]) -> Node {
        self.add_node(Instruction { op: Op::Vector(components), ty: F32X4, arguments: Default::default() })
    }

    /// The vector in a value's words.
    pub(super) fn vector_from(&mut self, head: Node, payload: Node) -> Node {
        if let (Some(head), Some(payload)) = (self.bits_of(head), self.bits_of(payload)) {
            return self.constant_vector([head >> 32, payload, payload >> 32].map(|bits| bits as u32));
        }
        // As a float the tag is a denormal, which some processors are very slow with.
        let head = self.with(Opcode::Bxor, head, tag::VECTOR.into());
        let half = self.unary(Opcode::ScalarToVector, I64X2, head);
        let whole = self.reuse(Op::Insert(1), I64X2, &[half, payload]);
        self.unary(Opcode::Bitcast, F32X4, whole)
    }

    /// A vector with its tag, as the sixteen bytes of a value.
    pub(super) fn tagged_vector(&mut self, vector: Node) -> Node {
        let (lanes, tag) = (self.unary(Opcode::Bitcast, I32X4, vector), self.constant(I32, tag::VECTOR.into()));
        let tagged = self.reuse(Op::Insert(0), I32X4, &[lanes, tag]);
        self.unary(Opcode::Bitcast, I64X2, tagged)
    }

    pub(super) fn vector_words(&mut self, vector: Node) -> [Node; 2] {
        let tagged = self.tagged_vector(vector);
        [0, 1].map(|lane| self.reuse(Op::Extract(lane), I64, &[tagged]))
    }

    pub(super) fn vector(&mut self, value: Val) -> Node {
        let Val::Vector(vector) = self.expect(value, tag::VECTOR) else {
            unreachable!("a vector has one representation")
        };
        vector
    }

    fn lane(&mut self, vector: Node, axis: u8) -> Node {
        match self.graph[vector].op {
            Op::Insert(lane) if lane == axis + 1 => self.graph[vector].arguments[1],
            Op::Insert(_) => self.lane(self.graph[vector].arguments[0], axis),
            Op::Unary(Opcode::Splat) => self.graph[vector].arguments[0],
            Op::Vector(components) => self.constant(F32, components[usize::from(axis)].into()),
            _ => self.reuse(Op::Extract(axis + 1), F32, &[vector]),
        }
    }

    pub(super) fn component(&mut self, value: Val, axis: u8) -> Val {
        let vector = self.vector(value);
        let component = self.lane(vector, axis);
        Val::Number(self.unary(Opcode::Fpromote, F64, component))
    }

    fn single(&mut self, value: Val) -> Node {
        let number = self.number(value);
        self.demote(number)
    }

    fn splat(&mut self, single: Node) -> Node {
        match self.bits_of(single) {
            Some(bits) => self.constant_vector([bits as u32; 3]),
            None => self.unary(Opcode::Splat, F32X4, single),
        }
    }

    pub(super) fn vector_arithmetic(&mut self, op: Operation, operands: [Val; 2]) -> Option<Val> {
        let is_vector = [0, 1].map(|index| self.site().has_only(index, tag::VECTOR));
        let scales = matches!(op, Operation::Mul | Operation::Div)
            && (0..2).all(|index| is_vector[index] || self.is_numeric(operands[index], index));
        (scales || matches!(op, Operation::Add | Operation::Sub) && is_vector == [true; 2]).then_some(())?;
        let [left, right] = [0, 1].map(|index| {
            if is_vector[index] {
                return self.vector(operands[index]);
            }
            let single = self.single(operands[index]);
            self.splat(single)
        });
        Some(Val::Vector(self.float_arithmetic(op, left, right)))
    }

    fn dot(&mut self, a: Node, b: Node) -> Node {
        let products = self.binary(Opcode::Fmul, a, b);
        let [x, y, z] = [0, 1, 2].map(|axis| self.lane(products, axis));
        let partial = self.binary(Opcode::Fadd, x, y);
        self.binary(Opcode::Fadd, partial, z)
    }

    fn cross_product(&mut self, a: Node, b: Node) -> Node {
        let [plus, minus] = [[[0, 2, 3, 1], [0, 3, 1, 2]], [[0, 3, 1, 2], [0, 2, 3, 1]]].map(|[first, second]| {
            let (a, b) = (self.reuse(Op::Shuffle(first), F32X4, &[a]), self.reuse(Op::Shuffle(second), F32X4, &[b]));
            self.binary(Opcode::Fmul, a, b)
        });
        self.binary(Opcode::Fsub, plus, minus)
    }

    fn create_vector(&mut self, components: [Val; 3]) -> Node {
        let [x, y, z] = components.map(|component| self.single(component));
        if let [Some(x), Some(y), Some(z)] = [x, y, z].map(|single| self.bits_of(single)) {
            return self.constant_vector([x as u32, y as u32, z as u32]);
        }
        let with_x = self.splat(x);
        let with_y = self.reuse(Op::Insert(2), F32X4, &[with_x, y]);
        self.reuse(Op::Insert(3), F32X4, &[with_y, z])
    }

    pub(super) fn vector_function(&mut self, name: &str, arguments: &[Val]) -> Option<Val> {
        let scalar = match (name, arguments) {
            ("create", &[x, y, z]) => return Some(Val::Vector(self.create_vector([x, y, z]))),
            ("abs" | "floor" | "ceil", &[vector]) => {
                let opcode = if name == "abs" {
                    Opcode::Fabs
                } else if name == "floor" {
                    Opcode::Floor
                } else {
                    Opcode::Ceil
                };
                let vector = self.vector(vector);
                return Some(Val::Vector(self.map(opcode, vector)));
            }
            ("dot" | "cross", &[a, b]) => {
                let (a, b) = (self.vector(a), self.vector(b));
                if name == "cross" {
                    return Some(Val::Vector(self.cross_product(a, b)));
                }
                self.dot(a, b)
            }
            ("magnitude" | "normalize", &[vector]) => {
                let vector = self.vector(vector);
                let square = self.dot(vector, vector);
                let magnitude = self.map(Opcode::Sqrt, square);
                if name == "normalize" {
                    let one = self.constant(F32, 1f32.to_bits().into());
                    let scale = self.binary(Opcode::Fdiv, one, magnitude);
                    let scale = self.splat(scale);
                    return Some(Val::Vector(self.binary(Opcode::Fmul, vector, scale)));
                }
                magnitude
            }
            _ => return None,
        };
        Some(Val::Number(self.unary(Opcode::Fpromote, F64, scalar)))
    }
}
