//! Modules as files.
//!
//! The node `a/b` is the file `a/b.luwu` or the folder `a/b`, which is a module too if it holds `init.luwu`. Paths are
//! worked out from their text, as Luau's are, so `..` does not follow a symbolic link back to its target's parent.

use std::fs;
use std::path::{self, Component, Path, PathBuf};

use path_clean::PathClean;

use super::{Config, Loader, NavigateError, Navigator};
use crate::{Error, Function, Luwu, Result, Table};

/// Finds modules in the file system, for chunks that are named `@PATH` or `=stdin`.
///
/// A script can require any module that the process can read, so do not give this to one that you do not trust.
#[derive(Clone, Debug, Default)]
pub struct FileSystemLoader {
    /// The node, without an extension.
    absolute: PathBuf,
    /// The same, starting as the requirer's name did, for messages.
    shown: PathBuf,
    /// What follows the node in the path of its file, if it is a module: `.luwu`, say, or `/init.luwu`.
    suffix: Option<String>,
}

impl FileSystemLoader {
    /// The extensions of source files.
    pub const EXTENSIONS: [&str; 3] = ["luwu", "luau", "lua"];
    /// The name of a configuration file that is a script.
    pub const LUAU_CONFIG: &str = ".config.luau";
    /// The chunk name of code that has no file. It requires as if it were in the working directory.
    pub const STANDARD_INPUT: &str = "=stdin";

    /// A loader that takes relative paths from the working directory.
    pub fn new() -> FileSystemLoader {
        FileSystemLoader::default()
    }

    /// The name to give the chunk in the file at `path`, such as `@./game/main.luwu`.
    pub fn chunk_name(path: &Path) -> String {
        let path = path.clean();
        let prefix = if matches!(path.components().next(), Some(Component::Normal(_))) { "./" } else { "" };
        format!("@{prefix}{}", path.to_string_lossy().replace(path::MAIN_SEPARATOR, "/"))
    }

    fn place(&mut self, node: &Path) -> Result<(), NavigateError> {
        self.shown = node.clean();
        self.absolute = path::absolute(&self.shown).map_err(|_| NavigateError::NotFound)?.clean();
        Ok(())
    }

    /// Moves to the node that `path` is, or is the file of.
    fn move_to(&mut self, path: &Path) -> Result<(), NavigateError> {
        if !path.is_file() {
            return self.place(path).and_then(|()| self.probe());
        }
        let node = path.with_extension("");
        self.place(&if node.ends_with("init") { node.join("..") } else { node })?;
        // Bytecode, or a script with no extension, is not a module itself, but may require those beside it.
        self.probe().or_else(|error| if error == NavigateError::NotFound { Ok(()) } else { Err(error) })
    }

    /// Looks for the node on disk.
    fn probe(&mut self) -> Result<(), NavigateError> {
        let files = |stem: &str| -> Vec<String> {
            let suffixes = Self::EXTENSIONS.iter().map(|extension| format!("{stem}.{extension}"));
            suffixes.filter(|suffix| append(&self.absolute, suffix).is_file()).collect()
        };
        // An `init` file stands for its folder, and has no name of its own.
        let beside = if self.absolute.ends_with("init") { Vec::new() } else { files("") };
        let found = match (self.absolute.is_dir(), beside.is_empty()) {
            (true, true) => Ok(files("/init")),
            (true, false) => Err(NavigateError::Ambiguous),
            (false, true) => Err(NavigateError::NotFound),
            (false, false) => Ok(beside),
        };
        self.suffix = None;
        let mut found = found?;
        if found.len() > 1 {
            return Err(NavigateError::Ambiguous);
        }
        self.suffix = found.pop();
        Ok(())
    }

    fn file(&self, node: &Path) -> Option<PathBuf> {
        self.suffix.as_ref().map(|suffix| append(node, suffix))
    }
}

fn append(path: &Path, suffix: &str) -> PathBuf {
    let mut path = path.to_owned();
    path.as_mut_os_string().push(suffix);
    path
}

impl Navigator for FileSystemLoader {
    fn reset(&mut self, requirer: &str) -> Result<(), NavigateError> {
        if let Some(path) = requirer.strip_prefix('@') {
            return self.move_to(&Path::new(path).clean());
        }
        self.suffix = None;
        self.place(Path::new("stdin"))
    }

    fn to_child(&mut self, name: &str) -> Result<(), NavigateError> {
        // That would be the configuration file.
        if name == ".config" {
            return Err(NavigateError::NotFound);
        }
        self.absolute.push(name);
        self.shown.push(name);
        self.probe()
    }

    fn jump_to_alias(&mut self, path: &str) -> Result<(), NavigateError> {
        let path = Path::new(path);
        if path.has_root() { self.move_to(&path.clean()) } else { Err(NavigateError::NotFound) }
    }

    fn to_parent(&mut self) -> Result<(), NavigateError> {
        if !self.absolute.pop() {
            return Err(NavigateError::NotFound);
        }
        self.shown = self.shown.join("..").clean();
        // A node has one parent, even where a file shares that folder's name.
        self.probe().or_else(|error| if error == NavigateError::Ambiguous { Ok(()) } else { Err(error) })
    }

    fn config(&self, _alias: &str) -> Config {
        let (json, luau) = (self.absolute.join(".luaurc"), self.absolute.join(Self::LUAU_CONFIG));
        match (json.is_file(), luau.is_file()) {
            (false, false) => Config::Absent,
            (true, false) => fs::read(json).map_or(Config::Unreadable, Config::Json),
            (false, true) => fs::read(luau).map_or(Config::Unreadable, Config::Luau),
            (true, true) => Config::Ambiguous,
        }
    }
}

impl Loader for FileSystemLoader {
    fn is_require_allowed(&self, requirer: &str) -> bool {
        requirer == Self::STANDARD_INPUT || requirer.starts_with('@')
    }

    fn cache_key(&self) -> Option<String> {
        self.file(&self.absolute).map(|file| file.to_string_lossy().into_owned())
    }

    fn load(&self, luwu: &Luwu, environment: Table) -> Result<Function> {
        let files = self.file(&self.absolute).zip(self.file(&self.shown));
        let (file, shown) = files.ok_or_else(|| Error::runtime("no module present at resolved path"))?;
        let unreadable = |error| Error::runtime(format_args!("could not read file '{}': {error}", file.display()));
        let code = fs::read(&file).map_err(unreadable)?;
        luwu.load(code).set_name(Self::chunk_name(&shown)).set_environment(environment).into_function()
    }
}
