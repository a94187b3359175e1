//! Running one seed's programs and comparing what they did.

use rayon::prelude::*;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use crate::common::toyc;

const RUNTIME_ERROR: i32 = 101;
/// Only there to turn a miscompiled loop into a failure with a name.
const PATIENCE: Duration = Duration::from_secs(120);
/// The faults that Toy defines too. `shift-base` is left out, because left shifts wrap in Toy.
const SANITIZERS: &str =
    "signed-integer-overflow,integer-divide-by-zero,shift-exponent,array-bounds,float-cast-overflow,vla-bound";

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Finished,
    Faulted,
}

/// All that a run shows.
pub struct Outcome {
    pub ending: Ending,
    pub output: String,
    pub message: Option<String>,
}

impl Outcome {
    /// A trap in C has no message to compare with.
    pub fn without_message(self) -> Self {
        Self { message: None, ..self }
    }

    fn transcript(&self) -> String {
        let ending = if self.ending == Ending::Finished { "finished" } else { "faulted" };
        format!("{}[{ending}] {}\n", self.output, self.message.as_deref().unwrap_or(""))
    }
}

/// Tries `property` on every seed, on all cores, and fails with the list of those where it does not hold.
pub fn for_each_seed(name: &str, property: impl Fn(&Trial) -> Result<Ending, String> + Sync) {
    let (first, count) = (setting("TOYC_SEED", 1), setting("TOYC_PROGRAMS", 60));
    let results: Vec<_> =
        (first..first + count).into_par_iter().map(|seed| Trial::new(name, seed).judge(&property)).collect();
    let [finished, faulted] =
        [Ending::Finished, Ending::Faulted].map(|ending| results.iter().filter(|&it| *it == Ok(ending)).count());
    let failures: Vec<_> = results.into_iter().filter_map(Result::err).collect();
    // Unlike `eprintln!`, this is not hidden when the test passes.
    let summary = format!("{name}: {count} programs from seed {first}, {finished} ran to the end, {faulted} faulted");
    io::stderr().write_all(format!("{summary}\n").as_bytes()).unwrap();
    assert!(failures.is_empty(), "{} of {count} programs failed:\n\n{}", failures.len(), failures.join("\n\n"));
    assert!(count < 50 || (faulted > 0 && finished > faulted), "most should finish, and some fault: {summary}");
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

/// One seed, and the folder that holds its files.
pub struct Trial {
    pub seed: u64,
    folder: PathBuf,
}

impl Trial {
    fn new(name: &str, seed: u64) -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("differential/{name}-{seed}"));
        fs::create_dir_all(&folder).unwrap();
        Self { seed, folder }
    }

    fn judge(self, property: impl Fn(&Self) -> Result<Ending, String>) -> Result<Ending, String> {
        let program = self.folder.join("program.toy");
        let ending = property(&self).map_err(|why| format!("seed {}, {}: {why}", self.seed, program.display()))?;
        fs::remove_dir_all(&self.folder).unwrap();
        Ok(ending)
    }

    pub fn toyc(&self, program: &str, level: &str) -> Result<Outcome, String> {
        self.write("program.toy", program);
        let outcome = self.run(toyc("run --format short program.toy").arg(level))?;
        self.with_message(outcome, level)
    }

    /// The JIT knows its processor and an executable does not, so they take turns.
    pub fn optimised(&self, program: &str, turn: u64) -> Result<Outcome, String> {
        if turn.is_multiple_of(2) {
            return self.toyc(program, "-O2");
        }
        self.write("program.toy", program);
        self.run(&mut toyc("build --format short program.toy -o program"))?;
        self.with_message(self.run(&mut Command::new(self.folder.join("program")))?, "-O2")
    }

    fn with_message(&self, outcome: Outcome, level: &str) -> Result<Outcome, String> {
        if outcome.message.is_some() != (outcome.ending == Ending::Faulted) {
            return Err(format!("at {level}, the exit status does not go with this:\n{}", self.errors()));
        }
        Ok(outcome)
    }

    pub fn clang(&self, program: &str) -> Result<Outcome, String> {
        self.write("checks.h", include_str!("checks.h"));
        self.write("program.c", program);
        self.run(
            Command::new("clang-22")
                .args(["-w", "-O0", "-ffp-contract=off", "-include", "checks.h", "program.c", "-o", "program"])
                .args([format!("-fsanitize={SANITIZERS}"), format!("-fsanitize-trap={SANITIZERS}")]),
        )?;
        self.run(&mut Command::new(self.folder.join("program")))
    }

    /// The ending that two named outcomes share, or the first line on which they differ.
    pub fn compare(&self, left: (&str, &Outcome), right: (&str, &Outcome)) -> Result<Ending, String> {
        let (expected, found) = (left.1.transcript(), right.1.transcript());
        let mut lines = (1..).zip(expected.lines().zip(found.lines()));
        let Some((number, (one, other))) = lines.find(|(_, (one, other))| one != other) else {
            return Ok(left.1.ending);
        };
        self.write(&format!("{}.txt", left.0), &expected);
        self.write(&format!("{}.txt", right.0), &found);
        Err(format!("line {number} of the output differs\n  {}: {one}\n  {}: {other}", left.0, right.0))
    }

    fn run(&self, command: &mut Command) -> Result<Outcome, String> {
        let [output, errors] = ["stdout", "stderr"].map(|name| File::create(self.folder.join(name)).unwrap());
        let child = command.current_dir(&self.folder).stdin(Stdio::null()).stdout(output).stderr(errors).spawn();
        let child = child.map_err(|error| format!("cannot start {command:?}: {error}"))?;
        let status = wait(child).ok_or_else(|| format!("{command:?} does not end"))?;
        let ending = match status.code() {
            Some(0) => Ending::Finished,
            Some(RUNTIME_ERROR) => Ending::Faulted,
            _ => return Err(format!("{command:?} ends with {status}:\n{}", self.errors())),
        };
        let message = self.read("stderr").lines().find(|line| line.contains(": runtime error: ")).map(String::from);
        Ok(Outcome { ending, output: self.read("stdout"), message })
    }

    /// The start of the last command's standard error, less the many warnings that random code earns.
    fn errors(&self) -> String {
        self.read("stderr").lines().filter(|line| !line.contains(": warning")).take(8).collect::<Vec<_>>().join("\n")
    }

    fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.folder.join(name)).unwrap()).into_owned()
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.folder.join(name), text).unwrap();
    }
}

fn wait(mut child: Child) -> Option<ExitStatus> {
    let start = Instant::now();
    while start.elapsed() < PATIENCE {
        if let Some(status) = child.try_wait().unwrap() {
            return Some(status);
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    None
}
