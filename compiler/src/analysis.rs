//! What can be known about a file before any code is generated.
//!
//! Apart from the constants that the host declares, nothing here depends on the optimisation level.

mod builtins;
mod constants;
mod functions;
mod reach;
mod usage;
mod value;

pub(crate) use constants::Constants;
pub(crate) use functions::functions_outside_types;
pub(crate) use value::{Value, is_special_exponent};

use self::builtins::Builtins;
use self::usage::Usage;
use crate::Options;
use crate::ast::{
    Ast, BinaryOperator, Expression, ExpressionKind, Function, Id, Nodes, Statement, StatementKind, Variable,
};
use crate::error::Result;

pub(crate) struct Analysis {
    pub usage: Usage,
    pub builtins: Builtins,
    pub constants: Constants,
    /// For each function, whether Luau makes one closure of it instead of a new one each time.
    shared: Vec<bool>,
    /// For each variable, whether Luau gives it no register, because its declaration has nothing but constants.
    erased: Vec<bool>,
}

impl Analysis {
    /// Folding adds to the tree's strings.
    pub fn new(ast: &mut Ast, options: &Options, trusts_host: bool) -> Result<Analysis> {
        let usage = Usage::new(ast, options);
        let builtins = Builtins::new(ast, &usage, options);
        let host = (trusts_host && !usage.reaches_environments()).then_some(options);
        let constants = Constants::new(ast, &usage, &builtins, host);
        let erased = erased_variables(&ast.nodes, &usage, &constants);
        let mut analysis = Analysis { usage, builtins, constants, shared: Vec::new(), erased };
        analysis.shared = reach::walk(ast, &analysis)?;
        Ok(analysis)
    }

    pub fn is_shared(&self, function: Id<Function>) -> bool {
        self.shared[function.index()] && !self.usage.mentions_setfenv()
    }

    /// Whether Luau keeps this variable in a register of the function that declares it.
    pub fn has_register_in_luau(&self, nodes: &Nodes, variable: Id<Variable>) -> bool {
        !self.erased[variable.index()] && !nodes[variable].lives_in_export_table()
    }

    /// Whether an expression whose value is not wanted is left out altogether.
    pub fn is_inert(&self, nodes: &Nodes, expression: Id<Expression>) -> bool {
        use ExpressionKind::{Function, Global, Local, Varargs};
        matches!(nodes[expression].kind, Local { .. } | Global(_) | Varargs | Function(_))
            || self.constants.fixed(expression).is_some()
    }

    /// For a condition such as `expensive() and DEBUG` whose second half is always false, its first half.
    pub fn effect_of_false_condition(&self, nodes: &Nodes, condition: Id<Expression>) -> Option<Id<Expression>> {
        match nodes[condition].kind {
            ExpressionKind::Binary { operator: BinaryOperator::And, left, right } => {
                (self.constants.fixed_truth(right) == Some(false)).then_some(left)
            }
            _ => None,
        }
    }
}

fn erased_variables(nodes: &Nodes, usage: &Usage, constants: &Constants) -> Vec<bool> {
    let mut erased = vec![false; nodes.count::<Variable>()];
    for statement in &nodes[nodes.all::<Statement>()] {
        if let StatementKind::Local { variables, values } = statement.kind
            && values.len() <= variables.len()
            && variables.ids().all(|variable| constants.variable(nodes, usage, variable).is_some())
        {
            variables.ids().for_each(|variable| erased[variable.index()] = true);
        }
    }
    erased
}
