//! The programs that embed luwu, compiled and run.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use luwu_manual::{Example, compare};

pub fn check(example: &Example, path: &str) -> Result<()> {
    let output = match path.rsplit_once('.') {
        Some((stem, "rs")) => {
            let name = stem.replace("rust/", "host-");
            run(&mut Command::new(Path::new(env!("CARGO_BIN_EXE_luwu-manual")).with_file_name(name)))
        }
        _ => bail!("{}: nothing runs {path}", example.place),
    };
    compare(&example.place, "the output", &example.output, &output.context(example.place.clone())?)
}

fn run(command: &mut Command) -> Result<String> {
    let outcome = command.output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(outcome.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&outcome.stderr));
    Ok(String::from_utf8(outcome.stdout)?)
}
