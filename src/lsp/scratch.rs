//! Files that the server makes for the editor to open, such as the library's source. They last until it ends.

use std::cell::OnceCell;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

#[derive(Default)]
pub struct Scratch(OnceCell<TempDir>);

impl Scratch {
    pub fn path(&self, name: impl AsRef<Path>) -> io::Result<PathBuf> {
        let folder = match self.0.get() {
            Some(folder) => folder,
            None => {
                let mut builder = tempfile::Builder::new();
                builder.prefix("toyc-").permissions(Permissions::from_mode(0o700));
                let folder = builder.tempdir_in(std::env::temp_dir().canonicalize()?)?;
                self.0.get_or_init(|| folder)
            }
        };
        Ok(folder.path().join(name))
    }

    /// A read-only file, which is written when it is first asked for.
    pub fn file(&self, name: impl AsRef<Path>, text: &str) -> io::Result<PathBuf> {
        let path = self.path(name)?;
        if !path.exists() {
            fs::write(&path, text)?;
            fs::set_permissions(&path, Permissions::from_mode(0o400))?;
        }
        Ok(path)
    }

    pub fn holds(&self, path: &Path) -> bool {
        self.0.get().is_some_and(|folder| path.starts_with(folder))
    }
}
