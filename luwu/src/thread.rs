//! Coroutines.

use luwu_vm as vm;

use crate::convert::Values;
use crate::failure::{self, Trace};
use crate::handle::{Handle, object_access};
use crate::stack::Stack;
use crate::{FromLuwu, FromLuwuMulti, Function, IntoLuwuMulti, Luwu, Result, Table};

/// A handle to a coroutine.
///
/// ```
/// use luwu::{Luwu, ThreadStatus};
///
/// let luwu = Luwu::new();
/// let adder = luwu.create_thread(luwu.load("function(first) return first + coroutine.yield('more') end").eval()?)?;
/// assert_eq!(adder.resume::<String>(1)?, "more");
/// assert_eq!(adder.resume::<i32>(2)?, 3);
/// assert_eq!(adder.status()?, ThreadStatus::Finished);
/// # Ok::<(), luwu::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Thread(pub(crate) Handle);

object_access!(Thread, Thread, as_thread);

/// How a [`Thread`] stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThreadStatus {
    /// It has yielded, or has not started.
    Resumable,
    /// It is the running thread.
    Running,
    /// It has resumed another, and is waiting for that.
    Normal,
    /// Its function has returned, or it was closed.
    Finished,
    /// An error ended it.
    Error,
}

impl Luwu {
    /// A coroutine that will run `function`.
    pub fn create_thread(&self, function: Function) -> Result<Thread> {
        let stack = Stack::open(self)?;
        let vm = stack.vm();
        let thread = stack.check(vm.coroutine(function.object(self)?))?;
        // In a callback it would otherwise take the globals of whichever script is running.
        thread.set_globals(vm, vm.main_thread().globals());
        Thread::from_raw(thread.into(), &stack)
    }
}

impl Thread {
    /// Runs it until it yields or returns, and gives the values that it passes back. `arguments` go to its function
    /// the first time, and after that are the results of its `coroutine.yield`.
    #[inline]
    pub fn resume<R: FromLuwuMulti>(&self, arguments: impl IntoLuwuMulti) -> Result<R> {
        self.0.enter(|stack| {
            stack.push(self)?;
            arguments.push_all(stack)?;
            let count = stack.len() - 1;
            if let Some(status) = stack.run(|call| call.resume(count))? {
                let trace = Trace::new(self.object(stack.luwu())?, status);
                return Err(stack.take_error(trace));
            }
            R::read_all(Values::results(stack, 2))
        })
    }

    /// How it stands.
    pub fn status(&self) -> Result<ThreadStatus> {
        self.inspect(|_, thread| {
            Ok(match thread.status() {
                vm::ThreadStatus::Suspended => ThreadStatus::Resumable,
                vm::ThreadStatus::Running => ThreadStatus::Running,
                vm::ThreadStatus::Normal | vm::ThreadStatus::Broken => ThreadStatus::Normal,
                vm::ThreadStatus::Finished => ThreadStatus::Finished,
                vm::ThreadStatus::Failed(_) => ThreadStatus::Error,
            })
        })
    }

    /// A line for each of its calls, innermost first: where it yielded or failed, or where it is now.
    pub fn traceback(&self) -> Result<String> {
        self.inspect(|_, thread| Ok(failure::traceback(thread)))
    }

    /// Replaces the globals that `getfenv(0)` gives in it, and that [`loadstring`](crate::Builder::loadstring) may give
    /// to the chunks it compiles. They start as the [VM's](Luwu::globals).
    pub fn set_globals(&self, globals: &Table) -> Result<()> {
        self.0.enter(|stack| {
            self.object(stack.luwu())?.set_globals(stack.vm(), globals.object(stack.luwu())?);
            Ok(())
        })
    }

    /// Abandons it, as `coroutine.close` does. It must not be running, nor waiting for one that is.
    pub fn close(&self) -> Result<()> {
        self.inspect(|vm, thread| match thread.reset(vm) {
            true => Ok(()),
            false => Err(vm.error(format!("cannot close {} coroutine", thread.status().name()))),
        })
    }
}
