//! Indexing by a computed key, or by a constant whole number.

use super::machine::conclude;
use super::operands::{CONSTANT, Inline, number};
use super::{Control, Ip, dispatch, fields, produce, slow};
use crate::table::array_index;
use crate::thread::{Place, Register};
use crate::value::tag;
use crate::{Metamethod, Str, Table, Value, Vm};

#[repr(C)]
pub(super) struct Element<K> {
    /// The register to write, or to read the new value from.
    pub value: Register,
    pub object: Register,
    /// The key's register or, if it is a constant, its array index.
    pub key: Register,
    /// The new value.
    pub constant: K,
}

impl<K> Element<K> {
    #[inline(always)]
    fn key<'a, const KEY: u8>(&self, regs: Place) -> Value<'a> {
        if KEY == CONSTANT { (usize::from(self.key.0) + 1).into() } else { regs.at(self.key).get() }
    }

    #[inline(always)]
    fn index<const KEY: u8>(&self, regs: Place, accumulator: f64) -> Option<usize> {
        if KEY == CONSTANT {
            Some(self.key.0.into())
        } else {
            array_index(number::<KEY>(regs, self.key, (), accumulator)?)
        }
    }
}

pub(super) fn get_element<const KEY: u8>(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (op, next) = ip.read::<Element<()>>();
    if let Some(table) = regs.at(op.object).get().as_table()
        && let Some(index) = op.index::<KEY>(regs, accumulator)
        && let Some(value) = table.try_element(index)
        && (!value.is_nil() || table.metatable().is_none())
    {
        return produce(next, regs, vm, op.value, value);
    }
    crate::cold();
    get_by_name::<KEY>(ip, regs, vm, accumulator)
}

#[inline(never)]
fn get_by_name<const KEY: u8>(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (op, next) = ip.read::<Element<()>>();
    let (Some(table), Some(name)) = (regs.at(op.object).get().as_table(), op.key::<KEY>(regs).as_short_string()) else {
        return get_by_hash::<KEY>(ip, regs, vm, accumulator);
    };
    match table.guess_name(name) {
        Some(value) => produce(next, regs, vm, op.value, value),
        None => search_for_name::<KEY>(ip, regs, vm, accumulator),
    }
}

#[inline(never)]
fn search_for_name<const KEY: u8>(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (op, next) = ip.read::<Element<()>>();
    let (Some(table), Some(name)) = (regs.at(op.object).get().as_table(), op.key::<KEY>(regs).as_short_string()) else {
        return get_by_hash::<KEY>(ip, regs, vm, accumulator);
    };
    match table.find_name(vm, name).map(|slot| slot.get()).filter(|value| !value.is_nil()) {
        Some(value) => produce(next, regs, vm, op.value, value),
        None if table.is_free_of(Metamethod::Index) => produce(next, regs, vm, op.value, Value::NIL),
        None => match table.metatable().and_then(|metatable| vm.lookups.try_inherited(metatable, name)) {
            Some(value) => produce(next, regs, vm, op.value, value),
            None => get_anything::<KEY>(ip, regs, vm),
        },
    }
}

/// Whether a key is found by its two words as they are.
#[inline(always)]
fn is_plain(key: Value<'_>) -> bool {
    !matches!(key.tag(), tag::NIL | tag::VECTOR | tag::SHORT_STRING | tag::LONG_STRING)
        && !key.is_identical((-0.0).into())
}

/// `table[key]` for a key that is not an element with a value, if that is found by its words and is not inherited.
#[inline(always)]
pub(super) fn try_get_hashed<'a>(vm: &Vm, table: &Table, key: Value<'_>) -> Option<Value<'a>> {
    (is_plain(key) && !table.is_guarded()).then_some(())?;
    let entry = table.dictionary().and_then(|dictionary| dictionary.find_by_words(vm, key));
    Some(entry.map_or(Value::NIL, |entry| entry.value.get()))
        .filter(|value| !value.is_nil() || table.is_free_of(Metamethod::Index))
}

#[inline(never)]
fn get_by_hash<const KEY: u8>(ip: Ip, regs: Place, vm: &Vm, _: f64) -> Control {
    let (op, next) = ip.read::<Element<()>>();
    match regs.at(op.object).get().as_table().and_then(|table| try_get_hashed(vm, table, op.key::<KEY>(regs))) {
        Some(value) => produce(next, regs, vm, op.value, value),
        None => get_anything::<KEY>(ip, regs, vm),
    }
}

#[inline(always)]
fn get_anything<const KEY: u8>(ip: Ip, regs: Place, vm: &Vm) -> Control {
    slow(ip, regs, vm, |op: &Element<()>, regs, vm| {
        let (object, key) = (regs.at(op.object).get(), op.key::<KEY>(regs));
        let outcome = match key.as_short_string().filter(|name| name.header.has(Str::IN_CODE)) {
            Some(name) => fields::get(vm, object, name)?,
            None => vm.index(object, key)?,
        };
        conclude(vm, regs, op.value, outcome)
    })
}

pub(super) fn set_element<const KEY: u8, K: Inline>(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (op, next) = ip.read::<Element<K>>();
    if let Some(table) = regs.at(op.object).get().as_table()
        && let Some(index) = op.index::<KEY>(regs, accumulator)
        && !table.is_frozen()
        && table.is_free_of(Metamethod::NewIndex)
        && let value = op.constant.or_register(regs, op.value)
        && !value.is_nil()
        && !table.needs_barrier(vm, value)
        && table.try_put(index, value)
    {
        return dispatch(next, regs, vm, accumulator);
    }
    crate::cold();
    set_by_key::<KEY, K>(ip, regs, vm, accumulator)
}

/// Overwrites a key that is there, or does anything that stays within the array's length. Returns false otherwise.
#[inline(always)]
pub(super) fn try_set(vm: &Vm, table: &Table, key: Value<'_>, value: Value<'_>) -> bool {
    if let Some(name) = key.as_short_string() {
        return fields::try_table_set(vm, table, name, value);
    }
    let is_within = |&index: &usize| index <= table.array_length() && index < table.array_capacity();
    if let Some(index) = key.as_number().and_then(array_index).filter(is_within) {
        return !table.is_frozen() && table.is_free_of(Metamethod::NewIndex) && table.try_place(vm, index, value);
    }
    let dictionary = table.dictionary().filter(|_| is_plain(key) && !table.is_frozen() && !table.is_guarded());
    let entry = dictionary.and_then(|dictionary| dictionary.find_by_words(vm, key));
    entry.filter(|entry| !entry.value.get().is_nil()).inspect(|entry| table.store(vm, &entry.value, value)).is_some()
}

#[inline(never)]
fn set_by_key<const KEY: u8, K: Inline>(ip: Ip, regs: Place, vm: &Vm, _: f64) -> Control {
    let (op, next) = ip.read::<Element<K>>();
    let (key, value) = (op.key::<KEY>(regs), op.constant.or_register(regs, op.value));
    if regs.at(op.object).get().as_table().is_some_and(|table| try_set(vm, table, key, value)) {
        return dispatch(next, regs, vm, 0.0);
    }
    slow(ip, regs, vm, |op: &Element<K>, regs, vm| {
        fields::set(vm, regs.at(op.object).get(), op.key::<KEY>(regs), op.constant.or_register(regs, op.value), false)
    })
}
