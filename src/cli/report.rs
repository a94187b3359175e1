//! Printing diagnostics.

use std::io::{self, IsTerminal, Write};

use codespan_reporting::term::termcolor::{BufferedStandardStream, ColorChoice};

use super::{Failure, Outcome};
use crate::diagnostic::{Diagnostic, MAX_ERRORS, json, render};
use crate::source::Sources;

#[derive(clap::Args)]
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
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// With the lines of source
    #[default]
    Human,
    /// A line each, as gcc prints them
    Short,
    /// An object to a line in the shape of rustc's, on standard output
    Json,
}

impl Reporter {
    /// Prints diagnostics, and fails if they stop the command.
    pub(super) fn report(&self, sources: &Sources, diagnostics: &[Diagnostic]) -> Outcome<()> {
        // The verdict stands even if nobody is reading.
        _ = self.print(sources, diagnostics).and_then(|()| self.sum_up(diagnostics));
        let fails = diagnostics.iter().any(|diagnostic| diagnostic.is_error() || self.deny_warnings);
        if fails { Err(Failure::Reported) } else { Ok(()) }
    }

    /// Only prints, with no closing line, for a REPL to go on afterwards.
    pub(super) fn print(&self, sources: &Sources, diagnostics: &[Diagnostic]) -> io::Result<()> {
        if diagnostics.is_empty() {
            return Ok(());
        }
        let (mut out, line): (_, fn(&Sources, &Diagnostic) -> String) = match self.format {
            Format::Human => {
                let mut out = BufferedStandardStream::stderr(self.color_choice());
                return render::human(&mut out, sources, diagnostics).and_then(|()| out.flush());
            }
            Format::Short => (BufferedStandardStream::stderr(ColorChoice::Never), render::short),
            Format::Json => (BufferedStandardStream::stdout(ColorChoice::Never), json::line),
        };
        diagnostics.iter().try_for_each(|diagnostic| writeln!(out, "{}", line(sources, diagnostic)))?;
        out.flush()
    }

    /// Tells a person, and not a script, something that is not a diagnostic.
    pub(super) fn remark(&self, text: &str) {
        if matches!(self.format, Format::Human) {
            _ = writeln!(io::stderr(), "{}", render::printable(text));
        }
    }

    fn sum_up(&self, diagnostics: &[Diagnostic]) -> io::Result<()> {
        let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
        let warnings = diagnostics.len() - errors;
        if errors.max(warnings) >= MAX_ERRORS && !matches!(self.format, Format::Json) {
            writeln!(io::stderr(), "note: only the first {MAX_ERRORS} are shown, and there may be more")?;
        }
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
