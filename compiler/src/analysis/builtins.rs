//! Which calls are probably of a library function that the VM can run without a frame.
//!
//! This is only ever a hint, and the VM checks the callee. But such a callee is loaded after its arguments, which a
//! script can see, so the list is exactly that of Luau's builtins.

use super::Usage;
use crate::Options;
use crate::ast::{Ast, BinaryOperator, Expression, ExpressionKind, Id, Initial, Nodes, Strings, Symbol, Variable};

/// The builtins of each library. The first row is the globals.
#[rustfmt::skip]
const LIBRARIES: &[(&str, &[&str])] = &[
    ("", &[
        "assert", "getmetatable", "rawequal", "rawget", "rawlen", "rawset", "select", "setmetatable", "tonumber",
        "tostring", "type", "typeof", "unpack",
    ]),
    ("bit32", &[
        "arshift", "band", "bnot", "bor", "btest", "bxor", "byteswap", "countlz", "countrz", "extract", "lrotate",
        "lshift", "replace", "rrotate", "rshift",
    ]),
    ("buffer", &[
        "readf32", "readf64", "readi16", "readi32", "readi8", "readinteger", "readu16", "readu32", "readu8", "writef32",
        "writef64", "writei16", "writei32", "writei8", "writeinteger", "writeu16", "writeu32", "writeu8",
    ]),
    ("integer", &[
        "add", "arshift", "band", "bnot", "bor", "bswap", "btest", "bxor", "clamp", "countlz", "countrz", "create",
        "div", "extract", "ge", "gt", "idiv", "le", "lrotate", "lshift", "lt", "max", "min", "mod", "mul", "neg", "rem",
        "rrotate", "rshift", "sub", "tonumber", "udiv", "uge", "ugt", "ule", "ult", "urem",
    ]),
    ("math", &[
        "abs", "acos", "asin", "atan", "atan2", "ceil", "clamp", "cos", "cosh", "deg", "exp", "floor", "fmod", "frexp",
        "isfinite", "isinf", "isnan", "ldexp", "lerp", "log", "log10", "max", "min", "modf", "pow", "rad", "round",
        "sign", "sin", "sinh", "sqrt", "tan", "tanh",
    ]),
    ("string", &["byte", "char", "len", "sub"]),
    ("table", &["insert", "unpack"]),
    ("vector", &[
        "abs", "ceil", "clamp", "create", "cross", "dot", "floor", "lerp", "magnitude", "max", "min", "normalize",
        "sign",
    ]),
];

/// A library, which is `Symbol::EMPTY` for the globals, and a name in it.
type Path = (Symbol, Symbol);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Builtin {
    Standard,
    HostVectorConstructor,
}

pub(crate) struct Builtins {
    vector_constructor: Option<Path>,
    disabled: Vec<Path>,
    /// For each variable, the builtin that it always holds.
    variables: Vec<Option<Builtin>>,
}

impl Builtins {
    pub fn new(ast: &Ast, usage: &Usage, options: &Options) -> Builtins {
        let path = |dotted: &String| {
            let (library, name) = dotted.split_once('.').unwrap_or(("", dotted));
            ast.strings.find(library.as_bytes()).zip(ast.strings.find(name.as_bytes()))
        };
        let mut builtins = Builtins {
            vector_constructor: options.vector_constructor.as_ref().and_then(path),
            disabled: options.disabled_builtins.iter().filter_map(path).collect(),
            variables: Vec::with_capacity(ast.nodes.count::<Variable>()),
        };
        // An initialiser names only earlier variables, so a chain of aliases is followed one step at a time.
        for variable in ast.nodes.all::<Variable>().ids() {
            let value = lasting_value(&ast.nodes, usage, variable);
            builtins.variables.push(value.and_then(|value| builtins.find(&ast.nodes, &ast.strings, usage, value)));
        }
        builtins
    }

    /// The builtin that `callee` probably is. If there is one, `callee` is a name or a field of a name.
    pub fn find(&self, nodes: &Nodes, strings: &Strings, usage: &Usage, callee: Id<Expression>) -> Option<Builtin> {
        let path = match nodes[callee].kind {
            ExpressionKind::Local { variable, .. } => return self.variables[variable.index()],
            ExpressionKind::Field { object, name, .. } => (library(nodes, usage, object)?, name),
            _ => (Symbol::EMPTY, usage.steady_global(nodes, callee)?),
        };
        if self.disabled.contains(&path) {
            return None;
        }
        if self.vector_constructor == Some(path) {
            return Some(Builtin::HostVectorConstructor);
        }
        let (_, names) = LIBRARIES.iter().find(|(library, _)| library.as_bytes() == &strings[path.0])?;
        names.iter().any(|name| name.as_bytes() == &strings[path.1]).then_some(Builtin::Standard)
    }
}

/// The global that `object` is, directly or after `local object = global` or `local object = global or fallback`.
fn library(nodes: &Nodes, usage: &Usage, mut object: Id<Expression>) -> Option<Symbol> {
    if let ExpressionKind::Local { variable, .. } = nodes[object].kind {
        object = lasting_value(nodes, usage, variable)?;
        if let ExpressionKind::Binary { operator: BinaryOperator::Or, left, .. } = nodes[object].kind {
            object = left;
        }
    }
    usage.steady_global(nodes, object)
}

/// The initialiser of a variable that is never assigned.
pub(super) fn lasting_value(nodes: &Nodes, usage: &Usage, variable: Id<Variable>) -> Option<Id<Expression>> {
    match nodes[variable].initial {
        Initial::Value(value) if !usage.of(variable).is_assigned => Some(value),
        _ => None,
    }
}
