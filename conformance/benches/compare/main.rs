//! Times luwu beside reference Luau, and ends with a table for each group of programs.
//!
//! Criterion picks the programs, decides how often each runs, and tracks luwu's own time from one run to the next.
//! Each of its iterations runs the program on every engine, so that a slow spell of the machine falls on all alike.

mod engines;
mod frames;
mod goal;
mod library;
mod loading;
mod measurement;
mod table;

use std::time::Duration;

use anyhow::Result;
use criterion::{Criterion, SamplingMode};
use luwu_conformance::{Launcher, Script, boundary};

use engines::Engine;
use measurement::{Contest, Row};

/// Each table's title, and the folder of its programs.
const GROUPS: &[(&str, &str)] = &[("Programs", "programs"), ("string.pack and string.unpack", "micro/string_pack")];

fn main() -> Result<()> {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(250))
        .measurement_time(Duration::from_secs(3))
        .sample_size(10)
        .configure_from_args();

    let mut tables = Vec::new();
    for &(title, folder) in GROUPS {
        let programs = Script::find(folder)?;
        let names = programs.iter().map(|program| program.name.as_str());
        let launcher = |engine: &Engine, index: usize| Some((engine.compile)(&programs[index]));
        tables.push((title, measure_group(&mut criterion, folder, names, launcher)));
    }
    let names = boundary::subject::cases(false).into_iter().map(|(name, _)| name);
    let launcher = |engine: &Engine, index| engine.boundary.map(|cases| cases().swap_remove(index).1);
    tables.push(("The boundary from Rust, beside mlua", measure_group(&mut criterion, "boundary", names, launcher)));
    let mut calls = library::measure(&mut criterion)?;
    calls.sort_by(|a, b| a.share_of_target().total_cmp(&b.share_of_target()));
    let goals = [
        ("The standard library in the interpreter, furthest from its target first", calls),
        ("Compiling and loading a file of 10,000 lines", loading::measure(&mut criterion)?),
        ("A game's frames in the interpreter", frames::measure(&mut criterion)?),
    ];
    criterion.final_summary();

    for (title, rows) in tables.iter().filter(|(_, rows)| !rows.is_empty()) {
        println!("\n## {title}\n\n{}", table::render(rows));
    }
    for (title, goals) in goals.iter().filter(|(_, goals)| !goals.is_empty()) {
        println!("\n## {title}\n\n{}", goal::render(goals));
    }
    Ok(())
}

/// A row for each program that criterion's filter lets through. `launcher` takes a place in `names`.
fn measure_group<'a>(
    criterion: &mut Criterion,
    name: &str,
    names: impl Iterator<Item = &'a str>,
    launcher: impl Fn(&Engine, usize) -> Option<Launcher>,
) -> Vec<Row> {
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat);
    let mut rows = Vec::new();
    for (index, program) in names.enumerate() {
        let mut contest = None;
        group.bench_function(program, |bencher| {
            let contest = contest.get_or_insert_with(|| Contest::new(program, |engine| launcher(engine, index)));
            bencher.iter_custom(|rounds| (0..rounds).map(|_| contest.round()).sum());
        });
        rows.extend(contest.map(Contest::into_row));
    }
    group.finish();
    rows
}
