//! Diagnostics as text.

use std::io;

use codespan_reporting::diagnostic as codespan;
use codespan_reporting::files::SimpleFiles;
use codespan_reporting::term::{self, termcolor::WriteColor};

use super::{Diagnostic, Label, Severity};
use crate::source::Sources;

/// Draws diagnostics with their lines of source.
pub fn human(out: &mut dyn WriteColor, sources: &Sources, diagnostics: &[Diagnostic]) -> io::Result<()> {
    let mut files = SimpleFiles::new();
    for (_, file) in sources.iter() {
        files.add(file.name(), &file.text);
    }
    for diagnostic in diagnostics {
        let drawing = drawing(sources, diagnostic);
        term::emit_to_write_style(
            &mut term::StylesWriter::new(&mut *out, &term::Styles::default()),
            &term::Config::default(),
            &files,
            &drawing,
        )
        .map_err(io::Error::other)?;
    }
    Ok(())
}

fn drawing(sources: &Sources, diagnostic: &Diagnostic) -> codespan::Diagnostic<usize> {
    let label = |style, Label { span, text }: &Label| {
        let file = sources.file_id(*span);
        codespan::Label::new(style, file.index(), sources[file].range_of(*span)).with_message(text)
    };
    let severity = match diagnostic.code.severity() {
        Severity::Warning => codespan::Severity::Warning,
        Severity::Error => codespan::Severity::Error,
    };
    let advice = diagnostic.help.iter().chain(diagnostic.fix.iter().map(|fix| &fix.message));
    codespan::Diagnostic::new(severity)
        .with_code(diagnostic.code.text())
        .with_message(&diagnostic.message)
        .with_label(label(codespan::LabelStyle::Primary, &diagnostic.primary))
        .with_labels_iter(diagnostic.secondary.iter().map(|other| label(codespan::LabelStyle::Secondary, other)))
        .with_notes_iter(advice.map(|text| format!("help: {text}")))
}

/// One line in gcc's form, `FILE:LINE:COLUMN: error[CODE]: text`.
pub fn short(sources: &Sources, diagnostic: &Diagnostic) -> String {
    let file = sources.file_of(diagnostic.span());
    let position = file.position(diagnostic.span().start);
    let severity = if diagnostic.is_error() { "error" } else { "warning" };
    let (name, code) = (file.name(), diagnostic.code.text());
    format!("{name}:{}:{}: {severity}[{code}]: {}", position.line, position.column, diagnostic.message)
}
