//! Writing files so that nothing is lost: completely or not at all, and never over a source file.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::{Failure, Outcome};
use crate::header;
use crate::load::{describe, identity};
use crate::source::Syntax;

const SOURCE_EXTENSIONS: [&str; 14] =
    ["c", "cc", "cpp", "cxx", "c++", "cu", "m", "mm", "s", "rs", "go", "py", "sh", "corpus"];
const HEADER_EXTENSIONS: [&str; 5] = ["h", "hh", "hpp", "hxx", "inc"];
/// Linux follows at most this many symbolic links in a row.
const MOST_LINKS: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Data,
    Executable,
    /// The file is edited in place, so that it keeps its owner, its permissions and its links.
    Unchanged,
}

/// An output that is ready, but not yet in its place.
pub struct Staged {
    path: PathBuf,
    bytes: Vec<u8>,
    method: Method,
}

enum Method {
    StandardOutput,
    /// For a device or an open descriptor, which must be written to and not replaced.
    Append,
    Rename(NamedTempFile),
    /// The copy shows that there is room for the new contents, and survives if the write is cut short.
    InPlace {
        file: File,
        copy: NamedTempFile,
    },
}

/// Refuses an output that is one of the inputs by any name, or any other source file.
pub fn ensure_distinct<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> Outcome<()> {
    let inode = |path: &Path| fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|it| (it.dev(), it.ino()));
    let Some(existing) = inode(output) else { return Ok(()) };
    if let Some(input) = inputs.into_iter().find(|input| inode(input) == Some(existing)) {
        return Err(Failure::Usage(format!("the output would overwrite the input `{}`", input.display())));
    }
    match links_from(output).find(|path| is_source(path)) {
        Some(source) => Err(Failure::Usage(format!(
            "the output would overwrite the source file `{}`; if that is meant, delete it first",
            source.file_name().unwrap_or_default().display()
        ))),
        None => Ok(()),
    }
}

/// Refuses, too, two outputs that are one file.
pub fn ensure_all_distinct(outputs: &[&PathBuf], inputs: &[PathBuf]) -> Outcome<()> {
    for (index, output) in outputs.iter().enumerate() {
        ensure_distinct(output, inputs.iter().map(PathBuf::as_path))?;
        if !is_stream(output) && outputs[..index].iter().any(|earlier| destination(earlier) == destination(output)) {
            return Err(Failure::Usage(format!("two outputs would be written to `{}`", output.display())));
        }
    }
    Ok(())
}

/// Whether a file is named like source code, and is not something that toyc made.
fn is_source(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_header = HEADER_EXTENSIONS.contains(&&*extension);
    if !is_header && !SOURCE_EXTENSIONS.contains(&&*extension) && Syntax::of_path(path).is_none() {
        return false;
    }
    let Ok(contents) = fs::read(path) else { return true };
    let is_generated = contents.starts_with(header::BANNER.as_bytes()) || contents.starts_with(&object::elf::ELFMAG);
    // A header with no declaration and no directive is only a placeholder.
    !is_generated && (!is_header || contents.iter().any(|byte| b";#{".contains(byte)))
}

/// A path and then each that its symbolic links lead to, all with their folders resolved.
fn links_from(path: &Path) -> impl Iterator<Item = PathBuf> {
    let resolved = |path: &Path| {
        let path = std::path::absolute(path).ok()?;
        Some(identity(path.parent()?).join(path.file_name()?))
    };
    std::iter::successors(resolved(path), move |link| resolved(&link.parent()?.join(link.read_link().ok()?)))
        .take(MOST_LINKS)
}

/// The same for every path to one file, whether or not it exists yet.
fn destination(path: &Path) -> PathBuf {
    links_from(path).last().unwrap_or_else(|| path.into())
}

/// The number of the open descriptor that a path such as `/dev/stdout` stands for.
fn descriptor(path: &Path) -> Option<u32> {
    let descriptors = identity(Path::new("/proc/self/fd"));
    links_from(path).find_map(|link| link.strip_prefix(&descriptors).ok()?.to_str()?.parse().ok())
}

pub fn is_standard_output(path: &Path) -> bool {
    path == Path::new("-") || descriptor(path) == Some(1)
}

fn is_stream(path: &Path) -> bool {
    descriptor(path).is_some() || fs::metadata(path).is_ok_and(|existing| !existing.is_file())
}

pub fn write(path: &Path, bytes: &[u8], mode: Mode) -> Outcome<()> {
    stage(path, bytes, mode)?.commit()
}

/// The first half of `write`, for a command that must have all its outputs before it replaces any.
pub fn stage(path: &Path, bytes: &[u8], mode: Mode) -> Outcome<Staged> {
    let method = prepare(path, bytes, mode).map_err(|error| unwritable(path, &error))?;
    Ok(Staged { path: path.into(), bytes: bytes.into(), method })
}

fn prepare(path: &Path, bytes: &[u8], mode: Mode) -> io::Result<Method> {
    let write_beside = |permissions| {
        let mut builder = tempfile::Builder::new();
        builder.prefix(".toyc").permissions(Permissions::from_mode(permissions));
        let mut file = builder.tempfile_in(destination(path).parent().unwrap_or(Path::new("/")))?;
        file.write_all(bytes).map(|()| file)
    };
    if is_standard_output(path) {
        Ok(Method::StandardOutput)
    } else if path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/") {
        Err(io::ErrorKind::IsADirectory.into())
    } else if is_stream(path) {
        Ok(Method::Append)
    } else if mode == Mode::Unchanged && path.exists() {
        Ok(Method::InPlace { file: File::options().write(true).open(path)?, copy: write_beside(0o600)? })
    } else {
        write_beside(if mode == Mode::Executable { 0o777 } else { 0o666 }).map(Method::Rename)
    }
}

impl Staged {
    pub fn commit(self) -> Outcome<()> {
        let Self { path, bytes, method } = self;
        let written = match method {
            Method::StandardOutput => return Ok(io::stdout().write_all(&bytes)?),
            Method::Append => File::options().append(true).open(&path).and_then(|mut file| file.write_all(&bytes)),
            Method::Rename(file) => file.persist(destination(&path)).map(drop).map_err(|error| error.error),
            Method::InPlace { file, mut copy } => {
                file.write_all_at(&bytes, 0).and_then(|()| file.set_len(bytes.len() as u64)).map_err(|error| {
                    copy.disable_cleanup(true);
                    let (path, reason, copy) = (path.display(), describe(&error), copy.path().display());
                    Failure::Failed(format!("cannot write `{path}`: {reason}; its new contents are in `{copy}`"))
                })?;
                Ok(())
            }
        };
        written.map_err(|error| unwritable(&path, &error))
    }
}

fn unwritable(path: &Path, error: &io::Error) -> Failure {
    Failure::Failed(format!("cannot write `{}`: {}", path.display(), describe(error)))
}
