//! What is linked besides the program.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// The parts of the C library, which never call a program's functions by name.
const SYSTEM_LIBRARIES: [&str; 5] = ["c", "m", "dl", "pthread", "rt"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    Object,
    Archive,
    SharedLibrary,
}

impl FileKind {
    /// `None` for source. A shared library may have a version after its extension: `libz.so.1.2`.
    pub fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy();
        let mut extensions = name.rsplit('.').take(name.matches('.').count());
        match extensions.find(|part| part.parse::<u32>().is_err())? {
            "o" if name.ends_with(".o") => Some(Self::Object),
            "a" if name.ends_with(".a") => Some(Self::Archive),
            "so" => Some(Self::SharedLibrary),
            _ => None,
        }
    }
}

pub struct Inputs {
    pub files: Vec<PathBuf>,
    /// The names after `-l`.
    pub libraries: Vec<String>,
    /// The folders after `-L`.
    pub folders: Vec<PathBuf>,
}

impl Inputs {
    /// Whether there is code that might call the program, or be its `main`.
    pub fn has_foreign_code(&self) -> bool {
        !self.files.is_empty() || self.libraries.iter().any(|name| !SYSTEM_LIBRARIES.contains(&name.as_str()))
    }

    /// The files, and the libraries that are in the folders given.
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.files.iter().cloned().chain(self.libraries.iter().filter_map(|name| self.find(name)))
    }

    fn find(&self, library: &str) -> Option<PathBuf> {
        let names = match library.strip_prefix(':') {
            Some(exact) => vec![exact.to_owned()],
            None => vec![format!("lib{library}.so"), format!("lib{library}.a")],
        };
        self.folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name))).find(|path| path.is_file())
    }

    /// For the C compiler. A result looks for the user's own shared libraries beside itself.
    pub(super) fn arguments(&self) -> Vec<OsString> {
        let files = self.files.iter().map(|file| as_name(file).into());
        let folders =
            self.folders.iter().map(|folder| [OsStr::new("-L"), as_name(folder).as_os_str()].join("".as_ref()));
        let libraries = self.libraries.iter().map(|name| format!("-l{name}").into());
        let is_shared = self.paths().any(|path| FileKind::of(&path) == Some(FileKind::SharedLibrary));
        files.chain(folders).chain(libraries).chain(is_shared.then(|| "-Wl,-rpath,$ORIGIN".into())).collect()
    }
}

/// Keeps a path from being read as an option, a file of options, or a path under the system's root.
fn as_name(path: &Path) -> PathBuf {
    if path.to_string_lossy().starts_with(['-', '@', '=', '$']) { Path::new(".").join(path) } else { path.into() }
}
