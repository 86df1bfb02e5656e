//! Globals. A site caches the slot that it found for one epoch, unless its function may have several environments.

use std::cell::Cell;

use super::machine::{Action, conclude};
use super::{Control, Ip, closure, current, dispatch, fields, produce, slow, store};
use crate::heap::Gc;
use crate::thread::{Place, Register};
use crate::value::Slot;
use crate::{Result, Str, Table, Vm};

#[repr(C)]
pub(super) struct Global {
    pub value: Register,
    pub name: Gc<Str>,
    pub epoch: Cell<u64>,
    pub slot: Cell<*const Slot>,
}

impl Global {
    #[inline(always)]
    fn cached<'a>(&self, vm: &Vm) -> Option<&'a Slot> {
        // SAFETY: the slot stays in place for the epoch.
        (self.epoch.get() == vm.lookups.epoch.get()).then(|| unsafe { &*self.slot.get() })
    }

    fn fill(&self, vm: &Vm, slot: &Slot) {
        self.epoch.set(vm.lookups.epoch.get());
        self.slot.set(slot);
    }
}

/// The running function's environment, if every closure of its code has that one.
pub(super) fn sole_environment<'a>(vm: &Vm) -> Option<&'a Table> {
    (!closure(vm).prototype.unit.has_mixed_environments()).then(|| closure(vm).environment())
}

pub(super) fn get_global(ip: Ip, regs: Place, vm: &Vm, _: f64) -> Control {
    let (global, next) = ip.read::<Global>();
    match global.cached(vm).map(|slot| (slot, slot.get())) {
        Some((slot, value)) if !value.is_nil() || std::ptr::eq(slot, &vm.lookups.absent) => {
            produce(next, regs, vm, global.value, value)
        }
        _ => {
            crate::cold();
            slow(ip, regs, vm, relink_get)
        }
    }
}

fn relink_get(global: &Global, regs: Place, vm: &Vm) -> Result<Action> {
    match sole_environment(vm) {
        _ if !global.name.is_short() => {}
        Some(environment) => {
            if let Some(found) = vm.find_watching(environment, &global.name) {
                if found.is_stable {
                    global.fill(vm, found.slot);
                }
                return Ok(store(regs, vm, global.value, found.slot.get()));
            }
        }
        None => super::traps::specialise(vm, current::<Global>(vm), get_any_global),
    }
    get_in_full(global, regs, vm)
}

fn get_in_full(global: &Global, regs: Place, vm: &Vm) -> Result<Action> {
    conclude(vm, regs, global.value, fields::get(vm, closure(vm).environment().into(), global.name.get())?)
}

fn get_any_global(ip: Ip, regs: Place, vm: &Vm, _: f64) -> Control {
    let (global, next) = ip.read::<Global>();
    match fields::try_table_get(vm, closure(vm).environment(), &global.name) {
        Some(value) => produce(next, regs, vm, global.value, value),
        None => slow(ip, regs, vm, get_in_full),
    }
}

pub(super) fn set_global(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (global, next) = ip.read::<Global>();
    let value = regs.at(global.value).get();
    if let Some(slot) = global.cached(vm)
        && !slot.get().is_nil()
        && !Table::is_cached_by_value(slot.get())
        && (value.as_object().is_none() || !closure(vm).environment().needs_barrier(vm, value))
    {
        slot.set(value);
        return dispatch(next, regs, vm, accumulator);
    }
    slow(ip, regs, vm, |global: &Global, regs, vm| {
        let is_cacheable = global.name.is_short() && global.name.metamethod.get() == 0;
        if let Some(environment) =
            sole_environment(vm).filter(|table| is_cacheable && !table.is_frozen() && table.warm(vm))
            && let Some(slot) = environment.find_name(vm, &global.name)
        {
            global.fill(vm, slot);
        }
        fields::set(vm, closure(vm).environment().into(), global.name.into(), regs.at(global.value).get(), true)
    })
}
