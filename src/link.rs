//! Making an executable with the system's linker, by way of its C compiler.

use std::ffi::OsString;
use std::fs;
use std::process::{Command, Stdio};

use crate::load::describe;

/// Links an object, and gives the bytes of the result. `extra` are further arguments for `cc`.
pub fn executable(object: &[u8], extra: &[OsString]) -> Result<Vec<u8>, String> {
    let failed = |error| format!("cannot use a temporary folder: {}", describe(&error));
    let folder = tempfile::tempdir().map_err(failed)?;
    let (input, output) = (folder.path().join("program.o"), folder.path().join("program"));
    fs::write(&input, object).map_err(failed)?;
    // `CC` may hold arguments too, as in `ccache gcc`.
    let words = std::env::var("CC")
        .ok()
        .and_then(|cc| shlex::split(&cc))
        .filter(|words| !words.is_empty())
        .unwrap_or(vec!["cc".into()]);
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).arg(&input).args(extra).arg("-lm").arg("-o").arg(&output).stdin(Stdio::null());
    let done =
        command.output().map_err(|error| format!("cannot run the linker `{}`: {}", words[0], describe(&error)))?;
    if !done.status.success() {
        return Err(format!(
            "the linker `{}` failed ({})\n{}",
            words[0],
            done.status,
            String::from_utf8_lossy(&done.stderr).trim_end()
        ));
    }
    fs::read(output).map_err(|error| format!("the linker `{}` wrote nothing: {}", words[0], describe(&error)))
}
