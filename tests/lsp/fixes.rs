//! Code actions that edit.

use serde_json::json;

use crate::diagnostics::actions;
use crate::editor::*;

/// The title of each action, and the text after it.
fn offered(editor: &mut Editor, name: &str, marked: &str, kind: &str) -> Vec<[String; 2]> {
    let at = editor.open(name, marked);
    let actions = actions(editor, &at, kind);
    let outcomes = list(&actions)
        .iter()
        .map(|it| [text(&it["title"]).into(), edited(marked, &it["edit"]["changes"][editor.uri(name)])]);
    outcomes.collect()
}

#[test]
fn a_title_says_what_the_fix_does() {
    for (marked, title) in [
        ("int count\ncu‸ont++", "Replace `cuont` with `count`"),
        ("printf((1 + 2)‸", "Insert `)`"),
        ("int\u{a0}n‸", "Replace `\\u{a0}` with a space"),
    ] {
        let mut editor = Editor::new();
        let at = editor.open("a.toy", marked);
        assert_eq!(actions(&mut editor, &at, "quickfix")[0]["title"], title);
    }
}

#[test]
fn fix_all_applies_only_what_is_certain() {
    let mut editor = Editor::new();
    let program = "long count\r\nprintf(\"%x\", count)\r\ncuont++\r\nprintf(\"%s\", count)‸\r\n";
    let [[_, fixed]] = &offered(&mut editor, "a.toy", &program.replace("%s", "%o"), "source.fixAll")[..] else {
        panic!("there should be one")
    };
    assert_eq!(fixed, "long count\r\nprintf(\"%lx\", count)\r\ncuont++\r\nprintf(\"%lo\", count)\r\n");
    assert!(offered(&mut editor, "a.toy", "int count\ncuont++‸", "source.fixAll").is_empty());
    assert!(offered(&mut editor, "a.toy", program, "source.fix").is_empty());
}

#[test]
fn a_switch_is_filled_in() {
    let program = |switch: &str| format!("enum C {{ RED, GREEN, BLUE, LAST = 2 }}\nvoid f(C c) {{\n{switch}\n}}");
    let mut editor = Editor::new();
    let mut filled = |switch| {
        let all = offered(&mut editor, "a.toy", &program(switch), "quickfix");
        all.into_iter().find(|[title, _]| title.starts_with("Add a `case`")).map(|[_, text]| text)
    };
    assert_eq!(
        filled("  ‸switch (c) {\n  case GREEN: switch (c) { case RED: break }\n  }"),
        Some(program(
            "  switch (c) {\n  case GREEN: switch (c) { case RED: break }\n  case RED:\n      break\n  case BLUE:\n      break\n  }"
        ))
    );
    assert_eq!(
        filled("switch (c) { case 0: case LAST: ‸break }"),
        Some(program("switch (c) { case 0: case LAST: break \ncase GREEN:\n    break\n}"))
    );
    assert_eq!(filled("‸switch (c) { case RED: case GREEN: case BLUE: break }"), None);
    assert_eq!(filled("‸switch (1) { case 0: break }"), None);
}

#[test]
fn a_missing_import_is_added() {
    let mut editor = Editor::new();
    editor.save("lib/shapes.toy", "struct Shape { int sides }\nint perimeter() { 1 }");
    editor.save("private.toy", "static int perimeter() { 2 }");
    editor.save("src/other.toy", "");
    for (marked, expected) in [
        (
            "// About.\n\n// One.\nint n = ‸perimeter()",
            "// About.\n\nimport \"../lib/shapes.toy\"\n\n// One.\nint n = perimeter()",
        ),
        (
            "import \"other.toy\" // Why.\n‸Shape s",
            "import \"other.toy\" // Why.\nimport \"../lib/shapes.toy\"\nShape s",
        ),
    ] {
        let mut fixes = offered(&mut editor, "src/main.toy", marked, "quickfix");
        fixes.retain(|[title, _]| title.contains("import"));
        assert_eq!(fixes, [["Add `import \"../lib/shapes.toy\"`", expected]]);
    }
}

#[test]
fn a_client_that_takes_only_commands_is_sent_the_edit() {
    let mut editor = Editor::with(json!({ "workspace": { "applyEdit": true } }));
    let marked = "int count\ncu‸ont++";
    let at = editor.open("a.toy", marked);
    let command = actions(&mut editor, &at, "quickfix")[0].take();
    editor.request("workspace/executeCommand", command);
    assert_eq!(editor.others[0]["method"], "workspace/applyEdit");
    assert_eq!(
        edited(marked, &editor.others[0]["params"]["edit"]["changes"][editor.uri("a.toy")]),
        "int count\ncount++"
    );
}
