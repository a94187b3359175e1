//! `toyc explore`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::emit::passes::Passes;
use super::inputs::{Language, stem};
use super::options::{Machine, Optimization};
use super::output::{self, Mode};
use super::{Outcome, Reporter};
use crate::analysis::Analysis;
use crate::check::Purpose;
use crate::explore::{self, Stages};
use crate::options::{Level, Product};

/// Make a web page that shows every stage, linked to the source
#[derive(clap::Args)]
#[command(after_help = "Example:\n  toyc explore loop.toy -o loop.html")]
pub struct Args {
    /// The source file; `-` is standard input
    file: PathBuf,
    /// Where to write [default: the file's name with `.html`, in this folder]
    #[arg(short, value_name = "OUT.html")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    language: Language,
    #[command(flatten)]
    passes: Passes,
    #[command(flatten)]
    optimization: Optimization,
    #[command(flatten)]
    machine: Machine,
}

/// A file with errors gets its page too, since that is when one wants to look.
pub fn run(args: Args, reporter: &Reporter) -> Outcome {
    let analysis = args.language.analyze(std::slice::from_ref(&args.file), Purpose::Compile)?;
    let path = args.output.clone().unwrap_or_else(|| default_output(&args.file));
    output::ensure_distinct(&path, analysis.sources().iter().map(|(_, file)| file.path.as_path()))?;
    let verdict = reporter.report(analysis.sources(), &analysis.diagnostics);
    let stages = if analysis.has_errors() { None } else { Some(compile(&args, &analysis)?) };
    output::write(&path, explore::page(&analysis, stages.as_ref()).as_bytes(), Mode::Data)?;
    if args.output.is_none() {
        reporter.remark(&format!("wrote `{}`; open it in a browser", path.display()));
    }
    verdict.map(|()| ExitCode::SUCCESS)
}

fn compile(args: &Args, analysis: &Analysis) -> Outcome<Stages> {
    let passes = args.passes.pipeline();
    let level = if passes.is_some() { Level::O0 } else { Level::O2 };
    let plan = Stages::plan(analysis, args.optimization.options(Product::Object, level, &args.machine));
    Ok(Stages::of(analysis, &args.machine.compilation(plan)?, passes)?)
}

fn default_output(file: &Path) -> PathBuf {
    let mut name = stem(file).to_owned();
    name.push(".html");
    name.into()
}
