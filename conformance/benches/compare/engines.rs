//! What is measured, and what is compared with what. The tables' columns follow from these lists.

use luwu_conformance::boundary::{self, Cases};
use luwu_conformance::loading::Stages;
use luwu_conformance::{Dialect, Launcher, Script, Worker, reference, subject};

/// An implementation, in one configuration.
pub struct Engine {
    pub name: &'static str,
    pub compile: fn(&Script) -> Launcher,
    /// Whether each run has a state of its own, so that its heap can be measured.
    pub is_fresh: bool,
    /// The engines with none come last.
    pub boundary: Option<fn() -> Cases>,
}

/// Criterion's own report is about the first.
pub const ENGINES: &[Engine] = &[
    Engine {
        name: "luwu",
        compile: subject::interpreter,
        is_fresh: true,
        boundary: Some(|| boundary::subject::cases(false)),
    },
    Engine {
        name: "Luau",
        compile: reference::interpreter,
        is_fresh: true,
        boundary: Some(|| boundary::reference::cases(false)),
    },
    Engine { name: "JIT", compile: subject::jit, is_fresh: true, boundary: Some(|| boundary::subject::cases(true)) },
    Engine {
        name: "native",
        compile: reference::native,
        is_fresh: true,
        boundary: Some(|| boundary::reference::cases(true)),
    },
    Engine { name: "warm JIT", compile: subject::warm_jit, is_fresh: false, boundary: None },
    Engine { name: "warm native", compile: reference::warm_native, is_fresh: false, boundary: None },
];

/// Two engines, by their places in [`ENGINES`].
pub struct Comparison {
    pub ours: usize,
    pub baseline: usize,
}

pub const COMPARISONS: &[Comparison] = &[
    Comparison { ours: 0, baseline: 1 },
    Comparison { ours: 2, baseline: 0 },
    Comparison { ours: 2, baseline: 3 },
    Comparison { ours: 4, baseline: 5 },
];

/// An interpreter, for the groups that time the runtime and not the code of a script.
pub struct Interpreter {
    pub dialect: Dialect,
    pub worker: fn(&Script) -> Result<Box<dyn Worker>, String>,
    pub loader: fn(&Script, Stages) -> Launcher,
}

/// Ours, and the baseline.
pub const INTERPRETERS: [Interpreter; 2] = [
    Interpreter { dialect: Dialect::Luwu, worker: subject::worker, loader: subject::loader },
    Interpreter { dialect: Dialect::Luau, worker: reference::worker, loader: reference::loader },
];
