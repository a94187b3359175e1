//! `toyc emit`.

pub(super) mod passes;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use super::inputs::Language;
use super::options::{Machine, Optimization};
use super::{Failure, Outcome, Reporter};
use crate::check::Purpose;
use crate::compile::{self, Compilation};
use crate::diagnostic::Diagnostics;
use crate::explore;
use crate::load::Loader;
use crate::options::{Level, Product};
use crate::plan::Division;
use crate::syntax::{self, Start, outline};

/// Print one stage of the compiler's work
#[derive(clap::Args)]
#[command(after_help = "Example:\n  toyc emit ir --passes mem2reg loop.toy")]
pub struct Args {
    stage: Stage,
    /// The source file; `-` is standard input
    file: PathBuf,
    #[command(flatten)]
    language: Language,
    #[command(flatten)]
    passes: passes::Passes,
    #[command(flatten)]
    optimization: Optimization,
    #[command(flatten)]
    machine: Machine,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Stage {
    /// What the parser is given, a token to a line
    Tokens,
    /// The syntax tree, as an S-expression
    Ast,
    /// The compiler's own middle stage: as it is built, or with `-O2` after its passes
    Mir,
    /// LLVM's intermediate representation
    Ir,
    /// Assembly
    Asm,
    /// Each function's control-flow graph, for Graphviz
    Cfg,
}

pub fn run(args: Args, reporter: &Reporter) -> Outcome {
    match args.stage {
        Stage::Tokens | Stage::Ast => syntax_stage(&args, reporter)?,
        Stage::Mir | Stage::Ir | Stage::Asm | Stage::Cfg => code_stage(&args, reporter)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn code_stage(args: &Args, reporter: &Reporter) -> Outcome<()> {
    let analysis = args.language.checked(std::slice::from_ref(&args.file), Purpose::Compile, reporter)?;
    let options = args.optimization.options(Product::Object, Level::O0, &args.machine);
    if args.stage == Stage::Mir {
        return Ok(io::stdout().write_all(compile::mir_listing(analysis, options).as_bytes())?);
    }
    let compilation = args.machine.compilation(Compilation::plan(analysis, options, Division::Listing))?;
    let module = compilation.readable(args.passes.pipeline())?;
    let text = match args.stage {
        Stage::Asm => module.emit_assembly().map_err(Failure::Failed)?,
        Stage::Cfg => explore::graphviz(&module, &compilation.plan),
        _ => module.to_string(),
    };
    Ok(io::stdout().write_all(text.as_bytes())?)
}

/// These stages are shown even for a file with errors, since that is when one wants to see them.
fn syntax_stage(args: &Args, reporter: &Reporter) -> Outcome<()> {
    let (mut loader, mut diagnostics) = (Loader::default(), Diagnostics::default());
    let (file, statements) = loader.parse(args.language.read(&args.file)?, Start::Program, &mut diagnostics);
    let (file, mut out) = (&loader.sources[file], BufWriter::new(io::stdout().lock()));
    if args.stage == Stage::Tokens {
        for (token, span) in syntax::tokens(file) {
            let position = file.position(span.start);
            let line = format!("{}:{} {token} {}", position.line, position.column, file.slice(span));
            writeln!(out, "{}", line.trim_end())?;
        }
    } else {
        writeln!(out, "{}", outline::s_expression(&outline::events(&loader.parser.ast, file, &statements)))?;
    }
    out.flush()?;
    reporter.report(&loader.sources, &diagnostics.into_sorted())
}
