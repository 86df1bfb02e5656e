//! The Luwu compiler to machine code.
//!
//! It is speculative: it compiles a hot function or loop for what the interpreter has seen there, and guards each
//! assumption. It works on a thread of its own, from a copy of the code and its profile.

mod analysis;
mod build;
mod executable;
mod ir;
mod job;
mod lower;
mod worker;

use std::sync::Arc;

use luwu_fflags::Flag;
use luwu_vm::tier::{Cause, Compiler, Event, Location, Request, Ticket};
use luwu_vm::{Result, Vm};

use executable::Allowance;
use job::{Job, Settings};
use lower::Backend;

/// Whether machine code can be generated for this target.
pub const IS_SUPPORTED: bool =
    cfg!(all(any(target_arch = "x86_64", target_arch = "aarch64"), target_pointer_width = "64"));

/// Something that is given text, a line or a listing at a time.
pub type Listener = Box<dyn Fn(&str)>;

/// How the compiler works, and what it tells.
pub struct Options {
    /// The most bytes of machine code, with its tables, that the VM may have at once. Past that, code is interpreted.
    pub code_limit: usize,
    /// Hears what is compiled, and why it is compiled again or not at all.
    pub report: Option<Listener>,
    /// Is shown each unit's graph.
    pub dump: Option<Listener>,
    /// Whether units are listed in `/tmp/perf-PID.map`, for Linux's `perf`.
    pub perf_map: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options { code_limit: 16 << 20, report: None, dump: None, perf_map: false }
    }
}

struct Jit {
    options: Options,
    settings: Arc<Settings>,
    is_eager: bool,
}

/// Has `vm` compile the functions that it first calls from now on, when they get hot. On a target that is not
/// supported it does nothing.
pub fn install(vm: &Vm, options: Options) -> Result<()> {
    if !IS_SUPPORTED {
        return Ok(());
    }
    let settings = Arc::new(Settings {
        allowance: Allowance::new(options.code_limit),
        lists_graphs: options.dump.is_some(),
        has_perf_map: options.perf_map,
        fails_guards: vm.flags().is_on(Flag::DebugJitFailGuards),
    });
    vm.set_compiler(Box::new(Jit { options, settings, is_eager: vm.flags().is_on(Flag::DebugJitEager) }))
}

impl Compiler for Jit {
    fn compile(&self, request: Request, ticket: Ticket) {
        let job = Job { request, ticket, settings: self.settings.clone() };
        if self.is_eager { job.run(&mut Backend::new()) } else { worker::start(job) }
    }

    fn has_room(&self) -> bool {
        self.settings.allowance.has_room()
    }

    fn observe(&self, unit: Location<'_>, event: Event<'_>) {
        if let (Some(dump), Event::Installed(code)) = (&self.options.dump, event) {
            dump(&format!("{unit}\n{}", code.listing()));
        }
        let Some(report) = &self.options.report else { return };
        report(&match event {
            Event::Installed(_) => format!("compiled {unit}"),
            Event::Tried(place) => format!("failing a guard of {unit} at {place} ({})", place.op().name()),
            Event::Abandoned(reason) => format!("interpreting {unit}: {reason}"),
            Event::Discarded(place, cause) => {
                let what = match cause {
                    Cause::Overflow => "a whole number outgrew its range",
                    Cause::Results => "a call gave another number of results",
                    Cause::Link(_) => "a global or a library function was replaced",
                    Cause::Guard | Cause::Trial | Cause::End => "a new path, type or shape",
                };
                format!("recompiling {unit}: {what} at {place} ({})", place.op().name())
            }
        });
    }
}
