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

/// Refuses, too, two outputs that are one file.
pub fn ensure_all_distinct(outputs: &[&PathBuf], inputs: &[PathBuf]) -> Outcome<()> {
    for (index, output) in outputs.iter().enumerate() {
        ensure_distinct(output, inputs.iter().map(PathBuf::as_path))?;
        if !is_device(output) && outputs[..index].iter().any(|earlier| destination(earlier) == destination(output)) {
            return Err(Failure::Usage(format!("two outputs would be written to `{}`", output.display())));
        }
    }
    Ok(())
}

fn is_device(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|existing| !existing.is_file())
}

/// The same for every path to one file, whether or not it exists yet. A symbolic link leads to its target.
fn destination(path: &Path) -> PathBuf {
    let path = std::path::absolute(identity(path)).unwrap_or_else(|_| path.into());
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => identity(folder).join(name),
        _ => path,
    }
}

pub fn write(path: &Path, bytes: &[u8], mode: Mode) -> Outcome<()> {
    stage(path, bytes, mode)?.commit()
}

/// The first half of `write`, for a command that must have all its outputs before it replaces any.
pub fn stage(path: &Path, bytes: &[u8], mode: Mode) -> Outcome<Staged> {
    let existing = fs::metadata(path).ok();
    if path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/") {
        return Err(unwritable(path, io::ErrorKind::IsADirectory.into()));
    }
    if path == Path::new("-") || is_device(path) {
        return Ok(Staged { destination: path.into(), contents: Contents::InMemory(bytes.into()) });
    }
    let destination = destination(path);
    let write_beside = || {
        let permissions = Permissions::from_mode(if matches!(mode, Mode::Executable) { 0o777 } else { 0o666 });
        let folder = destination.parent().unwrap_or(Path::new("/"));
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
