//! Renaming, which must leave every name meaning what it did.
//!
//! There are no rules of capture here to keep in step with the checker's. Each program is checked
//! again with the new name in it, and the two results are compared.

use std::io;
use std::ops::Range;
use std::path::Path;

use super::lexemes::{Class, Lexemes};
use super::{Mentions, View, Workspace};
use crate::check::{Definition, DefinitionKind};
use crate::diagnostic::fixes::edited;
use crate::diagnostic::{Code, Diagnostic};
use crate::load::FileReader;
use crate::source::{Sources, Span, Syntax};
use crate::typed::Contents;

/// Why not, in words for the user.
pub type Refusal = String;

impl View {
    /// The name at a cursor, if it can be renamed.
    pub fn renamable(&self, offset: usize) -> Result<Range<usize>, Refusal> {
        let (name, _) = self.target_at(offset).ok_or("there is nothing to rename here")?;
        let reason = match self.definition_at(offset).filter(|definition| !self.is_built_in(definition.span)) {
            None => "is built in",
            Some(definition) if self.is_operator(definition) => "is an operator",
            Some(definition) if self.is_defined_in_c(definition) => "is defined outside this program",
            Some(_) => return Ok(self.range(name)),
        };
        Err(format!("`{}` {reason}, so it cannot be renamed", self.slice(name)))
    }

    fn is_defined_in_c(&self, definition: &Definition) -> bool {
        let program = self.analysis.program();
        match definition.kind {
            DefinitionKind::Function(function) => {
                program[function].body.is_none() && !self.names.is_in_generic(definition.span)
            }
            DefinitionKind::Global(global) => matches!(program[global].contents, Contents::External),
            _ => false,
        }
    }

    /// In code with an error, nothing tells whether a field after a `.` is the one to rename.
    fn refuse_if_lost(&self, definition: Span) -> Result<(), Refusal> {
        let is_field = self.names.resolve(definition).is_some_and(|it| matches!(it.kind, DefinitionKind::Field));
        match self.names.lost.iter().find(|&&name| is_field && self.slice(name) == self.slice(definition)) {
            Some(&name) => Err(format!("fix the error at {} first: it may hide a use", self.whereabouts(name))),
            None => Ok(()),
        }
    }

    /// Numbers the names in order, and gives for each the number of its definition. A sound rename keeps this.
    fn bindings(&self) -> Vec<Option<usize>> {
        let mentions = &self.names.mentions;
        mentions.iter().map(|it| mentions.binary_search_by_key(&it.definition, |other| other.span).ok()).collect()
    }

    fn clashes(&self) -> impl Iterator<Item = &Diagnostic> {
        self.analysis.diagnostics.iter().filter(|it| it.is_error() || it.code == Code::Redefinition)
    }

    fn refuse_if_different(&self, renamed: &View, new_name: &str) -> Result<(), Refusal> {
        let (before, after) = (self.bindings(), renamed.bindings());
        if before != after {
            let mentions = &renamed.names.mentions;
            let changed = (0..after.len()).filter(|&index| before.get(index) != after.get(index));
            let name = changed.map(|index| mentions[index].span).find(|&name| renamed.slice(name) == new_name);
            let place = name.map_or("elsewhere".into(), |name| format!("at {}", renamed.whereabouts(name)));
            return Err(format!("`{new_name}` is taken: the name {place} would change its meaning"));
        }
        let old_codes = self.clashes().map(|it| Some(it.code)).chain(std::iter::repeat(None));
        let mut new = renamed.clashes().zip(old_codes).filter(|(it, old)| Some(it.code) != *old);
        match new.next().filter(|_| renamed.clashes().count() > self.clashes().count()) {
            Some((clash, _)) => Err(format!("`{new_name}` will not do: {}", clash.message)),
            None => Ok(()),
        }
    }

    fn whereabouts(&self, span: Span) -> String {
        let file = self.analysis.sources().file_of(span);
        format!("{}:{}", file.path.file_name().unwrap_or_default().display(), file.position(span.start).line)
    }
}

impl Workspace {
    /// The names to replace.
    pub fn rename(&self, path: &Path, offset: usize, new_name: &str) -> Result<Mentions, Refusal> {
        self.view(path).ok_or("the file cannot be read")?.renamable(offset)?;
        let mut mentions = Mentions::new();
        for (view, definition) in self.programs_with(path, offset).into_iter().flatten() {
            view.refuse_if_lost(definition)?;
            self.gather(&mut mentions, &view, view.names.mentions_of(definition));
        }
        if !mentions.keys().all(|path| is_name(new_name, self.syntax(path))) {
            return Err(format!("`{new_name}` cannot be a name: use letters, digits and `_`, and no keyword"));
        }
        let renamed = Renamed { workspace: self, mentions: &mentions, new_name };
        for (view, _) in self.programs_with(path, offset).into_iter().flatten() {
            let input = self.input(&view.file().path, &renamed).ok_or("a file cannot be read")?;
            view.refuse_if_different(&self.new_view(input, &renamed), new_name)?;
        }
        Ok(mentions)
    }
}

fn is_name(text: &str, syntax: Syntax) -> bool {
    let mut sources = Sources::default();
    let file = sources.add("".into(), text.into(), syntax);
    matches!(Lexemes::of(&sources[file]).code[..], [only] if only.class == Class::Name && only.span == sources[file].span())
}

/// The files as they would be afterwards.
struct Renamed<'a> {
    workspace: &'a Workspace,
    mentions: &'a Mentions,
    new_name: &'a str,
}

impl FileReader for Renamed<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let bytes = self.workspace.read(path)?;
        let Some(ranges) = self.mentions.get(&self.workspace.usual_path(path)) else { return Ok(bytes) };
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        Ok(edited(&text, ranges.iter().map(|name| (name.clone(), self.new_name))).into_bytes())
    }
}
