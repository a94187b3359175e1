//! Assembly without its directives, of which `.file` and `.loc` tell where each instruction came from.

use rustc_hash::FxHashMap;

use super::code::{Kind, Row};
use super::data::Datum;
use super::lines::{Line, Lines, Shown};

/// The directives that stand for bytes, on either target.
const DATA: &[&str] =
    &[".ascii", ".asciz", ".byte", ".short", ".long", ".quad", ".hword", ".word", ".xword", ".zero", ".space", ".fill"];

/// Each function's labels and instructions, in the order of the module. `first_lines` has where each starts.
pub fn functions(assembly: &str, first_lines: impl Iterator<Item = Option<Line>>, lines: &Lines) -> Vec<Vec<Row>> {
    let declared = assembly.lines().filter_map(|text| text.strip_prefix("\t.file\t")?.split_once(' '));
    let files = declared.filter_map(|(number, path)| Some((number, file_at(path, lines)?))).collect();
    let texts: Vec<_> = assembly.lines().collect();
    let bodies = texts.split(|text| text.starts_with("\t.type\t") && text.ends_with(",@function"));
    // An alias is declared as a function too, but has no code.
    let bodies = bodies.skip(1).filter(|body| body.iter().any(|text| text.starts_with(".Lfunc_end")));
    bodies.zip(first_lines).map(|(body, line)| function(body, line, &files)).collect()
}

fn function(body: &[&str], mut line: Option<Line>, files: &FxHashMap<&str, &Shown>) -> Vec<Row> {
    let mut rows = Vec::new();
    for &text in body.iter().take_while(|text| !text.starts_with(".Lfunc_end")) {
        if let Some(place) = text.strip_prefix("\t.loc\t") {
            line = located(place, files);
        } else if text.starts_with(".LBB") {
            rows.push(Row::new(Kind::Label, text, None));
        } else if !text.is_empty() && !text.trim_start().starts_with('.') {
            rows.push(Row::new(if rows.is_empty() { Kind::Heading } else { Kind::Plain }, aligned(text), line));
        }
    }
    rows
}

/// Each label that has bytes after it, and each `.comm`, which reserves zeroed memory.
pub fn data(assembly: &str) -> Vec<Datum> {
    let (texts, mut data): (Vec<_>, _) = (assembly.lines().collect(), Vec::new());
    let is_data = |text: &str| text.split('\t').nth(1).is_some_and(|directive| DATA.contains(&directive));
    for group in texts.chunk_by(|_, next| is_data(next)) {
        let label = group[0].strip_suffix(':').filter(|_| group.len() > 1);
        if let Some(symbol) = label.or_else(|| group[0].strip_prefix("\t.comm\t")?.split(',').next()) {
            let rows = group.iter().map(|text| aligned(text)).collect();
            data.push(Datum { symbol: symbol.trim_matches('"').into(), rows });
        }
    }
    data
}

fn aligned(text: &str) -> String {
    let Some(instruction) = text.strip_prefix('\t') else { return text.into() };
    let (mnemonic, operands) = instruction.split_once('\t').unwrap_or((instruction, ""));
    format!("  {mnemonic:9} {operands}").trim_end().into()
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
