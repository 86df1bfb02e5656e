//! The Luwu compiler to machine code.
//!
//! It is speculative: it compiles a hot function or loop for what the interpreter has seen there, and guards each
//! assumption. The graph is built on the script's thread, where the heap can be read. Cranelift, which takes most of
//! the time, runs on another.

mod analysis;
mod build;
mod executable;
mod ir;
mod lower;
mod worker;

use std::sync::Arc;

use luwu_fflags::Flag;
use luwu_vm::tier::{Cause, Compiler, Event, Function, Request};
use luwu_vm::{Result, Vm};

use executable::Allowance;
use lower::Backend;
use worker::Job;

/// Whether machine code can be generated for this target.
pub const IS_SUPPORTED: bool =
    cfg!(all(any(target_arch = "x86_64", target_arch = "aarch64"), target_pointer_width = "64"));

/// Something that is given text, a line or a listing at a time.
pub type Listener = Box<dyn Fn(&str)>;

/// How the compiler works, and what it tells.
pub struct Options {
    /// The most bytes of machine code that the VM may have at once. Past that, code is interpreted.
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
    allowance: Arc<Allowance>,
    is_eager: bool,
}

/// Has `vm` compile the functions that it first calls from now on, when they get hot. On a target that is not
/// supported it does nothing.
pub fn install(vm: &Vm, options: Options) -> Result<()> {
    if !IS_SUPPORTED {
        return Ok(());
    }
    let (allowance, is_eager) = (Allowance::new(options.code_limit), vm.flags().is_on(Flag::DebugJitEager));
    vm.set_compiler(Box::new(Jit { options, allowance, is_eager }))
}

fn describe(function: Function<'_>, start: usize, is_loop: bool) -> String {
    format!("{}{}", if is_loop { "loop at " } else { "" }, function.describe(start))
}

impl Compiler for Jit {
    fn compile<'a>(&self, request: &'a Request<'a>) -> Result<(), &'static str> {
        let (graph, exits) = build::build(request)?;
        let name = || describe(request.function(), request.span().start, request.is_loop());
        self.options.dump.iter().for_each(|dump| dump(&format!("{}\n{graph}", name())));
        let (ticket, symbol) = (request.submit(exits), self.options.perf_map.then(name));
        let job = Job { graph, ticket, vm: request.vm_address(), allowance: self.allowance.clone(), symbol };
        if self.is_eager {
            job.run(&mut Backend::new())
        } else {
            job.start()
        }
        Ok(())
    }

    fn observe(&self, function: Function<'_>, start: usize, is_loop: bool, event: Event<'_>) {
        let Some(report) = &self.options.report else { return };
        let unit = describe(function, start, is_loop);
        report(&match event {
            Event::Installed => format!("compiled {unit}"),
            Event::Abandoned(reason) => format!("interpreting {unit}: {reason}"),
            Event::Discarded(function, pc, cause) => {
                let what = match cause {
                    Cause::Overflow => "a whole number outgrew its range",
                    Cause::Results => "a call gave another number of results",
                    Cause::Guard | Cause::End => "a new path, type or shape",
                };
                format!(
                    "recompiling {unit}: {what} at {} ({})",
                    function.describe(pc),
                    function.bytecode().code[pc].op.name()
                )
            }
        });
    }
}
