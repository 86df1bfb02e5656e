//! Keeping scripts that share a VM from changing what the others see.

use luwu_vm::{Metamethod, Result, Table, Type, Vm};

/// Freezes the running thread's globals, every table that is a global, and the metatables of strings and vectors.
pub fn sandbox(vm: &Vm) -> Result<()> {
    let globals = vm.globals();
    let libraries = globals.pairs(vm).filter_map(|(_, value)| value.as_table());
    let metatables = [Type::String, Type::Vector].into_iter().filter_map(|of| vm.type_metatable(of));
    libraries.chain(metatables).chain([globals]).for_each(|table| table.set_frozen(vm, true));
    Ok(())
}

/// Globals for one script: an empty, writable table that reads through to the running thread's globals.
pub fn sandboxed_environment(vm: &Vm) -> Result<&Table> {
    let metatable = vm.table_with_capacity(0, 1)?;
    metatable.set_field(vm, Metamethod::Index.name(), vm.globals())?;
    metatable.set_frozen(vm, true);
    let environment = vm.table()?;
    environment.set_metatable(vm, Some(metatable))?;
    Ok(environment)
}
