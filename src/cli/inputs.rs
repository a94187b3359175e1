//! The source files that a command is given.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use super::{Failure, Outcome, Reporter};
use crate::analysis::Analysis;
use crate::check::{self, Purpose};
use crate::load::{self, Disk, Input};
use crate::source::Syntax;
use crate::typed::Checks;

/// How source is to be read.
#[derive(clap::Args)]
pub struct Language {
    /// The syntax of a file whose extension does not say [default: toy]
    #[arg(long, value_name = "SYNTAX")]
    lang: Option<Lang>,
    /// Let signed overflow wrap instead of stopping the program
    #[arg(long)]
    wrap: bool,
    /// Let signed overflow wrap, and drop every run-time check but `assert`
    #[arg(long)]
    unchecked: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Lang {
    Toy,
    Ks,
}

impl Language {
    pub fn syntax_of(&self, path: &Path) -> Syntax {
        Syntax::of_path(path).unwrap_or(if matches!(self.lang, Some(Lang::Ks)) {
            Syntax::Kaleidoscope
        } else {
            Syntax::Toy
        })
    }

    pub fn options(&self, purpose: Purpose) -> check::Options {
        let checks = match (self.unchecked, self.wrap) {
            (true, _) => Checks::Unchecked,
            (false, true) => Checks::Wrap,
            (false, false) => Checks::All,
        };
        check::Options { checks, purpose }
    }

    /// Reads a file, or standard input for `-`.
    pub fn read(&self, path: &Path) -> Outcome<Input> {
        let (name, bytes) = if is_standard_input(path) {
            (Path::new("<stdin>"), load::read_source(io::stdin(), 0))
        } else {
            (path, load::read_file(path))
        };
        Ok(Input {
            path: name.into(),
            syntax: self.syntax_of(path),
            bytes: bytes.map_err(|error| unreadable(name, &error))?,
        })
    }

    pub fn read_all(&self, files: &[PathBuf]) -> Outcome<Vec<Input>> {
        files.iter().map(|path| self.read(path)).collect()
    }

    /// Loads and checks a program, whatever is wrong with it.
    pub fn analyze(&self, files: &[PathBuf], purpose: Purpose) -> Outcome<Analysis> {
        Ok(Analysis::of(self.read_all(files)?, &Disk, self.options(purpose)))
    }

    /// Loads and checks a program, prints its diagnostics, and fails if it cannot be compiled.
    pub fn checked(&self, files: &[PathBuf], purpose: Purpose, reporter: &Reporter) -> Outcome<&'static Analysis> {
        checked(self.analyze(files, purpose)?, reporter)
    }
}

/// Prints a program's diagnostics, and fails if it cannot be compiled.
///
/// The process ends soon after, so the result is never freed.
pub fn checked(analysis: Analysis, reporter: &Reporter) -> Outcome<&'static Analysis> {
    if let Some(message) = mistaken_for_source(&analysis) {
        return Err(Failure::Failed(message));
    }
    let analysis = Box::leak(Box::new(analysis));
    reporter.report(analysis.sources(), &analysis.diagnostics)?;
    Ok(analysis)
}

/// What to say of `toyc run app.toy data.csv`, where the errors in the second file would only mislead.
fn mistaken_for_source(analysis: &Analysis) -> Option<String> {
    let inputs = analysis.files.iter().filter(|file| file.role == load::Role::Input);
    let paths = inputs.map(|file| &analysis.sources()[file.id].path);
    let (sources, others): (Vec<_>, Vec<_>) = paths.partition(|path| Syntax::of_path(path).is_some());
    let errors = || analysis.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
    let has_error = |path: &&PathBuf| errors().any(|error| analysis.sources().file_of(error.span()).path == **path);
    let path = others.into_iter().filter(|path| !sources.is_empty() && path.extension().is_some()).find(has_error)?;
    let advice = match path.extension().is_some_and(|extension| extension == "c") {
        true => "compile C with a C compiler, and link its object",
        false => "arguments for the program go after `--`",
    };
    Some(format!("`{}` was read as source, and is not valid as that; {advice}", path.display()))
}

pub fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

/// A file's name without its folder and extension. As for `cc`, standard input or output is `a`.
pub fn stem(path: &Path) -> &OsStr {
    path.file_stem().filter(|_| !is_standard_input(path)).unwrap_or("a".as_ref())
}

pub fn unreadable(path: &Path, error: &io::Error) -> Failure {
    Failure::Usage(format!("cannot read `{}`: {}", path.display(), load::describe(error)))
}
