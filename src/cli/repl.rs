//! `toyc repl`.

mod pipe;
mod terminal;

use std::cell::{Cell, RefCell};
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use super::inputs::{Language, is_standard_input};
use super::options::Optimization;
use super::{Failure, Outcome, Reporter};
use crate::check::Purpose;
use crate::codegen::Level;
use crate::embed::{RuntimeError, RuntimeErrorKind};
use crate::repl::{Command, HELP, Problem, Repl, Report};

/// Evaluate each entry as it is typed, or piped
#[derive(clap::Args)]
#[command(after_help = "Example:\n  echo '1+10; 20*2' | toyc repl")]
pub struct Args {
    #[command(flatten)]
    language: Language,
    #[command(flatten)]
    optimization: Optimization,
}

/// Where entries and commands come from.
trait Source {
    /// A whole entry or one command, or `None` at the end.
    fn next(&mut self) -> Outcome<Option<String>>;
}

pub fn run(args: Args, reporter: &Reporter) -> Outcome {
    let (options, syntax) = (args.language.options(Purpose::Interact), args.language.syntax_of(Path::new("")));
    let repl =
        RefCell::new(Repl::new(options, syntax, args.optimization.level_or(Level::O2)).map_err(Failure::Failed)?);
    let session = Session { repl: &repl, language: &args.language, reporter, has_failed: Cell::new(false) };
    if io::stdin().is_terminal() {
        session.read_all(terminal::Terminal::new(&repl)?)?;
    } else {
        session.read_all(pipe::Pipe::new(&repl))?;
        if session.has_failed.get() {
            return Err(Failure::Reported);
        }
    }
    Ok(ExitCode::SUCCESS)
}

struct Session<'a> {
    /// The source reads it too, to complete names and to know the operators.
    repl: &'a RefCell<Repl>,
    language: &'a Language,
    reporter: &'a Reporter,
    has_failed: Cell<bool>,
}

impl Session<'_> {
    fn read_all(&self, mut source: impl Source) -> Outcome<()> {
        let report: Report = &|sources, diagnostics| _ = self.reporter.print(sources, diagnostics);
        while let Some(text) = source.next()? {
            let answer = match Command::parse(&text) {
                Some((Command::Quit, _)) => break,
                Some((Command::Help, _)) => Ok(Some(HELP.into())),
                Some((Command::Load, path)) => self.load(path, report).map(|()| None),
                Some((Command::Show(stage), code)) => self.repl.borrow_mut().show(stage, code, report).map(Some),
                None if looks_like_command(&text) => {
                    Err(Problem::Failed(format!("there is no command `{}`; `:help` lists them", text.trim())))
                }
                None => self.repl.borrow_mut().enter(&text, report).map(|()| None),
            };
            match answer {
                Ok(Some(answer)) => writeln!(io::stdout(), "{}", answer.trim_end())?,
                Ok(None) => {}
                Err(problem) => self.complain(problem),
            }
        }
        Ok(())
    }

    fn load(&self, path: &str, report: Report) -> Result<(), Problem> {
        if path.is_empty() || is_standard_input(path.as_ref()) {
            return Err(Problem::Failed("`:load` needs a file".into()));
        }
        let file = match self.language.read(Path::new(path.trim_matches('"'))) {
            Ok(file) => file,
            Err(Failure::Usage(message)) => return Err(Problem::Failed(message)),
            Err(_) => return Err(Problem::Invalid),
        };
        self.repl.borrow_mut().load(file, report)
    }

    fn complain(&self, problem: Problem) {
        self.has_failed.set(self.has_failed.get() || !matches!(problem, Problem::Stopped(_)));
        let message = match problem {
            Problem::Invalid => return,
            Problem::Failed(message) => format!("error: {message}"),
            Problem::Stopped(RuntimeError { kind: RuntimeErrorKind::Interrupted, .. }) => "interrupted".into(),
            Problem::Stopped(RuntimeError { kind: RuntimeErrorKind::Exit(status), .. }) => {
                format!("the entry ended with exit({status}); `:quit` leaves")
            }
            Problem::Stopped(error) => error.to_string(),
        };
        _ = writeln!(io::stderr(), "{message}");
    }
}

fn looks_like_command(text: &str) -> bool {
    text.trim_start().strip_prefix(':').is_some_and(|rest| rest.starts_with(char::is_alphabetic))
}
