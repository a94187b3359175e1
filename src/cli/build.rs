//! `toyc build`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::inputs::{Language, is_standard_input};
use super::options::{Machine, Optimization, require_entry};
use super::output::{self, Mode};
use super::{Failure, Outcome, Reporter};
use crate::check::Purpose;
use crate::codegen::{Level, Product, reserved_exports};
use crate::{link, timings};

/// Make an executable or an object file
#[derive(clap::Args)]
#[command(after_help = "Example:\n  toyc build -c kernel.toy -o kernel.o")]
pub struct Args {
    /// The files of one program; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Where to write [default: the first file's name, in this folder]
    #[arg(short, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Make one object file, and do not link
    #[arg(short = 'c')]
    object_only: bool,
    #[command(flatten)]
    language: Language,
    #[command(flatten)]
    optimization: Optimization,
    #[command(flatten)]
    machine: Machine,
}

pub fn run(args: Args, reporter: &Reporter) -> Outcome {
    let analysis = args.language.checked(&args.files, Purpose::Compile, reporter)?;
    let path = args.output.clone().unwrap_or_else(|| default_output(&args));
    output::ensure_distinct(&path, analysis.sources().iter().map(|(_, file)| file.path.as_path()))?;
    let product = if args.object_only { Product::Object } else { Product::Executable };
    let compilation = args.optimization.compilation(analysis, product, Level::O2, &args.machine)?;
    if args.object_only {
        reporter.report(analysis.sources(), &reserved_exports(&compilation.plan))?;
        output::write(&path, &compilation.object()?, Mode::Data)?;
    } else {
        require_entry(analysis)?;
        let object = compilation.object()?;
        let executable = timings::measure("link", || link::executable(&object, &[])).map_err(Failure::Failed)?;
        output::write(&path, &executable, Mode::Executable)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn default_output(args: &Args) -> PathBuf {
    let first = &args.files[0];
    let mut name = first.file_stem().filter(|_| !is_standard_input(first)).unwrap_or("a".as_ref()).to_owned();
    name.push(if args.object_only { ".o" } else { "" });
    name.into()
}
