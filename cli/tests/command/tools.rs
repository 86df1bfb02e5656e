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
