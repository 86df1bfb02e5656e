//! The inputs that each target starts from. They all come from the project's own tests.

use std::fs;
use std::path::Path;

use luwu::Flags;
use luwu_bytecode::Chunk;
use luwu_compiler::Options;
use walkdir::WalkDir;

use crate::library::SEPARATOR;
use crate::programs::HEADER_LENGTH;

/// A target, with what it starts from.
pub struct Target {
    /// What `cargo fuzz` calls it.
    pub name: &'static str,
    /// What it does with an input.
    pub run: fn(&[u8]),
    /// Its first inputs.
    pub seeds: Vec<Vec<u8>>,
}

/// Every target.
pub fn targets() -> Vec<Target> {
    let scripts = scripts("");
    let body = |source| Some(luwu_bytecode::encode(&compile(source)?)[HEADER_LENGTH..].to_vec());
    let bodies = scripts.iter().map(Vec::as_slice).filter_map(body).collect();
    // The tests of `require` write their configurations as raw strings.
    let raw_strings = include_str!("../../cli/tests/command/require.rs").split("r#\"").skip(1);
    let configs = raw_strings.filter_map(|rest| Some(rest.split_once("\"#")?.0.into())).collect();
    vec![
        Target { name: "source", run: crate::source, seeds: scripts },
        Target { name: "bytecode", run: crate::bytecode, seeds: bodies },
        Target { name: "pattern", run: crate::pattern, seeds: literals(&["string_patterns", "string_gsub_gmatch"]) },
        Target { name: "format", run: crate::format, seeds: literals(&["string_format"]) },
        Target { name: "pack", run: crate::pack, seeds: literals(&["string_pack"]) },
        Target { name: "luaurc", run: crate::luaurc, seeds: configs },
    ]
}

/// The conformance scripts whose names contain `name`.
fn scripts(name: &str) -> Vec<Vec<u8>> {
    let files = WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("../conformance/scripts")).sort_by_file_name();
    let files = files.into_iter().map(|entry| entry.expect("the scripts can be listed"));
    let chosen =
        files.filter(|entry| entry.file_type().is_file() && entry.file_name().to_string_lossy().contains(name));
    chosen.map(|entry| fs::read(entry.path()).expect("a script can be read")).collect()
}

fn compile(source: &[u8]) -> Option<Chunk> {
    luwu_compiler::compile(source, &Options { flags: Flags::command_line(), ..Options::default() }).ok()
}

/// Each string in these scripts, with the one before it, which is often its subject.
fn literals(names: &[&str]) -> Vec<Vec<u8>> {
    let chunks = names.iter().flat_map(|name| scripts(name)).filter_map(|source| compile(&source));
    let strings: Vec<_> = chunks.flat_map(|chunk| chunk.strings).collect();
    strings.windows(2).map(|pair| [&*pair[1], &*pair[0]].join(&SEPARATOR)).collect()
}
