//! Running files, as people name them and save them, and what their failures look like.

use crate::{Folder, run_script};

#[test]
fn files_run_in_order_each_with_its_own_globals() {
    let folder = Folder::with(&[
        ("a.luwu", "mine = 1; loadstring('loaded = mine + 1')(); print(mine, loaded, coroutine.isyieldable())"),
        ("b.luau", "print(mine, loaded, collectgarbage('count') > 0)"),
    ]);
    folder.run(&["a.luwu", "b.luau"]).prints("1\t2\ttrue\nnil\tnil\ttrue\n");
}

#[test]
fn no_file_can_change_what_the_others_see() {
    for source in ["math.pi = 3", "_G.x = 1", "getmetatable(getfenv()).__index.x = 1"] {
        run_script(source).complains(1, "./main.luwu:1: attempt to modify a readonly table");
    }
}

#[test]
fn a_failure_does_not_stop_the_other_files() {
    let run = Folder::with(&[("bad.lua", "error('no', 0)"), ("good.lua", "print(1)")]).run(&["bad.lua", "good.lua"]);
    run.is(1, "1\n", "no\nstacktrace:\n[C] function error\n./bad.lua:1\n");
}

#[test]
fn a_folder_runs_its_sources_by_name() {
    let name = "print(debug.info(1, 's'))";
    let folder = Folder::with(&[
        ("all/c.lua", name),
        ("all/a.luwu", name),
        ("all/b/deep.luau", name),
        ("all/.config.luau", name),
        ("all/notes.txt", name),
        ("none/notes.txt", name),
    ]);
    folder.run(&["all/"]).prints("./all/a.luwu\n./all/b/deep.luau\n./all/c.lua\n");
    folder.run(&["none"]).complains(1, "none has no .luwu, .luau or .lua files");
}

#[test]
fn a_dash_is_standard_input() {
    let folder = Folder::with(&[("near.luwu", "return 'near'")]);
    folder.pipe(&["-", "-a", "x"], "print(require('./near'), ...)").prints("near\tx\n");
    folder.pipe(&["-"], "error('no')").complains(1, "stdin:1: no\n");
}

#[test]
fn paths_may_be_untidy_or_lack_an_extension() {
    let folder = Folder::with(&[
        ("mes jeux/été.luau", "print(debug.info(1, 's'), require('./b'))"),
        ("mes jeux/b.lua", "return 2"),
    ]);
    folder.run(&["./mes jeux//../mes jeux/été.luau"]).prints("./mes jeux/été.luau\t2\n");
    folder.run(&["mes jeux/été"]).prints("./mes jeux/été\t2\n");
}

#[test]
fn a_missing_file_is_named() {
    let run = Folder::with(&[]).run(&["absent.luwu"]);
    assert!(run.errors.contains("os error 2"), "{run:?}");
    run.complains(1, "luwu: cannot read absent.luwu: ");
}

#[test]
fn a_byte_order_mark_a_shebang_and_crlf_leave_lines_as_they_are() {
    for start in ["\u{FEFF}", "#!/usr/bin/env luwu", "\u{FEFF}#!/usr/bin/env luwu"] {
        run_script(format!("{start}\r\nprint(#[[a\r\nb]], debug.info(1, 'l'))\r\n")).prints("3\t3\n");
    }
}

#[test]
fn latin_1_is_only_bytes() {
    run_script(b"-- caf\xE9\nprint(string.byte('\xE9'))").prints("233\n");
    run_script(b"print('\xE9' 1)").complains(1, "1 | print('\u{FFFD}' 1)\n  |           ^\n");
}

#[test]
fn utf_16_is_named() {
    for text in ["\u{FEFF}print(1)", "print(1)"] {
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            let bytes: Vec<u8> = text.encode_utf16().flat_map(order).collect();
            run_script(bytes).is(1, "", "./main.luwu: the text is UTF-16; save it as UTF-8\n");
        }
    }
}

#[test]
fn a_compile_error_shows_its_line_with_carets() {
    let expected = "\
./main.luwu:2: Expected identifier when parsing expression, got 'end'
  |
2 |     print('猫', end)
  |                 ^^^
";
    run_script("print('never')\r\n\tprint('猫', end)\r\n").is(1, "", expected);
    run_script("\u{FEFF}x = )").complains(1, "1 | x = )\n  |     ^\n");
    run_script("if x then").complains(1, "1 | if x then\n  |          ^\n");
    run_script("if x then\n").complains(1, "./main.luwu:2: Expected 'end' (to close 'then' at line 1), got <eof>");
}

#[test]
fn a_compile_error_shows_only_part_of_a_long_line() {
    let run = run_script(format!("{0} x = ) {0}", "f();".repeat(100_000)));
    assert!(run.errors.len() < 1000, "{}", run.errors.len());
    run.complains(1, "x = )");
}

#[test]
fn a_runtime_error_shows_a_traceback() {
    let source = "print('before')\nlocal function compare(a) return a.x end\ntable.sort({ 1, 2 }, compare)";
    let errors = "\
./main.luwu:2: attempt to index number with 'x'
stacktrace:
./main.luwu:2 function compare
[C] function sort
./main.luwu:3
";
    run_script(source).is(1, "before\n", errors);
    run_script("error(setmetatable({}, { __tostring = function() return 'mine' end }))")
        .complains(1, "mine\nstacktrace:");
    run_script("coroutine.yield()").is(
        1,
        "",
        "thread yielded unexpectedly\nstacktrace:\n[C] function yield\n./main.luwu:1\n",
    );
}
