//! Embed the Luwu dialect of Luau in a Rust program.
