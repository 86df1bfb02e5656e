//! The nodes for type annotations. They are kept for tools; no code is generated from them.

use super::{Expression, Id, List, Span, Symbol};

/// A type.
#[derive(Clone, Copy, Debug)]
pub struct Type {
    /// What it is.
    pub kind: TypeKind,
    /// Where it is.
    pub span: Span,
}

/// The forms of a type.
#[derive(Clone, Copy, Debug)]
pub enum TypeKind {
    /// `nil`
    Nil,
    /// `true` or `false`
    Boolean(bool),
    /// `"text"`
    String(Symbol),
    /// `module.name<arguments>`
    Named {
        /// The name before the dot.
        module: Option<Symbol>,
        /// The type's name.
        name: Symbol,
        /// Its type arguments.
        arguments: List<TypeArgument>,
    },
    /// `typeof(expression)`
    Typeof(Id<Expression>),
    /// `{ members }`
    Table(List<Member>),
    /// `<generics>(parameters) -> results`
    Function {
        /// Its type parameters.
        generics: List<Generic>,
        /// What it takes.
        parameters: Id<Pack>,
        /// What it returns.
        results: Id<Pack>,
    },
    /// `(inner)`
    Parenthesized(Id<Type>),
    /// `inner?`
    Optional(Id<Type>),
    /// `a | b`
    Union(List<Id<Type>>),
    /// `a & b`
    Intersection(List<Id<Type>>),
}

/// An entry in a table type.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    /// What may be done with it.
    pub access: Access,
    /// Its key.
    pub key: MemberKey,
    /// The type of its value.
    pub value: Id<Type>,
    /// Where it is.
    pub span: Span,
}

/// The key of an entry in a table type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemberKey {
    /// None is written, as in `{ number }`.
    Position,
    /// `name:` or `["name"]:`
    Name(Symbol),
    /// `[type]:`
    Indexer(Id<Type>),
}

/// The modifier on an entry in a table type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// None is written.
    ReadWrite,
    /// `read`
    Read,
    /// `write`
    Write,
}

/// The types of a list of values.
#[derive(Clone, Copy, Debug)]
pub struct Pack {
    /// What it is.
    pub kind: PackKind,
    /// Where it is.
    pub span: Span,
}

/// The forms of a type pack.
#[derive(Clone, Copy, Debug)]
pub enum PackKind {
    /// `(entries, tail)`, or the single type of a result.
    List {
        /// The types of the first values.
        entries: List<PackEntry>,
        /// The types of the rest.
        tail: Option<Id<Pack>>,
    },
    /// `...type`
    Variadic(Id<Type>),
    /// `name...`
    Generic(Symbol),
}

/// One type in a pack.
#[derive(Clone, Copy, Debug)]
pub struct PackEntry {
    /// Its name, if it is a named parameter of a function type.
    pub name: Option<Symbol>,
    /// The type.
    pub annotation: Id<Type>,
}

/// What is given for a type parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeArgument {
    /// A type.
    Type(Id<Type>),
    /// A type pack.
    Pack(Id<Pack>),
}

/// A type parameter.
#[derive(Clone, Copy, Debug)]
pub struct Generic {
    /// Its name.
    pub name: Symbol,
    /// Whether `...` follows the name.
    pub is_pack: bool,
    /// What follows its `=`.
    pub default: Option<TypeArgument>,
    /// Where it is.
    pub span: Span,
}
