//! The `string` library, and the metatable through which strings have it as methods.

mod find;
mod format;
mod pack;
mod pattern;
mod search;
mod slices;
mod substitute;

use luwu_vm::{
    Builder, Builtin, Error, MAX_RESULTS, Metamethod, Result, Table, Type, Vm, error, fast, leaf, until_nul,
};

use crate::library::{Library, functions};

pub(crate) static LIBRARY: Library = Library {
    name: "string",
    functions: functions![
        fast!("string.byte", slices::codes) => "(text: string, first: number?, last: number?) -> ...number",
        fast!("string.char", slices::from_codes, (_, _)) => "(...number) -> string",
        leaf!("string.find", find::find)
            => "(text: string, pattern: string, start: number?, plain: boolean?) -> (number?, number?, ...string)",
        leaf!("string.format", format::format).or_framed(format::format_with_scripts)
            => "(template: string, ...any) -> string",
        leaf!("string.gmatch", find::each_match) => "(text: string, pattern: string) -> () -> ...string",
        Builtin::framed("string.gsub", |call| call.restarting(substitute::substitute))
            => "(text: string, pattern: string, replacement: any, limit: number?) -> (string, number)",
        fast!("string.len", slices::length) => "(text: string) -> number",
        leaf!("string.lower", slices::lower) => "(text: string) -> string",
        leaf!("string.match", find::first_match) => "(text: string, pattern: string, start: number?) -> ...string?",
        leaf!("string.pack", pack::pack) => "(format: string, ...any) -> string" changed_by LuaStringPack,
        leaf!("string.packsize", pack::packed_size) => "(format: string) -> number" changed_by LuaStringPack,
        leaf!("string.rep", slices::repeat) => "(text: string, count: number) -> string",
        leaf!("string.reverse", slices::reverse) => "(text: string) -> string",
        leaf!("string.split", slices::split) => "(text: string, separator: string?) -> { string }",
        fast!("string.sub", slices::substring) => "(text: string, first: number, last: number?) -> string",
        leaf!("string.unpack", pack::unpack)
            => "(format: string, data: string, start: number?) -> ...any" changed_by LuaStringPack,
        leaf!("string.upper", slices::upper) => "(text: string) -> string",
    ],
    finish: open_metatable,
    ..Library::EMPTY
};

fn open_metatable(vm: &Vm, library: &Table) -> Result<()> {
    let metatable = vm.table_with_capacity(0, 1)?;
    metatable.set_field(vm, Metamethod::Index.name(), library)?;
    vm.set_type_metatable(Type::String, Some(metatable));
    Ok(())
}

/// A position from 1, given one that counts from the end if it is negative. Any before the start is 0.
#[inline(always)]
pub(crate) fn resolve(position: i32, length: usize) -> usize {
    if position >= 0 { position as usize } else { (length + 1).saturating_sub(position.unsigned_abs() as usize) }
}

/// Fails unless there is room for a result for each byte of a slice, beside the string and the slice's two ends.
#[inline(always)]
pub(crate) fn check_slice_length(length: usize) -> Result<()> {
    if length > MAX_RESULTS - 3 { Err(error!("stack overflow (string slice too long)")) } else { Ok(()) }
}

/// Appends text that is often no more than a separator, for which a call to `memcpy` would be most of the cost.
#[inline(always)]
pub(crate) fn push_text(output: &mut Builder, vm: &Vm, text: &[u8]) -> Result<()> {
    match *text {
        [] => Ok(()),
        [byte] => output.push_byte(vm, byte),
        [a, b] => output.push(vm, &[a, b]),
        _ => output.push(vm, text),
    }
}

/// An error that quotes a byte. Luau's messages are C strings, so a zero byte ends it.
#[cold]
fn message_quoting(vm: &Vm, before: &str, byte: u8, after: &str) -> Error {
    vm.error(until_nul(&[before.as_bytes(), &[byte], after.as_bytes()].concat()))
}
