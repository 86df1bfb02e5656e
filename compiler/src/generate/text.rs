//! Concatenation and interpolation. Each is one instruction over a run of registers.

use luwu_bytecode::Op;

use super::assignment::Place;
use super::{Generator, Register};
use crate::analysis::Value;
use crate::ast::{BinaryOperator, Expression, ExpressionKind, Id, Span, Symbol};
use crate::error::Result;

/// Below this, a whole number prints as its plain digits.
const MAX_PLAIN_NUMBER: f64 = 1e15;

#[derive(Clone, Copy)]
enum Piece {
    Text(Symbol),
    Value(Id<Expression>),
}

impl Generator<'_, '_> {
    /// The first operand of a `..` and the rest of its chain, which associates to the right.
    fn split_concat(&self, expression: Id<Expression>) -> Option<(Id<Expression>, Id<Expression>)> {
        match self.nodes[expression].kind {
            ExpressionKind::Binary { operator: BinaryOperator::Concat, left, right } => Some((left, right)),
            _ => None,
        }
    }

    /// Joins the operands of `chain`, after the value of `prefix` if this is a `..=`.
    pub(super) fn concat(
        &mut self,
        prefix: Option<Place>,
        chain: Id<Expression>,
        span: Span,
        destination: Register,
    ) -> Result {
        let tails = std::iter::successors(Some(chain), |&tail| self.split_concat(tail).map(|(_, rest)| rest));
        let (count, last) = tails.fold((0, chain), |(count, _), tail| (count + 1, tail));
        self.reserve(count + usize::from(prefix.is_some()), span)?;

        let first = self.top;
        if let Some(place) = prefix {
            self.top += 1;
            self.read(place, first);
        }
        let mut tail = chain;
        while let Some((operand, rest)) = self.split_concat(tail).filter(|_| self.constant(tail).is_none()) {
            self.push(operand)?;
            tail = rest;
        }
        let end = self.push(tail)?;
        if tail != last {
            self.code.line = self.nodes[last].line;
        }
        self.code.emit(Op::Concat, destination, first, end);
        Ok(())
    }

    pub(super) fn interpolation(&mut self, parts: &[Id<Expression>], span: Span, destination: Register) -> Result {
        let pieces = self.merged_pieces(parts);
        // Giving registers only to the values, as Luau does, means appending one piece at a time afterwards.
        let is_stepwise = self.is_frugal && pieces.len() > 1;
        let first = self.top;
        if is_stepwise {
            self.reserve(2 + pieces.iter().filter(|piece| matches!(piece, Piece::Value(_))).count(), span)?;
            self.top += 2;
        }
        for &piece in &pieces {
            match piece {
                Piece::Value(value) => self.push(value).map(drop)?,
                Piece::Text(_) if is_stepwise || pieces.len() == 1 => {}
                Piece::Text(text) => {
                    let register = self.allocate(1, span)?;
                    self.load(register, Value::String(text));
                }
            }
        }
        // Luau merges only strings into the text, so any other constant moves it to a line.
        let last_operand = parts.iter().rfind(|&&part| !matches!(self.fixed(part), Some(Value::String(_))));
        if let Some(&constant) = last_operand.filter(|&&operand| self.fixed(operand).is_some()) {
            self.code.line = self.nodes[constant].line;
        }
        match pieces[..] {
            [] => self.load(destination, Value::String(Symbol::EMPTY)),
            [Piece::Text(text)] => self.load(destination, Value::String(text)),
            _ if is_stepwise => self.append_stepwise(&pieces, first, destination),
            _ => self.code.emit(Op::Interpolate, destination, first, self.top - 1),
        }
        Ok(())
    }

    /// Joins the pieces in `result` and the register above it. Their values have been evaluated above those two.
    fn append_stepwise(&mut self, pieces: &[Piece], result: Register, destination: Register) {
        let mut next_value = result + 2;
        for (position, &piece) in pieces.iter().enumerate() {
            let register = result + u32::from(position > 0);
            match piece {
                Piece::Text(text) => self.load(register, Value::String(text)),
                Piece::Value(_) => {
                    self.code.relocate(register, next_value);
                    next_value += 1;
                }
            }
            if position > 0 {
                let target = if position + 1 == pieces.len() { destination } else { result };
                self.code.emit(Op::Interpolate, target, result, result + 1);
            }
        }
    }

    /// The pieces with constants as text, neighbouring texts joined and empty ones dropped.
    fn merged_pieces(&mut self, expressions: &[Id<Expression>]) -> Vec<Piece> {
        let mut pieces = Vec::with_capacity(expressions.len());
        for &expression in expressions {
            match self.fixed(expression).and_then(|value| self.text_of(value)) {
                None => pieces.push(Piece::Value(expression)),
                Some(Symbol::EMPTY) => {}
                Some(text) => {
                    if let Some(Piece::Text(earlier)) = pieces.last_mut()
                        && let Some(joined) = self.unit.analysis.constants.join(&mut self.unit.strings, *earlier, text)
                    {
                        *earlier = joined;
                    } else {
                        pieces.push(Piece::Text(text));
                    }
                }
            }
        }
        pieces
    }

    /// What `tostring` gives for a value, where that does not take the VM's number formatting.
    fn text_of(&mut self, value: Value) -> Option<Symbol> {
        let text = match value {
            Value::String(text) => return Some(text),
            _ if self.level == 0 => return None,
            Value::Nil => "nil".to_owned(),
            Value::Boolean(boolean) => boolean.to_string(),
            Value::Number(number) if number.fract() == 0.0 && number.abs() < MAX_PLAIN_NUMBER => number.to_string(),
            _ => return None,
        };
        Some(self.unit.strings.intern(text.as_bytes()))
    }
}
