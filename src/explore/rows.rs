//! Each stage as rows of HTML.

use maud::{Markup, html};

use super::assembly::AssemblyLine;
use super::lines::{Line, Lines, Shown};
use crate::analysis::Analysis;
use crate::diagnostic::render::{self, printable};
use crate::llvm::{FunctionListing, InstructionListing};
use crate::syntax::ast::StmtId;
use crate::syntax::outline::{self, Event};
use crate::syntax::{self, Token};

/// Indentation stops growing here, or a long sum would run off the pane.
const DEEPEST_INDENT: usize = 16;

/// A line of source, and the tokens that start on it.
pub struct SourceLine<'a> {
    number: u32,
    line: Option<Line>,
    /// Each token, after the space or comment that comes before it.
    tokens: Vec<(&'a str, Token, &'a str)>,
    rest: &'a str,
}

pub fn source_lines<'a>(shown: &Shown<'a>) -> Vec<SourceLine<'a>> {
    let all = syntax::tokens(shown.file).into_iter();
    let (mut all, mut start) = (all.map(|(token, span)| (token, shown.file.range_of(span))).peekable(), 0);
    let line = |(number, text): (u32, &str)| {
        let (mut tokens, mut done, end) = (Vec::new(), start, start + text.trim_end_matches(['\r', '\n']).len());
        start += text.len();
        while let Some((token, range)) = all.next_if(|(_, range)| range.start < start) {
            let [from, to] = [range.start, range.end].map(|offset| offset.clamp(done, end));
            tokens.push((&shown.text[done..from], token, &shown.text[from..to]));
            done = to;
        }
        SourceLine { number, line: shown.line(number), tokens, rest: &shown.text[done..end] }
    };
    (1..).zip(shown.text.split_inclusive('\n')).map(line).collect()
}

pub fn source(source: &SourceLine) -> Markup {
    html! {
        p data-line=[source.line] data-number=(source.number) {
            @for (before, token, text) in &source.tokens {
                (comment(before))
                @match colour(*token, text) {
                    Some(colour) => span class=(colour) { (printable(text)) },
                    None => (printable(text)),
                }
            }
            (comment(source.rest))
        }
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
    let tokens = html! { @for (_, token, text) in &source.tokens { span { i { (token) } " " (printable(text)) } " " } };
    (!source.tokens.is_empty()).then(|| html! { p data-line=[source.line] data-number=(source.number) { (tokens) } })
}

/// The S-expression of `emit ast`, which here also starts a row wherever the source starts a line.
pub fn tree(analysis: &Analysis, shown: &Shown) -> Vec<Markup> {
    let (mut rows, mut depth): (Vec<(Line, Vec<Markup>)>, usize) = (Vec::new(), 0);
    let is_shown = |&statement: &StmtId| shown.at(analysis.ast()[statement].span).is_some();
    let statements: Vec<_> = shown.parsed.statements.iter().copied().take_while(is_shown).collect();
    for event in outline::events(analysis.ast(), shown.file, &statements) {
        let (piece, span, starts_row) = match &event {
            Event::Open { head, span, starts_line } => (html! { "(" b { (head) } }, *span, *starts_line || depth == 0),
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
    rows.iter().map(|(line, pieces)| html! { p data-line=(line) { @for piece in pieces { (piece) } } }).collect()
}

pub fn diagnostics(analysis: &Analysis, lines: &Lines) -> Vec<Markup> {
    let row = |diagnostic| {
        let text = render::plain(analysis.sources(), diagnostic);
        let (heading, excerpt) = text.trim_end().split_once('\n').unwrap_or((&text, ""));
        let severity = diagnostic.code.severity().name();
        html! { p class=(severity) data-line=[lines.at(diagnostic.span())] { b { (heading) } "\n" (excerpt) } }
    };
    analysis.diagnostics.iter().map(row).collect()
}

pub fn ir(function: &FunctionListing, lines: &Lines) -> Vec<Markup> {
    let mut rows = vec![html! { p.heading data-line=[lines.of_function(function)] { (function.header) } }];
    for (index, block) in function.blocks.iter().enumerate() {
        rows.push(html! { p.label { (block.label) ":" } });
        rows.extend(block.instructions.iter().map(|it| {
            let (line, text) = (line_of(it, index, function, lines), it.text.replace('\n', "\n  "));
            html! { p class=[phi_class(it)] data-line=[line] { "  " (text) } }
        }));
    }
    rows.push(html! { p { "}" } });
    rows
}

pub fn phi_class(instruction: &InstructionListing) -> Option<&'static str> {
    (!instruction.incoming.is_empty()).then_some("phi")
}

/// What sets up the frame has no place of its own, and goes with the function's first line.
pub fn line_of(
    instruction: &InstructionListing,
    block: usize,
    function: &FunctionListing,
    lines: &Lines,
) -> Option<Line> {
    match instruction.source_line {
        None if block == 0 => lines.of_function(function),
        line => lines.named(&instruction.source_file, line),
    }
}

pub fn assembly(function: &[AssemblyLine]) -> Vec<Markup> {
    let row = |(index, AssemblyLine { text, line }): (usize, &AssemblyLine)| match text.strip_prefix('\t') {
        Some(instruction) => {
            let (mnemonic, operands) = instruction.split_once('\t').unwrap_or((instruction, ""));
            html! { p data-line=[line] { (format!("  {mnemonic:9} {operands}").trim_end()) } }
        }
        None => html! { p class=(if index == 0 { "heading" } else { "label" }) { (text) } },
    };
    function.iter().enumerate().map(row).collect()
}
