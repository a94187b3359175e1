//! The options of `toyc check`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::common::{Finished, Folder, Run};

fn check(text: &str, options: &[&str]) -> Finished {
    Folder::with(&[("a.toy", text)]).toyc("check a.toy").args(options).finish()
}

/// The text after `--fix`, and the exit status.
fn fixed(text: &str) -> (String, i32) {
    let folder = Folder::with(&[("a.toy", text)]);
    let status = folder.toyc("check --fix a.toy").finish().status;
    (folder.text("a.toy"), status)
}

#[test]
fn short_is_one_line_in_the_form_of_gcc() {
    let run = check("puts(\"é\"); puts(nme)", &["--format", "short"]);
    assert_eq!((run.status, &*run.stderr), (1, "a.toy:1:17: error[E0201]: there is no variable `nme`\n"));
}

#[test]
fn json_has_the_shape_of_rustc() {
    let run = check("int a = 1\na = 2 a = 3\nputs(b)", &["--format", "json"]);
    let objects: Vec<Value> = run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((run.status, &*run.stderr, objects.len()), (1, "", 2));
    let (error, span) = (&objects[0], &objects[0]["spans"][0]);
    assert_eq!([&error["level"], &error["code"]["code"]], ["error", "E0106"]);
    assert_eq!([&span["line_start"], &span["column_start"], &span["byte_start"]], [2, 6, 15]);
    assert_eq!(span["text"], json!([{ "text": "a = 2 a = 3", "highlight_start": 6, "highlight_end": 6 }]));
    let fix = &error["children"][0]["spans"][0];
    assert_eq!([&fix["suggested_replacement"], &fix["suggestion_applicability"]], [";", "MachineApplicable"]);
    assert!(error["rendered"].as_str().unwrap().contains("a = 2; a = 3"));
}

#[test]
fn colour_is_used_only_when_asked_for_or_on_a_terminal() {
    for (choice, is_coloured) in [("always", true), ("never", false), ("auto", false)] {
        assert_eq!(check("x", &["--color", choice]).stderr.contains('\x1b'), is_coloured, "{choice}");
    }
}

#[test]
fn warnings_fail_only_when_denied() {
    assert_eq!([&[][..], &["--deny-warnings"]].map(|options| check("int n = 2.5", options).status), [0, 1]);
}

#[test]
fn at_most_a_hundred_errors_are_shown() {
    for line in ["int = ;\n", "puts(1)\n", "\u{a0}puts(\"\")\n"] {
        let report = check(&line.repeat(250), &["--format", "short"]).stderr;
        assert_eq!(report.matches("error[").count(), 100, "{line}");
        assert!(report.ends_with("only the first 100 are shown, and there may be more\n"));
    }
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let name = "a\x1b[2J\n.toy";
    let folder = Folder::with(&[(name, "import \"\\e[2J\"\nint n = 1 \"\x1b[2J\u{202e}\x07\" \x1b")]);
    for format in ["human", "short"] {
        let report = folder.toyc("check").args([name, "--format", format]).finish().stderr;
        assert!(
            report.contains("a\u{fffd}[2J\u{fffd}.toy:1:1") && !report.contains(['\x1b', '\x07', '\u{202e}']),
            "{report}"
        );
    }
}

#[test]
fn a_long_line_or_name_is_cut_short() {
    let report = check(&format!("int n = {}{}", "1 + ".repeat(5000), "é".repeat(5000)), &[]).stderr;
    assert!(report.contains("a.toy:1:20009") && report.len() < 2000, "{report}");
}

#[test]
fn pasted_c_runs_after_fix() {
    let c = "#include <stdio.h>\n#  include <math.h> // sqrt\n#define N 10\n\nint main(void) {\n\
             \u{a0}\u{a0}long cells[N] = {7}; cells[1] = 2 printf(“%d\\n”, cells[0] − cells[1]);\n  return 0;\n}\n";
    let folder = Folder::with(&[("a.toy", c)]);
    assert_eq!(folder.toyc("check --fix a.toy").finish().status, 0);
    let toy = "// sqrt\nconst int N = 10;\n\nint main(void) {\n  \
               long cells[N] = {7}; cells[1] = 2; printf(\"%d\\n\", cells[0] - cells[1]);\n  return 0;\n}\n";
    assert_eq!(folder.text("a.toy"), toy);
    assert_eq!(folder.toyc("run a.toy").finish().stdout, "5\n");
}

#[test]
fn colour_codes_are_named_and_removed() {
    let text = "\x1b[1;32mputs(\"green\")\x1b[0m\n";
    assert!(check(text, &[]).stderr.contains("colour code"));
    assert_eq!(fixed(text), ("puts(\"green\")\n".into(), 0));
}

#[test]
fn a_define_of_any_literal_is_fixed() {
    #[rustfmt::skip]
    let values = [
        ("10", "int"), ("-1", "int"), ("(-1)", "int"), ("0xff", "int"), ("0xffffffff", "unsigned"), ("10u", "unsigned"),
        ("10L", "long"), ("3000000000", "long"), ("1ULL", "unsigned long"), ("1e-9", "double"), ("(2.5f)", "float"),
        ("'x'", "char"), ("\"a // b\"", "string"), ("true", "bool"),
    ];
    let defines = values.iter().enumerate().map(|(n, (value, _))| format!("#define C{n}\t{value} /* {n} */\n"));
    let constants = values.iter().enumerate().map(|(n, (value, ty))| format!("const {ty} C{n} = {value}; /* {n} */\n"));
    assert_eq!(fixed(&defines.collect::<String>()), (constants.collect(), 0));
}

#[test]
fn guesses_are_not_applied() {
    #[rustfmt::skip]
    let texts = [
        "#define F(x) 1\n", "#define G (1) + (2)\n", "#define H\n", "#define int 1\n", "int a = 1\nint b = a a\nputs(\"\")",
        "int width\nprintf(widht)", "int a b = 2", "int a = (1 + 2", "int a = 3 – 1",
    ];
    for text in texts {
        assert_eq!(fixed(text), (text.into(), 1));
    }
}

#[test]
fn fix_goes_on_past_the_limit_on_errors() {
    let text = format!("int a\n{}", "a = 1 a = 2\n".repeat(150));
    assert_eq!(fixed(&text), (text.replace("1 a", "1; a"), 0));
}

#[test]
fn fix_keeps_the_encoding_line_ends_and_permissions() {
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let encodings: [fn(&str) -> Vec<u8>; 3] = [|text| text.into(), |text| format!("\u{feff}{text}").into(), utf16];
    for (encode, line_end) in encodings.into_iter().flat_map(|encode| ["\n", "\r\n", "\r"].map(|end| (encode, end))) {
        let saved = |text: &str| encode(&text.replace('\n', line_end));
        let folder =
            Folder::with_bytes(&[("a.toy", &saved("#include <stdio.h>\n#define N 1\nputs(\"é\") puts(\"\")\n"))]);
        let path = folder.path("a.toy");
        fs::set_permissions(&path, fs::Permissions::from_mode(0o750)).unwrap();
        assert_eq!(folder.toyc("check --fix a.toy").finish().status, 0);
        assert_eq!(folder.bytes("a.toy"), saved("const int N = 1;\nputs(\"é\"); puts(\"\")\n"), "{line_end:?}");
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o750);
    }
}

#[test]
fn fix_changes_only_the_files_that_are_named() {
    let folder = Folder::with(&[("a.toy", "import \"b.toy\"\n"), ("b.toy", "#define N 1\n")]);
    assert_eq!(folder.toyc("check --fix a.toy").finish().status, 1);
    assert_eq!(folder.bytes("b.toy"), b"#define N 1\n");
    assert_eq!(folder.toyc("check --fix -").finish().status, 2);
}

#[test]
fn a_format_is_fixed_only_in_its_width() {
    assert_eq!(fixed("printf(\"%*x\", 3, 1L)\n"), ("printf(\"%*lx\", 3, 1L)\n".into(), 0));
    for text in
        ["printf(\"%.2f\", 7 / 2)\n", "printf(\"%s\", 1)\n", "printf(\"%x %d\", 1L)\n", "printf(\"%x\", 1L, 2)\n"]
    {
        assert_eq!(fixed(text), (text.into(), 1));
    }
}
