//! Runs the programs in `tests/programs`, and the example. With `LUWU_VALGRIND` set, they run under valgrind.

use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::toolchain::{LIBRARIES, PACKAGE, compiler, output};

/// Builds the program at `source` against the shared library.
fn build(folder: &TempDir, source: &str) -> PathBuf {
    let (source, program) = (Path::new(PACKAGE).join(source), folder.path().join("program"));
    let libraries = LIBRARIES.display();
    let link = [format!("-L{libraries}"), format!("-Wl,-rpath,{libraries}")];
    output(compiler(&source).arg("-o").arg(&program).arg(&source).args(link).args(["-lluwu_capi", "-lm", "-pthread"]));
    program
}

fn checked(program: &Path) -> Command {
    if std::env::var_os("LUWU_VALGRIND").is_none() {
        return Command::new(program);
    }
    let mut valgrind = Command::new("valgrind");
    valgrind.args(["--quiet", "--error-exitcode=99", "--fair-sched=yes", "--leak-check=full"]);
    valgrind.args(["--show-leak-kinds=definite,indirect", "--errors-for-leak-kinds=definite,indirect"]).arg(program);
    valgrind
}

/// Runs a program as it is, with a collection at every safepoint, and with everything compiled to machine code, and both.
fn check(name: &str) {
    let folder = tempfile::tempdir().unwrap();
    let program = build(&folder, &format!("tests/programs/{name}"));
    output(&mut checked(&program));
    output(Command::new(&program).arg("DebugGcStress"));
    output(Command::new(&program).arg("DebugJitEager"));
    output(Command::new(&program).args(["DebugJitEager", "DebugGcStress"]));
}

macro_rules! programs {
    ($($(#[$attribute:meta])* $name:ident.$extension:ident,)*) => {$(
        #[test]
        $(#[$attribute])*
        fn $name() {
            check(concat!(stringify!($name), ".", stringify!($extension)));
        }
    )*};
}

programs! {
    values.c,
    objects.c,
    calls.c,
    crossings.c,
    threads.c,
    memory.c,
    debugging.c,
    modules.c,
    #[cfg(all(feature = "jit", any(target_arch = "x86_64", target_arch = "aarch64")))]
    native.c,
    #[cfg(not(feature = "longjmp"))]
    exceptions.cpp,
}

#[test]
fn the_example_engine_outlives_its_scripts() {
    let folder = tempfile::tempdir().unwrap();
    let (program, picture) = (build(&folder, "examples/engine/engine.c"), folder.path().join("frame.ppm"));
    let log = output(checked(&program).arg(Path::new(PACKAGE).join("examples/engine")).arg(&picture));
    for event in ["vandal.luwu:7: buffer is immutable", "spinner.luwu: stopped", "reloaded fountain.luwu"] {
        assert!(log.contains(event), "no {event:?} in:\n{log}");
    }
    let picture = std::fs::read(picture).unwrap();
    let pixels = picture.strip_prefix(b"P6\n160 120\n255\n").expect("the picture has a header");
    assert_eq!(pixels.len(), 160 * 120 * 3);
    assert!(pixels.chunks(3).filter(|pixel| pixel != &[0; 3]).count() > 50, "the picture is nearly black");
}
