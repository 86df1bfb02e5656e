//! Running files as `luau` does: in one VM, each in a coroutine with globals of its own.

use std::ffi::OsString;
use std::mem;

use luwu::require::FileSystemLoader;
use luwu::{Error, Function, IntoLuwuMulti, Luwu, LuwuString, MultiValue, Result, Table, ThreadStatus, Variadic};

use crate::arguments::RunArguments;
use crate::console::{Console, Status};
use crate::coverage::Coverage;
use crate::input::{self, Input};
use crate::interrupt::CtrlC;
use crate::profile::Profile;
use crate::{diagnostic, repl};

/// The VM, and what a script needs around it.
pub struct Runner<'a> {
    pub luwu: Luwu,
    pub console: &'a Console,
    /// The `...` of every chunk.
    pub arguments: Variadic<LuwuString>,
    ctrl_c: CtrlC,
    coverage: Option<Coverage>,
    profile: Option<Profile>,
}

/// Why a script did not return.
pub enum Stop {
    /// It failed, and this is what to tell the user.
    Failed(String),
    /// The user pressed Ctrl-C, and this is where it was.
    Interrupted(String),
    /// Standard output takes nothing more.
    Silenced,
}

pub fn run(arguments: &RunArguments, console: &Console) -> Result<()> {
    let runner = Runner::new(arguments, console)?;
    let outcome = match &arguments.files[..] {
        [] => repl::run(&runner, &runner.luwu.globals()?),
        files => runner.run_all(&Input::find_all(files, console), arguments.interactive),
    };
    let outcome = outcome.and_then(|()| runner.write_reports(arguments));
    // The process is about to end, which frees the heap faster than sweeping it would.
    mem::forget(runner);
    outcome
}

impl Runner<'_> {
    fn new<'a>(arguments: &RunArguments, console: &'a Console) -> Result<Runner<'a>> {
        let builder = arguments.language.builder().jit(arguments.jit());
        let builder = builder.getfenv(true).loadstring(true).collectgarbage(true);
        let coverage = arguments.coverage.then(Coverage::default);
        let builder = match &coverage {
            Some(coverage) => builder.coverage_level(1).loader(coverage.loader()),
            None => builder.loader(FileSystemLoader::new()),
        };
        let luwu = builder.output(console.clone()).build()?;
        let profile = arguments.profile.map(|rate| Profile::start(&luwu, rate)).transpose()?;
        console.stop_on_breakage(luwu.interrupter());
        let convert = |argument: &OsString| luwu.create_string(argument.as_encoded_bytes());
        let arguments = arguments.program_args.iter().map(convert).collect::<Result<_>>()?;
        Ok(Runner { ctrl_c: CtrlC::install(luwu.interrupter())?, luwu, console, arguments, coverage, profile })
    }

    /// A script's failure, or Ctrl-C, does not keep these from being written.
    fn write_reports(&self, arguments: &RunArguments) -> Result<()> {
        if let Some(profile) = &self.profile {
            self.console.write_file(&arguments.profile_output, profile.report());
        }
        if let Some(coverage) = &self.coverage {
            self.console.write_file(&arguments.coverage_output, coverage.report()?);
        }
        Ok(())
    }

    /// One file's failure does not keep the rest from running.
    fn run_all(&self, inputs: &[Input], is_interactive: bool) -> Result<()> {
        // Every file reads through to these, so none may change them.
        self.luwu.globals()?.set_readonly(true)?;
        let mut last_globals = None;
        for input in inputs {
            let globals = last_globals.insert(self.luwu.create_environment()?);
            match self.run_file(input, globals) {
                Ok(()) => {}
                Err(Stop::Failed(report)) => self.console.fail(report),
                Err(Stop::Silenced) => return Ok(()),
                Err(Stop::Interrupted(report)) => {
                    self.console.warn(report);
                    self.console.worsen(Status::Interrupted);
                    break;
                }
            }
        }
        last_globals.filter(|_| is_interactive).map_or(Ok(()), |globals| repl::run(self, &globals))
    }

    fn run_file(&self, input: &Input, globals: &Table) -> Result<(), Stop> {
        let Some(code) = input.read(self.console) else { return Ok(()) };
        let function =
            self.luwu.load(code).set_name(input.chunk_name()).set_environment(globals.clone()).into_function();
        let function = function.map_err(|error| Stop::Failed(diagnostic::explain(&error)))?;
        if let (Some(coverage), Input::File(path)) = (&self.coverage, input) {
            coverage.track(&input::with_implied_extension(path), &function);
        }
        self.profile.as_ref().inspect(|profile| profile.skip());
        self.execute(function, globals, self.arguments.clone(), "stacktrace").map(drop)
    }

    /// Runs `function` in a coroutine, and writes out what it printed. A report lists its calls under `heading`.
    pub fn execute(
        &self,
        function: Function,
        globals: &Table,
        arguments: impl IntoLuwuMulti,
        heading: &str,
    ) -> Result<MultiValue, Stop> {
        let (outcome, was_interrupted) = self.ctrl_c.watch(|| {
            let thread = self.luwu.create_thread(function)?;
            thread.set_globals(globals)?;
            let results = thread.resume(arguments)?;
            Ok(match thread.status()? {
                ThreadStatus::Resumable => {
                    Err(diagnostic::with_traceback("thread yielded unexpectedly", heading, &thread.traceback()?))
                }
                _ => Ok(results),
            })
        });
        let is_silenced = self.console.is_broken();
        let outcome = outcome.unwrap_or_else(|error: Error| {
            Err(diagnostic::with_traceback(
                &diagnostic::explain(&error),
                heading,
                error.traceback().unwrap_or_default(),
            ))
        });
        self.console.drain();
        match outcome {
            _ if is_silenced => Err(Stop::Silenced),
            outcome if was_interrupted => Err(Stop::Interrupted(outcome.err().unwrap_or("interrupted".to_owned()))),
            Ok(_) if self.console.is_broken() => Err(Stop::Silenced),
            outcome => outcome.map_err(Stop::Failed),
        }
    }
}
