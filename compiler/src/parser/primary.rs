//! Names and parentheses, and the chains of fields, indices and calls that follow them.

use super::{Parser, Start};
use crate::ast::{Expression, ExpressionKind, Id, List, Method, Span, TypeArgument, Variable};
use crate::error::{Failure, Result};
use crate::lexer::Kind;

impl Parser<'_> {
    pub(super) fn primary(&mut self) -> Result<Id<Expression>> {
        let start = self.token.start();
        let mut chain =
            if self.at(Kind::OpenParenthesis) { self.parenthesized() } else { self.name_expression("expression") }?;
        let depth = self.nesting.depth;
        loop {
            let kind = self.token.kind;
            chain = match kind {
                Kind::Dot => {
                    self.advance();
                    self.field(start, chain, None)
                }
                Kind::OpenBracket => self.index(start, chain),
                Kind::Colon => self.method_call(start, chain),
                _ if self.at_instantiation() => self.instantiation(start, chain),
                _ if self.at_arguments() => self.call(start, chain),
                _ => break,
            }?;
            self.heighten("expression")?;
        }
        self.nesting.depth = depth;
        Ok(chain)
    }

    pub(super) fn name_expression(&mut self, context: &str) -> Result<Id<Expression>> {
        let name = self.name(Some(context))?;
        let kind = match self.bindings.get(name.index()).copied().flatten() {
            None => ExpressionKind::Global(name),
            Some(variable) => {
                let Variable { function_depth, .. } = self.nodes[variable];
                if function_depth < self.function.lowest_visible_depth {
                    let message = "Type function cannot reference outer local";
                    return Err(self.error_naming(self.token.span, message, name, ""));
                }
                ExpressionKind::Local { variable, is_upvalue: function_depth != self.function.depth }
            }
        };
        Ok(self.node(self.previous.start(), kind))
    }

    fn parenthesized(&mut self) -> Result<Id<Expression>> {
        let start = self.token.start();
        let opener = self.take_opener();
        let inner = self.expression()?;
        if self.at(Kind::Assign) {
            let hint = "; did you mean to use '{' when defining a table?";
            return Err(self.unclosed(Kind::CloseParenthesis, opener, hint));
        }
        self.close(Kind::CloseParenthesis, opener)?;
        Ok(self.node(start, ExpressionKind::Parenthesized(inner)))
    }

    /// What follows the `.` of a field.
    pub(super) fn field(
        &mut self,
        start: Start,
        object: Id<Expression>,
        context: Option<&str>,
    ) -> Result<Id<Expression>> {
        let name = self.name(context)?;
        Ok(self.node(start, ExpressionKind::Field { object, name, name_line: self.previous.line }))
    }

    fn index(&mut self, start: Start, object: Id<Expression>) -> Result<Id<Expression>> {
        let key = self.bracketed_key()?;
        Ok(self.node(start, ExpressionKind::Index { object, key }))
    }

    pub(super) fn bracketed_key(&mut self) -> Result<Id<Expression>> {
        let opener = self.take_opener();
        let key = self.expression()?;
        self.close(Kind::CloseBracket, opener)?;
        Ok(key)
    }

    fn at_instantiation(&mut self) -> bool {
        self.at_pair(Kind::Less, Kind::Less)
    }

    fn instantiation(&mut self, start: Start, inner: Id<Expression>) -> Result<Id<Expression>> {
        let arguments = self.explicit_type_arguments()?;
        Ok(self.node(start, ExpressionKind::Instantiation { inner, arguments }))
    }

    /// `<<arguments>>`
    fn explicit_type_arguments(&mut self) -> Result<List<TypeArgument>> {
        let opener = self.take_opener();
        let arguments = self.type_arguments()?;
        self.close(Kind::Greater, opener)?;
        Ok(arguments)
    }

    fn call(&mut self, start: Start, callee: Id<Expression>) -> Result<Id<Expression>> {
        let callee_end_line = self.previous.end_line;
        self.check_unambiguous(callee_end_line)?;
        let arguments = self.arguments()?;
        Ok(self.node(start, ExpressionKind::Call { callee, arguments, callee_end_line }))
    }

    fn method_call(&mut self, start: Start, object: Id<Expression>) -> Result<Id<Expression>> {
        self.advance();
        let name = self.name(Some("method name"))?;
        let (line, callee) = (self.previous.line, self.span_from(start));
        let type_arguments = if self.at_instantiation() { self.explicit_type_arguments()? } else { List::default() };
        if !self.at_arguments() {
            return Err(self.method_without_arguments(callee, line));
        }
        self.check_unambiguous(line)?;
        let method = self.nodes.push(Method { name, line, type_arguments });
        let arguments = self.arguments()?;
        Ok(self.node(start, ExpressionKind::MethodCall { object, method, arguments }))
    }

    #[cold]
    fn method_without_arguments(&self, callee: Span, name_line: u32) -> Box<Failure> {
        if self.token.line == name_line {
            self.unexpected(callee, "Expected '(', '{' or <string> when parsing function call, got", "")
        } else {
            self.missing(callee, "Expected function call arguments after '('")
        }
    }

    fn check_unambiguous(&self, callee_end_line: u32) -> Result {
        if self.at(Kind::OpenParenthesis) && self.token.line != callee_end_line {
            return Err(self.error(
                "Ambiguous syntax: this looks like an argument list for a function call, but could also be a start \
                 of new statement; use ';' to separate statements",
            ));
        }
        Ok(())
    }

    pub(super) fn at_arguments(&self) -> bool {
        matches!(self.token.kind, Kind::OpenParenthesis | Kind::OpenBrace | Kind::QuotedString | Kind::LongString)
    }

    pub(super) fn arguments(&mut self) -> Result<List<Id<Expression>>> {
        if !self.at(Kind::OpenParenthesis) {
            let argument = if self.at(Kind::OpenBrace) { self.table() } else { self.string() }?;
            return Ok(self.single(argument));
        }
        let opener = self.take_opener();
        let arguments = if self.at(Kind::CloseParenthesis) { List::default() } else { self.expression_list()? };
        self.close(Kind::CloseParenthesis, opener)?;
        Ok(arguments)
    }
}
