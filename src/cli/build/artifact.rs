//! The four things that `build` can make of a program's object.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use crate::cli::inputs::{stem, unreadable};
use crate::cli::output::Mode;
use crate::cli::{Failure, Outcome, Reporter};
use crate::compile::Compilation;
use crate::diagnostic::{Code, Diagnostic};
use crate::link::{self, FileKind, Image, Inputs};
use crate::llvm::Architecture;
use crate::plan::{Plan, reserved_exports};
use crate::timings;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Library {
    Static,
    Shared,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Artifact {
    Executable,
    Object,
    Library(Library),
}

impl Artifact {
    pub fn new(object_only: bool, library: Option<Library>) -> Self {
        library.map_or(if object_only { Self::Object } else { Self::Executable }, Self::Library)
    }

    pub fn default_path(self, source: &Path) -> PathBuf {
        let (prefix, suffix) = match self {
            Self::Executable => ("", ""),
            Self::Object => ("", ".o"),
            Self::Library(Library::Static) => ("lib", ".a"),
            Self::Library(Library::Shared) => ("lib", ".so"),
        };
        [prefix.as_ref(), stem(source), suffix.as_ref()].join(OsStr::new("")).into()
    }

    pub fn mode(self) -> Mode {
        if matches!(self, Self::Executable | Self::Library(Library::Shared)) { Mode::Executable } else { Mode::Data }
    }

    /// Refuses an input that would be left out. `-l` and `-L` pass, since makefiles give them to every command.
    pub fn refuse_unused(self, linked: &Inputs) -> Outcome<()> {
        let (unused, reason) = match self {
            Self::Object => (linked.files.first(), "`-c` does not link"),
            Self::Library(Library::Static) => (
                linked.files.iter().find(|file| FileKind::of(file) != Some(FileKind::Object)),
                "a static library holds only objects",
            ),
            _ => return Ok(()),
        };
        unused.map_or(Ok(()), |file| Err(Failure::Usage(format!("{reason}, so it cannot use `{}`", file.display()))))
    }

    pub fn make(
        self,
        compilation: &Compilation,
        linked: &Inputs,
        path: &Path,
        reporter: &Reporter,
    ) -> Outcome<Vec<u8>> {
        let plan = &compilation.plan;
        self.check_program(plan, linked, reporter)?;
        let object = compilation.object()?;
        let image = match self {
            Self::Object => return Ok(object),
            Self::Library(Library::Static) => return archive(object, linked, plan.options.architecture),
            Self::Library(Library::Shared) => Image::SharedLibrary,
            Self::Executable => Image::Executable,
        };
        timings::measure("link", || link::link(&object, linked, image, path, plan.options.architecture))
            .map_err(|error| explain(error, plan, reporter))
    }

    fn check_program(self, plan: &Plan, linked: &Inputs, reporter: &Reporter) -> Outcome<()> {
        let mut errors = match self {
            Self::Executable if plan.program.entry.is_none() && !linked.has_foreign_code() => {
                return Err(nothing_to_run());
            }
            // A reserved name is no error here, as an executable simply does not export it.
            Self::Executable => return Ok(()),
            _ => reserved_exports(plan),
        };
        errors.extend(main_in_library(plan).filter(|_| self != Self::Object));
        if errors.is_empty() { Ok(()) } else { reporter.report(plan.sources, &errors) }
    }
}

fn nothing_to_run() -> Failure {
    Failure::Failed("there is nothing to run: the program has no `main` and no top-level statement".into())
}

fn main_in_library(plan: &Plan) -> Option<Diagnostic> {
    let span = plan.program[plan.program.entry?].span;
    Some(if plan.sources.slice(span) == "main" {
        Diagnostic::new(Code::BadMain, span, "a library cannot have a `main`")
            .help("give it another name, or build an executable")
    } else {
        Diagnostic::new(Code::MisplacedTopLevelCode, span, "a library cannot have top-level code")
            .label("nothing would run this")
            .help("a library has only declarations, with constant initialisers: move this into a function")
    })
}

fn archive(object: Vec<u8>, linked: &Inputs, architecture: Architecture) -> Outcome<Vec<u8>> {
    let mut members = vec![("program.o".into(), object)];
    for file in &linked.files {
        let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let bytes = fs::read(file).map_err(|error| unreadable(file, &error))?;
        if !link::is_object_for(architecture, &bytes) {
            let (file, triple) = (file.display(), architecture.triple());
            return Err(Failure::Failed(format!("`{file}` is not an object file for {triple}")));
        }
        members.push((name, bytes));
    }
    link::archive(members).map_err(|error| Failure::Failed(format!("cannot make the archive: {error}")))
}

/// The linker's own words are shown unless the source explains all of them.
fn explain(error: link::Error, plan: &Plan, reporter: &Reporter) -> Failure {
    if error.undefined == ["main"] {
        return nothing_to_run();
    }
    let errors = link::undefined_in_c(plan, &error.undefined);
    if !errors.is_empty()
        && let Err(reported) = reporter.report(plan.sources, &errors)
        && errors.len() >= error.undefined.len()
    {
        return reported;
    }
    Failure::Failed(error.message)
}
