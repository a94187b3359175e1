//! The command line as a script sees it: exit statuses, streams, and the files left behind.

mod common;

use std::process::Command;
use std::{fs, io};

use common::{Finished, Folder, Run, toyc};

const HELLO: &str = "printf(\"hello\\n\")\n";

impl Folder {
    fn contents(&self) -> Vec<(std::path::PathBuf, Vec<u8>)> {
        let paths = fs::read_dir(self.path("")).unwrap().map(|entry| entry.unwrap().path());
        let mut files: Vec<_> = paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect();
        files.sort();
        files
    }

    /// The command must fail, say why, and change no file.
    #[track_caller]
    fn refuses(&self, command: &mut Command, status: i32, reason: &str) {
        let before = self.contents();
        let done = command.exits_with(status);
        assert!(done.stdout.is_empty() && done.stderr.contains(reason), "{command:?}\n{done:#?}");
        assert!(self.contents() == before, "{command:?} changed a file");
    }
}

#[test]
fn an_error_in_the_program_is_status_1_and_nothing_runs_or_is_written() {
    for (name, text, reason) in [
        ("bad.toy", "printf(1)\nint x = ;", "bad.toy:2:"),
        ("bad.toy", "printf(1)\nprintf(missing)", "`missing`"),
        ("bad.toy", "int f(int a, int b) { a + b }\nprintf(f(1))", "takes 2 arguments"),
        ("bad.toy", "import \"absent.toy\"", "absent.toy"),
        ("bad.ks", "printd(1);\n1 + ;", "bad.ks:2:"),
        ("bad.ks", "printd(1);\nmissing(1)", "`missing`"),
        ("bad.ks", "def f(a b) a + b;\nf(1)", "takes 2 arguments"),
    ] {
        let folder = Folder::with(&[(name, text), ("out", "earlier")]);
        for command in ["check", "run", "emit ir", "build -o out", "build -c -o out"] {
            folder.refuses(folder.toyc(command).arg(name), 1, reason);
        }
    }
}

#[test]
fn an_unreadable_file_is_status_2() {
    let folder = Folder::with(&[("out", "earlier")]);
    for command in ["check", "run", "emit tokens", "fmt", "build -o out"] {
        folder.refuses(folder.toyc(command).arg("absent.toy"), 2, "`absent.toy`: no such file");
    }
    folder.refuses(&mut folder.toyc("run ."), 2, "directory");
}

#[test]
fn wrong_usage_is_status_2() {
    let folder = Folder::with(&[("a.toy", HELLO)]);
    for (arguments, reason) in [
        ("", "Usage"),
        ("compile a.toy", "compile"),
        ("run", "FILE"),
        ("run --fast a.toy", "--fast"),
        ("run -O7 a.toy", "7"),
        ("run -j0 a.toy", "-j"),
        ("run --lang cobol a.toy", "cobol"),
        ("emit bytes a.toy", "bytes"),
        ("build --cpu abacus a.toy", "abacus"),
        ("build --target pdp11 a.toy", "pdp11"),
    ] {
        folder.refuses(&mut folder.toyc(arguments), 2, reason);
    }
}

#[test]
fn a_failing_linker_leaves_the_earlier_output() {
    let folder = Folder::with(&[("a.toy", HELLO), ("c.toy", "extern int nowhere()\nnowhere()"), ("out", "earlier")]);
    folder.refuses(folder.toyc("build a.toy -o out").env("CC", "false"), 1, "`false` failed");
    folder.refuses(folder.toyc("build a.toy -o out").env("CC", "./absent"), 1, "`./absent`");
    folder.refuses(&mut folder.toyc("build c.toy -o out"), 1, "nowhere");
    assert_eq!(folder.toyc("run a.toy").env("CC", "false").succeeds(), "hello\n");
}

#[test]
fn no_input_is_written_over() {
    let folder = Folder::with(&[("a.toy", "import \"b.toy\"\nprintf(b)"), ("b.toy", "int b"), ("plain", HELLO)]);
    std::os::unix::fs::symlink("a.toy", folder.path("link")).unwrap();
    for arguments in ["a.toy -o a.toy", "-c a.toy -o ./b.toy", "a.toy -o link", "plain"] {
        folder.refuses(&mut folder.toyc(&format!("build {arguments}")), 2, "overwrite");
    }
}

#[test]
fn warnings_fail_a_command_only_when_denied() {
    let folder = Folder::with(&[("a.toy", "int main() { int idle; 0 }"), ("out", "earlier")]);
    assert!(folder.toyc("run a.toy").exits_with(0).stderr.contains("`idle`"));
    folder.refuses(&mut folder.toyc("build --deny-warnings a.toy -o out"), 1, "`idle`");
}

#[test]
fn a_dash_is_standard_input() {
    let folder = Folder::with(&[("toy", HELLO), ("ks", "1 + 2"), ("bad", "\nmissing")]);
    assert_eq!(folder.toyc("run -").stdin(folder.open("toy")).succeeds(), "hello\n");
    assert_eq!(folder.toyc("run --lang ks -").stdin(folder.open("ks")).succeeds(), "Evaluated to 3.000000\n");
    folder.refuses(folder.toyc("check -").stdin(folder.open("bad")), 1, "<stdin>:2:1");
}

#[test]
fn the_extension_picks_the_syntax_and_else_lang_does() {
    for name in ["a.ks", "a.kal", "a.k", "a.kl", "a.kls", "--lang ks a.txt"] {
        let folder = Folder::with(&[(name.rsplit(' ').next().unwrap(), "1 + 2")]);
        assert_eq!(folder.toyc(&format!("run {name}")).succeeds(), "Evaluated to 3.000000\n");
    }
    let folder = Folder::with(&[("a.txt", "1 + 2"), ("a.toy", "1 + 2")]);
    folder.toyc("run a.txt").exits_with(3);
    folder.toyc("run --lang ks a.toy").exits_with(3);
}

#[test]
fn several_files_are_one_program() {
    let folder = Folder::with(&[
        ("a.toy", "static int own = 1\nprintf(twice(own))"),
        ("b.toy", "static int own = 2\nint twice(int x) { own * x }"),
        ("a.ks", "def binary% 5 (a b) a * b"),
        ("b.ks", "2 % 3 + 1"),
    ]);
    assert_eq!(folder.toyc("run a.toy b.toy").succeeds(), "2\n");
    assert_eq!(folder.toyc("run a.ks b.ks").succeeds(), "Evaluated to 8.000000\n");
}

#[test]
fn a_built_program_agrees_with_run() {
    let text = "int main(string args[]) {\nprintf(read_int()); eprintf(\"note\\n\"); printf(args[0]); atoi(args[1]) }";
    let folder = Folder::with(&[("café 100%s.toy", text), ("input", "12")]);
    folder.toyc("build 'café 100%s.toy'").succeeds();
    for (arguments, status) in [(&["-O0 é", "0"][..], 0), (&["", "42"], 42), (&["too few"], 101)] {
        let ran = folder.toyc("run 'café 100%s.toy' --").args(arguments).stdin(folder.open("input")).exits_with(status);
        let mut built = Command::new(folder.path("café 100%s"));
        assert_eq!(built.args(arguments).stdin(folder.open("input")).exits_with(status), ran);
        assert_eq!(ran.stdout, format!("12\n{}\n", arguments[0]));
        assert_eq!(ran.stderr.starts_with("note\ncafé 100%s.toy:2:"), status == 101, "{}", ran.stderr);
    }
}

#[test]
fn the_version_names_llvm() {
    let version = toyc("--version").succeeds();
    assert!(version.starts_with(concat!("toyc ", env!("CARGO_PKG_VERSION"), " (LLVM ")), "{version}");
}

#[test]
fn timings_go_to_standard_error() {
    let Finished { stdout: output, stderr: timings, .. } =
        Folder::with(&[("a.toy", HELLO)]).toyc("run --timings a.toy").exits_with(0);
    assert_eq!(output, "hello\n");
    for phase in ["parse", "check", "lower", "optimize", "emit"] {
        assert!(timings.lines().any(|line| line.contains(phase) && line.ends_with(" ms")), "{timings}");
    }
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(toyc("completions").arg(shell).succeeds().contains("deny-warnings"), "{shell}");
    }
}

#[test]
fn each_command_s_help_has_an_example_of_it() {
    for command in ["run", "build", "check", "emit", "explore", "repl", "fmt", "test", "lsp", "explain", "completions"]
    {
        let help = toyc(command).arg("--help").succeeds();
        let examples = help.split_once("\nExample").unwrap_or_default().1;
        assert!(examples.contains(&format!("toyc {command}")), "{help}");
    }
}

fn closed_pipe() -> io::PipeWriter {
    io::pipe().unwrap().1
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let folder = Folder::with(&[("a.toy", HELLO), ("endless.toy", "while (true) printf(1)"), ("bad.toy", "missing")]);
    for arguments in [
        "emit tokens a.toy",
        "emit ast a.toy",
        "emit ir a.toy",
        "emit asm a.toy",
        "emit cfg a.toy",
        "explain E0201",
        "completions bash",
        "--help",
        "check --format json bad.toy",
        "run endless.toy",
    ] {
        let done = folder.toyc(arguments).stdout(closed_pipe()).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&done.stderr), "", "{arguments}");
    }
    folder.toyc("check bad.toy").stderr(closed_pipe()).exits_with(1);
}
