//! `--watch`.

use std::io::{BufRead, BufReader, Lines, PipeReader};
use std::process::{Child, Command};

use rustix::process::{Pid, Signal, kill_process};

use crate::common::{Folder, Run};

struct Watching {
    child: Child,
    lines: Lines<BufReader<PipeReader>>,
}

impl Watching {
    fn start(mut command: Command) -> Self {
        let (reader, writer) = std::io::pipe().unwrap();
        let child = command.stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        Self { child, lines: BufReader::new(reader).lines() }
    }

    #[track_caller]
    fn says(&mut self, words: &str) {
        assert!(self.lines.any(|line| line.unwrap().contains(words)), "it ended before it said `{words}`");
    }
}

impl Drop for Watching {
    /// The pipe ends only when no process that was started is left.
    fn drop(&mut self) {
        kill_process(Pid::from_child(&self.child), Signal::TERM).unwrap();
        self.child.wait().unwrap();
        self.lines.by_ref().for_each(drop);
    }
}

#[test]
fn run_stops_the_program_and_follows_imports() {
    let main =
        "import \"parts/n.toy\"\nint pause()\nint main(string args[]) { eprintf(\"%d %s\\n\", N, args[0]); pause() }";
    let folder = Folder::with(&[("main.toy", main)]);
    let mut watching = Watching::start(folder.toyc("run --watch main.toy -- --watch"));
    watching.says("cannot import");
    folder.write("parts/n.toy", "const int N = 1");
    watching.says("1 --watch");
    folder.write("parts/saved", "const int N = 2");
    std::fs::rename(folder.path("parts/saved"), folder.path("parts/n.toy")).unwrap();
    watching.says("2 --watch");
}

#[test]
fn check_reports_again() {
    let folder = Folder::with(&[("main.toy", "printf(first)")]);
    let mut watching = Watching::start(folder.toyc("check main.toy --watch"));
    watching.says("`first`");
    folder.write("main.toy", "printf(second)");
    watching.says("`second`");
}

#[test]
fn test_sees_expectations_and_new_tests() {
    let folder = Folder::with(&[("cases/a.toy", "printf(1)"), ("cases/a.out", "2\n")]);
    let mut watching = Watching::start(folder.toyc("test --watch cases"));
    watching.says("0 passed, 1 failed");
    folder.write("cases/a.out", "1\n");
    watching.says("1 passed, 0 failed");
    folder.write("cases/b.toy", "assert(false) //~ runtime error");
    watching.says("2 passed, 0 failed");
}

#[test]
fn what_cannot_be_repeated_is_refused() {
    let folder = Folder::with(&[("a.toy", "")]);
    for command in
        ["run --watch -", "run --watch missing.toy", "check --watch --fix a.toy", "test --watch --bless a.toy"]
    {
        folder.toyc(command).exits_with(2);
    }
}
