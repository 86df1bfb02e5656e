//! `require`, by Luau's rules for paths.
//!
//! A path starts with `./` or `../`, which are relative to the requiring module, with `@self`, which is that module
//! itself, or with an alias from a configuration file. It names nodes of a tree, each of which may be a module and may
//! have children. The tree is a [`Loader`]'s: a [`FileSystemLoader`], or the host's own.
//!
//! ```
//! use luwu::require::FileSystemLoader;
//!
//! # let folder = tempfile::tempdir()?;
//! # let folder = folder.path();
//! std::fs::write(folder.join("greeting.luwu"), "return 'hello'")?;
//! let luwu = luwu::Luwu::builder().loader(FileSystemLoader::new()).build()?;
//!
//! let main = folder.join("main.luwu");
//! std::fs::write(&main, "return require('./greeting')")?;
//! let chunk = luwu.load(std::fs::read(&main)?).set_name(FileSystemLoader::chunk_name(&main));
//! assert_eq!(chunk.call::<String>(())?, "hello");
//! # Ok::<(), luwu::Error>(())
//! ```
//!
//! A module runs once, in a coroutine with [globals of its own](Luwu::create_environment), and returns one value.
//! Modules that use `export` may require each other in a cycle, if none reads from another until that has finished.

mod cache;
mod config;
mod file_system;
mod navigate;

use std::cell::RefCell;

pub(crate) use cache::Cache;
pub use config::Config;
pub use file_system::FileSystemLoader;
use luwu_vm::Builtin;
pub use navigate::{NavigateError, Navigator, navigate};

use crate::{Error, Function, Luwu, LuwuString, MultiValue, Result, Table, ThreadStatus, Value, callback};

/// A tree of modules. Its methods are about the node that the [`Navigator`] is on.
pub trait Loader: Navigator {
    /// Whether the chunk named `requirer` may use `require`.
    fn is_require_allowed(&self, _requirer: &str) -> bool {
        true
    }

    /// A name that only this module has, however it was reached, or `None` if the node is not a module.
    fn cache_key(&self) -> Option<String>;

    /// The function that runs this module, with `environment` as its globals. Its chunk's name is what
    /// [`Navigator::reset`] will be given when the module requires another.
    fn load(&self, luwu: &Luwu, environment: Table) -> Result<Function>;
}

/// The failure of a module that a script required.
#[derive(Debug, thiserror::Error)]
#[error("error while running module: {0}")]
struct ModuleFailure(#[source] Error);

impl Luwu {
    /// Forgets the modules that have been loaded, so that `require` runs them again.
    pub fn clear_module_cache(&self) {
        self.0.modules.clear();
    }
}

pub(crate) fn create_function(luwu: &Luwu, loader: Box<dyn Loader>) -> Result<Function> {
    static DEFINITION: Builtin = callback::named("require");
    let loader = RefCell::new(loader);
    luwu.create_callback(&DEFINITION, move |luwu, path: LuwuString| {
        let mut loader = loader.try_borrow_mut().map_err(|_| Error::runtime("require was called by its own loader"))?;
        let key = resolve(luwu, &mut **loader, &path.to_string_lossy()?)?;
        if let Some(value) = luwu.0.modules.get(luwu, &key)? {
            return Ok(value);
        }
        let environment = luwu.create_environment()?;
        let function = loader.load(luwu, environment.clone()).map_err(|error| match error {
            Error::Syntax(_) | Error::Load(_) => Error::external(ModuleFailure(error)),
            _ => error,
        })?;
        // The module's own calls of `require` need the loader.
        drop(loader);
        let uses_export = function.object(luwu)?.uses_export();
        luwu.0.modules.fill(key, uses_export, || run(luwu, function, &environment))
    })
}

/// Moves `loader` to the module at `path`, and returns its key in the cache.
fn resolve(luwu: &Luwu, loader: &mut dyn Loader, path: &str) -> Result<String> {
    let requirer = requirer(luwu).filter(|requirer| loader.is_require_allowed(requirer));
    let requirer = requirer.ok_or_else(|| Error::verbatim("require is not supported in this context".to_owned()))?;
    navigate(loader, &requirer, path).map_err(Error::verbatim)?;
    loader.cache_key().ok_or_else(|| Error::verbatim("no module present at resolved path".to_owned()))
}

/// The chunk of the innermost script function, which need not be the caller: that may be `pcall`.
fn requirer(luwu: &Luwu) -> Option<String> {
    let vm = luwu.vm();
    let frame = vm.thread().calls(0).find(|frame| frame.line.is_some())?;
    Some(String::from_utf8_lossy(frame.function.source()).into_owned())
}

fn run(luwu: &Luwu, function: Function, environment: &Table) -> Result<Value> {
    let thread = luwu.create_thread(function)?;
    thread.set_globals(environment)?;
    let results: MultiValue = thread.resume(()).map_err(|error| match &error {
        Error::Runtime(runtime) if !runtime.is_text => Error::runtime("unknown error while running module"),
        _ => Error::external(ModuleFailure(error)),
    })?;
    match <[Value; 1]>::try_from(results.0) {
        _ if thread.status()? == ThreadStatus::Resumable => Err(Error::runtime("module can not yield")),
        Ok([value]) => Ok(value),
        Err(_) => Err(Error::runtime("module must return a single value")),
    }
}
