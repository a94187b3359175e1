//! What is linked besides the program.

use std::ffi::{OsStr, OsString};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use object::LittleEndian;
use object::read::elf::ElfFile64;

use crate::load::identity;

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

    /// What to give the system's loader in place of the linker.
    pub fn to_load(&self) -> Vec<PathBuf> {
        let files = self.files.iter().map(|file| Path::new(".").join(file));
        let library = |name: &String| match self.find(name) {
            Some(found) => Path::new(".").join(found),
            None => name.strip_prefix(':').map_or_else(|| format!("lib{name}.so"), String::from).into(),
        };
        // The C library is loaded already, and its `.so` files are scripts for the linker.
        files
            .chain(self.libraries.iter().filter(|name| !SYSTEM_LIBRARIES.contains(&name.as_str())).map(library))
            .collect()
    }

    fn find(&self, library: &str) -> Option<PathBuf> {
        let names = match library.strip_prefix(':') {
            Some(exact) => vec![exact.to_owned()],
            None => vec![format!("lib{library}.so"), format!("lib{library}.a")],
        };
        self.folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name))).find(|path| path.is_file())
    }

    /// The C compiler's arguments for these inputs.
    pub(super) fn arguments(&self, scratch: &Path) -> Vec<OsString> {
        let option = |flag: &str, value: &OsStr| [flag.as_ref(), value].join(OsStr::new(""));
        let mut arguments = Vec::new();
        for file in &self.files {
            // A library with no SONAME would be recorded by this path, which is right in only one folder.
            // If the linker finds it by a search, it records only the name.
            let name = file.file_name().unwrap_or_default();
            if lacks_soname(file) && symlink(identity(file), scratch.join(name)).is_ok() {
                arguments.extend([option("-L", scratch.as_os_str()), option("-l:", name)]);
            } else {
                arguments.push(as_name(file).into());
            }
        }
        arguments.extend(self.folders.iter().map(|folder| option("-L", as_name(folder).as_os_str())));
        arguments.extend(self.libraries.iter().map(|name| option("-l", name.as_ref())));
        arguments
    }

    /// The arguments that make the result look for the user's shared libraries where they are now, and beside itself.
    pub(super) fn run_paths(&self, result: &Path) -> Vec<OsString> {
        let folder_of = |file: &Path| identity(Path::new(".").join(file).parent().unwrap_or(Path::new(".")));
        let mut paths = Vec::new();
        for library in self.paths().filter(|path| FileKind::of(path) == Some(FileKind::SharedLibrary)) {
            let mut folder = folder_of(&library);
            if library.is_relative() {
                folder = pathdiff::diff_paths(&folder, folder_of(result)).unwrap_or(folder);
            }
            // The loader would split or expand such a name.
            if !folder.to_string_lossy().contains([':', '$']) {
                paths.push(Path::new("$ORIGIN").join(folder));
            }
            paths.push("$ORIGIN".into());
        }
        paths
            .into_iter()
            .flat_map(|path| ["-Xlinker".into(), "-rpath".into(), "-Xlinker".into(), path.into()])
            .collect()
    }
}

fn lacks_soname(file: &Path) -> bool {
    let has_soname = || {
        let bytes = std::fs::read(file).ok()?;
        let table = ElfFile64::<LittleEndian>::parse(&*bytes).ok()?.elf_dynamic_table().ok()?;
        Some(table.iter().any(|dynamic| dynamic.tag == object::elf::DT_SONAME))
    };
    FileKind::of(file) == Some(FileKind::SharedLibrary) && has_soname() == Some(false)
}

/// Keeps a path from being read as an option, a file of options, or a path under the system's root.
fn as_name(path: &Path) -> PathBuf {
    if path.to_string_lossy().starts_with(['-', '@', '=', '$']) { Path::new(".").join(path) } else { path.into() }
}
