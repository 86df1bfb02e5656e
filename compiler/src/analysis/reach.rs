//! A walk over the code that can run, for the two questions whose answers ignore dead code.
//!
//! *Which closures are shared?* Luau makes one closure of a function if every variable that it captures is never
//! assigned, and is either declared at the top level outside any loop or holds a function that is itself shared.
//! Scripts can see that, by comparing functions.
//!
//! *Does a `continue` skip a local that its `until` uses?* That is an error, even in a function that is dead.
//!
//! The generator leaves out at least the code that is left out here, so it meets no `continue` that was not checked.

use std::mem;

use super::{Analysis, functions_outside_types};
use crate::ast::{
    Arm, Ast, Block, Expression, ExpressionKind, Function, Id, Initial, Key, List, Nodes, Statement, StatementKind,
    Variable,
};
use crate::error::{Failure, Result};

/// For each function, whether it is shared.
pub(super) fn walk(ast: &Ast, analysis: &Analysis) -> Result<Vec<bool>> {
    let mut walker = Walker {
        ast,
        nodes: &ast.nodes,
        analysis,
        functions: vec![Sharing::Unreached; ast.nodes.count::<Function>()],
        depth: 0,
        unshared_below: u32::MAX,
        first_continue: None,
    };
    walker.block(ast.nodes[ast.main].body)?;
    // `main` is never reached, and seldom is any other.
    if walker.functions.iter().filter(|&&sharing| sharing == Sharing::Unreached).count() > 1 {
        for (function, _) in functions_outside_types(&ast.nodes, ast.main) {
            if walker.functions[function.index()] == Sharing::Unreached {
                walker.function(function)?;
            }
        }
    }
    Ok(walker.functions.iter().map(|&sharing| sharing == Sharing::Shared).collect())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sharing {
    Unreached,
    Never,
    /// The walk is inside it.
    Undecided,
    Shared,
}

struct Walker<'ast> {
    ast: &'ast Ast,
    nodes: &'ast Nodes,
    analysis: &'ast Analysis,
    functions: Vec<Sharing>,
    depth: u32,
    /// What the current function has captured so far keeps every function deeper than this from being shared.
    unshared_below: u32,
    /// The line of the innermost loop's first `continue`.
    first_continue: Option<u32>,
}

/// Whether control can reach the end of a statement or a block.
type FallsThrough = bool;

impl Walker<'_> {
    fn function(&mut self, function: Id<Function>) -> Result {
        let nodes = self.nodes;
        let outer = mem::replace(&mut self.unshared_below, u32::MAX);
        self.functions[function.index()] = Sharing::Undecided;
        self.depth += 1;
        for parameter in &nodes[nodes[function].parameters] {
            if let Initial::Default(value) = parameter.initial {
                self.expression(value)?;
            }
        }
        self.block(nodes[function].body)?;
        self.functions[function.index()] =
            if self.depth <= self.unshared_below { Sharing::Shared } else { Sharing::Never };
        self.depth -= 1;
        self.unshared_below = self.unshared_below.min(outer);
        Ok(())
    }

    fn capture(&mut self, id: Id<Variable>) {
        let variable = &self.nodes[id];
        let function = match variable.initial {
            Initial::Function(function) => Some(function),
            Initial::Value(value) => match self.nodes[value].kind {
                ExpressionKind::Function(function) => Some(function),
                _ => None,
            },
            _ => None,
        };
        let depth = match function.map(|function| self.functions[function.index()]) {
            _ if self.analysis.usage.of(id).is_assigned || variable.lives_in_export_table() => variable.function_depth,
            _ if variable.function_depth == 0 && !variable.is_in_loop => return,
            Some(Sharing::Shared) => return,
            // A function may refer to itself, but the functions inside it may not refer to it.
            Some(Sharing::Undecided) => variable.function_depth + 1,
            Some(Sharing::Never | Sharing::Unreached) | None => variable.function_depth,
        };
        self.unshared_below = self.unshared_below.min(depth);
    }

    fn block(&mut self, block: Block) -> Result<FallsThrough> {
        let nodes = self.nodes;
        for statement in &nodes[block] {
            if !self.statement(statement)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn statement(&mut self, statement: &Statement) -> Result<FallsThrough> {
        let nodes = self.nodes;
        match statement.kind {
            StatementKind::Do(body) => return self.block(body),
            StatementKind::If { arms, otherwise } => return self.if_statement(&nodes[arms], otherwise),
            StatementKind::Break => return Ok(false),
            StatementKind::Continue => {
                self.first_continue.get_or_insert(statement.line);
                return Ok(false);
            }
            StatementKind::Return(values) => return self.expressions(&nodes[values]).map(|()| false),
            StatementKind::While { condition, .. } if self.truth(condition) == Some(false) => Ok(()),
            StatementKind::While { condition, body } => self.simple_loop(&[condition], body),
            StatementKind::Repeat { body, condition, condition_expressions } => {
                self.repeat_loop(body, condition, condition_expressions)
            }
            StatementKind::NumericFor(id) => {
                let numeric = &nodes[id];
                self.expressions(numeric.step.as_slice())?;
                self.simple_loop(&[numeric.first, numeric.limit], numeric.body)
            }
            StatementKind::GenericFor { values, body, .. } => {
                self.values(&nodes[values], 3)?;
                self.simple_loop(&[], body)
            }
            StatementKind::Call(call) => self.expression(call),
            StatementKind::Local { variables, values } => self.values(&nodes[values], variables.len()),
            StatementKind::LocalFunction { function, .. } => self.function(function),
            StatementKind::Assign { targets, values } => {
                self.expressions(&nodes[targets])?;
                self.values(&nodes[values], targets.len())
            }
            StatementKind::CompoundAssign { target, value, .. } | StatementKind::Function { target, value } => {
                self.expressions(&[target, value])
            }
            StatementKind::TypeAlias { .. } | StatementKind::TypeFunction { .. } => Ok(()),
        }
        .map(|()| true)
    }

    fn if_statement(&mut self, arms: &[Arm], otherwise: Block) -> Result<FallsThrough> {
        let mut falls_through = false;
        for arm in arms {
            if let Some(effect) = self.analysis.effect_of_false_condition(self.nodes, arm.condition) {
                self.values(&[effect], 0)?;
                continue;
            }
            match self.truth(arm.condition) {
                Some(false) => {}
                Some(true) => return Ok(falls_through | self.block(arm.body)?),
                None => {
                    self.expression(arm.condition)?;
                    falls_through |= self.block(arm.body)?;
                }
            }
        }
        Ok(falls_through | self.block(otherwise)?)
    }

    fn simple_loop(&mut self, header: &[Id<Expression>], body: Block) -> Result {
        self.expressions(header)?;
        let outer = self.first_continue;
        self.block(body)?;
        self.first_continue = outer;
        Ok(())
    }

    fn repeat_loop(&mut self, body: Block, condition: Id<Expression>, expressions: List<Expression>) -> Result {
        let nodes = self.nodes;
        let outer = self.first_continue.take();
        let mut skipped_from = None;
        for statement in &nodes[body] {
            self.statement(statement)?;
            skipped_from = skipped_from.or(self.first_continue.map(|_| statement.span.end));
        }
        if let Some((line, skipped_from)) = mem::replace(&mut self.first_continue, outer).zip(skipped_from) {
            self.check_none_skipped(condition, expressions, skipped_from, line)?;
        }
        self.expression(condition)
    }

    /// Checks that the condition of a `repeat` uses no local that is declared after the offset `skipped_from`.
    fn check_none_skipped(
        &self,
        condition: Id<Expression>,
        expressions: List<Expression>,
        skipped_from: u32,
        line: u32,
    ) -> Result {
        let span = self.nodes[condition].span;
        for expression in expressions.ids() {
            let ExpressionKind::Local { variable, is_upvalue } = self.nodes[expression].kind else { continue };
            let variable = &self.nodes[variable];
            let is_propagated = is_upvalue && self.analysis.constants.fixed(expression).is_some();
            if (skipped_from..span.start).contains(&variable.span.start) && !is_propagated {
                let name = self.ast.strings.text(variable.name);
                let message = format_args!(
                    "Local {name} used in the repeat..until condition is undefined because continue statement on line \
                     {line} jumps over it"
                );
                return Err(Failure::new(span, message));
            }
        }
        Ok(())
    }

    fn truth(&self, expression: Id<Expression>) -> Option<bool> {
        self.analysis.constants.fixed_truth(expression)
    }

    /// Values of which only the first `wanted` are used.
    fn values(&mut self, values: &[Id<Expression>], wanted: usize) -> Result {
        for (position, &value) in values.iter().enumerate() {
            if position < wanted || !self.analysis.is_inert(self.nodes, value) {
                self.expression(value)?;
            }
        }
        Ok(())
    }

    fn expressions(&mut self, expressions: &[Id<Expression>]) -> Result {
        expressions.iter().try_for_each(|&expression| self.expression(expression))
    }

    fn expression(&mut self, expression: Id<Expression>) -> Result {
        let nodes = self.nodes;
        match nodes[expression].kind {
            _ if self.analysis.constants.fixed(expression).is_some() => Ok(()),
            ExpressionKind::Local { variable, is_upvalue: true } => {
                self.capture(variable);
                Ok(())
            }
            ExpressionKind::Function(function) => self.function(function),
            ExpressionKind::Field { object: inner, .. }
            | ExpressionKind::Unary { operand: inner, .. }
            | ExpressionKind::Parenthesized(inner)
            | ExpressionKind::Cast { inner, .. }
            | ExpressionKind::Instantiation { inner, .. } => self.expression(inner),
            ExpressionKind::Index { object: first, key: second }
            | ExpressionKind::Binary { left: first, right: second, .. } => {
                self.expression(first)?;
                self.expression(second)
            }
            ExpressionKind::Call { callee: first, arguments, .. }
            | ExpressionKind::MethodCall { object: first, arguments, .. } => {
                self.expression(first)?;
                self.expressions(&nodes[arguments])
            }
            ExpressionKind::If { condition, consequent, alternative } => match self.truth(condition) {
                Some(truth) => self.expression(if truth { consequent } else { alternative }),
                None => self.expressions(&[condition, consequent, alternative]),
            },
            ExpressionKind::Interpolation(pieces) => self.expressions(&nodes[pieces]),
            ExpressionKind::Table(items) => nodes[items].iter().try_for_each(|item| {
                if let Key::Computed(key) = item.key {
                    self.expression(key)?;
                }
                self.expression(item.value)
            }),
            ExpressionKind::Local { .. } | ExpressionKind::Global(_) | ExpressionKind::Varargs => Ok(()),
            ExpressionKind::Nil | ExpressionKind::Boolean(_) | ExpressionKind::String(_) => Ok(()),
            ExpressionKind::Number(_) | ExpressionKind::Integer(_) => Ok(()),
        }
    }
}
