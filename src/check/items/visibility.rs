//! Which files' public names each file sees. Imports are passed on, and the inputs are as if each imported the others.

use fixedbitset::FixedBitSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::load::{ParsedFile, Role};
use crate::source::FileId;

/// Files that import each other in a circle see the same names, so they are one group.
#[derive(Default)]
pub struct Visibility {
    groups: FxHashMap<FileId, usize>,
    /// For each group, the other groups that it imports, directly or not.
    imported: Vec<FixedBitSet>,
}

impl Visibility {
    pub fn of(files: &[ParsedFile]) -> Self {
        let mut graph = DiGraphMap::<FileId, (), FxBuildHasher>::default();
        for file in files {
            graph.add_node(file.id);
            graph.extend(file.imports.iter().map(|&import| (file.id, import)));
        }
        for input in files.iter().filter(|file| file.role == Role::Input) {
            graph.extend([(input.id, files[0].id), (files[0].id, input.id)]);
        }
        let mut visibility = Self::default();
        // Each group comes after all that it imports.
        for (group, members) in kosaraju_scc(&graph).into_iter().enumerate() {
            visibility.groups.extend(members.iter().map(|&file| (file, group)));
            let imports = members.iter().flat_map(|&file| graph.neighbors(file));
            let mut imported = FixedBitSet::new();
            for other in imports.map(|import| visibility.groups[&import]).filter(|&other| other != group) {
                imported.grow_and_insert(other);
                imported.union_with(&visibility.imported[other]);
            }
            visibility.imported.push(imported);
        }
        visibility
    }

    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.groups.keys().copied()
    }

    pub fn has(&self, file: FileId) -> bool {
        self.groups.contains_key(&file)
    }

    /// Both files must be among `files`.
    pub fn sees(&self, file: FileId, other: FileId) -> bool {
        let (group, other) = (self.groups[&file], self.groups[&other]);
        group == other || self.imported[group].contains(other)
    }
}
