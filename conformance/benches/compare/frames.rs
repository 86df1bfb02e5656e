//! Plays each game for a fixed number of frames, on one interpreter and then on the other.
//!
//! Criterion times the first of luwu's frames. The table is of all of them, which span several full collections.

use std::time::Duration;

use anyhow::{Result, ensure};
use criterion::{Criterion, SamplingMode};
use luwu_conformance::{Script, Worker, frames};
use peakmem_alloc::PeakMemAllocTrait;

use crate::engines::{INTERPRETERS, Interpreter};
use crate::goal::Goal;
use crate::measurement::{ALLOCATOR, processor_time};

const FRAMES: usize = 2000;

/// Each figure's name, unit and target, in the order that `Playthrough::finish` gives them.
const FIGURES: [(&str, &str, Option<f64>); 5] = [
    ("mean frame", "ms", None),
    ("median frame", "ms", Some(2.0)),
    ("99th percentile", "ms", Some(2.0)),
    ("worst frame", "ms", Some(4.0)),
    ("peak heap", "MiB", Some(1.0 / 0.7)),
];

pub fn measure(criterion: &mut Criterion) -> Result<Vec<Goal>> {
    let mut group = criterion.benchmark_group("frames");
    group.sampling_mode(SamplingMode::Flat);
    group.warm_up_time(Duration::from_millis(10)).measurement_time(Duration::from_millis(250));
    let mut goals = Vec::new();
    for game in frames::games()? {
        let mut ours = None;
        group.bench_function(&game.name, |bencher| {
            let ours = ours.get_or_insert_with(|| Playthrough::new(&game, &INTERPRETERS[0]));
            bencher.iter_custom(|frames| (0..frames).map(|_| ours.play_frame()).sum());
        });
        let Some((ours, checksum)) = ours.map(Playthrough::finish) else { continue };
        let (theirs, expected) = Playthrough::new(&game, &INTERPRETERS[1]).finish();
        ensure!(checksum == expected, "{} plays differently", game.name);
        for (index, (figure, unit, target)) in FIGURES.into_iter().enumerate() {
            goals.push(Goal {
                name: format!("{}: {figure}", game.name),
                unit,
                costs: [ours[index], theirs[index]],
                target,
            });
        }
    }
    group.finish();
    Ok(goals)
}

struct Playthrough<'a> {
    name: &'a str,
    worker: Box<dyn Worker>,
    /// Each frame's time and checksum.
    frames: Vec<(Duration, f64)>,
}

impl<'a> Playthrough<'a> {
    fn new(game: &'a Script, interpreter: &Interpreter) -> Playthrough<'a> {
        ALLOCATOR.reset_peak_memory();
        let (_, mut worker) = processor_time(&game.name, || (interpreter.worker)(game));
        processor_time(&game.name, || worker.resume(0));
        Playthrough { name: &game.name, worker, frames: Vec::new() }
    }

    fn play_frame(&mut self) -> Duration {
        let frame = processor_time(self.name, || self.worker.resume(0));
        self.frames.push(frame);
        frame.0
    }

    /// Plays the rest of the frames, and returns the figures and the last checksum.
    fn finish(mut self) -> ([f64; FIGURES.len()], f64) {
        while self.frames.len() < FRAMES {
            self.play_frame();
        }
        let mut times: Vec<f64> = self.frames[..FRAMES].iter().map(|frame| frame.0.as_secs_f64() * 1e3).collect();
        times.sort_by(f64::total_cmp);
        let mean = times.iter().sum::<f64>() / FRAMES as f64;
        let peak = ALLOCATOR.get_peak_memory() as f64 / f64::from(1 << 20);
        ([mean, times[FRAMES / 2], times[FRAMES * 99 / 100], times[FRAMES - 1], peak], self.frames[FRAMES - 1].1)
    }
}
