//! The metatable that all userdata of one Rust type share. It is frozen and hidden, so no script can change a type for
//! the others.

use std::any::TypeId;
use std::cell::RefCell;
use std::collections::BTreeMap;

use luwu_vm::{self as vm, Metamethod, Role};

use crate::callback::{self, AnyBody, Body};
use crate::stack::Stack;
use crate::{Error, Function, Luwu, MetaMethod, Result, Table, Userdata, UserdataFields, UserdataMethods, Value};

#[derive(Default)]
pub(crate) struct Metatables(RefCell<BTreeMap<TypeId, Table>>);

impl Metatables {
    /// `T`'s metatable, which lives as long as the VM. The first call for a type runs the host's code.
    pub fn of<'a, T: Userdata>(&self, luwu: &'a Luwu) -> Result<&'a vm::Table> {
        if let Some(known) = self.0.borrow().get(&TypeId::of::<T>()) {
            return known.object(luwu);
        }
        let metatable = create::<T>(luwu)?;
        self.0.borrow_mut().entry(TypeId::of::<T>()).or_insert(metatable).object(luwu)
    }
}

fn create<T: Userdata>(luwu: &Luwu) -> Result<Table> {
    let (fields, methods) = (UserdataFields::<T>::declared(), UserdataMethods::<T>::declared());
    let (metatable, members) = (luwu.create_table()?, luwu.create_table()?);
    for (name, member) in fields.constants.into_iter().chain(methods.methods) {
        members.raw_set(name, member(luwu)?)?;
    }
    let (mut other_index, mut other_assignment) = (None, None);
    for (name, body) in methods.metamethods {
        match name {
            MetaMethod::Index => other_index = Some(body),
            MetaMethod::NewIndex => other_assignment = Some(body),
            _ => metatable.raw_set(name.name(), luwu.wrap_body(body)?)?,
        }
    }

    if fields.getters.is_empty() && other_index.is_none() {
        // The VM caches what it finds through a table.
        metatable.raw_set(Metamethod::Index.name(), members)?;
    } else {
        fields.getters.iter().try_for_each(|(name, _)| members.raw_set(name, Value::Nil))?;
        let otherwise = move |stack: &Stack<'_>| match (at_key(MEMBERS, stack), &other_index) {
            (member, Some(other_index)) if member.is_nil() => other_index(stack),
            (member, _) => stack.push_raw(member),
        };
        metatable.raw_set(Metamethod::Index.name(), by_key(luwu, fields.getters, &members, Box::new(otherwise))?)?;
    }
    let otherwise = other_assignment.unwrap_or_else(|| Box::new(refuse_assignment::<T>));
    metatable.raw_set(Metamethod::NewIndex.name(), by_key(luwu, fields.setters, &luwu.create_table()?, otherwise)?)?;
    metatable.raw_set(Metamethod::Type.name(), T::type_name())?;
    metatable.lock_as_metatable()?;
    Ok(metatable)
}

/// The upvalues of a metamethod from `by_key`: the members that need no accessor, and the position of each accessor.
const MEMBERS: usize = 1;
const POSITIONS: usize = 2;

/// What a table among the running metamethod's upvalues has for the key that it was given.
#[inline(always)]
fn at_key<'a>(upvalue: usize, stack: &'a Stack<'_>) -> vm::Value<'a> {
    let table = stack.frame().this().and_then(|this| this.upvalue(upvalue).as_table());
    table.and_then(|table| table.try_index(stack.vm(), stack.frame().get(1))).into()
}

/// A metamethod that runs the accessor for its key within its own frame, which saves a second call. The VM finds
/// `members` for itself, so a method costs no call of this.
fn by_key(luwu: &Luwu, accessors: Vec<(String, AnyBody)>, members: &Table, otherwise: AnyBody) -> Result<Function> {
    fn definition<F: Body>(_: &F) -> &'static vm::Builtin {
        const { &callback::definition::<F>("").with_role(Role::Members) }
    }
    let (names, bodies): (Vec<String>, Vec<AnyBody>) = accessors.into_iter().unzip();
    let positions = luwu.create_table_from(names.into_iter().zip(0_u32..))?;
    let body = move |stack: &Stack<'_>| {
        let position = at_key(POSITIONS, stack).as_number().map(|position| vm::number::to_i32(position) as usize);
        position.and_then(|position| bodies.get(position)).unwrap_or(&otherwise)(stack)
    };
    luwu.define(definition(&body), body, &[members, &positions])
}

fn refuse_assignment<T: Userdata>(stack: &Stack<'_>) -> Result<()> {
    let key = stack.check(stack.vm().display(stack.frame().get(1)))?;
    Err(Error::runtime(format_args!("{} has no writable field '{key}'", T::type_name())))
}
