//! The definition of a native function.
//!
//! A *leaf* is a typed Rust function that calls no script. Its argument checks, its call without a frame and, with
//! [`fast!`](crate::fast!), its own instruction handlers all derive from its signature. Any other native function is
//! *framed*, and works on the stack through a [`Call`].

use crate::interpreter::{self, FusedForm, Handler, Runs};
use crate::thread::Place;
use crate::{Arguments, Call, Error, Flow, HostFinalizer, Result, Results, Status, Typed, Value, Vm};

/// Calls a leaf that is at a place with a number of arguments above it, and leaves its results from that place up.
type LeafBody = fn(&Vm, Place, usize) -> Result<usize>;

type FramedBody = fn(Call<'_>) -> Result<Flow>;

/// What a framed function goes on with. It gets the status of an error that was caught for it.
type Continuation = fn(Call<'_>, Option<Status>) -> Result<Flow>;

/// A native function that the interpreter can do the work of without calling it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It is an ordinary function.
    None,
    /// It steps through all of a table, like `next`.
    Next,
    /// It steps through a table from 1 until `nil`, like the function that `ipairs` returns.
    NextIndex,
    /// It is `select`.
    Select,
    /// It is an `__index`, and for any key of the table in its upvalue 1, gives that table's value.
    Members,
}

/// The definition of a native function. Its address is its identity.
pub struct Builtin {
    pub(crate) leaf: Option<LeafBody>,
    pub(crate) framed: FramedBody,
    /// The interpreter's short ways of running `framed`.
    pub(crate) runs: Runs,
    pub(crate) role: Role,
    name: &'static str,
    pub(crate) continuation: Option<Continuation>,
    pub(crate) finalizer: Option<HostFinalizer>,
    pub(crate) fused: Option<fn(FusedForm) -> Option<Handler>>,
}

impl Builtin {
    /// A function that works on the stack. `name` includes its library, as in `table.sort`, and may be empty.
    pub const fn framed(name: &'static str, framed: FramedBody) -> Builtin {
        let runs = Runs::of::<Indirect>();
        Builtin { leaf: None, framed, runs, role: Role::None, name, continuation: None, finalizer: None, fused: None }
    }

    /// A function that yields its arguments, and returns what the thread is resumed with.
    pub const fn yielding(name: &'static str) -> Builtin {
        Builtin { runs: Runs::YIELD, ..Builtin::framed(name, |call| Ok(Flow::yielding(call.len()))) }
    }

    #[doc(hidden)]
    pub const fn inlined<F: Framed>(name: &'static str, framed: FramedBody) -> Builtin {
        Builtin { runs: Runs::of::<F>(), ..Builtin::framed(name, framed) }
    }

    /// What the VM knows it to be.
    pub fn role(&self) -> Role {
        self.role
    }

    /// Whether it runs without a frame.
    #[inline(always)]
    pub fn is_leaf(&self) -> bool {
        self.leaf.is_some()
    }

    #[doc(hidden)]
    pub const fn leaf<L: Leaf>(name: &'static str) -> Builtin {
        Builtin {
            leaf: Some(call_leaf::<L>),
            ..Builtin::framed(name, |_| Err(crate::error!("this function has no framed form")))
        }
    }

    #[doc(hidden)]
    pub const fn fast<L: Leaf>(name: &'static str) -> Builtin {
        Builtin { fused: Some(interpreter::fused_handler::<L>), ..Builtin::leaf::<L>(name) }
    }

    /// The same leaf function, with `framed` for the calls that it answers with [`Error::NEEDS_FRAME`].
    pub const fn or_framed(self, framed: FramedBody) -> Builtin {
        Builtin { framed, ..self }
    }

    /// The same function, which goes on with `continuation` after [`Call::pause`] or [`Call::call_then`].
    pub const fn with_continuation(self, continuation: Continuation) -> Builtin {
        Builtin { continuation: Some(continuation), ..self }
    }

    /// The same definition, whose [host functions](Vm::host_function) each go to `finalizer` once, when they are freed.
    pub const fn with_finalizer(self, finalizer: HostFinalizer) -> Builtin {
        Builtin { finalizer: Some(finalizer), ..self }
    }

    /// The same function, which promises to behave as `role` says.
    pub const fn with_role(self, role: Role) -> Builtin {
        Builtin { role, ..self }
    }

    /// Its name, with its library.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// Its name without its library, as messages give it.
    pub fn debug_name(&self) -> Option<&'static str> {
        self.name.rsplit('.').next().filter(|name| !name.is_empty())
    }
}

/// Where a leaf's results go.
pub trait Sink {
    type Output;

    fn accept<'v>(self, count: usize, value: impl FnMut(usize) -> Value<'v>) -> Result<Self::Output>;
}

/// What a leaf's type says about its calls.
#[doc(hidden)]
pub struct Signature {
    pub(crate) arity: (usize, usize),
    pub(crate) returns_nothing: bool,
}

impl Signature {
    pub const fn of<'a, P, F: Typed<'a, P, Output: Results<'a>>>(_: &F) -> Signature {
        Signature { arity: F::ARITY, returns_nothing: <F::Output as Results<'a>>::IS_EMPTY }
    }
}

/// A leaf function as a type. The macros implement it.
#[doc(hidden)]
pub trait Leaf {
    const SIGNATURE: Signature;

    fn call<'a>(arguments: Arguments<'a>) -> Result<impl Results<'a>>;
}

/// A framed function as a type. [`framed!`](crate::framed!) implements it.
#[doc(hidden)]
pub trait Framed {
    fn call(builtin: &Builtin, call: Call<'_>) -> Result<Flow>;
}

/// Any framed function, by way of its definition.
pub(crate) struct Indirect;

impl Framed for Indirect {
    #[inline(always)]
    fn call(builtin: &Builtin, call: Call<'_>) -> Result<Flow> {
        (builtin.framed)(call)
    }
}

/// The fewest results that are copied as a block.
const MANY_RESULTS: usize = 16;

struct StackSink<'a>(&'a Vm, Place);

impl Sink for StackSink<'_> {
    type Output = usize;

    #[inline(always)]
    fn accept<'v>(self, count: usize, mut value: impl FnMut(usize) -> Value<'v>) -> Result<usize> {
        let StackSink(vm, first) = self;
        // The arguments may still be borrowed, so the stack cannot move until the function has returned.
        if count > 1 && count > vm.stack.limit.get().since(first) {
            vm.stack_needed.set(count);
            return Err(Error::NEEDS_STACK);
        }
        if count >= MANY_RESULTS {
            (0..count).for_each(|index| first.add(index).slot().set_in_bulk(value(index)));
        } else {
            (0..count).for_each(|index| first.add(index).set(value(index)));
        }
        Ok(count)
    }
}

fn call_leaf<L: Leaf>(vm: &Vm, function: Place, count: usize) -> Result<usize> {
    L::call(Arguments::new(vm, function.add(1).slots(count), Some(function.slot()))).deliver(StackSink(vm, function))
}

/// The [`Builtin`] of a leaf function: `leaf!("string.rep", repeat)`.
///
/// Its parameters are [`Parameter`](crate::Parameter)s and it returns [`Results`]. It has no frame, so level 0 of the
/// running thread is its caller, whose line is not up to date. A call that gives several results may be made again,
/// once the stack has grown, so such a call has no side effect.
#[macro_export]
macro_rules! leaf {
    ($name:expr, $function:expr) => {
        $crate::leaf!(@leaf $name, $function, arguments => $crate::Typed::apply($function, arguments))
    };
    (@$constructor:ident $name:expr, $function:expr, $arguments:ident => $call:expr) => {{
        struct Definition;

        impl $crate::Leaf for Definition {
            const SIGNATURE: $crate::Signature = $crate::Signature::of(&$function);

            #[inline(always)]
            fn call<'a>($arguments: $crate::Arguments<'a>) -> $crate::Result<impl $crate::Results<'a>> {
                $call
            }
        }

        $crate::Builtin::$constructor::<Definition>($name)
    }};
}

/// Like [`leaf!`], and the function is also compiled into instruction handlers of its own.
///
/// It should be small and `#[inline(always)]`, with its rare paths in other functions. One that is too large to be
/// inlined through `FnOnce` is called directly if its parameters are counted out:
/// `fast!("table.insert", insert, (_, _, _))`.
///
/// A handler falls back to an
/// ordinary call when the function fails or, unless it returns `()`, does not give exactly one result. In those cases
/// it must have had no side effect.
#[macro_export]
macro_rules! fast {
    ($name:expr, $function:expr) => {
        $crate::leaf!(@fast $name, $function, arguments => $crate::Typed::apply($function, arguments))
    };
    ($name:expr, $function:path, ($($parameter:tt),*)) => {
        $crate::leaf!(@fast $name, $function, arguments => {
            let mut rest = arguments;
            Ok($function($({ let $parameter = (); $crate::Parameter::take(&mut rest)? }),*))
        })
    };
}

/// Like [`Builtin::framed`], and the function is also compiled into the interpreter's code for calling it. It should be
/// tiny, and take the address of no local.
#[macro_export]
macro_rules! framed {
    ($name:expr, $function:expr) => {{
        struct Definition;

        impl $crate::Framed for Definition {
            #[inline(always)]
            fn call(_: &$crate::Builtin, call: $crate::Call<'_>) -> $crate::Result<$crate::Flow> {
                let function: fn($crate::Call<'_>) -> $crate::Result<$crate::Flow> = $function;
                function(call)
            }
        }

        $crate::Builtin::inlined::<Definition>($name, $function)
    }};
}
