//! Keys: hashes that are strong enough to stand for what was hashed.

use std::hash::{Hash, Hasher};
use std::os::unix::fs::MetadataExt;
use std::{fmt, fs, io};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Key([u8; blake3::OUT_LEN]);

impl Key {
    pub fn of(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes).into())
    }

    /// It covers the key too, so that an entry is good under no other name.
    pub(super) fn checksum(self, contents: &[u8]) -> [u8; blake3::OUT_LEN] {
        blake3::keyed_hash(&self.0, contents).into()
    }

    /// As good as a random one.
    pub(super) fn number(self) -> u64 {
        u64::from_le_bytes(*self.0.first_chunk().expect("a key is longer than that"))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        blake3::Hash::from(self.0).fmt(formatter)
    }
}

/// Collects what `Hash` writes. That says where each list and text ends, so different values give different bytes.
#[derive(Default)]
pub struct KeyWriter(Vec<u8>);

impl KeyWriter {
    pub fn add(&mut self, value: impl Hash) {
        value.hash(self);
    }

    pub fn key(&self) -> Key {
        Key::of(&self.0)
    }
}

impl Hasher for KeyWriter {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        self.key().number()
    }
}

/// Reading the compiler's files would take longer than most builds. But no file changes without its inode's time.
pub(super) fn of_compiler() -> io::Result<Key> {
    let mut key = KeyWriter::default();
    for path in crate::llvm::shared_libraries().chain(["/proc/self/exe".into()]) {
        let file = fs::metadata(path)?;
        key.add((file.ino(), file.len(), file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()));
    }
    Ok(key.key())
}
