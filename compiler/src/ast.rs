//! The syntax tree, with its names resolved and its types and spans kept.
//!
//! Nodes live in flat arrays and refer to each other by [`Id`] and [`List`], so a tree of any depth is dropped without
//! recursion. Index [`Ast::nodes`] with either, and [`Ast::strings`] with a [`Symbol`].
//!
//! Expressions are stored in the order in which they end. Each therefore comes after its operands and after the
//! initialiser of any variable that it reads, and those inside any one construct are a contiguous run.

mod expression;
mod nodes;
mod statement;
mod strings;
mod types;

use std::ops::Range;

pub use expression::{BinaryOperator, Expression, ExpressionKind, Item, Key, Method, UnaryOperator};
pub use nodes::{Id, List, Node, Nodes};
pub use statement::{
    Arm, Attribute, AttributeKind, Block, Function, Initial, NumericLoop, Statement, StatementKind, Variable,
};
pub use strings::{Strings, Symbol};
pub use types::{Access, Generic, Member, MemberKey, Pack, PackEntry, PackKind, Type, TypeArgument, TypeKind};

/// A parsed source file.
#[derive(Clone, Debug)]
pub struct Ast {
    /// Every node.
    pub nodes: Nodes,
    /// Every name and string.
    pub strings: Strings,
    /// The function whose body is the whole file.
    pub main: Id<Function>,
    /// The text after `--!` of each hot comment that precedes the first token.
    pub hot_comments: Vec<Symbol>,
    /// The hidden variable that holds the table of exported values, if any value is exported.
    pub export_table: Option<Id<Variable>>,
}

/// A range of bytes in the source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    /// The first byte.
    pub start: u32,
    /// The byte after the last.
    pub end: u32,
}

impl Span {
    /// The range with which to slice the source.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }
}
