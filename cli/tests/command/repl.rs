//! The REPL, through a pipe.

use std::io::{BufRead, BufReader, Write};

use crate::Folder;

#[track_caller]
fn check(input: &str, output: &str) {
    Folder::with(&[]).pipe(&[], input).prints(output);
}

#[test]
fn expressions_are_printed_and_statements_are_not() {
    check("x = 20\nx + 1, 'two'\nnil\n\nprint('once')\nreturn x", "21\ttwo\nnil\nonce\n20\n");
    check("local y = 1\r\ny\r\n", "nil\n");
}

#[test]
fn an_entry_goes_on_until_it_is_complete() {
    check("function double(n)\n  -- twice\n  return n * 2\nend\ndouble(\n4\n)\n1 +\n2\n#[[a\nb]]\n", "8\n3\n3\n");
}

#[test]
fn an_error_is_shown_once_and_the_repl_goes_on() {
    check(
        "error(print('effect') or 'no')\n'next'\n",
        "effect\nstdin:1: no\nstack backtrace:\n[C] function error\nstdin:1\nnext\n",
    );
    check(
        "x = )\n1\n",
        "stdin:1: Expected identifier when parsing expression, got ')'\n  |\n1 | x = )\n  |     ^\n1\n",
    );
}

#[test]
fn an_unfinished_last_entry_is_reported() {
    let run = Folder::with(&[]).pipe(&[], "do\n");
    assert!(run.output.starts_with("stdin:1: Expected 'end' (to close 'do' at column 1), got <eof>\n"), "{run:?}");
}

#[test]
fn a_script_can_take_over_printing() {
    check("function _PRETTYPRINT(...) print('=>', ...) end\n1, 2\n", "=>\t1\t2\n");
}

#[test]
fn it_follows_the_last_file_with_its_globals() {
    let folder = Folder::with(&[("a.luwu", "first = 1"), ("b.luwu", "second = 2"), ("bad.luwu", "got = 3 error()")]);
    folder.pipe(&["-i", "a.luwu", "b.luwu", "-a", "x"], "first, second, ...\n").prints("nil\t2\tx\n");
    let run = folder.pipe(&["bad.luwu", "--interactive"], "got\n");
    assert_eq!((run.status, &*run.output), (1, "3\n"));
}

#[test]
fn it_requires_from_the_working_directory() {
    Folder::with(&[("near.luwu", "return 'near'")]).pipe(&[], "require('./near')\n").prints("near\n");
}

#[test]
fn each_answer_arrives_before_the_next_question() {
    let folder = Folder::with(&[]);
    let mut child = folder.command(&[]).spawn().unwrap();
    let (mut input, mut answers) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for number in 1..4 {
        writeln!(input, "{number} * 2").unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), (number * 2).to_string());
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}
