//! Generates programs, and requires the reference and every mode of luwu to agree about each. A failure is shrunk.
//!
//! `LUWU_SEEDS=0..1000000` chooses the programs, and `LUWU_MODES=reference,jit` what they are compared in.

mod compare;
mod grammar;
mod render;
mod shrink;
mod worker;

use std::collections::HashSet;
use std::env;
use std::ops::Range;
use std::process::ExitCode;

use anyhow::{Context, Result};
use bstr::ByteSlice;
use libtest_mimic::{Arguments, Failed, Trial};
use luwu_conformance::modes::MODES;

use compare::{BASELINE, disagreement};
use worker::{REFERENCE, Worker};

const DEFAULT_SEEDS: &str = "0..700";
const SEEDS_PER_TEST: u64 = 50;
/// GC stress takes twenty times as long as the other modes together, so unless it is chosen one program in this many
/// gets it.
const SEEDS_PER_STRESS: u64 = 25;

fn main() -> Result<ExitCode> {
    if env::var_os(worker::VARIABLE).is_some() {
        return worker::serve().map(|()| ExitCode::SUCCESS);
    }
    let (seeds, modes) = (seeds().context("LUWU_SEEDS must be a range such as 0..1000")?, chosen_modes()?);
    let trial = |start: u64| {
        let (seeds, modes) = (start..seeds.end.min(start + SEEDS_PER_TEST), modes.clone());
        Trial::test(format!("seeds {seeds:?}"), move || check(seeds, modes.as_deref()))
    };
    let mut trials: Vec<_> = seeds.clone().step_by(SEEDS_PER_TEST as usize).map(trial).collect();
    trials.push(Trial::test("most calls run to their end", most_calls_run_to_their_end));
    trials.push(Trial::test("a program shrinks to what matters", a_program_shrinks_to_what_matters));
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

fn seeds() -> Option<Range<u64>> {
    let text = env::var("LUWU_SEEDS").unwrap_or_else(|_| DEFAULT_SEEDS.to_owned());
    let (start, end) = text.split_once("..")?;
    Some(start.parse().ok()?..end.parse().ok()?)
}

fn all_modes() -> Vec<&'static str> {
    [REFERENCE].into_iter().chain(MODES.iter().map(|mode| mode.name)).collect()
}

fn chosen_modes() -> Result<Option<Vec<&'static str>>> {
    let Ok(chosen) = env::var("LUWU_MODES") else { return Ok(None) };
    let all = all_modes();
    let find = |name| all.iter().copied().find(|mode| *mode == name);
    let modes = chosen.split(',').map(find).collect::<Option<_>>();
    modes.map(Some).with_context(|| format!("LUWU_MODES must be some of {all:?}"))
}

fn check(seeds: Range<u64>, chosen: Option<&[&'static str]>) -> Result<(), Failed> {
    let mut worker = Worker::default();
    for seed in seeds {
        let (mut program, is_portable) = grammar::grow(seed);
        // Out of range, the reference converts numbers as its processor does, and luwu always as x86-64 does.
        let has_reference = is_portable && cfg!(target_arch = "x86_64");
        let is_stressed = chosen.is_some() || seed % SEEDS_PER_STRESS == 0;
        let mut modes = chosen.map_or_else(all_modes, <[_]>::to_vec);
        modes.retain(|&mode| if mode == REFERENCE { has_reference } else { is_stressed || !mode.contains("stress") });
        let mut source = render::source(&program);
        let Some((mode, mut how)) = disagreement(&mut worker, &source, &modes) else { continue };

        let mut passing = HashSet::new();
        shrink::shrink(&mut program, |candidate| {
            let text = render::source(candidate);
            if text != source && !passing.contains(&text) {
                match disagreement(&mut worker, &text, &[mode]) {
                    Some((failed, account)) if failed == mode => (source, how) = (text.clone(), account),
                    _ => _ = passing.insert(text.clone()),
                }
            }
            text == source
        });
        // A long run reports its failures only at its end.
        eprintln!("seed {seed} fails in {mode}");
        return Err(format!("seed {seed} fails in {mode}: {how}\n\n{source}").into());
    }
    Ok(())
}

/// Programs that fail at once would agree everywhere, and prove nothing.
fn most_calls_run_to_their_end() -> Result<(), Failed> {
    let (mut worker, mut text) = (Worker::default(), Vec::new());
    for seed in 0..200 {
        text.extend(worker.run(BASELINE, &render::source(&grammar::grow(seed).0))?);
    }
    let [ended, failed] =
        ["true\t", "false\t"].map(|start| text.lines().filter(|it| it.starts_with_str(start)).count());
    if ended > failed && failed > 100 { Ok(()) } else { Err(format!("{ended} ended and {failed} failed").into()) }
}

fn a_program_shrinks_to_what_matters() -> Result<(), Failed> {
    let has_clamp = |program: &grammar::Tree| render::source(program).contains("math.clamp");
    let mut program = (0..).map(|seed| grammar::grow(seed).0).find(has_clamp).expect("the seeds do not end");
    shrink::shrink(&mut program, has_clamp);
    let source = render::source(&program);
    if has_clamp(&program) && source.lines().count() < 25 { Ok(()) } else { Err(source.into()) }
}
