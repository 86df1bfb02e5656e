//! The command line. Its documentation comments are the text of `--help`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand, value_parser};
use clap_complete::Shell;
use luwu::fflags::ListError;
use luwu::{Builder, Flags, JitOptions, Luwu};

/// Run Luwu and Luau programs. With no FILE, start a REPL.
#[derive(Parser)]
#[command(
    name = "luwu",
    version,
    args_override_self = true,
    disable_help_subcommand = true,
    override_usage = "luwu [OPTIONS] [FILE]... [-a [ARG]...]\n       luwu <COMMAND> [OPTIONS]",
    after_help = "The exit status is 1 if a script fails, 2 for wrong usage, and 130 after Ctrl-C."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub run: RunArguments,
}

#[derive(Subcommand)]
pub enum Command {
    /// Write bytecode that `luwu FILE` runs
    Compile(CompileArguments),
    /// List the feature flags, and whether each is on
    Flags(FlagArguments),
    /// Print a luau-lsp definitions file for the libraries that the flags turn on
    Definitions(FlagArguments),
    /// Print a script that completes this command in a shell
    Completions {
        /// The shell that will run the script
        shell: Shell,
    },
}

#[derive(Args)]
pub struct RunArguments {
    /// Source or bytecode, a folder of .luwu, .luau and .lua files, or - for standard input
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Pass everything that follows to the program, as `...`
    #[arg(short = 'a', long, value_name = "ARG", num_args = 0.., allow_hyphen_values = true)]
    pub program_args: Vec<OsString>,
    /// Start a REPL after the last file, with its globals
    #[arg(short, long)]
    pub interactive: bool,
    /// List the files' bytecode instead of running them
    #[arg(long, requires = "files", conflicts_with_all = ["interactive", "program_args", "coverage", "profile"])]
    pub dump_bc: bool,
    #[command(flatten)]
    pub language: LanguageArguments,
    /// Write how often each line ran to coverage.out, as LCOV
    #[arg(long, requires = "files")]
    pub coverage: bool,
    /// Write the coverage here instead
    #[arg(long, value_name = "PATH", requires = "coverage", default_value = "coverage.out", hide_default_value = true)]
    pub coverage_output: PathBuf,
    /// Sample the calls RATE times a second [default: 1000], and write them to profile.out as folded stacks
    #[arg(long, value_name = "RATE", num_args = 0..=1, require_equals = true, default_missing_value = "1000")]
    #[arg(value_parser = value_parser!(u32).range(1..=100_000), requires = "files", conflicts_with = "interactive")]
    pub profile: Option<u32>,
    /// Write the profile here instead
    #[arg(long, value_name = "PATH", requires = "profile", default_value = "profile.out", hide_default_value = true)]
    pub profile_output: PathBuf,
    /// Compile hot code to machine code, as is the default
    #[arg(long, overrides_with = "no_jit")]
    codegen: bool,
    /// Only interpret
    #[arg(long)]
    no_jit: bool,
    /// Say on standard error what is compiled, and why it is compiled again or not at all
    #[arg(long, conflicts_with = "no_jit")]
    jit_report: bool,
    /// List the graph of whatever is compiled on standard error
    #[arg(long, conflicts_with = "no_jit")]
    dump_ir: bool,
    /// Name machine code for Linux's perf, in /tmp/perf-PID.map
    #[arg(long, conflicts_with = "no_jit")]
    perf_map: bool,
}

#[derive(Args)]
pub struct CompileArguments {
    /// Source, a folder of .luwu, .luau and .lua files, or - for standard input
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// Where to write one file's bytecode, or - for standard output [default: FILE with the extension .luwuc]
    #[arg(short, long, value_name = "PATH")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub language: LanguageArguments,
}

#[derive(Args)]
pub struct LanguageArguments {
    /// Optimization level, from 0 to 2
    #[arg(short = 'O', value_name = "LEVEL", default_value_t = 1, value_parser = value_parser!(u8).range(0..=2))]
    optimization_level: u8,
    /// Debug level: 0 keeps no lines, 1 keeps lines and function names, 2 keeps variable names too
    #[arg(short = 'g', value_name = "LEVEL", default_value_t = 1, value_parser = value_parser!(u8).range(0..=2))]
    debug_level: u8,
    #[command(flatten)]
    flags: FlagArguments,
}

#[derive(Args)]
pub struct FlagArguments {
    /// Set flags, as in A=true,B=false; a bare true or false sets all but the Lua* and Debug* ones [repeatable]
    #[arg(long, value_name = "LIST", value_parser = check_flag_list)]
    fflags: Vec<String>,
}

impl Arguments {
    /// The process's arguments. Wrong usage, and a request for help, end the process.
    pub fn read() -> Arguments {
        let matches = Arguments::command().get_matches();
        // These would be options for running files, which a command would ignore.
        if let Some(command) = matches.subcommand_name().filter(|_| matches.args_present()) {
            refuse(&format!("options go after '{command}'; to run a file of that name, write ./{command}"));
        }
        let arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
        if arguments.run.coverage && arguments.run.language.debug_level == 0 {
            refuse("--coverage needs line numbers, which -g0 leaves out");
        }
        arguments
    }
}

/// The script that completes these arguments in `shell`.
pub fn completions(shell: Shell) -> Vec<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "luwu", &mut script);
    script
}

/// Ends the process for wrong usage that only shows after parsing.
pub fn refuse(message: &str) -> ! {
    Arguments::command().error(ErrorKind::ArgumentConflict, message).exit()
}

impl RunArguments {
    pub fn jit(&self) -> Option<JitOptions> {
        // A closed standard error must not stop the script.
        let listener = |is_on: bool| {
            is_on.then(|| Box::new(|text: &str| drop(writeln!(io::stderr(), "{text}"))) as Box<dyn Fn(&str)>)
        };
        let (report, dump) = (listener(self.jit_report), listener(self.dump_ir));
        (!self.no_jit).then(|| JitOptions { report, dump, perf_map: self.perf_map, ..JitOptions::default() })
    }
}

impl LanguageArguments {
    pub fn builder(&self) -> Builder {
        let builder = Luwu::builder().flags(self.flags.flags());
        builder.optimization_level(self.optimization_level).debug_level(self.debug_level)
    }
}

impl FlagArguments {
    pub fn flags(&self) -> Flags {
        let mut flags = Flags::command_line();
        flags.apply(&self.fflags.join(",")).expect("each list was checked as it was parsed");
        flags
    }
}

fn check_flag_list(list: &str) -> Result<String, ListError> {
    Flags::command_line().apply(list).map(|()| list.to_owned())
}
