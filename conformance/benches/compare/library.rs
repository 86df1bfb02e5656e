//! Times each case of the standard library on both interpreters, in short samples that alternate.

use std::time::Duration;

use anyhow::Result;
use criterion::{Criterion, SamplingMode};
use luwu_conformance::Worker;
use luwu_conformance::library::Case;

use crate::engines::{INTERPRETERS, Interpreter};
use crate::goal::Goal;
use crate::measurement::{processor_time, typical_time};

/// The least length of a sample. It has to be long enough to hold its share of collection.
const SAMPLE: Duration = Duration::from_millis(3);

pub fn measure(criterion: &mut Criterion) -> Result<Vec<Goal>> {
    let mut group = criterion.benchmark_group("library");
    group.sampling_mode(SamplingMode::Flat).warm_up_time(SAMPLE).measurement_time(20 * SAMPLE).nresamples(1001);
    let mut goals = Vec::new();
    for case in Case::all()? {
        let mut sides = None;
        group.bench_function(&case.name, |bencher| {
            let [ours, theirs] =
                sides.get_or_insert_with(|| INTERPRETERS.each_ref().map(|side| Side::new(&case, side)));
            bencher.iter_custom(|rounds| {
                (0..rounds).for_each(|_| _ = theirs.sample(&case));
                (0..rounds).map(|_| ours.sample(&case)).sum()
            });
        });
        let goal = |costs| Goal { name: case.name, unit: "ns", costs, target: Some(case.target) };
        goals.extend(sides.map(|sides| sides.map(Side::nanoseconds_per_call)).map(goal));
    }
    group.finish();
    Ok(goals)
}

/// One case on one interpreter.
struct Side {
    worker: Box<dyn Worker>,
    calls_per_pass: f64,
    passes: u32,
    samples: Vec<Duration>,
}

impl Side {
    fn new(case: &Case, interpreter: &Interpreter) -> Side {
        let script = case.timed(interpreter.dialect).expect("a case has no directives");
        let (_, mut worker) = processor_time(&case.name, || (interpreter.worker)(&script));
        let (_, calls_per_pass) = processor_time(&case.name, || worker.resume(0));
        let mut side = Side { worker, calls_per_pass, passes: 1, samples: Vec::new() };
        while side.sample(case) < SAMPLE {
            side.passes *= 2;
        }
        side.samples.clear();
        side
    }

    fn sample(&mut self, case: &Case) -> Duration {
        let (time, _) = processor_time(&case.name, || self.worker.resume(self.passes));
        self.samples.push(time);
        time
    }

    fn nanoseconds_per_call(self) -> f64 {
        typical_time(self.samples).as_secs_f64() * 1e9 / (self.calls_per_pass * f64::from(self.passes))
    }
}
