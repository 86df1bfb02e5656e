//! One test for each script in each mode, named like `scripts/tables/keys::O2`, and one for each benchmark program.

mod expectation;

use std::process::ExitCode;
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use libtest_mimic::{Arguments, Failed, Trial};
use luwu_conformance::modes::{MODES, Mode};
use luwu_conformance::{Script, difference, reference, subject};

/// Each group's name and folder.
const SCRIPTS: [(&str, &str); 2] = [("scripts", "scripts"), ("examples", "../examples")];
const BENCHMARK_PROGRAMS: [&str; 2] = ["programs", "micro"];

fn main() -> Result<ExitCode> {
    let mut trials = Vec::new();
    for (group, folder) in SCRIPTS {
        trials.extend(Script::find(folder)?.into_iter().flat_map(|script| script_trials(group, script)));
    }
    for folder in BENCHMARK_PROGRAMS {
        trials.extend(Script::find(folder)?.into_iter().map(|program| program_trial(folder, program)));
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

/// What the modes of one script share, so that the reference runs it once.
struct Case {
    script: Script,
    expected: OnceLock<Result<Vec<u8>, String>>,
}

impl Case {
    fn check(&self, mode: &Mode) -> Result<(), Failed> {
        let expected = self.expected.get_or_init(|| expectation::expected_text(&self.script)).as_ref()?;
        let actual = subject::transcript(&self.script, mode.setup(&self.script)).text();
        if actual == *expected { Ok(()) } else { Err(difference::describe(expected, &actual).into()) }
    }
}

fn script_trials(group: &str, script: Script) -> Vec<Trial> {
    // Out of range, the reference converts numbers as its processor does, and luwu always as x86-64 does.
    let comparable = cfg!(target_arch = "x86_64") || !script.name.starts_with("edges/");
    let case = Arc::new(Case { script, expected: OnceLock::new() });
    let trial = |mode: &'static Mode| {
        let (name, case) = (format!("{group}/{}::{}", case.script.name, mode.name), Arc::clone(&case));
        Trial::test(name, move || case.check(mode)).with_ignored_flag(!comparable)
    };
    MODES.iter().filter(|mode| mode.suits(&case.script)).map(trial).collect()
}

/// A program asserts its own result. It runs just as the benchmark runs it, so that the benchmark cannot rot.
fn program_trial(group: &str, program: Script) -> Trial {
    Trial::test(format!("{group}/{}", program.name), move || {
        let sides = [("the reference", reference::interpreter(&program)), ("luwu", subject::interpreter(&program))];
        for (side, launch) in sides {
            launch().and_then(|mut program| program.run()).map_err(|message| format!("on {side}: {message}"))?;
        }
        Ok(())
    })
}
