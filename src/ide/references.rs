//! Everywhere that one thing is named, in a file or in the whole workspace.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::{Place, View, Workspace};
use crate::check::DefinitionKind;
use crate::source::Span;
use crate::syntax::ast::{BinaryOp, ExprId, ExprKind, Operator};

/// Names, in order, by the usual path of their file.
pub type Mentions = BTreeMap<PathBuf, Vec<Range<usize>>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Declare,
    Write,
    Read,
}

impl View {
    /// This file's mentions of what is at a cursor.
    pub fn highlights(&self, offset: usize) -> Option<Vec<(Range<usize>, Access)>> {
        let (definition, written) = (self.definition_at(offset)?, self.written_names());
        let access = |name| match (self.names.nodes.contains_key(&name), written.contains(&name)) {
            (true, _) => Access::Declare,
            (_, true) => Access::Write,
            _ => Access::Read,
        };
        let own = self.names.mentions_of(definition.span).filter(|&name| self.is_in_file(name));
        Some(own.map(|name| (self.range(name), access(name))).collect())
    }

    fn written_names(&self) -> FxHashSet<Span> {
        let targets = self.analysis.ast().exprs.values().filter_map(|expr| match expr.kind {
            ExprKind::Binary(Operator { kind: BinaryOp::Assign | BinaryOp::Update(_), .. }, target, _)
            | ExprKind::Increment(_, _, target) => Some(target),
            _ => None,
        });
        targets.map(|target| self.last_name(target)).collect()
    }

    /// The name that ends a place, such as `cells` in `grid.cells[i]`.
    fn last_name(&self, mut place: ExprId) -> Span {
        let ast = self.analysis.ast();
        while let ExprKind::Index(inner, _) | ExprKind::Parenthesized(inner) = ast[place].kind {
            place = inner;
        }
        if let ExprKind::Field(_, name) = ast[place].kind { name.span } else { ast[place].span }
    }
}

impl Workspace {
    pub fn references(&self, path: &Path, offset: usize, with_declarations: bool) -> Option<Mentions> {
        let mut mentions = Mentions::new();
        for (view, definition) in self.programs_with(path, offset)? {
            let names = view.names.mentions_of(definition);
            let wanted = names.filter(|name| with_declarations || !view.names.nodes.contains_key(name));
            self.gather(&mut mentions, &view, wanted);
        }
        Some(mentions)
    }

    /// Each program that includes the definition at a cursor, with that definition. They are checked one at a time.
    pub(super) fn programs_with(&self, path: &Path, offset: usize) -> Option<impl Iterator<Item = (View, Span)>> {
        let view = self.view(path)?;
        let definition = view.definition_at(offset)?;
        let is_local = matches!(definition.kind, DefinitionKind::Local | DefinitionKind::Parameter);
        let shared = view.place(definition.span).filter(|_| !is_local);
        let mut roots = BTreeSet::from([path.to_owned()]);
        if let Some(place) = &shared {
            let may_import = |path: &PathBuf| self.text(path).is_some_and(|text| text.contains("import"));
            roots.extend(self.files().into_iter().filter(may_import).chain([self.usual_path(&place.path)]));
        }
        let anchor = shared.unwrap_or(Place { path: path.into(), range: offset..offset });
        Some(roots.into_iter().filter_map(move |root| {
            let view = self.new_view(self.input(&root, self)?, self);
            self.definition_in(&view, &anchor).map(|definition| (view, definition))
        }))
    }

    /// What the name at a place means in some program, if that has its file.
    fn definition_in(&self, view: &View, place: &Place) -> Option<Span> {
        let (wanted, sources) = (self.usual_path(&place.path), view.analysis.sources());
        let mut files = view.analysis.files.iter().map(|file| &sources[file.id]);
        let file = files.find(|file| self.usual_path(&file.path) == wanted)?;
        Some(view.names.mention_at(file.span_of(place.range.clone()).start)?.definition)
    }

    /// Adds names of one program, which are in order, to those found in others.
    pub(super) fn gather(&self, mentions: &mut Mentions, view: &View, names: impl Iterator<Item = Span>) {
        let places: Vec<_> = names.filter_map(|name| view.place(name)).collect();
        for in_file in places.chunk_by(|first, second| first.path == second.path) {
            let ranges = mentions.entry(self.usual_path(&in_file[0].path)).or_default();
            ranges.extend(in_file.iter().map(|place| place.range.clone()));
            ranges.sort_by_key(|range| range.start);
            ranges.dedup();
        }
    }
}
