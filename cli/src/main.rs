//! The `luwu` command: runs files, compiles them, or starts a REPL.

#![forbid(unsafe_code)]

mod arguments;
mod compile;
mod console;
mod coverage;
mod definitions;
mod diagnostic;
mod flags;
mod input;
mod interrupt;
mod profile;
mod repl;
mod run;

use std::process::ExitCode;

use arguments::{Arguments, Command};
use console::Console;

fn main() -> ExitCode {
    let arguments = Arguments::read();
    let console = Console::new();
    let outcome = match arguments.command {
        Some(Command::Compile(arguments)) => compile::write_bytecode(&arguments, &console),
        Some(Command::Flags(arguments)) => {
            flags::list(arguments.flags(), &console);
            Ok(())
        }
        Some(Command::Definitions(arguments)) => {
            console.print(definitions::generate(arguments.flags()));
            Ok(())
        }
        Some(Command::Completions { shell }) => {
            console.print(arguments::completions(shell));
            Ok(())
        }
        None if arguments.run.dump_bc => compile::list_bytecode(&arguments.run, &console),
        None => run::run(&arguments.run, &console),
    };
    if let Err(error) = outcome {
        console.fail(format_args!("luwu: {error}"));
    }
    console.finish()
}
