//! Globals. A site caches the slot that it found for one epoch, unless its function may have several environments.

use std::cell::Cell;

use super::fields::Field;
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

/// Reads a global and then its field, which is a native function, as in `coroutine.yield`. The cache has the field's
/// slot, under the complement of the epoch so that `get_global` never takes it for its own.
pub(super) fn get_member(ip: Ip, regs: Place, vm: &Vm, _: f64) -> Control {
    let (global, field) = ip.read::<Global>();
    if !global.epoch.get() == vm.lookups.epoch.get()
        // SAFETY: the slot stays in place for the epoch.
        && let member = unsafe { (*global.slot.get()).get() }
        && member.as_native().is_some()
    {
        return produce(field.read::<Field>().1, regs, vm, global.value, member);
    }
    crate::cold();
    slow(ip, regs, vm, relink_member)
}

/// Fills that cache or gives it up, and reads only the global.
fn relink_member(global: &Global, regs: Place, vm: &Vm) -> Result<Action> {
    let field = vm.frame().ip.get().read::<Field>().0;
    let find = || {
        let is_plain =
            [field.object, field.value] == [global.value; 2] && global.name.is_short() && field.name.is_short();
        let library = vm.find_watching(sole_environment(vm).filter(|_| is_plain)?, &global.name)?;
        let table = library.slot.get().as_table()?;
        let member = table.find_name(vm, &field.name).filter(|member| member.get().as_native().is_some())?;
        Some((member, table.warm(vm) && library.is_stable))
    };
    match find() {
        Some((member, true)) => {
            global.fill(vm, member);
            global.epoch.update(|epoch| !epoch);
        }
        Some(_) => {}
        None => super::traps::specialise(vm, current::<Global>(vm), get_global),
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
