//! Every state that a program goes through as it is typed.

use std::path::{Path, PathBuf};

use serde_json::json;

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

/// A panic in the server gives an error. No answer is waited for, so that it checks each text for the requests,
/// and not once more for diagnostics that nobody reads.
fn type_out(editor: &mut Editor, name: &str, program: &str, methods: &[&str]) {
    let (mut at, mut requests) = (editor.open(name, ""), Vec::new());
    at["context"] = json!({ "includeDeclaration": true, "diagnostics": [], "triggerKind": 1 });
    for (index, letter) in program.char_indices() {
        let before = end_of(&program[..index]);
        editor.change(name, json!([{ "range": { "start": before, "end": before }, "text": letter }]));
        at["position"] = end_of(&program[..index + letter.len_utf8()]);
        at["range"] = json!({ "start": end_of(""), "end": at["position"] });
        for method in methods {
            requests.push((editor.start_request(&format!("textDocument/{method}"), at.clone()), method, index));
        }
    }
    for (id, method, index) in requests {
        let response = editor.response_to(id);
        assert!(response.get("result").is_some(), "{method} failed after {:?}: {response}", &program[..index]);
    }
    assert!(editor.diagnostics(name).iter().all(|diagnostic| diagnostic["severity"] != 1), "{name} has errors");
    assert_eq!(editor.others, [""; 0]);
    editor.close(name);
}

#[test]
fn each_example_can_be_typed() {
    let examples = programs_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("examples"));
    assert!(!examples.is_empty());
    std::thread::scope(|scope| {
        for path in &examples {
            let (uri, program) = (url::Url::from_file_path(path).unwrap(), std::fs::read_to_string(path).unwrap());
            scope.spawn(move || type_out(&mut Editor::new(), uri.as_str(), &program, &["hover", "completion"]));
        }
    });
}

#[test]
fn every_request_works_at_every_keystroke() {
    let toy = "/* é😀 */\nenum E { A }\nstruct P { int x[2]; E e }\nint f(const P& p, int by = 1) {\n  \
               for (int i = 0; i < 2; i++) puts(\"é\")\n  p.x[by]\n}\nP p = { .e = A }\nf(p)\n";
    for (name, program) in [("a.toy", toy), ("a.ks", KALEIDOSCOPE)] {
        type_out(&mut Editor::new(), name, program, &Vec::from_iter(METHODS.split(' ')));
    }
}

#[test]
fn generic_code_can_be_typed() {
    let program = "struct B<T> { list<T> v }\nT f<T>(B<T>& b, T g(T)) {\n  map<int, B<T>> m\n  \
                   for (auto& x : m[0].v) x = g(x)\n  pop(b.v)\n}\nB<int> b = {{1}}\nf(b, abs)\n";
    type_out(&mut Editor::new(), "a.toy", program, &Vec::from_iter(METHODS.split(' ')));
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
