//! Where the time comes from: the system, or the host.

use std::cell::Cell;
use std::sync::LazyLock;
use std::time::{Duration, Instant, SystemTime};

use luwu_vm::Vm;

/// Rust's clocks panic where there is no operating system.
const HAS_SYSTEM_CLOCK: bool = !cfg!(all(target_family = "wasm", target_os = "unknown"));

#[derive(Default)]
struct HostClock(Cell<Option<fn() -> Duration>>);

/// Makes the `os` library ask `clock` for the time since the start of 1970, instead of the system.
///
/// `wasm32-unknown-unknown` has no system to ask, so there the time stays at zero until a host calls this.
pub fn set_clock(vm: &Vm, clock: fn() -> Duration) {
    vm.extension::<HostClock>().0.set(Some(clock));
}

fn read(vm: &Vm, system: impl FnOnce() -> Duration) -> Duration {
    match vm.extension::<HostClock>().0.get() {
        Some(clock) => clock(),
        None if HAS_SYSTEM_CLOCK => system(),
        None => Duration::ZERO,
    }
}

/// The time since some fixed moment, for measuring intervals.
pub(super) fn steady(vm: &Vm) -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    read(vm, || START.elapsed())
}

/// The whole seconds since the start of 1970.
pub(super) fn unix_time(vm: &Vm) -> i64 {
    read(vm, || SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()).as_secs() as i64
}
