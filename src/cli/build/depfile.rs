//! Dependency files, for make and ninja.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::cli::{Failure, Outcome};

/// What needs a backslash in a prerequisite. In the output's name, `%` does too.
const SPECIAL: &[u8] = b" #:";

/// A rule for the output. Each import gets an empty rule too, so that make goes on when it is deleted.
pub fn contents(output: &Path, inputs: &[PathBuf], imports: &[&Path]) -> Outcome<Vec<u8>> {
    let mut text = escaped(output, b" #:%")?;
    text.push(b':');
    for input in inputs {
        text.push(b' ');
        text.extend(escaped(input, SPECIAL)?);
    }
    text.push(b'\n');
    for import in imports {
        let name = escaped(import, SPECIAL)?;
        // Ninja cannot read `\%`. A plain `%` makes a pattern that matches the name, and a pattern needs a recipe.
        let ending: &[u8] = if name.contains(&b'%') { b": ;\n" } else { b":\n" };
        text.extend([b"\n", &name[..], ending].concat());
    }
    Ok(text)
}

fn escaped(path: &Path, special: &[u8]) -> Outcome<Vec<u8>> {
    let name = path.as_os_str().as_bytes();
    if name.iter().any(|byte| b"\n\r\t;|".contains(byte)) || name.ends_with(b"\\") {
        return Err(Failure::Failed(format!("a dependency file cannot hold the name {path:?}: make would misread it")));
    }
    let mut text = Vec::new();
    for &byte in name {
        match byte {
            b'$' => text.extend(b"$$"),
            // Written plainly, it would make the line an assignment.
            b'=' => text.extend(b"$(strip =)"),
            _ if special.contains(&byte) => {
                // Backslashes are doubled only before a character that needs one.
                let backslashes = text.iter().rev().take_while(|&&byte| byte == b'\\').count();
                text.extend(std::iter::repeat_n(b'\\', backslashes + 1).chain([byte]));
            }
            _ => text.push(byte),
        }
    }
    Ok(text)
}
