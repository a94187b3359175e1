//! Compiled code that is kept on disk, by a hash of all that it was made from.
//!
//! Nothing here can fail a build. An entry that cannot be read or trusted is a miss, and one that cannot be
//! written is dropped. An entry is a checksum of its key and its contents, and then those contents.

mod key;
pub mod program;
#[cfg(test)]
mod tests;
pub mod unit;

use std::ffi::OsStr;
use std::fs::{self, DirBuilder, File, Metadata};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use etcetera::BaseStrategy;
pub use key::{Key, KeyWriter};
use rustix::process::{Resource, geteuid, getrlimit};

pub const VARIABLE: &str = "TOYC_CACHE";
const MOST_BYTES: u64 = 512 << 20;
/// The least room that a file takes.
const BLOCK: u64 = 4096;
/// Entries are `KEY.toyc`, and while they are written `KEY.RANDOM.toyc`.
const EXTENSION: &str = ".toyc";

#[derive(Clone, Debug)]
pub struct Cache {
    /// A folder of its own, since the one that it is given may be open to others.
    entries: PathBuf,
    most_bytes: u64,
    /// Stands for this very toyc and its LLVM.
    compiler: Key,
}

impl Cache {
    /// The one that `TOYC_CACHE` or the XDG rules name. `None` if it is turned off.
    pub fn of_user() -> Option<Self> {
        match std::env::var_os(VARIABLE).filter(|value| !value.is_empty()) {
            Some(value) if value == "off" => None,
            Some(folder) => Self::at(folder.as_ref()),
            None => Self::at(&etcetera::choose_base_strategy().ok()?.cache_dir().join("toyc")),
        }
    }

    /// `None` if there is no telling which compiler this is.
    pub fn at(folder: &Path) -> Option<Self> {
        Some(Self { entries: folder.join("entries"), most_bytes: MOST_BYTES, compiler: key::of_compiler().ok()? })
    }

    /// Starts the key of one kind of entry.
    pub fn key(&self, kind: &str) -> KeyWriter {
        let mut key = KeyWriter::default();
        key.add((self.compiler, kind));
        key
    }

    pub fn read(&self, key: Key) -> Option<Vec<u8>> {
        // A pipe with an entry's name would otherwise wait for ever.
        let flags = libc::O_NOFOLLOW | libc::O_NONBLOCK;
        let mut file = File::options().read(true).custom_flags(flags).open(self.path(key)).ok()?;
        file.metadata().ok().filter(|it| it.is_file() && is_private(it) && it.len() <= self.most_bytes)?;
        let (mut expected, mut contents) = ([0; blake3::OUT_LEN], Vec::new());
        file.read_exact(&mut expected).and_then(|()| file.read_to_end(&mut contents)).ok()?;
        _ = file.set_modified(SystemTime::now());
        (key.checksum(&contents) == expected).then_some(contents)
    }

    pub fn write(&self, key: Key, contents: &[u8]) {
        let size = (blake3::OUT_LEN + contents.len()) as u64;
        // A write past `ulimit -f` would kill the process.
        if size > getrlimit(Resource::Fsize).current.unwrap_or(u64::MAX).min(self.most_bytes / 4) {
            return;
        }
        // Listing the folder is slow, so that is left to chance: on average, once in each 64th of the room.
        if self.try_write(key, contents).is_ok() && key.number() % (self.most_bytes / 64) < size.max(BLOCK) {
            _ = self.shrink_to(self.most_bytes / 4 * 3);
        }
    }

    /// An entry gets its name only once it is whole.
    fn try_write(&self, key: Key, contents: &[u8]) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(&self.entries)?;
        if !is_private(&fs::metadata(&self.entries)?) {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        let mut file =
            tempfile::Builder::new().prefix(&format!("{key}.")).suffix(EXTENSION).tempfile_in(&self.entries)?;
        file.write_all(&key.checksum(contents))?;
        file.write_all(contents)?;
        file.persist(self.path(key))?;
        Ok(())
    }

    /// Removes entries, the least recently used first, until they take at most so many bytes.
    pub fn shrink_to(&self, most_bytes: u64) -> io::Result<()> {
        let files = match fs::read_dir(&self.entries) {
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return Ok(());
            }
            files => files?,
        };
        let mut entries = Vec::new();
        for file in files.flatten().filter(|file| is_entry_name(&file.file_name())) {
            // Another build may just have removed it.
            if let Some(metadata) = file.metadata().ok().filter(Metadata::is_file) {
                entries.push((metadata.modified()?, metadata.len().max(1).next_multiple_of(BLOCK), file.path()));
            }
        }
        entries.sort();
        let mut total: u64 = entries.iter().map(|&(_, size, _)| size).sum();
        for (_, size, path) in entries {
            if total <= most_bytes {
                break;
            }
            match fs::remove_file(path) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => total -= size,
            }
        }
        Ok(())
    }

    pub fn folder(&self) -> &Path {
        &self.entries
    }

    fn path(&self, key: Key) -> PathBuf {
        self.entries.join(format!("{key}{EXTENSION}"))
    }
}

/// Whether only this user can have written it.
fn is_private(metadata: &Metadata) -> bool {
    metadata.uid() == geteuid().as_raw() && metadata.mode() & 0o022 == 0
}

fn is_entry_name(name: &OsStr) -> bool {
    let stem = name.to_str().and_then(|name| name.strip_suffix(EXTENSION)?.split('.').next());
    stem.is_some_and(|stem| blake3::Hash::from_hex(stem).is_ok())
}
