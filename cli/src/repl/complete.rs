//! Completion of globals, and of the fields and methods that follow them. It follows `__index` tables but calls no
//! function, so pressing Tab never runs a script.

use std::iter;

use luwu::{Luwu, Table, Value};
use rustyline::completion::{Completer, Pair};
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::validate::Validator;
use rustyline::{Context, Helper};

/// A chain of `__index` tables may be a loop.
const MAX_CHAIN: usize = 50;

/// The names that an entry can use.
pub struct Names {
    pub luwu: Luwu,
    pub globals: Table,
}

fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

impl Names {
    /// The tables in which `value`'s fields are looked for, in order.
    fn tables(&self, value: Value) -> impl Iterator<Item = Table> {
        let fallback = |value: &Value| self.luwu.metatable(value).ok()??.raw_get("__index").ok().map(Value::Table);
        let chain = iter::successors(Some(value), fallback).take(MAX_CHAIN);
        chain.filter_map(|value| if let Value::Table(table) = value { Some(table) } else { None })
    }

    fn field(&self, value: Value, name: &str) -> Option<Value> {
        self.tables(value).find_map(|table| table.raw_get(name).ok()?)
    }

    /// Where the last name in `text` starts, and what it could become. A function's name comes with its `(`.
    fn candidates(&self, text: &str) -> (usize, Vec<String>) {
        let start = text.trim_end_matches(is_name_character).len();
        let (before, prefix) = text.split_at(start);
        let path = &before[before.trim_end_matches(|last| is_name_character(last) || ".:".contains(last)).len()..];
        // What is before a `..` is another operand.
        let path = path.rsplit("..").next().unwrap_or_default();
        let globals = Value::Table(self.globals.clone());
        let owner = path.split_terminator(['.', ':']).try_fold(globals, |value, name| self.field(value, name));

        let mut names = Vec::new();
        for table in owner.into_iter().flat_map(|owner| self.tables(owner)) {
            names.extend(table.pairs::<String, Value>().flatten().filter_map(|(name, value)| {
                let is_name =
                    name.chars().all(is_name_character) && name.starts_with(|first: char| !first.is_ascii_digit());
                match value {
                    _ if !is_name || !name.starts_with(prefix) => None,
                    Value::Function(_) => Some(name + "("),
                    _ if path.ends_with(':') => None,
                    _ => Some(name),
                }
            }));
        }
        names.sort();
        names.dedup();
        (start, names)
    }
}

impl Completer for Names {
    type Candidate = Pair;

    fn complete(&self, line: &str, cursor: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<Pair>)> {
        let (start, names) = self.candidates(&line[..cursor]);
        let pair = |name: String| Pair { display: name.trim_end_matches('(').to_owned(), replacement: name };
        Ok((start, names.into_iter().map(pair).collect()))
    }
}

impl Hinter for Names {
    type Hint = String;
}

impl Highlighter for Names {}
impl Validator for Names {}
impl Helper for Names {}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(text: &str, start: usize, expected: &[&str]) {
        let luwu = Luwu::new();
        let setup = "
            name = 'x'
            player = setmetatable({ health = 1, ['not a name'] = 2, 3 }, { __index = { heal = print, health = 0 } })
            trap = setmetatable({}, { __index = error })
            loop = { inside = 1 }
            setmetatable(loop, { __index = loop })
        ";
        luwu.load(setup).exec().unwrap();
        let names = Names { globals: luwu.globals().unwrap(), luwu };
        assert_eq!(names.candidates(text), (start, expected.iter().map(ToString::to_string).collect()));
    }

    #[test]
    fn globals_and_libraries() {
        check("pl", 0, &["player"]);
        check("x = 1 + math.fl", 13, &["floor("]);
        check("print('é'..pl", 12, &["player"]);
    }

    #[test]
    fn fields_and_methods() {
        check("player.", 7, &["heal(", "health"]);
        check("player:he", 7, &["heal("]);
        check("name:up", 5, &["upper("]);
    }

    #[test]
    fn nothing_runs_and_loops_end() {
        check("trap.a.", 7, &[]);
        check("missing.", 8, &[]);
        check("loop.", 5, &["inside"]);
    }
}
