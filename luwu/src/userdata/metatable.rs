//! The metatable that all userdata of one Rust type share. It is frozen and hidden, so no script can change a type for
//! the others.

use std::any::TypeId;
use std::cell::RefCell;
use std::collections::BTreeMap;

use luwu_vm::{self as vm, Metamethod};

use crate::callback::{self, Body};
use crate::stack::Stack;
use crate::{Error, Function, Luwu, MetaMethod, Result, Table, Userdata, UserdataFields, UserdataMethods};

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
    for (name, constant) in fields.constants {
        members.raw_set(name, constant(luwu)?)?;
    }
    for (name, body) in methods.methods {
        members.raw_set(name, function(luwu, body)?)?;
    }
    let (mut other_index, mut other_assignment) = (None, None);
    for (name, body) in methods.metamethods {
        match name {
            MetaMethod::Index => other_index = Some(body),
            MetaMethod::NewIndex => other_assignment = Some(body),
            _ => metatable.raw_set(name.name(), function(luwu, body)?)?,
        }
    }

    if fields.getters.is_empty() && other_index.is_none() {
        // The VM caches what it finds through a table.
        metatable.raw_set(Metamethod::Index.name(), members)?;
    } else {
        let otherwise = move |stack: &Stack<'_>| match (at_key(&members, stack)?, &other_index) {
            (member, Some(other_index)) if member.is_nil() => other_index(stack),
            (member, _) => stack.push_raw(member),
        };
        metatable.raw_set(Metamethod::Index.name(), by_key(luwu, fields.getters, otherwise)?)?;
    }
    let otherwise = other_assignment.unwrap_or_else(|| Box::new(refuse_assignment::<T>));
    metatable.raw_set(Metamethod::NewIndex.name(), by_key(luwu, fields.setters, otherwise)?)?;
    metatable.raw_set(Metamethod::Type.name(), T::type_name())?;
    metatable.lock_as_metatable()?;
    Ok(metatable)
}

fn function(luwu: &Luwu, body: Body) -> Result<Function> {
    luwu.wrap_body(&callback::ANONYMOUS, body)
}

/// What `table` has for the key that the running metamethod was given.
#[inline]
fn at_key<'a>(table: &Table, stack: &'a Stack<'_>) -> Result<vm::Value<'a>> {
    Ok(table.object(stack.luwu())?.get(stack.vm(), stack.frame().get(1)))
}

/// A metamethod that runs the accessor for its key within its own frame, which saves a second call.
fn by_key(
    luwu: &Luwu,
    accessors: Vec<(String, Body)>,
    otherwise: impl Fn(&Stack<'_>) -> Result<()> + 'static,
) -> Result<Function> {
    let (names, bodies): (Vec<String>, Vec<Body>) = accessors.into_iter().unzip();
    let positions = luwu.create_table_from(names.into_iter().zip(0_u32..))?;
    let body = move |stack: &Stack<'_>| match at_key(&positions, stack)?.as_number() {
        Some(position) => bodies[position as u32 as usize](stack),
        None => otherwise(stack),
    };
    function(luwu, Box::new(body))
}

fn refuse_assignment<T: Userdata>(stack: &Stack<'_>) -> Result<()> {
    let key = stack.check(stack.vm().display(stack.frame().get(1)))?;
    Err(Error::runtime(format_args!("{} has no writable field '{key}'", T::type_name())))
}
