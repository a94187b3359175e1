//! `toyc fmt`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::inputs::{Language, is_standard_input};
use super::output::{self, Mode};
use super::{Failure, Outcome, Reporter, ignore_closed_pipe};
use crate::format::{self, Refusal};
use crate::load::Input;

/// Fix indentation and spacing, keeping comments and line breaks
#[derive(clap::Args)]
#[command(after_help = "Example:\n  toyc fmt --check *.toy")]
pub struct Args {
    /// The files to format in place; `-` is standard input, to standard output
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Change nothing: name the files that are not formatted, and fail if there are any
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    language: Language,
}

/// A file that cannot be formatted does not hold up the others.
pub fn run(args: Args, reporter: &Reporter) -> Outcome {
    let inputs = args.files.iter().map(|path| args.language.read(path)).collect::<Outcome<Vec<_>>>()?;
    let mut status = ExitCode::SUCCESS;
    for (path, input) in args.files.iter().zip(&inputs) {
        match format_one(path, input, args.check, reporter) {
            Ok(()) | Err(Failure::ClosedPipe) => {}
            Err(failure) => status = reporter.fail(failure),
        }
    }
    Ok(status)
}

fn format_one(path: &Path, input: &Input, only_check: bool, reporter: &Reporter) -> Outcome<()> {
    let name = input.path.display();
    let formatted = match format::format_file(input) {
        Ok(formatted) => formatted,
        Err(Refusal::SyntaxErrors(sources, errors)) => return reporter.report(&sources, &errors),
        Err(refusal) => return Err(Failure::Failed(format!("cannot format `{name}`: {refusal}"))),
    };
    let is_changed = formatted != input.bytes;
    if only_check && is_changed {
        ignore_closed_pipe(writeln!(io::stdout(), "{name} is not formatted"))?;
        return Err(Failure::Reported);
    }
    if !only_check && (is_changed || is_standard_input(path)) {
        output::write(path, &formatted, Mode::Unchanged)?;
    }
    Ok(())
}
