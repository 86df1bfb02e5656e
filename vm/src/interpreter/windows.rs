//! Finds the runs of bytecode that a fused call can stand for.

use std::ops::Range;

use luwu_bytecode::{Function, Instruction, OPEN, Op, Source};

use super::fused::MAX_ARGUMENTS;

/// The load of a callee, copies of arguments, a `CallBuiltin`, and perhaps a copy of its result.
pub(super) struct Window {
    pub span: Range<usize>,
    /// A `GetGlobal`, `GetUpvalue` or `Move`.
    pub holder: Instruction,
    /// The constant that names the callee in the holder, if that is a library.
    pub field: Option<u32>,
    pub call: Instruction,
    pub arguments: [Source; MAX_ARGUMENTS],
    pub arity: usize,
    /// The register that gets the result.
    pub target: u32,
    /// The register of the last argument, if that is an open list which the fused call takes to be one value.
    pub open_argument: Option<u32>,
    /// Whether the window starts with `...`, which is passed after the arguments.
    pub passes_varargs: bool,
}

/// The windows of a function, in order. No jump lands inside one.
pub(super) fn find(function: &Function, is_target: &[bool], is_select: impl Fn(u32) -> bool) -> Vec<Window> {
    let mut windows: Vec<Window> = Vec::new();
    for (position, _) in function.code.iter().enumerate().filter(|(_, instruction)| instruction.op == Op::CallBuiltin) {
        let floor = windows.last().map_or(0, |window| window.span.end);
        windows.extend(at(&function.code, is_target, floor, position, &is_select));
    }
    windows
}

fn at(
    code: &[Instruction],
    is_target: &[bool],
    floor: usize,
    position: usize,
    is_select: impl Fn(u32) -> bool,
) -> Option<Window> {
    let call = code[position];
    if !matches!(call.c, 0 | 1 | OPEN) {
        return None;
    }
    let mut start = position;
    let mut take = |is_wanted: &dyn Fn(Instruction) -> bool| {
        let instruction =
            *code[floor..start].last().filter(|&&instruction| !is_target[start] && is_wanted(instruction))?;
        start -= 1;
        Some(instruction)
    };

    let mut arguments: [Source; MAX_ARGUMENTS] =
        std::array::from_fn(|index| Source::Register((call.a as usize + 1 + index) as u8));
    let is_copy =
        |instruction: Instruction| instruction.op == Op::Load || instruction.op == Op::Move && instruction.b < call.a;
    let mut copied = [false; MAX_ARGUMENTS];
    while let Some(copy) = take(&|instruction| instruction.a > call.a && is_copy(instruction)) {
        let index = (copy.a - call.a - 1) as usize;
        if std::mem::replace(copied.get_mut(index)?, true) {
            return None;
        }
        arguments[index] = if copy.op == Op::Load { Source::Constant(copy.b) } else { Source::Register(copy.b as u8) };
    }
    let field =
        take(&|instruction| instruction.op == Op::GetField && instruction.a == call.a && instruction.b == call.a);
    let holder = take(&|instruction| {
        instruction.a == call.a
            && (matches!(instruction.op, Op::GetGlobal | Op::GetUpvalue)
                || instruction.op == Op::Move && instruction.b < call.a)
    })?;

    let (mut arity, mut open_argument, mut passes_varargs) = (call.b as usize, None, false);
    if call.b == OPEN {
        let producer = *code[..start].last()?;
        let is_varargs = producer.op == Op::Varargs && producer.b == OPEN;
        if !(is_varargs || matches!(producer.op, Op::Call | Op::CallBuiltin) && producer.c == OPEN) {
            return None;
        }
        arity = producer.a.checked_sub(call.a)? as usize;
        passes_varargs =
            is_varargs && arity == 2 && field.is_none() && (holder.op != Op::GetGlobal || is_select(holder.b));
        if passes_varargs {
            (start, arity) = (start - 1, 1);
        } else {
            open_argument = Some(producer.a);
        }
    }
    if !(1..=MAX_ARGUMENTS).contains(&arity) || copied[arity..].contains(&true) {
        return None;
    }
    let copies_result =
        |next: &&Instruction| call.c == 1 && next.op == Op::Move && next.b == call.a && !is_target[position + 1];
    let result = code.get(position + 1).filter(copies_result);
    Some(Window {
        span: start..position + 1 + usize::from(result.is_some()),
        holder,
        field: field.map(|field| field.c),
        call,
        arguments,
        arity,
        target: result.map_or(call.a, |copy| copy.a),
        open_argument,
        passes_varargs,
    })
}
