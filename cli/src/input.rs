//! The files that the command line names.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::{fs, iter};

use luwu::require::FileSystemLoader;
use walkdir::WalkDir;

use crate::console::Console;

pub enum Input {
    StandardInput,
    File(PathBuf),
}

impl Input {
    /// The inputs that `paths` stand for, in order. A folder that cannot be listed, or has no source, is reported.
    pub fn find_all(paths: &[PathBuf], console: &Console) -> Vec<Input> {
        let mut inputs = Vec::new();
        for path in paths {
            if is_standard_stream(path) {
                inputs.push(Input::StandardInput);
            } else if !path.is_dir() {
                inputs.push(Input::File(path.clone()));
            } else {
                match sources_in(path) {
                    Ok(files) if files.is_empty() => {
                        console.fail(format_args!("luwu: {} has no .luwu, .luau or .lua files", path.display()));
                    }
                    Ok(files) => inputs.extend(files.into_iter().map(Input::File)),
                    Err(error) => console.fail(format_args!("luwu: {error}")),
                }
            }
        }
        inputs
    }

    pub fn chunk_name(&self) -> String {
        match self {
            Input::StandardInput => FileSystemLoader::STANDARD_INPUT.to_owned(),
            Input::File(path) => FileSystemLoader::chunk_name(path),
        }
    }

    /// Its bytes, or `None` once a failure has been reported.
    pub fn read(&self, console: &Console) -> Option<Vec<u8>> {
        let (name, outcome) = match self {
            Input::StandardInput => {
                let mut bytes = Vec::new();
                (Path::new("standard input"), io::stdin().read_to_end(&mut bytes).map(|_| bytes))
            }
            Input::File(path) => (&**path, fs::read(with_implied_extension(path))),
        };
        outcome.map_err(|error| console.fail(format_args!("luwu: cannot read {}: {error}", name.display()))).ok()
    }
}

pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// As with `luau`, a file's extension may be left out.
pub fn with_implied_extension(path: &Path) -> PathBuf {
    let extended = FileSystemLoader::EXTENSIONS.iter().map(|extension| path.with_added_extension(extension));
    iter::once(path.to_owned()).chain(extended).find(|path| path.exists()).unwrap_or_else(|| path.to_owned())
}

/// The source files in `folder` and below it, by name, so that every platform runs them in one order.
fn sources_in(folder: &Path) -> walkdir::Result<Vec<PathBuf>> {
    let is_source = |path: &PathBuf| {
        path.extension().is_some_and(|found| FileSystemLoader::EXTENSIONS.iter().any(|extension| found == *extension))
            && !path.ends_with(FileSystemLoader::LUAU_CONFIG)
            && path.is_file()
    };
    let paths = WalkDir::new(folder).sort_by_file_name().into_iter().map(|entry| entry.map(|entry| entry.into_path()));
    paths.filter(|path| path.as_ref().map_or(true, is_source)).collect()
}
