//! The nodes for statements, and for the functions and variables that they declare.

use super::{BinaryOperator, Expression, Generic, Id, List, Pack, Span, Symbol, Type};

/// Statements that run in order and share a scope.
pub type Block = List<Statement>;

/// A statement.
#[derive(Clone, Copy, Debug)]
pub struct Statement {
    /// What it is.
    pub kind: StatementKind,
    /// Where it is, without any `;` after it.
    pub span: Span,
    /// The line on which it starts.
    pub line: u32,
}

/// The forms of a statement.
#[derive(Clone, Copy, Debug)]
pub enum StatementKind {
    /// `do ... end`
    Do(Block),
    /// `if ... then ... elseif ... then ... else otherwise end`
    If {
        /// The `if` and each `elseif`.
        arms: List<Arm>,
        /// The `else` block, which is empty when there is none.
        otherwise: Block,
    },
    /// `while condition do body end`
    While {
        /// What is tested before each iteration.
        condition: Id<Expression>,
        /// What is repeated.
        body: Block,
    },
    /// `repeat body until condition`
    Repeat {
        /// What is repeated.
        body: Block,
        /// What is tested after each iteration.
        condition: Id<Expression>,
        /// Every expression in the condition.
        condition_expressions: List<Expression>,
    },
    /// `for i = 1, 10 do ... end`
    NumericFor(Id<NumericLoop>),
    /// `for variables in values do body end`
    GenericFor {
        /// What each iteration sets.
        variables: List<Variable>,
        /// The iterator, its state and its first control value.
        values: List<Id<Expression>>,
        /// What is repeated.
        body: Block,
    },
    /// `break`
    Break,
    /// `continue`
    Continue,
    /// `return values`
    Return(List<Id<Expression>>),
    /// A call whose results are dropped.
    Call(Id<Expression>),
    /// `local variables = values`, or the same with `const` or `export`.
    Local {
        /// What is declared.
        variables: List<Variable>,
        /// Their first values.
        values: List<Id<Expression>>,
    },
    /// `local function`, `const function` or `export function`.
    LocalFunction {
        /// What is declared.
        variable: Id<Variable>,
        /// Its value.
        function: Id<Function>,
    },
    /// `targets = values`
    Assign {
        /// What is assigned.
        targets: List<Id<Expression>>,
        /// The values.
        values: List<Id<Expression>>,
    },
    /// `target += value`, or the same with another operator.
    CompoundAssign {
        /// The operator before the `=`.
        operator: BinaryOperator,
        /// What is assigned.
        target: Id<Expression>,
        /// The second operand.
        value: Id<Expression>,
    },
    /// `function a.b:c() end`
    Function {
        /// What is assigned.
        target: Id<Expression>,
        /// The function.
        value: Id<Expression>,
    },
    /// `type name<generics> = definition`
    TypeAlias {
        /// Its name.
        name: Symbol,
        /// Its type parameters.
        generics: List<Generic>,
        /// What it stands for.
        definition: Id<Type>,
        /// Whether `export` precedes it.
        is_exported: bool,
    },
    /// `type function name() end`
    TypeFunction {
        /// The function, which has the name.
        function: Id<Function>,
        /// Whether `export` precedes it.
        is_exported: bool,
    },
}

/// The `if` or an `elseif` of an `if` statement.
#[derive(Clone, Copy, Debug)]
pub struct Arm {
    /// What is tested.
    pub condition: Id<Expression>,
    /// What runs if it is truthy.
    pub body: Block,
    /// The line of the keyword.
    pub line: u32,
}

/// `for variable = first, limit, step do body end`
#[derive(Clone, Copy, Debug)]
pub struct NumericLoop {
    /// What each iteration sets.
    pub variable: Id<Variable>,
    /// Its first value.
    pub first: Id<Expression>,
    /// The value that it does not pass.
    pub limit: Id<Expression>,
    /// What each iteration adds, if that is written.
    pub step: Option<Id<Expression>>,
    /// What is repeated.
    pub body: Block,
    /// Every expression in the body.
    pub body_expressions: List<Expression>,
    /// How many statements the body has, at any depth.
    pub statement_count: u32,
    /// Whether the body has a function in it.
    pub has_function: bool,
}

/// A function, or the main function of the file.
#[derive(Clone, Copy, Debug)]
pub struct Function {
    /// The name that tracebacks give it.
    pub name: Option<Symbol>,
    /// Its attributes.
    pub attributes: List<Attribute>,
    /// Its type parameters.
    pub generics: List<Generic>,
    /// Its named parameters, starting with `self` if it is declared with `:`.
    pub parameters: List<Variable>,
    /// Whether it is declared with `:`.
    pub is_method: bool,
    /// Whether it takes `...`.
    pub is_variadic: bool,
    /// The annotation on its `...`.
    pub variadic_annotation: Option<Id<Pack>>,
    /// The annotation on its results.
    pub results: Option<Id<Pack>>,
    /// Its statements.
    pub body: Block,
    /// Every expression in it.
    pub expressions: List<Expression>,
    /// Where it is, from its first attribute or its `function` to its `end`.
    pub span: Span,
    /// The line on which it starts.
    pub line: u32,
    /// The line on which it ends.
    pub end_line: u32,
}

/// A local variable or a parameter.
#[derive(Clone, Copy, Debug)]
pub struct Variable {
    /// Its name.
    pub name: Symbol,
    /// Where its name is declared.
    pub span: Span,
    /// Its declared type.
    pub annotation: Option<Id<Type>>,
    /// Where its first value comes from.
    pub initial: Initial,
    /// How many functions enclose it, apart from the main one.
    pub function_depth: u32,
    /// Whether it is declared by or inside a loop of its own function.
    pub is_in_loop: bool,
    /// Whether assigning it is an error.
    pub is_const: bool,
    /// Whether `export` declares it.
    pub is_exported: bool,
}

impl Variable {
    /// An exported function never changes, so it is an ordinary local that the table has a copy of.
    pub(crate) fn lives_in_export_table(&self) -> bool {
        self.is_exported && !matches!(self.initial, Initial::Function(_))
    }
}

/// The origin of a variable's first value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Initial {
    /// A caller, a loop, or a later result of a call or of `...`.
    Supplied,
    /// A caller, or else this default for a parameter.
    Default(Id<Expression>),
    /// Nothing: it starts as `nil`.
    Nil,
    /// This expression.
    Value(Id<Expression>),
    /// The `local function` that declares it.
    Function(Id<Function>),
}

/// `@name` or an entry of `@[name(arguments)]`.
#[derive(Clone, Copy, Debug)]
pub struct Attribute {
    /// Which one it is.
    pub kind: AttributeKind,
    /// Its arguments, which are literals.
    pub arguments: List<Id<Expression>>,
    /// Where it is.
    pub span: Span,
}

/// The attributes that exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttributeKind {
    /// `@checked`
    Checked,
    /// `@deprecated`
    Deprecated,
    /// `@native`
    Native,
}
