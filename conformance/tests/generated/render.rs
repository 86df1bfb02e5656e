//! A tree as source text, less the paragraphs of the skeleton that it does not use.

use std::collections::HashSet;

use crate::grammar::Tree;

/// The paragraph that starts the program.
const ROOT: &str = "run";

/// The source of a whole program.
pub fn source(program: &Tree) -> String {
    let mut text = String::new();
    write(program, &mut text);
    let paragraphs: Vec<_> = text.split("\n\n").map(|text| (subject(text), text)).collect();
    let (mut used, mut pending) = (HashSet::from([ROOT]), vec![ROOT]);
    while let Some(name) = pending.pop() {
        let mentioned = paragraphs.iter().filter(|(subject, _)| *subject == name).flat_map(|(_, text)| words(text));
        pending.extend(mentioned.filter(|word| used.insert(word)));
    }
    let kept = paragraphs.iter().filter(|(name, _)| used.contains(name)).flat_map(|(_, text)| text.lines());
    kept.map(str::trim).filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]).collect()
}

/// A paragraph is about the first name in it.
fn subject(paragraph: &str) -> &str {
    words(paragraph).find(|word| !matches!(*word, "local" | "function" | "if")).expect("a paragraph has a name")
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

fn write(tree: &Tree, text: &mut String) {
    text.push_str(tree.template.pieces[0]);
    for (child, piece) in tree.children.iter().zip(&tree.template.pieces[1..]) {
        // The spaces keep an empty statement from ending its paragraph.
        let margin = if child.is_statement() { " \n " } else { "" };
        text.push_str(margin);
        write(child, text);
        text.push_str(margin);
        text.push_str(piece);
    }
}
