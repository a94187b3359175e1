//! The open buffers, in front of the files on disk.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use walkdir::{DirEntry, WalkDir};

use super::View;
use crate::analysis::{Analysis, BuiltIns};
use crate::check::{self, Purpose};
use crate::load::{Disk, FileReader, Input};
use crate::source::Syntax;

/// Folders that hold what tools made or fetched, and not the user's own code.
const GENERATED_FOLDERS: [&str; 2] = ["target", "node_modules"];

#[derive(Default)]
pub struct Workspace {
    /// Where to look for files that are not open.
    pub folders: Vec<PathBuf>,
    buffers: BTreeMap<PathBuf, Buffer>,
    /// Questions come in runs about one file, so only its view is kept.
    latest: RefCell<Option<Rc<View>>>,
    prelude: OnceCell<BuiltIns>,
    prelude_and_library: OnceCell<BuiltIns>,
}

struct Buffer {
    real_path: PathBuf,
    text: String,
    syntax: Syntax,
}

impl Workspace {
    pub fn open(&mut self, path: PathBuf, text: String, syntax: Syntax) {
        self.forget();
        self.buffers.insert(path.clone(), Buffer { real_path: real_path(&path), text, syntax });
    }

    pub fn edit(&mut self, path: &Path) -> Option<&mut String> {
        self.forget();
        Some(&mut self.buffers.get_mut(path)?.text)
    }

    pub fn close(&mut self, path: &Path) {
        self.forget();
        self.buffers.remove(path);
    }

    /// Drops the cached results, because some file has changed.
    pub fn forget(&mut self) {
        self.latest.take();
    }

    fn buffer(&self, path: &Path) -> Option<(&PathBuf, &Buffer)> {
        self.buffers.get_key_value(path).or_else(|| {
            let real_path = real_path(path);
            self.buffers.iter().find(|(_, buffer)| buffer.real_path == real_path)
        })
    }

    /// The one path that stands for a file: that of its buffer, or else its real one.
    pub fn usual_path(&self, path: &Path) -> PathBuf {
        self.buffer(path).map_or_else(|| real_path(path), |(path, _)| path.clone())
    }

    /// A file's text as the editor has it, or would have if it opened the file.
    pub fn text(&self, path: &Path) -> Option<Cow<'_, str>> {
        match self.buffer(path) {
            Some((_, buffer)) => Some(Cow::Borrowed(&buffer.text)),
            None => Some(encoding_rs::UTF_8.decode(&Disk.read(path).ok()?).0.into_owned().into()),
        }
    }

    pub fn syntax(&self, path: &Path) -> Syntax {
        self.buffer(path).map(|(_, buffer)| buffer.syntax).or(Syntax::of_path(path)).unwrap_or_default()
    }

    pub(super) fn input(&self, path: &Path, reader: &dyn FileReader) -> Option<Input> {
        Some(Input { path: path.into(), syntax: self.syntax(path), bytes: reader.read(path).ok()? })
    }

    /// Checks a program only for its diagnostics.
    pub(super) fn diagnose(&self, input: Input, reader: &dyn FileReader) -> Analysis {
        analyze(self.prelude.get_or_init(BuiltIns::prelude), Purpose::Diagnose, input, reader)
    }

    /// Checks a program with the bodies of the built-ins too, which a view leaves out.
    pub fn analysis_to_compile(&self, path: &Path) -> Option<Analysis> {
        Some(analyze(self.prelude.get_or_init(BuiltIns::prelude), Purpose::Compile, self.input(path, self)?, self))
    }

    /// Checks a program with the whole library, since an editor offers every name.
    pub(super) fn new_view(&self, input: Input, reader: &dyn FileReader) -> View {
        let built_ins =
            self.prelude_and_library.get_or_init(|| self.prelude.get_or_init(BuiltIns::prelude).clone().with_library());
        View::new(analyze(built_ins, Purpose::Edit, input, reader))
    }

    pub fn view(&self, path: &Path) -> Option<Rc<View>> {
        let kept = self.latest.take().filter(|view| view.file().path == path);
        let view = kept.or_else(|| Some(Rc::new(self.new_view(self.input(path, self)?, self))))?;
        self.latest.replace(Some(view.clone()));
        Some(view)
    }

    /// The source files in a folder, open or saved, and the folders in it.
    pub(super) fn entries(&self, folder: &Path) -> BTreeSet<PathBuf> {
        let folder = real_path(folder);
        let open = self.buffers.values().map(|it| it.real_path.clone()).filter(|path| path.parent() == Some(&folder));
        files_under(&folder, 1).chain(open).filter(|path| Syntax::of_path(path).is_some() || path.is_dir()).collect()
    }

    /// The open files, the source files beside them, and those anywhere in the folders.
    pub(super) fn files(&self) -> BTreeSet<PathBuf> {
        let mut files: BTreeSet<_> = self.buffers.keys().cloned().collect();
        let neighbours: BTreeSet<_> = self.buffers.keys().filter_map(|path| path.parent()).collect();
        let found = neighbours.into_iter().flat_map(|folder| files_under(folder, 1));
        let found = found.chain(self.folders.iter().flat_map(|folder| files_under(folder, usize::MAX)));
        files.extend(found.filter(|path| Syntax::of_path(path).is_some()).map(|path| self.usual_path(&path)));
        files
    }
}

impl FileReader for Workspace {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.buffer(path).map_or_else(|| Disk.read(path), |(_, buffer)| Ok(buffer.text.clone().into_bytes()))
    }
}

fn analyze(built_ins: &BuiltIns, purpose: Purpose, input: Input, reader: &dyn FileReader) -> Analysis {
    let mut analysis = Analysis::with(built_ins.clone(), check::Options { purpose, ..Default::default() });
    analysis.add(vec![input], reader);
    analysis
}

/// The same for every path that leads to one file, even if it has never been saved or its folder is gone.
pub(super) fn real_path(path: &Path) -> PathBuf {
    let through = |existing: &Path| {
        let mut real = existing.canonicalize().ok()?;
        real.extend(path.strip_prefix(existing).ok()?);
        Some(real)
    };
    path.ancestors().find_map(through).unwrap_or_else(|| path.into())
}

/// Does not follow links to folders, which could lead in a circle.
fn files_under(folder: &Path, depth: usize) -> impl Iterator<Item = PathBuf> + use<> {
    let is_wanted = |name: &str| !name.starts_with('.') && !GENERATED_FOLDERS.contains(&name);
    let walk = WalkDir::new(folder).min_depth(1).max_depth(depth).into_iter();
    walk.filter_entry(move |entry| is_wanted(&entry.file_name().to_string_lossy())).flatten().map(DirEntry::into_path)
}
