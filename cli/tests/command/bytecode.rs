//! `luwu compile`, `--dump-bc`, and running bytecode.

use crate::Folder;

#[test]
fn compiled_files_run_and_require_without_their_source() {
    let folder = Folder::with(&[("app/main.luwu", "print(require('./word'), ...)"), ("app/word.lua", "return 'hi'")]);
    folder.run(&["compile", "-O2", "app/main.luwu"]).prints("");
    std::fs::remove_file(folder.path().join("app/main.luwu")).unwrap();
    folder.run(&["app/main.luwuc", "-a", "you"]).prints("hi\tyou\n");
}

#[test]
fn bytecode_goes_to_any_file_or_a_pipe() {
    let folder = Folder::with(&[("main.luwu", "print(1)")]);
    folder.pipe(&["compile", "-", "-o", "out"], "print(1)").prints("");
    let piped = folder.command(&["compile", "main.luwu", "--output=-"]).output().unwrap().stdout;
    assert_eq!(piped, folder.read("out"));
    folder.pipe(&["-"], piped).prints("1\n");
}

#[test]
fn compiling_loses_no_file() {
    let folder = Folder::with(&[("a.luwu", "print(1)"), ("a.lua", "print(2)"), ("bad.luwu", "x x")]);
    folder.run(&["compile", "a", "-o", "./a.luwu"]).complains(2, "would replace it");
    folder.run(&["compile", "a.luwu", "a.lua", "-o", "out"]).complains(2, "several");
    folder.run(&["compile", "-"]).complains(2, "needs --output");
    folder.run(&["compile", "a.luwu", "a.lua"]).complains(1, "more than one file would be compiled to a.luwuc");
    folder.run(&["compile", "bad.luwu", "-o", "a.luwuc"]).complains(1, "1 | x x");
    folder.run(&["compile", "a.luwu", "-o", "absent/out"]).complains(1, "cannot write absent/out");
    folder.run(&["a.luwu", "a.luwuc"]).prints("1\n1\n");
}

#[test]
fn damaged_bytecode_is_refused_with_the_cause() {
    let folder = Folder::with(&[("main.luwu", "print('some text')")]);
    folder.run(&["compile", "main.luwu"]).prints("");
    let good = folder.read("main.luwuc");
    let with_byte = |index: usize, byte: u8| [&good[..index], &[byte], &good[index + 1..]].concat();
    for (bytes, cause) in [
        (good[..3].to_vec(), "truncated"),
        (good[..good.len() - 1].to_vec(), "truncated"),
        ([&good[..], b"\n"].concat(), "extra data"),
        (with_byte(25, !good[25]), "checksum"),
        (with_byte(2, b'?'), "not Luwu bytecode"),
        (with_byte(5, 99), "version 99"),
        (b"\x06\x03\x01\x05print".to_vec(), "Luau bytecode"),
    ] {
        folder.write("main.luwuc", bytes);
        folder.run(&["main.luwuc"]).complains(1, cause);
        folder.run(&["--dump-bc", "main.luwuc"]).complains(1, cause);
    }
}

#[test]
fn bytecode_names_the_flag_that_it_lacks() {
    let folder = Folder::with(&[("main.luwu", "print(5i)")]);
    folder.run(&["compile", "main.luwu"]).prints("");
    folder.run(&["main.luwuc"]).prints("5\n");
    let run = folder.run(&["--fflags=LuauIntegerType2=false", "main.luwuc"]);
    run.is(1, "", "./main.luwuc: this bytecode needs the LuauIntegerType2 flag\n");
}

#[test]
fn a_listing_is_the_same_from_source_and_bytecode_and_runs_neither() {
    let folder = Folder::with(&[("main.luwu", "error('marker')")]);
    folder.run(&["compile", "main.luwu"]).prints("");
    let listing = folder.run(&["--dump-bc", "main.luwu"]).output;
    assert!(listing.contains("marker") && listing.contains("Return"), "{listing}");
    let both = format!("==> ./main.luwu <==\n{listing}==> ./main.luwuc <==\n{listing}");
    folder.run(&["--dump-bc", "main.luwu", "main.luwuc"]).prints(&both);
}
