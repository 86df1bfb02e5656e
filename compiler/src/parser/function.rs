//! Functions: their attributes, parameters and bodies.

use luwu_fflags::Flag;

use super::{Opener, Parser, Start};
use crate::ast::{
    Attribute, AttributeKind, Expression, ExpressionKind, Function, Id, Initial, Item, Key, List, Pack, Span, Symbol,
    Variable,
};
use crate::error::{Failure, Result};
use crate::lexer::{Kind, Token};

/// The start of a declaration or of a function, with any attributes there.
#[derive(Clone, Copy)]
pub(super) struct Heading {
    pub start: Start,
    pub column: u32,
    pub attributes: List<Attribute>,
}

impl Heading {
    pub fn plain(first: &Token) -> Heading {
        Heading { start: first.start(), column: first.column, attributes: List::default() }
    }
}

/// What comes before a function's parameters.
pub(super) struct Head {
    pub start: Start,
    pub opener: Opener,
    pub attributes: List<Attribute>,
    pub name: Option<Symbol>,
    pub is_method: bool,
    /// The variable that a `local function` declares. The body sees it, but the signature does not.
    pub variable: Option<Id<Variable>>,
}

struct Parameters {
    named: List<Variable>,
    is_variadic: bool,
    variadic_annotation: Option<Id<Pack>>,
}

impl Parser<'_> {
    /// Takes `function`.
    pub(super) fn function_keyword(&mut self, heading: Heading) -> Head {
        let start = if heading.attributes.is_empty() { self.token.start() } else { heading.start };
        let opener = self.take_opener();
        Head { start, opener, attributes: heading.attributes, name: None, is_method: false, variable: None }
    }

    pub(super) fn function_expression(&mut self) -> Result<Id<Expression>> {
        let first = self.token.span;
        let heading = self.attributes()?;
        if !self.at(Kind::Function) {
            return Err(self.expected_instead(first, "'function' declaration after attribute"));
        }
        let head = self.function_keyword(heading);
        let function = self.function(&head)?;
        Ok(self.node(head.start, ExpressionKind::Function(function)))
    }

    /// The rest of a function, from its type parameters to its `end`.
    pub(super) fn function(&mut self, head: &Head) -> Result<Id<Function>> {
        let expressions = self.nodes.count::<Expression>();
        let generics = self.generics(false)?;
        let parameters = self.parameters(head)?;
        let results = self.result_annotation()?;
        if let Some(variable) = head.variable {
            self.bring_into_scope(variable);
        }
        let outer = self.enter_function(parameters.is_variadic);
        let body = self.block_with(parameters.named)?;
        self.function = outer;
        self.close_block(Kind::End, head.opener)?;
        Ok(self.nodes.push(Function {
            name: head.name,
            attributes: head.attributes,
            generics,
            parameters: parameters.named,
            is_method: head.is_method,
            is_variadic: parameters.is_variadic,
            variadic_annotation: parameters.variadic_annotation,
            results,
            body,
            expressions: self.nodes.since(expressions),
            span: self.span_from(head.start),
            line: head.start.line,
            end_line: self.previous.line,
        }))
    }

    fn parameters(&mut self, head: &Head) -> Result<Parameters> {
        let list = self.pending.count::<Variable>();
        if head.is_method {
            self.add_parameter(self.new_variable(Symbol::SELF, self.span_from(head.start)));
        }
        let opener = self.open(Kind::OpenParenthesis, "function")?;
        let (mut is_variadic, mut variadic_annotation) = (false, None);
        let mut has_more = !self.at(Kind::CloseParenthesis);
        while has_more {
            is_variadic = self.eat(Kind::Ellipsis);
            if is_variadic {
                variadic_annotation = if self.eat(Kind::Colon) { Some(self.variadic_annotation()?) } else { None };
                break;
            }
            let mut parameter = self.variable()?;
            if self.eat(Kind::Assign) {
                parameter.initial = Initial::Default(self.default_value()?);
            }
            self.add_parameter(parameter);
            has_more = self.eat(Kind::Comma);
        }
        self.close(Kind::CloseParenthesis, opener)?;
        Ok(Parameters { named: self.finish_list(list), is_variadic, variadic_annotation })
    }

    fn add_parameter(&mut self, variable: Variable) {
        self.pending.push(Variable { function_depth: self.function.depth + 1, is_in_loop: false, ..variable });
    }

    /// A default runs inside its function, but sees neither the parameters nor `...`.
    fn default_value(&mut self) -> Result<Id<Expression>> {
        self.require(Flag::LuwuDefaultArguments, self.previous.span, "Default arguments")?;
        let outer = self.enter_function(false);
        let value = self.expression()?;
        self.function = outer;
        Ok(value)
    }

    /// Any attributes that come next.
    pub(super) fn attributes(&mut self) -> Result<Heading> {
        let list = self.pending.count::<Attribute>();
        let first = if self.at(Kind::OpenAttributes) { *self.peek() } else { self.token };
        loop {
            if self.eat(Kind::Attribute) {
                self.add_attribute(self.previous, List::default(), list)?;
            } else if self.at(Kind::OpenAttributes) {
                self.attribute_group(list)?;
            } else {
                return Ok(Heading { attributes: self.finish_list(list), ..Heading::plain(&first) });
            }
        }
    }

    /// `@[name, name(arguments)]`
    fn attribute_group(&mut self, list: usize) -> Result {
        let opener = self.take_opener();
        if self.at(Kind::CloseBracket) {
            return Err(Failure::new(self.previous.span.to(self.token.span), "Attribute list cannot be empty"));
        }
        loop {
            let name = self.token;
            self.name(Some("attribute name"))?;
            let first = self.token.start();
            let arguments = if self.at_arguments() { self.arguments()? } else { List::default() };
            if !self.nodes[arguments].iter().all(|&argument| self.is_literal(argument)) {
                let message = "Only literals can be passed as arguments for attributes";
                return Err(Failure::new(self.span_from(first), message));
            }
            self.add_attribute(name, arguments, list)?;
            if !self.eat(Kind::Comma) {
                return self.close(Kind::CloseBracket, opener);
            }
        }
    }

    fn is_literal(&self, expression: Id<Expression>) -> bool {
        match self.nodes[expression].kind {
            ExpressionKind::Nil | ExpressionKind::Boolean(_) => true,
            ExpressionKind::Number(_) | ExpressionKind::String(_) => true,
            ExpressionKind::Table(items) => self.nodes[items]
                .iter()
                .all(|item| !matches!(item.key, Key::Computed(_)) && self.is_literal(item.value)),
            _ => false,
        }
    }

    /// Checks an attribute and adds it to the pending list that starts at `list`.
    fn add_attribute(&mut self, name: Token, arguments: List<Id<Expression>>, list: usize) -> Result {
        let text = String::from_utf8_lossy(name.content(self.lexer.source));
        let kind = match &*text {
            "checked" => AttributeKind::Checked,
            "deprecated" => AttributeKind::Deprecated,
            "native" => AttributeKind::Native,
            "" => return Err(Failure::new(name.span, "Attribute name is missing")),
            _ => return Err(Failure::new(name.span, format_args!("Invalid attribute '@{text}'"))),
        };
        if self.pending[self.pending.since::<Attribute>(list)].iter().any(|earlier| earlier.kind == kind) {
            return Err(Failure::new(name.span, format_args!("Cannot duplicate attribute '@{text}'")));
        }
        if kind == AttributeKind::Deprecated {
            self.check_deprecation(name.span, &self.nodes[arguments])?;
        }
        self.pending.push(Attribute { kind, arguments, span: name.span.to(self.previous.span) });
        Ok(())
    }

    fn check_deprecation(&self, span: Span, arguments: &[Id<Expression>]) -> Result {
        let details = match *arguments {
            [] => return Ok(()),
            [details] => self.nodes[details],
            _ => return Err(Failure::new(span, "@deprecated can be parametrized only by 1 argument")),
        };
        let ExpressionKind::Table(items) = details.kind else {
            return Err(Failure::new(details.span, "Unknown argument type for @deprecated"));
        };
        self.nodes[items].iter().try_for_each(|&item| self.check_deprecation_detail(item))
    }

    fn check_deprecation_detail(&self, item: Item) -> Result {
        let value = self.nodes[item.value];
        let Key::Name { name, span, .. } = item.key else {
            let message = "Only constants keys 'use' and 'reason' are allowed for @deprecated attribute";
            return Err(Failure::new(value.span, message));
        };
        match (&self.lexer.strings[name], value.kind) {
            (b"use" | b"reason", ExpressionKind::String(_)) => Ok(()),
            (b"use" | b"reason", _) => {
                Err(self.error_naming(value.span, "Only constant string allowed as value for", name, ""))
            }
            _ => {
                let advice = " for @deprecated. Only string constants for 'use' and 'reason' are allowed";
                Err(self.error_naming(span, "Unknown argument", name, advice))
            }
        }
    }
}
