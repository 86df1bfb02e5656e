//! Rust closures as functions.
//!
//! A callback is a native function whose one upvalue owns the closure. All of them share [`dispatch`], which is the
//! only place where the interpreter calls the host.

use std::cell::RefCell;

use luwu_vm::{self as vm, Builtin, Call, Flow};

use crate::convert::Values;
use crate::stack::Stack;
use crate::state::Deferred;
use crate::{Error, FromLuwuMulti, Function, IntoLuwuMulti, Luwu, Result};

/// Reads the arguments below the stack, and pushes the results.
pub(crate) type Body = Box<dyn Fn(&Stack<'_>) -> Result<()>>;

type Callback = Deferred<Body>;

pub(crate) static ANONYMOUS: Builtin = named("");

/// The definition of callbacks that messages and tracebacks know by `name`.
pub(crate) const fn named(name: &'static str) -> Builtin {
    Builtin::framed(name, dispatch)
}

pub(crate) fn body<A: FromLuwuMulti, R: IntoLuwuMulti>(function: impl Fn(&Luwu, A) -> Result<R> + 'static) -> Body {
    Box::new(move |stack| function(stack.luwu(), A::read_all(Values::arguments(stack))?)?.push_all(stack))
}

fn dispatch(call: Call<'_>) -> vm::Result<Flow> {
    // The running frame keeps the function alive, and with it the closure, through every safepoint.
    let callback = call.this().and_then(|this| this.upvalue(0).as_userdata()?.data::<Callback>()?.get());
    let (body, luwu) = callback.expect("a callback owns its closure, and runs only while its VM lives");
    let outcome = luwu.0.catch_panic(|| {
        let stack = Stack::open(&luwu).expect("no script runs while the VM is sealed");
        match body(&stack) {
            Ok(()) => Ok(Flow::results(stack.keep())),
            Err(error) => Err(luwu.throw(error, 1)),
        }
    });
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
        self.create_callback(&ANONYMOUS, function)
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
        self.wrap_body(definition, body(function))
    }

    pub(crate) fn wrap_body(&self, definition: &'static Builtin, body: Body) -> Result<Function> {
        let callback = Box::new(Callback::new(self, body));
        self.root(|vm| Ok(vm.function_with(definition, &[vm.userdata(Some(callback))?.into()])?.into()))
    }
}
