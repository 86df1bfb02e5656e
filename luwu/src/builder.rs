//! The choices that are made once, when a VM is created.

use std::io::{self, Write};
use std::rc::Rc;
use std::time::Instant;

use luwu_compiler::Options;

use crate::require::{self, Loader};
use crate::stack::Stack;
use crate::{Flag, Flags, Luwu, Result, Value, globals};

/// Configures a [`Luwu`].
///
/// ```
/// use luwu::{Flag, Luwu};
///
/// let luwu = Luwu::builder().flag(Flag::LuwuBufferMemcmp, true).optimization_level(2).loadstring(true).build()?;
/// assert!(luwu.load("loadstring('return buffer.memcmp ~= nil')()").eval::<bool>()?);
/// # Ok::<(), luwu::Error>(())
/// ```
#[must_use]
pub struct Builder {
    options: Options,
    is_sandboxed: bool,
    has_getfenv: bool,
    has_loadstring: bool,
    has_collectgarbage: bool,
    memory_limit: Option<usize>,
    deadline: Option<Instant>,
    output: Option<Box<dyn Write>>,
    loader: Option<Box<dyn Loader>>,
    #[cfg(feature = "jit")]
    jit: Option<luwu_jit::Options>,
}

impl Default for Builder {
    fn default() -> Builder {
        Builder {
            options: Options::default(),
            is_sandboxed: true,
            has_getfenv: false,
            has_loadstring: false,
            has_collectgarbage: false,
            memory_limit: None,
            deadline: None,
            output: None,
            loader: None,
            #[cfg(feature = "jit")]
            jit: Some(luwu_jit::Options::default()),
        }
    }
}

impl Builder {
    /// Replaces all of the VM's flags, which start as a [snapshot](Flags::snapshot) of the process's defaults.
    pub fn flags(mut self, flags: Flags) -> Builder {
        self.options.flags = flags;
        self
    }

    /// Turns one flag on or off.
    pub fn flag(mut self, flag: Flag, on: bool) -> Builder {
        self.options.flags.set(flag, on);
        self
    }

    /// Whether the libraries, and the table that holds them, are read-only, and scripts are kept from each other's
    /// globals. They are by default.
    pub fn sandbox(mut self, on: bool) -> Builder {
        self.is_sandboxed = on;
        self
    }

    /// How hard the compiler works, from 0 to 2. The default is 1. No level changes what a script does.
    pub fn optimization_level(mut self, level: u8) -> Builder {
        self.options.optimization_level = level;
        self
    }

    /// What the compiler keeps about the source: nothing at 0, lines and function names at 1 (the default), and the
    /// names of variables too at 2.
    pub fn debug_level(mut self, level: u8) -> Builder {
        self.options.debug_level = level;
        self
    }

    /// What compiled code counts for [`Function::coverage`](crate::Function::coverage): nothing at 0 (the default),
    /// statements at 1, and expressions too at 2.
    pub fn coverage_level(mut self, level: u8) -> Builder {
        self.options.coverage_level = level;
        self
    }

    /// Limits the VM's heap, libraries included. Garbage does not count. A script that needs more fails with
    /// `not enough memory`, which reaches the host as [`Error::Memory`](crate::Error::Memory), and the VM stays usable.
    ///
    /// The heap may pass the limit for a moment, by an eighth or 128 KiB. What the host's own values hold, such as a
    /// `Vec` in a userdata, is not counted.
    ///
    /// ```
    /// let luwu = luwu::Luwu::builder().memory_limit(1 << 20).build()?;
    /// let hoard = luwu.load("local kept = {} while true do table.insert(kept, {}) end").exec();
    /// assert!(matches!(hoard, Err(luwu::Error::Memory)));
    /// assert_eq!(luwu.load("#string.rep('a', 1000)").eval::<i32>()?, 1000);
    /// # Ok::<(), luwu::Error>(())
    /// ```
    pub fn memory_limit(mut self, bytes: usize) -> Builder {
        self.memory_limit = Some(bytes);
        self
    }

    /// Gives the VM its first [deadline](Luwu::set_deadline).
    pub fn deadline(mut self, deadline: Instant) -> Builder {
        self.deadline = Some(deadline);
        self
    }

    /// Whether scripts in a sandbox get `getfenv` and `setfenv`, as they do in the `luwu` command and with no sandbox.
    /// With those a script can change the VM's globals, and the globals of any function that it is given or called by.
    pub fn getfenv(mut self, on: bool) -> Builder {
        self.has_getfenv = on;
        self
    }

    /// Whether scripts get `loadstring`, as they do in the `luwu` command. It takes source text, never bytecode.
    ///
    /// In a sandbox without [`getfenv`](Builder::getfenv), each chunk gets [globals of its own](Luwu::create_environment).
    /// Otherwise it gets [its thread's](crate::Thread::set_globals).
    pub fn loadstring(mut self, on: bool) -> Builder {
        self.has_loadstring = on;
        self
    }

    /// Whether scripts get `collectgarbage`, with the options `"collect"` and `"count"`, as in the `luwu` command.
    pub fn collectgarbage(mut self, on: bool) -> Builder {
        self.has_collectgarbage = on;
        self
    }

    /// Where `print` writes, instead of to standard output. The VM neither buffers nor flushes it.
    pub fn output(mut self, output: impl Write + 'static) -> Builder {
        self.output = Some(Box::new(output));
        self
    }

    /// Gives scripts [`require`], over the modules that `loader` finds.
    pub fn loader(mut self, loader: impl Loader + 'static) -> Builder {
        self.loader = Some(Box::new(loader));
        self
    }

    /// How hot code is compiled to machine code, or `None` to only interpret. It is compiled by default.
    #[cfg(feature = "jit")]
    pub fn jit(mut self, options: Option<luwu_jit::Options>) -> Builder {
        self.jit = options;
        self
    }

    /// Creates the VM, which can fail only for lack of memory, or of a thread to watch the deadline.
    pub fn build(self) -> Result<Luwu> {
        let luwu = Luwu::empty(self.options, self.is_sandboxed && !self.has_getfenv)?;
        let stack = Stack::open(&luwu)?;
        stack.check(luwu_stdlib::open(stack.vm()))?;
        #[cfg(feature = "jit")]
        if let Some(options) = self.jit {
            stack.check(luwu_jit::install(stack.vm(), options))?;
        }
        if let Some(output) = self.output {
            set_output(&luwu, output);
        }
        if self.has_loadstring {
            luwu.globals()?.set("loadstring", globals::loadstring(&luwu)?)?;
        }
        if self.has_collectgarbage {
            luwu.globals()?.set("collectgarbage", globals::collectgarbage(&luwu)?)?;
        }
        if let Some(loader) = self.loader {
            luwu.globals()?.set("require", require::create_function(&luwu, loader)?)?;
        }
        if luwu.0.is_isolated {
            let globals = luwu.globals()?;
            ["getfenv", "setfenv"].into_iter().try_for_each(|name| globals.raw_set(name, Value::Nil))?;
        }
        if self.is_sandboxed {
            let vm = stack.vm();
            stack.check(luwu_stdlib::sandbox(vm))?;
            vm.main_thread().set_globals(vm, stack.check(luwu_stdlib::sandboxed_environment(vm))?);
        }
        drop(stack);
        luwu.set_memory_limit(self.memory_limit);
        if self.deadline.is_some() {
            luwu.set_deadline(self.deadline)?;
        }
        Ok(luwu)
    }
}

/// `print` may hold raw values while it writes, so the VM is sealed against whatever `output` does.
fn set_output(luwu: &Luwu, mut output: Box<dyn Write>) {
    let state = Rc::downgrade(&luwu.0);
    let write = move |bytes: &[u8]| {
        let state = state.upgrade().expect("scripts run only while their VM lives");
        // An error may wrap a type of the host's, whose code must not run once the seal is off.
        let flatten = |error: io::Error| io::Error::new(error.kind(), error.to_string());
        let outcome = state.sealed(|| state.catch_panic(|| output.write_all(bytes).map_err(flatten)));
        outcome.unwrap_or_else(|| Err(io::Error::other("the output panicked")))
    };
    luwu_stdlib::set_output(luwu.vm(), Box::new(write));
}
