//! Constant folding and propagation.
//!
//! The tree stores each expression after everything that it depends on, so folding is one pass over an array.
//!
//! A value is *fixed* if the expression always has it. In a loop that is being unrolled, more expressions have a value
//! for the length of one iteration. Those are kept apart, since they must not decide anything that a script can see.

use hashbrown::HashMap;

use super::builtins::{Builtin, Builtins, lasting_value};
use super::{Usage, Value};
use crate::ast::{
    Ast, BinaryOperator, Expression, ExpressionKind, Id, Initial, Item, Key, List, Nodes, NumericLoop, Strings, Symbol,
    UnaryOperator, Variable,
};
use crate::{HostConstant, Options};

/// The longest string that folding makes, as in Luau.
const MAX_FOLDED_STRING: usize = 4096;

/// How many bytes of strings folding may make for each byte of source, so that its memory stays in proportion.
const FOLDED_BYTES_PER_SOURCE_BYTE: usize = 16;

type Fields = HashMap<Symbol, Value>;

pub(crate) struct Constants {
    fixed: Vec<Option<Value>>,
    /// Like `fixed`, but given `indices`. It is empty until a loop is unrolled.
    unrolled: Vec<Option<Value>>,
    /// The variable of each loop that is being unrolled, with its value in this iteration.
    indices: Vec<(Id<Variable>, f64)>,
    /// By expression, the fields of each table that is only read from, if they are all constant.
    tables: HashMap<usize, Option<Fields>>,
    string_budget: usize,
}

impl Constants {
    /// `host` is given if what the host declares is to be folded.
    pub fn new(ast: &mut Ast, usage: &Usage, builtins: &Builtins, host: Option<&Options>) -> Constants {
        let Ast { nodes, strings, main, .. } = ast;
        let mut constants = Constants {
            fixed: Vec::with_capacity(nodes.count::<Expression>()),
            unrolled: Vec::new(),
            indices: Vec::new(),
            tables: HashMap::new(),
            string_budget: (nodes[*main].span.end as usize).max(1 << 16).saturating_mul(FOLDED_BYTES_PER_SOURCE_BYTE),
        };
        for expression in nodes.all::<Expression>().ids() {
            let value = constants
                .fold(nodes, strings, usage, expression)
                .or_else(|| constants.fold_host_constant(nodes, strings, usage, builtins, host?, expression));
            constants.fixed.push(value);
        }
        constants
    }

    #[inline]
    pub fn fixed(&self, expression: Id<Expression>) -> Option<Value> {
        self.fixed[expression.index()]
    }

    pub fn fixed_truth(&self, expression: Id<Expression>) -> Option<bool> {
        self.fixed(expression).map(Value::is_truthy)
    }

    /// The value that an expression has in the code being generated now.
    #[inline]
    pub fn current(&self, expression: Id<Expression>) -> Option<Value> {
        if self.indices.is_empty() { self.fixed(expression) } else { self.unrolled[expression.index()] }
    }

    /// The value that a variable has in the code being generated now.
    pub fn variable(&self, nodes: &Nodes, usage: &Usage, variable: Id<Variable>) -> Option<Value> {
        match nodes[variable].initial {
            _ if usage.of(variable).is_assigned => None,
            Initial::Nil => Some(Value::Nil),
            Initial::Value(value) => self.current(value),
            _ => self.indices.iter().find(|(index, _)| *index == variable).map(|&(_, value)| Value::Number(value)),
        }
    }

    /// Folds a loop's body again, for the iteration in which its variable is `index`.
    pub fn begin_iteration(
        &mut self,
        nodes: &Nodes,
        strings: &mut Strings,
        usage: &Usage,
        numeric_loop: &NumericLoop,
        index: f64,
    ) {
        if self.unrolled.is_empty() {
            self.unrolled.clone_from(&self.fixed);
        }
        self.indices.push((numeric_loop.variable, index));
        for expression in numeric_loop.body_expressions.ids() {
            if self.fixed(expression).is_none() {
                self.unrolled[expression.index()] = self.fold(nodes, strings, usage, expression);
            }
        }
    }

    pub fn end_iteration(&mut self) {
        self.indices.pop();
    }

    /// Two strings as one, unless that is too long.
    pub fn join(&mut self, strings: &mut Strings, left: Symbol, right: Symbol) -> Option<Symbol> {
        let length = strings[left].len() + strings[right].len();
        if length > MAX_FOLDED_STRING.min(self.string_budget) {
            return None;
        }
        self.string_budget -= length;
        let joined = [&strings[left], &strings[right]].concat();
        Some(strings.intern(&joined))
    }

    #[inline]
    fn fold(
        &mut self,
        nodes: &Nodes,
        strings: &mut Strings,
        usage: &Usage,
        expression: Id<Expression>,
    ) -> Option<Value> {
        match nodes[expression].kind {
            ExpressionKind::Nil => Some(Value::Nil),
            ExpressionKind::Boolean(boolean) => Some(Value::Boolean(boolean)),
            ExpressionKind::Number(number) => Some(Value::Number(number)),
            ExpressionKind::Integer(integer) => Some(Value::Integer(integer)),
            ExpressionKind::String(text) => Some(Value::String(text)),
            ExpressionKind::Local { variable, .. } => self.variable(nodes, usage, variable),
            ExpressionKind::Parenthesized(inner)
            | ExpressionKind::Cast { inner, .. }
            | ExpressionKind::Instantiation { inner, .. } => self.current(inner),
            ExpressionKind::Field { object, name, .. } => match self.current(object) {
                Some(value) => value.field(&strings[name]),
                None => self.table_field(nodes, usage, object, name),
            },
            ExpressionKind::Index { object, key } => self.table_field(nodes, usage, object, self.string(key)?),
            ExpressionKind::Unary { operator, operand } => match (operator, nodes[operand].kind) {
                // Integers have no operators. This is how a negative one is written.
                (UnaryOperator::Negate, ExpressionKind::Integer(integer)) => {
                    Some(Value::Integer(integer.wrapping_neg()))
                }
                _ => self.current(operand)?.unary(operator, strings),
            },
            ExpressionKind::Binary { operator: BinaryOperator::Concat, left, right } => {
                self.join(strings, self.string(left)?, self.string(right)?).map(Value::String)
            }
            ExpressionKind::Binary { operator, left, right } => {
                let left = self.current(left)?;
                match operator.short_circuits_on() {
                    Some(truth) if left.is_truthy() == truth => Some(left),
                    Some(_) => self.current(right),
                    None => left.binary(operator, self.current(right)?),
                }
            }
            ExpressionKind::If { condition, consequent, alternative } => {
                self.current(if self.current(condition)?.is_truthy() { consequent } else { alternative })
            }
            ExpressionKind::Interpolation(pieces) => self.interpolation(strings, &nodes[pieces]).map(Value::String),
            ExpressionKind::Varargs | ExpressionKind::Global(_) => None,
            ExpressionKind::Call { .. } | ExpressionKind::MethodCall { .. } => None,
            ExpressionKind::Function(_) | ExpressionKind::Table(_) => None,
        }
    }

    fn string(&self, expression: Id<Expression>) -> Option<Symbol> {
        match self.current(expression)? {
            Value::String(text) => Some(text),
            _ => None,
        }
    }

    fn interpolation(&mut self, strings: &mut Strings, pieces: &[Id<Expression>]) -> Option<Symbol> {
        if !pieces.iter().all(|&piece| self.string(piece).is_some()) {
            return None;
        }
        pieces.iter().try_fold(Symbol::EMPTY, |text, &piece| self.join(strings, text, self.string(piece)?))
    }

    /// A field of a table such as `local Colour = { Red = 1 }`, which nothing can change.
    fn table_field(&mut self, nodes: &Nodes, usage: &Usage, object: Id<Expression>, name: Symbol) -> Option<Value> {
        let mut table = nodes.unwrapped(object);
        if let ExpressionKind::Local { variable, .. } = nodes[table].kind {
            if !usage.of(variable).is_only_read_from() || nodes[variable].is_exported {
                return None;
            }
            table = nodes.unwrapped(lasting_value(nodes, usage, variable)?);
        }
        let ExpressionKind::Table(items) = nodes[table].kind else { return None };
        let fields = self.tables.entry(table.index()).or_insert_with(|| constant_fields(&nodes[items], &self.fixed));
        fields.as_ref()?.get(&name).copied()
    }

    fn fold_host_constant(
        &self,
        nodes: &Nodes,
        strings: &mut Strings,
        usage: &Usage,
        builtins: &Builtins,
        host: &Options,
        expression: Id<Expression>,
    ) -> Option<Value> {
        match nodes[expression].kind {
            ExpressionKind::Call { callee, arguments, .. } => {
                let vector = self.vector(nodes, arguments)?;
                (builtins.find(nodes, strings, usage, callee)? == Builtin::HostVectorConstructor).then_some(vector)
            }
            ExpressionKind::Field { object, name, .. } => {
                let library = usage.steady_global(nodes, object)?;
                Some(match host.library_constants.as_ref()?.get(&strings.text(library), &strings.text(name))? {
                    HostConstant::Nil => Value::Nil,
                    HostConstant::Boolean(boolean) => Value::Boolean(boolean),
                    HostConstant::Number(number) => Value::Number(number),
                    HostConstant::Integer(integer) => Value::Integer(integer),
                    HostConstant::Vector(vector) => Value::Vector(vector),
                    HostConstant::String(bytes) => Value::String(strings.intern(&bytes)),
                })
            }
            _ => None,
        }
    }

    /// The vector that these arguments make. A fourth component is accepted and ignored.
    fn vector(&self, nodes: &Nodes, arguments: List<Id<Expression>>) -> Option<Value> {
        if !(2..=4).contains(&arguments.len()) {
            return None;
        }
        let mut components = [0.0; 4];
        for (component, &argument) in components.iter_mut().zip(&nodes[arguments]) {
            let Value::Number(number) = self.fixed(argument)? else { return None };
            *component = number as f32;
        }
        let [x, y, z, _] = components;
        Some(Value::Vector([x, y, z]))
    }
}

/// The fields of a constructor whose keys are distinct strings and whose values are constants.
fn constant_fields(items: &[Item], fixed: &[Option<Value>]) -> Option<Fields> {
    let field = |item: &Item| {
        let key = match item.key {
            Key::Name { name, .. } => Value::String(name),
            Key::Computed(key) => fixed[key.index()]?,
            Key::Position => return None,
        };
        let Value::String(name) = key else { return None };
        Some((name, fixed[item.value.index()]?))
    };
    items.iter().map(field).collect::<Option<Fields>>().filter(|fields| fields.len() == items.len())
}
