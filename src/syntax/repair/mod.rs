//! What happens once a file has failed to parse.
//!
//! The grammars know nothing of mistakes. Instead the tokens are repaired until they do parse: at each
//! place where the parser is stuck, small edits are tried, the likeliest first, and the one that lets
//! it go furthest is kept. That edit also explains what is wrong, so the message is made from it.
//!
//! ```text
//! int half = (n + 1 / 2;      inserting `)` repairs it, so: this `(` is never closed
//! retrun n * 2                a keyword repairs it, so: did you mean `return`?
//! ```

mod braces;
mod candidates;
mod characters;
mod context;
mod edit;
mod lexeme;
mod search;
mod wording;

pub use candidates::is_slip_for;
pub use context::Context;
pub use edit::{Cost, Repair};
pub use lexeme::{Lexeme, width_of_margin};
use search::Search;

use super::ast::StmtId;
use super::{Builder, Operators, Start, Stuck, kaleidoscope, too_deep, toy};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{SourceFile, Span, Syntax};

/// A longer file is not worth the memory, and gets only its first error.
const MOST_BYTES_REPAIRED: usize = 32 << 20;

/// What the search needs to know of a language.
pub struct Dialect {
    /// The tokens that people leave out. An empty one stands for a name or a value.
    pub omissions: &'static [(&'static str, Cost)],
    /// What people write, and what they should have.
    pub confusions: &'static [(&'static str, &'static str)],
    /// Mistakes that the language has its own words for.
    pub idioms: fn(&Context) -> Vec<Repair>,
}

/// Reports the syntax errors of a file that has some, and gives the tree of what was probably meant.
pub(super) fn parse(builder: &mut Builder, start: Start, operators: &mut Operators, stuck: Stuck) -> Vec<StmtId> {
    let file = builder.file;
    if matches!(stuck, Stuck::TooDeep(_)) || file.text.len() > MOST_BYTES_REPAIRED {
        return abandon(builder, unrepaired(file, stuck));
    }
    if let Some(error) = other_language(file) {
        return abandon(builder, error);
    }
    let mut lexemes = characters::repaired(builder, lexeme::of(file));
    let mut search = Search::new(file, start, operators, lexemes.len());
    while let Some(context @ Context { stuck, .. }) = search.next_error(&lexemes) {
        let is_hopeless = matches!(stuck, Stuck::TooDeep(_)) || builder.diagnostics.is_full();
        let repair = if is_hopeless { None } else { search.best_repair(&context) };
        let Some(repair) = repair else {
            return abandon(builder, unrepaired(file, stuck));
        };
        let wants_value = search.takes_value(&context, &repair);
        if repair.is_placeholder() && !wants_value && context.text_before(repair.range.start, 1) != "." {
            builder.ast.lost_names += 1;
        }
        let error = wording::describe(&context, &repair, wants_value);
        let plain = wording::without_advice(&context, &repair, &error);
        report(builder, error, plain, context.surroundings(&repair));
        search.forget_from(repair.range.start);
        lexemes = repair.applied_to(file, lexemes);
    }
    lexeme::parse(builder, start, operators, lexemes.into_iter())
        .unwrap_or_else(|stuck| abandon(builder, unrepaired(file, stuck)))
}

/// Reports an error whose repair changed the text in `changed`. If that was a guess, whatever else
/// seems wrong nearby may be the guess's fault, and is kept quiet. Such a fault also shows the guess to be
/// wrong, and then `plain` takes the error's place.
fn report(builder: &mut Builder, error: Diagnostic, plain: Option<Diagnostic>, changed: Option<Span>) {
    let (file, place) = (builder.file, error.span());
    let is_certain = error.has_certain_fix();
    let doubtful_around = |span| match file.syntax {
        Syntax::Toy => statements_around(file, span),
        Syntax::Kaleidoscope => paragraph_around(file, span),
    };
    match plain.zip(changed) {
        Some((plain, changed)) => builder.diagnostics.report_guess(error, doubtful_around(changed), plain),
        None => builder.diagnostics.report(error),
    }
    if is_certain && changed.is_none() {
        return;
    }
    builder.ast.guesses.extend(changed);
    for span in changed.into_iter().chain([place]) {
        let doubtful = doubtful_around(span);
        if builder.diagnostics.can_mute() && !builder.diagnostics.covers(doubtful) {
            builder.mark_damaged(doubtful);
            builder.diagnostics.mute(doubtful);
        }
    }
}

/// The lines of a span, but for the statements that end before it or start after it.
fn statements_around(file: &SourceFile, span: Span) -> Span {
    let lines = lines_around(file, span);
    let (before, after) = (file.slice(Span::new(lines.start, span.start)), file.slice(Span::new(span.end, lines.end)));
    let start = before.rfind([';', '}']).map_or(lines.start, |at| lines.start + at as u32 + 1);
    Span::new(start, after.find(';').map_or(lines.end, |at| span.end + at as u32))
}

pub fn lines_around(file: &SourceFile, span: Span) -> Span {
    let (text, range) = (&file.text, file.range_of(span));
    let start = text[..range.start].rfind('\n').map_or(0, |newline| newline + 1);
    file.span_of(start..text[range.end..].find('\n').map_or(text.len(), |length| range.end + length))
}

/// From the line at the margin before a span, to the last of the indented lines after it.
pub fn paragraph_around(file: &SourceFile, span: Span) -> Span {
    let (text, range) = (&file.text, file.range_of(lines_around(file, span)));
    let is_before_margin = |&newline: &usize| !text[newline + 1..].starts_with([' ', '\t']);
    let start = text[..range.start].rmatch_indices('\n').map(|(at, _)| at).find(is_before_margin);
    let end = text[range.end..].match_indices('\n').map(|(at, _)| range.end + at).find(is_before_margin);
    file.span_of(start.map_or(0, |newline| newline + 1)..end.unwrap_or(text.len()))
}

/// Reports a last error, and gives a statement in place of the whole file.
fn abandon(builder: &mut Builder, error: Diagnostic) -> Vec<StmtId> {
    builder.diagnostics.report(error);
    vec![builder.damaged_stmt(builder.file.span())]
}

fn unrepaired(file: &SourceFile, stuck: Stuck) -> Diagnostic {
    match stuck {
        Stuck::TooDeep(span) => too_deep(span),
        _ => wording::unexpected(file, stuck),
    }
}

/// The one error for a file that is a good program in the other language.
fn other_language(file: &SourceFile) -> Option<Diagnostic> {
    let (other, distinctive_word, message, help) = match file.syntax {
        Syntax::Toy => (
            Syntax::Kaleidoscope,
            kaleidoscope::distinctive_word(file)?,
            "this is Kaleidoscope, but the file is being read as Toy",
            "give the file a name that ends in `.ks`; for standard input, pass `--lang ks`",
        ),
        Syntax::Kaleidoscope => (
            Syntax::Toy,
            toy::distinctive_word(file)?,
            "this is Toy, but the file is being read as Kaleidoscope",
            "give the file a name that ends in `.toy`",
        ),
    };
    search::parses_as(file, other).then(|| Diagnostic::new(Code::WrongLanguage, distinctive_word, message).help(help))
}
