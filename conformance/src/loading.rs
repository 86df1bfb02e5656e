//! The benchmark of compiling and loading: a large file, made of the benchmark's own programs.

use anyhow::Result;
use bstr::ByteSlice;

use crate::{Dialect, Script};

const LINES: usize = 10_000;

/// What is timed, on the way from source to a function that is ready to be called.
#[derive(Clone, Copy)]
pub enum Stages {
    /// Compiling at this optimisation level, and loading.
    CompileAndLoad(u8),
    /// Loading stored bytecode.
    Load,
}

/// Each case's name, and what it times.
pub const CASES: [(&str, Stages); 3] = [
    ("compile_and_load_O1", Stages::CompileAndLoad(1)),
    ("compile_and_load_O2", Stages::CompileAndLoad(2)),
    ("load_bytecode", Stages::Load),
];

/// A module of at least 10,000 lines, with a function for each program, round and round.
pub fn large_file() -> Result<Script> {
    let mut source = b"local module = {}\n".to_vec();
    for (index, program) in Script::find("programs")?.iter().cycle().enumerate() {
        if source.lines().count() >= LINES {
            break;
        }
        source.extend(format!("function module.{}_{index}()\n", program.name).bytes());
        source.extend(program.source.iter().chain(b"end\n"));
    }
    source.extend(b"return module\n");
    Script::new("large_file".into(), Dialect::Luau, source)
}
