//! A project can find the library by each of the ways that are offered.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::toolchain::{LIBRARIES, PACKAGE, output};

fn cmake(source: &Path, build: &Path, setting: String) {
    let mut configure = Command::new("cmake");
    configure.arg("-S").arg(source).arg("-B").arg(build).arg(setting);
    configure.arg(format!("-DLUWU_LONGJMP={}", cfg!(feature = "longjmp")));
    output(configure.arg(format!("-DLUWU_PREBUILT={}", LIBRARIES.display())));
    output(Command::new("cmake").arg("--build").arg(build));
}

/// Builds and runs a C project that gets `Luwu::Luwu` and `Luwu::Shared` from the command `find`.
fn check_project(folder: &Path, find: &str, setting: String) {
    let program = |name, library| {
        format!(
            "add_executable({name} \"{PACKAGE}/tests/programs/calls.c\")\ntarget_link_libraries({name} {library})\n"
        )
    };
    let start = format!("cmake_minimum_required(VERSION 3.20)\nproject(host C)\n{find}\n");
    fs::write(
        folder.join("CMakeLists.txt"),
        start + &program("static", "Luwu::Luwu") + &program("shared", "Luwu::Shared"),
    )
    .unwrap();
    cmake(folder, &folder.join("host"), setting);
    for program in ["host/static", "host/shared"] {
        output(&mut Command::new(folder.join(program)));
    }
}

#[test]
fn as_a_subdirectory() {
    let folder = tempfile::tempdir().unwrap();
    check_project(folder.path(), "add_subdirectory(${LUWU} luwu)", format!("-DLUWU={PACKAGE}"));
}

#[test]
fn installed_for_cmake_and_pkg_config() {
    let folder = tempfile::tempdir().unwrap();
    let [build, prefix, program] = ["build", "prefix", "program"].map(|name| folder.path().join(name));
    cmake(Path::new(PACKAGE), &build, "-DCMAKE_INSTALL_LIBDIR=lib".to_owned());
    output(Command::new("cmake").arg("--install").arg(&build).arg("--prefix").arg(&prefix));
    check_project(
        folder.path(),
        "find_package(Luwu 0.1 REQUIRED)",
        format!("-DCMAKE_PREFIX_PATH={}", prefix.display()),
    );

    let mut query = Command::new("pkg-config");
    let options =
        output(query.args(["--cflags", "--libs", "luwu"]).env("PKG_CONFIG_PATH", prefix.join("lib/pkgconfig")));
    output(
        Command::new("cc")
            .arg(format!("{PACKAGE}/tests/programs/calls.c"))
            .arg("-o")
            .arg(&program)
            .args(options.split_whitespace()),
    );
    output(Command::new(program).env("LD_LIBRARY_PATH", prefix.join("lib")));
}
