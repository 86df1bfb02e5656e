//! What a function's bytecode says by itself: its loops, its live registers, and those that closures share.

use std::ops::BitOr;

use luwu_bytecode::analysis::{Registers, live_registers, loop_ends, shared_registers};
use luwu_bytecode::{Capture, Instruction, OPEN, Op, Operand, Source, consumes_open_list_from, produces_open_list};
use luwu_vm::tier::{Function, Product};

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
        let loop_end = loop_ends(code);
        let effects: Vec<_> =
            code.iter().enumerate().map(|(pc, &instruction)| effects(function, pc, instruction)).collect();
        let live = live_registers(code, |pc| [effects[pc][0], effects[pc][1]]);
        let opened = (0..code.len()).map(|pc| (pc, Registers::shared_by(captures(function, pc))));
        let captured = shared_registers(code, &opened.filter(|(_, shared)| !shared.is_empty()).collect::<Vec<_>>());
        let follow_list = |is_open: &mut bool, instruction: &Instruction| {
            let is_open_after =
                produces_open_list(*instruction) || *is_open && consumes_open_list_from(*instruction).is_none();
            Some(std::mem::replace(is_open, is_open_after))
        };
        let is_open = code.iter().scan(false, follow_list).collect();
        Analysis { is_open, live, captured, written: effects.iter().map(|effects| effects[2]).collect(), loop_end }
    }
}
