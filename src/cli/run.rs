//! `toyc run`.

use std::ffi::{CString, OsString};
use std::io::{self, Write};
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::process::ExitCode;

use super::inputs::{Language, checked};
use super::libraries::{self, Linking};
use super::options::{Machine, Optimization};
use super::watch::{self, Subject, Watch};
use super::{Failure, Outcome, Reporter};
use crate::analysis::Analysis;
use crate::cache::program::{Entry, NotingReader};
use crate::cache::{Cache, Key};
use crate::check::Purpose;
use crate::compile::{self, Compilation};
use crate::jit;
use crate::load::{self, Input};
use crate::options::{DebugInfo, Level, Options, Product};
use crate::timings::{self, measure};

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
    #[command(flatten)]
    watch: Watch,
}

pub fn run(args: Args, reporter: &Reporter) -> Outcome {
    let (sources, linked) = args.linking.inputs(&args.files)?;
    if sources.is_empty() {
        return Err(Failure::Usage("there is no source file to run".into()));
    }
    if args.watch.is_on {
        return watch::run(Subject::Program(&sources, &|path| args.language.syntax_of(path)), reporter);
    }
    let (inputs, cache) = (args.language.read_all(&sources)?, Cache::of_user());
    let machine = Machine::default();
    let options = args.optimization.options(Product::Run, Level::O2, &machine);
    let cache = cache.map(|cache| (program_key(&cache, &args, &inputs, options, reporter), cache));
    let libraries = libraries::load(&linked)?;
    let jit = jit::for_process().map_err(Failure::Failed)?;
    let found = cache.as_ref().and_then(|(key, cache)| measure("read", || Entry::read(cache, *key)));
    // It takes the source to say which declaration C has no definition for.
    let found = found.filter(|entry| entry.image.externals.iter().all(|name| jit.can_resolve(name)));
    let image = if let Some(Entry { warnings, image, .. }) = found {
        timings::count_hit();
        _ = io::stderr().write_all(&warnings);
        image
    } else {
        let reader = NotingReader::default();
        let analysis = checked(Analysis::of(inputs, &reader, args.language.options(Purpose::Compile)), reporter)?;
        if analysis.program().entry.is_none() {
            return Ok(ExitCode::SUCCESS);
        }
        let compilation = Compilation::new(analysis, options).with_cache(cache.clone().map(|(_, cache)| cache));
        reporter.report(analysis.sources(), &jit.undefined(&compilation.plan))?;
        let warnings = reporter.render(analysis.sources(), &analysis.diagnostics);
        let entry = Entry { imports: reader.into_imports(&analysis.loader), warnings, image: compilation.image()? };
        if let Some((key, cache)) = &cache {
            measure("write", || entry.write(cache, *key));
        }
        entry.image
    };
    libraries.bind(jit, &image.externals);
    let arguments = [sources[0].clone().into_os_string()].into_iter().chain(args.arguments);
    let arguments: Vec<_> =
        arguments.map(|argument| CString::new(argument.into_vec()).expect("arguments come from C")).collect();
    let status = jit::run(jit, &image, arguments, super::print_timings).map_err(Failure::Failed)?;
    Ok(ExitCode::from(status as u8))
}

/// All that the code and the warnings depend on, but for imports.
fn program_key(cache: &Cache, args: &Args, inputs: &[Input], options: Options, reporter: &Reporter) -> Key {
    let mut key = cache.key("program");
    let folder = (options.debug_info != DebugInfo::None).then(|| std::env::current_dir().ok());
    key.add((options.level, folder, compile::target(options), args.language.options(Purpose::Compile).checks));
    key.add(reporter.style());
    for Input { path, syntax, bytes } in inputs {
        key.add((path.as_os_str(), load::identity(path), syntax, bytes));
    }
    key.key()
}
