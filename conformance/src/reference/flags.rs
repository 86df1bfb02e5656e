//! The reference's own feature flags, set as its command line sets them.
//!
//! They are process-wide and unsynchronised, so everything that writes one, or compiles, does it through this module.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use mlua::{Lua, ffi};

/// The version whose sources [`ALWAYS_ON`] was taken from.
const VERSION: &str = "0.740";

/// Every `Luau*` flag that the sources declare with `LUAU_FASTFLAGVARIABLE` or its dynamic form, less [`FAST_PCALL`],
/// `LuauSolverV2` (which the command line leaves off), and `LuauCompileEmitVectorDouble` and `LuauBytecodeCostModel`
/// (which change only how bytecode is stored).
const ALWAYS_ON: &str = include_str!("flags.txt");

/// This one speeds up `pcall`, but mlua rejects the bytecode, and so could not load the chunks that a new state needs.
const FAST_PCALL: &str = "LuauCompileFastpcall";

static COMPILER: LazyLock<Mutex<()>> = LazyLock::new(|| {
    assert_eq!(ffi::luau_version(), Some(VERSION), "flags.txt lists the flags of another version of Luau");
    for name in ALWAYS_ON.lines() {
        // A flag is unknown when the linker has dropped the code that declares it.
        let _ = Lua::set_fflag(name, true);
    }
    Mutex::new(())
});

fn lock_compiler(fast_pcall: bool) -> MutexGuard<'static, ()> {
    let guard = COMPILER.lock().unwrap_or_else(PoisonError::into_inner);
    Lua::set_fflag(FAST_PCALL, fast_pcall).expect("the compiler is linked");
    guard
}

/// A state with the standard libraries, which never generates native code on its own.
pub fn new_state() -> Lua {
    let _guard = lock_compiler(false);
    let lua = Lua::new();
    lua.enable_jit(false);
    lua
}

/// Compiles as the reference's command line does. A syntax error yields bytecode that fails to load with its message.
pub fn compile(source: &[u8], optimization_level: u8) -> Vec<u8> {
    let mut options = ffi::lua_CompileOptions::default();
    options.optimizationLevel = optimization_level.into();
    options.typeInfoLevel = 1;
    let _guard = lock_compiler(true);
    // SAFETY: every pointer in the options is null, which the compiler takes as "none".
    unsafe { ffi::luau_compile(source, options) }
}
