//! Rust values as userdata, with fields, methods and metamethods.

mod borrow;
mod members;
mod metatable;

use borrow::Stored;
pub use borrow::{UserdataRef, UserdataRefMut};
use luwu_vm as vm;
pub use members::{MetaMethod, UserdataFields, UserdataMethods};
pub(crate) use metatable::Metatables;

use crate::handle::Handle;
use crate::stack::Stack;
use crate::{IntoLuwu, Luwu, Result, Value};

/// A Rust type whose values scripts can hold. Giving one to a VM moves it into a userdata, and it is dropped soon after
/// that is collected.
///
/// Borrows are checked as in a `RefCell`, and one that conflicts is an error. A handle inside the value keeps its object
/// alive, so a userdata that holds a handle which leads back to it lives as long as the VM.
///
/// ```
/// use luwu::{Luwu, MetaMethod, Userdata, UserdataFields, UserdataMethods, UserdataRef};
///
/// struct Purse {
///     coins: u32,
/// }
///
/// impl Userdata for Purse {
///     fn add_fields(fields: &mut UserdataFields<Self>) {
///         fields.add_field_method_get("coins", |_, purse| Ok(purse.coins));
///     }
///
///     fn add_methods(methods: &mut UserdataMethods<Self>) {
///         methods.add_method_mut("earn", |_, purse, coins: u32| {
///             purse.coins += coins;
///             Ok(())
///         });
///         methods.add_meta_method(MetaMethod::Add, |_, purse, other: UserdataRef<Purse>| {
///             Ok(Purse { coins: purse.coins + other.coins })
///         });
///     }
/// }
///
/// let luwu = Luwu::new();
/// let purse = luwu.create_userdata(Purse { coins: 1 })?;
/// let script = luwu.load("local purse = ...; purse:earn(2); return (purse + purse).coins, typeof(purse)");
/// assert_eq!(script.call::<(u32, String)>(&purse)?, (6, "Purse".to_owned()));
/// assert_eq!(purse.borrow::<Purse>()?.coins, 3);
/// # Ok::<(), luwu::Error>(())
/// ```
#[allow(unused_variables)]
pub trait Userdata: Sized + 'static {
    /// What `typeof` and messages call it. The default is the type's name, with no path or parameters.
    fn type_name() -> &'static str {
        let path = std::any::type_name::<Self>().split('<').next().unwrap_or_default();
        path.rsplit("::").next().unwrap_or(path)
    }

    /// Declares its fields. Each VM calls this once.
    fn add_fields(fields: &mut UserdataFields<Self>) {}

    /// Declares its methods and metamethods. Each VM calls this once.
    fn add_methods(methods: &mut UserdataMethods<Self>) {}
}

impl<T: Userdata> IntoLuwu for T {
    fn into_luwu(self, luwu: &Luwu) -> Result<Value> {
        luwu.convert(self)
    }

    fn into_raw<'a>(self, stack: &'a Stack<'_>) -> Result<vm::Value<'a>> {
        let (luwu, vm) = (stack.luwu(), stack.vm());
        let metatable = luwu.0.metatables.of::<T>(luwu)?;
        let userdata = stack.check(vm.owning_userdata(Stored::new(luwu, self)))?;
        userdata.set_metatable(vm, Some(metatable));
        Ok(userdata.into())
    }
}

impl Luwu {
    /// Moves `value` into a userdata.
    pub fn create_userdata<T: Userdata>(&self, value: T) -> Result<AnyUserdata> {
        self.convert(value)
    }
}

/// A handle to a userdata: a [`Userdata`] of any type, or one from `newproxy`.
#[derive(Clone, Debug, PartialEq)]
pub struct AnyUserdata(pub(crate) Handle);

impl AnyUserdata {
    /// Whether it was made from a `T`.
    pub fn is<T: Userdata>(&self) -> Result<bool> {
        Ok(Stored::<T>::find(self.0.value(&self.0.luwu()?)?).is_some())
    }

    /// Borrows its value.
    pub fn borrow<T: Userdata>(&self) -> Result<UserdataRef<T>> {
        self.0.luwu()?.convert(self)
    }

    /// Borrows its value exclusively.
    pub fn borrow_mut<T: Userdata>(&self) -> Result<UserdataRefMut<T>> {
        self.0.luwu()?.convert(self)
    }

    /// Moves its value out, without waiting for the collector. Any later use of the value is an error.
    pub fn take<T: Userdata>(&self) -> Result<T> {
        self.0.enter(|stack| Stored::<T>::expect(self.0.value(stack.luwu())?, stack)?.take())
    }
}
