//! Fields and methods, by a name that the instruction spells out.
//!
//! A site caches one shape. After a few misses it gives up, and its handler is replaced by one that looks the name up
//! in any shape or dictionary, and in the VM's cache of inherited names.

use std::cell::Cell;
use std::ptr;

use super::chain::Then;
use super::machine::{Action, call_metamethod, conclude};
use super::operands::Inline;
use super::traps::specialise;
use super::userdata;
use super::{Control, Handler, Ip, current, dispatch, produce, slow};
use crate::heap::{Gc, SCANNED};
use crate::operations::Outcome;
use crate::table::{Found, Shape};
use crate::thread::{Place, Register, Want, Wanted};
use crate::value::Slot;
use crate::{Metamethod, Result, Str, Table, Value, Vm};

/// How many times a site's cache is filled before it gives up.
const MAX_FILLS: u16 = 6;

/// A shape in an instruction, which its function keeps alive.
pub(super) type CachedShape = Cell<Option<Gc<Shape>>>;

#[repr(C)]
pub(super) struct Field {
    /// The register to write, or to read the new value from.
    pub value: Register,
    pub object: Register,
    /// The field's offset in bytes, or the vector component's index.
    pub offset: Cell<u16>,
    pub fills: Cell<u16>,
    pub shape: CachedShape,
    pub name: Gc<Str>,
}

#[repr(C)]
pub(super) struct SetField<K> {
    pub field: Field,
    /// The shape after the field is added.
    pub extended: CachedShape,
    pub constant: K,
}

#[repr(C)]
pub(super) struct Method {
    pub target: Register,
    pub object: Register,
    pub fills: Cell<u16>,
    pub name: Gc<Str>,
    /// For this epoch, a table of this shape with this metatable inherits the method from this slot.
    pub epoch: Cell<u64>,
    pub shape: Cell<*const Shape>,
    pub metatable: Cell<Option<Gc<Table>>>,
    pub slot: Cell<*const Slot>,
}

impl Field {
    /// Counts a miss, and says whether the cache is still worth filling.
    fn may_fill(&self) -> bool {
        self.fills.update(|fills| fills.saturating_add(1));
        self.fills.get() <= MAX_FILLS
    }

    pub fn fill(&self, vm: &Vm, shape: Gc<Shape>, position: usize) {
        vm.gc.mark(&shape.header);
        self.shape.set(Some(shape));
        self.offset.set((position * size_of::<Slot>()) as u16);
    }

    /// The object, if it is a table of the cached shape.
    #[inline(always)]
    fn table<'a>(&self, regs: Place) -> Option<&'a Table> {
        let cached = self.shape.get().map_or(0, Gc::address);
        regs.at(self.object).get().as_table().filter(|table| table.shape.get().address() == cached)
    }

    /// The table and the field's slot, if the object has the cached shape.
    #[inline(always)]
    fn cached<'a>(&self, regs: Place) -> Option<(&'a Table, &'a Slot)> {
        let table = self.table(regs)?;
        // SAFETY: the shape has the field, or has just the fields before it and the caller checks for room.
        Some((table, unsafe { table.field_at(self.offset.get().into()) }))
    }
}

/// `table[name]` for a short string, if that needs no more than the table's own keys and the cache of inherited ones.
#[inline(always)]
pub(super) fn try_table_get<'a>(vm: &Vm, table: &Table, name: &Str) -> Option<Value<'a>> {
    match (table.find_name(vm, name).map(Slot::get), table.metatable()) {
        (Some(value), _) if !value.is_nil() => Some(value),
        (_, Some(metatable)) => vm.lookups.try_inherited(metatable, name),
        _ => Some(Value::NIL),
    }
}

/// `object[name]` in full, which also warms the cache of inherited names.
#[inline(always)]
pub(super) fn get<'a>(vm: &'a Vm, object: Value<'a>, name: &'a Str) -> Result<Outcome<'a>> {
    let inherits = name.is_short() && object.as_table().is_none_or(|table| table.get_name(vm, name).is_nil());
    if let Some(metatable) = vm.metatable(object).filter(|_| inherits)
        && let Some(index) = metatable.metamethod(vm, Metamethod::Index).or(object.as_table().map(|_| Value::NIL))
    {
        if index.as_function().is_some() {
            return Ok(Outcome::Call([index, object, name.into()]));
        }
        if let Some(found) = vm.find_inherited(metatable, name) {
            return Ok(Outcome::Value(found.slot.get()));
        }
    }
    vm.index(object, name.into())
}

pub(super) fn get_field(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (field, next) = ip.read::<Field>();
    let Some((table, slot)) = field.cached(regs) else {
        crate::cold();
        return slow(ip, regs, vm, relink_get);
    };
    let value = slot.get();
    if value.is_nil() && table.metatable().is_some() {
        crate::cold();
        return get_any_field(ip, regs, vm, accumulator);
    }
    produce(next, regs, vm, field.value, value)
}

pub(super) fn component(name: &Str) -> Option<usize> {
    match name.bytes() {
        [letter] => b"xyz".iter().position(|axis| *axis == letter.to_ascii_lowercase()),
        _ => None,
    }
}

fn relink_get(field: &Field, regs: Place, vm: &Vm) -> Result<Action> {
    let (object, ip) = (regs.at(field.object).get(), current::<Field>(vm));
    let shape = object.as_table().map(|table| table.shape.get()).filter(|_| field.name.is_short());
    match (field.may_fill(), shape.and_then(|shape| Some((shape, shape.find(&field.name)?)))) {
        (true, Some((shape, position))) => field.fill(vm, shape, position),
        (false, _) if field.name.is_short() => specialise(vm, ip, get_any_field),
        _ => {}
    }
    get_in_full(field, regs, vm)
}

pub(super) fn get_in_full(field: &Field, regs: Place, vm: &Vm) -> Result<Action> {
    let object = regs.at(field.object).get();
    if let Some(action) = object.as_userdata().and_then(|object| userdata::link_field(field, object, regs, vm)) {
        return Ok(action);
    }
    if let (Some(vector), Some(index)) = (object.as_vector(), component(&field.name)) {
        field.shape.set(None);
        field.offset.set(index as u16);
        specialise(vm, current::<Field>(vm), [get_component::<0>, get_component::<1>, get_component::<2>][index]);
        return conclude(vm, regs, field.value, Outcome::Value(f64::from(vector[index]).into()));
    }
    conclude(vm, regs, field.value, get(vm, object, field.name.get())?)
}

fn get_component<const INDEX: usize>(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (field, next) = ip.read::<Field>();
    match regs.at(field.object).get().as_vector() {
        Some(vector) => produce(next, regs, vm, field.value, f64::from(vector[INDEX]).into()),
        None => get_any_field(ip, regs, vm, accumulator),
    }
}

/// Tries the first place where the name could be, which takes few enough registers to need no prologue.
#[inline(never)]
pub(super) fn get_any_field(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (field, next) = ip.read::<Field>();
    match regs.at(field.object).get().as_table().and_then(|table| table.guess_name(&field.name)) {
        Some(value) => produce(next, regs, vm, field.value, value),
        None => search_for_field(ip, regs, vm, accumulator),
    }
}

#[inline(never)]
fn search_for_field(ip: Ip, regs: Place, vm: &Vm, _: f64) -> Control {
    let (field, next) = ip.read::<Field>();
    match regs.at(field.object).get().as_table().and_then(|table| try_table_get(vm, table, &field.name)) {
        Some(value) => produce(next, regs, vm, field.value, value),
        None => slow(ip, regs, vm, get_in_full),
    }
}

/// Stores to a field that the cached shape has.
pub(super) fn set_field<K: Inline>(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (set, next) = ip.read::<SetField<K>>();
    let Some((table, slot)) = set.field.cached(regs) else {
        crate::cold();
        return slow(ip, regs, vm, relink_set::<K>);
    };
    let value = set.constant.or_register(regs, set.field.value);
    if table.header.has(Table::FROZEN | Table::WATCHED)
        || (slot.get().is_nil() && !table.is_free_of(Metamethod::NewIndex))
        || table.needs_barrier(vm, value)
    {
        crate::cold();
        return set_any_field::<K>(ip, regs, vm, accumulator);
    }
    slot.set(value);
    dispatch(next, regs, vm, accumulator)
}

/// Adds a field to a table of the cached shape.
fn add_field<K: Inline>(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (set, next) = ip.read::<SetField<K>>();
    let (Some(table), Some(extended)) = (set.field.table(regs), set.extended.get()) else {
        crate::cold();
        return slow(ip, regs, vm, relink_set::<K>);
    };
    let (value, offset) = (set.constant.or_register(regs, set.field.value), usize::from(set.field.offset.get()));
    if table.header.has(Table::FROZEN | Table::WATCHED | SCANNED)
        || offset / size_of::<Slot>() >= table.field_capacity.get().into()
        || !table.is_free_of(Metamethod::NewIndex)
    {
        crate::cold();
        return slow(ip, regs, vm, set_in_full::<K>);
    }
    if !value.is_nil() {
        // SAFETY: there is room for the field, and it is written before the shape names it.
        unsafe { table.field_at(offset) }.set(value);
        table.shape.set(extended);
    }
    dispatch(next, regs, vm, accumulator)
}

/// Overwrites the short string `name` in `table`, if that takes no more than a store and a barrier.
#[inline(always)]
pub(super) fn try_table_set(vm: &Vm, table: &Table, name: &Str, value: Value<'_>) -> bool {
    let Some(slot) = table.find_name(vm, name).filter(|_| !table.is_frozen()) else { return false };
    let is_plain =
        if slot.get().is_nil() { table.dictionary().is_none() && table.is_free_of(Metamethod::NewIndex) } else { true };
    if !is_plain
        || table.header.has(Table::WATCHED) && (name.metamethod.get() != 0 || Table::is_cached_by_value(slot.get()))
    {
        return false;
    }
    table.store(vm, slot, value);
    true
}

#[inline(never)]
pub(super) fn set_any_field<K: Inline>(ip: Ip, regs: Place, vm: &Vm, _: f64) -> Control {
    let (set, next) = ip.read::<SetField<K>>();
    let value = set.constant.or_register(regs, set.field.value);
    match regs.at(set.field.object).get().as_table() {
        Some(table) if try_table_set(vm, table, &set.field.name, value) => dispatch(next, regs, vm, 0.0),
        _ => slow(ip, regs, vm, set_in_full::<K>),
    }
}

/// `object[key] = value` in full.
#[inline(always)]
pub(super) fn set(
    vm: &Vm,
    object: Value<'_>,
    key: Value<'_>,
    value: Value<'_>,
    is_spelled_out: bool,
) -> Result<Action> {
    match vm.retrying(|| vm.assign(object, key, value, is_spelled_out))? {
        Some([handler, object]) => call_metamethod(vm, [handler, object, key, value], Wanted::new(Want::Discard, 0)),
        None => Ok(Action::CONTINUE),
    }
}

#[inline(never)]
fn set_in_full<K: Inline>(op: &SetField<K>, regs: Place, vm: &Vm) -> Result<Action> {
    let object = regs.at(op.field.object).get();
    object.as_userdata().inspect(|object| userdata::link_assignment(op, object, vm));
    set(vm, object, op.field.name.into(), op.constant.or_register(regs, op.field.value), true)
}

fn relink_set<K: Inline>(op: &SetField<K>, regs: Place, vm: &Vm) -> Result<Action> {
    let (field, ip) = (&op.field, current::<SetField<K>>(vm));
    let table = regs.at(field.object).get().as_table().map(|table| (table, table.shape.get()));
    let action = set_in_full(op, regs, vm)?;
    if !field.name.is_short() {
        return Ok(action);
    }
    let found =
        table.and_then(|(table, before)| Some((before, table.shape.get(), table.shape.get().find(&field.name)?)));
    match (field.may_fill(), found) {
        (true, Some((before, after, position))) => {
            field.fill(vm, before, position);
            vm.gc.mark(&after.header);
            op.extended.set(Some(after));
            specialise(vm, ip, if before == after { set_field::<K> as Handler } else { add_field::<K> });
        }
        (false, _) => specialise(vm, ip, set_any_field::<K>),
        _ => {}
    }
    Ok(action)
}

#[inline(always)]
pub(super) fn found_method<T: Then>(
    op: &Method,
    next: Ip,
    regs: Place,
    vm: &Vm,
    object: Value<'_>,
    method: Value<'_>,
) -> Control {
    regs.at(op.target).add(1).set(object);
    regs.at(op.target).set(method);
    T::go(next, regs, vm, 0.0)
}

#[inline(always)]
pub(super) fn method<T: Then>(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (op, next) = ip.read::<Method>();
    let object = regs.at(op.object).get();
    if let Some(table) = object.as_table()
        && ptr::eq(table.shape.get().get(), op.shape.get())
        && table.metatable.get().map_or(0, Gc::address) == op.metatable.get().map_or(0, Gc::address)
        && op.epoch.get() == vm.lookups.epoch.get()
    {
        // SAFETY: the slot stays in place for the epoch.
        let method = unsafe { (*op.slot.get()).get() };
        if method.as_closure().is_some() {
            return found_method::<T>(op, next, regs, vm, object, method);
        }
    }
    crate::cold();
    if object.as_userdata().is_some() {
        return userdata::method::<T>(ip, regs, vm, accumulator);
    }
    any_method::<T>(ip, regs, vm, accumulator)
}

#[inline(never)]
pub(super) fn any_method<T: Then>(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (op, next) = ip.read::<Method>();
    let object = regs.at(op.object).get();
    let method = match object.as_table() {
        Some(_) if op.may_fill() => None,
        Some(table) => try_table_get(vm, table, &op.name),
        None => vm.metatable(object).and_then(|metatable| match metatable.metamethod(vm, Metamethod::Namecall) {
            Some(handler) => {
                vm.thread().namecall.set(Some(op.name));
                Some(handler)
            }
            None => vm.lookups.try_inherited(metatable, &op.name),
        }),
    };
    match method {
        Some(method) if !method.is_nil() => found_method::<T>(op, next, regs, vm, object, method),
        _ => method_in_full(ip, regs, vm, accumulator),
    }
}

#[inline(always)]
pub(super) fn method_in_full(ip: Ip, regs: Place, vm: &Vm, _: f64) -> Control {
    slow(ip, regs, vm, |op: &Method, regs, vm| {
        let object = regs.at(op.object).get();
        regs.at(op.target).add(1).set(object);
        match object.as_table() {
            Some(table) if op.may_fill() && op.name.is_short() => op.fill(vm, table),
            Some(_) => {}
            None => {
                if let Some(method) = object.as_userdata().and_then(|object| userdata::link_method(op, object, vm)) {
                    return finish_method(vm, regs, method);
                }
                if let Some(handler) = vm.metamethod(object, Metamethod::Namecall) {
                    vm.thread().namecall.set(Some(op.name));
                    return finish_method(vm, regs, handler);
                }
            }
        }
        match get(vm, object, op.name.get())? {
            Outcome::Value(method) => finish_method(vm, regs, method),
            Outcome::Call(values) => call_metamethod(vm, values, Wanted::new(Want::Method, 0)),
        }
    })
}

impl Method {
    #[inline(always)]
    pub fn may_fill(&self) -> bool {
        self.fills.get() <= MAX_FILLS
    }

    /// Caches the method that `table` inherits.
    fn fill(&self, vm: &Vm, table: &Table) {
        let is_inherited = table.dictionary().is_none() && table.find_name(vm, &self.name).is_none();
        let found =
            table.metatable().filter(|_| is_inherited).and_then(|metatable| vm.find_inherited(metatable, &self.name));
        let is_usable = found.is_some_and(|found| found.slot.get().as_closure().is_some());
        self.remember(vm, table.shape.get().get(), table.metatable(), found, is_usable);
    }

    /// Caches what was `found`. Only a cache that was right for this epoch, or an object that cannot be cached, counts
    /// against the site: a class that is not watched yet soon will be.
    pub fn remember(
        &self,
        vm: &Vm,
        shape: *const Shape,
        metatable: Option<&Table>,
        found: Option<Found<'_>>,
        is_usable: bool,
    ) {
        let metatable = metatable.map(Gc::from);
        let is_new_class = self.metatable.replace(metatable) != metatable;
        if !is_usable || is_new_class || self.epoch.get() == vm.lookups.epoch.get() {
            self.fills.update(|fills| fills + 1);
        }
        self.epoch.set(0);
        if let Some(found) = found.filter(|found| found.is_stable) {
            self.epoch.set(vm.lookups.epoch.get());
            self.shape.set(shape);
            self.slot.set(found.slot);
        }
    }
}

/// Finishes a `Method` instruction whose object is already in place.
pub(super) fn finish_method(vm: &Vm, regs: Place, method: Value<'_>) -> Result<Action> {
    let op = current::<Method>(vm).read::<Method>().0;
    if method.is_nil() {
        return Err(vm.missing_method(regs.at(op.target).add(1).get(), &op.name));
    }
    regs.at(op.target).set(method);
    Ok(Action::CONTINUE)
}
