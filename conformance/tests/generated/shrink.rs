//! Making a failing program small. Any tree fits any hole of its kind, so every candidate is a valid program.

use crate::grammar::Tree;

/// Simplifies `program` until no single step leaves it failing.
pub fn shrink(program: &mut Tree, mut still_fails: impl FnMut(&Tree) -> bool) {
    while simplify_children(program, &mut Vec::new(), &mut still_fails) {}
}

/// Tries to simplify everything under the node at `path`, and says whether anything changed.
fn simplify_children(program: &mut Tree, path: &mut Vec<usize>, still_fails: &mut impl FnMut(&Tree) -> bool) -> bool {
    let mut has_changed = false;
    for index in (0..node(program, path).children.len()).rev() {
        path.push(index);
        for candidate in candidates(node(program, path)) {
            let original = std::mem::replace(node(program, path), candidate);
            if still_fails(program) {
                has_changed = true;
                break;
            }
            *node(program, path) = original;
        }
        has_changed |= simplify_children(program, path, still_fails);
        path.pop();
    }
    has_changed
}

fn node<'a>(program: &'a mut Tree, path: &[usize]) -> &'a mut Tree {
    path.iter().fold(program, |tree, &index| &mut tree.children[index])
}

/// The simplest tree of the same kind, and the nearest ones inside it.
fn candidates(tree: &Tree) -> Vec<Tree> {
    let simplest = Tree::simplest(tree.kind);
    if std::ptr::eq(tree.template, simplest.template) {
        return Vec::new();
    }
    let (mut found, mut pending) = (vec![simplest], Vec::from_iter(&tree.children));
    while let Some(inner) = pending.pop() {
        if inner.kind == tree.kind { found.push(inner.clone()) } else { pending.extend(&inner.children) }
    }
    found
}
