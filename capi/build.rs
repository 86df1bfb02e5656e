//! Compiles the C++ shim.

fn main() {
    println!("cargo::rerun-if-changed=src/shim.cpp");
    println!("cargo::rerun-if-changed=include");
    let mut shim = cc::Build::new();
    shim.cpp(true).std("c++17").include("include").file("src/shim.cpp");
    if std::env::var_os("CARGO_FEATURE_LONGJMP").is_some() {
        shim.define("LUA_USE_LONGJMP", "1").flag_if_supported("-fno-exceptions").cpp_link_stdlib(None);
    }
    shim.compile("luwu_shim");
}
