//! Where graphs become machine code: on one thread for the whole process, which ends when it has been idle for a while.

use std::collections::VecDeque;
use std::fs::OpenOptions;
use std::io::Write;
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{process, thread};

use luwu_vm::tier::{MachineCode, Ticket, helpers, layout};
use parking_lot::{Condvar, Mutex};

use crate::executable::{Allowance, Executable};
use crate::ir::Graph;
use crate::lower::{Backend, Linkage};

const IDLE_TIME: Duration = Duration::from_secs(2);

pub struct Job {
    pub graph: Graph,
    pub ticket: Ticket,
    pub vm: u64,
    pub allowance: Arc<Allowance>,
    /// Its name in the process's perf map, if it is to be listed there.
    pub symbol: Option<String>,
}

struct Queue {
    jobs: VecDeque<Job>,
    has_worker: bool,
}

static QUEUE: Mutex<Queue> = Mutex::new(Queue { jobs: VecDeque::new(), has_worker: false });
static ARRIVAL: Condvar = Condvar::new();

// SAFETY: the code was generated from the request's graph, and its mapping lives as long as this does.
unsafe impl MachineCode for Executable {
    fn address(&self) -> usize {
        Executable::address(self)
    }
}

impl Job {
    fn compile(&self, backend: &mut Option<Backend>) -> Result<Executable, String> {
        static STUB: OnceLock<Result<Executable, String>> = OnceLock::new();
        let backend = backend.as_mut().ok_or("this processor is not supported")?;
        let stub = STUB.get_or_init(|| {
            Executable::new(backend.preserving_stub(layout::STATUS)?, None).map_err(|error| error.to_string())
        });
        let linkage = Linkage {
            vm: self.vm,
            exit_values: self.ticket.exit_values,
            exit: helpers::exit(),
            unit: self.ticket.unit,
        };
        let code = backend.compile(&self.graph, linkage, stub.as_ref()?.address() as u64)?;
        let executable = Executable::new(code, Some(&self.allowance)).map_err(|error| error.to_string())?;
        if let Some(symbol) = &self.symbol {
            // This is the one place where perf looks. A profile without names is no reason not to run.
            let map = OpenOptions::new().append(true).create(true).open(format!("/tmp/perf-{}.map", process::id()));
            let _ = map.and_then(|mut map| {
                map.write_all(format!("{:x} {:x} {symbol}\n", executable.address(), code.len()).as_bytes())
            });
        }
        Ok(executable)
    }

    /// Compiles it on this thread.
    pub fn run(self, backend: &mut Option<Backend>) {
        if self.ticket.is_wanted() {
            let outcome = self.compile(backend).map(|executable| Box::new(executable) as Box<dyn MachineCode>);
            self.ticket.deliver(outcome);
        }
    }

    /// Has it compiled in the background.
    pub fn start(self) {
        let mut queue = QUEUE.lock();
        if !queue.has_worker {
            if let Err(error) = thread::Builder::new().name("luwu-jit".into()).spawn(work) {
                return self.ticket.deliver(Err(error.to_string()));
            }
            queue.has_worker = true;
        }
        queue.jobs.push_back(self);
        ARRIVAL.notify_one();
    }
}

fn work() {
    let mut backend = Backend::new();
    loop {
        let mut queue = QUEUE.lock();
        ARRIVAL.wait_while_for(&mut queue, |queue| queue.jobs.is_empty(), IDLE_TIME);
        let Some(job) = queue.jobs.pop_front() else { return queue.has_worker = false };
        drop(queue);
        job.run(&mut backend);
    }
}
