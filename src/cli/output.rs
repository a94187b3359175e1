//! Writing files so that nothing is lost: all at once or not at all, and never over an input.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::{Failure, Outcome};
use crate::load::{describe, identity};

#[derive(Clone, Copy)]
pub enum Mode {
    Data,
    Executable,
    /// That of the file being replaced.
    Unchanged,
}

/// A file that is written, but not yet in its place.
pub struct Staged {
    destination: PathBuf,
    contents: Contents,
}

enum Contents {
    Beside(NamedTempFile),
    /// For `-`, or a device such as `/dev/null`, which must be written to and not replaced.
    InMemory(Vec<u8>),
}

/// Refuses an output that is one of the inputs, by any name.
pub fn ensure_distinct<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> Outcome<()> {
    let file = |path: &Path| {
        fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|metadata| (metadata.dev(), metadata.ino()))
    };
    match file(output).and_then(|output| inputs.into_iter().find(|input| file(input) == Some(output))) {
        Some(input) => Err(Failure::Usage(format!("the output would overwrite the input `{}`", input.display()))),
        None => Ok(()),
    }
}

pub fn write(path: &Path, bytes: &[u8], mode: Mode) -> Outcome<()> {
    stage(path, bytes, mode)?.commit()
}

/// The first half of `write`, for a command that must have all its outputs before it replaces any.
pub fn stage(path: &Path, bytes: &[u8], mode: Mode) -> Outcome<Staged> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(fs::Metadata::is_dir) {
        return Err(unwritable(path, io::ErrorKind::IsADirectory.into()));
    }
    if path == Path::new("-") || existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return Ok(Staged { destination: path.into(), contents: Contents::InMemory(bytes.into()) });
    }
    // A symbolic link stays one, and its target is replaced.
    let destination = identity(path);
    let write_beside = || {
        let permissions = Permissions::from_mode(if matches!(mode, Mode::Executable) { 0o777 } else { 0o666 });
        let folder = std::path::absolute(&destination)?.parent().unwrap_or(Path::new("/")).to_owned();
        let mut file = tempfile::Builder::new().prefix(".toyc").permissions(permissions).tempfile_in(folder)?;
        if let (Mode::Unchanged, Some(existing)) = (mode, existing) {
            file.as_file().set_permissions(existing.permissions())?;
        }
        file.write_all(bytes).map(|()| file)
    };
    let file = write_beside().map_err(|error| unwritable(path, error))?;
    Ok(Staged { destination, contents: Contents::Beside(file) })
}

impl Staged {
    pub fn commit(self) -> Outcome<()> {
        let Self { destination, contents } = self;
        match contents {
            Contents::InMemory(bytes) if destination == Path::new("-") => return Ok(io::stdout().write_all(&bytes)?),
            Contents::InMemory(bytes) => fs::write(&destination, bytes),
            Contents::Beside(file) => file.persist(&destination).map(drop).map_err(|error| error.error),
        }
        .map_err(|error| unwritable(&destination, error))
    }
}

fn unwritable(path: &Path, error: io::Error) -> Failure {
    Failure::Failed(format!("cannot write `{}`: {}", path.display(), describe(&error)))
}
