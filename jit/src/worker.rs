//! The one thread that compiles for the whole process. It ends when it has been idle for a while.

use std::collections::VecDeque;
use std::thread;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use crate::job::Job;
use crate::lower::Backend;

const IDLE_TIME: Duration = Duration::from_secs(2);

struct Queue {
    jobs: VecDeque<Job>,
    has_worker: bool,
}

static QUEUE: Mutex<Queue> = Mutex::new(Queue { jobs: VecDeque::new(), has_worker: false });
static ARRIVAL: Condvar = Condvar::new();

/// Has a job done in the background.
pub fn start(job: Job) {
    let mut queue = QUEUE.lock();
    if !queue.has_worker {
        if let Err(error) = thread::Builder::new().name("luwu-jit".into()).spawn(work) {
            return job.ticket.deliver(Err(error.to_string()));
        }
        queue.has_worker = true;
    }
    queue.jobs.push_back(job);
    drop(queue);
    ARRIVAL.notify_one();
}

/// Keeps this thread from taking a core away from a script when it wakes, and gives it a thirtieth of one that they
/// share. If the system refuses, it only competes on equal terms.
#[cfg(target_os = "linux")]
fn give_way() {
    // SAFETY: zeros are a valid parameter, and on Linux both calls apply to the calling thread alone.
    unsafe {
        libc::sched_setscheduler(0, libc::SCHED_BATCH, &std::mem::zeroed());
        libc::nice(15);
    }
    thread::yield_now();
}

fn work() {
    #[cfg(target_os = "linux")]
    give_way();
    let mut backend = Backend::new();
    loop {
        let mut queue = QUEUE.lock();
        ARRIVAL.wait_while_for(&mut queue, |queue| queue.jobs.is_empty(), IDLE_TIME);
        let Some(job) = queue.jobs.pop_front() else { return queue.has_worker = false };
        drop(queue);
        job.run(&mut backend);
    }
}
