//! Finishing what is being typed, in a copy of the text, so that the checker sees the scopes around the cursor.
//!
//! `for (int i = 0; i < ` becomes `for (int i = 0; i < _;) {}`, and `def f(x) if ` becomes
//! `def f(x) if _ then _ else _`.

use std::path::Path;
use std::rc::Rc;

use super::lexemes::{Bracket, Class};
use super::{View, Workspace};
use crate::load::Input;
use crate::source::Syntax;
use crate::syntax::vocabulary::{Role, role};

impl Workspace {
    /// A view for questions about what could be written at a cursor.
    pub fn view_for_typing(&self, path: &Path, offset: usize) -> Option<Rc<View>> {
        let view = self.view(path)?;
        let (file, cursor) = (view.file(), view.cursor(offset));
        // The cursor may be inside a word, which stays whole.
        let count = view.lexemes.word_at(cursor).map_or(view.lexemes.count_before(cursor), |word| word + 1);
        let end = view.lexemes.code[..count].last().map_or(cursor, |last| last.span.end.max(cursor));
        let (before, after) = file.text.split_at((end - file.span().start) as usize);
        let (inserted, after) = match file.syntax {
            Syntax::Toy => (view.toy_ending(count, after), after.to_owned() + &view.missing_braces()),
            // Nothing later is visible from here.
            Syntax::Kaleidoscope => (view.kaleidoscope_ending(count), String::new()),
        };
        let text = [before, &inserted, &after].concat();
        if text == file.text {
            return Some(view);
        }
        let mut repaired = self.new_view(Input { path: path.into(), syntax: file.syntax, bytes: text.into() }, self);
        repaired.inserted = file.span_of(before.len()..before.len() + inserted.len());
        Some(Rc::new(repaired))
    }

    /// A view for questions about the name at a cursor. It is repaired only if that name needs it.
    pub fn view_for_name(&self, path: &Path, offset: usize) -> Option<Rc<View>> {
        let view = self.view(path)?;
        let word = view.lexemes.word_at(view.cursor(offset));
        let is_name = word.is_some_and(|word| view.lexemes.class(word) == Some(Class::Name));
        if is_name && view.target_at(offset).is_none() { self.view_for_typing(path, offset) } else { Some(view) }
    }
}

impl View {
    /// What would finish the statement after its first `count` lexemes, given the text that follows them.
    fn toy_ending(&self, count: usize, after: &str) -> String {
        let wants_operand = matches!(self.lexemes.class_before(count), Some(Class::Dot | Class::Comma | Class::Other));
        let header = count.checked_sub(1).and_then(|last| self.lexemes.code[last].partner);
        let wants_body =
            header.is_some_and(|open| role(Syntax::Toy, self.spelling_before(open)) == Some(Role::Control));
        let next = after.trim_start_matches([' ', '\t']).chars().next();
        let lacks_operand = (wants_operand || wants_body) && next.is_none_or(|next| "\r\n)]},;{".contains(next));
        let mut ending = String::from(if lacks_operand { " _" } else { "" });
        if self.spelling_before(count) == "case" && next.is_none_or(|next| "\r\n}".contains(next)) {
            ending += " _:";
        }
        let mut semicolons = 0;
        let mut colons = 0;
        for (index, lexeme) in self.lexemes.outwards(count) {
            match (lexeme.class, lexeme.partner) {
                (Class::Open(Bracket::Curly), _) => break,
                (Class::Open(Bracket::Square), None) => ending.push(']'),
                (Class::Open(Bracket::Round), None) => {
                    let is_for_each = semicolons == 0 && colons > 0;
                    let missing = if is_for_each { 0 } else { 2usize.saturating_sub(semicolons) };
                    ending += &closed_parenthesis(self.spelling_before(index), missing, next == Some('{'));
                }
                (Class::Semicolon, _) => semicolons += 1,
                (Class::Other, _) if self.spelling(index) == ":" => colons += 1,
                (Class::Other, _) if self.spelling(index) == "?" => colons -= 1,
                _ => {}
            }
        }
        ending
    }

    fn missing_braces(&self) -> String {
        let braces = self.lexemes.code.iter().filter(|lexeme| lexeme.class == Class::Open(Bracket::Curly));
        "\n}".repeat(braces.filter(|brace| brace.partner.is_none()).count())
    }

    /// What would finish the item after its first `count` lexemes.
    fn kaleidoscope_ending(&self, count: usize) -> String {
        const BODY: &str = " _";
        const TEST: &str = ", _ in _";
        // For each construct that is open, the text that would close it.
        let mut closers = Vec::new();
        let mut lacks_operand = false;
        for index in 0..count {
            lacks_operand = !matches!(self.lexemes.code[index].class, Class::Name | Class::Number | Class::Semicolon);
            let (closed, opened) = match self.spelling(index) {
                ";" | "extern" => (closers.len(), None),
                "def" => (closers.len(), Some(BODY)),
                "(" => (0, Some(")")),
                "if" => (0, Some(" then _ else _")),
                "then" => (1, Some(" else _")),
                "for" => (0, Some(TEST)),
                "," if closers.last() == Some(&TEST) => (1, Some(" in _")),
                "var" => (0, Some(" in _")),
                "else" | "in" => (1, None),
                ")" => {
                    lacks_operand = closers.ends_with(&[BODY, ")"]);
                    (1 + usize::from(lacks_operand), None)
                }
                _ => (0, None),
            };
            closers.truncate(closers.len().saturating_sub(closed));
            closers.extend(opened);
        }
        closers.into_iter().chain(lacks_operand.then_some(BODY)).rev().collect()
    }
}

/// Closes a `(` that follows `keyword`. A loop or an `if` needs a body too.
fn closed_parenthesis(keyword: &str, missing_semicolons: usize, has_body: bool) -> String {
    let clauses = if keyword == "for" { ";".repeat(missing_semicolons) } else { String::new() };
    let lacks_body = !has_body && role(Syntax::Toy, keyword) == Some(Role::Control);
    clauses + if lacks_body { ") {}" } else { ")" }
}
