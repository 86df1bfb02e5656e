//! The members of userdata: direct fields, which the host reads with no frame, those that its metamethods serve, and
//! methods.
//!
//! A field's site caches where the metamethod is in a metatable of one shape, and a method's caches the slot that one
//! metatable leads to.

use std::ptr;

use super::chain::Then;
use super::fields::{self, Field, Method, SetField};
use super::machine::Action;
use super::operands::Inline;
use super::traps::specialise;
use super::{Control, Ip, current, dispatch, framed, slow, store};
use crate::function::Native;
use crate::heap::Gc;
use crate::table::{Found, Shape};
use crate::thread::{Place, Want, Wanted};
use crate::userdata::DirectField;
use crate::value::Slot;
use crate::{Metamethod, Str, Table, Userdata, Value, Vm};

/// What a method's cache has for a shape when it is for a userdata. No table has either.
const INHERITED: *const Shape = ptr::null();
const NAMECALL: *const Shape = ptr::dangling();

/// Reads the field to `target`.
#[inline(always)]
pub(super) fn read(direct: DirectField, object: &Userdata, target: &Slot) {
    let data = object.as_ptr();
    target.set(Value::NIL);
    // SAFETY: callers have compared the tag, which is all that the getter needs, and a slot is laid out as a value.
    unsafe { (direct.getter)(data, std::ptr::from_ref(target).cast_mut().cast()) };
}

/// Finishes the running instruction, and caches how, if the field that it wants of `object` is direct.
#[inline]
pub(super) fn link_field(field: &Field, object: &Userdata, regs: Place, vm: &Vm) -> Option<Action> {
    if !field.name.header.has(Str::DIRECT_FIELD) && link_accessor(field, object, vm, Metamethod::Index) {
        specialise(vm, current::<Field>(vm), get_by_function::<true>);
    }
    let position = vm.tags.find_direct_field(object.tag(), &field.name)?;
    if let Ok(position) = position.try_into() {
        field.shape.set(None);
        field.offset.set(position);
        specialise(vm, current::<Field>(vm), get_direct_field);
    }
    read(vm.tags.direct_field(position)?, object, regs.at(field.value).slot());
    Some(store(regs, vm, field.value, regs.at(field.value).get()))
}

fn get_direct_field(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (field, next) = ip.read::<Field>();
    let Some(object) = regs.at(field.object).get().as_userdata() else {
        return if field.name.is_short() {
            fields::get_any_field(ip, regs, vm, accumulator)
        } else {
            slow(ip, regs, vm, fields::get_in_full)
        };
    };
    let Some(direct) = vm.tags.direct_field(field.offset.get().into()).filter(|direct| direct.tag == object.tag())
    else {
        return slow(ip, regs, vm, fields::get_in_full);
    };
    read(direct, object, regs.at(field.value).slot());
    dispatch(next, regs, vm, f64::from_bits(regs.at(field.value).get().payload))
}

#[inline(always)]
fn as_framed(value: Value<'_>) -> Option<&Native> {
    value.as_native().filter(|native| !native.builtin.is_leaf())
}

/// Says whether the `metamethod` of `object` is a framed function, and if so fills the site's cache for `accessor`.
fn link_accessor(field: &Field, object: &Userdata, vm: &Vm, metamethod: Metamethod) -> bool {
    let is_framed = |metatable: &&Table| metatable.metamethod(vm, metamethod).and_then(as_framed).is_some();
    let Some(metatable) = object.metatable().filter(is_framed).filter(|_| field.name.is_short()) else { return false };
    match metatable.shape.get().find(vm.metamethod_name(metamethod)) {
        Some(position) => field.fill(vm, metatable.shape.get(), position),
        None => field.shape.set(None),
    }
    true
}

/// The `metamethod` of `object`, if that is a framed function, and if `CACHED`, is where the site last found it.
#[inline(always)]
fn accessor<'a, const CACHED: bool>(
    field: &Field,
    object: &'a Userdata,
    vm: &'a Vm,
    metamethod: Metamethod,
) -> Option<&'a Native> {
    let metatable = object.metatable()?;
    if !CACHED {
        return as_framed(metatable.metamethod(vm, metamethod)?);
    }
    (metatable.shape.get().address() == field.shape.get().map_or(0, Gc::address)).then_some(())?;
    // SAFETY: `link_accessor` found the metamethod at this offset of this shape.
    as_framed(unsafe { metatable.field_at(field.offset.get().into()) }.get())
}

#[inline(never)]
fn get_by_function<const CACHED: bool>(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (field, next) = ip.read::<Field>();
    let Some(object) = regs.at(field.object).get().as_userdata() else {
        return fields::get_any_field(ip, regs, vm, accumulator);
    };
    let (arguments, wanted) = ([object.into(), short(&field.name)], Wanted::in_register(Want::Store, field.value));
    if !field.name.header.has(Str::DIRECT_FIELD)
        && let Some(index) = accessor::<CACHED>(field, object, vm, Metamethod::Index)
        && framed::try_enter_metamethod(vm, regs, index, arguments, wanted, next)
    {
        return (index.builtin.runs.index)(index.builtin, vm);
    }
    crate::cold();
    if CACHED { get_by_function::<false>(ip, regs, vm, accumulator) } else { slow(ip, regs, vm, fields::get_in_full) }
}

/// The value of a string that is known to be short.
#[inline(always)]
fn short(name: &Str) -> Value<'_> {
    Value::object(crate::value::tag::SHORT_STRING, name)
}

/// Has the running instruction go straight to `__newindex` from now on, if that of `object` is a framed function.
pub(super) fn link_assignment<K: Inline>(op: &SetField<K>, object: &Userdata, vm: &Vm) {
    if link_accessor(&op.field, object, vm, Metamethod::NewIndex) {
        specialise(vm, current::<SetField<K>>(vm), set_by_function::<K, true>);
    }
}

#[inline(never)]
fn set_by_function<K: Inline, const CACHED: bool>(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (SetField { field, constant, .. }, next) = ip.read::<SetField<K>>();
    let Some(object) = regs.at(field.object).get().as_userdata() else {
        return fields::set_any_field::<K>(ip, regs, vm, accumulator);
    };
    if let Some(assign) = accessor::<CACHED>(field, object, vm, Metamethod::NewIndex)
        && let arguments = [object.into(), short(&field.name), constant.or_register(regs, field.value)]
        && framed::try_enter_metamethod(vm, regs, assign, arguments, Wanted::new(Want::Discard, 0), next)
    {
        return (assign.builtin.runs.assign)(assign.builtin, vm);
    }
    crate::cold();
    match CACHED {
        true => set_by_function::<K, false>(ip, regs, vm, accumulator),
        false => fields::set_any_field::<K>(ip, regs, vm, accumulator),
    }
}

/// The method that the site has cached for `object`.
#[inline(always)]
fn cached_method<'a>(op: &Method, object: &Userdata, vm: &Vm) -> Option<Value<'a>> {
    let is_same = object.metatable().map_or(0, |metatable| Gc::from(metatable).address())
        == op.metatable.get().map_or(0, Gc::address);
    if !is_same || op.epoch.get() != vm.lookups.epoch.get() {
        return None;
    }
    match op.shape.get() {
        shape if shape == NAMECALL => vm.thread().namecall.set(Some(op.name)),
        shape if shape == INHERITED => {}
        _ => return None,
    }
    // SAFETY: the slot stays in place for the epoch.
    Some(unsafe { (*op.slot.get()).get() }).filter(|method| !method.is_nil())
}

/// The `Method` instruction, for an object that is a userdata.
#[inline(never)]
pub(super) fn method<T: Then>(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (op, next) = ip.read::<Method>();
    let object = regs.at(op.object).get();
    match object.as_userdata().and_then(|object| cached_method(op, object, vm)) {
        Some(method) => fields::found_method::<T>(op, next, regs, vm, object, method),
        None if op.may_fill() => fields::method_in_full(ip, regs, vm, accumulator),
        None => fields::any_method::<T>(ip, regs, vm, accumulator),
    }
}

/// Fills the site's cache for `object`. Returns the method too, if that is inherited from a table.
pub(super) fn link_method<'a>(op: &Method, object: &'a Userdata, vm: &'a Vm) -> Option<Value<'a>> {
    let metatable = object.metatable().filter(|_| op.name.is_short())?;
    let namecall =
        metatable.find_name(vm, vm.metamethod_name(Metamethod::Namecall)).filter(|slot| !slot.get().is_nil());
    let (shape, found) = match namecall {
        Some(slot) => (NAMECALL, Some(Found { slot, is_stable: metatable.warm(vm) })),
        None => (INHERITED, vm.find_inherited(metatable, &op.name)),
    };
    let method = found.map(|found| found.slot.get()).filter(|method| !method.is_nil());
    if op.may_fill() {
        op.remember(vm, shape, Some(metatable), found, method.is_some());
    }
    method.filter(|_| namecall.is_none())
}
