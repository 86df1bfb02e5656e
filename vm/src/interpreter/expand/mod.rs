//! Expands a function's verified bytecode into handlers and their operands.
//!
//! Bytecode allows a constant almost anywhere. Where no handler takes one, it is first loaded into one of two scratch
//! registers above the function's own.

mod calls;
mod jumps;
mod probes;
mod tables;

use std::cell::Cell;
use std::collections::HashMap;

use luwu_bytecode::{Capture, Function, Instruction, Op, Source};

pub(super) use probes::with_probes;

use super::arithmetic::{self, Binary, Operation};
use super::chain::{Dispatch, Link};
use super::code::{Assembler, Code, Label};
use super::construct::{self, NewClosure};
use super::moves::{self, Load, Unary};
use super::operands::{ACCUMULATOR, CONSTANT, Inline, REGISTER, with_modes};
use super::windows::{self, Window};
use super::{Handler, Prologue, concat};
use crate::heap::Gc;
use crate::prototype::{Prototype, Unit};
use crate::thread::Register;
use crate::value::Slot;
use crate::{Result, Str, Value, Vm};

const SCRATCH_REGISTERS: usize = 2;
/// The most instructions between two polls in straight-line code.
const CHECKPOINT_INTERVAL: usize = 256;

/// The stack slots that a call of `function` uses.
pub(crate) fn frame_size(function: &Function) -> usize {
    usize::from(function.registers) + SCRATCH_REGISTERS
}

pub(crate) fn expand(vm: &Vm, unit: &Unit, function: &Function) -> Result<Code> {
    let mut expander = Expander::new(vm, unit, function);
    if vm.tier.is_counting() {
        expander.find_loops();
    }
    let is_select = |name| expander.name(name).bytes() == b"select";
    let windows = windows::find(function, &expander.is_target, is_select);
    expander.all(&windows)?;
    expander.out.finish()
}

struct Expander<'a> {
    vm: &'a Vm,
    unit: &'a Unit,
    function: &'a Function,
    is_target: Vec<bool>,
    /// If calls and loops are counted: the last instruction of the loop that starts at each.
    loop_ends: Vec<Option<usize>>,
    out: Assembler,
    /// The register whose value, if it is a number, the next instruction will have in the accumulator.
    accumulator: Option<Register>,
    children: HashMap<u32, Gc<Prototype>, foldhash::fast::FixedState>,
}

fn register(operand: u32) -> Register {
    Register::new(operand as usize)
}

/// One or two operands as a handler will get them.
struct Operands<const N: usize> {
    modes: [u8; N],
    registers: [Register; N],
    constant: Value<'static>,
}

impl<'a> Expander<'a> {
    fn new(vm: &'a Vm, unit: &'a Unit, function: &'a Function) -> Expander<'a> {
        let mut is_target = vec![false; function.code.len() + 1];
        function
            .code
            .iter()
            .filter_map(|instruction| instruction.target())
            .for_each(|target| is_target[target as usize] = true);
        let prologue = Prologue {
            frame_bytes: (frame_size(function) * size_of::<Slot>()) as u32,
            parameters: if function.is_variadic { u32::MAX } else { function.parameters.into() },
        };
        let out = Assembler::new(prologue, function.code.len());
        Expander {
            loop_ends: Vec::new(),
            vm,
            unit,
            function,
            is_target,
            out,
            accumulator: None,
            children: HashMap::default(),
        }
    }

    fn all(&mut self, windows: &[Window]) -> Result<()> {
        let fallbacks: Vec<Label> = windows.iter().map(|_| self.out.new_label()).collect();
        let (mut position, mut window, mut checkpoint) = (0, 0, CHECKPOINT_INTERVAL);
        self.count_calls();
        while position < self.function.code.len() {
            // A checkpoint counts as the end of the instruction before it, since a jump goes past it.
            if position >= checkpoint {
                self.out.emit(moves::checkpoint, ());
                checkpoint = position + CHECKPOINT_INTERVAL;
            }
            self.out.origin = position;
            self.out.bind(Label(position));

            // A debugger may assign to a variable between any two instructions.
            if self.is_target[position] || !self.function.debug.locals.is_empty() {
                self.accumulator = None;
            }
            let follows_window = window > 0 && windows[window - 1].span.end == position;
            if self.accumulator.is_none() && (!follows_window || self.is_target[position]) {
                self.mark_entrance(position);
            }
            self.count_iterations(position);
            if windows.get(window).is_some_and(|window| window.span.start == position) {
                self.fused_call(windows, &fallbacks, window)?;
                (position, window) = (windows[window].span.end, window + 1);
            } else {
                position += self.instruction(position)?;
            }
        }
        Ok(())
    }

    fn constant(&self, index: u32) -> Value<'static> {
        self.unit.constant(self.function.constants[index as usize])
    }

    fn name(&self, index: u32) -> Gc<Str> {
        self.constant(index).as_string().expect("the verifier has checked that a name is a string").into()
    }

    fn load(&mut self, target: Register, value: Value<'static>) {
        self.out.emit_link(Link::Load, moves::load::<Dispatch>, Load { target, value });
    }

    /// Decides how a handler gets each of `sources`. The last constant that `can_inline` accepts stays in the
    /// instruction, and any other goes to a scratch register.
    fn operands<const N: usize>(
        &mut self,
        sources: [u32; N],
        can_inline: impl Fn(usize, Value<'_>) -> bool,
    ) -> Operands<N> {
        let mut operands = Operands { modes: [REGISTER; N], registers: [Register(0); N], constant: Value::NIL };
        for (index, source) in sources.into_iter().enumerate().rev() {
            match Source::decode(source) {
                Source::Register(source) => {
                    operands.registers[index] = register(source.into());
                    if self.accumulator == Some(operands.registers[index]) && !operands.modes.contains(&ACCUMULATOR) {
                        operands.modes[index] = ACCUMULATOR;
                    }
                }
                Source::Constant(constant)
                    if !operands.modes.contains(&CONSTANT) && can_inline(index, self.constant(constant)) =>
                {
                    (operands.modes[index], operands.constant) = (CONSTANT, self.constant(constant));
                }
                Source::Constant(constant) => {
                    operands.registers[index] = Register::new(usize::from(self.function.registers) + index);
                    self.load(operands.registers[index], self.constant(constant));
                }
            }
        }
        operands
    }

    fn numeric_operands(&mut self, sources: [u32; 2]) -> Operands<2> {
        self.operands(sources, |_, constant| constant.as_number().is_some())
    }

    /// Expands the instruction at `position`, and returns how many that took in.
    fn instruction(&mut self, position: usize) -> Result<usize> {
        let instruction = self.function.code[position];
        let Instruction { op, a, b, c } = instruction;
        self.out.origin = position;
        let unary = || Unary { target: register(a), source: register(b) };
        let range = || Binary { target: register(a), left: register(b), right: register(c), constant: () };
        let mut taken = 1;
        match op {
            Op::Load => self.load(register(a), self.constant(b)),
            Op::Move => self.out.emit_link(Link::Move, moves::copy::<Dispatch>, unary()),
            Op::GetUpvalue => self.out.emit_link(Link::GetUpvalue, moves::get_upvalue::<Dispatch>, unary()),
            Op::GetCell => self.out.emit(moves::get_cell, unary()),
            Op::SetCell => self.out.emit(moves::set_cell, Unary { target: register(b), source: register(a) }),
            Op::Close => self.out.emit(moves::close, register(a)),
            Op::Coverage => self.out.emit(moves::coverage, Cell::new(0u32)),
            Op::GetGlobal | Op::SetGlobal => self.global(instruction),
            Op::GetField => self.get_field(instruction),
            Op::SetField => self.set_field(instruction),
            Op::GetIndex | Op::SetIndex => self.element(instruction),
            Op::Method => self.method(instruction),
            Op::NewTable | Op::NewRecord => taken = self.constructor(position)?,
            Op::SetList => self.set_list(instruction),
            Op::Freeze => self.out.emit(construct::freeze, register(a)),
            Op::Closure | Op::SharedClosure => self.closure(instruction)?,
            Op::Add => self.arithmetic::<arithmetic::Add>(a, [b, c]),
            Op::Sub => self.arithmetic::<arithmetic::Sub>(a, [b, c]),
            Op::Mul => self.arithmetic::<arithmetic::Mul>(a, [b, c]),
            Op::Div => self.arithmetic::<arithmetic::Div>(a, [b, c]),
            Op::FloorDiv => self.arithmetic::<arithmetic::FloorDiv>(a, [b, c]),
            Op::Mod => self.arithmetic::<arithmetic::Mod>(a, [b, c]),
            Op::Negate => self.arithmetic::<arithmetic::Negate>(a, [b, b]),
            Op::Pow => match Source::decode(c) {
                Source::Constant(power) if self.constant(power).as_number() == Some(2.0) => {
                    self.arithmetic::<arithmetic::Square>(a, [b, c])
                }
                Source::Constant(power) if self.constant(power).as_number() == Some(3.0) => {
                    self.arithmetic::<arithmetic::Cube>(a, [b, c])
                }
                Source::Constant(power) if self.constant(power).as_number() == Some(0.5) => {
                    self.arithmetic::<arithmetic::Root>(a, [b, c])
                }
                _ => self.arithmetic::<arithmetic::Pow>(a, [b, c]),
            },
            Op::Not => self.out.emit(arithmetic::not, unary()),
            Op::Length => self.out.emit(arithmetic::length, unary()),
            Op::And => self.select::<false>(instruction),
            Op::Or => self.select::<true>(instruction),
            Op::Concat => self.out.emit(concat::concat, range()),
            Op::Interpolate => self.out.emit(concat::interpolate, range()),
            Op::Jump | Op::JumpIf | Op::JumpUnless | Op::JumpIfEq | Op::JumpUnlessEq => {
                self.jump(instruction, position)
            }
            Op::JumpIfLt | Op::JumpUnlessLt | Op::JumpIfLe | Op::JumpUnlessLe => self.jump(instruction, position),
            Op::ForPrepare | Op::ForLoop | Op::IteratePrepare | Op::IterateLoop => self.loop_control(instruction),
            Op::Call | Op::CallBuiltin | Op::TailCall => self.call(instruction),
            Op::Return | Op::Varargs => self.values(instruction),
        }
        self.accumulator = match op {
            Op::Add | Op::Sub | Op::Mul | Op::Div | Op::FloorDiv | Op::Mod | Op::Pow | Op::Negate | Op::Length => {
                Some(register(a))
            }
            Op::And | Op::Or | Op::GetCell | Op::GetGlobal | Op::GetField | Op::GetIndex => Some(register(a)),
            Op::Load | Op::Move | Op::GetUpvalue => self.accumulator.filter(|&held| held != register(a)),
            _ => None,
        };
        Ok(taken)
    }

    fn arithmetic<O: Operation>(&mut self, target: u32, sources: [u32; 2]) {
        let Operands { modes, registers: [left, right], constant } = self.numeric_operands(sources);
        // Negation uses only its left operand.
        let modes = if O::METAMETHOD == crate::Metamethod::Negate { (modes[1], REGISTER) } else { modes.into() };
        with_modes!(modes, |LEFT, RIGHT, K| {
            let operands = Binary { target: register(target), left, right, constant: <K as Inline>::new(constant) };
            self.out.emit(arithmetic::arithmetic::<O, LEFT, RIGHT, K>, operands);
        });
    }

    fn select<const KEEP_TRUTHY: bool>(&mut self, Instruction { a, b, c, .. }: Instruction) {
        let (target, left) = (register(a), register(b));
        match Source::decode(c) {
            Source::Register(right) => {
                self.out.emit(
                    arithmetic::select::<KEEP_TRUTHY, ()>,
                    Binary { target, left, right: register(right.into()), constant: () },
                );
            }
            Source::Constant(index) => {
                self.out.emit(
                    arithmetic::select::<KEEP_TRUTHY, Value>,
                    Binary { target, left, right: left, constant: self.constant(index) },
                );
            }
        }
    }

    fn closure(&mut self, Instruction { op, a, b, .. }: Instruction) -> Result<()> {
        let prototype = match self.children.get(&b) {
            Some(&prototype) => prototype,
            None => {
                let prototype = Gc::from(Prototype::create(self.vm, self.unit, b)?);
                self.children.insert(b, prototype);
                self.out.children.push(prototype);
                prototype
            }
        };
        let captures = &prototype.bytecode().captures;
        let handler: Handler = match op {
            Op::SharedClosure => construct::shared_closure,
            _ if captures.iter().any(|capture| matches!(capture, Capture::Cell(_))) => {
                construct::new_any_closure::<false>
            }
            _ => construct::new_closure,
        };
        self.out.emit(handler, NewClosure { target: register(a), count: captures.len() as u16, prototype });
        self.out.data(captures.iter().copied());
        Ok(())
    }
}
