//! Expressions that are compiled to jumps: comparisons, `and`, `or`, `not` and `if`.

use luwu_bytecode::{Op, Source};

use super::code::Jumps;
use super::expression::Destination;
use super::{Generator, Register};
use crate::analysis::Value;
use crate::ast::{BinaryOperator, Expression, ExpressionKind, Id, UnaryOperator};
use crate::error::Result;

impl Generator<'_, '_> {
    /// Takes one of `jumps` if the condition's truthiness is `when`, and otherwise falls through.
    pub(super) fn branch(&mut self, condition: Id<Expression>, when: bool, jumps: &mut Jumps) -> Result {
        self.branch_keeping(condition, when, None, jumps)
    }

    /// Like `branch`. If it jumps, the condition's value is in `keep`, which is scratch.
    fn branch_keeping(
        &mut self,
        condition: Id<Expression>,
        when: bool,
        keep: Option<Register>,
        jumps: &mut Jumps,
    ) -> Result {
        if !self.code.is_reachable() {
            return Ok(());
        }
        if let Some(truth) = self.truth(condition) {
            if truth == when {
                keep.map_or(Ok(()), |keep| self.evaluate(condition, Destination::scratch(keep)))?;
                self.code.jump(jumps);
            }
            return Ok(());
        }
        match self.nodes[condition].kind {
            ExpressionKind::Parenthesized(inner) | ExpressionKind::Cast { inner, .. } => {
                self.branch_keeping(inner, when, keep, jumps)
            }
            ExpressionKind::Unary { operator: UnaryOperator::Not, operand } if keep.is_none() => {
                self.branch(operand, !when, jumps)
            }
            ExpressionKind::Binary { operator, left, right } if operator.short_circuits_on() == Some(when) => {
                self.branch_keeping(left, when, keep, jumps)?;
                self.branch_keeping(right, when, keep, jumps)
            }
            ExpressionKind::Binary { operator, left, right } if operator.short_circuits_on() == Some(!when) => {
                let mut settled = Jumps::default();
                self.branch(left, !when, &mut settled)?;
                self.branch_keeping(right, when, keep, jumps)?;
                self.code.bind(settled);
                Ok(())
            }
            ExpressionKind::Binary { operator, left, right } if operator.is_comparison() => {
                if let Some(keep) = keep {
                    self.load(keep, Value::Boolean(when));
                }
                self.compare(operator, left, right, when, jumps)
            }
            _ => self.test(condition, when, keep, jumps),
        }
    }

    fn test(&mut self, value: Id<Expression>, when: bool, keep: Option<Register>, jumps: &mut Jumps) -> Result {
        let top = self.top;
        let register = match keep {
            Some(keep) => self.evaluate(value, Destination::scratch(keep)).map(|()| keep),
            None => self.register(value),
        }?;
        self.code.branch(if when { Op::JumpIf } else { Op::JumpUnless }, register, 0, jumps);
        self.top = top;
        Ok(())
    }

    fn compare(
        &mut self,
        operator: BinaryOperator,
        left: Id<Expression>,
        right: Id<Expression>,
        when: bool,
        jumps: &mut Jumps,
    ) -> Result {
        let top = self.top;
        let (op, first, second) = if matches!(operator, BinaryOperator::Equal | BinaryOperator::NotEqual) {
            let (first, second) = match (self.inline_source(left)?, self.inline_source(right)?) {
                // No metamethod runs for a constant, so nothing can tell that the operands have changed places.
                (constant @ Source::Constant(_), register @ Source::Register(_)) => (register, constant),
                operands => operands,
            };
            let op = if when == (operator == BinaryOperator::Equal) { Op::JumpIfEq } else { Op::JumpUnlessEq };
            (op, self.in_register(first, self.nodes[left].span)?, second.encode())
        } else {
            let (left, right) = (self.source(left)?.encode(), self.source(right)?.encode());
            let less = if when { Op::JumpIfLt } else { Op::JumpUnlessLt };
            let less_or_equal = if when { Op::JumpIfLe } else { Op::JumpUnlessLe };
            match operator {
                BinaryOperator::Less => (less, left, right),
                BinaryOperator::Greater => (less, right, left),
                BinaryOperator::LessOrEqual => (less_or_equal, left, right),
                _ => (less_or_equal, right, left),
            }
        };
        self.code.branch(op, first, second, jumps);
        self.top = top;
        Ok(())
    }

    /// A comparison as a value.
    pub(super) fn comparison(
        &mut self,
        operator: BinaryOperator,
        left: Id<Expression>,
        right: Id<Expression>,
        destination: Destination,
    ) -> Result {
        let (mut holds, mut end) = (Jumps::default(), Jumps::default());
        if destination.is_scratch {
            self.load(destination.register, Value::Boolean(true));
            self.compare(operator, left, right, true, &mut end)?;
            self.load(destination.register, Value::Boolean(false));
        } else {
            self.compare(operator, left, right, true, &mut holds)?;
            self.load(destination.register, Value::Boolean(false));
            self.code.jump(&mut end);
            self.code.bind(holds);
            self.load(destination.register, Value::Boolean(true));
        }
        self.code.bind(end);
        Ok(())
    }

    /// `and` or `or` as a value.
    pub(super) fn logical(
        &mut self,
        operator: BinaryOperator,
        left: Id<Expression>,
        right: Id<Expression>,
        destination: Destination,
    ) -> Result {
        let decisive = operator == BinaryOperator::Or;
        if let Some(truth) = self.truth(left) {
            return self.evaluate(if truth == decisive { left } else { right }, destination);
        }
        if self.needs_no_code(right) && !self.is_made_of_jumps(left) {
            return self.select(if decisive { Op::Or } else { Op::And }, left, right, destination);
        }
        let mut end = Jumps::default();
        let result = if self.register_of(left) == Some(destination.register) {
            self.branch(left, decisive, &mut end)?;
            destination
        } else {
            let register =
                if destination.is_scratch { destination.register } else { self.allocate(1, self.nodes[left].span)? };
            self.branch_keeping(left, decisive, Some(register), &mut end)?;
            Destination::scratch(register)
        };
        self.evaluate(right, result)?;
        self.code.bind(end);
        self.code.relocate(destination.register, result.register);
        Ok(())
    }

    /// Emits an `And` or an `Or`, whose second operand needs no code.
    fn select(&mut self, op: Op, left: Id<Expression>, right: Id<Expression>, destination: Destination) -> Result {
        self.lend(destination);
        let first = self.register(left)?;
        let second = match self.fixed(right) {
            Some(value) => self.constant_source(value),
            None => self.source(right)?,
        };
        self.code.emit(op, destination.register, first, second.encode());
        Ok(())
    }

    pub(super) fn needs_no_code(&self, expression: Id<Expression>) -> bool {
        self.truth(expression).is_some() || self.register_of(expression).is_some()
    }

    fn is_made_of_jumps(&self, expression: Id<Expression>) -> bool {
        match self.nodes[self.nodes.unwrapped(expression)].kind {
            ExpressionKind::Binary { operator, .. } => {
                operator.is_comparison() || operator.short_circuits_on().is_some()
            }
            _ => false,
        }
    }

    /// An `if` expression.
    pub(super) fn choice(
        &mut self,
        condition: Id<Expression>,
        consequent: Id<Expression>,
        alternative: Id<Expression>,
        destination: Destination,
    ) -> Result {
        if let Some(truth) = self.truth(condition) {
            return self.evaluate(if truth { consequent } else { alternative }, destination);
        }
        if self.register_of(condition).is_some() {
            for (op, same, other) in [(Op::Or, consequent, alternative), (Op::And, alternative, consequent)] {
                if self.variable_of(same) == self.variable_of(condition) && self.needs_no_code(other) {
                    return self.select(op, condition, other, destination);
                }
            }
        }
        let (mut otherwise, mut end) = (Jumps::default(), Jumps::default());
        self.branch(condition, false, &mut otherwise)?;
        self.evaluate(consequent, destination)?;
        self.code.jump(&mut end);
        self.code.bind(otherwise);
        self.evaluate(alternative, destination)?;
        self.code.bind(end);
        Ok(())
    }
}
