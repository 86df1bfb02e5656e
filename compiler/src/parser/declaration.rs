//! Statements that declare something: `local`, `const`, `export`, `function` and `type`.

use std::mem;

use luwu_fflags::Flag;

use super::Parser;
use super::function::Heading;
use crate::ast::{ExpressionKind, Id, Initial, List, Span, StatementKind, Symbol, Variable};
use crate::error::{Failure, Result};
use crate::lexer::Kind;

impl Parser<'_> {
    /// A variable declared here, about which nothing else is known yet.
    pub(super) fn new_variable(&self, name: Symbol, span: Span) -> Variable {
        Variable {
            name,
            span,
            annotation: None,
            initial: Initial::Supplied,
            function_depth: self.function.depth,
            is_in_loop: self.function.is_in_loop,
            is_const: false,
            is_exported: false,
        }
    }

    /// `name: type`
    pub(super) fn variable(&mut self) -> Result<Variable> {
        let name = self.name(Some("variable name"))?;
        let span = self.previous.span;
        let annotation = if self.eat(Kind::Colon) { Some(self.annotation()?) } else { None };
        Ok(Variable { annotation, ..self.new_variable(name, span) })
    }

    /// Variables that are not yet in scope.
    pub(super) fn variable_list(&mut self) -> Result<List<Variable>> {
        let list = self.pending.count::<Variable>();
        loop {
            let variable = self.variable()?;
            self.pending.push(variable);
            if !self.eat(Kind::Comma) {
                return Ok(self.finish_list(list));
            }
        }
    }

    pub(super) fn attributed_declaration(&mut self) -> Result<StatementKind> {
        let heading = self.attributes()?;
        match (self.token.kind, self.token.name) {
            (Kind::Function, _) => self.function_statement(heading),
            (Kind::Local, _) => self.local_declaration(heading),
            (_, Symbol::CONST) => {
                self.advance();
                self.const_declaration(heading)
            }
            (_, Symbol::EXPORT) => {
                self.advance();
                self.export_declaration(heading)
            }
            _ => Err(self.expected_instead(
                self.token.span,
                "'function', 'local function', 'const function', 'declare function' or a function type declaration \
                 after attribute",
            )),
        }
    }

    pub(super) fn local_declaration(&mut self, heading: Heading) -> Result<StatementKind> {
        self.advance();
        self.declaration(heading, false)
    }

    /// What follows `const`.
    pub(super) fn const_declaration(&mut self, heading: Heading) -> Result<StatementKind> {
        self.declaration(heading, true)
    }

    fn declaration(&mut self, heading: Heading, is_const: bool) -> Result<StatementKind> {
        if self.at(Kind::Function) {
            return self.local_function(heading, is_const);
        }
        if !heading.attributes.is_empty() {
            return Err(self.expected_instead(self.token.span, "'function' after local declaration with attribute"));
        }
        let variables = self.variable_list()?;
        let values = if self.eat(Kind::Assign) { self.expression_list()? } else { List::default() };
        let is_open = self.nodes[values].last().is_some_and(|&last| self.nodes[last].kind.is_open());
        if is_const && !is_open && values.len() != variables.len() {
            return Err(Failure::new(self.span_from(heading.start), "Missing initializer in const declaration"));
        }
        for (position, variable) in variables.ids().enumerate() {
            self.nodes[variable].is_const = is_const;
            self.nodes[variable].initial = match self.nodes[values].get(position) {
                Some(&value) => Initial::Value(value),
                None if is_open => Initial::Supplied,
                None => Initial::Nil,
            };
            self.bring_into_scope(variable);
        }
        Ok(StatementKind::Local { variables, values })
    }

    fn local_function(&mut self, heading: Heading, is_const: bool) -> Result<StatementKind> {
        let mut head = self.function_keyword(heading);
        // The `end` is expected to line up with the start of the declaration, not with `function`.
        if head.opener.line == heading.start.line {
            head.opener.column = heading.column;
        }
        let name = self.name(Some("variable name"))?;
        let variable = self.nodes.push(Variable { is_const, ..self.new_variable(name, self.previous.span) });
        (head.name, head.variable) = (Some(name), Some(variable));
        let function = self.function(&head)?;
        self.nodes[variable].initial = Initial::Function(function);
        Ok(StatementKind::LocalFunction { variable, function })
    }

    pub(super) fn function_statement(&mut self, heading: Heading) -> Result<StatementKind> {
        let mut head = self.function_keyword(heading);
        let start = self.token.start();
        let mut target = self.name_expression("function name")?;
        let depth = self.nesting.depth;
        while self.eat(Kind::Dot) {
            target = self.field(start, target, Some("field name"))?;
            self.heighten("function name")?;
        }
        self.nesting.depth = depth;
        head.is_method = self.eat(Kind::Colon);
        if head.is_method {
            target = self.field(start, target, Some("method name"))?;
        }
        self.check_assignable(target)?;
        head.name = Some(self.previous.name);
        let function = self.function(&head)?;
        Ok(StatementKind::Function { target, value: self.node(head.start, ExpressionKind::Function(function)) })
    }

    /// What follows `export`, unless that is a type.
    pub(super) fn export_declaration(&mut self, heading: Heading) -> Result<StatementKind> {
        let span = self.span_from(heading.start);
        self.require(Flag::LuauExportValueSyntax, span, "Exported values")?;
        if self.function.depth != 0 || self.nesting.depth != 1 {
            return Err(Failure::new(span, "'export' may only be applied to top-level statements"));
        }
        if self.exports.table.is_none() {
            let name = self.lexer.strings.intern(b"(exports)");
            self.exports.table = Some(self.nodes.push(self.new_variable(name, span)));
        }
        self.check_export_or_return(span)?;

        let is_const = !self.at(Kind::Local);
        if !self.at(Kind::Function) {
            if !heading.attributes.is_empty() {
                let expected = "'function' after export declaration with attribute";
                return Err(self.expected_instead(self.token.span, expected));
            }
            self.advance();
            if self.at(Kind::Function) {
                let hint = if is_const { "" } else { "; try removing 'local'" };
                let message = format_args!("'export' must be followed by an identifier or 'function'{hint}");
                return Err(Failure::new(span, message));
            }
        }
        let declaration = self.declaration(heading, is_const)?;
        match declaration {
            StatementKind::Local { variables, .. } => variables.ids().try_for_each(|variable| self.export(variable))?,
            StatementKind::LocalFunction { variable, .. } => self.export(variable)?,
            _ => unreachable!("a declaration is of variables or of a function"),
        }
        Ok(declaration)
    }

    fn export(&mut self, variable: Id<Variable>) -> Result {
        self.nodes[variable].is_exported = true;
        let Variable { name, span, .. } = self.nodes[variable];
        if self.exports.names.insert(name) {
            return Ok(());
        }
        Err(self.error_naming(span, "Duplicate exported identifier", name, ""))
    }

    /// Checks that the file does not both export values and return some.
    pub(super) fn check_export_or_return(&self, span: Span) -> Result {
        if self.exports.table.is_none() || !self.exports.has_top_level_return {
            return Ok(());
        }
        Err(Failure::new(span, "Exporting values is not compatible with top-level return (export/return conflict)"))
    }

    /// What follows `type`.
    pub(super) fn type_declaration(&mut self, is_exported: bool) -> Result<StatementKind> {
        if self.at(Kind::Function) {
            let mut head = self.function_keyword(Heading::plain(&self.token));
            head.name = Some(self.name(Some("type function name"))?);
            let visible = mem::replace(&mut self.function.lowest_visible_depth, self.function.depth + 1);
            let function = self.function(&head)?;
            self.function.lowest_visible_depth = visible;
            return Ok(StatementKind::TypeFunction { function, is_exported });
        }
        let name = self.name(Some("type name"))?;
        let generics = self.generics(true)?;
        self.expect(Kind::Assign, "type alias")?;
        Ok(StatementKind::TypeAlias { name, generics, definition: self.annotation()?, is_exported })
    }
}
