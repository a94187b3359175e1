//! Assembly without its directives, of which `.file` and `.loc` tell where each instruction came from.

use rustc_hash::FxHashMap;

use super::lines::{Line, Lines, Shown};

pub struct AssemblyLine {
    pub text: String,
    pub line: Option<Line>,
}

/// Each function's labels and instructions, in the order of the module.
pub fn functions(assembly: &str, lines: &Lines) -> Vec<Vec<AssemblyLine>> {
    let declared = assembly.lines().filter_map(|text| text.strip_prefix("\t.file\t")?.split_once(' '));
    let files = declared.filter_map(|(number, path)| Some((number, file_at(path, lines)?))).collect();
    let texts: Vec<_> = assembly.lines().collect();
    let bodies = texts.split(|text| text.starts_with("\t.type\t") && text.ends_with(",@function")).skip(1);
    bodies.map(|body| function(body, &files)).collect()
}

fn function(body: &[&str], files: &FxHashMap<&str, &Shown>) -> Vec<AssemblyLine> {
    let (mut kept, mut line) = (Vec::new(), None);
    for text in body.iter().take_while(|text| !text.starts_with(".Lfunc_end")) {
        if let Some(place) = text.strip_prefix("\t.loc\t") {
            line = located(place, files);
        } else if text.starts_with(".LBB") || !(text.is_empty() || text.trim_start().starts_with('.')) {
            kept.push(AssemblyLine { text: (*text).to_owned(), line: line.filter(|_| text.starts_with('\t')) });
        }
    }
    kept
}

/// `place` is a file's number, a line and more.
fn located(place: &str, files: &FxHashMap<&str, &Shown>) -> Option<Line> {
    let mut words = place.split_whitespace();
    files.get(words.next()?)?.line(words.next()?.parse().ok()?)
}

/// `path` is `"folder" "name"` or `"folder/name"`, by the version of LLVM.
fn file_at<'a>(path: &str, lines: &'a Lines<'a>) -> Option<&'a Shown<'a>> {
    let is_named = |shown: &&Shown| {
        let rest = path.strip_suffix('"').and_then(|path| path.strip_suffix(&escaped(&shown.file.name())));
        rest.is_some_and(|rest| rest.ends_with(['"', '/']))
    };
    lines.files.iter().filter(is_named).max_by_key(|shown| shown.file.name().len())
}

/// As it stands between an assembler's quotes.
fn escaped(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'\'' => "'".to_owned(),
        b' '..=b'~' | b'\t' | b'\n' | b'\r' => byte.escape_ascii().to_string(),
        _ => format!("\\{byte:03o}"),
    };
    text.bytes().map(escape).collect()
}
