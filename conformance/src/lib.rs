//! Tests and benchmarks of luwu beside reference Luau.
