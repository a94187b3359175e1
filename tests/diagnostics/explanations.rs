//! Every code is explained, and the examples in its explanation are true.

use toyc::diagnostic::Code;
use toyc::diagnostic::explain::explanation;

use crate::common::{Folder, Run, toyc};

/// The tag and the text of each fenced block.
fn examples(markdown: &str) -> Vec<(&str, &str)> {
    markdown.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()).collect()
}

/// The codes that an example gets, when it is used in the way that its explanation says.
fn codes_of(code: Code, (tag, text): (&str, &str)) -> Vec<String> {
    let name = if tag == "ks" { "example.ks" } else { "example.toy" };
    let bytes = text.split("\\xe9").map(str::as_bytes).collect::<Vec<_>>().join(&0xe9);
    let folder = Folder::with_bytes(&[(name, &bytes[..]), ("importer.toy", b"import \"example.toy\"")]);
    let command: &[&str] = match code {
        Code::MisplacedTopLevelCode => &["check", "importer.toy"],
        Code::ReservedExport => &["build", "-c", name],
        Code::UndefinedInC => &["run", name],
        _ => &["check", name],
    };
    let report = folder.toyc("").args(command).args(["--format", "short"]).finish().stderr;
    report.lines().map(|line| line.split(['[', ']']).nth(1).unwrap_or(line).into()).collect()
}

#[test]
fn every_code_has_a_wrong_and_a_right_example() {
    let mut found = Vec::new();
    for &code in Code::ALL {
        let text = explanation(code).unwrap_or_else(|| panic!("{} is not explained", code.text()));
        let [wrong, right] = examples(text)[..] else { panic!("{} needs two examples", code.text()) };
        found.push((code.text(), codes_of(code, wrong), codes_of(code, right)));
    }
    found.retain(|(code, wrong, right)| *wrong != [*code] || !right.is_empty());
    assert_eq!(found, [], "code, what the wrong example gives, what the right one gives");
}

#[test]
fn explain_prints_one_code_or_lists_all() {
    let one = toyc("explain e0106").finish().stdout;
    assert!(
        one.starts_with("E0106: ") && one.contains("\n    int a = 1; int b = 2\n") && !one.contains("```"),
        "{one}"
    );
    assert_eq!(toyc("explain").finish().stdout.lines().count(), Code::ALL.len());
    assert_eq!(toyc("explain E9999").finish().status, 2);
}
