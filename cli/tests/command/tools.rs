//! What the command writes for other tools.

use crate::{Folder, run_script};

fn printed(arguments: &[&str]) -> String {
    let run = Folder::with(&[]).run(arguments);
    assert_eq!((run.status, run.errors.as_str()), (0, ""));
    run.output
}

#[test]
fn definitions_hold_only_what_the_flags_turn_on() {
    let (all, none) = (printed(&["definitions"]), printed(&["definitions", "--fflags=false"]));
    for flagged in ["declare none: any\n", "declare integer: {\n", " readinteger: ", " packu8: ", " discard: "] {
        assert!(all.contains(flagged) && !none.contains(flagged), "{flagged}");
    }
    for always in ["declare print: (...any) -> ()\n", "declare loadstring: ", "    pi: number,\n", ") & (<V>(list"] {
        assert!(all.contains(always) && none.contains(always), "{always}");
    }
}

#[test]
fn every_definition_is_a_valid_type() {
    // The compiler does not take `declare`, so each becomes an annotation.
    let source = printed(&["definitions"]).replace("declare ", "local ");
    run_script(source).prints("");
}

#[test]
fn completions_know_the_commands_and_options() {
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = printed(&["completions", shell]);
        assert!(["definitions", "dump-bc", "fflags"].iter().all(|word| script.contains(word)), "{shell}");
    }
    Folder::with(&[]).run(&["completions", "ksh"]).complains(2, "possible values: bash");
}

#[test]
fn coverage_counts_files_and_modules_even_after_a_failure() {
    let module = "local function used()\n  return 1\nend\nlocal function unused()\n  return 2\nend\nreturn used";
    let main = "local used = require('@lib/module')\nused() used()\nerror('stop')\nused()";
    let aliases = r#"{ "aliases": { "lib": "./lib" } }"#;
    let folder = Folder::with(&[("main.luwu", main), ("lib/module.luwu", module), (".luaurc", aliases)]);
    folder.run(&["--coverage", "main"]).complains(1, "stop");
    let expected = "SF:lib/module.luwu FN:1,used:1 FN:4,unused:4 FNDA:2,used:1 FNDA:0,unused:4 FNF:2 FNH:1 \
        DA:1,1 DA:2,2 DA:4,1 DA:5,0 DA:7,1 LF:5 LH:4 end_of_record \
        SF:main.luwu FNF:0 FNH:0 DA:1,1 DA:2,1 DA:3,1 DA:4,0 LF:4 LH:3 end_of_record ";
    assert_eq!(String::from_utf8(folder.read("coverage.out")).unwrap().replace('\n', " ").replace('\\', "/"), expected);
}

#[test]
fn coverage_adds_up_the_runs_of_one_file_and_tells_namesakes_apart() {
    let folder = Folder::with(&[("a.luwu", "local f, g = function() return 1 end, function() return 2 end f()")]);
    let expected = "SF:a.luwu FN:1,f:1 FN:1,g:1 FNDA:2,f:1 FNDA:0,g:1 FNF:2 FNH:1 DA:1,2 LF:1 LH:1 end_of_record ";
    let expected = expected.replace("f:1", "<anonymous>:1").replace("g:1", "<anonymous>:1#2").replace(' ', "\n");
    folder.run(&["--coverage", "--coverage-output=-", "a.luwu", "./a.luwu"]).prints(&expected);
}

#[test]
fn a_profile_gives_the_time_to_the_stack_that_spent_it() {
    let source = "local function spin(seconds) local start = os.clock() repeat until os.clock() > start + seconds end\n\
        local function slow() spin(0.6) end\nlocal function quick() spin(0.05) end\nslow() quick()";
    let folder = Folder::with(&[("a;b.luwu", source)]);
    folder.run(&["--profile=2000", "a;b.luwu"]).prints("");
    let profile = String::from_utf8(folder.read("profile.out")).unwrap();
    let microseconds = |caller: &str| -> u64 {
        let stack = format!("<anonymous> (./a_b.luwu:1);{caller};spin (./a_b.luwu:1)");
        let lines = profile.lines().filter(|line| line.starts_with(&stack));
        lines.map(|line| line.rsplit_once(' ').unwrap().1.parse::<u64>().unwrap()).sum()
    };
    let (slow, quick) = (microseconds("slow (./a_b.luwu:2)"), microseconds("quick (./a_b.luwu:3)"));
    assert!(slow > 300_000 && slow > quick, "{profile}");
}

#[test]
fn reports_that_cannot_be_made_are_refused() {
    let folder = Folder::with(&[("a.luwu", "")]);
    folder.run(&["--coverage"]).complains(2, "<FILE>");
    folder.run(&["--coverage", "-g0", "a.luwu"]).complains(2, "needs line numbers");
    folder.run(&["--profile=0", "a.luwu"]).complains(2, "invalid value '0'");
    folder.run(&["--profile-output=out", "a.luwu"]).complains(2, "--profile");
    folder.run(&["--profile", "--profile-output=absent/out", "a.luwu"]).complains(1, "cannot write absent/out");
}
