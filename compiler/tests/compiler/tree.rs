//! The tree that `parse` gives to tools.

use luwu_compiler::ast::{Ast, Expression, ExpressionKind, Id, Pack, StatementKind, Type, TypeKind, Variable};
use luwu_fflags::Flags;

fn parse(source: &str) -> Ast {
    luwu_compiler::parse(source.as_bytes(), Flags::command_line()).unwrap()
}

fn grouped(source: &str, ast: &Ast, expression: Id<Expression>) -> String {
    match ast.nodes[expression].kind {
        ExpressionKind::Binary { operator, left, right } => {
            format!("({} {operator:?} {})", grouped(source, ast, left), grouped(source, ast, right))
        }
        ExpressionKind::Unary { operator, operand } => format!("({operator:?} {})", grouped(source, ast, operand)),
        _ => source[ast.nodes[expression].span.range()].to_owned(),
    }
}

#[test]
fn operators_group_by_precedence() {
    for (source, expected) in [
        ("return a or b and c < d .. e + f * g", "(a Or (b And (c Less (d Concat (e Add (f Multiply g))))))"),
        ("return a - b - c .. d .. e", "(((a Subtract b) Subtract c) Concat (d Concat e))"),
        ("return -a ^ -b ^ c // d", "((Negate (a Power (Negate (b Power c)))) FloorDivide d)"),
        ("return not a.b[c] :: T == f<<T>>(x)", "((Not a.b[c] :: T) Equal f<<T>>(x))"),
    ] {
        let ast = parse(source);
        let last = ast.nodes.all::<Expression>().ids().next_back().unwrap();
        assert_eq!(grouped(source, &ast, last), expected);
    }
}

#[test]
fn names_resolve_to_the_nearest_declaration() {
    let source = "local x = x; local x = x; repeat local x until x; f(x, function(x) return x end)";
    let ast = parse(source);
    let declarations = ast.nodes[ast.nodes.all::<Expression>()].iter().filter_map(|expression| match expression.kind {
        ExpressionKind::Local { variable, .. } => Some(ast.nodes[variable].span.start),
        _ => None,
    });
    assert_eq!(declarations.collect::<Vec<_>>(), [6, 39, 19, 64]);
}

#[test]
fn types_keep_their_structure_and_spans() {
    let source = "export type T<K, V... = ()> = { read [K]: m.List<(K) -> V...>?, tag: 'a' | typeof(x) }";
    let ast = parse(source);
    let StatementKind::TypeAlias { generics, definition, is_exported: true, .. } =
        ast.nodes[ast.nodes[ast.main].body][0].kind
    else {
        panic!("an exported alias")
    };
    let generics = ast.nodes[generics].iter().map(|generic| (&source[generic.span.range()], generic.is_pack));
    assert_eq!(generics.collect::<Vec<_>>(), [("K", false), ("V... = ()", true)]);

    let TypeKind::Table(members) = ast.nodes[definition].kind else { panic!("a table type") };
    let values: Vec<Type> = ast.nodes[members].iter().map(|member| ast.nodes[member.value]).collect();
    assert!(matches!(values[..], [Type { kind: TypeKind::Optional(_), .. }, Type { kind: TypeKind::Union(_), .. }]));
    assert_eq!(&source[values[0].span.range()], "m.List<(K) -> V...>?");
    let packs = ast.nodes[ast.nodes.all::<Pack>()].iter().map(|pack| &source[pack.span.range()]);
    assert_eq!(packs.collect::<Vec<_>>(), ["()", "(K)", "V..."]);
}

#[test]
fn a_method_has_self_and_its_annotations() {
    let source = "function t:m<A>(x: A, ...: number): (A, ...string) end";
    let ast = parse(source);
    let parameters = ast.nodes[ast.nodes.all::<Variable>()].iter().map(|variable| {
        (ast.strings.text(variable.name), variable.annotation.map(|it| &source[ast.nodes[it].span.range()]))
    });
    assert_eq!(parameters.collect::<Vec<_>>(), [("self".into(), None), ("x".into(), Some("A"))]);
}

#[test]
fn types_leave_no_trace_in_the_code() {
    let typed =
        "type function F(t) return t end local x: typeof(g(function() end)) = f<<A, B...>>(y :: any) x:m<<A>>()";
    assert_eq!(crate::compile(typed), crate::compile("local x = f(y) x:m()"));
}
