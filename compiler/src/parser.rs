//! A recursive-descent parser that resolves names as it goes and stops at the first error.
//!
//! This module has what the grammar's parts share: the token stream, lists, scopes and the depth limits. Messages, and
//! the token that each one blames, are Luau's.

mod declaration;
mod expression;
mod function;
mod primary;
mod statement;
mod types;

use std::fmt::Display;
use std::mem;

use hashbrown::HashSet;
use luwu_fflags::{Flag, Flags};

use crate::ast::{Ast, Function, Id, List, Node, Nodes, Span, Symbol, Variable};
use crate::error::{Cause, Failure, Result};
use crate::lexer::{Kind, Lexer, Token};

/// Luau's limit on nesting, which also counts each link of a chain such as `a.b.c` or `a + b + c`.
const MAX_DEPTH: u32 = 1000;

/// Keeps every offset and every count of nodes within 32 bits.
const MAX_SOURCE_BYTES: usize = 1 << 30;

/// Parses a file whose tree is at most `max_height` high.
pub(crate) fn parse(source: &[u8], flags: Flags, max_height: u32) -> Result<Ast> {
    if source.len() > MAX_SOURCE_BYTES {
        return Err(Failure::new(Span::default(), "Exceeded source size limit; split the file into parts to compile"));
    }
    let mut lexer = Lexer::new(source);
    let hot_comments = lexer.hot_comments();
    let token = lexer.next_token();
    let mut parser = Box::new(Parser {
        lexer,
        flags,
        token,
        lookahead: None,
        previous: Token { span: Span::default(), line: 1, end_line: 1, ..token },
        nodes: Nodes::default(),
        pending: Nodes::default(),
        text_buffer: Vec::new(),
        bindings: Vec::new(),
        shadowed: Vec::new(),
        function: FunctionContext { depth: 0, is_variadic: true, is_in_loop: false, lowest_visible_depth: 0 },
        nesting: Nesting::default(),
        max_height,
        misaligned: None,
        exports: Exports::default(),
    });
    let main = parser.main_function()?;
    Ok(Ast {
        nodes: parser.nodes,
        strings: parser.lexer.strings,
        main,
        hot_comments,
        export_table: parser.exports.table,
    })
}

struct Parser<'source> {
    lexer: Lexer<'source>,
    flags: Flags,
    token: Token,
    lookahead: Option<Token>,
    previous: Token,
    nodes: Nodes,
    /// The elements of the lists being parsed. A list moves to `nodes` when it is whole, which keeps it contiguous.
    pending: Nodes,
    text_buffer: Vec<u8>,
    /// What each name refers to here, by symbol.
    bindings: Vec<Option<Id<Variable>>>,
    /// For each variable in scope, its name and what that referred to before.
    shadowed: Vec<(Symbol, Option<Id<Variable>>)>,
    function: FunctionContext,
    nesting: Nesting,
    max_height: u32,
    /// The latest opener whose `end` was indented differently: the likely culprit if an `end` turns out to be missing.
    misaligned: Option<Opener>,
    exports: Exports,
}

#[derive(Clone, Copy)]
struct FunctionContext {
    depth: u32,
    is_variadic: bool,
    is_in_loop: bool,
    /// A type function cannot see the variables of the functions around it.
    lowest_visible_depth: u32,
}

#[derive(Clone, Copy, Default)]
struct Nesting {
    /// What Luau's limit counts.
    depth: u32,
    /// How far from the root the construct being parsed is.
    level: u32,
    /// How far from the root the lowest node of that construct is.
    height: u32,
}

#[derive(Default)]
struct Exports {
    table: Option<Id<Variable>>,
    names: HashSet<Symbol>,
    has_top_level_return: bool,
}

/// A token that another must close.
#[derive(Clone, Copy)]
struct Opener {
    kind: Kind,
    line: u32,
    column: u32,
}

/// Where a node starts.
#[derive(Clone, Copy)]
struct Start {
    offset: u32,
    line: u32,
}

impl Token {
    fn opener(&self) -> Opener {
        Opener { kind: self.kind, line: self.line, column: self.column }
    }

    fn start(&self) -> Start {
        Start { offset: self.span.start, line: self.line }
    }
}

/// The token stream.
impl Parser<'_> {
    fn advance(&mut self) {
        self.previous = self.token;
        self.token = match self.lookahead.take() {
            Some(token) => token,
            None => self.lexer.next_token(),
        };
    }

    /// The token after the current one.
    fn peek(&mut self) -> &Token {
        self.lookahead.get_or_insert_with(|| self.lexer.next_token())
    }

    #[inline]
    fn at(&self, kind: Kind) -> bool {
        self.token.kind == kind
    }

    fn at_pair(&mut self, first: Kind, second: Kind) -> bool {
        self.at(first) && self.peek().kind == second
    }

    #[inline]
    fn eat(&mut self, kind: Kind) -> bool {
        let is_next = self.at(kind);
        if is_next {
            self.advance();
        }
        is_next
    }

    /// From `start` to the end of the last token taken.
    fn span_from(&self, start: Start) -> Span {
        Span { start: start.offset, end: self.previous.span.end }
    }

    #[inline]
    fn expect(&mut self, kind: Kind, context: &str) -> Result {
        if self.eat(kind) { Ok(()) } else { Err(self.expected(&kind.describe(), Some(context))) }
    }

    /// Takes a token that another must close.
    fn open(&mut self, kind: Kind, context: &str) -> Result<Opener> {
        let opener = self.token.opener();
        self.expect(kind, context).map(|()| opener)
    }

    /// Like `open`, for a token that is known to be next.
    fn take_opener(&mut self) -> Opener {
        self.advance();
        self.previous.opener()
    }

    #[inline]
    fn close(&mut self, kind: Kind, opener: Opener) -> Result {
        if self.eat(kind) { Ok(()) } else { Err(self.unclosed(kind, opener, "")) }
    }

    /// Takes the `end` or `until` of a block.
    fn close_block(&mut self, kind: Kind, opener: Opener) -> Result {
        if !self.eat(kind) {
            return Err(self.unclosed_block(kind, opener));
        }
        let is_misaligned = self.previous.line != opener.line && self.previous.column != opener.column;
        if is_misaligned && self.misaligned.map_or(1, |suspect| suspect.line) < opener.line {
            self.misaligned = Some(opener);
        }
        Ok(())
    }

    #[inline]
    fn name(&mut self, context: Option<&str>) -> Result<Symbol> {
        if self.eat(Kind::Name) { Ok(self.previous.name) } else { Err(self.expected("identifier", context)) }
    }
}

/// Errors.
impl Parser<'_> {
    /// An error about the current token itself.
    #[cold]
    fn error(&self, message: &str) -> Box<Failure> {
        Failure::new(self.token.span, message)
    }

    /// An error because the current token is not the one that is needed, which the end of the source may explain.
    #[cold]
    fn missing(&self, span: Span, message: impl Display) -> Box<Failure> {
        let cause = if self.token.kind.awaits_more_source() { Cause::Incomplete } else { Cause::Invalid };
        Failure::new(span, message).because(cause)
    }

    /// Like `missing`, with a message that names the current token between `before` and `after`.
    #[cold]
    fn unexpected(&self, span: Span, before: &str, after: &str) -> Box<Failure> {
        self.missing(span, format_args!("{before} {}{after}", self.token.describe(self.lexer.source)))
    }

    #[cold]
    fn expected(&self, what: &str, context: Option<&str>) -> Box<Failure> {
        let context = context.map(|context| format!(" when parsing {context}")).unwrap_or_default();
        self.unexpected(self.token.span, &format!("Expected {what}{context}, got"), "")
    }

    #[cold]
    fn expected_instead(&self, span: Span, what: &str) -> Box<Failure> {
        self.unexpected(span, &format!("Expected {what}, but got"), " instead")
    }

    #[cold]
    fn unclosed(&self, kind: Kind, opener: Opener, hint: &str) -> Box<Failure> {
        let (unit, number) =
            if opener.line == self.token.line { ("column", opener.column) } else { ("line", opener.line) };
        let (closer, opener) = (kind.describe(), opener.kind.describe());
        self.unexpected(
            self.token.span,
            &format!("Expected {closer} (to close {opener} at {unit} {number}), got"),
            hint,
        )
    }

    #[cold]
    fn unclosed_block(&self, kind: Kind, opener: Opener) -> Box<Failure> {
        let suspect = self.misaligned.filter(|suspect| suspect.line > opener.line);
        let hint = suspect.map(|it| format!("; did you forget to close {} at line {}?", it.kind.describe(), it.line));
        self.unclosed(kind, opener, &hint.unwrap_or_default())
    }

    /// An error whose message quotes a name between `before` and `after`.
    #[cold]
    fn error_naming(&self, span: Span, before: &str, name: Symbol, after: &str) -> Box<Failure> {
        Failure::new(span, format_args!("{before} '{}'{after}", self.lexer.strings.text(name)))
    }

    /// Checks that the flag for the syntax at `span` is on.
    fn require(&self, flag: Flag, span: Span, syntax: &str) -> Result {
        if self.flags.is_on(flag) {
            return Ok(());
        }
        Err(Failure::new(span, format_args!("{syntax} require the {} flag, which is off", flag.name())))
    }
}

/// Lists, scopes and nesting.
impl Parser<'_> {
    /// Ends the list that began when `pending` had `count` nodes of its type.
    fn finish_list<T: Node>(&mut self, count: usize) -> List<T> {
        self.nodes.take_from(&mut self.pending, count)
    }

    fn single<T: Node>(&mut self, node: T) -> List<T> {
        let index = self.nodes.push(node).index();
        self.nodes.since(index)
    }

    fn bring_into_scope(&mut self, variable: Id<Variable>) {
        let name = self.nodes[variable].name;
        if name.index() >= self.bindings.len() {
            self.bindings.resize(self.lexer.strings.count(), None);
        }
        self.shadowed.push((name, self.bindings[name.index()].replace(variable)));
    }

    /// Ends the scope that began when `shadowed` had `count` entries.
    fn end_scope(&mut self, count: usize) {
        for (name, outer) in self.shadowed.drain(count..).rev() {
            self.bindings[name.index()] = outer;
        }
    }

    /// Enters a construct. The result is for `ascend`.
    #[inline]
    fn descend(&mut self, context: &str) -> Result<Nesting> {
        let outer = self.nesting;
        self.nesting.level += 1;
        self.nesting.height = self.nesting.level;
        self.lengthen(context).map(|()| outer)
    }

    #[inline]
    fn ascend(&mut self, outer: Nesting) {
        self.nesting = Nesting { height: self.nesting.height.max(outer.height), ..outer };
    }

    /// Counts a link of a chain that puts a new node above all that the current construct has so far.
    #[inline]
    fn heighten(&mut self, context: &str) -> Result {
        self.nesting.height += 1;
        self.lengthen(context)
    }

    /// Counts a link of a chain that leaves the tree as high as it is.
    #[inline]
    fn lengthen(&mut self, context: &str) -> Result {
        self.nesting.depth += 1;
        if self.nesting.depth > MAX_DEPTH || self.nesting.height > self.max_height {
            return Err(self.too_deep(context));
        }
        Ok(())
    }

    #[cold]
    fn too_deep(&self, context: &str) -> Box<Failure> {
        let message = format!("Exceeded allowed recursion depth; simplify your {context} to make the code compile");
        self.error(&message).because(if self.nesting.depth > MAX_DEPTH { Cause::Invalid } else { Cause::TooHigh })
    }

    /// Enters a function. The result is the context to restore after it.
    fn enter_function(&mut self, is_variadic: bool) -> FunctionContext {
        let inner = FunctionContext { depth: self.function.depth + 1, is_variadic, is_in_loop: false, ..self.function };
        mem::replace(&mut self.function, inner)
    }

    fn main_function(&mut self) -> Result<Id<Function>> {
        let body = self.block()?;
        if !self.at(Kind::EndOfFile) {
            return Err(self.expected("<eof>", None));
        }
        Ok(self.nodes.push(Function {
            name: None,
            attributes: List::default(),
            generics: List::default(),
            parameters: List::default(),
            is_method: false,
            is_variadic: true,
            variadic_annotation: None,
            results: None,
            body,
            expressions: self.nodes.all(),
            span: Span::default().to(self.token.span),
            line: 1,
            end_line: self.token.line,
        }))
    }
}
