//! Borrowing the value in a userdata.
//!
//! A method borrows through a `RefCell`. A guard has no lifetime to tie a `RefCell` to, so the value is also behind an
//! `Rc`: a shared guard is a clone of that, and an exclusive guard takes the only one away until it is dropped.

use std::cell::{Ref, RefCell, RefMut};
use std::mem;
use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use luwu_vm as vm;

use crate::convert::mismatch;
use crate::handle::Handle;
use crate::stack::Stack;
use crate::state::Home;
use crate::{Error, FromLuwu, Luwu, Result, Userdata, Value};

/// What a userdata owns.
pub(super) struct Stored<T: 'static> {
    content: RefCell<Result<Rc<T>, Absence>>,
    home: Home,
}

impl<T> Drop for Stored<T> {
    fn drop(&mut self) {
        if let Ok(value) = self.content.get_mut() {
            self.home.defer(value);
        }
    }
}

#[derive(Clone, Copy)]
enum Absence {
    Borrowed,
    Taken,
}

impl Absence {
    #[cold]
    fn error<T: Userdata>(self) -> Error {
        Error::runtime(match self {
            Absence::Borrowed => format!("{} is already borrowed", T::type_name()),
            Absence::Taken => format!("{} has been taken by the host", T::type_name()),
        })
    }
}

impl<T: Userdata> Stored<T> {
    pub fn new(luwu: &Luwu, value: T) -> Stored<T> {
        Stored { content: RefCell::new(Ok(Rc::new(value))), home: Home::new(luwu) }
    }

    #[inline(always)]
    pub fn find(raw: vm::Value<'_>) -> Option<&Stored<T>> {
        raw.as_userdata()?.data()
    }

    #[inline(always)]
    pub fn expect<'a>(raw: vm::Value<'a>, stack: &Stack<'_>) -> Result<&'a Stored<T>> {
        Stored::find(raw).ok_or_else(|| mismatch(T::type_name(), raw, stack))
    }

    #[inline(always)]
    pub fn shared(&self) -> Result<Ref<'_, Rc<T>>> {
        let content = self.content.try_borrow().map_err(|_| Absence::Borrowed.error::<T>())?;
        Ref::filter_map(content, |content| content.as_ref().ok()).map_err(|content| Self::refusal(&content))
    }

    #[inline(always)]
    pub fn exclusive(&self) -> Result<RefMut<'_, T>> {
        let content = self.content.try_borrow_mut().map_err(|_| Absence::Borrowed.error::<T>())?;
        RefMut::filter_map(content, |content| Rc::get_mut(content.as_mut().ok()?))
            .map_err(|content| Self::refusal(&content))
    }

    #[cold]
    fn refusal(content: &Result<Rc<T>, Absence>) -> Error {
        content.as_ref().err().unwrap_or(&Absence::Borrowed).error::<T>()
    }

    /// The only reference to the value, which is then absent for this reason.
    fn remove(&self, reason: Absence) -> Result<Rc<T>> {
        drop(self.exclusive()?);
        mem::replace(&mut *self.content.borrow_mut(), Err(reason)).map_err(Absence::error::<T>)
    }

    pub fn take(&self) -> Result<T> {
        self.remove(Absence::Taken).map(|value| Rc::into_inner(value).expect(UNSHARED))
    }
}

const UNSHARED: &str = "a value is removed only while nothing else has it";

/// A shared borrow of the `T` in a userdata. It can be a callback's argument.
pub struct UserdataRef<T>(Rc<T>);

impl<T> Deref for UserdataRef<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Userdata> FromLuwu for UserdataRef<T> {
    fn from_luwu(value: Value, luwu: &Luwu) -> Result<Self> {
        luwu.convert(value)
    }

    #[inline]
    fn from_raw(raw: vm::Value<'_>, stack: &Stack<'_>) -> Result<Self> {
        Ok(UserdataRef(Rc::clone(&*Stored::<T>::expect(raw, stack)?.shared()?)))
    }
}

/// An exclusive borrow of the `T` in a userdata. It can be a callback's argument.
pub struct UserdataRefMut<T: Userdata> {
    value: Rc<T>,
    owner: Handle,
}

impl<T: Userdata> Deref for UserdataRefMut<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: Userdata> DerefMut for UserdataRefMut<T> {
    fn deref_mut(&mut self) -> &mut T {
        Rc::get_mut(&mut self.value).expect(UNSHARED)
    }
}

impl<T: Userdata> Drop for UserdataRefMut<T> {
    fn drop(&mut self) {
        if let Ok(luwu) = self.owner.luwu()
            && let Some(stored) = self.owner.value(&luwu).ok().and_then(Stored::<T>::find)
        {
            *stored.content.borrow_mut() = Ok(self.value.clone());
        }
    }
}

impl<T: Userdata> FromLuwu for UserdataRefMut<T> {
    fn from_luwu(value: Value, luwu: &Luwu) -> Result<Self> {
        luwu.convert(value)
    }

    fn from_raw(raw: vm::Value<'_>, stack: &Stack<'_>) -> Result<Self> {
        let (stored, owner) = (Stored::<T>::expect(raw, stack)?, Handle::new(stack.luwu(), raw)?);
        Ok(UserdataRefMut { value: stored.remove(Absence::Borrowed)?, owner })
    }
}
