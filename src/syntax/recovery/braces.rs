//! Which brace is missing, or one too many. The parser finds out only much later, at the end of the
//! function or the file, but the indentation tells.

use super::{Lexeme, Repair, Scene, wording};
use crate::diagnostic::{Code, Diagnostic};

/// A `{`, and the `}` that closes it if braces are simply counted.
#[derive(Clone, Copy)]
struct Pair {
    open: Brace,
    close: Brace,
    depth: usize,
}

#[derive(Clone, Copy)]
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

pub fn repairs(scene: &Scene) -> Vec<Repair> {
    let mut repairs = match scene.open_braces {
        0 => return Vec::new(),
        1.. => Vec::from_iter(missing_closer(scene, &matching(scene.lexemes))),
        _ => extra_closer(scene, &matching(scene.lexemes)),
    };
    repairs.retain(|repair| repair.range.start <= scene.at);
    repairs
}

fn matching(lexemes: &[Lexeme]) -> Matching {
    let (mut found, mut parentheses) = (Matching::default(), Vec::new());
    let (mut line, mut indent) = (0, 0);
    for (at, lexeme) in lexemes.iter().enumerate() {
        if let Some(own) = lexeme.indent {
            (line, indent) = (at, own);
        }
        let brace = Brace { at, line, indent };
        match lexeme.text {
            "(" => parentheses.push((line, indent)),
            // The `{` after a header of several lines goes with the first of them.
            ")" => (line, indent) = parentheses.pop().unwrap_or((line, indent)),
            "{" => found.unclosed.push(brace),
            "}" => match found.unclosed.pop() {
                Some(open) => found.pairs.push(Pair { open, close: brace, depth: found.unclosed.len() }),
                None => return Matching { first_unopened: Some(brace), ..found },
            },
            _ => {}
        }
    }
    found
}

/// An inner block that lacks its `}` takes that of the block around it, which is indented less.
fn missing_closer(scene: &Scene, matching: &Matching) -> Option<Repair> {
    let outer = *matching.unclosed.iter().rfind(|open| open.at < scene.at)?;
    let outer_end = end_by_indentation(scene, outer);
    let is_thief =
        |pair: &&Pair| pair.open.at > outer.at && pair.close.at <= outer_end && pair.close.indent < pair.open.indent;
    let (open, end) = match matching.pairs.iter().find(is_thief) {
        Some(pair) => (pair.open, end_by_indentation(scene, pair.open).min(pair.close.at)),
        None => (outer, outer_end),
    };
    Some(Repair::append(end, "}", wording::unclosed(scene, open.at, end, "}")).costing(1))
}

/// The first token after the lines that are indented under a `{`.
fn end_by_indentation(scene: &Scene, open: Brace) -> usize {
    let is_outside = |lexeme: &Lexeme| {
        let is_label = matches!(lexeme.text, "case" | "default") || lexeme.text.starts_with('#');
        lexeme.indent.is_some_and(|indent| indent <= open.indent) && !is_label
    };
    // Where nothing is indented, the indentation tells nothing.
    let is_flat = scene.is(open.at + 1, |first| first.indent == Some(open.indent) && is_outside(first));
    let end = (open.at + 1..scene.lexemes.len()).find(|&at| is_outside(&scene.lexemes[at]));
    end.filter(|_| !is_flat).unwrap_or(scene.lexemes.len())
}

/// A `}` too many closes the block around it early, and the last `}` of the function is left over.
fn extra_closer(scene: &Scene, matching: &Matching) -> Vec<Repair> {
    let Some(left_over) = matching.first_unopened else { return Vec::new() };
    let is_aligned = |pair: &Pair| {
        pair.close.line == pair.open.line || (pair.close.at == pair.close.line && pair.close.indent <= pair.open.indent)
    };
    let last_good_item = matching.pairs.iter().rposition(|pair| pair.depth == 0 && is_aligned(pair));
    let suspects = &matching.pairs[last_good_item.map_or(0, |index| index + 1)..];
    let close = suspects.iter().find(|pair| !is_aligned(pair)).map_or(left_over, |pair| pair.close);
    let removal = Repair::known(close.at..close.at + 1, &[], wording::unopened(scene, close.at)).costing(2);
    missing_opener(scene, close).into_iter().chain([removal]).collect()
}

/// If lines are indented under a header and end with `close`, the header lacks its `{`.
fn missing_opener(scene: &Scene, close: Brace) -> Option<Repair> {
    let is_outside = |&at: &usize| scene.lexemes[at].indent.is_some_and(|indent| indent <= close.indent);
    let header = (0..close.at).rev().find(is_outside).filter(|_| close.at == close.line)?;
    let body = scene.line_end(header);
    if body >= close.at || matches!(scene.text(body - 1), ";" | "{" | "}") {
        return None;
    }
    let gap = scene.gap_before(body);
    let error = Diagnostic::new(Code::UnclosedBracket, gap, "this block has no `{`")
        .label("it seems to start here")
        .also(scene.span(close.at), "and to end here")
        .suggest("add the `{`", gap, " {");
    Some(Repair::append(body, "{", error).costing(1))
}
