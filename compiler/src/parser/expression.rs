//! Operators and the literals that they work on.

use luwu_fflags::Flag;

use super::{Parser, Start};
use crate::ast::{BinaryOperator, Expression, ExpressionKind, Id, Item, Key, List, Symbol, UnaryOperator};
use crate::error::{Failure, Result};
use crate::lexer::Kind;
use crate::lexer::literal::{self, Numeral};

pub(super) const MALFORMED_STRING: &str = "Malformed string; did you forget to finish it?";
const DOUBLE_BRACE: &str = r"Double braces are not permitted within interpolated strings; did you mean '\{'?";

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    None,
    Or,
    And,
    Comparison,
    Concat,
    Sum,
    Product,
    Unary,
    Power,
}

impl Precedence {
    /// What the right operand's operators must bind more tightly than. `..` and `^` associate to the right.
    fn of_right_operand(self) -> Precedence {
        match self {
            Precedence::Concat => Precedence::Comparison,
            Precedence::Power => Precedence::Unary,
            other => other,
        }
    }
}

#[inline]
fn binary_operator(kind: Kind) -> Option<(BinaryOperator, Precedence)> {
    Some(match kind {
        Kind::Or => (BinaryOperator::Or, Precedence::Or),
        Kind::And => (BinaryOperator::And, Precedence::And),
        Kind::Equal => (BinaryOperator::Equal, Precedence::Comparison),
        Kind::NotEqual => (BinaryOperator::NotEqual, Precedence::Comparison),
        Kind::Less => (BinaryOperator::Less, Precedence::Comparison),
        Kind::LessOrEqual => (BinaryOperator::LessOrEqual, Precedence::Comparison),
        Kind::Greater => (BinaryOperator::Greater, Precedence::Comparison),
        Kind::GreaterOrEqual => (BinaryOperator::GreaterOrEqual, Precedence::Comparison),
        Kind::DoubleDot => (BinaryOperator::Concat, Precedence::Concat),
        Kind::Plus => (BinaryOperator::Add, Precedence::Sum),
        Kind::Minus => (BinaryOperator::Subtract, Precedence::Sum),
        Kind::Star => (BinaryOperator::Multiply, Precedence::Product),
        Kind::Slash => (BinaryOperator::Divide, Precedence::Product),
        Kind::DoubleSlash => (BinaryOperator::FloorDivide, Precedence::Product),
        Kind::Percent => (BinaryOperator::Modulo, Precedence::Product),
        Kind::Caret => (BinaryOperator::Power, Precedence::Power),
        _ => return None,
    })
}

impl Parser<'_> {
    /// Adds an expression that ends with the last token taken.
    #[inline]
    pub(super) fn node(&mut self, start: Start, kind: ExpressionKind) -> Id<Expression> {
        self.nodes.push(Expression { kind, span: self.span_from(start), line: start.line })
    }

    pub(super) fn expression(&mut self) -> Result<Id<Expression>> {
        self.expression_above(Precedence::None)
    }

    pub(super) fn expression_list(&mut self) -> Result<List<Id<Expression>>> {
        let list = self.pending.count::<Id<Expression>>();
        loop {
            let expression = self.expression()?;
            self.pending.push(expression);
            if !self.eat(Kind::Comma) {
                return Ok(self.finish_list(list));
            }
            if self.at(Kind::CloseParenthesis) {
                return Err(self.error("Expected expression after ',' but got ')' instead"));
            }
        }
    }

    /// An expression whose operators all bind more tightly than `floor`.
    fn expression_above(&mut self, floor: Precedence) -> Result<Id<Expression>> {
        let outer = self.descend("expression")?;
        let start = self.token.start();
        let mut left = match self.token.kind {
            Kind::Minus => self.unary(UnaryOperator::Negate),
            Kind::Not => self.unary(UnaryOperator::Not),
            Kind::Hash => self.unary(UnaryOperator::Length),
            Kind::Exclamation => Err(self.error("Unexpected '!'; did you mean 'not'?")),
            _ => self.operand(),
        }?;
        while let Some((operator, precedence)) = binary_operator(self.token.kind)
            && precedence > floor
        {
            self.advance();
            let right = self.expression_above(precedence.of_right_operand())?;
            left = self.node(start, ExpressionKind::Binary { operator, left, right });
            self.heighten("expression")?;
        }
        if matches!(self.token.kind, Kind::Ampersand | Kind::Bar | Kind::Exclamation) {
            self.reject_foreign_operator()?;
        }
        self.ascend(outer);
        Ok(left)
    }

    /// Explains `&&`, `||` and `!=`.
    #[cold]
    fn reject_foreign_operator(&mut self) -> Result {
        let (first, second) = (self.token, *self.peek());
        let message = match (first.kind, second.kind) {
            _ if first.span.end != second.span.start => return Ok(()),
            (Kind::Ampersand, Kind::Ampersand) => "Unexpected '&&'; did you mean 'and'?",
            (Kind::Bar, Kind::Bar) => "Unexpected '||'; did you mean 'or'?",
            (Kind::Exclamation, Kind::Assign) => "Unexpected '!='; did you mean '~='?",
            _ => return Ok(()),
        };
        Err(Failure::new(first.span.to(second.span), message))
    }

    fn unary(&mut self, operator: UnaryOperator) -> Result<Id<Expression>> {
        let start = self.token.start();
        self.advance();
        let operand = self.expression_above(Precedence::Unary)?;
        Ok(self.node(start, ExpressionKind::Unary { operator, operand }))
    }

    /// An expression without operators, and its cast.
    fn operand(&mut self) -> Result<Id<Expression>> {
        let start = self.token.start();
        let inner = match self.token.kind {
            Kind::Nil => Ok(self.leaf(ExpressionKind::Nil)),
            Kind::True => Ok(self.leaf(ExpressionKind::Boolean(true))),
            Kind::False => Ok(self.leaf(ExpressionKind::Boolean(false))),
            Kind::Ellipsis if self.function.is_variadic => Ok(self.leaf(ExpressionKind::Varargs)),
            Kind::Ellipsis => Err(self.error("Cannot use '...' outside of a vararg function")),
            Kind::Number => self.number(),
            Kind::QuotedString | Kind::LongString | Kind::BacktickString => self.string(),
            Kind::InterpolationStart => self.interpolation(),
            Kind::MalformedString | Kind::UnfinishedString => Err(self.missing(self.token.span, MALFORMED_STRING)),
            Kind::DoubleBrace => Err(self.error(DOUBLE_BRACE)),
            Kind::OpenBrace => self.table(),
            Kind::If => self.if_expression(),
            Kind::Function | Kind::Attribute | Kind::OpenAttributes => self.function_expression(),
            _ => self.primary(),
        }?;
        if !self.eat(Kind::DoubleColon) {
            return Ok(inner);
        }
        let annotation = self.annotation()?;
        Ok(self.node(start, ExpressionKind::Cast { inner, annotation }))
    }

    /// Takes a token that is a whole expression.
    fn leaf(&mut self, kind: ExpressionKind) -> Id<Expression> {
        self.advance();
        self.node(self.previous.start(), kind)
    }

    fn number(&mut self) -> Result<Id<Expression>> {
        match literal::numeral(self.token.content(self.lexer.source)) {
            Numeral::Number(value) => Ok(self.leaf(ExpressionKind::Number(value))),
            Numeral::Integer(value) => {
                self.require(Flag::LuauIntegerType2, self.token.span, "Integer literals")?;
                Ok(self.leaf(ExpressionKind::Integer(value)))
            }
            Numeral::MalformedNumber => Err(self.error("Malformed number")),
            Numeral::MalformedInteger => Err(self.error("Malformed integer")),
            Numeral::IntegerOverflow => Err(self.error("Integer overflow")),
        }
    }

    /// The value of the current token, which is some kind of string, unless it has a malformed escape.
    pub(super) fn text(&mut self) -> Option<Symbol> {
        let content = self.token.content(self.lexer.source);
        let bytes = match self.token.kind {
            Kind::LongString => literal::long_string(content, &mut self.text_buffer),
            _ => literal::unescape(content, &mut self.text_buffer)?,
        };
        Some(self.lexer.strings.intern(bytes))
    }

    pub(super) fn checked_text(&mut self) -> Result<Symbol> {
        self.text().ok_or_else(|| self.error("String literal contains malformed escape sequence"))
    }

    pub(super) fn string(&mut self) -> Result<Id<Expression>> {
        let text = self.checked_text()?;
        Ok(self.leaf(ExpressionKind::String(text)))
    }

    pub(super) fn interpolation(&mut self) -> Result<Id<Expression>> {
        let start = self.token.start();
        let list = self.pending.count::<Id<Expression>>();
        loop {
            let text = self.text();
            self.advance();
            let Some(text) = text else {
                let message = "Interpolated string literal contains malformed escape sequence";
                return Err(Failure::new(self.span_from(start), message));
            };
            if text != Symbol::EMPTY {
                let piece = self.node(self.previous.start(), ExpressionKind::String(text));
                self.pending.push(piece);
            }
            if matches!(self.previous.kind, Kind::InterpolationEnd | Kind::BacktickString) {
                let pieces = self.finish_list(list);
                return Ok(self.node(start, ExpressionKind::Interpolation(pieces)));
            }
            let value = self.interpolated_value()?;
            self.pending.push(value);
        }
    }

    /// The expression between a `{` and a `}` in an interpolated string.
    fn interpolated_value(&mut self) -> Result<Id<Expression>> {
        const NO_BACKTICK: &str = "Malformed interpolated string; did you forget to add a '`'?";
        const NO_BRACE: &str = "Malformed interpolated string; did you forget to add a '}'?";

        let text_before = self.previous.span;
        match self.token.kind {
            Kind::InterpolationMiddle | Kind::InterpolationEnd => {
                return Err(Failure::new(
                    text_before,
                    "Malformed interpolated string, expected expression inside '{}'",
                ));
            }
            Kind::MalformedString | Kind::UnfinishedString => return Err(self.missing(text_before, NO_BACKTICK)),
            _ => {}
        }
        let value = self.expression()?;
        match self.token.kind {
            Kind::InterpolationStart | Kind::InterpolationMiddle | Kind::InterpolationEnd => Ok(value),
            Kind::DoubleBrace => Err(Failure::new(text_before, DOUBLE_BRACE)),
            Kind::MalformedString | Kind::UnfinishedString | Kind::EndOfFile => {
                let culprit = if self.at(Kind::EndOfFile) { self.previous.span } else { self.token.span };
                // The brace may be on the line after the broken string.
                self.peek();
                Err(self.missing(culprit, if self.lexer.is_in_interpolation() { NO_BRACE } else { NO_BACKTICK }))
            }
            _ => Err(self.unexpected(text_before, "Malformed interpolated string, got", "")),
        }
    }

    pub(super) fn table(&mut self) -> Result<Id<Expression>> {
        let start = self.token.start();
        let opener = self.take_opener();
        let list = self.pending.count::<Item>();
        while !self.at(Kind::CloseBrace) {
            let item = self.item()?;
            self.pending.push(item);
            match self.token.kind {
                Kind::Comma | Kind::Semicolon => self.advance(),
                Kind::Name | Kind::OpenBracket => {
                    return Err(self.error("Expected ',' after table constructor element"));
                }
                _ => break,
            }
        }
        self.close(Kind::CloseBrace, opener)?;
        let items = self.finish_list(list);
        Ok(self.node(start, ExpressionKind::Table(items)))
    }

    fn item(&mut self) -> Result<Item> {
        let key = if self.at(Kind::OpenBracket) {
            let key = self.bracketed_key()?;
            self.expect(Kind::Assign, "table field")?;
            Key::Computed(key)
        } else if self.at_pair(Kind::Name, Kind::Assign) {
            let key = Key::Name { name: self.token.name, span: self.token.span, line: self.token.line };
            self.advance();
            self.advance();
            key
        } else {
            Key::Position
        };
        let value = self.expression()?;
        if let (Key::Name { name, .. }, ExpressionKind::Function(function)) = (key, self.nodes[value].kind) {
            self.nodes[function].name = Some(name);
        }
        Ok(Item { key, value })
    }

    /// Starts at `if` or `elseif`.
    fn if_expression(&mut self) -> Result<Id<Expression>> {
        const CONTEXT: &str = "if then else expression";

        let start = self.token.start();
        self.advance();
        let condition = self.expression()?;
        self.expect(Kind::Then, CONTEXT)?;
        let consequent = self.expression()?;
        let alternative = if self.at(Kind::Elseif) {
            let outer = self.descend("expression")?;
            let rest = self.if_expression()?;
            self.ascend(outer);
            rest
        } else {
            self.expect(Kind::Else, CONTEXT)?;
            self.expression()?
        };
        Ok(self.node(start, ExpressionKind::If { condition, consequent, alternative }))
    }
}
