//! Options, and `luwu flags`.

use luwu::Flag;

use crate::Folder;

#[test]
fn everything_after_the_marker_is_the_programs() {
    let folder = Folder::with(&[("main.luwu", "print(select('#', ...), ...)")]);
    folder.run(&["main.luwu"]).prints("0\n");
    folder.run(&["main.luwu", "-a"]).prints("0\n");
    folder
        .run(&["main.luwu", "-a", "--", "-O9", "", "flags", "-a", "--help"])
        .prints("6\t--\t-O9\t\tflags\t-a\t--help\n");
    folder.run(&["main.luwu", "main.luwu", "--program-args", "é"]).prints("1\té\n1\té\n");
}

#[test]
fn levels_are_spelled_as_for_luau_and_the_last_wins() {
    let folder = Folder::with(&[("sum.luwu", "print(6 * 7)"), ("fail.luwu", "error('no')")]);
    let is_folded = |levels: &[&str]| folder.run(&[levels, &["--dump-bc", "sum.luwu"]].concat()).output.contains("42");
    assert_eq!([is_folded(&[]), is_folded(&["-O0"]), is_folded(&["-O0", "-O2"])], [true, false, true]);
    folder.run(&["fail.luwu", "-g0"]).is(1, "", "no\nstacktrace:\n[C] function error\n./fail.luwu\n");
    folder.run(&["-g2", "fail.luwu"]).complains(1, "./fail.luwu:1: no");
}

#[test]
fn the_jit_options_are_accepted() {
    let folder = Folder::with(&[("main.luwu", "print(1)")]);
    for options in [&["--codegen"][..], &["--no-jit"], &["--codegen", "--no-jit"]] {
        folder.run(&[options, &["main.luwu"]].concat()).prints("1\n");
    }
}

#[test]
fn flags_apply_from_left_to_right() {
    let folder =
        Folder::with(&[("main.luwu", "print(buffer.memcmp ~= nil, integer ~= nil)"), ("int.luwu", "print(1i)")]);
    let run = |options: &[&str]| folder.run(&[options, &["main.luwu"]].concat());
    run(&[]).prints("true\ttrue\n");
    run(&["--fflags=LuwuBufferMemcmp=false,LuauIntegerLibrary=true"]).prints("false\ttrue\n");
    run(&["--fflags=false", "--fflags=LuwuBufferMemcmp=true"]).prints("true\tfalse\n");
    run(&["--fflags=false", "--fflags=true"]).prints("true\ttrue\n");
    folder.run(&["--fflags=false", "int.luwu"]).complains(1, "LuauIntegerType2");
}

#[test]
fn the_list_has_every_flag_with_its_value() {
    let listing = Folder::with(&[]).run(&["flags", "--fflags=LuaTailCalls=true"]).output;
    assert_eq!(listing.lines().count(), Flag::ALL.len() + 1);
    for (flag, line) in Flag::ALL.iter().zip(listing.lines().skip(1)) {
        let is_on = flag.command_line_default() || *flag == Flag::LuaTailCalls;
        assert_eq!(line.split_whitespace().take(2).collect::<Vec<_>>(), [flag.name(), &is_on.to_string()]);
        assert!(line.ends_with(flag.description()));
    }
}

#[test]
fn wrong_usage_is_status_2_and_runs_nothing() {
    let folder = Folder::with(&[("main.luwu", "print(1)")]);
    for (arguments, text) in [
        (&["main.luwu", "--frobnicate"][..], "--frobnicate"),
        (&["main.luwu", "-O3"], "0..=2"),
        (&["main.luwu", "-gx"], "-g"),
        (&["main.luwu", "--fflags=LuwuBufferMemcpm=true"], "did you mean 'LuwuBufferMemcmp'?"),
        (&["main.luwu", "--fflags=LuaTailCalls=yes"], "expected 'true' or 'false'"),
        (&["--dump-bc"], "<FILE>"),
        (&["--dump-bc", "-i", "main.luwu"], "--interactive"),
        (&["-O2", "compile", "main.luwu"], "options go after 'compile'"),
        (&["compile"], "<FILE>"),
        (&["flags", "-O2"], "-O"),
    ] {
        folder.run(arguments).complains(2, text);
    }
}

#[test]
fn help_and_version_succeed() {
    let folder = Folder::with(&[]);
    folder.run(&["--version"]).prints(&format!("luwu {}\n", env!("CARGO_PKG_VERSION")));
    let help = folder.run(&["-h"]);
    assert!(help.status == 0 && help.output.contains("--no-jit"), "{help:?}");
}
