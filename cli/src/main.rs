//! The `luwu` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    let (mut flags, mut optimization_level, mut dump) = (luwu::Flags::command_line(), 1, false);
    for argument in std::env::args().skip(1) {
        let outcome = if let Some(list) = argument.strip_prefix("--fflags=") {
            flags.apply(list).map_err(|error| error.to_string())
        } else if let Some(level) = argument.strip_prefix("-O") {
            level.parse::<u8>().map(|level| optimization_level = level).map_err(|error| error.to_string())
        } else if argument == "--dump-bc" {
            dump = true;
            Ok(())
        } else {
            let source = std::fs::read(&argument).map_err(|error| format!("{argument}: {error}"));
            source.and_then(|source| luwu::run(&source, &format!("@{argument}"), flags, optimization_level, dump))
        };
        if let Err(message) = outcome {
            eprintln!("{message}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}
