//! How a [`Userdata`] declares its members. Each becomes the body of a callback whose first argument is the userdata.

use std::marker::PhantomData;

use luwu_vm::Metamethod;

use super::borrow::Stored;
use crate::callback::{self, AnyBody, Body};
use crate::convert::Values;
use crate::stack::Stack;
use crate::{Error, FromLuwu, FromLuwuMulti, IntoLuwu, IntoLuwuMulti, Luwu, Result, Userdata, Value};

macro_rules! meta_methods {
    ($($(#[$documentation:meta])* $name:ident = $metamethod:ident,)*) => {
        /// An operation that a [`Userdata`] can define.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum MetaMethod {
            $($(#[$documentation])* $name,)*
        }

        impl MetaMethod {
            /// Its key in a metatable, such as `__add`.
            pub fn name(self) -> &'static str {
                match self {
                    $(MetaMethod::$name => Metamethod::$metamethod.name(),)*
                }
            }
        }
    };
}

meta_methods! {
    /// `a[key]`, for a key that is not a field or a method.
    Index = Index,
    /// `a[key] = value`, for a key that has no setter.
    NewIndex = NewIndex,
    /// `a(...)`
    Call = Call,
    /// `for ... in a`
    Iter = Iter,
    /// `#a`
    Len = Len,
    /// `a == b`
    Eq = Eq,
    /// `a < b`
    Lt = Lt,
    /// `a <= b`
    Le = Le,
    /// `a + b`
    Add = Add,
    /// `a - b`
    Sub = Sub,
    /// `a * b`
    Mul = Mul,
    /// `a / b`
    Div = Div,
    /// `a // b`
    IDiv = FloorDiv,
    /// `a % b`
    Mod = Mod,
    /// `a ^ b`
    Pow = Pow,
    /// `-a`
    Unm = Negate,
    /// `a .. b`
    Concat = Concat,
    /// `tostring(a)`
    ToString = ToString,
}

/// Makes a member that is the same for every value of a type.
type Constant = Box<dyn FnOnce(&Luwu) -> Result<Value>>;

/// The fields of a [`Userdata`]. Reading any other gives `nil`, and assigning to one is an error.
pub struct UserdataFields<T> {
    pub(super) constants: Vec<(String, Constant)>,
    pub(super) getters: Vec<(String, AnyBody)>,
    pub(super) setters: Vec<(String, AnyBody)>,
    owner: PhantomData<T>,
}

impl<T: Userdata> UserdataFields<T> {
    pub(super) fn declared() -> Self {
        let mut fields = Self { constants: Vec::new(), getters: Vec::new(), setters: Vec::new(), owner: PhantomData };
        T::add_fields(&mut fields);
        fields
    }

    /// A field that has the same value in every `T`.
    pub fn add_field(&mut self, name: impl Into<String>, value: impl IntoLuwu + 'static) {
        self.constants.push((name.into(), Box::new(|luwu| value.into_luwu(luwu))));
    }

    /// A field that scripts can read.
    pub fn add_field_method_get<R: IntoLuwu>(
        &mut self,
        name: impl Into<String>,
        getter: impl Fn(&Luwu, &T) -> Result<R> + 'static,
    ) {
        let body = move |stack: &Stack<'_>| {
            let value = getter(stack.luwu(), &*receiver::<T>(&mut Values::arguments(stack))?.shared()?)?;
            stack.push(value)
        };
        self.getters.push((name.into(), Box::new(body)));
    }

    /// A field that scripts can assign to.
    pub fn add_field_method_set<V: FromLuwu>(
        &mut self,
        name: impl Into<String>,
        setter: impl Fn(&Luwu, &mut T, V) -> Result<()> + 'static,
    ) {
        let name = name.into();
        let key = name.clone();
        let blame = move |error| match error {
            Error::Conversion(cause) => Error::runtime(format_args!("invalid value for field '{name}' ({cause})")),
            _ => error,
        };
        let body = move |stack: &Stack<'_>| {
            let stored = receiver::<T>(&mut Values::arguments(stack))?;
            let value = V::from_raw(stack.frame().get(2), stack).map_err(&blame)?;
            setter(stack.luwu(), &mut *stored.exclusive()?, value)
        };
        self.setters.push((key, Box::new(body)));
    }
}

/// The methods and metamethods of a [`Userdata`].
pub struct UserdataMethods<T> {
    pub(super) methods: Vec<(String, Constant)>,
    pub(super) metamethods: Vec<(MetaMethod, AnyBody)>,
    owner: PhantomData<T>,
}

impl<T: Userdata> UserdataMethods<T> {
    pub(super) fn declared() -> Self {
        let mut methods = Self { methods: Vec::new(), metamethods: Vec::new(), owner: PhantomData };
        T::add_methods(&mut methods);
        methods
    }

    /// A method, for `value:name(...)`.
    pub fn add_method<A: FromLuwuMulti, R: IntoLuwuMulti>(
        &mut self,
        name: impl Into<String>,
        method: impl Fn(&Luwu, &T, A) -> Result<R> + 'static,
    ) {
        self.methods.push((name.into(), callback_of(shared_body(method))));
    }

    /// A method that changes the value.
    pub fn add_method_mut<A: FromLuwuMulti, R: IntoLuwuMulti>(
        &mut self,
        name: impl Into<String>,
        method: impl Fn(&Luwu, &mut T, A) -> Result<R> + 'static,
    ) {
        self.methods.push((name.into(), callback_of(exclusive_body(method))));
    }

    /// A member that borrows nothing, and gets all of its arguments. Called with `:`, the first is the userdata.
    pub fn add_function<A: FromLuwuMulti, R: IntoLuwuMulti>(
        &mut self,
        name: impl Into<String>,
        function: impl Fn(&Luwu, A) -> Result<R> + 'static,
    ) {
        self.methods.push((name.into(), callback_of(callback::body(function))));
    }

    /// A metamethod whose first operand is a `T`.
    pub fn add_meta_method<A: FromLuwuMulti, R: IntoLuwuMulti>(
        &mut self,
        name: MetaMethod,
        method: impl Fn(&Luwu, &T, A) -> Result<R> + 'static,
    ) {
        self.metamethods.push((name, Box::new(shared_body(method))));
    }

    /// A metamethod that changes its first operand.
    pub fn add_meta_method_mut<A: FromLuwuMulti, R: IntoLuwuMulti>(
        &mut self,
        name: MetaMethod,
        method: impl Fn(&Luwu, &mut T, A) -> Result<R> + 'static,
    ) {
        self.metamethods.push((name, Box::new(exclusive_body(method))));
    }

    /// A metamethod that gets all of its operands, for one such as `2 * value`, where the `T` may come second.
    pub fn add_meta_function<A: FromLuwuMulti, R: IntoLuwuMulti>(
        &mut self,
        name: MetaMethod,
        function: impl Fn(&Luwu, A) -> Result<R> + 'static,
    ) {
        self.metamethods.push((name, Box::new(callback::body(function))));
    }
}

fn callback_of(body: impl Body) -> Constant {
    Box::new(|luwu| luwu.wrap_body(body).map(Value::Function))
}

/// The first argument, which its place in the frame keeps alive while the host's code runs.
#[inline(always)]
fn receiver<'a, T: Userdata>(arguments: &mut Values<'a>) -> Result<&'a Stored<T>> {
    arguments.take_with(Stored::expect)
}

fn shared_body<T: Userdata, A: FromLuwuMulti, R: IntoLuwuMulti>(
    method: impl Fn(&Luwu, &T, A) -> Result<R> + 'static,
) -> impl Body {
    method_body(move |luwu, stored: &Stored<T>, arguments| method(luwu, &*stored.shared()?, arguments))
}

fn exclusive_body<T: Userdata, A: FromLuwuMulti, R: IntoLuwuMulti>(
    method: impl Fn(&Luwu, &mut T, A) -> Result<R> + 'static,
) -> impl Body {
    method_body(move |luwu, stored: &Stored<T>, arguments| method(luwu, &mut *stored.exclusive()?, arguments))
}

fn method_body<T: Userdata, A: FromLuwuMulti, R: IntoLuwuMulti>(
    method: impl Fn(&Luwu, &Stored<T>, A) -> Result<R> + 'static,
) -> impl Body {
    #[inline(always)]
    move |stack: &Stack<'_>| {
        let mut arguments = Values::arguments(stack);
        let stored = receiver(&mut arguments)?;
        method(stack.luwu(), stored, A::read_all(arguments)?)?.push_all(stack)
    }
}
