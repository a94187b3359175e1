//! The cache of compiled code, which must never change a result.

#[path = "../common/mod.rs"]
mod common;
mod edits;
mod watch;

use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::PathBuf;
use std::process::Command;

use common::{Folder, Run};

/// It has two units: its own, and that of the run-time support.
const HELLO: (&str, &str) = ("a.toy", "printf(6 * 7)");

fn cached(folder: &Folder, arguments: &str) -> Command {
    let mut command = folder.toyc(arguments);
    command.env("TOYC_CACHE", folder.path("cache"));
    command
}

fn hits_and_misses(folder: &Folder, arguments: &str) -> [usize; 2] {
    let timings = cached(folder, &format!("--timings {arguments}")).exits_with(0).stderr;
    let line = timings.lines().find(|line| line.trim_start().starts_with("cache")).unwrap();
    line.split_whitespace().filter_map(|word| word.parse().ok()).collect::<Vec<_>>().try_into().unwrap()
}

fn entries(folder: &Folder) -> Vec<PathBuf> {
    fs::read_dir(folder.path("cache/entries")).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn an_unchanged_program_is_not_parsed_and_warns_as_before() {
    let folder = Folder::with(&[("a.toy", "int main() { int unused; printf(1) }")]);
    for options in ["", "--color always", "--format short", "--format json", "--deny-warnings"] {
        let command = format!("run a.toy {options}");
        let cold = folder.toyc(&command).finish();
        assert!(cold.stderr.contains("unused"));
        assert_eq!(cached(&folder, &command).finish(), cold);
        assert_eq!(cached(&folder, &command).finish(), cold);
    }
    assert!(!cached(&folder, "run --timings a.toy").exits_with(0).stderr.contains("parse"));
}

#[test]
fn imports_are_part_of_a_program() {
    let folder =
        Folder::with(&[("a.toy", "import \"b.toy\"\nimport \"c.toy\"\nprintf(N)"), ("b.toy", "const int N = 1")]);
    symlink("b.toy", folder.path("c.toy")).unwrap();
    assert_eq!(cached(&folder, "run a.toy").succeeds(), "1\n");
    folder.write("b.toy", "const int N = 2");
    assert_eq!(cached(&folder, "run a.toy").succeeds(), "2\n");
    // The same bytes are now another file, which defines the name again.
    folder.run("rm c.toy && cp b.toy c.toy");
    cached(&folder, "run a.toy").exits_with(1);
}

#[test]
fn the_librarys_large_functions_outlast_an_edit_of_a_small_program() {
    let program = |first: &str| format!("list<string> names = {{\"{first}\", \"ash\"}}\nsort(names)\nprintf(names[1])");
    let folder = Folder::with(&[("a.toy", &program("oak"))]);
    assert_eq!(hits_and_misses(&folder, "run a.toy"), [0, 3]);
    folder.write("a.toy", program("elm"));
    assert_eq!(hits_and_misses(&folder, "run a.toy"), [2, 1]);
    assert!(cached(&folder, "run a.toy").succeeds().starts_with("elm"));
}

#[test]
fn a_damaged_or_misplaced_entry_is_a_miss() {
    let folder = Folder::with(&[HELLO, ("b.toy", "printf(0)")]);
    // At the same level the two would share the run-time support, whose entry would then not be foreign.
    cached(&folder, "run -O0 b.toy").succeeds();
    let foreign = fs::read(&entries(&folder)[0]).unwrap();
    type Damage<'a> = &'a dyn Fn(&mut Vec<u8>);
    let damages: [Damage; 4] =
        [&|bytes| bytes.clear(), &|bytes| bytes.truncate(bytes.len() / 2), &|bytes| bytes[100] ^= 1, &|bytes| {
            bytes.clone_from(&foreign)
        }];
    for damage in damages {
        cached(&folder, "run a.toy").succeeds();
        for path in entries(&folder) {
            let mut bytes = fs::read(&path).unwrap();
            bytes.resize(bytes.len().max(101), 0);
            damage(&mut bytes);
            fs::write(path, bytes).unwrap();
        }
        assert_eq!(hits_and_misses(&folder, "run a.toy"), [0, 2]);
        assert_eq!(cached(&folder, "run a.toy").succeeds(), "42\n");
    }
}

#[test]
fn another_toyc_has_its_own_entries() {
    let folder = Folder::with(&[HELLO]);
    assert_eq!(hits_and_misses(&folder, "build -c a.toy"), [0, 2]);
    assert_eq!(hits_and_misses(&folder, "build -c a.toy"), [2, 0]);
    let timings =
        folder.run("cp \"$(command -v toyc)\" other && TOYC_CACHE=cache ./other --timings build -c a.toy 2>&1");
    assert!(timings.contains("0 hits, 2 misses"), "{timings}");
}

#[test]
fn a_cache_that_cannot_be_written_changes_nothing() {
    let folder = Folder::with(&[HELLO]);
    for line in ["TOYC_CACHE=a.toy/cache toyc run a.toy", "ulimit -f 1; TOYC_CACHE=cache toyc run a.toy"] {
        assert_eq!(folder.shell(line).succeeds(), "42\n");
    }
}

#[test]
fn builds_at_the_same_time_agree() {
    let folder = Folder::with(&[HELLO]);
    let printed =
        folder.run("export TOYC_CACHE=cache; for n in 1 2 3 4 5 6; do toyc run a.toy & toyc clean & done; wait");
    assert_eq!(printed, "42\n".repeat(6));
}

#[test]
fn it_lives_where_xdg_says_and_is_private() {
    let folder = Folder::with(&[HELLO]);
    let run =
        |variables: &str| folder.run(&format!("umask 0; unset TOYC_CACHE; HOME=$PWD/home {variables} toyc run a.toy"));
    run("TOYC_CACHE=off");
    assert!(!folder.path("home").exists() && !folder.path("off").exists());
    for (variables, place) in [("XDG_CACHE_HOME=$PWD/xdg", "xdg/toyc"), ("XDG_CACHE_HOME=relative", "home/.cache/toyc")]
    {
        run(variables);
        let modes = walkdir::WalkDir::new(folder.path(place))
            .into_iter()
            .map(|it| it.unwrap().path().metadata().unwrap().mode());
        assert_eq!(modes.map(|mode| mode & 0o777).collect::<Vec<_>>(), [0o700, 0o700, 0o600, 0o600, 0o600]);
    }
}

#[test]
fn clean_removes_only_entries() {
    let folder = Folder::with(&[HELLO]);
    cached(&folder, "clean").succeeds();
    cached(&folder, "run a.toy").succeeds();
    folder.write("cache/notes", "mine");
    folder.write("cache/entries/notes.toyc", "mine");
    cached(&folder, "clean").succeeds();
    assert_eq!(entries(&folder), [folder.path("cache/entries/notes.toyc")]);
    assert_eq!(folder.text("cache/notes"), "mine");
}

#[test]
fn rust_can_ask_for_it() {
    let folder = Folder::new();
    let compiler = toyc::Compiler::new().cache(folder.path("cache"));
    for (text, line) in [("int f(int x) { 1 / x }", 1), ("\nint f(int x) { 1 / x }", 2)] {
        let program = compiler.compile(text).unwrap();
        assert_eq!(program.function::<(i32,), i32>("f").unwrap().call((0,)).unwrap_err().location.line, line);
        assert_eq!(entries(&folder).len(), 2);
    }
}
