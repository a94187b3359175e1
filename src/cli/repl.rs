//! `toyc repl`.

mod pipe;
mod terminal;

use std::cell::RefCell;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::inputs::{Language, is_standard_input};
use super::libraries::{self, Linking};
use super::options::Optimization;
use super::{Failure, Outcome, Reporter};
use crate::check::Purpose;
use crate::embed::RuntimeErrorKind;
use crate::options::Level;
use crate::repl::{Command, HELP, Problem, Repl, Report};

/// Evaluate each entry as it is typed, or piped
#[derive(clap::Args)]
#[command(after_help = "Example:\n  echo '1+10; 20*2' | toyc repl")]
pub struct Args {
    /// The .so files whose functions entries can declare and call
    #[arg(value_name = "LIBRARY")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    linking: Linking,
    #[command(flatten)]
    language: Language,
    #[command(flatten)]
    optimization: Optimization,
}

/// Where entries and commands come from.
trait EntryReader {
    /// A whole entry or one command, or `None` at the end.
    fn next(&mut self) -> Outcome<Option<String>>;
}

pub fn run(args: Args, reporter: &Reporter) -> Outcome {
    let (sources, linked) = args.linking.inputs(&args.files)?;
    if let Some(source) = sources.first() {
        return Err(Failure::Usage(format!("`{}` is not a shared library; `:load` reads source", source.display())));
    }
    let (level, libraries) = (args.optimization.level_or(Level::O2), libraries::load(&linked)?);
    let (options, syntax) = (args.language.options(Purpose::Interact), args.language.syntax_of(Path::new("")));
    let repl = RefCell::new(Repl::new(options, syntax, level, libraries).map_err(Failure::Failed)?);
    let session = Session { repl: &repl, language: &args.language, reporter };
    if io::stdin().is_terminal() {
        // A person has seen each failure, so none decides the status.
        session.read_all(terminal::Terminal::new(&repl)?)?;
        Ok(ExitCode::SUCCESS)
    } else {
        session.read_all(pipe::Pipe::new(&repl)).map(ExitCode::from)
    }
}

struct Session<'a> {
    /// The reader uses it too, to complete names and to know the operators.
    repl: &'a RefCell<Repl>,
    language: &'a Language,
    reporter: &'a Reporter,
}

impl Session<'_> {
    /// Gives the exit status of the first entry or command that failed, or 0.
    fn read_all(&self, mut reader: impl EntryReader) -> Outcome<u8> {
        let mut status = 0;
        let report: Report = &|sources, diagnostics| _ = self.reporter.print(sources, diagnostics);
        while let Some(text) = reader.next()? {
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
                Err(problem) => {
                    let failed_with = self.complain(problem);
                    status = if status == 0 { failed_with } else { status };
                }
            }
        }
        Ok(status)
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

    /// Says what went wrong, and gives the status that `toyc run` would have ended with.
    fn complain(&self, problem: Problem) -> u8 {
        let error = match problem {
            Problem::Invalid => return 1,
            Problem::Failed(message) => {
                self.reporter.error(&message);
                return 1;
            }
            Problem::Stopped(error) => error,
        };
        let (status, message) = match error.kind {
            RuntimeErrorKind::Interrupted => (130, "interrupted".into()),
            RuntimeErrorKind::Exit(code) => (code as u8, format!("the entry ended with exit({code}); `:quit` leaves")),
            RuntimeErrorKind::Fault => (101, format!("{error}\n{}", error.trace()).trim_end().into()),
        };
        _ = writeln!(io::stderr(), "{message}");
        status
    }
}

fn looks_like_command(text: &str) -> bool {
    text.trim_start().strip_prefix(':').is_some_and(|rest| rest.starts_with(char::is_alphabetic))
}
