//! The shell sessions of the manual. Those of one page share a folder, which has the files that the page shows.

use std::path::Path;
use std::process::Command;
use std::{env, iter};

use luwu_manual::{Kind, Page, compare};

use crate::Folder;

#[test]
fn sessions_print_what_the_manual_shows() {
    let (mut count, mut failures) = (0, Vec::new());
    for page in Page::all().unwrap() {
        let folder = Folder::with(&[]);
        for example in page.examples().unwrap() {
            match example.kind {
                Kind::File(name) => folder.write(&name, example.code),
                Kind::Session => {
                    let commands = example.code.lines().filter_map(|line| line.strip_prefix("$ "));
                    let actual: String = commands.map(|line| format!("$ {line}\n{}", shell(&folder, line))).collect();
                    let outcome = compare(&example.place, "the session", &example.code, &actual);
                    failures.extend(outcome.err().map(|error| error.to_string()));
                    count += 1;
                }
                Kind::Script(_) | Kind::Host(_) => {}
            }
        }
    }
    assert!(count > 0 && failures.is_empty(), "of {count} sessions:\n{}", failures.join("\n"));
}

/// What `line` writes to standard output and standard error.
fn shell(folder: &Folder, line: &str) -> String {
    let binaries = Path::new(env!("CARGO_BIN_EXE_luwu")).parent().unwrap().to_owned();
    let path = env::join_paths(iter::once(binaries).chain(env::split_paths(&env::var_os("PATH").unwrap()))).unwrap();
    let mut shell = Command::new("sh");
    shell.arg("-c").arg(format!("exec 2>&1; {line}")).current_dir(folder.path());
    String::from_utf8(shell.env("PATH", path).env_remove("CLICOLOR_FORCE").output().unwrap().stdout).unwrap()
}
