//! From an object to an executable or a library. The system's linker is run by way of its C compiler.

mod inputs;
mod undefined;

use std::ffi::OsString;
use std::io::{self, Cursor};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use ar_archive_writer::{ArchiveKind, DEFAULT_OBJECT_READER, NewArchiveMember, write_archive_to_stream};
pub use inputs::{FileKind, Inputs};
use object::{Object, ObjectKind};
pub use undefined::undefined_in_c;

use crate::compile::merge::qualify_variables;
use crate::llvm::Architecture;
use crate::load::describe;
use crate::temporary;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Image {
    Executable,
    SharedLibrary,
}

pub struct Error {
    pub message: String,
    /// The symbols that the linker said it could not find.
    pub undefined: Vec<String>,
}

impl From<String> for Error {
    fn from(message: String) -> Self {
        Self { message, undefined: Vec::new() }
    }
}

/// Links an object with further inputs, and gives the bytes of the result, which is to be stored at `destination`.
pub fn link(
    object: &[u8],
    inputs: &Inputs,
    image: Image,
    destination: &Path,
    architecture: Architecture,
) -> Result<Vec<u8>, Error> {
    let failed = |error| format!("cannot use a temporary folder: {}", describe(&error));
    let folder = temporary::Folder::new().map_err(failed)?;
    let (input, output) = (folder.path().join("program.o"), folder.path().join("program"));
    let mut command = driver(architecture, inputs)?;
    match image {
        Image::Executable => fs::write(&input, object).map_err(failed)?,
        Image::SharedLibrary => {
            let name = destination.file_name().unwrap_or_default();
            fs::write(&input, qualify_variables(object, name.as_bytes())).map_err(failed)?;
            // An undefined name is an error now, and the library's calls of its own functions stay inside it.
            command.args(["-shared", "-Wl,-z,defs", "-Wl,-Bsymbolic-functions"]);
            // Under a name such as `-` or `libk.so.tmp`, it is not yet where programs will look for it.
            if FileKind::of(destination) == Some(FileKind::SharedLibrary) {
                command.args(["-Xlinker", "-soname", "-Xlinker"]).arg(name);
            }
        }
    }
    command.arg(&input).args(inputs.arguments(folder.path())).args(inputs.run_paths(destination));
    command.arg("-lm").arg("-o").arg(&output);
    run(command, folder.path())?;
    Ok(fs::read(output).map_err(|error| format!("the linker wrote nothing: {}", describe(&error)))?)
}

/// `$CC`, which may hold arguments too, as in `ccache gcc`; or else the usual compiler for the target.
fn driver(architecture: Architecture, inputs: &Inputs) -> Result<Command, Error> {
    let chosen = env::var_os("CC").unwrap_or_default();
    let words = shlex::split(&chosen.to_string_lossy()).ok_or(String::from("`CC` has an unclosed quote"))?;
    let mut command = Command::new(words.first().map_or(usual_driver(architecture), String::as_str));
    command.args(words.iter().skip(1));
    if words.is_empty() && !inputs.has_foreign_code() {
        // Nothing needs gcc's plug-in for link-time optimisation, which takes time to load.
        command.arg("-fno-lto");
    }
    Ok(command)
}

fn usual_driver(architecture: Architecture) -> &'static str {
    match architecture {
        _ if architecture == Architecture::HOST => "cc",
        Architecture::X86_64 => "x86_64-linux-gnu-gcc",
        Architecture::AArch64 => "aarch64-linux-gnu-gcc",
    }
}

fn run(mut command: Command, folder: &Path) -> Result<(), Error> {
    let name = OsString::from(command.get_program());
    let name = name.display();
    // Its complaints are read below, so they must be in English.
    let done = command.env("LC_ALL", "C").stdin(Stdio::null()).output().map_err(|error| {
        format!("cannot run the linker `{name}`: {}; install it, or name another in `CC`", describe(&error))
    })?;
    if done.status.success() {
        return Ok(());
    }
    let said = String::from_utf8_lossy(&done.stderr).replace(&format!("{}/", folder.display()), "");
    let message = format!("the linker `{name}` failed ({})\n{said}", done.status).trim_end().into();
    Err(Error { message, undefined: undefined::names(&said) })
}

pub fn is_object_for(architecture: Architecture, bytes: &[u8]) -> bool {
    let machine = match architecture {
        Architecture::X86_64 => object::Architecture::X86_64,
        Architecture::AArch64 => object::Architecture::Aarch64,
    };
    object::File::parse(bytes)
        .is_ok_and(|file| (file.kind(), file.architecture()) == (ObjectKind::Relocatable, machine))
}

/// A static library of named objects, for either target. It has an index, and no dates or owners.
pub fn archive(objects: Vec<(String, Vec<u8>)>) -> io::Result<Vec<u8>> {
    let member = |(name, bytes)| NewArchiveMember::new(bytes, &DEFAULT_OBJECT_READER, name);
    let (members, mut archive) = (Vec::from_iter(objects.into_iter().map(member)), Cursor::new(Vec::new()));
    write_archive_to_stream(&mut archive, &members, ArchiveKind::Gnu, false, None)?;
    Ok(archive.into_inner())
}
