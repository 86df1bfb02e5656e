//! The ways in which luwu runs every script. None of them may change what it prints.

use luwu::Flag;

use crate::Script;
use crate::subject::{Route, Setup};

/// One way to run a script.
pub struct Mode {
    /// The last part of the test's name.
    pub name: &'static str,
    optimization_level: u8,
    /// Turned on besides the script's own.
    flags: &'static [Flag],
    route: Route,
}

/// All of them.
pub const MODES: &[Mode] = &[
    Mode { name: "O0", optimization_level: 0, flags: &[], route: Route::Source },
    Mode { name: "O1", optimization_level: 1, flags: &[], route: Route::Source },
    Mode { name: "O2", optimization_level: 2, flags: &[], route: Route::Source },
    Mode { name: "gc_stress", optimization_level: 1, flags: &[Flag::DebugGcStress], route: Route::Source },
    Mode { name: "bytecode", optimization_level: 2, flags: &[], route: Route::StoredBytecode },
    Mode { name: "jit", optimization_level: 2, flags: &[Flag::DebugJitEager], route: Route::Source },
    Mode {
        name: "jit_gc_stress",
        optimization_level: 1,
        flags: &[Flag::DebugJitEager, Flag::DebugGcStress],
        route: Route::Source,
    },
    Mode {
        name: "jit_failing_guards",
        optimization_level: 2,
        flags: &[Flag::DebugJitEager, Flag::DebugJitFailGuards],
        route: Route::Source,
    },
];

impl Mode {
    /// Whether the script would finish in reasonable time.
    pub fn suits(&self, script: &Script) -> bool {
        !(script.heavy && self.flags.contains(&Flag::DebugGcStress))
    }

    /// How to run the script in this mode.
    pub fn setup(&self, script: &Script) -> Setup {
        let flags = self.flags.iter().fold(script.flags, |flags, &flag| flags.with(flag, true));
        // Stored bytecode also stands for the default, where only what is hot gets compiled.
        let has_jit = flags.is_on(Flag::DebugJitEager) || matches!(self.route, Route::StoredBytecode);
        Setup { flags, has_jit, optimization_level: self.optimization_level, route: self.route }
    }
}
