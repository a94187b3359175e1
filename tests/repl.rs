//! `toyc repl`, through a pipe and in a terminal.

mod common;

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use common::{Finished, Folder, Run, TOYC, toyc};

fn repl(language: &str) -> Command {
    toyc(&format!("repl --format short --lang {language}"))
}

fn piped(language: &str, input: &str) -> Finished {
    repl(language).input(input).finish()
}

/// Expects some output, a line of standard error for each of `errors` that holds it, and a status.
#[track_caller]
fn check(language: &str, input: &str, output: &str, errors: &[&str], status: i32) {
    let actual = piped(language, input);
    let lines: Vec<_> = actual.stderr.lines().collect();
    let errors_match = lines.len() == errors.len() && lines.iter().zip(errors).all(|(line, part)| line.contains(part));
    assert!(errors_match && (&*actual.stdout, actual.status) == (output, status), "{actual:#?}");
}

#[track_caller]
fn prints(input: &str, output: &str) {
    check("toy", input, output, &[], 0);
}

#[test]
fn what_an_entry_gives_away_outlasts_its_code() {
    let define = "string s, a[9]; string getenv(string name); int putenv(const char pair[]), atexit(void f())\n\
                  void last() { puts(s) }\nlast(); (void)len(a)\n";
    let give = "(void)(s = \"kept\")\n{ string b[] = {\"1\", \"2\", \"3\", \"4\", \"5\", \"6\", \"7\", \"8\", \"9\"}; a[0] = b[8] }\n\
                (void)putenv(\"KEPT=too\")\n(void)atexit(last)\n";
    prints(&format!("{define}{give}s + a[0] + getenv(\"KEPT\")\n"), "\nkept9too\nkept\n");
}

#[test]
fn output_that_a_file_loses_is_reported_by_its_entry() {
    let entries = "FILE *f = fopen(\"/dev/full\", \"w\")\n(void)fputs(\"lost\", f)\n1\nfclose(f)\n";
    check("toy", entries, "1\n-1\n", &["<entry 2>:1:1: runtime error: cannot write to \"/dev/full\""], 101);
    prints("FILE *f = fopen(\"/dev/full\", \"w\")\nfputs(\"asked\", f) < 0 || fflush(f) < 0\n", "true\n");
}

#[test]
fn each_expression_is_printed() {
    prints("1+10;20*2;\n1.5\n1 < 2\n'a'\n\"text\"\nprintf(\"%d\\n\", 3)\nsrand(1)", "11\n40\n1.5\ntrue\na\ntext\n3\n");
    prints("\u{feff}1\r\n\r\n// nothing\r\n2\r\n", "1\n2\n");
    prints("", "");
}

#[test]
fn an_entry_may_have_thousands_of_lines() {
    prints(&format!("0\n{}2\n", "+ 1\n".repeat(3000)), "3000\n2\n");
    prints(&format!("{}0\n2\n", "1 +\n".repeat(3000)), "3000\n2\n");
    prints(&format!("int n\nif (n) n = 1\n{}else n = 7\nn\n", "else if (n)\n n++\n".repeat(500)), "7\n");
}

#[test]
fn floating_values_read_back_exactly() {
    let shown = "1e-9\n0.30000000000000004\n100.0\n1.7976931348623157e308\n5e-324\n5.684341886080802e-14\n-0.0\n";
    prints("1e-9; 0.1 + 0.2; 1e2; DBL_MAX; DBL_TRUE_MIN; 0x1p-44; -0.0", shown);
    prints(&shown.replace('\n', ";"), shown);
    prints("0.1f; (double)0.1f; -INFINITY; NAN", "0.1\n0.10000000149011612\n-inf\nnan\n");
    prints("double a[] = {0.5, 1e100}\na\nprintf(a[0])", "{0.5, 1e100}\n0.500000\n");
}

#[test]
fn the_manuals_session_is_true() {
    let session = include_str!("../docs/repl.md").split("```").nth(1).unwrap().lines().skip(1);
    let (typed, shown): (Vec<_>, Vec<_>) = session.partition(|line| line.get(3..5) == Some("> "));
    prints(&typed.iter().map(|line| &line[5..]).collect::<Vec<_>>().join("\n"), &(shown.join("\n") + "\n"));
}

#[test]
fn structs_and_arrays_are_printed() {
    let input = "struct P { int x; char tag[4]; string s; bool b[2] }\nP p = {1, \"ab\", \"c\"}\np";
    prints(input, "{x = 1, tag = \"ab\", s = \"c\", b = {false, false}}\n");
    prints("int n = 2, i\nint m[n][3]\nm[1][2] = 5\nm\nm[i++]\ni", "5\n{{0, 0, 0}, {0, 0, 5}}\n{0, 0, 0}\n1\n");
    prints("struct V { float x, y }\nV(1, 2)\nint none[0]\nnone", "{x = 1.0, y = 2.0}\n{}\n");
    prints("int big[1000000]\nbig", &format!("{{{}...}}\n", "0, ".repeat(100)));
}

#[test]
fn definitions_last_and_can_be_replaced() {
    prints(
        "int x = 5\nint f() { static int n; x + ++n }\nf()\nx = 7;\nf()\nstring x = \"new\"\nx\nf()",
        "6\n7\n9\nnew\n10\n",
    );
    let input = "int f() { 1 }\nint g() { f() }\ng()\nint f() { 2 }\nf(); g()";
    check("toy", input, "1\n2\n1\n", &["`g` will go on calling the old one"], 0);
    prints("int main() { 3 }\nmain()\nint sin(int x) { 42 }\nsin(1)", "3\n42\n");
}

#[test]
fn a_prototype_lets_functions_call_each_other() {
    let input =
        "bool odd(int n);\nbool even(int n) { n == 0 || odd(n - 1) }\neven(4)\nbool odd(int n) { nope }\n:ir odd
                 bool odd(int n) { n != 0 && even(n - 1) }\neven(4)";
    check("toy", input, "true\n", &["`odd` is not defined", "`nope`", "is a C function"], 1);
}

#[test]
fn an_error_ends_only_its_entry() {
    check("toy", "int x = 1\nint y = 2; int x = nope\ny\n1 2\nx", "1\n", &["`nope`", "`y`", "error"], 1);
    let input = "int zero, x = 1\nx++; 1 / zero; x++\nint x = 1 / zero\nlong f(long n) { f(n + 1) ^ f(n) } // W0032\nf(0)\nexit(3)\nx";
    let errors = ["<entry 2>:1:8: runtime error: division by zero", "division by zero", "stack overflow", "exit(3)"];
    check("toy", input, "1\n2\n", &errors, 101);
    check("toy", "int n = 3\nint a[n]; a[1] = 4; a[n]\na", "4\n{0, 4, 0}\n", &["index 3 is out of bounds"], 101);
    check("toy", "void f() {\n  x = = 1\n  puts(\"inside\")\n}\n1", "1\n", &["error"], 1);
    check("toy", "1\nint f() {\n", "1\n", &["error"], 1);
}

#[test]
fn the_first_failure_is_the_exit_status() {
    check("toy", "exit(0)\n1", "1\n", &["exit(0)"], 0);
    check("toy", "exit(3)\nassert(false)", "", &["exit(3)", "assertion"], 3);
    check("toy", "assert(false)\nmissing", "", &["assertion", "`missing`"], 101);
    Folder::new().fails("toyc repl < .", 2, "cannot read `<stdin>`");
}

#[test]
fn piped_lines_mean_what_they_do_in_a_file() {
    prints("if (1 > 2) { puts(\"a\") }\n// no\n\nelse\n{\n  puts(\"b\")\n}\n1", "b\n1\n");
    prints("int f(int x)\n{\n  x +\n  1\n}\nstruct P\n{\n  int x\n}\nf(\n1)\n  + 2\n-1", "4\n-1\n");
    prints("/* a\n{ b */ int a[] =\n{1,\n2}\ndo a[0]++\nwhile (a[0] < 3)\na[0] > 1\n  ? 5\n  : 6", "5\n");
}

#[test]
fn an_entry_can_read_the_lines_after_it() {
    prints("read_int() + read_int()\n40 2\nchar line[9]\nread_line(line)\nhello\nline", "42\n5\nhello\n");
}

#[test]
fn kaleidoscope_keeps_functions_and_operators() {
    let input = "extern sqrt(x)\ndef binary: 1 (a b) b\ndef f(x)\n  printd(x)\n  : sqrt(x)\nf(4); 1 + 1\nextern odd(n)
                 def even(n) if n < 1 then 1\nelse odd(n - 1)\ndef odd(n) if n < 1 then 0 else even(n - 1)\neven(10000001)
                 def sqrt(x) 42\nsqrt(4)";
    let output =
        "4.000000\nEvaluated to 2.000000\nEvaluated to 2.000000\nEvaluated to 0.000000\nEvaluated to 42.000000\n";
    check("ks", input, output, &[], 0);
}

#[test]
fn a_failed_entry_declares_no_operator() {
    let input = "def binary+ 50 (a b) nope;\ndef binary> 5 (a b) nope;\n2 * 3 + 4;\n2 > 1;";
    let actual = piped("ks", input);
    assert_eq!((&*actual.stdout, actual.status), ("Evaluated to 10.000000\nEvaluated to 1.000000\n", 1));
}

#[test]
fn commands_show_the_stages_and_change_nothing() {
    let input = "int n; double m[2][3]\n:type n++ + 1L\n:t m\n:type strcpy\n:type int k\nn\n:nope\n:quit\n1";
    check(
        "toy",
        input,
        "long\ndouble[2][3]\nvoid strcpy(char[], const char[])\n0\n",
        &["only an expression", ":nope"],
        1,
    );
    let shown = |language, command: &str| {
        let definition = if language == "toy" { "static double sq(double x) { x * x }" } else { "def sq(x) x * x" };
        let actual = piped(language, &format!("{definition}\n{command}"));
        assert_eq!((&*actual.stderr, actual.status), ("", 0));
        actual.stdout
    };
    for language in ["toy", "ks"] {
        assert!(shown(language, ":ir").contains("fmul double %x, %x"));
        assert!(shown(language, ":asm").contains("mul"));
        assert!(shown(language, ":ir sq(2)").contains("@toy.sq(double 2"));
        assert!(shown(language, ":mir").contains("double %x * %x"));
        assert!(shown(language, ":mir sq(2)").contains("call sq("));
        assert!(!shown(language, ":ir -O2 sq(2)").contains("@toy.sq"));
        assert!(shown(language, ":ast a + 1").contains("a"));
        assert_eq!(shown(language, ":type sq(1)"), "double\n");
        for stage in [":ast", ":mir", ":ir", ":ir -O2", ":asm"] {
            assert_eq!(shown(language, stage), shown(language, &format!("{stage} sq")));
        }
    }
    let stores = |level| shown("toy", &format!(":mir {level} int f(int n) {{ n ^= 1; n }}")).contains("store");
    assert!(stores("") && !stores("-O2"));
    assert!(shown("toy", ":type len").contains("len("));
    assert!(shown("toy", ":help").contains(":load FILE"));
}

#[test]
fn help_and_quit_point_to_their_commands() {
    check("toy", "help\nquit()\nint help = 3\nhelp", "3\n", &["the command is `:help`", "the command is `:quit`"], 1);
    check("ks", "quit;", "", &["the command is `:quit`"], 1);
}

#[test]
fn load_keeps_a_files_definitions() {
    let folder = Folder::new();
    let (toy, kaleidoscope) = (folder.path("a b.toy"), folder.path("c.ks"));
    std::fs::write(&toy, "int n = later()\nn++\nint later() { 4 }\nint main() { puts(\"main\") }").unwrap();
    std::fs::write(&kaleidoscope, "def half(x) x / 2").unwrap();
    let input = format!(":load {}\n:load {}\nhalf(n)\n:load missing.toy", toy.display(), kaleidoscope.display());
    check("toy", &input, "2.5\n", &["cannot read `missing.toy`"], 1);
}

#[test]
fn an_interrupt_ends_an_endless_entry() {
    let toy = ("toy", "int n = 7; void spin() { while (true) {} }\n1", "spin()", "n", "7\n");
    let kaleidoscope = ("ks", "def spin(x) spin(x) # W0032\n1", "spin(0)", "7", "Evaluated to 7.000000\n");
    let sum = ("toy", "long s = 0\n1", "for (long i = 0; i < 100000000000000; i++) s += i % 7", "s > -1", "true\n");
    // The library is never stopped half-way, where some elements are in a list of its own.
    let numbers = "list<int> a; for (int i = 1; i <= 100000; i++) push(a, i)\nsort(a); reverse(a); 1";
    let sorting = ("toy", numbers, "while (true) { sort(a); reverse(a) }", "index_of(a, 0)", "-1\n");
    for (language, setup, endless, question, answer) in [toy, kaleidoscope, sum, sorting] {
        let mut child =
            repl(language).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut input, mut output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
        // The answer comes while the pipe is still open.
        writeln!(input, "{setup}").unwrap();
        output.read_line(&mut String::new()).unwrap();
        let started = if language == "toy" {
            "int fflush(long); puts(\"go\"); (void)fflush(0)"
        } else {
            FLUSHING_IN_KALEIDOSCOPE
        };
        writeln!(input, "{started}; {endless}\n{question}").unwrap();
        drop(input);
        output.read_line(&mut String::new()).unwrap();
        assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
        assert!(std::io::read_to_string(output).unwrap().ends_with(answer));
        assert_eq!(String::from_utf8_lossy(&child.wait_with_output().unwrap().stderr), "interrupted\n");
    }
}

/// Prints more than C's buffer holds.
const FLUSHING_IN_KALEIDOSCOPE: &str = "for i = 0, i < 600 in printd(i)";

/// A REPL in a tmux server of its own.
struct Terminal(Folder);

impl Terminal {
    fn tmux(&self, arguments: &[&str]) -> String {
        let mut command = Command::new("tmux");
        command.arg("-S").arg(self.0.path("socket")).args(arguments).env("HOME", self.0.path(""));
        String::from_utf8(command.env("TERM", "xterm").output().unwrap().stdout).unwrap()
    }

    /// Presses keys, and waits until the screen ends with some text.
    #[track_caller]
    fn press(&self, keys: &[&str], ending: &str) {
        self.tmux(&[&["send-keys"], keys].concat());
        let deadline = Instant::now() + Duration::from_secs(60);
        while let Some(screen) = Some(self.tmux(&["capture-pane", "-p"])).filter(|it| !it.trim_end().ends_with(ending))
        {
            assert!(Instant::now() < deadline, "expected {ending:?} at the end of:\n{screen}");
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}

#[test]
#[ignore = "needs tmux"]
fn a_terminal_has_editing_history_and_completion() {
    let terminal = Terminal(Folder::new());
    terminal.tmux(&["new-session", "-d", "sh", "-c", "trap : INT; \"$0\" repl; echo \"status $?\"; \"$0\" repl", TOYC]);
    terminal.press(&[], "toy>");
    terminal.press(&["int triple(int n) {", "Enter"], "...>");
    terminal.press(&["3 * n }", "Enter"], "toy>");
    terminal.press(&["trip", "Tab"], "toy> triple");
    terminal.press(&["(4)", "Left", "1", "Enter"], "triple(41)\n123\ntoy>");
    terminal.press(&["Up"], "123\ntoy> triple(41)");
    terminal.press(&["C-c"], "toy>");
    terminal.press(&["heap_pu", "Tab"], "toy> heap_push");
    terminal.press(&["C-c"], "toy>");
    terminal.press(&["puts(\"go\"); for (;;) {}", "Enter"], "\ngo");
    terminal.press(&["C-c"], "interrupted\ntoy>");
    terminal.press(&["puts(\"?\"); triple(read_int())", "Enter"], "\n?");
    terminal.press(&["5", "Enter"], "15\ntoy>");
    terminal.press(&["printf(\"no newline\")", "Enter"], "\nno newline\ntoy>");
    terminal.press(&["C-d"], "Ctrl-D leaves.\ntoy>");
    assert!(terminal.tmux(&["capture-pane", "-p"]).contains("status 0"));
    terminal.press(&["Up"], "toy> printf(\"no newline\")");
}

#[test]
#[ignore = "needs tmux"]
fn a_terminal_loses_no_line_and_keeps_no_stale_input() {
    let terminal = Terminal(Folder::new());
    terminal.tmux(&["new-session", "-d", TOYC, "repl"]);
    terminal.press(&[], "toy>");
    terminal.press(&["int c = 4\rc++\rc + 37\r"], "\n42\ntoy>");
    for read in ["c = getchar()", "c = read_int()", "char line[9]; c = read_line(line)", "int pause(); c = pause()"] {
        terminal.press(&[&format!("puts(\"go\"); {read}"), "Enter"], "\ngo");
        terminal.press(&["C-c"], "interrupted\ntoy>");
        terminal.press(&["c", "Enter"], "\n5\ntoy>");
    }
    terminal.press(&["puts(\"?\"); read_int()", "Enter"], "\n?");
    terminal.press(&["abc", "Enter"], "input\ntoy>");
    terminal.press(&["puts(\"?\"); read_int() + 100", "Enter"], "\n?");
    terminal.press(&["5", "Enter"], "\n105\ntoy>");
}

#[test]
fn a_definition_keeps_what_its_prototype_promised_to_callers() {
    let start = "void f(const int a[]);\nconst int x[2] = {1, 2}\nvoid g() { f(x) }\n";
    let finish = "void f(const int a[]) { printf(a[0]) }\ng()\n";
    for wrong in ["void f(int a[]) { a[0] = 5 }", "void f(long n) {}"] {
        check("toy", &format!("{start}{wrong}\n{finish}"), "1\n", &["differs from the prototype"], 1);
    }
    // A definition with an error leaves the prototype as it was.
    let input = format!("{start}void f(Unknown a) {{}}\nvoid f(int a[]) {{}}\n{finish}");
    check("toy", &input, "1\n", &["no type `Unknown`", "differs from the prototype"], 1);
}

#[test]
fn a_caller_that_is_replaced_too_gets_no_warning() {
    prints("int a() { 1 }\nint b() { a() }\nint a() { 2 }; int b() { a() }\nb()\n", "2\n");
    prints("int a() { 1 }\nint b() { a() }\nint b() { 3 }\nint a() { 2 }\n", "");
}
