//! Loops. Each is tested at the bottom, so that an iteration takes one branch.

use luwu_bytecode::{MAX_REGISTERS, Op};

use super::Generator;
use super::code::Jumps;
use super::expression::Destination;
use super::variable::Scope;
use crate::analysis::Value;
use crate::ast::{Block, Expression, ExpressionKind, Id, List, NumericLoop, Statement, Variable};
use crate::error::Result;

/// How many statements and operators an unrolled loop may come to.
pub(super) const UNROLL_BUDGET: usize = 128;

const MAX_UNROLLED_ITERATIONS: usize = 25;

/// The longest condition, in instructions, that a `while` loop has a second copy of to save the jump into it.
const MAX_COPIED_CONDITION: usize = 8;

/// A loop whose body is being generated.
pub(super) struct Loop {
    breaks: Jumps,
    continues: Jumps,
    /// What `break` leaves.
    scope: Scope,
    /// What `continue` leaves. In a `repeat`, the locals that the condition can see are outside it.
    continue_scope: Scope,
}

impl Generator<'_, '_> {
    fn begin_loop(&mut self, breaks: Jumps) {
        let scope = self.scope();
        self.loops.push(Loop { breaks, continues: Jumps::default(), scope, continue_scope: scope });
    }

    fn innermost_loop(&mut self) -> &mut Loop {
        self.loops.last_mut().expect("the parser checks that there is a loop")
    }

    /// Ends the innermost loop's body, where `continue` leads, and returns the loop's `break`s.
    fn end_iteration(&mut self) -> Jumps {
        let scope = self.innermost_loop().continue_scope;
        self.end_scope(scope);
        let Loop { breaks, continues, .. } = self.loops.pop().expect("a loop has begun");
        self.code.bind(continues);
        breaks
    }

    /// `break` or `continue`.
    pub(super) fn leave_iteration(&mut self, is_break: bool) {
        let Loop { scope, continue_scope, .. } = *self.innermost_loop();
        self.close_cells(if is_break { scope } else { continue_scope });
        let innermost = self.loops.last_mut().expect("the parser checks that there is a loop");
        self.code.jump(if is_break { &mut innermost.breaks } else { &mut innermost.continues });
    }

    pub(super) fn while_loop(&mut self, condition: Id<Expression>, body: Block, line: u32) -> Result {
        let (mut exits, mut entry) = (Jumps::default(), Jumps::default());
        let before = self.code.position();
        self.branch(condition, false, &mut exits)?;
        if !self.code.is_reachable() {
            self.code.bind(exits);
            return Ok(());
        }
        // Two copies of a shared closure would be two closures.
        let is_copied = self.code.since(before).len() <= MAX_COPIED_CONDITION
            && !self.code.since(before).any(|op| matches!(op, Op::Closure | Op::SharedClosure));
        if !is_copied {
            self.code.rewind(before);
            exits = Jumps::default();
            self.code.jump(&mut entry);
        }

        let start = self.code.loop_start();
        self.begin_loop(exits);
        self.statements(body)?;
        let exits = self.end_iteration();
        self.code.bind(entry);
        self.code.line = line;
        self.branch_back(condition, true, start)?;
        self.code.bind(exits);
        Ok(())
    }

    fn branch_back(&mut self, condition: Id<Expression>, when: bool, start: u32) -> Result {
        let mut again = Jumps::default();
        self.branch(condition, when, &mut again)?;
        self.code.bind_to(again, start);
        Ok(())
    }

    pub(super) fn repeat_loop(&mut self, body: Block, condition: Id<Expression>) -> Result {
        let (nodes, scope) = (self.nodes, self.scope());
        let start = self.code.loop_start();
        self.begin_loop(Jumps::default());
        for statement in &nodes[body] {
            self.statement(statement)?;
            if self.innermost_loop().continues.is_empty() {
                self.innermost_loop().continue_scope = self.scope();
            }
        }
        let breaks = self.end_iteration();

        self.code.line = nodes[condition].line;
        let mut done = Jumps::default();
        if self.has_cells(scope) {
            // The condition can use the cells, so they are closed after it, on both ways out.
            self.branch(condition, true, &mut done)?;
            self.close_cells(scope);
            self.code.emit(Op::Jump, 0, 0, start);
        } else {
            self.branch_back(condition, false, start)?;
        }
        self.code.bind(done);
        self.end_scope(scope);
        self.code.bind(breaks);
        Ok(())
    }

    pub(super) fn numeric_loop(&mut self, numeric: &NumericLoop, statement: &Statement) -> Result {
        if let Some(indices) = self.indices_to_unroll(numeric) {
            return self.unroll(numeric, &indices);
        }
        let step = numeric.step.filter(|&step| self.constant(step) != Some(Value::Number(1.0)));
        let base = self.loop_bounds(numeric, step, statement)?;
        let has_unit_step = step.is_none().into();
        let mut exits = Jumps::default();
        self.code.branch(Op::ForPrepare, base, has_unit_step, &mut exits);

        let start = self.code.loop_start();
        self.begin_loop(exits);
        // Assigning the variable must not disturb the loop.
        let register = if self.is_assigned(numeric.variable) { self.allocate(1, statement.span)? } else { base + 2 };
        self.code.copy(register, base + 2);
        self.declare(numeric.variable, register)?;
        self.statements(numeric.body)?;
        let exits = self.end_iteration();
        self.code.line = statement.line;
        self.code.emit(Op::ForLoop, base, has_unit_step, start);
        self.code.bind(exits);
        Ok(())
    }

    /// Evaluates the limit, the step and the first index into three new registers, and returns the first of them.
    fn loop_bounds(
        &mut self,
        numeric: &NumericLoop,
        step: Option<Id<Expression>>,
        statement: &Statement,
    ) -> Result<u32> {
        let base = self.allocate(3, statement.span)?;
        // The first index comes first in the source, but has the highest register. If it can wait, each of the others
        // is evaluated at the top, where a call needs no `Move`.
        let can_wait = self.is_simple_argument(numeric.first);
        if !can_wait {
            self.evaluate(numeric.first, Destination::scratch(base + 2))?;
        }
        for (register, bound) in (base..).zip([numeric.limit].into_iter().chain(step)) {
            self.top = if can_wait { register + 1 } else { base + 3 };
            self.evaluate(bound, Destination::scratch(register))?;
        }
        self.top = base + 3;
        let line = match (numeric.step, step) {
            (Some(unit_step), None) => self.nodes[unit_step].line,
            _ => self.code.line,
        };
        if can_wait {
            self.evaluate(numeric.first, Destination::scratch(base + 2))?;
        }
        self.code.line = line;
        Ok(base)
    }

    /// The value of the variable in each iteration, if the loop is to be unrolled.
    fn indices_to_unroll(&self, numeric: &NumericLoop) -> Option<Vec<f64>> {
        if self.unroll_budget == 0 || self.is_assigned(numeric.variable) {
            return None;
        }
        let number = |bound| match self.constant(bound) {
            Some(Value::Number(number)) if number.is_finite() => Some(number),
            _ => None,
        };
        let (first, limit) = (number(numeric.first)?, number(numeric.limit)?);
        let step = numeric.step.map_or(Some(1.0), number).filter(|&step| step != 0.0)?;
        let indices: Vec<f64> = std::iter::successors(Some(first), |index| Some(index + step))
            .take_while(|&index| if step > 0.0 { index <= limit } else { limit <= index })
            .take(MAX_UNROLLED_ITERATIONS + 1)
            .collect();
        let cost = indices.len() * self.unrolled_weight(numeric)?;
        (indices.len() <= MAX_UNROLLED_ITERATIONS && cost <= self.unroll_budget).then_some(indices)
    }

    /// The size of a loop's body, unless it is large or a script could notice that it had been unrolled.
    fn unrolled_weight(&self, numeric: &NumericLoop) -> Option<usize> {
        // A function is generated once, so it cannot have one iteration's constants in it.
        if numeric.has_function || numeric.body_expressions.len() > 4 * UNROLL_BUDGET {
            return None;
        }
        let line = |expression: Id<Expression>| self.nodes[expression].line;
        let mut weight = numeric.statement_count as usize;
        for expression in numeric.body_expressions.ids() {
            weight += match self.nodes[expression].kind {
                // Folding a part of one of these would move the line of an error in the rest.
                ExpressionKind::Binary { left, right, .. } if line(left) != line(right) => return None,
                ExpressionKind::If { alternative, .. } if line(expression) != line(alternative) => return None,
                _ if self.fixed(expression).is_some() => 0,
                ExpressionKind::Local { .. } | ExpressionKind::Parenthesized(_) | ExpressionKind::Cast { .. } => 0,
                _ => 1,
            };
        }
        Some(weight)
    }

    fn unroll(&mut self, numeric: &NumericLoop, indices: &[f64]) -> Result {
        let budget = self.unroll_budget;
        self.unroll_budget /= indices.len().max(1);
        let mut breaks = Jumps::default();
        for &index in indices {
            let unit = &mut *self.unit;
            unit.analysis.constants.begin_iteration(
                self.nodes,
                &mut unit.strings,
                &unit.analysis.usage,
                numeric,
                index,
            );
            self.begin_loop(breaks);
            let result = self.statements(numeric.body);
            // Even after a failure, since the function may be generated again.
            self.unit.analysis.constants.end_iteration();
            result?;
            breaks = self.end_iteration();
        }
        self.code.bind(breaks);
        self.unroll_budget = budget;
        Ok(())
    }

    pub(super) fn generic_loop(
        &mut self,
        variables: List<Variable>,
        values: &[Id<Expression>],
        body: Block,
        statement: &Statement,
    ) -> Result {
        let base = self.push_adjusted(values, 3, statement.span)?;
        self.reserve(variables.len().max(2), statement.span)?;
        // The VM may call the iterator there, and has a spare slot past the last register.
        self.reserve((MAX_REGISTERS - self.top).min(3) as usize, statement.span)?;
        let mut entry = Jumps::default();
        self.code.branch(Op::IteratePrepare, base, 0, &mut entry);

        let start = self.code.loop_start();
        self.begin_loop(Jumps::default());
        let first = self.allocate(variables.len(), statement.span)?;
        for (register, variable) in (first..).zip(variables.ids()) {
            self.declare(variable, register)?;
        }
        self.statements(body)?;
        let exits = self.end_iteration();
        self.code.bind(entry);
        self.code.line = statement.line;
        self.code.emit(Op::IterateLoop, base, variables.len() as u32, start);
        self.code.bind(exits);
        Ok(())
    }
}
