//! What a function's bytecode says by itself: its loops, its live registers, and those that closures share.

use std::ops::{BitOr, Range, Sub};

use luwu_bytecode::{
    Capture, Instruction, OPEN, Op, Operand, Source, consumes_open_list_from, loop_ends, produces_open_list,
};
use luwu_vm::tier::{Function, Product};

/// A set of registers.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Registers([u128; 2]);

impl Registers {
    fn span(range: Range<u32>) -> Registers {
        let below =
            |end: u32| Registers([!u128::MAX.unbounded_shl(end), !u128::MAX.unbounded_shl(end.saturating_sub(128))]);
        below(range.end) - below(range.start)
    }

    fn one(register: u32) -> Registers {
        Registers::span(register..register + 1)
    }

    /// The `count` registers from `first`, or all of them if it is `OPEN`.
    fn list(first: u32, count: u32) -> Registers {
        Registers::span(first..if count == OPEN { 256 } else { first + count })
    }

    pub fn contains(self, register: usize) -> bool {
        self.0.get(register / 128).is_some_and(|bits| bits >> (register % 128) & 1 != 0)
    }
}

impl BitOr for Registers {
    type Output = Registers;

    fn bitor(self, other: Registers) -> Registers {
        Registers([self.0[0] | other.0[0], self.0[1] | other.0[1]])
    }
}

impl Sub for Registers {
    type Output = Registers;

    fn sub(self, other: Registers) -> Registers {
        Registers([self.0[0] & !other.0[0], self.0[1] & !other.0[1]])
    }
}

pub struct Analysis {
    /// The registers that may be read from each instruction on.
    pub live: Vec<Registers>,
    /// The registers that a closure may refer to before each instruction. They are always in their slots.
    pub captured: Vec<Registers>,
    /// The registers that each instruction may change.
    pub written: Vec<Registers>,
    /// For the first instruction of a loop, its last.
    pub loop_end: Vec<Option<usize>>,
    /// Whether an open list is waiting for its consumer before each instruction.
    pub is_open: Vec<bool>,
}

/// What the closure that an instruction makes captures.
fn captures(function: &Function, pc: usize) -> &[Capture] {
    if let Some(Product::Closure(_, captures, _)) = function.product(pc) { captures } else { &[] }
}

/// The registers that an instruction reads, those that it always writes, and those that it may write.
fn effects(function: &Function, pc: usize, instruction: Instruction) -> [Registers; 3] {
    let Instruction { op, a, b, c } = instruction;
    let (none, one, list) = (Registers::default(), Registers::one, Registers::list);
    let operand = |index: usize| match (op.operands()[index], Source::decode([a, b, c][index])) {
        (Operand::Register | Operand::Source, Source::Register(register)) => one(register.into()),
        _ => none,
    };
    let (reads, writes) = match op {
        Op::Close | Op::Coverage | Op::Jump => (none, none),
        Op::SetCell | Op::SetGlobal | Op::SetField | Op::SetIndex | Op::Freeze => {
            (operand(0) | operand(1) | operand(2), none)
        }
        Op::SetList => (one(a) | list(a + 1, b), none),
        Op::Closure | Op::SharedClosure => {
            let local = |capture: &Capture| match *capture {
                Capture::Value(register) | Capture::Cell(register) => one(register.into()),
                _ => none,
            };
            (captures(function, pc).iter().map(local).fold(none, BitOr::bitor) - one(a), one(a))
        }
        Op::Concat | Op::Interpolate => return [Registers::span(b..c + 1), one(a), one(a) | Registers::span(b..c + 1)],
        Op::ForPrepare if b == 1 => (one(a) | one(a + 2), list(a, 3)),
        Op::ForPrepare | Op::IteratePrepare => (list(a, 3), list(a, 3)),
        Op::ForLoop => (list(a, 3), one(a + 2)),
        Op::IterateLoop => (list(a, 3), list(a + 2, OPEN)),
        Op::Method => (one(b), list(a, 2)),
        Op::Call | Op::CallBuiltin | Op::TailCall => (one(a) | list(a + 1, b), list(a, OPEN)),
        Op::Return => (list(a, b), none),
        Op::Varargs => (none, list(a, b)),
        _ if instruction.target().is_some() => (operand(0) | operand(1), none),
        _ => (operand(1) | operand(2), one(a)),
    };
    [reads, writes, writes]
}

impl Analysis {
    pub fn new(function: &Function) -> Analysis {
        let code = &function.code;
        let successors = |pc: usize| {
            let next = (!matches!(code[pc].op, Op::Jump | Op::IteratePrepare | Op::Return)).then_some(pc + 1);
            next.into_iter().chain(code[pc].target().map(|target| target as usize))
        };
        let loop_end = loop_ends(code);
        let effects: Vec<_> =
            code.iter().enumerate().map(|(pc, &instruction)| effects(function, pc, instruction)).collect();
        let (mut live, mut captured) =
            (vec![Registers::default(); code.len() + 1], vec![Registers::default(); code.len() + 1]);
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for pc in (0..code.len()).rev() {
                let after = successors(pc).map(|next| live[next]).fold(Registers::default(), BitOr::bitor);
                let before = (after - effects[pc][1]) | effects[pc][0];
                changed |= std::mem::replace(&mut live[pc], before) != before;
            }
            for (pc, instruction) in code.iter().enumerate() {
                let after = match instruction.op {
                    Op::Close => captured[pc] - Registers::list(instruction.a, OPEN),
                    Op::Closure => captures(function, pc).iter().fold(captured[pc], |all, capture| match capture {
                        Capture::Cell(register) => all | Registers::one((*register).into()),
                        _ => all,
                    }),
                    _ => captured[pc],
                };
                for next in successors(pc) {
                    let all = captured[next] | after;
                    changed |= std::mem::replace(&mut captured[next], all) != all;
                }
            }
        }
        let follow_list = |is_open: &mut bool, instruction: &Instruction| {
            let is_open_after =
                produces_open_list(*instruction) || *is_open && consumes_open_list_from(*instruction).is_none();
            Some(std::mem::replace(is_open, is_open_after))
        };
        let is_open = code.iter().scan(false, follow_list).collect();
        Analysis { is_open, live, captured, written: effects.iter().map(|effects| effects[2]).collect(), loop_end }
    }
}
