//! Programs as tests. Comments in the source, and files beside it, say what each must do.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::marks::{self, Mark, Message, marks};
use super::process::{self, Finished};
use super::{Blessing, Mismatch, Runner, Subject, Test};
use crate::load::describe;
use crate::temporary;

const RUNTIME_ERROR_STATUS: i32 = 101;

pub struct Program {
    path: PathBuf,
    /// The lines that must have errors, if `toyc check` is to be run.
    errors: Option<Vec<Mark>>,
    /// The lines that must have warnings, if warnings matter.
    warnings: Option<Vec<Mark>>,
    runs: bool,
    flags: Vec<String>,
    args: Vec<String>,
    /// `None` until the program is first blessed.
    stdout: Option<Vec<u8>>,
    /// Text that standard error must contain.
    stderr: String,
    status: i32,
    /// The run-time error that must stop the program.
    stops_on: Option<Mark>,
}

/// A program must do the same in each of these.
#[derive(Clone, Copy)]
enum RunMode {
    Run(&'static str),
    Built,
}

const RUN_MODES: [RunMode; 3] = [RunMode::Run("-O0"), RunMode::Run("-O2"), RunMode::Built];

impl RunMode {
    fn name(self) -> String {
        match self {
            Self::Run(level) => format!("run {level}"),
            Self::Built => "built".into(),
        }
    }
}

impl From<Program> for Test {
    fn from(program: Program) -> Self {
        Self { name: program.path.display().to_string(), subject: Subject::Program(program) }
    }
}

impl Program {
    pub fn read(path: &Path) -> Result<Self, String> {
        let text = super::decode(&super::read(path)?);
        let (errors, warnings) = (marks(&text, "error"), marks(&text, "warning"));
        let stops_on = marks(&text, "runtime error").into_iter().next();
        let exit = setting(&text, "exit").map(|status| status.trim().parse());
        let exit = exit.transpose().map_err(|_| "`exit:` needs a number")?;
        let stdout = beside(path, "out").map(|out| super::read(&out)).transpose()?;
        Ok(Self {
            path: path.into(),
            errors: (!errors.is_empty() || !warnings.is_empty()).then_some(errors),
            warnings: (!warnings.is_empty()).then_some(warnings),
            runs: stdout.is_some() || exit.is_some() || stops_on.is_some(),
            flags: words(&text, "flags")?,
            args: words(&text, "args")?,
            stdout: Some(stdout.unwrap_or_default()),
            stderr: setting(&text, "stderr").unwrap_or_default().into(),
            status: if stops_on.is_some() { RUNTIME_ERROR_STATUS } else { exit.unwrap_or(0) },
            stops_on,
        })
    }

    /// A file that expects nothing is only there to be imported.
    pub fn is_test(&self) -> bool {
        self.runs || self.errors.is_some()
    }

    /// Makes a test of a program that expects nothing. It fails until it is blessed.
    pub fn awaiting_output(self) -> Self {
        Self { runs: true, stdout: None, ..self }
    }

    /// Forbids errors and warnings, if the program marks none.
    pub fn always_check(self) -> Self {
        match self.errors {
            Some(_) => self,
            None => Self { errors: Some(Vec::new()), warnings: Some(Vec::new()), ..self },
        }
    }

    pub(super) fn run(&self, runner: &Runner) -> Result<(), Mismatch> {
        if let Some(errors) = &self.errors {
            self.check(runner, errors).map_err(|problem| format!("check: {problem}"))?;
        }
        if !self.runs {
            return Ok(());
        }
        let [first, others @ ..] = RUN_MODES;
        let stdout = self.output(runner, first)?;
        for mode in others {
            let other = self.output(runner, mode)?;
            if other != stdout {
                let wrong = if self.is_expected(&stdout) { (mode, &other) } else { (first, &stdout) };
                return Err(
                    format!("{}\nand the output depends on the way", self.wrong_output(wrong.0, wrong.1)).into()
                );
            }
        }
        self.expect_output(first, stdout)
    }

    fn check(&self, runner: &Runner, errors: &[Mark]) -> Result<(), String> {
        let mut check = Command::new(&runner.toyc);
        let done = finish(check.args(["check", "--format", "short"]).arg(&self.path).stdin(Stdio::null()), runner)?;
        for (kind, marks) in [("error", Some(errors)), ("warning", self.warnings.as_deref())] {
            if let Some(marks) = marks {
                marks::compare(kind, marks, &self.messages(kind, &done)).map_err(|problem| done.problem(&problem))?;
            }
        }
        done.expect_status(if errors.is_empty() { 0 } else { 1 })
    }

    /// What the program prints, once everything else about the run is as expected.
    fn output(&self, runner: &Runner, mode: RunMode) -> Result<Vec<u8>, String> {
        let in_mode = |problem| format!("{}: {problem}", mode.name());
        let done = self.execute(runner, mode).map_err(in_mode)?;
        self.expect_ending(&done).map_err(in_mode)?;
        Ok(done.stdout)
    }

    fn execute(&self, runner: &Runner, mode: RunMode) -> Result<Finished, String> {
        let mut toyc = Command::new(&runner.toyc);
        if !runner.uses_cache {
            toyc.env(crate::cache::VARIABLE, "off");
        }
        if let RunMode::Run(level) = mode {
            return self.start(toyc.args(["run", level]).args(&self.flags).arg(&self.path).arg("--"), runner);
        }
        let folder = temporary::Folder::new().map_err(|error| describe(&error))?;
        let executable = folder.path().join("program");
        toyc.arg("build").args(&self.flags).arg(&self.path).arg("-o").arg(&executable).stdin(Stdio::null());
        finish(&mut toyc, runner)?.expect_status(0)?;
        self.start(&mut Command::new(executable), runner)
    }

    fn start(&self, command: &mut Command, runner: &Runner) -> Result<Finished, String> {
        let input = beside(&self.path, "in").map(File::open).transpose();
        let input = input.map_err(|error| format!("cannot read its `.in` file: {}", describe(&error)))?;
        finish(command.args(&self.args).stdin(input.map_or(Stdio::null(), Stdio::from)), runner)
    }

    fn expect_ending(&self, done: &Finished) -> Result<(), String> {
        done.expect_status(self.status)?;
        if let Some(mark) = &self.stops_on {
            let messages = self.messages("runtime error", done);
            mark.expect_among("run-time error", &messages).map_err(|problem| done.problem(&problem))?;
        }
        if !done.stderr.contains(&self.stderr) {
            return Err(done.problem(&format!("standard error lacks `{}`", self.stderr)));
        }
        Ok(())
    }

    fn expect_output(&self, mode: RunMode, stdout: Vec<u8>) -> Result<(), Mismatch> {
        if self.is_expected(&stdout) {
            return Ok(());
        }
        let message = self.wrong_output(mode, &stdout);
        Err(Mismatch { message, blessing: Some(Blessing::Output(self.path.with_extension("out"), stdout)) })
    }

    fn is_expected(&self, stdout: &[u8]) -> bool {
        self.stdout.as_deref() == Some(stdout)
    }

    fn wrong_output(&self, mode: RunMode, stdout: &[u8]) -> String {
        let expected = self.stdout.as_deref().unwrap_or_default();
        format!("{}: wrong output\n{}", mode.name(), super::diff(&escaped(expected), &escaped(stdout)))
    }

    fn messages<'a>(&self, kind: &str, done: &'a Finished) -> Vec<Message<'a>> {
        marks::messages(&done.stderr, &self.path.file_name().unwrap_or_default().to_string_lossy(), kind)
    }
}

impl Finished {
    fn expect_status(&self, expected: i32) -> Result<(), String> {
        match self.status.code() {
            Some(status) if status == expected => Ok(()),
            Some(status) => Err(self.problem(&format!("exit status {status}, expected {expected}"))),
            None => Err(self.problem(&format!("ended by {}", self.status))),
        }
    }

    /// A message, with the start of standard error under it.
    fn problem(&self, message: &str) -> String {
        std::iter::once(message).chain(self.stderr.lines().take(20)).collect::<Vec<_>>().join("\n")
    }
}

fn finish(command: &mut Command, runner: &Runner) -> Result<Finished, String> {
    process::finish(command, runner.time_limit).map_err(|error| match error.raw_os_error() {
        Some(_) => format!("cannot run `{}`: {}", command.get_program().display(), describe(&error)),
        None => error.to_string(),
    })
}

/// Escapes invalid UTF-8 and byte-order marks, which a diff would otherwise not show.
fn escaped(bytes: &[u8]) -> String {
    let chunk = |chunk: std::str::Utf8Chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii());
    bytes.utf8_chunks().map(chunk).collect::<String>().replace('\u{feff}', "\\u{feff}")
}

fn beside(path: &Path, extension: &str) -> Option<PathBuf> {
    Some(path.with_extension(extension)).filter(|file| file.exists())
}

/// The rest of the first line that starts with `// name: ` or `# name: `.
fn setting<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let comments = text.lines().filter_map(|line| line.strip_prefix("// ").or(line.strip_prefix("# ")));
    comments.filter_map(|comment| comment.strip_prefix(name)?.strip_prefix(": ")).next()
}

fn words(text: &str, name: &str) -> Result<Vec<String>, String> {
    shlex::split(setting(text, name).unwrap_or_default()).ok_or_else(|| format!("`{name}:` has an unclosed quote"))
}
