//! Builds the library, and C and C++ programs against it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// The folder of this package.
pub const PACKAGE: &str = env!("CARGO_MANIFEST_DIR");

/// The folder of the two libraries. Cargo does not build them for a test, since no Rust crate can link them.
pub static LIBRARIES: LazyLock<PathBuf> = LazyLock::new(|| {
    let program = std::env::current_exe().expect("the test has a path");
    let folder = program.ancestors().nth(2).expect("the test is in the `deps` of a profile");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--package", "luwu-capi", "--target-dir"]).arg(folder.join("..")).current_dir(PACKAGE);
    cargo.args(folder.ends_with("release").then_some("--release"));
    cargo.args((!cfg!(feature = "jit")).then_some("--no-default-features"));
    output(cargo.args(cfg!(feature = "longjmp").then_some("--features=longjmp")));
    folder.to_owned()
});

/// What `command` prints. It must succeed.
#[track_caller]
pub fn output(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let [printed, complaints] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(output.status.success(), "{command:?} ended with {}\n{printed}{complaints}", output.status);
    printed
}

/// The compiler for a file with the extension of `source`, with our headers and every warning as an error.
pub fn compiler(source: &Path) -> Command {
    let is_c = source.extension().is_some_and(|extension| extension == "c");
    let mut command = Command::new(if is_c { "cc" } else { "c++" });
    command.args([if is_c { "-std=c99" } else { "-std=c++17" }, "-pedantic", "-Wall", "-Wextra", "-Werror", "-g"]);
    command.arg(format!("-I{PACKAGE}/include"));
    if cfg!(feature = "longjmp") {
        command.args(["-DLUA_USE_LONGJMP=1", "-fno-asynchronous-unwind-tables", "-fno-exceptions"]);
    } else {
        command.arg("-fexceptions");
    }
    command
}
