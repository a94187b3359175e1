//! Which brace is missing, or one too many. The parser finds out only much later, at the end of the
//! function or the file, but the indentation tells.

use super::{Context, Lexeme, Repair, wording};
use crate::diagnostic::{Code, Diagnostic};
use crate::syntax::vocabulary::{Bracket, Class, OpenBrackets};

/// A `{`, and the `}` that closes it if braces are simply counted.
#[derive(Clone, Copy)]
struct Pair {
    open: Brace,
    close: Brace,
    is_outermost: bool,
}

#[derive(Clone, Copy, Default)]
struct Brace {
    at: usize,
    /// The first token of the line on which its statement starts.
    line: usize,
    indent: u32,
}

#[derive(Default)]
struct Matching {
    /// In the order in which they close.
    pairs: Vec<Pair>,
    unclosed: Vec<Brace>,
    first_unopened: Option<Brace>,
}

pub fn repairs(context: &Context) -> Vec<Repair> {
    let mut repairs = match context.open_braces {
        0 => return Vec::new(),
        1.. => Vec::from_iter(missing_closer(context, &matching(context.lexemes))),
        _ => extra_closer(context, &matching(context.lexemes)),
    };
    repairs.retain(|repair| repair.range.start <= context.at);
    repairs
}

fn matching(lexemes: &[Lexeme]) -> Matching {
    let (mut found, mut brackets) = (Matching::default(), OpenBrackets::default());
    let (mut line, mut indent) = (0, 0);
    for (at, lexeme) in lexemes.iter().enumerate() {
        if let Some(own) = lexeme.indent {
            (line, indent) = (at, own);
        }
        let brace = Brace { at, line, indent };
        let class = Class::of_punctuation(lexeme.text);
        match (class, brackets.read(class, brace)) {
            // The `{` after a header of several lines goes with the first of them.
            (Class::Close(Bracket::Round), Some(open)) => (line, indent) = (open.line, open.indent),
            (Class::Close(Bracket::Curly), Some(open)) => {
                found.pairs.push(Pair { open, close: brace, is_outermost: brackets.braces().next().is_none() });
            }
            (Class::Close(Bracket::Curly), None) => return Matching { first_unopened: Some(brace), ..found },
            _ => {}
        }
    }
    found.unclosed = brackets.braces().copied().collect();
    found
}

/// An inner block that lacks its `}` takes that of the block around it, which is indented less.
fn missing_closer(context: &Context, matching: &Matching) -> Option<Repair> {
    let outer = *matching.unclosed.iter().rfind(|open| open.at < context.at)?;
    let outer_end = end_by_indentation(context, outer);
    let takes_outer_closer =
        |pair: &&Pair| pair.open.at > outer.at && pair.close.at <= outer_end && pair.close.indent < pair.open.indent;
    let (open, end) = match matching.pairs.iter().find(takes_outer_closer) {
        Some(pair) => (pair.open, end_by_indentation(context, pair.open).min(pair.close.at)),
        None => (outer, outer_end),
    };
    Some(Repair::append(end, "}", wording::unclosed(context, open.at, end, "}")).costing(1))
}

/// The first token after the lines that are indented under a `{`.
fn end_by_indentation(context: &Context, open: Brace) -> usize {
    let is_outside = |lexeme: &Lexeme| {
        let is_label = matches!(lexeme.text, "case" | "default") || lexeme.text.starts_with('#');
        lexeme.indent.is_some_and(|indent| indent <= open.indent) && !is_label
    };
    // Where nothing is indented, the indentation tells nothing.
    let is_flat = context.is(open.at + 1, |first| first.indent == Some(open.indent) && is_outside(first));
    let end = (open.at + 1..context.lexemes.len()).find(|&at| is_outside(&context.lexemes[at]));
    end.filter(|_| !is_flat).unwrap_or(context.lexemes.len())
}

/// A `}` too many closes the block around it early, and the last `}` of the function is left over.
fn extra_closer(context: &Context, matching: &Matching) -> Vec<Repair> {
    let Some(left_over) = matching.first_unopened else { return Vec::new() };
    let is_aligned = |pair: &Pair| {
        pair.close.line == pair.open.line || (pair.close.at == pair.close.line && pair.close.indent <= pair.open.indent)
    };
    let last_good_item = matching.pairs.iter().rposition(|pair| pair.is_outermost && is_aligned(pair));
    let suspects = &matching.pairs[last_good_item.map_or(0, |index| index + 1)..];
    let close = suspects.iter().find(|pair| !is_aligned(pair)).map_or(left_over, |pair| pair.close);
    let removal = Repair::known(close.at..close.at + 1, &[], wording::unopened(context, close.at)).costing(2);
    missing_opener(context, close).into_iter().chain([removal]).collect()
}

/// If lines are indented under a header and end with `close`, the header lacks its `{`.
fn missing_opener(context: &Context, close: Brace) -> Option<Repair> {
    let is_outside = |&at: &usize| context.lexemes[at].indent.is_some_and(|indent| indent <= close.indent);
    let header = (0..close.at).rev().find(is_outside).filter(|_| close.at == close.line)?;
    let body = context.line_end(header);
    if body >= close.at || matches!(context.text(body - 1), ";" | "{" | "}") {
        return None;
    }
    let gap = context.gap_before(body);
    let error = Diagnostic::new(Code::UnclosedBracket, gap, "this block has no `{`")
        .label("it seems to start here")
        .also(context.span(close.at), "and to end here")
        .suggest("add the `{`", gap, " {");
    Some(Repair::append(body, "{", error).costing(1))
}
