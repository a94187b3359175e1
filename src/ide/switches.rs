//! The enumerators that a `switch` has no `case` for.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::lexemes::{Bracket, Class};
use super::view::Target;
use super::{QuickFix, View, Workspace};
use crate::check::DefinitionKind;
use crate::typed::{Enumerator, Type};

/// The most enumerators that a title names.
const MOST_NAMED: usize = 3;

impl Workspace {
    /// Adds the missing cases at the end of the `switch` that a cursor is in, or on the first line of.
    pub fn fill_switch(&self, path: &Path, offset: usize) -> Option<QuickFix> {
        let view = self.view(path)?;
        let (file, code) = (view.file(), &view.lexemes.code);
        let line_start = |offset: usize| file.text[..offset].rfind('\n').map_or(0, |end| end + 1);
        let next = view.lexemes.count_before(view.cursor(line_start(offset)));
        let mut on_line =
            (next..code.len()).take_while(|&index| line_start(view.range(code[index].span).start) <= offset);
        let of_header = on_line.find(|&index| view.spelling(index) == "switch").and_then(|it| view.body_of_switch(it));
        let body = of_header.or_else(|| view.switch_around(view.lexemes.count_before(view.cursor(offset))))?;
        let missing: Vec<_> = view.missing_cases(body)?.into_iter().map(|it| &*it.name).collect();

        let close = view.range(code[code[body].partner?].span).start;
        let header = &file.text[line_start(view.range(code[code[body - 1].partner?].span).start)..];
        let indent = &header[..header.len() - header.trim_start_matches([' ', '\t']).len()];
        let cases: String = missing.iter().map(|name| format!("{indent}case {name}:\n{indent}    break\n")).collect();
        let (offset, lines) = match file.text[line_start(close)..close].trim() {
            "" => (line_start(close), cases),
            _ => (close, format!("\n{cases}{indent}")),
        };
        let title = match missing.len() {
            0 => return None,
            1..=MOST_NAMED => format!("Add a `case` for `{}`", missing.join("`, `")),
            count => format!("Add the {count} missing cases"),
        };
        // A label such as `RED + 1` may have one of those values already.
        Some(QuickFix::insertion(title, file, offset, &lines))
            .filter(|fix| self.change_in_errors(&view.analysis, fix) <= 0)
    }
}

impl View {
    /// The `{` after `switch (..)`.
    fn body_of_switch(&self, keyword: usize) -> Option<usize> {
        let close = self.lexemes.code.get(keyword + 1)?.partner.filter(|&close| close > keyword)?;
        Some(close + 1).filter(|&body| self.lexemes.class(body) == Some(Class::Open(Bracket::Curly)))
    }

    /// The `{` of the innermost `switch` that a lexeme is in.
    pub(super) fn switch_around(&self, inside: usize) -> Option<usize> {
        let is_body = |&brace: &usize| {
            let open = brace.checked_sub(1).and_then(|close| self.lexemes.code[close].partner);
            open.is_some_and(|open| self.spelling_before(open) == "switch")
        };
        let braces = self.lexemes.outwards(inside).filter(|(_, lexeme)| lexeme.class == Class::Open(Bracket::Curly));
        braces.map(|(index, _)| index).find(is_body)
    }

    /// One enumerator for each value that has no label. `None` unless the `switch` is on an enum.
    pub(super) fn missing_cases(&self, body: usize) -> Option<Vec<&Enumerator>> {
        let Type::Enum(id, number) = self.type_ending_at(body.checked_sub(2)?)? else { return None };
        let end = self.lexemes.code[body].partner.unwrap_or(self.lexemes.code.len());
        let (mut covered, mut index) = (FxHashSet::default(), body + 1);
        while index < end {
            match self.spelling(index) {
                "switch" => {
                    index = self.body_of_switch(index).and_then(|it| self.lexemes.code[it].partner).unwrap_or(index)
                }
                "case" if self.lexemes.class(index + 1) == Some(Class::Number) => {
                    covered.extend(self.spelling(index + 1).parse::<i128>());
                }
                "case" => {
                    if let Some(Target::Defined(label)) = self.target_of(index + 1)
                        && let DefinitionKind::Enumerator(value) = label.kind
                    {
                        covered.insert(value.integer(number));
                    }
                }
                _ => {}
            }
            index += 1;
        }
        Some(self.analysis.program().types[id].enumerators.iter().filter(|it| covered.insert(it.value)).collect())
    }
}
