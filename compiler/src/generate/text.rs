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

    pub(super) fn interpolation(&mut self, pieces: &[Id<Expression>], span: Span, destination: Register) -> Result {
        let pieces = self.merged_pieces(pieces);
        match pieces[..] {
            [] => self.load(destination, Value::String(Symbol::EMPTY)),
            [Piece::Text(text)] => self.load(destination, Value::String(text)),
            [_, _, ..] if self.is_frugal => self.interpolate_stepwise(&pieces, span, destination)?,
            _ => {
                let first = self.top;
                for &piece in &pieces {
                    match piece {
                        Piece::Value(value) => self.push(value).map(drop)?,
                        Piece::Text(text) => {
                            let register = self.allocate(1, span)?;
                            self.load(register, Value::String(text));
                        }
                    }
                }
                self.code.emit(Op::Interpolate, destination, first, self.top - 1);
            }
        }
        Ok(())
    }

    /// Gives registers only to the values, as Luau does, and then appends one piece at a time.
    fn interpolate_stepwise(&mut self, pieces: &[Piece], span: Span, destination: Register) -> Result {
        let value_count = pieces.iter().filter(|piece| matches!(piece, Piece::Value(_))).count();
        self.reserve(2 + value_count, span)?;
        let result = self.allocate(2, span)?;
        let mut next_value = self.top;
        for &piece in pieces {
            if let Piece::Value(value) = piece {
                self.push(value)?;
            }
        }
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
        Ok(())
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
