//! Blocks, declarations, `if` and `return`.

use luwu_bytecode::{OPEN, Op, Source};
use luwu_fflags::Flag;

use super::call::Results;
use super::code::Jumps;
use super::expression::{Destination, KeyOperand};
use super::{Generator, Register};
use crate::analysis::Value;
use crate::ast::{Arm, Block, Expression, ExpressionKind, Id, List, Span, Statement, StatementKind, Variable};
use crate::error::{Failure, Result};

impl Generator<'_, '_> {
    pub(super) fn block(&mut self, block: Block) -> Result {
        let scope = self.scope();
        self.statements(block)?;
        self.end_scope(scope);
        Ok(())
    }

    /// The statements of a block, whose scope the caller ends.
    pub(super) fn statements(&mut self, block: Block) -> Result {
        let nodes = self.nodes;
        for statement in &nodes[block] {
            self.statement(statement)?;
        }
        Ok(())
    }

    pub(super) fn statement(&mut self, statement: &Statement) -> Result {
        if !self.code.is_reachable() {
            return Ok(());
        }
        let (nodes, top) = (self.nodes, self.top);
        let Statement { kind, span, line } = *statement;
        if !matches!(kind, StatementKind::Do(_) | StatementKind::TypeAlias { .. }) {
            self.visit_line(line, 1);
        }
        match kind {
            StatementKind::Local { variables, values } => return self.local(variables, &nodes[values], span),
            StatementKind::LocalFunction { variable, function } => {
                let register = self.declare_function(variable, function)?;
                return if nodes[variable].is_exported { self.export(variable, register) } else { Ok(()) };
            }
            StatementKind::Do(body) => self.block(body),
            StatementKind::If { arms, otherwise } => self.if_statement(&nodes[arms], otherwise),
            StatementKind::While { condition, body } => self.while_loop(condition, body, line),
            StatementKind::Repeat { body, condition, .. } => self.repeat_loop(body, condition),
            StatementKind::NumericFor(numeric) => self.numeric_loop(&nodes[numeric], statement),
            StatementKind::GenericFor { variables, values, body } => {
                self.generic_loop(variables, &nodes[values], body, statement)
            }
            StatementKind::Break | StatementKind::Continue => {
                self.leave_iteration(matches!(kind, StatementKind::Break));
                Ok(())
            }
            StatementKind::Return(values) => self.return_statement(&nodes[values], span),
            StatementKind::Call(call) => self.call(call, Results::Fixed(0)).map(drop),
            StatementKind::Assign { targets, values } => match (&nodes[targets], &nodes[values]) {
                (&[target], &[value]) => self.assign(target, value),
                (targets, values) => self.assign_list(targets, values, span),
            },
            StatementKind::CompoundAssign { operator, target, value } => {
                self.compound_assign(operator, target, value, span)
            }
            StatementKind::Function { target, value } => self.assign(target, value),
            StatementKind::TypeAlias { .. } | StatementKind::TypeFunction { .. } => Ok(()),
        }?;
        self.top = top;
        Ok(())
    }

    fn local(&mut self, variables: List<Variable>, values: &[Id<Expression>], span: Span) -> Result {
        if self.nodes[variables][0].is_exported {
            return self.export_variables(variables, values, span);
        }
        // The values of an open tail must arrive side by side, so those variables are placed together.
        let has_open_tail = values.len() < variables.len() && values.last().is_some_and(|&last| self.is_open(last));
        let single = if has_open_tail { values.len() - 1 } else { variables.len() };
        let value = |position: usize| values.get(position).copied();
        let needed = variables.ids().enumerate().filter(|&(position, variable)| {
            position >= single
                || !self.is_propagated(variable) && self.shared_register(variable, value(position)).is_none()
        });
        self.reserve(needed.count(), span)?;

        let mut next = self.top;
        for (position, variable) in variables.ids().enumerate().take(single) {
            if !self.is_propagated(variable) && self.shared_register(variable, value(position)).is_none() {
                self.push_adjusted(value(position).as_slice(), 1, span)?;
            }
        }
        self.push_adjusted(values.get(single..).unwrap_or_default(), variables.len() - single, span)?;

        for (position, variable) in variables.ids().enumerate() {
            if self.is_propagated(variable) {
                continue;
            }
            let shared = self.shared_register(variable, value(position));
            self.declare(variable, shared.unwrap_or(next))?;
            next += u32::from(shared.is_none());
        }
        Ok(())
    }

    /// Whether a variable needs no register, because its value is put wherever it is used.
    fn is_propagated(&self, variable: Id<Variable>) -> bool {
        !self.keeps_variables && self.constant_variable(variable).is_some()
    }

    /// After `local a = b`, the two can share a register if neither is ever assigned.
    fn shared_register(&self, variable: Id<Variable>, value: Option<Id<Expression>>) -> Option<Register> {
        let original = self.variable_of(value?)?;
        self.own_register(original)
            .filter(|_| self.level >= 1 && !self.is_assigned(variable) && !self.is_assigned(original))
    }

    fn export_variables(&mut self, variables: List<Variable>, values: &[Id<Expression>], span: Span) -> Result {
        let first = self.push_adjusted(values, variables.len(), span)?;
        for (register, variable) in (first..).zip(variables.ids()) {
            self.export(variable, register)?;
        }
        self.top = first;
        Ok(())
    }

    /// Stores the first value of an exported variable.
    fn export(&mut self, variable: Id<Variable>, value: Register) -> Result {
        let table = self.export_table(self.top)?;
        let name = self.name(self.nodes[variable].name);
        self.set(table, KeyOperand::Name(name), Source::Register(value as u8));
        Ok(())
    }

    pub(super) fn default_argument(&mut self, parameter: Register, value: Id<Expression>) -> Result {
        self.unit.require(Flag::LuwuDefaultArguments);
        let nil = self.constant_source(Value::Nil);
        let mut is_given = Jumps::default();
        self.code.branch(Op::JumpUnlessEq, parameter, nil.encode(), &mut is_given);
        self.evaluate(value, Destination::scratch(parameter))?;
        self.code.bind(is_given);
        Ok(())
    }

    fn if_statement(&mut self, arms: &[Arm], otherwise: Block) -> Result {
        let mut end = Jumps::default();
        for (position, arm) in arms.iter().enumerate() {
            if position > 0 {
                self.visit_line(arm.line, 1);
            }
            if let Some(effect) = self.unit.analysis.effect_of_false_condition(self.nodes, arm.condition) {
                self.discard(effect)?;
                continue;
            }
            let mut next = Jumps::default();
            self.branch(arm.condition, false, &mut next)?;
            self.block(arm.body)?;
            if position + 1 < arms.len() || !otherwise.is_empty() {
                self.code.jump(&mut end);
            }
            self.code.bind(next);
        }
        self.block(otherwise)?;
        self.code.bind(end);
        Ok(())
    }

    fn return_statement(&mut self, values: &[Id<Expression>], span: Span) -> Result {
        if values.len() >= OPEN as usize {
            return Err(Failure::new(span, "Exceeded return count limit; simplify the code to compile"));
        }
        if let Some(first) = self.adjacent_locals(values) {
            self.emit_return(first, values.len() as u32);
            return Ok(());
        }
        let first = self.top;
        self.reserve(values.len(), span)?;
        let count = match *values {
            [call] if self.is_tail_call(call) => {
                self.unit.require(Flag::LuaTailCalls);
                self.push_results(call, Results::Tail)?;
                self.code.emit(Op::Return, first, OPEN, 0);
                return Ok(());
            }
            // In this form a comparison ends in a jump to the `Return`, which becomes a `Return` of its own.
            [value] if self.is_comparison(value) => {
                self.top += 1;
                self.evaluate(value, Destination::live(first)).map(|()| 1)
            }
            _ => self.push_list(values),
        }?;
        self.emit_return(first, count);
        Ok(())
    }

    /// The first register, if the values are locals that are already side by side.
    fn adjacent_locals(&self, values: &[Id<Expression>]) -> Option<Register> {
        let first = values.first().map_or(Some(0), |&value| self.register_of(value))?;
        (first..).zip(values).all(|(register, &value)| self.register_of(value) == Some(register)).then_some(first)
    }

    fn is_tail_call(&self, value: Id<Expression>) -> bool {
        self.unit.options.flags.is_on(Flag::LuaTailCalls)
            && self.is_open(value)
            && !matches!(self.nodes[value].kind, ExpressionKind::Varargs)
    }

    fn is_comparison(&self, value: Id<Expression>) -> bool {
        matches!(self.nodes[value].kind, ExpressionKind::Binary { operator, .. } if operator.is_comparison())
    }
}
