//! The repairs that are worth trying, each with how unlikely its mistake is.

use super::edit::{Kind, Piece};
use super::{Context, Cost, Lexeme, Repair, braces};
use crate::syntax::vocabulary;

/// The parser may take a few tokens after a mistake before it is stuck.
pub const FURTHEST_BACK: usize = 4;
const PER_TOKEN_BACK: Cost = 3;

const MISSPELLING: Cost = 3;
const REPEAT: Cost = 7;
const CONFUSION: Cost = 11;
const SWAP: Cost = 15;
const STRAY: Cost = 14;
const KEYWORD_AS_NAME: Cost = 13;
const SKIP: Cost = 100;

/// Repairs that change one token, or at most one line.
pub fn small(context: &Context) -> Vec<Repair> {
    let mut repairs = (context.dialect().idioms)(context);
    repairs.extend(braces::repairs(context));
    repairs.extend(misspellings(context));
    for at in context.at.saturating_sub(FURTHEST_BACK)..=context.at {
        let edits = insertions(context, at).chain(changes(context, at));
        repairs.extend(edits.map(|edit| Repair { cost: edit.cost + PER_TOKEN_BACK * (context.at - at), ..edit }));
    }
    repairs.extend(context.open_groups(context.at).into_iter().map(|at| deletion(at, 2 * STRAY)));
    repairs.extend(skips(context));
    repairs.retain_mut(|repair| weigh_braces(context, repair));
    repairs
}

/// How many more `{` than `}` the file would have after a repair.
pub fn open_braces_after(context: &Context, repair: &Repair) -> isize {
    let replacement = repair.replacement(context.file, context.lexemes);
    let removed = &context.lexemes[repair.range.start..context.lexemes.len().min(repair.range.end + 1)];
    context.open_braces + context.braces_opened_by(&replacement) - context.braces_opened_by(removed)
}

/// Tells whether to keep a repair: not if it unbalances the braces. One that balances them gets cheaper, unless it
/// closes a block of several lines, since `braces` finds the ends of those from the indentation.
fn weigh_braces(context: &Context, repair: &mut Repair) -> bool {
    let (before, after) = (context.open_braces.abs(), open_braces_after(context, repair).abs());
    if after < before && !matches!(repair.kind, Kind::Known(_) | Kind::Skip) {
        let open = context.open_brackets(repair.range.start).next();
        let ends_block = matches!(repair.kind, Kind::Insert("}") | Kind::Replace("}"))
            && open.is_some_and(|open| context.is(open + 1, Lexeme::starts_line));
        repair.cost = if ends_block { repair.cost + STRAY } else { repair.cost / 4 };
    }
    after <= before
}

fn insertions(context: &Context, at: usize) -> impl Iterator<Item = Repair> {
    let is_between_lines = context.is(at, Lexeme::starts_line);
    // A literal is neither called nor indexed.
    let follows_literal =
        at > 0 && context.is(at - 1, |last| last.is_operand() && !last.is_name()) && !is_between_lines;
    let omissions =
        context.dialect().omissions.iter().filter(move |(text, _)| !(follows_literal && matches!(*text, "(" | "[")));
    omissions.flat_map(move |&(text, cost)| {
        let insert = |piece, cost| Repair { range: at..at, pieces: vec![piece], cost, kind: Kind::Insert(text) };
        // Between two lines, a keyword more likely starts the second, and anything else ends the first.
        let starts_construct = text.starts_with(char::is_alphabetic) && !matches!(text, "then" | "in");
        let leading_cost = if starts_construct { cost - 1 } else { cost + 1 };
        let trailing = (at > 0).then(|| insert(Piece::Trailing(text), cost));
        let leading = is_between_lines.then(|| insert(Piece::Leading(text), leading_cost));
        trailing.into_iter().chain(leading)
    })
}

fn deletion(at: usize, cost: Cost) -> Repair {
    Repair { range: at..at + 1, pieces: Vec::new(), cost, kind: Kind::Delete }
}

fn replacement(at: usize, text: &'static str, cost: Cost) -> Repair {
    Repair { range: at..at + 1, pieces: vec![Piece::Leading(text)], cost, kind: Kind::Replace(text) }
}

fn changes(context: &Context, at: usize) -> Vec<Repair> {
    let Some(lexeme) = context.lexemes.get(at).filter(|lexeme| lexeme.span.start < lexeme.span.end) else {
        return Vec::new();
    };
    let mut repairs = vec![deletion(at, if context.text_before(at, 1) == lexeme.text { REPEAT } else { STRAY })];
    let confusions = context.dialect().confusions.iter().filter(|(written, _)| *written == lexeme.text);
    repairs.extend(confusions.map(|(_, meant)| replacement(at, meant, CONFUSION)));
    if context.role(at).is_some() && !lexeme.starts_line() {
        let previous = context.text_before(at, 1);
        let follows_type = previous == "def" || vocabulary::is_builtin_type(context.file.syntax, previous);
        repairs.push(replacement(at, "", if follows_type { KEYWORD_AS_NAME / 2 } else { KEYWORD_AS_NAME }));
    }
    if context.is(at + 1, |next| !next.is_anchored() || !lexeme.is_anchored()) {
        let pieces = match lexeme.is_anchored() {
            true => vec![Piece::Moved(at + 1), Piece::Kept(at)],
            false => vec![Piece::Kept(at + 1), Piece::Moved(at)],
        };
        repairs.push(Repair { range: at..at + 2, pieces, cost: SWAP - PER_TOKEN_BACK, kind: Kind::Swap });
    }
    repairs
}

/// In `whiel (a < b) {` the parser is stuck long after the mistake, so the whole line is looked at.
fn misspellings(context: &Context) -> impl Iterator<Item = Repair> {
    let names =
        (context.line_start(context.at.saturating_sub(1))..=context.at).filter(|&at| context.is(at, Lexeme::is_name));
    names.flat_map(move |at| {
        let keywords =
            vocabulary::keywords(context.file.syntax).filter(move |keyword| is_slip_for(context.text(at), keyword));
        keywords.map(move |keyword| replacement(at, keyword, MISSPELLING))
    })
}

/// Whether a word is a keyword but for its case or one typing mistake.
pub fn is_slip_for(written: &str, keyword: &str) -> bool {
    if written.len().abs_diff(keyword.len()) > 1 {
        return false;
    }
    let written = written.to_ascii_lowercase();
    let is_shuffled = written.len() == keyword.len() && keyword.chars().all(|letter| written.contains(letter));
    strsim::osa_distance(&written, keyword) <= usize::from(is_shuffled || written.len().max(keyword.len()) > 3)
}

/// Ways to cut a statement short, and close what is open in it.
fn skips(context: &Context) -> Vec<Repair> {
    let (at, previous) = (context.at, context.at.saturating_sub(1));
    let groups = context.open_groups(at);
    let outermost = groups.last().copied().unwrap_or(previous);
    let mut ends = vec![at, context.statement_end(at), context.line_end(at)];
    ends.extend(context.line_end(at).checked_sub(1).filter(|&last| last > at && context.text(last) == "{"));
    ends.dedup();
    let mut repairs = Vec::new();
    for end in ends {
        for start in [at].into_iter().chain(groups.iter().map(|group| group + 1)) {
            let closers = groups.iter().filter(|&&group| group < start).map(|&group| closer_of(context.text(group)));
            let closers: Vec<_> = closers.collect();
            let fillings: [&[_]; 3] = [&[], &[""], &[";", ";"]];
            repairs.extend(fillings.map(|filling| skip(start, end, &[filling, &closers].concat())));
        }
        let starts = [context.statement_start(at), context.statement_start(outermost), context.line_start(outermost)];
        repairs.extend(starts.map(|start| skip(start, end, &[";"])));
    }
    repairs
}

pub fn closer_of(opener: &str) -> &'static str {
    if opener == "(" { ")" } else { "]" }
}

fn skip(start: usize, end: usize, filling: &[&'static str]) -> Repair {
    let pieces = filling.iter().copied().map(Piece::Trailing).collect();
    Repair { range: start..end, pieces, cost: SKIP + (end - start), kind: Kind::Skip }
}

/// Repairs that give up on a line and all that is indented under it, or on the whole top-level item.
pub fn large(context: &Context) -> Vec<Repair> {
    let lexemes = context.lexemes;
    let last = context.at.min(lexemes.len().saturating_sub(1));
    let heads = |at: usize, most: u32| {
        context.is(at, |first| first.indent.is_some_and(|indent| indent <= most) && !matches!(first.text, "{" | "}"))
    };
    let item_start = |from: usize| (0..=from).rev().find(|&at| heads(at, 0)).unwrap_or(0);
    let starts = [context.line_start(last), item_start(last), item_start(last.saturating_sub(1))];
    let repair = |start: usize| {
        let indent = lexemes.get(start).and_then(|first| first.indent).unwrap_or(0);
        let is_outside = |at: usize| heads(at, indent) || lexemes[at].indent.is_some_and(|other| other < indent);
        let end = (context.at.max(start + 1)..lexemes.len()).find(|&at| is_outside(at));
        skip(start, end.unwrap_or(lexemes.len()), &[";"])
    };
    let mut repairs = Vec::from(starts.map(repair));
    if open_braces_after(context, &repairs[0]).abs() > context.open_braces.abs() {
        repairs.remove(0);
    }
    repairs
}
