//! `toyc run`.

use std::ffi::{CString, OsString};
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::process::ExitCode;

use super::inputs::Language;
use super::libraries::{self, Linking};
use super::options::{Machine, Optimization};
use super::{Failure, Outcome, Reporter};
use crate::check::Purpose;
use crate::compile::Compilation;
use crate::jit::{self, RunError};
use crate::options::{Level, Product};

/// Compile in memory for this processor, and run
#[derive(clap::Args)]
#[command(after_help = "Example:\n  toyc run greet.toy -- Ada")]
pub struct Args {
    /// The files of one program, and any .so files that it needs; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// What the program's `main` receives
    #[arg(last = true, value_name = "ARG")]
    arguments: Vec<OsString>,
    #[command(flatten)]
    linking: Linking,
    #[command(flatten)]
    language: Language,
    #[command(flatten)]
    optimization: Optimization,
}

pub fn run(args: Args, reporter: &Reporter) -> Outcome {
    let (sources, linked) = args.linking.inputs(&args.files)?;
    if sources.is_empty() {
        return Err(Failure::Usage("there is no source file to run".into()));
    }
    let analysis = args.language.checked(&sources, Purpose::Compile, reporter)?;
    if analysis.program().entry.is_none() {
        return Ok(ExitCode::SUCCESS);
    }
    let compilation =
        Compilation::new(analysis, args.optimization.options(Product::Run, Level::O2, &Machine::default()));
    let arguments = [sources[0].clone().into_os_string()].into_iter().chain(args.arguments);
    let arguments: Vec<_> =
        arguments.map(|argument| CString::new(argument.into_vec()).expect("arguments come from C")).collect();
    match jit::run(&compilation, &libraries::load(&linked)?, arguments, super::print_timings) {
        Ok(status) => Ok(ExitCode::from(status as u8)),
        Err(RunError::Undefined(errors)) => {
            reporter.report(analysis.sources(), &errors)?;
            Err(Failure::Reported)
        }
        Err(RunError::Failed(message)) => Err(Failure::Failed(message)),
    }
}
