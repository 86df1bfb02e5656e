//! Runs one program on every engine in turn, and reduces the runs to a time and a peak heap for each.
//!
//! Both implementations take their heaps from Rust's global allocator, so one counter serves for both. It counts the
//! bytes asked for, used or not, from before the state is made until the program ends.

use std::alloc::System;
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use luwu_conformance::Launcher;
use peakmem_alloc::{PeakMemAlloc, PeakMemAllocTrait};

use crate::engines::{ENGINES, Engine};

#[global_allocator]
pub static ALLOCATOR: PeakMemAlloc<System> = PeakMemAlloc::system();

/// What a program costs on one engine.
pub struct Cost {
    pub time: Duration,
    pub peak_bytes: usize,
}

/// What a program costs on each of [`ENGINES`] that runs it.
pub struct Row {
    pub program: String,
    pub costs: Vec<Cost>,
}

/// The runs of one program so far.
pub struct Contest {
    program: String,
    entrants: Vec<Entrant>,
}

struct Entrant {
    engine: &'static str,
    launch: Launcher,
    runs: Vec<Cost>,
}

impl Contest {
    pub fn new(program: &str, launcher: impl Fn(&Engine) -> Option<Launcher>) -> Contest {
        let entrants = ENGINES
            .iter()
            .map_while(|engine| Some(Entrant { engine: engine.name, launch: launcher(engine)?, runs: Vec::new() }));
        Contest { program: program.to_owned(), entrants: entrants.collect() }
    }

    /// Runs the program once on each engine, and returns the first engine's time.
    pub fn round(&mut self) -> Duration {
        let (round, count) = (self.entrants[0].runs.len(), self.entrants.len());
        // They take turns to go first, since each inherits the caches and free memory that the one before left.
        for turn in 0..count {
            self.entrants[(round + turn) % count].run(&self.program);
        }
        self.entrants[0].runs[round].time
    }

    pub fn into_row(self) -> Row {
        Row { program: self.program, costs: self.entrants.into_iter().map(Entrant::typical_cost).collect() }
    }
}

impl Entrant {
    fn run(&mut self, name: &str) {
        ALLOCATOR.reset_peak_memory();
        let outcome = (self.launch)().and_then(|mut program| {
            let start = Instant::now();
            program.run()?;
            Ok(Cost { time: start.elapsed(), peak_bytes: ALLOCATOR.get_peak_memory() })
        });
        self.runs.push(outcome.unwrap_or_else(|message| panic!("{name} fails on {}: {message}", self.engine)));
    }

    /// The heap varies both ways, where a collector paces itself by the clock.
    fn typical_cost(mut self) -> Cost {
        let time = typical_time(self.runs.iter().map(|run| run.time).collect());
        self.runs.sort_by_key(|run| run.peak_bytes);
        Cost { time, peak_bytes: self.runs[self.runs.len() / 2].peak_bytes }
    }
}

/// Noise only ever adds time, so the lower quartile outlasts more of it than the median, without resting on one lucky
/// run as the minimum does.
pub fn typical_time(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 4]
}

/// The processor time that `work` takes on this thread, and its result. Unlike the time on the clock, that does not
/// jump when another process takes a turn, which would swamp a sample of a few milliseconds.
pub fn processor_time<T>(name: &str, work: impl FnOnce() -> Result<T, String>) -> (Duration, T) {
    let start = ThreadTime::now();
    let result = work().unwrap_or_else(|message| panic!("{name} fails: {message}"));
    (start.elapsed(), result)
}
