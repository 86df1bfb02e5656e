//! Finding scripts, and reading the directives on their leading `--#` lines.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use bstr::ByteSlice;
use luwu::Flags;
use walkdir::WalkDir;

/// What a script's extension says about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// `.luau`: the reference can run it.
    Luau,
    /// `.luwu`: only luwu can, so it carries its expected output.
    Luwu,
}

/// A test script or a benchmark program.
#[derive(Clone, Debug)]
pub struct Script {
    /// Its path from the folder it was found in, with forward slashes and no extension.
    pub name: String,
    /// What can run it.
    pub dialect: Dialect,
    /// The whole file.
    pub source: Vec<u8>,
    /// The command line's defaults, changed by `--# flags: A=true,B=false`.
    pub flags: Flags,
    /// `--# heavy`: too much work to collect at every safepoint.
    pub heavy: bool,
    /// `--# uncaught`: it is meant to end in an error.
    pub uncaught: bool,
}

impl Script {
    /// Every script under `folder`, which is relative to this package, in the order of their paths.
    pub fn find(folder: &str) -> Result<Vec<Script>> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
        let mut scripts = Vec::new();
        for entry in WalkDir::new(&root).sort_by_file_name() {
            let path = entry?.into_path();
            let dialect = match path.extension().and_then(|extension| extension.to_str()) {
                Some("luau") => Dialect::Luau,
                Some("luwu") => Dialect::Luwu,
                _ => continue,
            };
            let name = path.strip_prefix(&root)?.with_extension("").to_string_lossy().replace('\\', "/");
            let script = fs::read(&path).map_err(Into::into).and_then(|source| Script::new(name, dialect, source));
            scripts.push(script.with_context(|| format!("cannot read {}", path.display()))?);
        }
        ensure!(!scripts.is_empty(), "there are no scripts in {}", root.display());
        Ok(scripts)
    }

    /// A script with the settings that its directives ask for.
    pub fn new(name: String, dialect: Dialect, source: Vec<u8>) -> Result<Script> {
        let (mut flags, mut heavy, mut uncaught) = (Flags::command_line(), false, false);
        let leading_comments = source.lines().take_while(|line| line.starts_with(b"--"));
        for directive in leading_comments.filter_map(|line| line.strip_prefix(b"--#")) {
            match directive.to_str()?.trim() {
                "heavy" => heavy = true,
                "uncaught" => uncaught = true,
                other => match other.strip_prefix("flags:") {
                    Some(list) => flags.apply(list)?,
                    None => bail!("unknown directive '{other}'; expected 'flags: ...', 'heavy' or 'uncaught'"),
                },
            }
        }
        Ok(Script { name, dialect, source, flags, heavy, uncaught })
    }
}
