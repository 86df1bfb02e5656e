//! Runs the engine for a long time, reloading its scripts throughout, and fails if its memory grows.
//!
//! `cargo run --release -p luwu --example engine -- --soak 1200`. Only Linux tells of code and resident memory.

use std::fs;
use std::io::{self, Write};

use luwu::{Error, Luwu, Result};

use super::{COLLECTOR_BUDGET, PAINTER, SIDE, new_engine, run_frame, start};

const FRAMES_PER_RELOAD: usize = 20;
/// The KiB by which the heap, the machine code and the whole process may be larger at the end than at the start.
const SLACK: [usize; 3] = [64, 256, 4096];

/// Hot enough to be compiled, and with names of its own each time, so that it makes new strings and shapes.
const SWARM: &str = "
    local function move(bee: any, step: number) bee.xVERSION += step % 3 bee.entity:move(1) end
    local bees = {}
    while true do
        coroutine.yield()
        for index = 1, 200 do
            bees[index] = { xVERSION = index, entity = spawn(index), name = `bee {index} of VERSION` }
            for step = 1, 10 do move(bees[index], step) end
        end
    end";

/// The KiB of the heap after a collection, of machine code, and of the process.
fn measure(luwu: &Luwu) -> Result<[usize; 3]> {
    luwu.gc_collect()?;
    let [maps, status] =
        ["/proc/self/maps", "/proc/self/status"].map(|path| fs::read_to_string(path).unwrap_or_default());
    let code = maps.lines().filter_map(|line| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [range, "r-xp", _, _, _] => range.split_once('-'),
        _ => None,
    });
    let address = |text| usize::from_str_radix(text, 16).unwrap_or(0);
    let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next()?.parse().ok());
    let code: usize = code.map(|(start, end)| address(end) - address(start)).sum();
    Ok([luwu.used_memory() / 1024, code / 1024, resident.unwrap_or(0)])
}

/// Reloads the scripts `reloads` times between two measurements, for as long as `goes_on` says of their number.
pub fn run(reloads: usize, goes_on: impl Fn(usize) -> bool, log: &mut impl Write) -> Result<()> {
    let (luwu, mut pixels, mut samples) = (new_engine()?, vec![0; SIDE * SIDE * 3], Vec::new());
    while samples.len() < 3 || goes_on(samples.len()) {
        let mut scripts = Vec::new();
        for version in samples.len() * reloads..(samples.len() + 1) * reloads {
            scripts = vec![
                start(&luwu, "painter", &PAINTER.replace("COLOUR", &(version % 2).to_string()))?,
                start(&luwu, "swarm", &SWARM.replace("VERSION", &version.to_string()))?,
                start(&luwu, "vandal", "buffer.fill(palette, 0, 0)")?,
            ];
            for _ in 0..FRAMES_PER_RELOAD {
                luwu.lend_buffer(&mut pixels, |pixels| run_frame(&luwu, &mut scripts, pixels, &mut io::sink()))?;
                luwu.gc_step(COLLECTOR_BUDGET)?;
            }
        }
        let sample @ [heap, code, resident] = measure(&luwu)?;
        samples.push(sample);
        let (reloads, running) = (samples.len() * reloads, scripts.len());
        writeln!(
            log,
            "{reloads} reloads, {running} running: heap {heap} KiB, code {code} KiB, process {resident} KiB"
        )?;
    }
    let third = samples.len() / 3;
    let peak = |samples: &[[usize; 3]], kind: usize| samples.iter().map(|sample| sample[kind]).max().unwrap_or(0);
    let is_flat = |kind| peak(&samples[2 * third..], kind) <= peak(&samples[..third], kind) + SLACK[kind];
    if (0..SLACK.len()).all(is_flat) { Ok(()) } else { Err(Error::runtime("the memory grew")) }
}

#[test]
fn reloading_holds_memory_flat() {
    let mut log = Vec::new();
    let outcome = run(25, |samples| samples < 6, &mut log);
    let log = String::from_utf8_lossy(&log);
    assert!(outcome.is_ok() && log.contains("150 reloads, 2 running"), "{outcome:?}\n{log}");
}
