//! The whole of compiling one unit, from its request to its machine code.

use std::fs::OpenOptions;
use std::io::Write;
use std::process;
use std::sync::atomic::AtomicU8;
use std::sync::{Arc, OnceLock};

use luwu_vm::tier::{Exit, MachineCode, Request, Ticket, helpers, layout};

use crate::build::{self, MAX_NODES};
use crate::executable::{Allowance, Executable};
use crate::lower::{Backend, Linkage};

/// What all of a VM's jobs share.
pub struct Settings {
    pub allowance: Arc<Allowance>,
    pub lists_graphs: bool,
    pub has_perf_map: bool,
    /// Whether each guard fails the first time that it is reached.
    pub fails_guards: bool,
}

pub struct Job {
    pub request: Request,
    pub ticket: Ticket,
    pub settings: Arc<Settings>,
}

struct Compiled {
    executable: Executable,
    exits: Box<[Exit]>,
    listing: String,
    /// If guards are made to fail, a byte for each that says whether it has.
    _trials: Vec<AtomicU8>,
}

// SAFETY: the code and its exits were generated from the request's graph, and the mapping lives as long as this does.
unsafe impl MachineCode for Compiled {
    fn address(&self) -> usize {
        self.executable.address()
    }

    fn exits(&self) -> &[Exit] {
        &self.exits
    }

    fn listing(&self) -> &str {
        &self.listing
    }
}

impl Job {
    fn compile(&self, backend: &mut Option<Backend>) -> Result<Compiled, String> {
        static STUB: OnceLock<Result<Executable, String>> = OnceLock::new();
        let (Job { request, ticket, settings }, backend) =
            (self, backend.as_mut().ok_or("this processor is not supported")?);
        let trials: Vec<AtomicU8> = (0..MAX_NODES * usize::from(settings.fails_guards)).map(|_| 0.into()).collect();
        let (graph, exits) = build::build(request, &trials)?;
        let stub = STUB.get_or_init(|| {
            Executable::new(backend.preserving_stub(layout::STATUS)?, 0, None).map_err(|error| error.to_string())
        });
        let linkage =
            Linkage { vm: request.vm, exit_values: ticket.exit_values, exit: helpers::exit(), unit: ticket.unit };
        let code = backend.compile(&graph, linkage, stub.as_ref()?.address() as u64)?;
        let tables = exits.iter().map(Exit::size).sum();
        let executable = Executable::new(code, tables, Some(&settings.allowance)).map_err(|error| error.to_string())?;
        if settings.has_perf_map {
            // This is the one place where perf looks. A profile without names is no reason not to run.
            let map = OpenOptions::new().append(true).create(true).open(format!("/tmp/perf-{}.map", process::id()));
            let line = format!("{:x} {:x} {}\n", executable.address(), code.len(), request.name);
            let _ = map.and_then(|mut map| map.write_all(line.as_bytes()));
        }
        let listing = if settings.lists_graphs { graph.to_string() } else { String::new() };
        Ok(Compiled { executable, exits: exits.into(), listing, _trials: trials })
    }

    /// Compiles it on this thread.
    pub fn run(self, backend: &mut Option<Backend>) {
        if self.ticket.is_wanted() {
            let outcome = self.compile(backend).map(|compiled| Box::new(compiled) as Box<dyn MachineCode>);
            self.ticket.deliver(outcome);
        }
    }
}
