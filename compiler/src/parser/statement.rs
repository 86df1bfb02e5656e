//! Blocks, control flow and assignments.

use std::mem;

use super::Parser;
use super::function::Heading;
use crate::ast::{
    Arm, BinaryOperator, Block, Expression, ExpressionKind, Function, Id, List, NumericLoop, Statement, StatementKind,
    Symbol, Variable,
};
use crate::error::{Failure, Result};
use crate::lexer::Kind;

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Result<Block> {
        self.block_with(List::default())
    }

    /// A block in whose scope `variables` are declared.
    pub(super) fn block_with(&mut self, variables: List<Variable>) -> Result<Block> {
        let scope = self.shadowed.len();
        variables.ids().for_each(|variable| self.bring_into_scope(variable));
        let block = self.statements()?;
        self.end_scope(scope);
        Ok(block)
    }

    fn at_block_end(&self) -> bool {
        matches!(self.token.kind, Kind::EndOfFile | Kind::End | Kind::Else | Kind::Elseif | Kind::Until)
    }

    /// The statements of a block, whose scope the caller ends.
    fn statements(&mut self) -> Result<Block> {
        let list = self.pending.count::<Statement>();
        while !self.at_block_end() {
            let start = self.token.start();
            let outer = self.descend("block")?;
            let kind = self.statement()?;
            self.ascend(outer);
            self.pending.push(Statement { kind, span: self.span_from(start), line: start.line });
            self.eat(Kind::Semicolon);
            if matches!(kind, StatementKind::Return(_) | StatementKind::Break | StatementKind::Continue) {
                break;
            }
        }
        Ok(self.finish_list(list))
    }

    fn statement(&mut self) -> Result<StatementKind> {
        match self.token.kind {
            Kind::If => self.if_statement(),
            Kind::While => self.while_loop(),
            Kind::Repeat => self.repeat_loop(),
            Kind::For => self.for_loop(),
            Kind::Do => self.do_block(),
            Kind::Return => self.return_statement(),
            Kind::Break => self.break_statement(),
            Kind::Function => self.function_statement(Heading::plain(&self.token)),
            Kind::Local => self.local_declaration(Heading::plain(&self.token)),
            Kind::Attribute | Kind::OpenAttributes => self.attributed_declaration(),
            _ => self.expression_statement(),
        }
    }

    fn if_statement(&mut self) -> Result<StatementKind> {
        let list = self.pending.count::<Arm>();
        let mut opener;
        loop {
            let line = self.take_opener().line;
            let condition = self.expression()?;
            opener = self.open(Kind::Then, "if statement")?;
            let body = self.block()?;
            self.pending.push(Arm { condition, body, line });
            if !self.at(Kind::Elseif) {
                break;
            }
            self.lengthen("elseif")?;
        }
        let mut otherwise = Block::default();
        if self.at(Kind::Else) {
            opener = self.take_opener();
            otherwise = self.block()?;
        }
        self.close_block(Kind::End, opener)?;
        Ok(StatementKind::If { arms: self.finish_list(list), otherwise })
    }

    fn do_block(&mut self) -> Result<StatementKind> {
        let opener = self.take_opener();
        let body = self.block()?;
        self.close_block(Kind::End, opener)?;
        Ok(StatementKind::Do(body))
    }

    /// The `do ... end` of a loop that declares `variables`.
    fn loop_body(&mut self, variables: List<Variable>, context: &str) -> Result<Block> {
        let opener = self.open(Kind::Do, context)?;
        variables.ids().for_each(|variable| self.nodes[variable].is_in_loop = true);
        let was_in_loop = mem::replace(&mut self.function.is_in_loop, true);
        let body = self.block_with(variables)?;
        self.function.is_in_loop = was_in_loop;
        self.close_block(Kind::End, opener)?;
        Ok(body)
    }

    fn while_loop(&mut self) -> Result<StatementKind> {
        self.advance();
        let condition = self.expression()?;
        let body = self.loop_body(List::default(), "while loop")?;
        Ok(StatementKind::While { condition, body })
    }

    fn repeat_loop(&mut self) -> Result<StatementKind> {
        let opener = self.take_opener();
        let scope = self.shadowed.len();
        let was_in_loop = mem::replace(&mut self.function.is_in_loop, true);
        let body = self.statements()?;
        self.function.is_in_loop = was_in_loop;
        self.close_block(Kind::Until, opener)?;
        let expressions = self.nodes.count::<Expression>();
        let condition = self.expression()?;
        self.end_scope(scope);
        Ok(StatementKind::Repeat { body, condition, condition_expressions: self.nodes.since(expressions) })
    }

    fn for_loop(&mut self) -> Result<StatementKind> {
        self.advance();
        let variables = self.variable_list()?;
        if variables.len() == 1 && self.eat(Kind::Assign) {
            return self.numeric_loop(variables);
        }
        self.expect(Kind::In, "for loop")?;
        let values = self.expression_list()?;
        let body = self.loop_body(variables, "for loop")?;
        Ok(StatementKind::GenericFor { variables, values, body })
    }

    fn numeric_loop(&mut self, variables: List<Variable>) -> Result<StatementKind> {
        let first = self.expression()?;
        self.expect(Kind::Comma, "index range")?;
        let limit = self.expression()?;
        let step = if self.eat(Kind::Comma) { Some(self.expression()?) } else { None };
        let (expressions, statements) = (self.nodes.count::<Expression>(), self.nodes.count::<Statement>());
        let functions = self.nodes.count::<Function>();
        let body = self.loop_body(variables, "for loop")?;
        Ok(StatementKind::NumericFor(self.nodes.push(NumericLoop {
            variable: variables.ids().next().expect("a numeric loop has one variable"),
            first,
            limit,
            step,
            body,
            body_expressions: self.nodes.since(expressions),
            statement_count: (self.nodes.count::<Statement>() - statements) as u32,
            has_function: self.nodes.count::<Function>() > functions,
        })))
    }

    fn return_statement(&mut self) -> Result<StatementKind> {
        let start = self.token.start();
        self.advance();
        let is_bare = self.at_block_end() || self.at(Kind::Semicolon);
        let values = if is_bare { List::default() } else { self.expression_list()? };
        if self.function.depth == 0 {
            self.exports.has_top_level_return = true;
            self.check_export_or_return(self.span_from(start))?;
        }
        Ok(StatementKind::Return(values))
    }

    fn break_statement(&mut self) -> Result<StatementKind> {
        self.advance();
        self.check_in_loop("break").map(|()| StatementKind::Break)
    }

    /// Checks that the keyword just taken has a loop to act on.
    fn check_in_loop(&self, keyword: &str) -> Result {
        if self.function.is_in_loop {
            return Ok(());
        }
        Err(Failure::new(self.previous.span, format_args!("{keyword} statement must be inside a loop")))
    }

    /// A call, an assignment, or a statement whose first word is a keyword only because it starts neither.
    fn expression_statement(&mut self) -> Result<StatementKind> {
        let first = self.primary()?;
        let word = match self.nodes[first].kind {
            ExpressionKind::Call { .. } | ExpressionKind::MethodCall { .. } => return Ok(StatementKind::Call(first)),
            ExpressionKind::Local { .. } | ExpressionKind::Global(_) => self.previous.name,
            _ => Symbol::EMPTY,
        };
        if matches!(self.token.kind, Kind::Assign | Kind::Comma) {
            self.assignment(first)
        } else if let Some(operator) = compound_operator(self.token.kind) {
            self.check_assignable(first)?;
            self.advance();
            Ok(StatementKind::CompoundAssign { operator, target: first, value: self.expression()? })
        } else {
            self.keyword_statement(word, first)
        }
    }

    /// The rest of a statement that starts with `word`, which has been parsed as the expression `mistaken`.
    fn keyword_statement(&mut self, word: Symbol, mistaken: Id<Expression>) -> Result<StatementKind> {
        let span = self.nodes[mistaken].span;
        self.nodes.truncate::<Expression>(mistaken.index());
        let heading = Heading::plain(&self.previous);
        match word {
            Symbol::CONTINUE => self.check_in_loop("continue").map(|()| StatementKind::Continue),
            Symbol::CONST => self.const_declaration(heading),
            Symbol::TYPE => self.type_declaration(false),
            Symbol::EXPORT if self.token.name == Symbol::TYPE => {
                self.advance();
                self.type_declaration(true)
            }
            Symbol::EXPORT if self.at(Kind::Local) || self.at(Kind::Function) || self.token.name == Symbol::CONST => {
                self.export_declaration(heading)
            }
            _ => Err(Failure::new(span, "Incomplete statement: expected assignment or a function call")),
        }
    }

    fn assignment(&mut self, mut target: Id<Expression>) -> Result<StatementKind> {
        let list = self.pending.count::<Id<Expression>>();
        loop {
            self.check_assignable(target)?;
            self.pending.push(target);
            if !self.eat(Kind::Comma) {
                break;
            }
            target = self.primary()?;
        }
        self.expect(Kind::Assign, "assignment")?;
        let targets = self.finish_list(list);
        Ok(StatementKind::Assign { targets, values: self.expression_list()? })
    }

    pub(super) fn check_assignable(&self, target: Id<Expression>) -> Result {
        let Expression { kind, span, .. } = self.nodes[target];
        match kind {
            ExpressionKind::Local { variable, .. } if self.nodes[variable].is_const => {
                let name = self.nodes[variable].name;
                Err(self.error_naming(span, "Variable", name, " is constant and may not be reassigned"))
            }
            ExpressionKind::Local { .. } | ExpressionKind::Global(_) => Ok(()),
            ExpressionKind::Field { .. } | ExpressionKind::Index { .. } => Ok(()),
            _ => Err(Failure::new(span, "Assigned expression must be a variable or a field")),
        }
    }
}

fn compound_operator(kind: Kind) -> Option<BinaryOperator> {
    Some(match kind {
        Kind::PlusAssign => BinaryOperator::Add,
        Kind::MinusAssign => BinaryOperator::Subtract,
        Kind::StarAssign => BinaryOperator::Multiply,
        Kind::SlashAssign => BinaryOperator::Divide,
        Kind::DoubleSlashAssign => BinaryOperator::FloorDivide,
        Kind::PercentAssign => BinaryOperator::Modulo,
        Kind::CaretAssign => BinaryOperator::Power,
        Kind::DoubleDotAssign => BinaryOperator::Concat,
        _ => return None,
    })
}
