//! Expressions that give one value, and the operands that instructions take them as.
//!
//! As in Luau, an operand that is a local is read from its register when the instruction runs, even if evaluating a
//! later operand assigns it.

use luwu_bytecode::{Op, Source};

use super::call::Results;
use super::{Generator, Register};
use crate::analysis::{Value, is_special_exponent};
use crate::ast::{BinaryOperator, Expression, ExpressionKind, Id, Span, Symbol, UnaryOperator};
use crate::error::Result;

/// Where an expression's value goes.
#[derive(Clone, Copy)]
pub(super) struct Destination {
    pub register: Register,
    /// Whether the expression may use the register as it goes. If not, only its last instruction may write there.
    pub is_scratch: bool,
}

impl Destination {
    pub fn scratch(register: Register) -> Destination {
        Destination { register, is_scratch: true }
    }

    pub fn live(register: Register) -> Destination {
        Destination { register, is_scratch: false }
    }
}

/// A key that has been evaluated.
#[derive(Clone, Copy)]
pub(super) enum KeyOperand {
    Name(u32),
    Other(Source),
}

impl Generator<'_, '_> {
    /// Evaluates an expression into a new register at the top.
    pub(super) fn push(&mut self, expression: Id<Expression>) -> Result<Register> {
        let register = self.allocate(1, self.nodes[expression].span)?;
        self.evaluate(expression, Destination::scratch(register))?;
        Ok(register)
    }

    /// Evaluates an expression for its effects alone.
    pub(super) fn discard(&mut self, expression: Id<Expression>) -> Result {
        if !self.unit.analysis.is_inert(self.nodes, expression) {
            let top = self.top;
            self.register(expression)?;
            self.top = top;
        }
        Ok(())
    }

    /// An expression as a register operand: its variable's own, or else a new one.
    pub(super) fn register(&mut self, expression: Id<Expression>) -> Result<Register> {
        let line = self.code.line;
        let register = match self.register_of(expression) {
            Some(register) => register,
            None => self.push(expression)?,
        };
        self.settle_operand_line(expression, line);
        Ok(register)
    }

    /// An expression as an operand that may also be a constant.
    pub(super) fn source(&mut self, expression: Id<Expression>) -> Result<Source> {
        let Some(value) = self.constant(expression) else {
            return self.register(expression).map(|register| Source::Register(register as u8));
        };
        self.settle_operand_line(expression, self.code.line);
        Ok(self.constant_source(value))
    }

    /// Luau moves to the line of an operand unless it is in a register already. That does not depend on how this level
    /// has compiled it.
    #[inline]
    fn settle_operand_line(&mut self, operand: Id<Expression>, line_before: u32) {
        if self.fixed(operand).is_some() {
            self.code.line = self.nodes[operand].line;
        }
        if self.code.line != line_before
            && let Some(variable) = self.variable_of(operand)
            && self.nodes[variable].function_depth == self.depth
            && self.unit.analysis.has_register_in_luau(self.nodes, variable)
        {
            self.code.line = line_before;
        }
    }

    /// Like `source`, where Luau has an instruction for a constant operand and so does not move to its line.
    pub(super) fn inline_source(&mut self, expression: Id<Expression>) -> Result<Source> {
        let line = self.code.line;
        let source = self.source(expression)?;
        if self.fixed(expression).is_some() {
            self.code.line = line;
        }
        Ok(source)
    }

    /// A source as a register, which is a new one for a constant.
    pub(super) fn in_register(&mut self, source: Source, span: Span) -> Result<Register> {
        match source {
            Source::Register(register) => Ok(register.into()),
            Source::Constant(index) => {
                let register = self.allocate(1, span)?;
                self.code.emit(Op::Load, register, index, 0);
                Ok(register)
            }
        }
    }

    /// Frees a scratch destination at the top, so that the expression's first temporary is the destination itself.
    pub(super) fn lend(&mut self, destination: Destination) -> bool {
        let is_lent = destination.is_scratch && destination.register + 1 == self.top;
        self.top -= u32::from(is_lent);
        is_lent
    }

    /// Evaluates an expression into a register, and leaves the top where it was.
    pub(super) fn evaluate(&mut self, expression: Id<Expression>, destination: Destination) -> Result {
        if !self.code.is_reachable() {
            return Ok(());
        }
        let line = self.nodes[expression].line;
        self.visit_line(line, 2);
        if let Some(value) = self.constant(expression) {
            self.load(destination.register, value);
            return Ok(());
        }
        let top = self.top;
        self.compute(expression, destination)?;
        self.top = top;
        if self.fixed(expression).is_some() {
            self.code.line = line;
        }
        Ok(())
    }

    fn compute(&mut self, expression: Id<Expression>, destination: Destination) -> Result {
        let (nodes, register) = (self.nodes, destination.register);
        let span = nodes[expression].span;
        match nodes[expression].kind {
            ExpressionKind::Local { variable, .. } => self.read_variable(variable, register),
            ExpressionKind::Global(name) => {
                self.get_global(register, name);
                Ok(())
            }
            ExpressionKind::Varargs => {
                self.code.emit(Op::Varargs, register, 1, 0);
                Ok(())
            }
            ExpressionKind::Field { object, .. } => {
                self.lend(destination);
                let object = self.register(object)?;
                self.get_field(expression, register, object);
                Ok(())
            }
            ExpressionKind::Index { object, key } => {
                self.lend(destination);
                let object = self.register(object)?;
                let key = self.key(key)?;
                self.get(register, object, key);
                Ok(())
            }
            ExpressionKind::Call { .. } | ExpressionKind::MethodCall { .. } => {
                let results = if self.lend(destination) { Results::InPlace(1) } else { Results::Fixed(1) };
                let result = self.call(expression, results)?;
                self.code.relocate(register, result);
                Ok(())
            }
            ExpressionKind::Function(function) => self.closure(function, register),
            ExpressionKind::Table(items) => self.table(&nodes[items], span, destination),
            ExpressionKind::Unary { operator, operand } => self.unary(operator, operand, destination),
            ExpressionKind::Binary { operator, left, right } => match operator {
                BinaryOperator::Concat => {
                    self.lend(destination);
                    self.concat(None, expression, span, register)
                }
                BinaryOperator::And | BinaryOperator::Or => self.logical(operator, left, right, destination),
                _ if operator.is_comparison() => self.comparison(operator, left, right, destination),
                _ => self.arithmetic(operator, left, right, destination),
            },
            ExpressionKind::If { condition, consequent, alternative } => {
                self.choice(condition, consequent, alternative, destination)
            }
            ExpressionKind::Interpolation(pieces) => {
                self.lend(destination);
                self.interpolation(&nodes[pieces], span, register)
            }
            ExpressionKind::Parenthesized(inner)
            | ExpressionKind::Cast { inner, .. }
            | ExpressionKind::Instantiation { inner, .. } => self.evaluate(inner, destination),
            ExpressionKind::Nil
            | ExpressionKind::Boolean(_)
            | ExpressionKind::Number(_)
            | ExpressionKind::Integer(_)
            | ExpressionKind::String(_) => unreachable!("a literal is a constant at every level"),
        }
    }

    pub(super) fn get_global(&mut self, destination: Register, name: Symbol) {
        let name = self.name(name);
        self.code.emit(Op::GetGlobal, destination, name, 0);
    }

    /// Finishes the `Field` expression `field`, whose object is in a register.
    pub(super) fn get_field(&mut self, field: Id<Expression>, destination: Register, object: Register) {
        let Expression { kind, line, .. } = self.nodes[field];
        let ExpressionKind::Field { object: path, name, name_line } = kind else { unreachable!("a field is given") };
        self.code.line = if name_line != line && self.is_import(path) { line } else { name_line };
        let name = self.name(name);
        self.code.emit(Op::GetField, destination, object, name);
    }

    /// Whether Luau reads a field of `object` in one instruction with the global that it starts from, on that line.
    fn is_import(&self, object: Id<Expression>) -> bool {
        let root = match self.nodes[object].kind {
            ExpressionKind::Field { object, .. } => object,
            _ => object,
        };
        self.unit.analysis.usage.steady_global(self.nodes, root).is_some()
    }

    pub(super) fn key(&mut self, key: Id<Expression>) -> Result<KeyOperand> {
        let source = self.source(key)?;
        // Luau has instructions for these keys, which it puts on their line.
        let is_small_index = |number: f64| (1.0..=256.0).contains(&number) && number.fract() == 0.0;
        match self.fixed(key) {
            Some(Value::Number(number)) if !is_small_index(number) => {}
            Some(Value::Number(_) | Value::String(_)) => self.code.line = self.nodes[key].line,
            _ => {}
        }
        Ok(match (source, self.constant(key)) {
            (Source::Constant(name), Some(Value::String(_))) => KeyOperand::Name(name),
            _ => KeyOperand::Other(source),
        })
    }

    pub(super) fn get(&mut self, destination: Register, object: Register, key: KeyOperand) {
        match key {
            KeyOperand::Name(name) => self.code.emit(Op::GetField, destination, object, name),
            KeyOperand::Other(key) => self.code.emit(Op::GetIndex, destination, object, key.encode()),
        }
    }

    pub(super) fn set(&mut self, object: Register, key: KeyOperand, value: Source) {
        match key {
            KeyOperand::Name(name) => self.code.emit(Op::SetField, value.encode(), object, name),
            KeyOperand::Other(key) => self.code.emit(Op::SetIndex, value.encode(), object, key.encode()),
        }
    }

    fn unary(&mut self, operator: UnaryOperator, operand: Id<Expression>, destination: Destination) -> Result {
        self.lend(destination);
        let operand = self.register(operand)?;
        let op = match operator {
            UnaryOperator::Negate => Op::Negate,
            UnaryOperator::Not => Op::Not,
            UnaryOperator::Length => Op::Length,
        };
        self.code.emit(op, destination.register, operand, 0);
        Ok(())
    }

    fn arithmetic(
        &mut self,
        operator: BinaryOperator,
        left: Id<Expression>,
        right: Id<Expression>,
        destination: Destination,
    ) -> Result {
        self.lend(destination);
        let first = self.source(left)?;
        self.apply(operator, first, self.fixed(left).is_some(), right, destination.register)
    }

    /// Finishes arithmetic whose first operand has been evaluated.
    pub(super) fn apply(
        &mut self,
        operator: BinaryOperator,
        first: Source,
        is_first_fixed: bool,
        right: Id<Expression>,
        destination: Register,
    ) -> Result {
        let span = self.nodes[right].span;
        let is_power = operator == BinaryOperator::Power;
        let second = match self.fixed(right) {
            Some(exponent) if is_power && !is_first_fixed && is_special_exponent(exponent) => {
                self.constant_source(exponent)
            }
            // Luau has a constant exponent only in the case above, and `pow` is not exactly its shortcuts.
            _ if is_power && self.constant(right).is_some_and(is_special_exponent) => {
                let exponent = self.inline_source(right)?;
                Source::Register(self.in_register(exponent, span)? as u8)
            }
            Some(Value::Number(_)) => self.inline_source(right)?,
            _ => self.source(right)?,
        };
        let op = match operator {
            BinaryOperator::Add => Op::Add,
            BinaryOperator::Subtract => Op::Sub,
            BinaryOperator::Multiply => Op::Mul,
            BinaryOperator::Divide => Op::Div,
            BinaryOperator::FloorDivide => Op::FloorDiv,
            BinaryOperator::Modulo => Op::Mod,
            BinaryOperator::Power => Op::Pow,
            _ => unreachable!("the operator is arithmetic"),
        };
        self.code.emit(op, destination, first.encode(), second.encode());
        Ok(())
    }
}
