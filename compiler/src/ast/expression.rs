//! The nodes for expressions.

use super::{Function, Id, List, Span, Symbol, Type, TypeArgument, Variable};

/// An expression.
#[derive(Clone, Copy, Debug)]
pub struct Expression {
    /// What it is.
    pub kind: ExpressionKind,
    /// Where it is.
    pub span: Span,
    /// The line on which it starts.
    pub line: u32,
}

/// The forms of an expression.
#[derive(Clone, Copy, Debug)]
pub enum ExpressionKind {
    /// `nil`
    Nil,
    /// `true` or `false`
    Boolean(bool),
    /// `1.5`
    Number(f64),
    /// `15i`
    Integer(i64),
    /// A string in any kind of quotes, with its escapes decoded.
    String(Symbol),
    /// `...`
    Varargs,
    /// A name that is in scope.
    Local {
        /// What it refers to.
        variable: Id<Variable>,
        /// Whether an enclosing function declared it.
        is_upvalue: bool,
    },
    /// A name that is not in scope.
    Global(Symbol),
    /// `object.name`
    Field {
        /// What is indexed.
        object: Id<Expression>,
        /// The field's name.
        name: Symbol,
        /// The line of the name.
        name_line: u32,
    },
    /// `object[key]`
    Index {
        /// What is indexed.
        object: Id<Expression>,
        /// The key.
        key: Id<Expression>,
    },
    /// `callee(arguments)`
    Call {
        /// What is called.
        callee: Id<Expression>,
        /// The arguments.
        arguments: List<Id<Expression>>,
        /// The line on which the callee ends.
        callee_end_line: u32,
    },
    /// `object:method(arguments)`
    MethodCall {
        /// The receiver.
        object: Id<Expression>,
        /// The method.
        method: Id<Method>,
        /// The arguments after the receiver.
        arguments: List<Id<Expression>>,
    },
    /// `function() end`
    Function(Id<Function>),
    /// `{ items }`
    Table(List<Item>),
    /// `operator operand`
    Unary {
        /// The operator.
        operator: UnaryOperator,
        /// Its operand.
        operand: Id<Expression>,
    },
    /// `left operator right`
    Binary {
        /// The operator.
        operator: BinaryOperator,
        /// The first operand.
        left: Id<Expression>,
        /// The second operand.
        right: Id<Expression>,
    },
    /// `if condition then consequent else alternative`. An `elseif` is another `If` as the alternative.
    If {
        /// What is tested.
        condition: Id<Expression>,
        /// The value if it is truthy.
        consequent: Id<Expression>,
        /// The value otherwise.
        alternative: Id<Expression>,
    },
    /// `` `text {value}` ``, as its values and its non-empty texts in order. A text is a `String`.
    Interpolation(List<Id<Expression>>),
    /// `(inner)`
    Parenthesized(Id<Expression>),
    /// `inner :: annotation`
    Cast {
        /// The value.
        inner: Id<Expression>,
        /// The type that it is said to have.
        annotation: Id<Type>,
    },
    /// `inner<<arguments>>`
    Instantiation {
        /// The generic function.
        inner: Id<Expression>,
        /// Its type arguments.
        arguments: List<TypeArgument>,
    },
}

impl ExpressionKind {
    /// Whether it gives any number of values at the end of a list.
    pub fn is_open(self) -> bool {
        matches!(self, ExpressionKind::Varargs | ExpressionKind::Call { .. } | ExpressionKind::MethodCall { .. })
    }
}

/// The `:name<<type_arguments>>` of a method call.
#[derive(Clone, Copy, Debug)]
pub struct Method {
    /// Its name.
    pub name: Symbol,
    /// The line of the name.
    pub line: u32,
    /// Its explicit type arguments.
    pub type_arguments: List<TypeArgument>,
}

/// An entry in a table constructor.
#[derive(Clone, Copy, Debug)]
pub struct Item {
    /// Its key.
    pub key: Key,
    /// Its value.
    pub value: Id<Expression>,
}

/// The key of an entry in a table constructor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    /// None is written: the entry is the next in the list.
    Position,
    /// `name =`
    Name {
        /// The name.
        name: Symbol,
        /// Where it is.
        span: Span,
        /// The line that it is on.
        line: u32,
    },
    /// `[key] =`
    Computed(Id<Expression>),
}

/// An operator with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOperator {
    /// `-`
    Negate,
    /// `not`
    Not,
    /// `#`
    Length,
}

/// An operator with two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOperator {
    /// `+`
    Add,
    /// `-`
    Subtract,
    /// `*`
    Multiply,
    /// `/`
    Divide,
    /// `//`
    FloorDivide,
    /// `%`
    Modulo,
    /// `^`
    Power,
    /// `..`
    Concat,
    /// `==`
    Equal,
    /// `~=`
    NotEqual,
    /// `<`
    Less,
    /// `<=`
    LessOrEqual,
    /// `>`
    Greater,
    /// `>=`
    GreaterOrEqual,
    /// `and`
    And,
    /// `or`
    Or,
}

impl BinaryOperator {
    /// Whether it is one of the six comparisons.
    pub fn is_comparison(self) -> bool {
        use BinaryOperator::*;
        matches!(self, Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual)
    }

    /// For `and` and `or`, the truthiness of a left operand that makes it the result.
    pub fn short_circuits_on(self) -> Option<bool> {
        match self {
            BinaryOperator::And => Some(false),
            BinaryOperator::Or => Some(true),
            _ => None,
        }
    }
}
