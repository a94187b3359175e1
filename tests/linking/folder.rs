//! A temporary folder to run commands in, with the toyc under test first on the `PATH`.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

pub struct Folder(tempfile::TempDir);

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A function `name` that gives its argument plus 600, by way of enough code to be split into units.
pub fn long_program(name: &str) -> String {
    let padding = "x = x * 1 + 0 - 0; ".repeat(8);
    let step = |n| format!("static int step{n}(int x) {{ {padding} step{}(x + unit) }}\n", n + 1);
    let steps: String = (0..600).map(step).collect();
    format!("static int unit = 1\nint {name}(int x) {{ step0(x) }}\n{steps}static int step600(int x) {{ x }}\n")
}

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn copy_of(path: &str) -> Self {
        let (folder, root) = (Self::with(&[]), repository(path));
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

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    fn shell(&self, line: &str) -> Output {
        let toyc = Path::new(env!("CARGO_BIN_EXE_toyc")).parent().unwrap();
        let path = format!("{}:{}", toyc.display(), env::var("PATH").unwrap());
        let mut shell = Command::new("sh");
        shell.args(["-c", line]).current_dir(self.0.path()).env("PATH", path).env_remove("CC").output().unwrap()
    }

    /// Runs a shell command that must succeed, and gives its standard output.
    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        let done = self.shell(line);
        let [out, errors] = [&done.stdout, &done.stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        assert!(done.status.success(), "`{line}` failed ({})\n{out}{errors}", done.status);
        out
    }

    /// Runs one that must fail and say so, and gives its standard error.
    #[track_caller]
    pub fn fails(&self, line: &str, status: i32, words: &str) -> String {
        let done = self.shell(line);
        let errors = String::from_utf8_lossy(&done.stderr).into_owned();
        assert!(done.status.code() == Some(status) && errors.contains(words), "`{line}`: {}\n{errors}", done.status);
        errors
    }
}
