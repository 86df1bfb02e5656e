//! The list of a file's functions. Luau compiles every one, so an error is an error even where nothing can reach it.

use crate::ast::{Function, Id, Nodes, Statement, StatementKind, Type, TypeKind};

/// Each function but `main` and those in types, in the order in which they start, with how many functions enclose it.
pub(crate) fn functions_outside_types(nodes: &Nodes, main: Id<Function>) -> Vec<(Id<Function>, u32)> {
    let statements = nodes[nodes.all::<Statement>()].iter();
    let type_functions =
        statements.filter(|it| matches!(it.kind, StatementKind::TypeFunction { .. })).map(|it| it.span);
    let queries =
        nodes[nodes.all::<Type>()].iter().filter(|it| matches!(it.kind, TypeKind::Typeof(_))).map(|it| it.span);
    let functions = nodes.all::<Function>().ids().filter(|&id| id != main).map(|id| (nodes[id].span, Some(id)));
    let mut spans: Vec<_> = type_functions.chain(queries).map(|span| (span, None)).chain(functions).collect();
    // The sort is stable, so a type comes before a function that starts with it.
    spans.sort_by_key(|(span, _)| span.start);

    let (mut found, mut enclosing_ends, mut type_end) = (Vec::new(), Vec::new(), 0);
    for (span, function) in spans {
        match function {
            _ if span.start < type_end => {}
            None => type_end = span.end,
            Some(function) => {
                while enclosing_ends.pop_if(|end| *end <= span.start).is_some() {}
                enclosing_ends.push(span.end);
                found.push((function, enclosing_ends.len() as u32));
            }
        }
    }
    found
}
