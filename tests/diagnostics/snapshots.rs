//! Each program in `messages/` has beside it what `toyc check` says of it. `BLESS=1` rewrites those files.

use std::fs;

use crate::common::{Folder, Run};
use crate::programs_in;

#[test]
fn messages_are_as_recorded() {
    let mut differences = String::new();
    for path in programs_in("tests/diagnostics/messages") {
        let name = path.file_name().unwrap().to_str().unwrap();
        let found = Folder::with_bytes(&[(name, &fs::read(&path).unwrap())]).toyc("check").arg(name).finish().stderr;
        let recorded = path.with_extension("txt");
        if std::env::var_os("BLESS").is_some() {
            fs::write(&recorded, &found).unwrap();
        }
        let expected = fs::read_to_string(&recorded).unwrap_or_default();
        differences += &similar::TextDiff::from_lines(&expected, &found).unified_diff().header(name, name).to_string();
    }
    assert!(differences.is_empty(), "{differences}");
}
