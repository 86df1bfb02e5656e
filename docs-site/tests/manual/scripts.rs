//! Script examples, on luwu, with its JIT too, and on reference Luau.

use std::io::{Read, Seek};

use anyhow::{Result, ensure};
use luwu::{Flag, Flags};
use luwu_conformance::{Dialect, Script, Transcript, reference};
use luwu_manual::{Example, compare};

pub fn check(example: &Example, flags: Flags) -> Result<()> {
    let place = &example.place;
    ensure!(example.output.len() + example.error.len() > 0, "{place}: it shows neither output nor an error");
    matches(example, "luwu", &run(example, flags)?)?;
    let eager = flags.with(Flag::DebugJitEager, true);
    matches(example, "the eager JIT", &run(example, eager)?)?;
    matches(example, "the eager JIT under GC stress", &run(example, eager.with(Flag::DebugGcStress, true))?)?;
    for flag in flags.enabled() {
        let without = run(example, flags.with(flag, false))?;
        ensure!(matches(example, "luwu", &without).is_err(), "{place}: it does not need {flag}");
    }
    // Both badges are claims.
    let script = Script::new(place.clone(), Dialect::Luau, example.code.clone().into())?;
    let on_luau = matches(example, "Luau", &reference::transcript(&script));
    if example.language == "luau" {
        return on_luau;
    }
    ensure!(on_luau.is_err(), "{place}: Luau gives the same result, so mark it `luau`");
    Ok(())
}

fn run(example: &Example, flags: Flags) -> Result<Transcript> {
    let (mut output, mut printed) = (tempfile::tempfile()?, Vec::new());
    let luwu = luwu_playground::create_vm(flags, output.try_clone()?)?;
    let ending = luwu_playground::run(&luwu, example.code.as_bytes()).map_err(|error| error.to_string());
    output.rewind()?;
    output.read_to_end(&mut printed)?;
    Ok(Transcript { printed, ending })
}

fn matches(example: &Example, runner: &str, transcript: &Transcript) -> Result<()> {
    let error = transcript.ending.as_ref().err().map_or(String::new(), |message| format!("{message}\n"));
    compare(&example.place, &format!("the error on {runner}"), &example.error, &error)?;
    let printed = String::from_utf8_lossy(&transcript.printed);
    compare(&example.place, &format!("the output on {runner}"), &example.output, &printed)
}
