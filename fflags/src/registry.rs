//! The process-wide defaults, which start as [`Flags::embedded`].
//!
//! Nothing consults the registry while it runs: a change reaches only the snapshots taken after it. Each change is
//! made under one lock, so no snapshot holds half of a preset.

use once_cell::sync::Lazy;
use parking_lot::RwLock;

use crate::{Flag, Flags, Preset};

static DEFAULTS: Lazy<RwLock<Flags>> = Lazy::new(|| RwLock::new(Flags::embedded()));

pub(crate) fn snapshot() -> Flags {
    *DEFAULTS.read()
}

/// Turns `flag` on or off by default.
pub fn set(flag: Flag, on: bool) {
    DEFAULTS.write().set(flag, on);
}

/// Turns the flags of `preset` on by default, and leaves the others as they are.
pub fn enable_preset(preset: Preset) {
    let mut defaults = DEFAULTS.write();
    *defaults = defaults.with_preset(preset);
}

/// Replaces every default, and returns the old ones.
pub fn replace(flags: Flags) -> Flags {
    std::mem::replace(&mut DEFAULTS.write(), flags)
}
