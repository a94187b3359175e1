//! Diagnostics as text.

use std::borrow::Cow;
use std::io;

use codespan_reporting::diagnostic as codespan;
use codespan_reporting::term::{self, termcolor::WriteColor};

use super::excerpt::{Excerpt, Excerpts, Row};
use super::{Confidence, Diagnostic, Fix, Severity};
use crate::source::Sources;

/// A message quotes the source, and a name or a string there can be of any length.
const LONGEST_MESSAGE: usize = 400;

const MOST_LINES_OF_FIX: usize = 60;

/// Draws diagnostics with their lines of source.
pub fn human(out: &mut dyn WriteColor, sources: &Sources, diagnostics: &[Diagnostic]) -> io::Result<()> {
    let (styles, config) = (term::Styles::default(), term::Config::default());
    for diagnostic in diagnostics {
        let (excerpts, labels) = labels(sources, diagnostic);
        let drawing = heading(diagnostic).with_labels(labels).with_notes(notes(sources, diagnostic));
        term::emit_to_write_style(&mut term::StylesWriter::new(&mut *out, &styles), &config, &excerpts, &drawing)
            .map_err(io::Error::other)?;
    }
    Ok(())
}

/// One diagnostic as `human` draws it, without colour.
pub fn plain(sources: &Sources, diagnostic: &Diagnostic) -> String {
    let mut out = term::termcolor::NoColor::new(Vec::new());
    human(&mut out, sources, std::slice::from_ref(diagnostic)).expect("writing to memory cannot fail");
    String::from_utf8_lossy(out.get_ref()).into_owned()
}

fn heading(diagnostic: &Diagnostic) -> codespan::Diagnostic<usize> {
    let severity = match diagnostic.code.severity() {
        Severity::Warning => codespan::Severity::Warning,
        Severity::Error => codespan::Severity::Error,
    };
    codespan::Diagnostic::new(severity).with_code(diagnostic.code.text()).with_message(brief(&diagnostic.message))
}

fn labels<'a>(sources: &'a Sources, diagnostic: &Diagnostic) -> (Excerpts<'a>, Vec<codespan::Label<usize>>) {
    let (home, mut all) = (sources.file_id(diagnostic.span()), Vec::from_iter(&diagnostic.secondary));
    all.sort_by_key(|label| (sources.file_id(label.span) != home, label.span));
    all.insert(0, &diagnostic.primary);
    let (mut excerpts, mut labels) = (Vec::new(), Vec::new());
    for in_file in all.chunk_by(|first, second| sources.file_id(first.span) == sources.file_id(second.span)) {
        let spans: Vec<_> = in_file.iter().map(|label| label.span).collect();
        let excerpt = Excerpt::new(sources.file_of(spans[0]), &spans);
        for label in in_file {
            let style = if labels.is_empty() { codespan::LabelStyle::Primary } else { codespan::LabelStyle::Secondary };
            labels.push(
                codespan::Label::new(style, excerpts.len(), excerpt.range_of(label.span))
                    .with_message(brief(&label.text)),
            );
        }
        excerpts.push(excerpt);
    }
    (Excerpts(excerpts), labels)
}

fn notes(sources: &Sources, diagnostic: &Diagnostic) -> Vec<String> {
    let help = diagnostic.help.iter().map(|text| format!("help: {}", brief(text)));
    help.chain(diagnostic.fix.iter().map(|fix| fix_note(sources, fix))).collect()
}

/// The advice, and under it the lines as they would become.
fn fix_note(sources: &Sources, fix: &Fix) -> String {
    let file = sources.file_of(fix.span);
    let automatic = if fix.confidence == Confidence::Certain { " (`toyc check --fix` does this)" } else { "" };
    let advice = format!("help: {}{automatic}", brief(&fix.message));
    let range = file.range_of(fix.span);
    let [first, last] = [fix.span.start, fix.span.end].map(|offset| Row::at(file, offset));
    let patched = [&first.before(file, range.start), &*fix.replacement, &last.after(file, range.end)].concat();
    let lines: Vec<_> = patched.trim_end().lines().collect();
    // An edit that only joins or splits lines is better told than shown.
    let moves_line_break = file.slice(fix.span).contains('\n') != fix.replacement.contains('\n');
    if moves_line_break || lines.len() > MOST_LINES_OF_FIX {
        return advice;
    }
    let indent = lines.first().map_or("", |line| &line[..line.len() - line.trim_start().len()]);
    let shown = lines.iter().map(|line| format!("\n    {}", brief(line.strip_prefix(indent).unwrap_or(line))));
    shown.fold(advice, |note, line| note + line.trim_end_matches(' '))
}

/// One line in gcc's form, `FILE:LINE:COLUMN: error[CODE]: text`.
pub fn short(sources: &Sources, diagnostic: &Diagnostic) -> String {
    let file = sources.file_of(diagnostic.span());
    let position = file.position(diagnostic.span().start);
    let (name, code, message) = (file.name(), diagnostic.code.text(), brief(&diagnostic.message));
    let severity = diagnostic.code.severity().name();
    format!("{}:{}:{}: {severity}[{code}]: {message}", printable(&name), position.line, position.column)
}

/// Control characters could command the terminal, and those that turn the direction of text could disguise it.
pub(super) fn is_unprintable(letter: char) -> bool {
    (letter.is_control() && letter != '\t') || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text that is safe to send to a terminal, and stays on one line.
pub fn printable(text: &str) -> Cow<'_, str> {
    if text.contains(is_unprintable) { text.replace(is_unprintable, "\u{fffd}").into() } else { text.into() }
}

/// Printable, and without the middle if it is very long.
fn brief(text: &str) -> String {
    let half = LONGEST_MESSAGE / 2;
    match text.char_indices().nth(half).zip(text.char_indices().nth_back(half)) {
        Some(((head, _), (tail, _))) if head < tail => [printable(&text[..head]), printable(&text[tail..])].join("..."),
        _ => printable(text).into_owned(),
    }
}
