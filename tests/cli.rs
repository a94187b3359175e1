//! The command line as a script sees it: exit statuses, streams, and the files left behind.

mod common;

use std::os::unix::fs::{MetadataExt, PermissionsExt};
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
    for phase in ["parse", "check", "mir", "passes", "translate", "optimize", "emit"] {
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

const UNWRITABLE: [&str; 3] = ["> /dev/full", ">&-", "1< /dev/null"];

#[test]
fn a_program_whose_output_is_lost_fails_however_it_ends() {
    for (name, text) in [
        ("a.toy", HELLO),
        ("a.toy", "putchar(65); 0"),
        ("a.toy", "void main() { puts(\"a\") }"),
        ("a.toy", "int main() { for (int i = 0; i < 4096; i++) putchar(65); return 0 }"),
        ("a.toy", "void stop() { exit(0) }\nprintf(1); stop()"),
        (
            "a.toy",
            "extern long stdout\nint fputc(int c, long to), fflush(long to)\nfputc(65, stdout); fflush(stdout); 0",
        ),
        ("a.ks", "1 + 2"),
        ("a.ks", "def main() putchard(65)"),
        ("a.ks", "extern exit(status)\ndef stop() exit(0)\nprintd(1) + stop()"),
    ] {
        let folder = Folder::with(&[(name, text)]);
        folder.run(&format!("toyc build -g {name}"));
        for (command, redirection) in
            [&*format!("toyc run -O0 {name}"), "./a"].iter().flat_map(|it| UNWRITABLE.map(|to| (it, to)))
        {
            folder.fails(&format!("{command} {redirection}"), 101, "runtime error: cannot write to standard output");
        }
    }
}

#[test]
fn a_program_is_quiet_if_it_prints_nothing_or_its_reader_has_left() {
    let folder = Folder::with(&[("silent.toy", "eprintf(\"\"); 0"), ("a.toy", HELLO)]);
    folder.shell("toyc run silent.toy >&- && toyc build a.toy > /dev/full").succeeds();
    folder.shell("trap '' PIPE; ./a").stdout(closed_pipe()).succeeds();
    assert_eq!(folder.shell("exec ./a").stdout(closed_pipe()).exits_with(141).stderr, "");
}

#[test]
fn a_command_whose_output_is_lost_fails() {
    let folder = Folder::with(&[("a.toy", HELLO), ("a.out", "hello\n"), ("idle.toy", "int main() { int idle; 0 }")]);
    folder.write("request", "Content-Length: 2\r\n\r\n{}");
    for command in [
        "--help",
        "--version",
        "completions bash",
        "explain E0201",
        "emit tokens a.toy",
        "emit ir a.toy",
        "explore a.toy -o -",
        "build -c a.toy -o /dev/stdout",
        "fmt - < a.toy",
        "test a.toy",
        "check --format json idle.toy",
        "lsp < request",
    ] {
        for redirection in UNWRITABLE {
            folder.fails(&format!("toyc {command} {redirection}"), 1, "cannot ");
        }
    }
    folder.fails("echo :help | toyc repl > /dev/full", 1, "cannot write to standard output");
    for language in ["toy", "ks"] {
        folder.fails(&format!("echo 1 | toyc repl --lang {language} > /dev/full"), 101, "cannot write");
    }
}

#[test]
fn no_source_file_is_written_over() {
    let sources = ["b.toy", "b.ks", "b.kal", "b.c", "b.cpp", "b.S", "b.h", "b.rs"];
    let folder = Folder::with(&sources.map(|name| (name, "int n;")));
    folder.write("a.toy", HELLO);
    folder.run("ln -s b.c link");
    for command in ["build -o", "build -c --header", "build -c --depfile", "explore -o"] {
        for name in sources.into_iter().chain(["link"]) {
            folder.refuses(&mut folder.toyc(&format!("{command} {name} a.toy")), 2, "overwrite the source file");
        }
    }
    folder.run("for twice in 1 2; do toyc build -c a.toy --header a.h -o object.c || exit; done");
}

#[test]
fn an_open_descriptor_is_written_to_and_not_replaced() {
    let folder = Folder::with(&[("a.toy", HELLO), ("log", "first\n")]);
    let build = "toyc build -c a.toy --depfile";
    folder.run(&format!("{build} /dev/stdout >> log && {build} /dev/stderr 2>> log && {build} /dev/fd/3 3>> log"));
    assert_eq!(folder.text("log"), format!("first\n{}", "a.o: a.toy\n".repeat(3)));
    assert_eq!(folder.run(&format!("(echo 1; {build} /dev/stdout; echo 2) > log; cat log")), "1\na.o: a.toy\n2\n");
}

#[test]
fn an_edited_file_keeps_its_owner_mode_and_links() {
    for (command, before, after) in
        [("fmt", "int    n=1\n", "int n = 1\n"), ("check --fix", "#include <stdio.h>\nputs(\"\")\n", "puts(\"\")\n")]
    {
        let folder = Folder::with(&[("a.toy", before)]);
        // Only root can give a file away. For anyone, the same inode means the same owner.
        folder.run("chown 1234:1234 a.toy; ln a.toy hard.toy && ln -s a.toy soft.toy");
        fs::set_permissions(folder.path("a.toy"), fs::Permissions::from_mode(0o640)).unwrap();
        let identity =
            || fs::metadata(folder.path("a.toy")).map(|it| (it.ino(), it.uid(), it.gid(), it.mode())).unwrap();
        let original = identity();
        folder.run(&format!("toyc {command} soft.toy && test -L soft.toy"));
        assert_eq!((identity(), &*folder.text("hard.toy"), folder.contents().len()), (original, after, 3));
    }
}

#[test]
fn a_file_is_left_as_it_was_if_there_is_no_room_to_edit_it() {
    let folder = Folder::with(&[("a.toy", &"n=1\n".repeat(1000))]);
    folder.refuses(&mut folder.shell("trap '' XFSZ; ulimit -f 2; toyc fmt a.toy"), 1, "cannot write `a.toy`");
}

#[test]
fn json_stays_out_of_what_a_command_prints() {
    let folder = Folder::with(&[("a.toy", "int main() { int idle; printf(1); 0 }")]);
    for command in ["run a.toy", "emit ir a.toy", "explore a.toy -o -", "build -c a.toy --header - "] {
        let done = folder.toyc(command).args(["--format", "json"]).exits_with(0);
        assert_eq!(done.stdout, folder.toyc(command).finish().stdout);
        assert_eq!(serde_json::from_str::<serde_json::Value>(&done.stderr).unwrap()["level"], "warning");
    }
    let done = toyc("repl --format json").input("1\nmissing\n:nope").exits_with(1);
    assert_eq!((&*done.stdout, done.stderr.lines().filter(|line| line.starts_with('{')).count()), ("1\n", 2));
}

#[test]
fn errors_with_no_position_are_json_too() {
    let folder = Folder::with(&[("a.toy", HELLO)]);
    for (arguments, status, words) in [("a.toy -lnowhere", 1, "nowhere"), ("absent.toy", 2, "cannot read")] {
        let done = folder.toyc(&format!("build --format json {arguments}")).exits_with(status);
        let error: serde_json::Value = serde_json::from_str(&done.stdout).unwrap();
        assert!(error["level"] == "error" && error["message"].as_str().unwrap().contains(words), "{error}");
        assert_eq!(done.stderr, "");
    }
}

#[test]
fn a_signal_while_linking_leaves_nothing_behind() {
    // The linker signals toyc, and then waits for it to end.
    let linker = "kill -$1 $PPID; while kill -0 $PPID 2> /dev/null; do sleep 0.05; done";
    let folder = Folder::with(&[("a.toy", HELLO), ("linker", linker)]);
    for (signal, status) in [("INT", 130), ("TERM", 143)] {
        let mut build = folder.command("env");
        build.args(["--default-signal", "toyc", "build", "a.toy", "--header", "a.h"]);
        build.env("CC", format!("sh linker {signal}")).env("TMPDIR", folder.path("")).exits_with(status);
        assert_eq!(folder.run("ls -A"), "a.toy\nlinker\n");
    }
    folder.write("linker", "kill -HUP $PPID; cc \"$@\"");
    assert_eq!(folder.run("trap '' HUP; CC='sh linker' toyc build a.toy && ./a"), "hello\n");
}

#[test]
fn a_number_is_read_as_far_as_it_goes_and_must_be_in_range() {
    let rest = "double x = read_double(); char rest[2000]; read_line(rest); printf(\"%g|%.9s\", x, rest)";
    let folder =
        Folder::with(&[("rest.toy", rest), ("atof.toy", "void main(string a[]) { printf(\"%g\", atof(a[0])) }")]);
    folder.run("toyc build rest.toy && toyc build atof.toy");
    let read = |text: &str| folder.shell("./rest").input(text).finish();
    let long_word = format!("2{}", "m".repeat(1500));
    for (text, expected) in
        [("3.5cm", "3.5|cm"), ("1e+", "1|e+"), ("1.2.3", "1.2|.3"), ("-inf.", "-inf|."), (&long_word, "2|mmmmmmmmm")]
    {
        assert_eq!(read(text).stdout, expected);
    }
    for text in ["cm", "info", "-", "", "1e-999", &format!("1.{}e5", "0".repeat(1197))] {
        assert_eq!(read(text).status, 101, "{text}");
    }
    for text in ["1e-999", "-0.001e-400", "0xap-9999", "1e999", "0xfp9999"] {
        folder.fails(&format!("./atof {text}"), 101, "out of range");
    }
    assert_eq!(
        folder.run("for x in 0e-999 0x0p5 5e-324 inf x1; do ./atof $x; echo; done"),
        "0\n0\n4.94066e-324\ninf\n0\n"
    );
}
