//! The benchmark of the collector: a game that is played one frame at a time, over a large live heap.

use anyhow::Result;

use crate::{Dialect, Script};

const WORLD: &str = include_str!("../frames/world.luau");

/// Each game. The first resume builds its world, and each later one plays a frame and yields a checksum.
pub fn games() -> Result<Vec<Script>> {
    [("world", "nil"), ("world_with_weak_table", r#"setmetatable({}, { __mode = "k" })"#)]
        .into_iter()
        .map(|(name, notes)| Script::new(name.into(), Dialect::Luau, format!("{WORLD}play({notes})").into()))
        .collect()
}
