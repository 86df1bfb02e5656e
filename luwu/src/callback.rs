//! Rust closures as functions.
//!
//! A callback is a native function whose first upvalue owns the closure. [`dispatch`] is the only place where the
//! interpreter calls the host, and is compiled for each type of closure, so that a small one is inlined into it.

use std::cell::RefCell;
use std::rc::Rc;

use luwu_vm::{self as vm, Builtin, Call, Flow};

use crate::convert::Values;
use crate::stack::Stack;
use crate::state::Home;
use crate::{Error, FromLuwu, FromLuwuMulti, Function, IntoLuwuMulti, Luwu, Result, Table};

/// Reads the arguments below the stack, and pushes the results.
pub(crate) trait Body: Fn(&Stack<'_>) -> Result<()> + 'static {}

impl<F: Fn(&Stack<'_>) -> Result<()> + 'static> Body for F {}

pub(crate) type AnyBody = Box<dyn Body>;

struct Callback<F: Body> {
    body: Rc<F>,
    home: Home,
}

impl<F: Body> Drop for Callback<F> {
    fn drop(&mut self) {
        self.home.defer(&self.body);
    }
}

/// The definition of callbacks that have an `F`, and that messages and tracebacks know by `name`.
pub(crate) const fn definition<F: Body>(name: &'static str) -> Builtin {
    Builtin::framed(name, dispatch::<F>)
}

/// The definition for [`Luwu::create_callback`].
pub(crate) const fn named(name: &'static str) -> Builtin {
    definition::<AnyBody>(name)
}

pub(crate) fn body<A: FromLuwuMulti, R: IntoLuwuMulti>(
    function: impl Fn(&Luwu, A) -> Result<R> + 'static,
) -> impl Body {
    #[inline(always)]
    move |stack: &Stack<'_>| function(stack.luwu(), A::read_all(Values::arguments(stack))?)?.push_all(stack)
}

fn dispatch<F: Body>(call: Call<'_>) -> vm::Result<Flow> {
    // The running frame keeps the function alive, and with it the closure, through every safepoint.
    let callback = call.this().and_then(|this| this.upvalue(0).as_userdata()?.data::<Callback<F>>());
    let callback = callback.and_then(|callback| Some((&*callback.body, callback.home.luwu()?)));
    let (body, luwu) = callback.expect("a callback owns its closure, and runs only while its VM lives");
    let outcome = luwu.0.catch_panic(
        #[inline(always)]
        || {
            let stack = Stack::of_callback(&luwu, &call);
            match body(&stack) {
                Ok(()) => Ok(Flow::results(stack.keep())),
                Err(error) => Err(luwu.throw(error, 1)),
            }
        },
    );
    outcome.unwrap_or(Err(vm::error!("a Rust callback panicked")))
}

impl Luwu {
    /// A function that calls `function` with its arguments converted, and returns what that does.
    ///
    /// ```
    /// use luwu::{Error, Luwu};
    ///
    /// let luwu = Luwu::new();
    /// let divide = luwu.create_function(|_, (a, b): (u32, u32)| match b {
    ///     0 => Err(Error::runtime("division by zero")),
    ///     _ => Ok((a / b, a % b)),
    /// })?;
    /// luwu.globals()?.set("divide", divide)?;
    /// assert_eq!(luwu.load("divide(7, 2)").eval::<(u32, u32)>()?, (3, 1));
    /// assert_eq!(luwu.load("divide(7, 0)").exec().unwrap_err().to_string(), "chunk:1: division by zero");
    /// # Ok::<(), Error>(())
    /// ```
    pub fn create_function<F, A, R>(&self, function: F) -> Result<Function>
    where
        F: Fn(&Luwu, A) -> Result<R> + 'static,
        A: FromLuwuMulti,
        R: IntoLuwuMulti,
    {
        self.wrap_body(body(function))
    }

    /// Like [`create_function`](Luwu::create_function), for a closure that changes what it captures. A call of the
    /// function from within itself is an error.
    pub fn create_function_mut<F, A, R>(&self, function: F) -> Result<Function>
    where
        F: FnMut(&Luwu, A) -> Result<R> + 'static,
        A: FromLuwuMulti,
        R: IntoLuwuMulti,
    {
        let function = RefCell::new(function);
        self.create_function(move |luwu, arguments| {
            let mut function =
                function.try_borrow_mut().map_err(|_| Error::runtime("mutable callback called recursively"))?;
            function(luwu, arguments)
        })
    }

    /// `definition` comes from [`named`].
    pub(crate) fn create_callback<A: FromLuwuMulti, R: IntoLuwuMulti>(
        &self,
        definition: &'static Builtin,
        function: impl Fn(&Luwu, A) -> Result<R> + 'static,
    ) -> Result<Function> {
        self.define::<AnyBody>(definition, Box::new(body(function)), &[])
    }

    pub(crate) fn wrap_body<F: Body>(&self, body: F) -> Result<Function> {
        self.define(const { &definition::<F>("") }, body, &[])
    }

    /// A callback with the [`definition`] for an `F`, whose upvalues from 1 on are `tables`.
    pub(crate) fn define<F: Body>(&self, definition: &'static Builtin, body: F, tables: &[&Table]) -> Result<Function> {
        let (callback, stack) = (Callback { body: Rc::new(body), home: Home::new(self) }, Stack::open(self)?);
        let mut upvalues = vec![stack.check(stack.vm().owning_userdata(callback))?.into()];
        for table in tables {
            upvalues.push(table.0.value(self)?);
        }
        Function::from_raw(stack.check(stack.vm().function_with(definition, &upvalues))?.into(), &stack)
    }
}
