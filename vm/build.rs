//! Decides whether instruction handlers call each other or return to a loop.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(sibling_calls)");
    let optimised = matches!(env::var("OPT_LEVEL").as_deref(), Ok("2" | "3" | "s" | "z"));
    let supported = matches!(env::var("CARGO_CFG_TARGET_ARCH").as_deref(), Ok("x86_64" | "aarch64"));
    if optimised && supported && env::var_os("CARGO_FEATURE_LOOP_DISPATCH").is_none() {
        println!("cargo::rustc-cfg=sibling_calls");
    }
}
