//! Every state that a program goes through as it is typed.

use std::path::{Path, PathBuf};

use serde_json::json;
use toyc::source::Syntax;
use toyc::syntax::vocabulary::{Class, classify};

use crate::editor::*;

const KALEIDOSCOPE: &str = "# Every construct.\nextern sin(x)\ndef unary!(v) if v then 0 else 1\n\
                            def binary| 5 (a, b) !(!a * !b)\ndef f(n) var s = 0, t in\n  \
                            (for i = 1, i < n, 2 in s = s + sin(i)) | t;\nprintd(f(3.5))\n";

const METHODS: &str = "hover completion signatureHelp definition typeDefinition references documentHighlight \
                       documentSymbol semanticTokens/full inlayHint foldingRange codeAction codeLens";

fn programs_under(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| programs_under(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().filter(|it| *it == "toy" || *it == "ks").map(|_| path.into())),
    }
}

fn after_each_character(program: &str) -> Vec<usize> {
    program.char_indices().map(|(index, letter)| index + letter.len_utf8()).collect()
}

/// Leaves out the keystrokes that only lengthen a comment or an indent, and so change no token of code.
fn after_each_change(program: &str, syntax: Syntax) -> Vec<usize> {
    let comments: Vec<_> =
        classify(syntax, program).into_iter().filter(|(class, _)| *class == Class::Comment).collect();
    let is_in_comment = |end: usize| comments.iter().any(|(_, it)| it.start + 2 < end && end + 1 < it.end);
    let mut stops = after_each_character(program);
    stops.retain(|&end| !(is_in_comment(end) || program[..end].ends_with(' ') && program[end..].starts_with(' ')));
    stops
}

/// A panic in the server gives an error. No answer is waited for, so that it checks each text for the requests,
/// and not once more for diagnostics that nobody reads.
fn type_out(editor: &mut Editor, name: &str, program: &str, stops: &[usize], methods: &[&str]) {
    let (mut at, mut requests) = (editor.open(name, ""), Vec::new());
    at["context"] = json!({ "includeDeclaration": true, "diagnostics": [], "triggerKind": 1 });
    for (&start, &end) in [0].iter().chain(stops).zip(stops) {
        let before = end_of(&program[..start]);
        editor.change(name, json!([{ "range": { "start": before, "end": before }, "text": program[start..end] }]));
        at["position"] = end_of(&program[..end]);
        at["range"] = json!({ "start": end_of(""), "end": at["position"] });
        for method in methods {
            requests.push((editor.start_request(&format!("textDocument/{method}"), at.clone()), method, end));
        }
    }
    for (id, method, end) in requests {
        let response = editor.response_to(id);
        assert!(response.get("result").is_some(), "{method} failed after {:?}: {response}", &program[..end]);
    }
    assert!(editor.diagnostics(name).iter().all(|diagnostic| diagnostic["severity"] != 1), "{name} has errors");
    assert_eq!(editor.others, [""; 0]);
    editor.close(name);
}

/// Types each example in at most so many edits, each of which takes a whole check.
fn type_examples(most_edits: usize) {
    let examples = programs_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("examples"));
    assert!(!examples.is_empty());
    std::thread::scope(|scope| {
        for path in &examples {
            let (uri, program) = (url::Url::from_file_path(path).unwrap(), std::fs::read_to_string(path).unwrap());
            let stops = after_each_change(&program, Syntax::of_path(path).unwrap());
            let bursts = stops.chunks(stops.len().div_ceil(most_edits));
            let stops: Vec<_> = bursts.filter_map(|burst| burst.last().copied()).collect();
            scope.spawn(move || type_out(&mut Editor::new(), uri.as_str(), &program, &stops, &["hover", "completion"]));
        }
    });
}

#[test]
fn each_example_can_be_typed_in_bursts() {
    type_examples(150);
}

#[test]
#[ignore = "checks each example thousands of times"]
fn each_example_can_be_typed_key_by_key() {
    type_examples(usize::MAX);
}

#[test]
fn every_request_works_at_every_keystroke() {
    let toy = "/* é😀 */\nenum E { A }\nstruct P { int x[2]; E e }\nint f(const P& p, int by = 1) {\n  \
               for (int i = 0; i < 2; i++) puts(\"é\")\n  p.x[by]\n}\nP p = { .e = A }\nf(p)\n";
    for (name, program) in [("a.toy", toy), ("a.ks", KALEIDOSCOPE)] {
        type_out(
            &mut Editor::new(),
            name,
            program,
            &after_each_character(program),
            &Vec::from_iter(METHODS.split(' ')),
        );
    }
}

#[test]
fn generic_code_can_be_typed() {
    let program = "struct B<T> { list<T> v }\nT f<T>(B<T>& b, T g(T)) {\n  map<int, B<T>> m\n  \
                   for (auto& x : m[0].v) x = g(x)\n  pop(b.v)\n}\nB<int> b = {{1}}\nf(b, abs)\n";
    type_out(&mut Editor::new(), "a.toy", program, &after_each_character(program), &Vec::from_iter(METHODS.split(' ')));
}

#[test]
#[cfg(target_os = "linux")]
fn memory_stays_flat() {
    let mut editor = Editor::new();
    let at = editor.open("a.toy", "‸");
    let mut resident_kibibytes_after = |edits: std::ops::Range<u32>| -> u64 {
        for number in edits {
            // A new name each time, so that anything kept for each name or each text would add up.
            let name = format!("name_{number}_{}", "x".repeat(200_000));
            editor.change("a.toy", json!([{ "text": format!("{name}()") }]));
            editor.ask("hover", &at);
        }
        let status = std::fs::read_to_string(format!("/proc/{}/status", editor.server.id())).unwrap();
        status.split_once("VmRSS:").unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
    };
    let (warm, later) = (resident_kibibytes_after(0..50), resident_kibibytes_after(50..250));
    assert!(later < warm + 20_000, "from {warm} KiB to {later} KiB");
}
