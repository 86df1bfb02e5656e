//! The programs that embed luwu, compiled and run.

use std::env;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow, bail, ensure};
use luwu_manual::{Example, compare, folder};

pub fn check(example: &Example, path: &str) -> Result<()> {
    let output = match path.rsplit_once('.') {
        Some((stem, "rs")) => run(&mut Command::new(artifacts().join(stem.replace("rust/", "host-")))),
        Some((_, "c")) => compile_and_run(&folder().join("hosts").join(path)),
        #[cfg(unix)]
        Some(("c/CMakeLists", _)) => build_project(&folder().join("hosts").join(path)).map(|()| String::new()),
        _ => bail!("{}: nothing runs {path}", example.place),
    };
    compare(&example.place, "the output", &example.output, &output.context(example.place.clone())?)
}

/// Where Cargo puts what it builds for this profile.
fn artifacts() -> &'static Path {
    Path::new(env!("CARGO_BIN_EXE_luwu-manual")).parent().expect("a binary is in a folder")
}

/// A test cannot depend on a C library, so it has to ask Cargo for one.
fn build_library() -> Result<()> {
    static OUTCOME: LazyLock<Result<String>> = LazyLock::new(|| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--package", "luwu-capi"]).args(artifacts().ends_with("release").then_some("--release"));
        run(cargo.arg("--target-dir").arg(artifacts().join("..")).current_dir(folder()))
    });
    OUTCOME.as_ref().map(drop).map_err(|error| anyhow!("{error:#}"))
}

/// Builds the project as the guide lays it out, and runs its program, whose output has a test of its own.
#[cfg(unix)]
fn build_project(list: &Path) -> Result<()> {
    use std::os::unix::fs::symlink;

    build_library()?;
    let scratch = tempfile::tempdir()?;
    let project = scratch.path();
    symlink(list, project.join("CMakeLists.txt"))?;
    symlink(list.with_file_name("first.c"), project.join("first.c"))?;
    symlink(folder().join(".."), project.join("luwu"))?;
    let prebuilt = format!("-DLUWU_PREBUILT={}", artifacts().display());
    run(Command::new("cmake").args(["-B", "build", &prebuilt]).current_dir(project))?;
    run(Command::new("cmake").args(["--build", "build"]).current_dir(project))?;
    run(&mut Command::new(project.join("build/host"))).map(drop)
}

fn compile_and_run(source: &Path) -> Result<String> {
    build_library()?;
    let scratch = tempfile::tempdir()?;
    let program = scratch.path().join("host");
    let mut compiler = Command::new(env::var_os("CC").unwrap_or("cc".into()));
    compiler.args(["-std=c99", "-fexceptions", "-Wall", "-Wextra", "-Werror", "-I"]);
    compiler.arg(folder().join("../capi/include")).arg(source).arg("-o").arg(&program);
    run(compiler.arg("-L").arg(artifacts()).arg("-lluwu_capi").arg(format!("-Wl,-rpath,{}", artifacts().display())))?;
    run(&mut Command::new(program))
}

fn run(command: &mut Command) -> Result<String> {
    let outcome = command.output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(outcome.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&outcome.stderr));
    Ok(String::from_utf8(outcome.stdout)?)
}
