//! `toyc build`.

mod artifact;
mod depfile;

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use artifact::{Artifact, Library};

use super::inputs::{Language, stem};
use super::libraries::Linking;
use super::options::{Machine, Optimization};
use super::output::{self, Mode, Staged};
use super::{Failure, Outcome, Reporter};
use crate::analysis::Analysis;
use crate::cache::Cache;
use crate::check::Purpose;
use crate::compile::Compilation;
use crate::declarations::DeclarationSpans;
use crate::header::{self, Interface};
use crate::load::Role;
use crate::options::{Level, Product};
use crate::plan::{Division, Plan};

/// Make an executable, an object file or a library
#[derive(clap::Args)]
#[command(after_help = "Example:\n  toyc build -c kernel.toy -o kernel.o --header kernel.h")]
pub struct Args {
    /// The files of one program, and any .o, .a and .so files to link with it; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Where to write [default: the first file's name, in this folder]
    #[arg(short, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Make one object file, and do not link
    #[arg(short = 'c', conflicts_with = "lib")]
    object_only: bool,
    /// Make a library
    #[arg(long, value_name = "KIND")]
    lib: Option<Library>,
    #[command(flatten)]
    linking: Linking,
    /// Also write a header for C and C++
    #[arg(long, value_name = "OUT.h")]
    header: Option<PathBuf>,
    /// Also write the files that the output depends on, for make or ninja
    #[arg(long, value_name = "OUT.d")]
    depfile: Option<PathBuf>,
    /// Let the caller survive a run-time error: the function gives zero, and NAME_error() the message.
    /// NAME is the first source file's
    #[arg(long)]
    recover: bool,
    #[command(flatten)]
    language: Language,
    #[command(flatten)]
    optimization: Optimization,
    #[command(flatten)]
    machine: Machine,
}

pub fn run(args: Args, reporter: &Reporter) -> Outcome {
    let artifact = Artifact::new(args.object_only, args.lib);
    let (sources, linked) = args.linking.inputs(&args.files)?;
    if sources.is_empty() {
        return Err(Failure::Usage("there is no source file to compile; to link objects alone, use `cc`".into()));
    }
    artifact.refuse_unused(&linked)?;
    let analysis = args.language.checked(&sources, Purpose::Compile, reporter)?;
    let path = args.output.clone().unwrap_or_else(|| artifact.default_path(&sources[0]));
    let read: Vec<_> = source_paths(analysis).chain(linked.paths()).collect();
    let written: Vec<_> = [Some(&path), args.header.as_ref(), args.depfile.as_ref()].into_iter().flatten().collect();
    output::ensure_all_distinct(&written, &read)?;

    let is_called_from_c = artifact != Artifact::Executable || linked.has_foreign_code();
    let library = identifier(&sources[0]);
    let options = args.optimization.options(args.product(&library, is_called_from_c), Level::O2, &args.machine);
    let compilation = args.machine.compilation(Compilation::plan(analysis, options, Division::Parallel))?;
    // The process is about to end, which frees all this at once.
    let compilation = ManuallyDrop::new(compilation.with_cache(Cache::of_user()));
    // Nothing is staged during the slow part, where Ctrl-C would leave it behind.
    let product = artifact.make(&compilation, &linked, &path, reporter)?;
    let mut staged = Vec::new();
    if let Some(header) = &args.header {
        staged.push(stage_header(header, analysis, &compilation.plan)?);
    }
    if let Some(depfile) = &args.depfile {
        staged.push(output::stage(depfile, &depfile::contents(&path, &read, &imports(analysis))?, Mode::Data)?);
    }
    staged.push(output::stage(&path, &product, artifact.mode())?);
    staged.into_iter().try_for_each(Staged::commit)?;
    Ok(ExitCode::SUCCESS)
}

impl Args {
    /// The outputs that are named.
    pub fn outputs(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.output, &self.header, &self.depfile].into_iter().flatten()
    }

    fn product<'a>(&self, library: &'a str, is_called_from_c: bool) -> Product<'a> {
        if self.recover && is_called_from_c {
            Product::RecoveringObject { library }
        } else if is_called_from_c || self.header.is_some() {
            Product::Object
        } else {
            Product::Executable
        }
    }
}

/// The source files on disk, as standard input is not.
fn source_paths(analysis: &Analysis) -> impl Iterator<Item = PathBuf> {
    analysis.files.iter().map(|file| analysis.sources()[file.id].path.clone()).filter(|path| path.exists())
}

fn imports(analysis: &Analysis) -> Vec<&Path> {
    let imported = analysis.files.iter().filter(|file| file.role == Role::Imported);
    imported.map(|file| analysis.sources()[file.id].path.as_path()).collect()
}

fn identifier(path: &Path) -> String {
    header::identifier(&stem(path).to_string_lossy())
}

fn stage_header(path: &Path, analysis: &Analysis, plan: &Plan) -> Outcome<Staged> {
    let interface = Interface {
        name: identifier(path),
        functions: plan.functions.iter().copied().filter(|&id| plan.exports(id)).collect(),
        globals: plan.globals.iter().copied().filter(|&id| plan.exports_global(id)).collect(),
        error_function: plan.options.product.error_function(),
        architecture: plan.options.architecture,
    };
    let source =
        header::Source { program: plan.program, files: plan.sources, declarations: DeclarationSpans::of(analysis) };
    output::stage(path, header::write(&source, &interface).as_bytes(), Mode::Data)
}
