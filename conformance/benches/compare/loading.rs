//! Times the way from a large file to a function, in a state that is made beforehand.

use std::time::Duration;

use anyhow::Result;
use criterion::{Criterion, SamplingMode};
use luwu_conformance::Launcher;
use luwu_conformance::loading::{self, Stages};

use crate::engines::INTERPRETERS;
use crate::goal::Goal;
use crate::measurement::{processor_time, typical_time};

const TARGET: f64 = 1.5;

pub fn measure(criterion: &mut Criterion) -> Result<Vec<Goal>> {
    let file = loading::large_file()?;
    let mut group = criterion.benchmark_group("loading");
    group.sampling_mode(SamplingMode::Flat).measurement_time(Duration::from_secs(1));
    let mut goals = Vec::new();
    for (name, stages) in loading::CASES {
        let (mut launchers, mut times) = (None, [Vec::new(), Vec::new()]);
        group.bench_function(name, |bencher| {
            let launchers = launchers.get_or_insert_with(|| INTERPRETERS.map(|side| (side.loader)(&file, stages)));
            let mut round = || {
                times.iter_mut().zip(&*launchers).for_each(|(times, launch)| times.push(time(name, launch)));
                times[0][times[0].len() - 1]
            };
            bencher.iter_custom(|rounds| (0..rounds).map(|_| round()).sum());
        });
        if launchers.is_some() {
            let costs = times.map(|times| typical_time(times).as_secs_f64() * 1e3);
            let target = matches!(stages, Stages::CompileAndLoad(_)).then_some(TARGET);
            goals.push(Goal { name: name.into(), unit: "ms", costs, target });
        }
    }
    group.finish();
    Ok(goals)
}

fn time(name: &str, launch: &Launcher) -> Duration {
    let (_, mut program) = processor_time(name, launch);
    processor_time(name, || program.run()).0
}
