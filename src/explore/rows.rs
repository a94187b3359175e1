//! Each stage as rows of HTML.

use maud::{Markup, html};
use rustc_hash::FxHashSet;
use unicode_width::UnicodeWidthChar;

use super::code::{Code, Kind, Row};
use super::inlining::{Owners, Vanished};
use super::lines::{Line, Lines, Shown};
use super::marks::Mark;
use crate::analysis::Analysis;
use crate::diagnostic::render::{self, printable};
use crate::source::Span;
use crate::syntax::ast::{ExprKind, StmtId};
use crate::syntax::outline::{self, Event};
use crate::syntax::{self, Token};

/// Indentation stops growing here, or a long sum would run off the pane.
const DEEPEST_INDENT: usize = 16;

/// A line of source, and the tokens that start on it.
pub struct SourceLine<'a> {
    number: u32,
    pub line: Option<Line>,
    words: Vec<Word<'a>>,
    rest: &'a str,
}

struct Word<'a> {
    /// The space or comment before it.
    before: &'a str,
    token: Token,
    text: &'a str,
    span: Span,
}

pub fn source_lines<'a>(shown: &Shown<'a>) -> Vec<SourceLine<'a>> {
    let all = syntax::tokens(shown.file).into_iter();
    let (mut all, mut start) = (all.map(|(token, span)| (token, shown.file.range_of(span))).peekable(), 0);
    let line = |(number, text): (u32, &str)| {
        let (mut words, mut done, end) = (Vec::new(), start, start + text.trim_end_matches(['\r', '\n']).len());
        start += text.len();
        while let Some((token, range)) = all.next_if(|(_, range)| range.start < start) {
            let [from, to] = [range.start, range.end].map(|offset| offset.clamp(done, end));
            let (before, text) = (&shown.text[done..from], &shown.text[from..to]);
            words.push(Word { before, token, text, span: shown.file.span_of(from..to) });
            done = to;
        }
        SourceLine { number, line: shown.line(number), words, rest: &shown.text[done..end] }
    };
    (1..).zip(shown.text.split_inclusive('\n')).map(line).collect()
}

/// `marks` start on this line.
pub fn source(source: &SourceLine, marks: &[&Mark], owners: &Owners) -> Markup {
    let owners = source.line.map(|line| owners.of(line).join("\n")).filter(|names| !names.is_empty());
    let mut notes: Vec<_> = marks.iter().map(|mark| (mark.kind, &mark.note)).collect();
    notes.sort();
    notes.dedup();
    html! {
        p data-line=[source.line] data-number=(source.number) data-owners=[owners] {
            @for word in &source.words { (comment(word.before)) (marked_word(word, marks)) }
            (comment(source.rest))
            @for (kind, note) in notes { span class=(kind.class()) data-note=(note) {} }
        }
    }
}

fn marked_word(word: &Word, marks: &[&Mark]) -> Markup {
    let covers =
        |mark: &&&Mark| mark.span.start < word.span.end && word.span.start < mark.span.end.max(mark.span.start + 1);
    let text = match colour(word.token, word.text) {
        Some(colour) => html! { span class=(colour) { (printable(word.text)) } },
        None => html! { (printable(word.text)) },
    };
    match marks.iter().filter(covers).map(|mark| mark.kind).min() {
        Some(kind) => html! { u class=(kind.class()) { (text) } },
        None => text,
    }
}

fn comment(text: &str) -> Markup {
    html! { @if text.trim().is_empty() { (printable(text)) } @else { i { (printable(text)) } } }
}

fn colour(token: Token, text: &str) -> Option<&'static str> {
    match text.as_bytes() {
        [b'0'..=b'9' | b'"' | b'\'', ..] | [b'.', b'0'..=b'9', ..] => Some("literal"),
        _ if token.to_string().eq_ignore_ascii_case(text) => Some("keyword"),
        _ => None,
    }
}

pub fn tokens(source: &SourceLine) -> Option<Markup> {
    let tokens =
        html! { @for Word { token, text, .. } in &source.words { span { i { (token) } " " (printable(text)) } " " } };
    (!source.words.is_empty()).then(|| html! { p data-line=[source.line] data-number=(source.number) { (tokens) } })
}

/// The S-expression of `emit ast`, which here also starts a row wherever the source starts a line.
pub fn tree(analysis: &Analysis, shown: &Shown) -> Vec<Markup> {
    let (mut rows, mut depth): (Vec<(Line, Vec<Markup>)>, usize) = (Vec::new(), 0);
    let is_shown = |&statement: &StmtId| shown.at(analysis.ast()[statement].span).is_some();
    let statements: Vec<_> = shown.parsed.statements.iter().copied().take_while(is_shown).collect();
    let invented = invented_operators(analysis);
    for event in outline::events(analysis.ast(), shown.file, &statements) {
        let (piece, span, starts_row) = match &event {
            Event::Open { head, span, starts_line } => {
                let is_error = head == "error" || invented.contains(&(*span, head.to_string()));
                (
                    html! { "(" @if is_error { b.error { "error" } } @else { b { (head) } } },
                    *span,
                    *starts_line || depth == 0,
                )
            }
            Event::Atom { text, span } => (html! { (printable(text)) }, *span, depth == 0),
            Event::Close => {
                rows.last_mut().into_iter().for_each(|(_, pieces)| pieces.push(html! { ")" }));
                depth -= 1;
                continue;
            }
        };
        let Some(line) = shown.at(span) else { break };
        match rows.last_mut() {
            Some((current, pieces)) if *current == line && !starts_row => pieces.push(html! { " " (piece) }),
            _ => rows.push((line, vec![html! { ("  ".repeat(depth.min(DEEPEST_INDENT))) (piece) }])),
        }
        depth += usize::from(matches!(event, Event::Open { .. }));
    }
    let mut repaired: FxHashSet<_> = syntax_errors(analysis).filter_map(|span| shown.at(span)).collect();
    let row = |(line, pieces): &(Line, Vec<Markup>)| {
        let note = repaired.remove(line).then_some("a guess: this line has a syntax error");
        html! { p data-line=(line) { @for piece in pieces { (piece) } @if let Some(note) = note { span.error data-note=(note) {} } } }
    };
    rows.iter().map(row).collect()
}

fn syntax_errors(analysis: &Analysis) -> impl Iterator<Item = Span> {
    analysis.diagnostics.iter().filter(|it| it.code.text().starts_with("E01")).map(|it| it.span())
}

/// To get past `3 @ 4`, the parser reads another operator there. These are such operations, each with that operator.
fn invented_operators(analysis: &Analysis) -> FxHashSet<(Span, String)> {
    let (ast, mut found) = (analysis.ast(), FxHashSet::default());
    for expr in ast.exprs.values() {
        if let ExprKind::Binary(operator, ..) = expr.kind {
            let (text, rest) = (operator.kind.text(ast), Span::new(operator.start, expr.span.end.max(operator.start)));
            if syntax_errors(analysis).any(|error| expr.span.touches(error.start))
                && !analysis.sources().slice(rest).starts_with(&text[..])
            {
                found.insert((expr.span, text.to_string()));
            }
        }
    }
    found
}

pub fn diagnostics(analysis: &Analysis, lines: &Lines) -> Vec<Markup> {
    let row = |diagnostic| {
        let text = render::plain(analysis.sources(), diagnostic);
        let (heading, excerpt) = text.trim_end().split_once('\n').unwrap_or((&text, ""));
        let severity = diagnostic.code.severity().name();
        html! { p class=(severity) data-line=[lines.at(diagnostic.span())] tabindex="-1" { b { (heading) } "\n" (in_cells(excerpt)) } }
    };
    analysis.diagnostics.iter().map(row).collect()
}

/// A browser draws a letter from another font at any width. Carets count on the width that a terminal gives it.
fn in_cells(text: &str) -> Markup {
    let letters: Vec<_> = text.chars().collect();
    html! {
        @for cluster in letters.chunk_by(|_, next| next.width() == Some(0)) {
            @let text = String::from_iter(cluster);
            @if text.is_ascii() { (text) } @else { span.cell.wide[cluster[0].width() == Some(2)] { (text) } }
        }
    }
}

pub fn row(Row { text, line, kind }: &Row) -> Markup {
    let class = match kind {
        Kind::Heading => Some("heading"),
        Kind::Label => Some("label"),
        Kind::Phi => Some("phi"),
        Kind::Check => Some("check"),
        Kind::Plain => None,
    };
    html! { p class=[class] data-line=[line] { (printable_lines(text)) } }
}

fn printable_lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}

/// The functions, as far as `most_rows` goes, and then the data.
pub fn code(code: &Code, mut most_rows: usize) -> Vec<Markup> {
    let mut parts = Vec::new();
    for function in &code.functions {
        let shown = &function.rows[..function.rows.len().min(most_rows)];
        parts.push(html! { div data-function=(function.name) { @for it in shown { (row(it)) } } });
        if shown.len() < function.rows.len() {
            parts.push(left_out());
            break;
        }
        most_rows -= shown.len();
    }
    if !code.data.is_empty() {
        parts.push(html! { p.heading.note { "Globals, texts and constants" } });
        parts.extend(code.data.iter().map(row));
    }
    parts
}

pub fn vanished(Vanished { name, line, hosts }: &Vanished) -> Markup {
    html! {
        p.note data-line=(line) {
            b { (name) } " has no code of its own: "
            @if hosts.is_empty() { "it was inlined and left no trace, or is never called." }
            @else { "it was inlined into " (hosts.join(", ")) "." }
        }
    }
}

pub fn left_out() -> Markup {
    html! { p.note { "The rest is too long for this page. " code { "toyc emit" } " prints all of it." } }
}
