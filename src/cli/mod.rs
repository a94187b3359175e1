//! The command line: a file for each command, which reads arguments, prints, and picks the exit status.

mod build;
mod check;
mod clean;
mod emit;
mod explain;
mod explore;
mod fmt;
mod inputs;
mod libraries;
mod lsp;
mod options;
mod output;
mod repl;
mod report;
mod run;
mod test;
mod watch;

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
    /// Print the time spent in each phase, summed over threads, and the cache's hits and misses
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
    /// Empty the cache of compiled code
    #[command(after_help = "Example:\n  toyc clean")]
    Clean,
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

/// A failure to write standard output.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::BrokenPipe {
            Self::ClosedPipe
        } else {
            Self::Failed(format!("cannot write to standard output: {}", crate::load::describe(&error)))
        }
    }
}

/// For a command whose exit status is a verdict, which stands even if nobody is reading.
fn ignore_closed_pipe(written: io::Result<()>) -> Outcome<()> {
    match written.map_err(Failure::from) {
        Err(Failure::ClosedPipe) => Ok(()),
        outcome => outcome,
    }
}

impl Command {
    /// Whether standard output carries the command's own product, which diagnostics must stay out of.
    fn has_own_output(&self) -> bool {
        match self {
            Self::Run(_) | Self::Emit(_) | Self::Repl(_) | Self::Lsp(_) => true,
            Self::Build(args) => args.outputs().any(|path| output::is_standard_output(path)),
            Self::Explore(args) => args.output.as_deref().is_some_and(output::is_standard_output),
            Self::Fmt(args) => args.files.iter().any(|path| inputs::is_standard_input(path)),
            Self::Check(_) | Self::Test(_) | Self::Explain(_) | Self::Clean | Self::Completions { .. } => false,
        }
    }
}

pub fn main() -> ExitCode {
    let Cli { command, mut reporter, threads, timings } = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(usage) if usage.use_stderr() => usage.exit(),
        Err(help) => {
            return finish(help.print().map(|()| ExitCode::SUCCESS).map_err(Failure::from), &Reporter::default());
        }
    };
    reporter.avoids_stdout = command.has_own_output();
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
        Command::Clean => clean::run(),
        Command::Completions { shell } => completions(shell),
    };
    print_timings();
    finish(outcome, &reporter)
}

fn finish(outcome: Outcome, reporter: &Reporter) -> ExitCode {
    let flushed = ignore_closed_pipe(io::stdout().flush());
    outcome.and_then(|status| flushed.map(|()| status)).unwrap_or_else(|failure| reporter.fail(failure))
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
    let [hits, misses] = timings::take_hits_and_misses();
    if hits + misses > 0 {
        let misses = if misses == 1 { "1 miss".into() } else { format!("{misses} misses") };
        _ = writeln!(io::stderr(), "{:>10} {}, {misses}", "cache", report::counted(hits, "hit"));
    }
}
