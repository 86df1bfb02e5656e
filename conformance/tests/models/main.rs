//! Random operations on tables, the collector and buffers, checked against plain models of them.
//!
//! The operations are small script functions, so that they pass through the interpreter's caches and machine code.
//! `LUWU_MODEL_SEEDS=10000` runs more seeds.

mod buffers;
mod collector;
mod tables;

use fastrand::Rng;
use luwu::{Flag, Flags, Luwu, Result};

const DEFAULT_SEEDS: u64 = 12;

/// Runs `check` on a new VM for each seed. Every third compiles to machine code.
fn for_each_seed(check: impl Fn(&Luwu, &mut Rng) -> Result<()>) {
    for seed in 0..std::env::var("LUWU_MODEL_SEEDS").map_or(DEFAULT_SEEDS, |count| count.parse().expect("a count")) {
        // A failing test shows what it printed.
        println!("seed {seed}");
        let builder = Luwu::builder().flags(Flags::command_line());
        let builder = if seed % 3 == 2 { builder.flag(Flag::DebugJitEager, true) } else { builder.jit(None) };
        check(&builder.build().unwrap(), &mut Rng::with_seed(seed)).unwrap();
    }
}
