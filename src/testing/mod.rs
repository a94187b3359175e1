//! Tests that are files: grammar corpora, and programs with their expected results.
//!
//! `toyc test` and `cargo test` both find and run them through this module. `docs/testing.md` has the formats.

mod bless;
pub mod corpus;
mod marks;
pub(crate) mod process;
pub mod program;

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

pub use bless::{Blessing, blessed_files};
use similar::TextDiff;
use walkdir::WalkDir;

use crate::load::describe;
use crate::source::Syntax;
use program::Program;

/// How long one process may take, unless the runner says otherwise.
pub const DEFAULT_SECONDS: u64 = 60;

pub struct Test {
    /// The file's path; for a corpus, with `: ` and the case's name after it.
    pub name: String,
    pub subject: Subject,
}

pub enum Subject {
    Grammar(corpus::Case),
    Program(Program),
    /// A file that cannot be read as a test. It fails with this message.
    Malformed(String),
}

/// Why a test failed.
pub struct Mismatch {
    pub message: String,
    /// The change to what is expected that would make the test pass, if there is one.
    pub blessing: Option<Blessing>,
}

impl From<String> for Mismatch {
    fn from(message: String) -> Self {
        Self { message, blessing: None }
    }
}

pub struct Runner {
    /// The executable that checks, runs and builds programs.
    pub toyc: PathBuf,
    pub time_limit: Duration,
    /// Whether that executable may use the user's cache.
    pub uses_cache: bool,
}

impl Runner {
    pub fn run(&self, test: &Test) -> Result<(), Mismatch> {
        match &test.subject {
            Subject::Grammar(case) => case.run(),
            Subject::Program(program) => program.run(self),
            Subject::Malformed(message) => Err(message.clone().into()),
        }
    }
}

/// What a file or a folder holds, in the order of the names.
#[derive(Default)]
pub struct Suite {
    pub tests: Vec<Test>,
    /// The programs that expect nothing.
    pub skipped: Vec<PathBuf>,
}

impl Suite {
    pub fn find(root: &Path) -> io::Result<Self> {
        let mut suite = Self::default();
        for file in WalkDir::new(root).sort_by_file_name() {
            let path = file?.into_path();
            if !path.is_file() {
                continue;
            }
            let tests = tests_in(&path);
            if tests.is_empty() && Syntax::of_path(&path).is_some() {
                suite.skipped.push(path);
            }
            suite.tests.extend(tests);
        }
        Ok(suite)
    }
}

/// The tests in a file, or in all the files under a folder.
pub fn discover(root: &Path) -> io::Result<Vec<Test>> {
    Ok(Suite::find(root)?.tests)
}

fn tests_in(path: &Path) -> Vec<Test> {
    let name = path.display().to_string();
    let tests = if path.extension().is_some_and(|extension| extension == "corpus") {
        let test =
            |case: corpus::Case| Test { name: format!("{name}: {}", case.name), subject: Subject::Grammar(case) };
        corpus::read(path).map(|cases| cases.into_iter().map(test).collect())
    } else if Syntax::of_path(path).is_some() {
        Program::read(path).map(|program| program.is_test().then(|| program.into()).into_iter().collect())
    } else {
        Ok(Vec::new())
    };
    tests.unwrap_or_else(|message| vec![Test { name, subject: Subject::Malformed(message) }])
}

fn read(path: &Path) -> Result<Vec<u8>, String> {
    fs::read(path).map_err(|error| format!("cannot read `{}`: {}", path.display(), describe(&error)))
}

fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// A unified diff, cut to what someone would read.
fn diff(expected: &str, found: &str) -> String {
    const MOST_LINES: usize = 60;
    const MOST_COLUMNS: usize = 300;
    let changes = TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(expected, found);
    let text = changes.unified_diff().header("expected", "found").to_string();
    let shown = |line: &str| line.chars().take(MOST_COLUMNS).map(visible).collect::<String>();
    let mut lines: Vec<_> = text.split_terminator('\n').take(MOST_LINES + 1).map(shown).collect();
    if let Some(last) = lines.get_mut(MOST_LINES) {
        *last = "...".into();
    }
    lines.join("\n")
}

/// Spells out a character such as `\r`, which would hide the difference or disturb the terminal.
fn visible(character: char) -> String {
    if character.is_control() { character.escape_debug().to_string() } else { character.into() }
}
