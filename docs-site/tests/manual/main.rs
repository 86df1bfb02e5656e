//! Each example of the manual and of the README is a test, named by its page and line.
//!
//! The shell sessions need the `luwu` binary, so the command's own tests run those.

mod completeness;
mod harness;
mod hosts;
mod scripts;

use std::fs;
use std::process::ExitCode;

use anyhow::Result;
use libtest_mimic::{Arguments, Trial};
use luwu_manual::{Kind, Page, folder};

fn main() -> Result<ExitCode> {
    let mut pages = Page::all()?;
    pages.push(Page::new("../../README.md".into(), fs::read_to_string(folder().join("../README.md"))?));
    let mut trials = Vec::new();
    for page in &pages {
        for example in page.examples()? {
            match example.kind {
                Kind::Script(flags) => {
                    trials.push(trial(example.place.clone(), move || scripts::check(&example, flags)))
                }
                Kind::Host(ref path) => {
                    let path = path.clone();
                    trials.push(trial(example.place.clone(), move || hosts::check(&example, &path)));
                }
                Kind::File(_) | Kind::Session => {}
            }
        }
    }
    trials.extend(completeness::TESTS.iter().chain(harness::TESTS).map(|&(name, test)| trial(name.into(), test)));
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

/// A test that is not an example, with its name.
type Test = (&'static str, fn() -> Result<()>);

fn trial(name: String, test: impl FnOnce() -> Result<()> + Send + 'static) -> Trial {
    Trial::test(name, move || test().map_err(|error| format!("{error:#}").into()))
}
