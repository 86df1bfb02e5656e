//! `table.concat`.

use luwu_vm::{Arguments, Error, Result, Str, Table, Value, Vm};

use crate::string::push_text;

pub(super) fn concat<'a>(vm: &'a Vm, arguments: Arguments<'a>) -> Result<&'a Str> {
    // Luau checks the separator before the table.
    let separator = arguments.get::<Option<&[u8]>>(1)?.unwrap_or_default();
    let table: &Table = arguments.get(0)?;
    let (first, count) = super::span(vm, table, arguments.get(2)?, arguments.get(3)?);
    if let Some(joined) = table.try_join(vm, first, count, separator) {
        return joined;
    }
    let mut text = vm.builder();
    for offset in 0..count {
        vm.check_interrupt()?;
        if offset > 0 {
            push_text(&mut text, vm, separator)?;
        }
        let key = first.wrapping_add_unsigned(offset);
        let value = table.get_at(vm, key);
        if !text.push_value(vm, value)? {
            return Err(invalid_value(vm, value, key));
        }
    }
    text.finish(vm)
}

#[cold]
fn invalid_value(vm: &Vm, value: Value<'_>, key: isize) -> Error {
    vm.error(format!("invalid value ({}) at index {key} in table for 'concat'", vm.type_name(value)))
}
