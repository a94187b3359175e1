//! How every test starts toyc: `Folder::with(&[("a.toy", "printf(1)")]).toyc("run a.toy").succeeds()`.

#![allow(dead_code, reason = "each test crate uses only a part")]

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{Seek, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

pub const TOYC: &str = env!("CARGO_BIN_EXE_toyc");

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The toyc under test, with arguments that are split as a shell would.
pub fn toyc(arguments: &str) -> Command {
    let mut command = Command::new(TOYC);
    command.args(shlex::split(arguments).unwrap()).env_remove("CC").env("TOYC_CACHE", "off");
    command
}

/// A temporary folder to run commands in.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn with(files: &[(&str, &str)]) -> Self {
        Self::with_bytes(files)
    }

    pub fn with_bytes(files: &[(&str, impl AsRef<[u8]>)]) -> Self {
        let folder = Self::new();
        for (name, contents) in files {
            folder.write(name, contents);
        }
        folder
    }

    /// A copy of a folder of the repository.
    pub fn copy_of(path: &str) -> Self {
        let (folder, root) = (Self::new(), repository(path));
        for file in walkdir::WalkDir::new(&root).into_iter().flatten().filter(|entry| entry.path().is_file()) {
            folder.write(file.path().strip_prefix(&root).unwrap(), fs::read(file.path()).unwrap());
        }
        folder
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(&name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn open(&self, name: &str) -> File {
        File::open(self.path(name)).unwrap()
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    pub fn toyc(&self, arguments: &str) -> Command {
        let mut command = toyc(arguments);
        command.current_dir(&self.0);
        command
    }

    /// Another program, which finds the toyc under test first on its `PATH`.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let path = format!("{}:{}", Path::new(TOYC).parent().unwrap().display(), std::env::var("PATH").unwrap());
        let mut command = Command::new(program);
        command.current_dir(&self.0).env("PATH", path).env_remove("CC").env("TOYC_CACHE", "off");
        command
    }

    pub fn shell(&self, line: &str) -> Command {
        let mut shell = self.command("sh");
        shell.args(["-c", line]);
        shell
    }

    /// Runs a shell command that must succeed, and gives its standard output.
    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        self.shell(line).exits_with(0).stdout
    }

    /// Runs a shell command that must fail and say these words, and gives its standard error.
    #[track_caller]
    pub fn fails(&self, line: &str, status: i32, words: &str) -> String {
        let errors = self.shell(line).exits_with(status).stderr;
        assert!(errors.contains(words), "`{line}` does not say `{words}`:\n{errors}");
        errors
    }
}

#[derive(Debug, PartialEq)]
pub struct Finished {
    /// As in a shell, this is 128 plus the signal's number if a signal ended the command.
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

/// Ways to run a command to its end.
pub trait Run {
    /// Gives the command this as its standard input.
    fn input(&mut self, contents: impl AsRef<[u8]>) -> &mut Self;

    fn finish(&mut self) -> Finished;

    fn exits_with(&mut self, status: i32) -> Finished;

    /// The standard output of a command that must exit with 0 and leave standard error empty.
    fn succeeds(&mut self) -> String;
}

impl Run for Command {
    fn input(&mut self, contents: impl AsRef<[u8]>) -> &mut Self {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(contents.as_ref()).unwrap();
        file.rewind().unwrap();
        self.stdin(file)
    }

    #[track_caller]
    fn finish(&mut self) -> Finished {
        let Output { status, stdout, stderr } = self.output().unwrap_or_else(|error| panic!("{self:?}: {error}"));
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Finished { status: status.code().unwrap_or_else(|| 128 + status.signal().unwrap()), stdout, stderr }
    }

    #[track_caller]
    fn exits_with(&mut self, status: i32) -> Finished {
        let done = self.finish();
        assert_eq!(done.status, status, "{self:?}\n{}{}", done.stdout, done.stderr);
        done
    }

    #[track_caller]
    fn succeeds(&mut self) -> String {
        let done = self.exits_with(0);
        assert_eq!(done.stderr, "", "{self:?}");
        done.stdout
    }
}
