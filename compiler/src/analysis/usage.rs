//! How the file uses each variable and each global. Dead code counts too.

use crate::Options;
use crate::ast::{
    Ast, Expression, ExpressionKind, Id, Nodes, Statement, StatementKind, Symbol, UnaryOperator, Variable,
};

pub(crate) struct Usage {
    variables: Vec<VariableUse>,
    /// By symbol.
    globals: Vec<GlobalUse>,
    /// For each mention of a variable, the next mention of the same one.
    next_mentions: Vec<Option<Id<Expression>>>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct VariableUse {
    pub is_assigned: bool,
    /// If so, it can change in the middle of an expression.
    pub is_assigned_by_inner_function: bool,
    pub is_captured: bool,
    /// The mentions that do more than read from it as a table, and so might change the table or pass it on.
    escapes: u32,
    last_mention: Option<Id<Expression>>,
}

impl VariableUse {
    pub fn is_only_read_from(self) -> bool {
        self.escapes == 0
    }
}

#[derive(Clone, Copy, Default)]
struct GlobalUse {
    is_mentioned: bool,
    may_change: bool,
}

impl Usage {
    pub fn new(ast: &Ast, options: &Options) -> Usage {
        let nodes = &ast.nodes;
        let mut usage = Usage {
            variables: vec![VariableUse::default(); nodes.count::<Variable>()],
            globals: vec![GlobalUse::default(); ast.strings.count()],
            next_mentions: vec![None; nodes.count::<Expression>()],
        };
        let declared = options.mutable_globals.iter().filter_map(|name| ast.strings.find(name.as_bytes()));
        for name in declared.chain([Symbol::GLOBALS]) {
            usage.globals[name.index()].may_change = true;
        }
        for expression in nodes.all::<Expression>().ids() {
            usage.note_expression(nodes, expression);
        }
        for statement in &nodes[nodes.all::<Statement>()] {
            match statement.kind {
                StatementKind::Assign { targets, .. } => {
                    nodes[targets].iter().for_each(|&target| usage.note_assignment(nodes, target));
                }
                StatementKind::CompoundAssign { target, .. } | StatementKind::Function { target, .. } => {
                    usage.note_assignment(nodes, target);
                }
                _ => {}
            }
        }
        usage
    }

    fn note_expression(&mut self, nodes: &Nodes, expression: Id<Expression>) {
        match nodes[expression].kind {
            ExpressionKind::Global(name) => self.globals[name.index()].is_mentioned = true,
            ExpressionKind::Local { variable, is_upvalue } => {
                let usage = &mut self.variables[variable.index()];
                usage.is_captured |= is_upvalue;
                usage.escapes += 1;
                if let Some(previous) = usage.last_mention.replace(expression) {
                    self.next_mentions[previous.index()] = Some(expression);
                }
            }
            ExpressionKind::Field { object, .. }
            | ExpressionKind::Index { object, .. }
            | ExpressionKind::Unary { operator: UnaryOperator::Length, operand: object } => {
                if let Some(usage) = self.variable_named_by(nodes, object) {
                    usage.escapes -= 1;
                }
            }
            _ => {}
        }
    }

    fn note_assignment(&mut self, nodes: &Nodes, target: Id<Expression>) {
        match nodes[target].kind {
            ExpressionKind::Global(name) => self.globals[name.index()].may_change = true,
            ExpressionKind::Local { variable, is_upvalue } => {
                let usage = &mut self.variables[variable.index()];
                usage.is_assigned = true;
                usage.is_assigned_by_inner_function |= is_upvalue;
            }
            ExpressionKind::Field { object, .. } | ExpressionKind::Index { object, .. } => {
                if let Some(usage) = self.variable_named_by(nodes, object) {
                    usage.escapes += 1;
                }
            }
            _ => unreachable!("the parser allows no other target"),
        }
    }

    fn variable_named_by(&mut self, nodes: &Nodes, expression: Id<Expression>) -> Option<&mut VariableUse> {
        match nodes[nodes.unwrapped(expression)].kind {
            ExpressionKind::Local { variable, .. } => Some(&mut self.variables[variable.index()]),
            _ => None,
        }
    }

    pub fn of(&self, variable: Id<Variable>) -> VariableUse {
        self.variables[variable.index()]
    }

    /// The later mentions of the variable that `mention` names, in order.
    pub fn mentions_after(&self, mention: Id<Expression>) -> impl Iterator<Item = Id<Expression>> {
        std::iter::successors(self.next_mentions[mention.index()], |next| self.next_mentions[next.index()])
    }

    /// The name, if the expression is a global that neither the file nor the host says can change.
    pub fn steady_global(&self, nodes: &Nodes, expression: Id<Expression>) -> Option<Symbol> {
        match nodes[expression].kind {
            ExpressionKind::Global(name) if !self.globals[name.index()].may_change => Some(name),
            _ => None,
        }
    }

    pub fn mentions_setfenv(&self) -> bool {
        self.globals[Symbol::SETFENV.index()].is_mentioned
    }

    /// Whether the file can get at a function's environment, and so replace a global without assigning it.
    pub fn reaches_environments(&self) -> bool {
        self.mentions_setfenv() || self.globals[Symbol::GETFENV.index()].is_mentioned
    }
}
