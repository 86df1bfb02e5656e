//! Reference Luau, set up to behave and perform as its own command line does.
//!
//! Loading and resuming go through the C API: mlua rejects some of the bytecode, and adds a traceback to an error.

mod flags;
mod globals;

use std::ffi::{CStr, CString};
use std::{ptr, thread};

pub use flags::compile;
pub(crate) use flags::new_state;
use mlua::ffi::{self, lua_State};
use mlua::{Lua, LuaString, Thread};

use crate::loading::Stages;
use crate::{
    BENCHMARK_OPTIMIZATION_LEVEL, CHUNK_NAME, Ending, Launcher, Program, Script, Timed, Transcript, UNEXPECTED_YIELD,
    Worker,
};

/// At level 2 the reference folds some programs to wrong answers.
const TEST_OPTIMIZATION_LEVEL: u8 = 1;

/// The reference recurses natively, and counts on as much stack as a main thread has.
const STACK_SIZE: usize = 8 << 20;

/// Runs a test script.
pub fn transcript(script: &Script) -> Transcript {
    let run = || {
        let lua = flags::new_state();
        globals::install(&lua).expect("a new state accepts globals");
        let bytecode = flags::compile(&script.source, TEST_OPTIMIZATION_LEVEL);
        let ending = Coroutine::load(&lua, &bytecode).and_then(|mut coroutine| coroutine.run());
        Transcript { printed: globals::printed(&lua), ending }
    };
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, run);
        thread.expect("a thread can be started").join().expect("the reference does not panic")
    })
}

/// Compiles a benchmark program for the interpreter.
pub fn interpreter(script: &Script) -> Launcher {
    launcher(script, false)
}

/// Compiles a benchmark program for a state that turns all of it into native code as it loads.
pub fn native(script: &Script) -> Launcher {
    launcher(script, true)
}

/// Loads a benchmark program once, as native code. Each run calls it again in the same state.
pub fn warm_native(script: &Script) -> Launcher {
    let holder = loaded(&flags::compile(&script.source, BENCHMARK_OPTIMIZATION_LEVEL), true);
    Box::new(move || {
        let holder = holder.as_ref()?;
        let coroutine = Coroutine::new(&holder.lua);
        // SAFETY: both threads are alive and of one state, and the holder's only value is the chunk.
        unsafe { ffi::lua_xpush(holder.thread.state(), coroutine.thread.state(), -1) };
        Ok(Box::new(coroutine))
    })
}

/// Loads a script that yields.
pub fn worker(script: &Script) -> Result<Box<dyn Worker>, String> {
    let bytecode = flags::compile(&script.source, BENCHMARK_OPTIMIZATION_LEVEL);
    Ok(Box::new(Coroutine::load(&sandboxed_state(), &bytecode)?))
}

/// A program that takes `script` through `stages`, and does not run it.
pub fn loader(script: &Script, stages: Stages) -> Launcher {
    let (source, bytecode) = (script.source.clone(), flags::compile(&script.source, BENCHMARK_OPTIMIZATION_LEVEL));
    Box::new(move || {
        let (lua, source, bytecode) = (sandboxed_state(), source.clone(), bytecode.clone());
        Ok(Box::new(Timed(move || match stages {
            Stages::CompileAndLoad(level) => Coroutine::load(&lua, &flags::compile(&source, level)).map(drop),
            Stages::Load => Coroutine::load(&lua, &bytecode).map(drop),
        })))
    })
}

fn sandboxed_state() -> Lua {
    let lua = flags::new_state();
    lua.sandbox(true).expect("a new state can be sandboxed");
    lua
}

fn launcher(script: &Script, is_native: bool) -> Launcher {
    let bytecode = flags::compile(&script.source, BENCHMARK_OPTIMIZATION_LEVEL);
    Box::new(move || Ok(Box::new(loaded(&bytecode, is_native)?)))
}

fn loaded(bytecode: &[u8], is_native: bool) -> Result<Coroutine, String> {
    let coroutine = Coroutine::load(&sandboxed_state(), bytecode)?;
    if is_native {
        // SAFETY: the chunk is on top of the thread's stack, and `mlua` has given the state a code generator.
        unsafe { ffi::luau_codegen_compile(coroutine.thread.state(), -1) };
    }
    Ok(coroutine)
}

/// A thread whose only value is a chunk that has not started.
struct Coroutine {
    thread: Thread,
    lua: Lua,
}

impl Coroutine {
    fn new(lua: &Lua) -> Coroutine {
        // SAFETY: `exec_raw` leaves room for the thread, and returns it.
        let thread: Thread = unsafe { lua.exec_raw((), |state| _ = ffi::lua_newthread(state)) }
            .expect("a new state has memory for a thread");
        Coroutine { thread, lua: lua.clone() }
    }

    fn load(lua: &Lua, bytecode: &[u8]) -> Result<Coroutine, String> {
        let coroutine = Coroutine::new(lua);
        let name = CString::new(CHUNK_NAME).expect("the chunk name has no NUL");
        // SAFETY: the thread is alive and its stack is empty.
        if unsafe { load(coroutine.thread.state(), &name, bytecode) } { Ok(coroutine) } else { Err(coroutine.error()) }
    }

    /// The text of the error that loading or running left on the stack.
    fn error(&self) -> String {
        // SAFETY: the thread belongs to this state and has the error on top. `exec_raw` leaves room for it and for its
        // text, and catches what `__tostring` may raise.
        let text = unsafe {
            self.lua.exec_raw::<LuaString>((), |state| {
                ffi::lua_xmove(self.thread.state(), state, 1);
                ffi::luaL_tolstring_(state, -1, ptr::null_mut());
                ffi::lua_remove(state, -2);
            })
        };
        text.map_or_else(|error| error.to_string(), |text| text.to_string_lossy())
    }
}

impl Program for Coroutine {
    fn run(&mut self) -> Ending {
        // SAFETY: the thread is alive, and Luau refuses to resume one that is in no state to run.
        match unsafe { ffi::lua_resume_(self.thread.state(), ptr::null_mut(), 0) } {
            ffi::LUA_OK => Ok(()),
            ffi::LUA_YIELD => Err(UNEXPECTED_YIELD.into()),
            _ => Err(self.error()),
        }
    }
}

impl Worker for Coroutine {
    fn resume(&mut self, amount: u32) -> Result<f64, String> {
        let state = self.thread.state();
        // SAFETY: as in `run`. A thread that is new or has yielded has room for the argument.
        unsafe {
            ffi::lua_pushnumber(state, amount.into());
            if ffi::lua_resume_(state, ptr::null_mut(), 1) != ffi::LUA_YIELD {
                return Err(self.error());
            }
            let yielded = ffi::lua_tonumber(state, -1);
            ffi::lua_settop(state, 0);
            Ok(yielded)
        }
    }
}

/// Pushes the chunk, with the thread's globals, or else its error, and says whether it loaded.
///
/// # Safety
/// `state` is a live thread with room for a value, and `bytecode` came from the compiler.
unsafe fn load(state: *mut lua_State, name: &CStr, bytecode: &[u8]) -> bool {
    // SAFETY: as the caller promises.
    unsafe { ffi::luau_load(state, name.as_ptr(), bytecode.as_ptr().cast(), bytecode.len(), 0) == 0 }
}
