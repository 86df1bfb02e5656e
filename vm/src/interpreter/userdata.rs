//! The fields of userdata: direct ones, which the host reads with no frame, and those that an `__index` function gives.

use super::fields::{self, Field};
use super::machine::{Action, call_metamethod};
use super::traps::specialise;
use super::{Control, Ip, current, dispatch, slow, store};
use crate::thread::{Place, Want, Wanted};
use crate::userdata::DirectField;
use crate::{Metamethod, Str, Userdata, Value, Vm};

/// Reads the field to `target`.
#[inline(always)]
fn read(direct: DirectField, object: &Userdata, target: Place) {
    let data = object.as_ptr();
    target.set(Value::NIL);
    // SAFETY: callers have compared the tag, which is all that the getter needs, and a slot is laid out as a value.
    unsafe { (direct.getter)(data, std::ptr::from_ref(target.slot()).cast_mut().cast()) };
}

/// Finishes the running instruction, and caches how, if the field that it wants of `object` is direct.
#[inline]
pub(super) fn link_field(field: &Field, object: &Userdata, regs: Place, vm: &Vm) -> Option<Action> {
    if index_function(field, object, vm).is_some() {
        specialise(vm, current::<Field>(vm), get_by_function);
    }
    let position = vm.tags.find_direct_field(object.tag(), &field.name)?;
    if let Ok(position) = position.try_into() {
        field.shape.set(None);
        field.offset.set(position);
        specialise(vm, current::<Field>(vm), get_direct_field);
    }
    read(vm.tags.direct_field(position)?, object, regs.at(field.value));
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
    read(direct, object, regs.at(field.value));
    dispatch(next, regs, vm, f64::from_bits(regs.at(field.value).get().payload))
}

/// The `__index` function that gives a field whose name no userdata has as a direct one.
#[inline(always)]
fn index_function<'a>(field: &Field, object: &Userdata, vm: &'a Vm) -> Option<Value<'a>> {
    let metatable =
        object.metatable().filter(|_| field.name.is_short() && !field.name.header.has(Str::DIRECT_FIELD))?;
    metatable.metamethod(vm, Metamethod::Index).filter(|index| index.as_function().is_some())
}

fn get_by_function(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    if regs.at(ip.read::<Field>().0.object).get().as_userdata().is_none() {
        return fields::get_any_field(ip, regs, vm, accumulator);
    }
    slow(ip, regs, vm, |field: &Field, regs, vm| {
        let object = regs.at(field.object).get();
        match object.as_userdata().and_then(|object| index_function(field, object, vm)) {
            Some(index) => {
                call_metamethod(vm, [index, object, field.name.into()], Wanted::in_register(Want::Store, field.value))
            }
            None => fields::get_in_full(field, regs, vm),
        }
    })
}
