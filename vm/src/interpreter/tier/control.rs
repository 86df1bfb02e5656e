//! What a host can ask of the tier, and ask about it, once there is a compiler.

use crate::{FrameInfo, Function, Vm};

impl Vm {
    /// Stops using machine code, which is kept, or starts again. Nothing starts again after a debugger has stopped it.
    pub fn set_compiling(&self, is_compiling: bool) {
        let tier = &self.tier;
        if is_compiling {
            tier.is_enabled.update(|is_enabled| is_enabled | tier.is_paused.take());
        } else if tier.is_enabled() {
            self.stop_compiling();
            tier.is_paused.set(true);
        }
    }
}

impl Function {
    /// Has the functions of its chunk that have not been called yet compiled sooner, as `--!native` does.
    pub fn hint_native(&self) {
        self.closure().inspect(|closure| closure.prototype.unit.is_hinted.set(true));
    }

    /// Whether it, or a loop in it, has machine code.
    pub fn has_machine_code(&self) -> bool {
        let profile = self.closure().and_then(|closure| closure.prototype.get().profile.get());
        profile.is_some_and(|profile| profile.spots.iter().any(|spot| spot.entry().is_some()))
    }
}

impl FrameInfo<'_> {
    /// Whether machine code is running it. That keeps its place in the probed code, so for the few instructions that
    /// are interpreted there while other machine code waits, this may also be true.
    pub fn is_in_machine_code(&self) -> bool {
        let profile = self.function.closure().and_then(|closure| closure.prototype.get().profile.get());
        self.thread.vm().tier.entries.get() > 0
            && profile.is_some_and(|profile| profile.code.contains(self.frame.ip.get()))
    }
}
