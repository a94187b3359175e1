//! A `switch` that leaves an enumerator out, or lacks a `break`.

use rustc_hash::FxHashSet;

use super::Subject;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::typed::*;

const MOST_NAMED: usize = 4;

/// The first few enumerators that have no label, if the `switch` is on an enum.
pub fn missing_enumerators<'a>(subject: Subject<'a>, switch: &Switch) -> Option<Vec<&'a str>> {
    let Subject { body, program, .. } = subject;
    let Type::Enum(id, _) = body[subject.unconverted(switch.value)].ty else { return None };
    let label = |&statement: &StmtId| if let StmtKind::Case(value) = body[statement].kind { value } else { None };
    let mut seen: FxHashSet<_> = switch.body.iter().filter_map(label).collect();
    let enumerators = match &program.types[id].enumerators[..] {
        [values @ .., last] if counts_the_others(&last.name) => values,
        all => all,
    };
    Some(
        enumerators.iter().filter(|it| seen.insert(it.value as i64)).map(|it| &*it.name).take(MOST_NAMED + 1).collect(),
    )
}

/// As in `enum Colour { RED, GREEN, COLOUR_COUNT }`.
fn counts_the_others(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    name.ends_with("COUNT") || name.ends_with("_MAX") || name.starts_with("NUM_") || name.starts_with("N_")
}

pub fn incomplete(subject: Subject, span: Span, missing: &[&str]) -> Diagnostic {
    let mut names: Vec<_> = missing.iter().take(MOST_NAMED).map(|name| format!("`{name}`")).collect();
    if missing.len() > MOST_NAMED {
        names.push("some others".into());
    }
    let last = names.pop().unwrap_or_default();
    let names = if names.is_empty() { last } else { format!("{} or {last}", names.join(", ")) };
    Diagnostic::new(Code::MissingEnumerator, subject.first_word(span), format!("this `switch` has no case for {names}"))
        .help("add what is missing, or `default: break` if nothing is to happen")
}

/// The warning for a label that control falls into. `before` and `after` are the statements on each side of it.
pub fn fall_through(subject: Subject, before: &[StmtId], label: StmtId, after: &[StmtId]) -> Option<Diagnostic> {
    let body = subject.body;
    let is_code = |&statement: &StmtId| !matches!(body[statement].kind, StmtKind::Case(_));
    let (last, next) = (before.last().copied().filter(is_code)?, after.iter().copied().find(is_code)?);
    let final_code = match &body[last].kind {
        StmtKind::Block(block) => *block.last()?,
        _ => last,
    };
    let gap = body[final_code].span.after().to(body[label].span.before());
    let comment = subject.sources.slice(gap).to_ascii_lowercase();
    let update = |statement: StmtId| match body[statement].kind {
        StmtKind::Evaluate(expr) => Some((subject.update(expr)?.0, subject.program.written_places(body, expr).next()?)),
        _ => None,
    };
    // `case 3: days += 28; case 2: days += 31` adds up on purpose.
    let adds_up = update(last).zip(update(next)).is_some_and(|(a, b)| a.0 == b.0 && subject.is_same(a.1, b.1));
    let has_break =
        || after.iter().take(64).any(|&it| matches!(body[it].kind, StmtKind::Break) && Some(&it) != after.last());
    // A comment that is indented as the case's last line explains why the case ends there.
    let mut last_lines = comment.rsplit('\n').take(2).zip(comment.matches('\n'));
    let is_explained = last_lines.next().zip(last_lines.next()).is_some_and(|((margin, _), (line, _))| {
        line.strip_prefix(margin).is_some_and(|rest| rest.starts_with([' ', '\t']) && rest.contains("//"))
    });
    let is_meant = (is_explained && !comment.contains("break"))
        || ["fall", "no break"].iter().any(|words| comment.contains(words))
        || (adds_up && !has_break());
    if is_meant || matches!(body[next].kind, StmtKind::Break) {
        return None;
    }
    let warning = Diagnostic::new(Code::FallThrough, body[label].span, "the case above runs on into this one");
    let ending = if subject.sources.slice(body[last].span).ends_with([';', '}']) { " break;" } else { "; break" };
    Some(warning.suggest("end it with `break`, or say `// falls through`", body[last].span.after(), ending))
}
