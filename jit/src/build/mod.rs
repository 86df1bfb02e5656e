//! Builds a unit's graph by running its bytecode abstractly, under the assumptions that its profile suggests.
//!
//! Optimisation happens on the way: values stay unboxed, repeated loads and guards are dropped, callees are inlined,
//! and a table or a closure is not allocated until its address is needed. The first iteration of an inner loop is peeled off, so
//! whatever it checks or loads that cannot change is not done again. What a loop does is not known until its end, so
//! the builder guesses, and builds the whole graph again if a guess was wrong.
//!
//! Every guard of an instruction comes before its first side effect, and exits to the interpreter at that instruction.
//! An instruction with no better translation is run by the interpreter, in place.

mod arithmetic;
mod buffers;
mod builtins;
mod calls;
mod closures;
mod elements;
mod emit;
mod fields;
mod flow;
mod frames;
mod globals;
mod host;
mod inline;
mod integers;
mod keyed;
mod loops;
mod math;
mod metamethods;
mod objects;
mod state;
mod strings;
mod values;
mod varargs;
mod vectors;

use std::rc::Rc;
use std::sync::atomic::AtomicU8;

use cranelift_codegen::ir::Type;
use luwu_bytecode::{Instruction, Op};
use luwu_vm::Builtin;
use luwu_vm::tier::{Caller, Cause, Exit, Function, Request, Seen, Site};

use crate::analysis::Analysis;
use crate::ir::{Graph, Label, Memory, Node};
use flow::{Edge, Guesses};
use state::{Map, State};

const MAX_ATTEMPTS: usize = 16;
/// The size of graph past which nothing more is inlined or peeled.
const COMFORTABLE_NODES: usize = 4000;
pub const MAX_NODES: usize = 20_000;

/// The unit's function, or one that is being inlined into it.
struct Scope<'a> {
    function: &'a Function,
    analysis: Rc<Analysis>,
    pc: usize,
    /// Where the interpreter resumes after a failed guard, if that is not the current instruction.
    restart: Option<usize>,
    /// Its first register, among those of the whole unit.
    base: usize,
    /// How many arguments are below that, if it is variadic and inlined.
    shift: usize,
    /// How many frames are between the unit's and its own, with that.
    frame: usize,
    caller: Caller,
    /// How many results its caller takes, unless that is all of them.
    results: Option<usize>,
    /// The same for this call of this function in every attempt.
    identity: u64,
    /// What one hit of its sites stands for, in executions for each call or iteration of the unit.
    weight: f32,
    /// The ways into each instruction that has not been translated yet.
    pending: Map<usize, Vec<Edge>>,
    returns: Vec<Edge>,
}

impl<'a> Scope<'a> {
    fn new(function: &'a Function, analysis: Rc<Analysis>, pc: usize) -> Scope<'a> {
        let (restart, base, shift, frame, results, identity, weight, pending, returns) = Default::default();
        let caller = Caller::Discard;
        Scope {
            function,
            analysis,
            pc,
            restart,
            base,
            shift,
            frame,
            caller,
            results,
            identity,
            weight,
            pending,
            returns,
        }
    }
}

struct Builder<'a> {
    request: &'a Request,
    /// The bytes that are left for guards that are to fail once. It is empty if none are.
    trials: &'a [AtomicU8],
    graph: Graph,
    block: Label,
    state: State,
    scopes: Vec<Scope<'a>>,
    /// How many `fork`s have not been joined.
    forks: usize,
    constants: Map<(Type, u64), Node>,
    /// The definition of each native function that is a constant.
    natives: Map<Node, &'static Builtin>,
    exits: Vec<Exit>,
    /// Why the guards that are emitted now would fail.
    cause: Cause,
    /// The memory that may have been written since the start of the loop.
    effects: Memory,
    /// Counts of what has been emitted, by which a loop finds out what is in it.
    calls: usize,
    loops: usize,
    virtuals: usize,
    /// The identities of the inlined `pcall`s that have had to allocate.
    allocating: Vec<u64>,
    /// How many exits in a row have had to hand over many values.
    crowded_exits: usize,
    slots_needed: usize,
    frames_needed: usize,
    guesses: Guesses,
    analyses: Map<u64, Rc<Analysis>>,
}

/// The graph and the exits of the unit that `request` asks for, or why there is none.
///
/// If there are `trials`, each guard takes one, and fails the first time that it is reached.
pub fn build(request: &Request, trials: &[AtomicU8]) -> Result<(Graph, Vec<Exit>), &'static str> {
    let (mut guesses, mut analyses) = Default::default();
    for _ in 0..MAX_ATTEMPTS {
        let mut builder = Builder {
            request,
            trials,
            natives: Map::default(),
            graph: Graph::default(),
            block: Label(0),
            state: State::default(),
            scopes: Vec::new(),
            forks: 0,
            constants: Map::default(),
            exits: Vec::new(),
            cause: Cause::Guard,
            effects: 0,
            calls: 0,
            loops: 0,
            virtuals: 0,
            allocating: Vec::new(),
            crowded_exits: 0,
            slots_needed: 0,
            frames_needed: 0,
            guesses,
            analyses,
        };
        let analysis = builder.analyse(request.function());
        builder.unit(analysis);
        if builder.graph.instructions.len() > MAX_NODES {
            return Err("it is too large");
        }
        if !std::mem::take(&mut builder.guesses.were_wrong) {
            return Ok((builder.graph, builder.exits));
        }
        builder.allocating.sort_unstable();
        builder.allocating.dedup();
        builder.allocating.iter().for_each(|&identity| *builder.guesses.allocations.entry(identity).or_default() += 1);
        (guesses, analyses) = (builder.guesses, builder.analyses);
    }
    Err("the types in its loops do not settle")
}

impl<'a> Builder<'a> {
    fn analyse(&mut self, function: &Function) -> Rc<Analysis> {
        self.analyses.entry(function.target.address).or_insert_with(|| Rc::new(Analysis::new(function))).clone()
    }

    fn scope(&self) -> &Scope<'a> {
        &self.scopes[self.scopes.len() - 1]
    }

    fn scope_mut(&mut self) -> &mut Scope<'a> {
        let last = self.scopes.len() - 1;
        &mut self.scopes[last]
    }

    /// What the interpreter has seen at the current instruction.
    fn site(&self) -> &'a Site {
        self.scope().function.site(self.scope().pc)
    }

    fn is_captured(&self, index: usize) -> bool {
        let scope = self.scopes.iter().rfind(|scope| scope.base <= index);
        scope.is_some_and(|scope| scope.analysis.captured[scope.pc].contains(index - scope.base))
    }

    /// Translates the current instruction, and passes control to its successors.
    fn instruction(&mut self, instruction: Instruction) {
        self.relieve_exits();
        let is_call = matches!(instruction.op, Op::Call | Op::CallBuiltin);
        let is_trusted = self.site().strikes() < 2 + u8::from(is_call);
        let is_done = match instruction.op {
            Op::Return => return self.return_values(instruction),
            Op::TailCall => return self.tail_call(instruction),
            Op::Jump => return self.goto(instruction.c as usize),
            Op::Varargs => return self.varargs(instruction),
            _ if !is_trusted => None,
            Op::ForPrepare | Op::ForLoop => return self.numeric_loop(instruction),
            Op::IteratePrepare => return self.iterate_prepare(instruction).unwrap_or_else(|| self.step(instruction)),
            Op::IterateLoop => return self.iterate(instruction).unwrap_or_else(|| self.step(instruction)),
            Op::Call | Op::CallBuiltin => {
                return self.call(instruction).unwrap_or_else(|| self.step(instruction));
            }
            _ if self.site().has_seen(Seen::MEMBERS) => self.member(instruction),
            _ if self.site().has_seen(Seen::CALLS) => {
                return self.overloaded(instruction).unwrap_or_else(|| self.step(instruction));
            }
            _ if instruction.target().is_some() => {
                return self.test(instruction).unwrap_or_else(|| self.step(instruction));
            }
            _ => self.straight(instruction),
        };
        match is_done {
            Some(()) => self.goto(self.scope().pc + 1),
            None => self.step(instruction),
        }
    }

    /// Translates an instruction that goes on to the next. `None` leaves it to the interpreter.
    fn straight(&mut self, instruction: Instruction) -> Option<()> {
        let Instruction { op, a, b, c } = instruction;
        let result = match op {
            Op::Load => self.literal(self.scope().function.constants[b as usize]),
            Op::Move => self.read(b),
            Op::GetUpvalue => self.upvalue(b),
            Op::GetCell => self.get_cell(b),
            Op::GetGlobal => self.get_global(b)?,
            Op::GetField => self.get_field(b, c)?,
            Op::GetIndex => self.get_index(b, c)?,
            Op::NewTable | Op::NewRecord => self.new_table()?,
            Op::Add | Op::Sub | Op::Mul | Op::Div | Op::FloorDiv | Op::Mod | Op::Pow => self.arithmetic(op, b, c)?,
            Op::Negate => self.negate(b)?,
            Op::Not | Op::And | Op::Or => self.logic(op, b, c),
            Op::Length => self.length(b)?,
            Op::Concat | Op::Interpolate => self.concatenate(op, b, c),
            Op::SetCell => {
                self.set_cell(a, b);
                return Some(());
            }
            Op::Close => {
                self.close(a);
                return Some(());
            }
            Op::SetGlobal => return self.set_global(a, b),
            Op::SetField => return self.set_field(a, b, c),
            Op::SetIndex => return self.set_index(a, b, c),
            Op::SetList => {
                self.set_list(a, b, c);
                return Some(());
            }
            Op::Method => return self.method(a, b, c),
            Op::Closure | Op::SharedClosure => return self.new_closure(instruction),

            _ => return None,
        };
        self.write(a, result);
        Some(())
    }
}
