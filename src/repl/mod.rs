//! A REPL's state: what the entries so far have defined. It knows nothing of the terminal.

mod command;
mod inspect;

use std::path::PathBuf;

pub use command::{Command, HELP, Stage};
use rustc_hash::FxHashMap;

use crate::analysis::Analysis;
use crate::check::{self, Echo};
use crate::diagnostic::Diagnostic;
use crate::embed::{Interactive, RuntimeError};
use crate::jit::{Libraries, RunError};
use crate::library;
use crate::load::{Disk, Input};
use crate::options::Level;
use crate::source::{FileId, Sources, Syntax};
use crate::syntax::ast::{StmtId, StmtKind, Symbol};
use crate::syntax::kaleidoscope::Operators;
use crate::syntax::vocabulary;
use crate::typed::{Body, FunctionId, Type};

pub struct Repl {
    analysis: Analysis,
    code: Interactive,
    pub syntax: Syntax,
    level: Level,
    entries: usize,
    /// The latest entry that was kept, for commands that are given nothing to show.
    latest: Option<Checked>,
    /// Where the latest function of each name was written.
    definitions: FxHashMap<Symbol, (FileId, StmtId)>,
}

/// What an entry is made of.
struct Checked {
    file: FileId,
    statements: Vec<StmtId>,
    /// They include the top-level code.
    functions: Vec<FunctionId>,
    top_level: Option<FunctionId>,
}

/// Why an entry or a command failed.
pub enum Problem {
    /// Its errors have been reported.
    Invalid,
    Failed(String),
    Stopped(RuntimeError),
}

/// Shows diagnostics. Warnings must be seen before the entry runs, since it may never end.
pub type Report<'a> = &'a dyn Fn(&Sources, &[Diagnostic]);

impl Repl {
    pub fn new(options: check::Options, syntax: Syntax, level: Level, libraries: Libraries) -> Result<Self, String> {
        let (analysis, code) = (Analysis::new(options), Interactive::new(level, libraries)?);
        Ok(Self { analysis, code, syntax, level, entries: 0, latest: None, definitions: FxHashMap::default() })
    }

    /// Runs an entry, and prints the value of each of its expressions.
    pub fn enter(&mut self, text: &str, report: Report) -> Result<(), Problem> {
        if let Some(word) = self.command_without_colon(text) {
            return Err(Problem::Failed(format!("`{word}` is not defined; the command is `:{word}`")));
        }
        self.entries += 1;
        self.evaluate(self.input(format!("<entry {}>", self.entries).into(), text), Echo::Values, report)
    }

    fn command_without_colon<'a>(&self, text: &'a str) -> Option<&'a str> {
        let word = text.trim().trim_end_matches(';').trim_end_matches("()");
        let is_defined = self.analysis.ast().symbols.get(word).is_some_and(|name| self.analysis.checker.keeps(name));
        (matches!(word, "help" | "quit") && !is_defined).then_some(word)
    }

    /// Runs a file's top-level code, and keeps what it defines.
    pub fn load(&mut self, file: Input, report: Report) -> Result<(), Problem> {
        self.evaluate(file, Echo::Nothing, report)
    }

    pub fn operators(&self) -> &Operators {
        &self.analysis.loader.parser.operators
    }

    /// The names and keywords that begin with `prefix`, in order.
    pub fn completions(&self, prefix: &str) -> Vec<String> {
        let (checker, ast) = (&self.analysis.checker, self.analysis.ast());
        let is_usable = |&name: &Symbol| {
            self.syntax == Syntax::Toy || checker.kept_function(name).is_some_and(|id| self.takes_doubles(id))
        };
        let names = checker.kept_names().filter(is_usable).map(|name| ast.text(name));
        let output = ["putchard", "printd"].into_iter().filter(|_| self.syntax == Syntax::Kaleidoscope);
        let library = library::names().filter(|name| name.is_public && self.syntax == Syntax::Toy);
        let all = names.chain(vocabulary::keywords(self.syntax)).chain(output).chain(library.map(|name| name.text));
        let mut found: Vec<_> = all.filter(|name| name.starts_with(prefix)).map(String::from).collect();
        found.sort();
        found.dedup();
        found
    }

    fn takes_doubles(&self, function: FunctionId) -> bool {
        let signature = &self.analysis.program()[function].signature;
        signature.parameters.iter().map(|it| it.ty).chain([signature.result]).all(|ty| ty == Type::DOUBLE)
    }

    fn input(&self, path: PathBuf, text: &str) -> Input {
        Input { path, syntax: self.syntax, bytes: text.into() }
    }

    fn evaluate(&mut self, input: Input, echo: Echo, report: Report) -> Result<(), Problem> {
        let operators = self.operators().clone();
        let outcome = self.check(input, echo, report).and_then(|checked| Ok((checked, self.run(report)?)));
        let (checked, ending) = outcome.inspect_err(|_| self.forget(operators))?;
        if let Some(Checked { top_level: Some(finished), .. }) = self.latest.replace(checked) {
            // Nothing can run it or show it again.
            self.analysis.checker.program[finished].body = Some(Body::default());
        }
        self.note_definitions();
        match ending {
            Ok(()) => self.analysis.checker.keep(),
            Err(_) => self.analysis.checker.keep_unfinished(),
        }
        ending.map_err(Problem::Stopped)
    }

    /// Checks an entry, which must then be kept or forgotten.
    fn check(&mut self, input: Input, echo: Echo, report: Report) -> Result<Checked, Problem> {
        self.analysis.checker.set_echo(echo);
        self.analysis.add(vec![input], &Disk);
        report(self.analysis.sources(), &self.analysis.diagnostics);
        if self.analysis.has_errors() {
            return Err(Problem::Invalid);
        }
        let (file, mut functions) = (&self.analysis.files[0], self.analysis.checker.defined_functions());
        let top_level = self.analysis.program().entry;
        functions.extend(top_level);
        Ok(Checked { file: file.id, statements: file.statements.clone(), functions, top_level })
    }

    fn run(&mut self, report: Report) -> Result<Result<(), RuntimeError>, Problem> {
        self.code.run(&self.analysis).map_err(|error| match error {
            RunError::Undefined(errors) => {
                report(self.analysis.sources(), &errors);
                Problem::Invalid
            }
            RunError::Failed(message) => Problem::Failed(message),
        })
    }

    fn note_definitions(&mut self) {
        let ast = self.analysis.ast();
        for file in &self.analysis.files {
            for &statement in &file.statements {
                if let StmtKind::Function(function) = ast[statement].kind {
                    self.definitions.insert(ast[function].name.symbol, (file.id, statement));
                }
            }
        }
    }

    /// Undoes the latest entry. `operators` are those from before it.
    fn forget(&mut self, operators: Operators) {
        self.analysis.loader.parser.operators = operators;
        self.analysis.checker.forget();
    }
}
