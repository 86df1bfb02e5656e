//! Control flow: the order of translation, merges, and the headers of loops.
//!
//! A loop has a *general* header, which assumes nothing about memory, so that a safepoint can return to it. An inner
//! loop with no calls then runs once in a straight line and enters a second header, which keeps all that is still true.

use luwu_vm::tier::Cause;

use super::state::{Kind, Map, Range, Register, State, Val};
use super::{Builder, COMFORTABLE_NODES, MAX_NODES};
use crate::ir::{End, Label, Memory, Node, Op};

/// The most nodes in a loop that is peeled.
const MAX_PEELED: usize = 1200;

/// A block that has not been ended, and the state at its end.
pub struct Edge {
    block: Label,
    state: State,
}

impl Edge {
    pub fn top(&self) -> Option<usize> {
        self.state.top
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
struct LoopGuess {
    has_calls: bool,
    is_unpeelable: bool,
    effects: Memory,
}

/// How a register crosses a loop's header: in machine values, or if the flag is set in its slot.
type Crossing = (Kind, bool);

/// A loop: the identity of its scope, and its first instruction.
type LoopKey = (u64, usize);

/// What earlier attempts have found out. Guesses only ever become more general.
#[derive(Default)]
pub struct Guesses {
    loops: Map<LoopKey, LoopGuess>,
    /// By loop, whether it is the second header, and register.
    registers: Map<(LoopKey, bool, usize), Crossing>,
    /// For each inlined `pcall`, by its identity, how many attempts have had to allocate inside it.
    pub allocations: Map<u64, u8>,
    pub has_calls: bool,
    pub were_wrong: bool,
}

struct Header {
    label: Label,
    key: LoopKey,
    is_second: bool,
    /// The registers that differ between the ways in, and whether the loop writes each.
    registers: Vec<(usize, Crossing, bool)>,
}

impl Builder<'_> {
    pub(super) fn edge(&mut self) -> Edge {
        Edge { block: self.block, state: std::mem::take(&mut self.state) }
    }

    fn resume(&mut self, edge: Edge) {
        (self.block, self.state) = (edge.block, edge.state);
    }

    /// Makes `pc` the current instruction, and forgets the registers that are dead there.
    pub(super) fn arrive(&mut self, pc: usize) {
        self.scope_mut().pc = pc;
        let (base, analysis) = (self.scope().base, self.scope().analysis.clone());
        for index in base..self.state.registers.len() {
            if !analysis.live[pc].contains(index - base)
                && self.state.top.is_none_or(|top| index >= top || index - base < 256)
            {
                self.state.set(index, Register::Dead);
            } else if analysis.captured[pc].contains(index - base) {
                self.save(index);
                self.state.set(index, Register::Stored(Kind::Any));
            }
        }
        let registers = &self.state.registers;
        self.state.virtuals.retain(|&id, _| {
            registers.iter().any(|register| matches!(register, Register::Held(Val::Virtual(_, held), _) if *held == id))
        });
    }

    /// Passes control to an instruction of the current function.
    pub(super) fn goto(&mut self, pc: usize) {
        let from = self.scope().pc;
        self.arrive(pc);
        if self.scopes.len() == 1 && !self.request.span.contains(&pc) {
            self.leave();
        } else if self.site().was_reached() {
            let edge = self.edge();
            self.scope_mut().pending.entry(pc).or_default().push(edge);
        } else {
            self.bail();
        }
        self.scope_mut().pc = from;
    }

    /// Goes to `yes` if `condition` holds, after `refine`, and otherwise to `no`.
    pub(super) fn branch(&mut self, condition: Node, yes: usize, no: usize, refine: impl FnOnce(&mut Self)) {
        let known = self.truth_of(condition);
        let labels = [self.label(&[]), self.label(&[])];
        let other = (known != Some(true)).then(|| self.state.clone());
        if known.is_none() {
            self.end(End::Branch(condition, labels[0], labels[1]));
        }
        let enter = |this: &mut Self, holds: bool, pc: usize| {
            if known.is_none() {
                let label = labels[usize::from(!holds)];
                this.graph.block(label).is_cold |= !this.scope().function.site(pc).was_reached();
                this.bind(label);
                this.learn(condition, holds);
            }
        };
        if known != Some(false) {
            enter(self, true, yes);
            refine(self);
            self.goto(yes);
        }
        if let Some(state) = other {
            self.state = state;
            enter(self, false, no);
            self.goto(no);
        }
    }

    /// Translates the instructions from `first` to `last`. If `is_body`, the loop at `first` is being built already.
    pub(super) fn region(&mut self, first: usize, last: usize, is_body: bool) {
        let mut pc = first;
        while pc <= last && self.graph.instructions.len() <= MAX_NODES {
            if let Some(end) = self.scope().analysis.loop_end[pc].filter(|_| !(is_body && pc == first)) {
                self.build_loop(pc, end);
                pc = end;
            } else if self.enter(pc) {
                self.instruction(self.scope().function.code[pc]);
            }
            pc += 1;
        }
    }

    /// Merges the ways into `pc`, and says whether there are any.
    fn enter(&mut self, pc: usize) -> bool {
        self.scope_mut().pc = pc;
        self.scope_mut().pending.remove(&pc).map(|edges| self.merge(edges)).is_some()
    }

    /// Runs `action` at the end of each edge.
    pub(super) fn on_each(&mut self, edges: &mut Vec<Edge>, mut action: impl FnMut(&mut Self)) {
        *edges = (std::mem::take(edges).into_iter())
            .map(|edge| {
                self.resume(edge);
                action(self);
                self.edge()
            })
            .collect();
    }

    pub(super) fn merge(&mut self, mut edges: Vec<Edge>) {
        if edges.len() == 1 {
            return self.resume(edges.remove(0));
        }
        let count = edges.iter().map(|edge| edge.state.registers.len()).min().unwrap_or(0);
        let held = |edge: &Edge, index| {
            if let Register::Held(value, _) = edge.state.register(index) { Some(value) } else { None }
        };
        // An object stays virtual only if it is the same, and in the same registers, on every edge.
        let is_shared = |id: usize| {
            let places = |edge: &Edge| {
                (0..count)
                    .filter(|&index| matches!(held(edge, index), Some(Val::Virtual(_, held)) if held == id))
                    .collect::<Vec<_>>()
            };
            edges.windows(2).all(|pair| {
                pair[0].state.virtuals.get(&id) == pair[1].state.virtuals.get(&id)
                    && places(&pair[0]) == places(&pair[1])
            })
        };
        let shared: Vec<usize> = edges[0].state.virtuals.keys().copied().filter(|&id| is_shared(id)).collect();
        self.on_each(&mut edges, |this| this.allocate_all(&shared));

        let (mut registers, mut crossings) = (vec![Register::Dead; count], Vec::new());
        for (index, merged) in registers.iter_mut().enumerate() {
            let each = || edges.iter().map(|edge| edge.state.register(index));
            let Some(kind) = each().map(Register::kind).reduce(|a, b| Some(a?.join(b?))).flatten() else { continue };
            let is_saved = each().all(Register::is_saved);
            match held(&edges[0], index).filter(|&value| edges.iter().all(|edge| held(edge, index) == Some(value))) {
                Some(value) => *merged = Register::Held(value, is_saved),
                None => {
                    let is_stored = each().any(|register| matches!(register, Register::Stored(_)));
                    crossings.push((index, (kind, is_stored && (is_saved || kind == Kind::Any)), is_saved));
                }
            }
        }
        let label = self.crossing_label(crossings.iter().map(|crossing| crossing.1));
        self.graph.block(label).is_cold = edges.iter().all(|edge| self.graph.blocks[edge.block.0 as usize].is_cold);
        self.on_each(&mut edges, |this| this.cross(label, crossings.iter().map(|crossing| (crossing.0, crossing.1))));

        let mut state = edges.remove(0).state;
        for Edge { state: other, .. } in &edges {
            state.known.retain(|key, node| other.known.get(key) == Some(node));
            state.slots.retain(|key, value| other.slots.get(key) == Some(value));
        }
        self.state = State { registers, ..state };
        self.land(label, crossings.into_iter());
    }

    fn crossing_label(&mut self, crossings: impl Iterator<Item = Crossing>) -> Label {
        let types: Vec<_> =
            crossings.filter(|&(_, is_stored)| !is_stored).flat_map(|(kind, _)| kind.types()).copied().collect();
        self.label(&types)
    }

    /// Jumps to `label` with each of these registers as it has to cross.
    fn cross(&mut self, label: Label, crossings: impl Iterator<Item = (usize, Crossing)>) {
        let mut arguments = Vec::new();
        for (index, (kind, is_stored)) in crossings {
            if is_stored {
                self.save(index);
            } else {
                let value = self.read_at(index);
                arguments.extend(self.parts(value, kind));
            }
        }
        self.jump(label, &arguments);
    }

    /// Starts the block that `cross` jumps to. The flag of each register says whether its slot is up to date.
    fn land(&mut self, label: Label, crossings: impl Iterator<Item = (usize, Crossing, bool)>) {
        let parameters = self.bind(label);
        let mut rest = &parameters[..];
        for (index, (kind, is_stored), is_saved) in crossings {
            let register = if is_stored {
                Register::Stored(kind)
            } else {
                let parts;
                (parts, rest) = rest.split_at(kind.types().len());
                Register::Held(self.assemble(kind, parts), is_saved)
            };
            self.state.set(index, register);
        }
    }

    /// Whether a loop has made enough iterations, in all and for each time that it started, to be worth peeling.
    fn is_long_running(&self, first: usize, last: usize) -> bool {
        let hits = |pc: usize| self.scope().function.site(pc).hits();
        // A profile of only a few executions says nothing about how long a loop is.
        self.frequency() >= 0.5 && (hits(last) < 6 || hits(last) >= 2 * first.checked_sub(1).map_or(0, hits))
    }

    fn build_loop(&mut self, first: usize, last: usize) {
        // A loop that is entered at its test runs that far in a straight line.
        if self.scope().pending.keys().any(|pc| (first + 1..=last).contains(pc)) {
            let direct = self.scope_mut().pending.remove(&first);
            self.region(first, last, true);
            direct.into_iter().flatten().for_each(|edge| self.scope_mut().pending.entry(first).or_default().push(edge));
        }
        if !self.enter(first) {
            return;
        }
        let key = (self.scope().identity, first);
        let guess = self.guesses.loops.get(&key).copied().unwrap_or_default();
        let has_inner = self.scope().analysis.loop_end[first + 1..=last].iter().any(Option::is_some);
        let peels = self.is_long_running(first, last)
            && !(guess.has_calls || guess.is_unpeelable || has_inner)
            && self.graph.instructions.len() < COMFORTABLE_NODES;
        self.loops += 1;

        let (outer_effects, calls, loops, size) =
            (std::mem::take(&mut self.effects), self.calls, self.loops, self.graph.instructions.len());

        let general = self.header(key, last, false, peels, guess);
        self.region(first, last, true);
        let is_unpeelable = self.loops > loops || self.graph.instructions.len() - size > MAX_PEELED;
        let mut second = None;
        if peels && self.calls == calls && !is_unpeelable && self.enter(first) {
            second = Some(self.header(key, last, true, peels, guess));
            self.region(first, last, true);
        }
        let found = LoopGuess {
            has_calls: guess.has_calls || self.calls > calls,
            is_unpeelable: guess.is_unpeelable || (peels && is_unpeelable),
            effects: guess.effects | if second.is_some() { self.effects } else { 0 },
        };
        self.guesses.were_wrong |= found != guess;
        self.guesses.loops.insert(key, found);
        if self.enter(first) {
            self.allocate_all(&[]);
            self.poll(|this| this.close_loop(&general));
            self.close_loop(second.as_ref().unwrap_or(&general));
        }

        self.effects |= outer_effects;
    }

    fn header(&mut self, key: LoopKey, last: usize, is_second: bool, peels: bool, guess: LoopGuess) -> Header {
        self.allocate_all(&[]);
        let (base, analysis) = (self.scope().base, self.scope().analysis.clone());
        let written = analysis.written[key.1..=last].iter().copied().reduce(std::ops::BitOr::bitor).unwrap_or_default();
        let mut registers = Vec::new();
        for index in 0..self.state.registers.len() {
            let register = self.state.register(index);
            match (register, register.kind()) {
                (_, Some(_)) if self.is_captured(index) => {}
                (_, Some(kind)) if index >= base && written.contains(index - base) => {
                    let first = if let Kind::Whole(_) = kind { Kind::Whole(Range(0, Range::I32.1)) } else { kind };
                    let is_stored = guess.has_calls && !matches!(kind, Kind::Whole(_) | Kind::Number);
                    self.guesses.registers.entry((key, is_second, index)).or_insert((first, is_stored));
                    registers.push((index, self.widen(key, is_second, index, false), true));
                }
                (Register::Held(value, _), Some(kind)) if !is_second && !self.is_constant(value) => {
                    registers.push((index, (kind, !peels), false))
                }
                _ => {}
            }
        }
        let header =
            Header { label: self.crossing_label(registers.iter().map(|entry| entry.1)), key, is_second, registers };
        let was_saved: Vec<bool> = header
            .registers
            .iter()
            .map(|&(index, _, is_written)| !is_written && self.state.register(index).is_saved())
            .collect();
        self.enter_header(&header);
        if is_second {
            self.state.forget(guess.effects);
        } else {
            self.state.known.clear();
            self.state.slots.clear();
        }
        self.land(
            header.label,
            header.registers.iter().zip(was_saved).map(|(&(index, crossing, _), is_saved)| (index, crossing, is_saved)),
        );
        let edge = self.edge();
        self.scope_mut().pending.insert(key.1, vec![edge]);
        header
    }

    /// Makes the guess about a register cover what it holds now, except for a whole number that is better checked.
    fn widen(&mut self, key: LoopKey, is_second: bool, index: usize, is_back_edge: bool) -> Crossing {
        let register = self.state.register(index);
        let (old, is_stored) = self.guesses.registers[&(key, is_second, index)];
        let kind = match (old, register.kind().unwrap_or(old)) {
            (Kind::Whole(old), Kind::Whole(new)) => {
                let wider = Range(
                    if new.0 < 0 { Range::I32.0 } else { old.0 },
                    if new.1 == Range::U32.1 { new.1 } else { old.1 },
                );
                if wider.contains(new) || !self.site().has_overflowed() { Kind::Whole(wider) } else { Kind::Number }
            }
            (old, new) => old.join(new),
        };
        let has_calls = self.guesses.loops.get(&key).is_some_and(|guess| guess.has_calls);
        let is_stored =
            is_stored || has_calls && (kind == Kind::Any || is_back_edge && matches!(register, Register::Stored(_)));
        self.guesses.registers.insert((key, is_second, index), (kind, is_stored));
        (kind, is_stored)
    }

    fn close_loop(&mut self, header: &Header) {
        for &(index, crossing, _) in header.registers.iter().filter(|entry| entry.2) {
            self.guesses.were_wrong |= self.widen(header.key, header.is_second, index, true) != crossing;
        }
        self.enter_header(header);
    }

    fn enter_header(&mut self, header: &Header) {
        self.cause = Cause::Overflow;
        for &(index, (kind, _), _) in &header.registers {
            if let (Kind::Whole(wanted), Some(Kind::Whole(range))) = (kind, self.state.register(index).kind())
                && !wanted.contains(range)
                && let Val::Whole(whole, _) = self.read_at(index)
            {
                self.within((whole, range), wanted);
            }
        }
        self.cause = Cause::Guard;
        self.cross(header.label, header.registers.iter().map(|entry| (entry.0, entry.1)));
    }

    pub(super) fn is_constant(&self, value: Val) -> bool {
        match value {
            Val::Number(node) | Val::Whole(node, _) | Val::Boolean(node) | Val::Tagged(_, node) => {
                self.bits_of(node).is_some()
            }
            Val::Vector(node) => matches!(self.graph[node].op, Op::Vector(_)),
            Val::Boxed { .. } | Val::Virtual(..) => false,
        }
    }
}
