//! Dependency files, for make and ninja.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::cli::{Failure, Outcome};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Target,
    Prerequisite,
}

/// A rule for the output. Each import gets an empty rule too, so that make goes on when it is deleted.
pub fn contents(output: &Path, inputs: &[PathBuf], imports: &[&Path]) -> Outcome<Vec<u8>> {
    let mut text = escaped(output, Side::Target)?;
    text.push(b':');
    for input in inputs {
        text.push(b' ');
        text.extend(escaped(input, Side::Prerequisite)?);
    }
    text.push(b'\n');
    for import in imports {
        text.extend([b"\n", &escaped(import, Side::Target)?[..], b":\n"].concat());
    }
    Ok(text)
}

fn escaped(path: &Path, side: Side) -> Outcome<Vec<u8>> {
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
            b'%' if side == Side::Prerequisite => text.push(byte),
            b' ' | b'#' | b':' | b'%' => {
                // Backslashes are doubled only before a character that needs one.
                let backslashes = text.iter().rev().take_while(|&&byte| byte == b'\\').count();
                text.extend(std::iter::repeat_n(b'\\', backslashes + 1).chain([byte]));
            }
            _ => text.push(byte),
        }
    }
    Ok(text)
}
