//! Printing diagnostics.

use std::io::{self, IsTerminal, Write};

use codespan_reporting::term::termcolor::{BufferedStandardStream, ColorChoice};

use super::{Failure, Outcome};
use crate::diagnostic::{Diagnostic, render};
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
    #[default]
    Human,
    Short,
}

impl Reporter {
    /// Prints diagnostics, and fails if they stop the command.
    pub(super) fn report(&self, sources: &Sources, diagnostics: &[Diagnostic]) -> Outcome<()> {
        // The verdict stands even if nobody is reading.
        _ = self.print(sources, diagnostics);
        let fails = diagnostics.iter().any(|diagnostic| diagnostic.is_error() || self.deny_warnings);
        if fails { Err(Failure::Reported) } else { Ok(()) }
    }

    fn print(&self, sources: &Sources, diagnostics: &[Diagnostic]) -> io::Result<()> {
        let mut out = BufferedStandardStream::stderr(self.color_choice());
        match self.format {
            Format::Human => render::human(&mut out, sources, diagnostics)?,
            Format::Short => {
                diagnostics.iter().try_for_each(|diagnostic| writeln!(out, "{}", render::short(sources, diagnostic)))?
            }
        }
        out.flush()
    }

    fn color_choice(&self) -> ColorChoice {
        match self.color {
            clap::ColorChoice::Always => ColorChoice::Always,
            clap::ColorChoice::Auto if io::stderr().is_terminal() => ColorChoice::Auto,
            _ => ColorChoice::Never,
        }
    }
}
