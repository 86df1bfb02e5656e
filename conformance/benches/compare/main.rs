//! Times luwu beside reference Luau, and ends with a table for each group of programs.
//!
//! Criterion picks the programs, decides how often each runs, and tracks luwu's own time from one run to the next.
//! Each of its iterations runs the program on every engine, so that a slow spell of the machine falls on all alike.

mod engines;
mod measurement;
mod table;

use std::time::Duration;

use anyhow::Result;
use criterion::{Criterion, SamplingMode};
use luwu_conformance::Script;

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
        tables.push((title, measure_group(&mut criterion, folder)?));
    }
    criterion.final_summary();

    for (title, rows) in tables.iter().filter(|(_, rows)| !rows.is_empty()) {
        println!("\n## {title}\n\n{}", table::render(rows));
    }
    Ok(())
}

/// A row for each program that criterion's filter lets through.
fn measure_group(criterion: &mut Criterion, folder: &str) -> Result<Vec<Row>> {
    let mut group = criterion.benchmark_group(folder);
    group.sampling_mode(SamplingMode::Flat);
    let mut rows = Vec::new();
    for program in Script::find(folder)? {
        let mut contest = None;
        group.bench_function(&program.name, |bencher| {
            let contest = contest.get_or_insert_with(|| Contest::new(&program));
            bencher.iter_custom(|rounds| (0..rounds).map(|_| contest.round()).sum());
        });
        rows.extend(contest.map(Contest::into_row));
    }
    group.finish();
    Ok(rows)
}
