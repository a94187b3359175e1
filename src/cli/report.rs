//! Printing diagnostics.

use std::hash::Hash;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use codespan_reporting::term::termcolor::{Buffer, BufferWriter, ColorChoice, WriteColor};

use super::{Failure, Outcome, ignore_closed_pipe};
use crate::diagnostic::{Diagnostic, MAX_ERRORS, json, render};
use crate::source::Sources;

#[derive(clap::Args, Default)]
pub struct Reporter {
    /// How to print diagnostics
    #[arg(long, global = true, value_enum, default_value_t)]
    format: Format,
    /// When to use colour; `auto` honours NO_COLOR
    #[arg(long, global = true, value_enum, default_value_t, value_name = "WHEN")]
    color: clap::ColorChoice,
    /// Fail if there are warnings
    #[arg(long, global = true)]
    deny_warnings: bool,
    /// Sends JSON to standard error too.
    #[arg(skip)]
    pub(super) avoids_stdout: bool,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum, Hash)]
enum Format {
    /// With the lines of source
    #[default]
    Human,
    /// A line each, as gcc prints them
    Short,
    /// An object to a line in the shape of rustc's, on standard output unless the command prints there
    Json,
}

impl Reporter {
    /// Prints diagnostics, and fails if they stop the command.
    pub(super) fn report(&self, sources: &Sources, diagnostics: &[Diagnostic]) -> Outcome<()> {
        let printed = self.print(sources, diagnostics).and_then(|()| self.sum_up(diagnostics));
        if self.uses_stdout() {
            ignore_closed_pipe(printed)?;
        }
        let fails = diagnostics.iter().any(|diagnostic| diagnostic.is_error() || self.deny_warnings);
        if fails { Err(Failure::Reported) } else { Ok(()) }
    }

    /// Only prints, with no closing line, for a REPL to go on afterwards.
    pub(super) fn print(&self, sources: &Sources, diagnostics: &[Diagnostic]) -> io::Result<()> {
        let text = self.render_each(sources, diagnostics);
        if self.uses_stdout() { io::stdout().write_all(&text) } else { io::stderr().write_all(&text) }
    }

    /// What `report` prints for warnings that do not stop the command.
    pub(super) fn render(&self, sources: &Sources, diagnostics: &[Diagnostic]) -> Vec<u8> {
        [self.render_each(sources, diagnostics), self.note_of_limit(diagnostics).into()].concat()
    }

    /// All that decides what is printed for a diagnostic, and whether a warning stops the command.
    pub(super) fn style(&self) -> impl Hash {
        (self.format, self.buffer().supports_color(), self.deny_warnings)
    }

    fn render_each(&self, sources: &Sources, diagnostics: &[Diagnostic]) -> Vec<u8> {
        let line: fn(&Sources, &Diagnostic) -> String = match self.format {
            Format::Human if diagnostics.is_empty() => return Vec::new(),
            Format::Human => {
                let mut buffer = self.buffer();
                _ = render::human(&mut buffer, sources, diagnostics);
                return buffer.into_inner();
            }
            Format::Short => render::short,
            Format::Json => json::line,
        };
        diagnostics.iter().map(|diagnostic| line(sources, diagnostic) + "\n").collect::<String>().into()
    }

    fn buffer(&self) -> Buffer {
        BufferWriter::stderr(self.color_choice()).buffer()
    }

    fn note_of_limit(&self, diagnostics: &[Diagnostic]) -> String {
        let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
        if errors.max(diagnostics.len() - errors) < MAX_ERRORS || self.format == Format::Json {
            return String::new();
        }
        format!("note: only the first {MAX_ERRORS} are shown, and there may be more\n")
    }

    /// Says why a command failed, and gives its exit status.
    pub(super) fn fail(&self, failure: Failure) -> ExitCode {
        let (status, message) = match failure {
            Failure::ClosedPipe => return ExitCode::SUCCESS,
            Failure::Reported => return ExitCode::FAILURE,
            Failure::Failed(message) => (1, message),
            Failure::Usage(message) => (2, message),
        };
        self.error(&message);
        ExitCode::from(status)
    }

    /// Prints an error that has no place in the source.
    pub(super) fn error(&self, message: &str) {
        let mut line = format!("error: {message}\n");
        if self.format == Format::Json {
            let object = serde_json::json!({
                "$message_type": "diagnostic", "message": message, "code": null, "level": "error",
                "spans": [], "children": [], "rendered": line,
            });
            line = format!("{object}\n");
        }
        // The error may be that standard output cannot be written.
        if !self.uses_stdout() || io::stdout().write_all(line.as_bytes()).is_err() {
            _ = io::stderr().write_all(line.as_bytes());
        }
    }

    fn uses_stdout(&self) -> bool {
        self.format == Format::Json && !self.avoids_stdout
    }

    /// Tells a person, and not a script, something that is not a diagnostic.
    pub(super) fn remark(&self, text: &str) {
        if self.format == Format::Human {
            _ = writeln!(io::stderr(), "{}", render::printable(text));
        }
    }

    fn sum_up(&self, diagnostics: &[Diagnostic]) -> io::Result<()> {
        let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
        let warnings = diagnostics.len() - errors;
        io::stderr().write_all(self.note_of_limit(diagnostics).as_bytes())?;
        let counts = [(errors, "error"), (warnings, "warning")].into_iter().filter(|(count, _)| *count > 0);
        let counts = counts.map(|(count, noun)| counted(count, noun)).collect::<Vec<_>>().join(" and ");
        match diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
            Some(first) => self.remark(&format!("{counts}; to learn more, try `toyc explain {}`", first.code.text())),
            None if warnings > 0 && self.deny_warnings => {
                self.remark(&format!("{counts}, and `--deny-warnings` is on"))
            }
            None => {}
        }
        Ok(())
    }

    fn color_choice(&self) -> ColorChoice {
        match self.color {
            clap::ColorChoice::Always => ColorChoice::Always,
            clap::ColorChoice::Auto if io::stderr().is_terminal() => ColorChoice::Auto,
            _ => ColorChoice::Never,
        }
    }
}

/// "1 error", "2 errors".
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
