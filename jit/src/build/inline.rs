//! Inlining: which functions are worth it, and how control enters and leaves one.

use std::hash::BuildHasher;
use std::rc::Rc;

use luwu_bytecode::{Instruction, OPEN, Op};
use luwu_vm::Builtin;
use luwu_vm::tier::{self, Caller, Function, Seen, Target, helpers, tag};

use super::calls::{recorded, wanted};
use super::state::{Kind, Register, Val};
use super::{Builder, COMFORTABLE_NODES, Scope};
use crate::analysis::Analysis;

const MAX_DEPTH: usize = 6;
/// The most instructions that have run in a function that is inlined, by how often the unit calls it at least.
const MAX_INLINED: [(f32, usize); 4] = [(2.0, 120), (0.4, 70), (0.05, 25), (0.0, 8)];
/// The same for one that is inlined into itself, which is done once.
const MAX_RECURSIVE: usize = 30;

/// A call that is to be inlined.
pub struct Plan<'a> {
    function: &'a Function,
    analysis: Rc<Analysis>,
    /// The unit's register that has the closure.
    origin: usize,
    arguments: usize,
    shift: usize,
}

impl<'a> Builder<'a> {
    /// About how many times the current instruction runs for each call or iteration of the unit.
    pub(super) fn frequency(&self) -> f32 {
        self.scope().weight * self.site().hits() as f32
    }

    /// Decides whether to inline a call of `target`, whose closure will be in the unit's register `origin`.
    pub(super) fn plan(&mut self, target: Target, origin: usize, arguments: usize) -> Option<Plan<'a>> {
        let function = self.request.callee(target)?;
        let shift = if function.is_variadic { arguments.max(target.parameters.into()) } else { 0 };
        let reached = || function.code.iter().enumerate().filter(|&(pc, _)| function.site(pc).was_reached());
        let limit = match self.scopes.iter().filter(|scope| scope.function.target == target).count() {
            0 => MAX_INLINED.into_iter().find(|&(least, _)| self.frequency() >= least)?.1,
            1 if self.frequency() >= MAX_INLINED[1].0 => MAX_RECURSIVE,
            _ => 0,
        };
        // Past a comfortable size, only what is no larger than a call is inlined.
        let limit = if self.graph.instructions.len() < COMFORTABLE_NODES { limit } else { limit.min(MAX_INLINED[3].1) };
        let is_worthwhile = self.scopes.len() <= MAX_DEPTH
            && self.site().strikes() == 0
            && origin + 1 + shift + function.frame_size <= tier::MAX_SLOTS
            && (1..=limit).contains(&reached().count())
            && reached().all(|(_, instruction)| instruction.op != Op::TailCall);
        let analysis = is_worthwhile.then(|| self.analyse(function))?;
        Some(Plan { function, analysis, origin, arguments, shift })
    }

    fn callee_identity(&self) -> u64 {
        foldhash::fast::FixedState::default().hash_one((self.scope().identity, self.scope().pc))
    }

    /// Notes code that can fail for lack of memory with no frames in place, which an inlined `pcall` would not catch.
    pub(super) fn note_allocation(&mut self) {
        for scope in self.scopes.iter().filter(|scope| matches!(scope.caller, Caller::Protected(..))) {
            self.allocating.push(scope.identity);
            self.guesses.were_wrong = true;
        }
    }

    /// Runs a call inline, and says whether it can return. If so, `results` values, or all, are at its origin.
    pub(super) fn inline(&mut self, plan: Plan<'a>, caller: Caller, results: Option<usize>) -> bool {
        let Plan { function, analysis, origin, arguments, shift } = plan;
        let (base, parameters) = (origin + 1 + shift, usize::from(function.target.parameters));
        self.pad(origin + 1, arguments, parameters);
        for index in (0..parameters).filter(|_| shift > 0) {
            let value = self.read_at(origin + 1 + index);
            self.state.set(origin + 1 + index, Register::Dead);
            self.state.set(base + index, Register::Held(value, false));
        }
        self.state.top = None;
        self.slots_needed = self.slots_needed.max(base + function.frame_size.max(results.unwrap_or(0)));
        let scope = Scope {
            base,
            shift,
            caller,
            results,
            frame: self.scope().frame + 1 + usize::from(matches!(caller, Caller::Protected(..))),
            identity: self.callee_identity(),
            weight: self.frequency() / function.calls.max(1) as f32,
            ..Scope::new(function, analysis, 0)
        };
        self.scopes.push(scope);
        self.goto(0);
        self.region(0, function.code.len() - 1, false);
        let mut returns = self.scopes.pop().map_or(Vec::new(), |scope| scope.returns);
        if returns.windows(2).any(|pair| pair[0].top() != pair[1].top()) {
            self.on_each(&mut returns, |this| this.forget_top(origin));
        }
        let can_return = !returns.is_empty();
        if can_return {
            self.merge(returns);
        }
        can_return
    }

    /// Leaves an open list from the unit's register `first` to the VM.
    fn forget_top(&mut self, first: usize) {
        if let Some(top) = self.state.top.take() {
            self.save_from(first);
            let (first, count) = (self.address_of(first), self.word((top - first) as u64));
            self.set_top(first, count);
        }
        self.state.registers.truncate(first);
    }

    pub(super) fn return_inline(&mut self, Instruction { a, b, .. }: Instruction) {
        let Scope { base, shift, results, .. } = *self.scope();
        let (origin, first) = (base - shift - 1, self.index(a));
        if let Some(count) = self.count(a, b) {
            let kept = count.min(results.unwrap_or(count));
            let values: Vec<Val> = (first..first + kept).map(|index| self.read_at(index)).collect();
            self.state.registers.truncate(origin);
            (origin..).zip(values).for_each(|(index, value)| self.state.set(index, Register::Held(value, false)));
            self.pad(origin, kept, results.unwrap_or(0));
            self.state.top = results.is_none().then_some(origin + kept);
        } else {
            let (count, least) = (self.measure(a, b), results.unwrap_or(0));
            let operands = [self.address_of(origin), self.address_of(first), count, self.word(least as u64)];
            self.helper(helpers::copy_list(), &operands);
            self.state.registers.truncate(origin);
            (origin..origin + least).for_each(|index| self.state.set(index, Register::Stored(Kind::Any)));
        }
        let edge = self.edge();
        self.scope_mut().returns.push(edge);
    }

    /// Inlines a `pcall` or an `xpcall` that has always succeeded, with the function that it protects.
    pub(super) fn protect(
        &mut self,
        builtin: &'static Builtin,
        Instruction { a, b, c, .. }: Instruction,
    ) -> Option<()> {
        let (site, first, is_handled) = (self.site(), self.index(a), builtin.name() == "xpcall");
        let below = 1 + usize::from(is_handled);
        let target = site.protected().filter(|_| !(site.has_seen(Seen::FAILURES) || is_handled && c == OPEN))?;
        let plan = self.plan(target, first + below, self.count(a + 1, b)?.checked_sub(below)?)?;
        // What allocates inside may only be an object from outside, which can be allocated first.
        match self.guesses.allocations.get(&self.callee_identity()) {
            None => {}
            Some(1) => self.allocate_all(&[]),
            Some(_) => return None,
        }
        let protector = self.read(a);
        self.expect_builtin(protector, builtin);
        self.expect_closure(first + 1, Some(target));
        if is_handled {
            let handler = self.read(a + 2);
            let handler =
                self.expect(handler, site.only_tag(1).filter(|&tag| tag == tag::NATIVE).unwrap_or(tag::CLOSURE));
            let body = self.read(a + 1);
            self.write(a + 1, handler);
            self.write(a + 2, body);
        }
        let results = wanted(c).map(|count| count.saturating_sub(1));
        if self.inline(plan, Caller::Protected(recorded(c), is_handled), results) {
            for index in (first + 1..=first + results.unwrap_or(0)).filter(|_| is_handled) {
                let value = self.read_at(index + 1);
                self.write_at(index, value);
            }
            let succeeded = self.boolean(true);
            self.write(a, succeeded);
            self.goto(self.scope().pc + 1);
        }
        Some(())
    }
}
