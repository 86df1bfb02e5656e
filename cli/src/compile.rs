//! Compiling without running: `luwu compile` and `--dump-bc`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use luwu::{Chunk, ChunkMode, Luwu, Result};

use crate::arguments::{self, CompileArguments, RunArguments};
use crate::console::Console;
use crate::diagnostic;
use crate::input::{self, Input};

const BYTECODE_EXTENSION: &str = "luwuc";

pub fn write_bytecode(arguments: &CompileArguments, console: &Console) -> Result<()> {
    let inputs = Input::find_all(&arguments.files, console);
    if arguments.output.is_some() && inputs.len() > 1 {
        arguments::refuse("--output takes the bytecode of one file, but there are several");
    }
    let targets: Vec<_> = inputs.iter().map(|input| target_of(input, arguments.output.as_deref())).collect();
    let luwu = arguments.language.builder().build()?;
    let mut taken = HashSet::new();
    for (input, target) in inputs.iter().zip(&targets) {
        if !taken.insert(target) {
            console.fail(format_args!("luwu: more than one file would be compiled to {}", target.display()));
            continue;
        }
        if let Some(bytecode) = translate(&luwu, input, console, |chunk| chunk.set_mode(ChunkMode::Text).to_bytecode())
        {
            console.write_file(target, bytecode);
        }
    }
    Ok(())
}

/// Where the bytecode of `input` goes. It never replaces the source.
fn target_of(input: &Input, output: Option<&Path>) -> PathBuf {
    let Input::File(source) = input else {
        return output.unwrap_or_else(|| arguments::refuse("compiling standard input needs --output")).to_owned();
    };
    let source = input::with_implied_extension(source);
    let target = output.map_or_else(|| source.with_extension(BYTECODE_EXTENSION), Path::to_owned);
    if same_file::is_same_file(&source, &target).unwrap_or(false) {
        arguments::refuse(&format!("the bytecode of {} would replace it; choose another --output", source.display()));
    }
    target
}

pub fn list_bytecode(arguments: &RunArguments, console: &Console) -> Result<()> {
    let luwu = arguments.language.builder().build()?;
    let inputs = Input::find_all(&arguments.files, console);
    for input in &inputs {
        let Some(listing) = translate(&luwu, input, console, |chunk| chunk.disassemble()) else { continue };
        if inputs.len() > 1 {
            console.print(format!("==> {} <==\n", &input.chunk_name()[1..]));
        }
        console.print(listing);
    }
    Ok(())
}

/// What `finish` makes of `input`, or `None` once a failure has been reported.
fn translate<T>(luwu: &Luwu, input: &Input, console: &Console, finish: impl FnOnce(Chunk) -> Result<T>) -> Option<T> {
    let outcome = finish(luwu.load(input.read(console)?).set_name(input.chunk_name()));
    outcome.map_err(|error| console.fail(diagnostic::explain(&error))).ok()
}
