//! The real binary, run in temporary folders.

mod bytecode;
mod files;
#[cfg(unix)]
mod manual;
mod options;
mod process;
mod repl;
mod require;
mod tools;

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

/// A folder to run the command in.
struct Folder(TempDir);

/// What a run of the command left.
#[derive(Debug, PartialEq)]
struct Run {
    status: i32,
    output: String,
    errors: String,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        files.iter().for_each(|(path, text)| folder.write(path, text));
        folder
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    fn read(&self, path: &str) -> Vec<u8> {
        fs::read(self.path().join(path)).unwrap()
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_luwu"));
        command.args(arguments).current_dir(self.path()).env_remove("CLICOLOR_FORCE");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn run(&self, arguments: &[&str]) -> Run {
        self.pipe(arguments, "")
    }

    fn pipe(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
        let mut child = self.command(arguments).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_ref()).unwrap();
        child.wait_with_output().unwrap().into()
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Run {
        let [text, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Run { status: output.status.code().expect("no signal ends it"), output: text, errors }
    }
}

impl Run {
    #[track_caller]
    fn is(self, status: i32, output: &str, errors: &str) {
        assert_eq!(self, Run { status, output: output.to_owned(), errors: errors.to_owned() });
    }

    #[track_caller]
    fn prints(self, output: &str) {
        self.is(0, output, "");
    }

    /// It printed nothing but a message that holds `text`.
    #[track_caller]
    fn complains(self, status: i32, text: &str) {
        assert!(self.status == status && self.output.is_empty() && self.errors.contains(text), "{text:?}: {self:#?}");
    }
}

/// Runs `source` as `main.luwu`.
fn run_script(source: impl AsRef<[u8]>) -> Run {
    let folder = Folder::with(&[]);
    folder.write("main.luwu", source);
    folder.run(&["main.luwu"])
}
