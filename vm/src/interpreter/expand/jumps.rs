//! Expands jumps and loops.

use luwu_bytecode::{Instruction, Op, Source};

use super::{Expander, Operands, register};
use crate::interpreter::Handler;
use crate::interpreter::branches::{self, Branch};
use crate::interpreter::code::Label;
use crate::interpreter::loops::{self, Loop};
use crate::interpreter::operands::{Inline, with_modes};
use crate::thread::Register;
use crate::value::tag;

impl Expander<'_> {
    pub(super) fn jump(&mut self, instruction: Instruction, position: usize) {
        let sense = matches!(instruction.op, Op::JumpIf | Op::JumpIfEq | Op::JumpIfLt | Op::JumpIfLe);
        match (sense, instruction.c as usize <= position) {
            (true, true) => self.branch::<true, true>(instruction),
            (true, false) => self.branch::<true, false>(instruction),
            (false, true) => self.branch::<false, true>(instruction),
            (false, false) => self.branch::<false, false>(instruction),
        }
    }

    fn emit_branch<K>(&mut self, handler: Handler, [left, right]: [Register; 2], constant: K, target: u32) {
        self.out.emit_jump(handler, Branch { distance: 0, left, right, constant }, Label(target as usize));
    }

    fn branch<const SENSE: bool, const BACK: bool>(&mut self, Instruction { op, a, b, c }: Instruction) {
        match op {
            Op::Jump => self.emit_branch(branches::jump::<BACK>, [Register(0); 2], (), c),
            Op::JumpIf | Op::JumpUnless => self.emit_branch(branches::test::<SENSE, BACK>, [register(a); 2], (), c),
            Op::JumpIfEq | Op::JumpUnlessEq => self.equality::<SENSE, BACK>(a, b, c),
            Op::JumpIfLt | Op::JumpUnlessLt => self.order::<false, SENSE, BACK>([a, b], c),
            _ => self.order::<true, SENSE, BACK>([a, b], c),
        }
    }

    fn equality<const SENSE: bool, const BACK: bool>(&mut self, left: u32, right: u32, target: u32) {
        let constant = match Source::decode(right) {
            Source::Constant(index) => Some(self.constant(index)),
            Source::Register(_) => None,
        };
        let alone = [register(left); 2];
        match constant.map(|constant| (constant.tag(), constant)) {
            Some((tag @ (tag::NIL | tag::FALSE | tag::TRUE), _)) => {
                self.emit_branch(branches::has_tag::<SENSE, BACK>, [register(left), Register(tag as u16)], (), target);
            }
            Some((tag::NUMBER, constant)) => {
                self.emit_branch(branches::is_number::<SENSE, BACK>, alone, f64::new(constant), target)
            }
            Some((tag::INTEGER | tag::SHORT_STRING, constant)) => {
                self.emit_branch(branches::is_constant::<SENSE, BACK>, alone, constant, target)
            }
            _ => {
                let registers = self.operands([left, right], |_, _| false).registers;
                self.emit_branch(branches::equal::<SENSE, BACK>, registers, (), target);
            }
        }
    }

    fn order<const OR_EQUAL: bool, const SENSE: bool, const BACK: bool>(&mut self, sources: [u32; 2], target: u32) {
        let Operands { modes, registers: [left, right], constant } = self.numeric_operands(sources);
        with_modes!(modes.into(), |LEFT, RIGHT, K| {
            let branch = Branch { distance: 0, left, right, constant: <K as Inline>::new(constant) };
            self.out.emit_jump(branches::less::<OR_EQUAL, SENSE, BACK, LEFT, RIGHT, K>, branch, Label(target as usize));
        });
    }

    pub(super) fn loop_control(&mut self, Instruction { op, a, b, c }: Instruction) {
        let has_counter = matches!(self.loop_ends.get(c as usize), Some(Some(_)));
        let mut emit = |handler: Handler| {
            self.out.emit_jump(
                handler,
                Loop { distance: 0, control: register(a), variables: b as u16 },
                Label(c as usize),
            );
        };
        match (op, b) {
            (Op::ForPrepare, 1) => emit(loops::for_prepare::<true>),
            (Op::ForPrepare, _) => emit(loops::for_prepare::<false>),
            (Op::ForLoop, 1) if has_counter => emit(loops::for_loop::<true, true>),
            (Op::ForLoop, 1) => emit(loops::for_loop::<true, false>),
            (Op::ForLoop, _) => emit(loops::for_loop::<false, false>),
            (Op::IteratePrepare, _) => emit(loops::iterate_prepare),
            _ => {
                emit(if b <= 2 { loops::iterate } else { loops::iterate_anything });
                emit(loops::iterate_result);
            }
        }
    }
}
