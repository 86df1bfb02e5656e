//! What a page's code blocks mean. A block that could be a test but is not one is an error, so none goes untested.

use std::fs;
use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use luwu::{Flag, Flags};
use similar::TextDiff;

use crate::{Block, Page, folder};

/// Code, with the `output` and `error` blocks that come straight after it.
pub struct Example {
    /// Its page and line.
    pub place: String,
    /// The bytes of the page that all of its blocks take up.
    pub range: Range<usize>,
    /// How it is run.
    pub kind: Kind,
    /// The language of its code.
    pub language: String,
    /// Its code.
    pub code: String,
    /// What it prints.
    pub output: String,
    /// The message that it fails with, and a line feed. This is empty if it does not fail.
    pub error: String,
}

/// How an example is run.
pub enum Kind {
    /// `luau` or `luwu`: a script that has these flags and no others.
    Script(Flags),
    /// `source=PATH`: a copy of the file at this path under `hosts`, which is compiled and run.
    Host(String),
    /// `file=NAME`: a file that the sessions later on the page can use.
    File(String),
    /// `console`: shell commands, each after `$ ` and followed by what it prints.
    Session,
}

impl Page {
    /// Its examples, in order.
    pub fn examples(&self) -> Result<Vec<Example>> {
        let mut examples = Vec::new();
        for block in &self.blocks {
            self.add_block(&mut examples, block).with_context(|| self.place(block.range.start))?;
        }
        Ok(examples)
    }

    fn add_block(&self, examples: &mut Vec<Example>, block: &Block) -> Result<()> {
        let settings: Vec<_> = block.settings().map(|word| word.split_once('=').unwrap_or((word, ""))).collect();
        let mut code = block.code.clone();
        let kind = match (block.language(), &settings[..]) {
            ("sh" | "text", []) => return Ok(()),
            ("output" | "error", []) => return self.add_result(examples.last_mut(), block),
            ("console", []) => Kind::Session,
            ("luau" | "luwu", []) => Kind::Script(Flags::NONE),
            ("luau" | "luwu", [("flags", names)]) => {
                Kind::Script(names.split(',').map(Flag::from_name).collect::<Result<_, _>>()?)
            }
            (_, [("file", name)]) => Kind::File(name.to_string()),
            (_, [("source", path)]) => {
                code = fs::read_to_string(folder().join("hosts").join(path)).context("cannot read its source")?;
                // The README has to hold a copy, which may leave out the opening comment.
                ensure!(code.ends_with(&block.code), "this is no longer a copy of hosts/{path}");
                Kind::Host(path.to_string())
            }
            _ => bail!("nothing would test a block that is marked '{}'", block.info),
        };
        let (place, range, language) = (self.place(block.range.start), block.range.clone(), block.language().into());
        examples.push(Example { place, range, kind, language, code, output: String::new(), error: String::new() });
        Ok(())
    }

    fn add_result(&self, example: Option<&mut Example>, block: &Block) -> Result<()> {
        let example = example.filter(|example| self.text[example.range.end..block.range.start].trim().is_empty());
        let example = example.context("this does not come straight after an example")?;
        let result = match (&example.kind, block.language()) {
            (Kind::Script(_) | Kind::Host(_), "output") if example.output.is_empty() => &mut example.output,
            (Kind::Script(_), "error") if example.error.is_empty() => &mut example.error,
            _ => bail!("the example before this cannot take it"),
        };
        result.clone_from(&block.code);
        example.range.end = block.range.end;
        Ok(())
    }
}

/// Fails with `place` and a diff unless `what` is as the page shows it.
pub fn compare(place: &str, what: &str, shown: &str, actual: &str) -> Result<()> {
    let diff = TextDiff::from_lines(shown, actual);
    ensure!(shown == actual, "{place}: {what} differs\n{}", diff.unified_diff().header("shown", "actual"));
    Ok(())
}
