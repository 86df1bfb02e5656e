//! `--profile`: where the time goes, as folded stacks for a flame graph.
//!
//! A thread asks for a sample at a steady rate, and the script gives one at its next call or loop. A sample is worth all
//! the time since the last, so an operation that keeps the script from answering is not undercounted.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::thread;
use std::time::{Duration, Instant};

use luwu::{Error, Frame, Luwu, Result, VmState};

pub struct Profile(Rc<Samples>);

struct Samples {
    last: Cell<Instant>,
    /// The time in each stack, whose innermost call is first.
    times: RefCell<HashMap<Vec<Frame>, Duration>>,
}

impl Profile {
    /// Samples `luwu` `rate` times a second, until the process ends.
    pub fn start(luwu: &Luwu, rate: u32) -> Result<Profile> {
        let samples = Rc::new(Samples { last: Cell::new(Instant::now()), times: RefCell::default() });
        let profile = Profile(samples.clone());
        luwu.set_interrupt_on_request(move |luwu| {
            *samples.times.borrow_mut().entry(luwu.call_stack()).or_default() += samples.last.get().elapsed();
            samples.last.set(Instant::now());
            Ok(VmState::Continue)
        });
        let (interrupter, period) = (luwu.interrupter(), Duration::from_secs(1) / rate);
        let tick = move || {
            loop {
                thread::sleep(period);
                interrupter.request_callback();
            }
        };
        thread::Builder::new().spawn(tick).map_err(Error::external)?;
        Ok(profile)
    }

    /// Keeps the time since the last sample, in which no script ran, out of the next one.
    pub fn skip(&self) {
        self.0.last.set(Instant::now());
    }

    /// A line for each stack: its functions from the outermost in, and its microseconds.
    pub fn report(&self) -> String {
        let mut folded = BTreeMap::<_, Duration>::new();
        for (stack, &time) in self.0.times.borrow().iter() {
            *folded.entry(stack.iter().rev().map(label).collect::<Vec<_>>().join(";")).or_default() += time;
        }
        folded.iter().map(|(stack, time)| format!("{stack} {}\n", time.as_micros())).collect()
    }
}

fn label(frame: &Frame) -> String {
    let name = frame.name.as_deref().unwrap_or("<anonymous>");
    let line = frame.line_defined.map_or(String::new(), |line| format!(":{line}"));
    format!("{name} ({}{line})", frame.source).replace([';', '\n'], "_")
}
