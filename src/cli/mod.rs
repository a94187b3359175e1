//! The command line: a file for each command, which reads arguments, prints, and picks the exit status.

mod build;
mod check;
mod emit;
mod explain;
mod explore;
mod fmt;
mod inputs;
mod lsp;
mod options;
mod output;
mod repl;
mod report;
mod run;
mod test;

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::timings;
use report::Reporter;

const MOST_THREADS: usize = 256;

/// A compiler for Toy, a small C-like language with no undefined behaviour, and for Kaleidoscope.
#[derive(Parser)]
#[command(name = "toyc", version = concat!(env!("CARGO_PKG_VERSION"), " (LLVM ", env!("TOYC_LLVM_VERSION"), ")"))]
#[command(args_override_self = true, after_help = "Example:\n  toyc run hello.toy")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten, next_help_heading = "Options for every command")]
    reporter: Reporter,
    /// Use this many threads [default: all cores]. The output is the same for any number
    #[arg(short = 'j', global = true, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Print the time spent in each phase, summed over threads
    #[arg(long, global = true)]
    timings: bool,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Args),
    Build(build::Args),
    Check(check::Args),
    Emit(emit::Args),
    Explore(explore::Args),
    Repl(repl::Args),
    Fmt(fmt::Args),
    Test(test::Args),
    Lsp(lsp::Args),
    Explain(explain::Args),
    /// Print a script that completes toyc's arguments in a shell
    #[command(after_help = "Example:\n  source <(toyc completions bash)")]
    Completions {
        shell: clap_complete::Shell,
    },
}

/// Why a command did not succeed.
enum Failure {
    /// The user has been told, as by diagnostics.
    Reported,
    Failed(String),
    /// Wrong arguments, or an input that cannot be read.
    Usage(String),
    /// Whoever was reading the output has stopped, as `head` does.
    ClosedPipe,
}

type Outcome<T = ExitCode> = Result<T, Failure>;

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::BrokenPipe {
            Self::ClosedPipe
        } else {
            Self::Failed(crate::load::describe(&error))
        }
    }
}

pub fn main() -> ExitCode {
    let Cli { command, reporter, threads, timings } = Cli::parse();
    if timings {
        timings::enable();
    }
    if let Some(threads) = threads {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads.get().min(MOST_THREADS))
            .build_global()
            .expect("nothing has used threads yet");
    }
    let outcome = match command {
        Command::Run(args) => run::run(args, &reporter),
        Command::Build(args) => build::run(args, &reporter),
        Command::Check(args) => check::run(args, &reporter),
        Command::Emit(args) => emit::run(args, &reporter),
        Command::Explore(args) => explore::run(args, &reporter),
        Command::Repl(args) => repl::run(args, &reporter),
        Command::Fmt(args) => fmt::run(args, &reporter),
        Command::Test(args) => test::run(args, &reporter),
        Command::Lsp(args) => lsp::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Completions { shell } => completions(shell),
    };
    print_timings();
    outcome.unwrap_or_else(fail)
}

fn completions(shell: clap_complete::Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "toyc", &mut script);
    io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}

fn print_timings() {
    for (phase, spent) in timings::take() {
        _ = writeln!(io::stderr(), "{phase:>10} {:9.2} ms", spent.as_secs_f64() * 1000.0);
    }
}

fn fail(failure: Failure) -> ExitCode {
    let (status, message) = match failure {
        Failure::ClosedPipe => return ExitCode::SUCCESS,
        Failure::Reported => return ExitCode::FAILURE,
        Failure::Failed(message) => (1, message),
        Failure::Usage(message) => (2, message),
    };
    _ = writeln!(io::stderr(), "error: {message}");
    ExitCode::from(status)
}
