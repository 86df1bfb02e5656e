//! luwu, the subject of the tests, driven only through its public API.

use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;

use luwu::{Builder, Flags, JitOptions, Luwu, LuwuString, Thread, ThreadStatus};

use crate::loading::Stages;
use crate::{
    BENCHMARK_OPTIMIZATION_LEVEL, CHUNK_NAME, Dialect, Ending, Launcher, Program, Script, Timed, Transcript,
    UNEXPECTED_YIELD, Worker,
};

/// How a script gets into the VM.
#[derive(Clone, Copy, Debug)]
pub enum Route {
    /// Straight from the compiler.
    Source,
    /// Compiled, encoded and decoded.
    StoredBytecode,
}

/// How to run a test script.
#[derive(Clone, Copy, Debug)]
pub struct Setup {
    /// All of the VM's flags.
    pub flags: Flags,
    /// For the script, and for what it gives to `loadstring`.
    pub optimization_level: u8,
    /// How the script is loaded.
    pub route: Route,
    /// Whether hot code is compiled.
    pub has_jit: bool,
}

/// Runs a test script.
pub fn transcript(script: &Script, setup: Setup) -> Transcript {
    let vm = TestVm::new(script.dialect, setup).expect("there is memory for a VM");
    vm.run(&script.source)
}

/// Compiles a benchmark program for the interpreter.
pub fn interpreter(script: &Script) -> Launcher {
    launcher(script, false)
}

/// Compiles a benchmark program for a VM with the JIT. Compiling to machine code is part of each run.
pub fn jit(script: &Script) -> Launcher {
    launcher(script, true)
}

/// Loads a benchmark program once, into a VM with the JIT. Each run calls it again, with the machine code so far.
pub fn warm_jit(script: &Script) -> Launcher {
    let loaded = benchmark_vm(script.flags, true, BENCHMARK_OPTIMIZATION_LEVEL)
        .build()
        .and_then(|luwu| Ok((luwu.load(&script.source[..]).set_name(CHUNK_NAME).into_function()?, luwu)));
    Box::new(move || {
        let (function, luwu) = loaded.as_ref().map_err(message)?;
        let thread = luwu.create_thread(function.clone()).map_err(message)?;
        Ok(Box::new(Coroutine { thread, _luwu: luwu.clone() }))
    })
}

/// Loads a script that yields.
pub fn worker(script: &Script) -> Result<Box<dyn Worker>, String> {
    let luwu =
        benchmark_vm(script.flags, false, BENCHMARK_OPTIMIZATION_LEVEL).getfenv(true).build().map_err(message)?;
    Ok(Box::new(Coroutine::load(&luwu, &script.source).map_err(message)?))
}

/// A program that takes `script` through `stages`, and does not run it.
pub fn loader(script: &Script, stages: Stages) -> Launcher {
    let flags = script.flags;
    let (code, level) = match stages {
        Stages::CompileAndLoad(level) => (Ok(script.source.clone()), level),
        Stages::Load => {
            let luwu = benchmark_vm(flags, false, BENCHMARK_OPTIMIZATION_LEVEL).build();
            (luwu.and_then(|luwu| compile(&luwu, &script.source)).map_err(message), BENCHMARK_OPTIMIZATION_LEVEL)
        }
    };
    Box::new(move || {
        let (luwu, code) = (benchmark_vm(flags, false, level).build().map_err(message)?, code.clone()?);
        Ok(Box::new(Timed(move || Coroutine::load(&luwu, &code).map(drop).map_err(message))))
    })
}

fn benchmark_vm(flags: Flags, has_jit: bool, optimization_level: u8) -> Builder {
    Luwu::builder().flags(flags).jit(has_jit.then(JitOptions::default)).optimization_level(optimization_level)
}

fn launcher(script: &Script, has_jit: bool) -> Launcher {
    let flags = script.flags;
    let new_vm = move || benchmark_vm(flags, has_jit, BENCHMARK_OPTIMIZATION_LEVEL).build();
    let bytecode = new_vm().and_then(|luwu| compile(&luwu, &script.source));
    Box::new(move || {
        let bytecode = bytecode.as_ref().map_err(message)?;
        Ok(Box::new(new_vm().and_then(|luwu| Coroutine::load(&luwu, bytecode)).map_err(message)?))
    })
}

/// An unsandboxed VM with the globals that test scripts use, whose output is kept.
pub struct TestVm {
    luwu: Luwu,
    route: Route,
    printed: Printed,
}

impl TestVm {
    /// A VM for scripts in `dialect`.
    pub fn new(dialect: Dialect, setup: Setup) -> luwu::Result<TestVm> {
        let printed = Printed::default();
        let luwu = Luwu::builder()
            .flags(setup.flags)
            .optimization_level(setup.optimization_level)
            .sandbox(false)
            .jit(setup.has_jit.then(JitOptions::default))
            .loadstring(true)
            .collectgarbage(true)
            .output(printed.clone())
            .build()?;
        if dialect == Dialect::Luwu {
            let frozen = |luwu: &Luwu, text: LuwuString| luwu.create_frozen_buffer(text.as_bytes()?[..].into());
            let external = |luwu: &Luwu, text: LuwuString| luwu.create_external_buffer(text.as_bytes()?.to_vec());
            luwu.globals()?.set("frozenbuffer", luwu.create_function(frozen)?)?;
            luwu.globals()?.set("externalbuffer", luwu.create_function(external)?)?;
        }
        Ok(TestVm { luwu, route: setup.route, printed })
    }

    /// Runs `source` in a new coroutine.
    pub fn run(&self, source: &[u8]) -> Transcript {
        let coroutine = match self.route {
            Route::Source => Coroutine::load(&self.luwu, source),
            Route::StoredBytecode => compile(&self.luwu, source).and_then(|code| Coroutine::load(&self.luwu, &code)),
        };
        let ending = coroutine.map_err(message).and_then(|mut coroutine| coroutine.run());
        Transcript { printed: self.printed.0.take(), ending }
    }
}

#[derive(Clone, Default)]
struct Printed(Rc<RefCell<Vec<u8>>>);

impl Write for Printed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A thread whose chunk has not started.
struct Coroutine {
    thread: Thread,
    /// A handle does not keep its VM alive.
    _luwu: Luwu,
}

impl Coroutine {
    fn load(luwu: &Luwu, code: &[u8]) -> luwu::Result<Coroutine> {
        let function = luwu.load(code).set_name(CHUNK_NAME).into_function()?;
        Ok(Coroutine { thread: luwu.create_thread(function)?, _luwu: luwu.clone() })
    }
}

impl Program for Coroutine {
    fn run(&mut self) -> Ending {
        match self.thread.resume::<()>(()).and_then(|()| self.thread.status()).map_err(message)? {
            ThreadStatus::Finished => Ok(()),
            _ => Err(UNEXPECTED_YIELD.into()),
        }
    }
}

impl Worker for Coroutine {
    fn resume(&mut self, amount: u32) -> Result<f64, String> {
        self.thread.resume(amount).map_err(message)
    }
}

fn compile(luwu: &Luwu, source: &[u8]) -> luwu::Result<Vec<u8>> {
    luwu.load(source).set_name(CHUNK_NAME).to_bytecode()
}

fn message(error: impl ToString) -> String {
    error.to_string()
}
