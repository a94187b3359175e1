//! `toyc check`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::inputs::Language;
use super::{Outcome, Reporter};
use crate::check::Purpose;

/// Report errors and warnings, without compiling
#[derive(clap::Args)]
#[command(after_help = "Example:\n  toyc check main.toy")]
pub struct Args {
    /// The files of one program; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    language: Language,
}

pub fn run(args: Args, reporter: &Reporter) -> Outcome {
    args.language.checked(&args.files, Purpose::Diagnose, reporter)?;
    Ok(ExitCode::SUCCESS)
}
