//! The REPL. As in `luau`, an expression's values are printed, errors go to standard output, and a `local` lasts for
//! one entry.

mod complete;
mod lines;

use luwu::require::FileSystemLoader;
use luwu::{ChunkMode, Error, Function, MultiValue, Result, Table};

use crate::diagnostic;
use crate::run::{Runner, Stop};
use lines::{Line, Lines};

const HEADING: &str = "stack backtrace";

pub fn run(runner: &Runner<'_>, globals: &Table) -> Result<()> {
    let mut lines = Lines::open(&runner.luwu, globals)?;
    while !runner.console.is_broken() {
        let Some(function) = read_entry(runner, globals, &mut lines)? else { break };
        let outcome = function.map_err(|error| Stop::Failed(diagnostic::explain(&error)));
        match outcome.and_then(|function| evaluate(runner, globals, function)) {
            Ok(()) | Err(Stop::Silenced) => {}
            Err(Stop::Failed(report) | Stop::Interrupted(report)) => runner.console.print(report + "\n"),
        }
        runner.console.drain();
    }
    Ok(())
}

/// Reads lines until they compile or no more could make them. It gives `None` at the end of the input.
fn read_entry(runner: &Runner<'_>, globals: &Table, lines: &mut Lines) -> Result<Option<Result<Function>>> {
    let (mut entry, mut unfinished) = (Vec::new(), None);
    loop {
        match lines.read(if entry.is_empty() { "> " } else { ">> " })? {
            Line::End => return Ok(unfinished),
            Line::Cancelled => (entry, unfinished) = (Vec::new(), None),
            Line::Text(text) => {
                entry.extend(text);
                let Compiled { function, is_incomplete } = compile(runner, globals, &entry);
                if !is_incomplete {
                    lines.remember(&entry, runner.console);
                    return Ok(Some(function));
                }
                entry.push(b'\n');
                unfinished = Some(function);
            }
        }
    }
}

struct Compiled {
    function: Result<Function>,
    /// Whether another line might make it compile.
    is_incomplete: bool,
}

/// Compiles `entry` as an expression if it is one, and otherwise as statements.
fn compile(runner: &Runner<'_>, globals: &Table, entry: &[u8]) -> Compiled {
    let load = |prefix: &[u8]| {
        let chunk = runner.luwu.load([prefix, entry].concat()).set_mode(ChunkMode::Text);
        chunk.set_name(FileSystemLoader::STANDARD_INPUT).set_environment(globals.clone()).into_function()
    };
    let is_incomplete = |error: &Error| matches!(error, Error::Syntax(error) if error.is_incomplete);
    match load(b"return ") {
        Ok(function) => Compiled { function: Ok(function), is_incomplete: false },
        Err(as_expression) => {
            let function = load(b"");
            let is_incomplete =
                function.as_ref().is_err_and(|error| is_incomplete(error) || is_incomplete(&as_expression));
            Compiled { function, is_incomplete }
        }
    }
}

/// Runs an entry, and gives its values to `_PRETTYPRINT` or, if there is none, to `print`.
fn evaluate(runner: &Runner<'_>, globals: &Table, function: Function) -> Result<(), Stop> {
    let values: MultiValue = runner.execute(function, globals, runner.arguments.clone(), HEADING)?;
    if values.is_empty() {
        return Ok(());
    }
    let printer = globals.get::<Option<Function>>("_PRETTYPRINT").transpose().unwrap_or_else(|| globals.get("print"));
    let printer = printer.map_err(|error| Stop::Failed(format!("cannot print the result: {error}")))?;
    runner.execute(printer, globals, values, HEADING).map(drop)
}
