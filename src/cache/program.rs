//! Whole programs, so that running one that has not changed needs no parsing.
//!
//! The key has the files that the user named. Which others they import is not known until they are parsed, so
//! the entry lists those, and is good only while they are the same.

use std::cell::RefCell;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Cache, Key};
use crate::compile::Image;
use crate::load::{self, Disk, FileReader, Loader};

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub imports: Imports,
    /// As they were printed.
    pub warnings: Vec<u8>,
    pub image: Image,
}

impl Entry {
    pub fn read(cache: &Cache, key: Key) -> Option<Self> {
        postcard::from_bytes::<Self>(&cache.read(key)?).ok().filter(|entry| entry.imports.are_unchanged())
    }

    pub fn write(&self, cache: &Cache, key: Key) {
        if let Ok(bytes) = postcard::to_allocvec(self) {
            cache.write(key, &bytes);
        }
    }
}

/// All that loading a program learnt from the disk.
#[derive(Serialize, Deserialize)]
pub struct Imports {
    contents: Vec<(PathBuf, Key)>,
    /// Links decide whether two paths are one file.
    identities: Vec<(PathBuf, PathBuf)>,
}

impl Imports {
    fn are_unchanged(&self) -> bool {
        self.identities.iter().all(|(path, identity)| load::identity(path) == *identity)
            && self.contents.iter().all(|(path, key)| Disk.read(path).is_ok_and(|bytes| Key::of(&bytes) == *key))
    }
}

/// Reads from the disk, and notes the very bytes that were read, as a file may be saved again meanwhile.
#[derive(Default)]
pub struct NotingReader(RefCell<Vec<(PathBuf, Key)>>);

impl NotingReader {
    pub fn into_imports(self, loader: &Loader) -> Imports {
        Imports { contents: self.0.into_inner(), identities: loader.imports.clone() }
    }
}

impl FileReader for NotingReader {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        Disk.read(path).inspect(|bytes| self.0.borrow_mut().push((path.into(), Key::of(bytes))))
    }
}
