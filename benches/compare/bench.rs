//! Running commands side by side in a scratch folder, and keeping track of what could not be measured.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};
use tempfile::TempDir;

/// A race gets another round until it has taken this long, so quick commands repeat often and slow ones once.
const RACE_TIME: Duration = Duration::from_secs(5);
const MOST_ROUNDS: usize = 15;
const GNU_TIME: &str = "/usr/bin/time";

/// A command line, without quoting. ` && ` joins steps that are timed together, and ` < FILE` gives the input.
#[derive(Clone)]
pub struct Job {
    line: String,
    status: i32,
    weighed: bool,
    cached: bool,
}

pub fn job(line: impl Into<String>) -> Job {
    Job { line: line.into(), status: 0, weighed: false, cached: false }
}

impl Job {
    /// Also measures peak memory, which adds the start of GNU time to the wall time.
    pub fn weighed(self) -> Self {
        Self { weighed: true, ..self }
    }

    /// Gives toyc a cache in the scratch folder. Other jobs have none.
    pub fn cached(self) -> Self {
        Self { cached: true, ..self }
    }

    pub fn exiting_with(self, status: i32) -> Self {
        Self { status, ..self }
    }
}

/// What a job took and printed. A figure that could not be measured is NaN, and so is every ratio made from it.
pub struct Sample {
    pub seconds: f64,
    pub mebibytes: f64,
    /// Standard output and then standard error, if the job ran.
    pub printed: Option<String>,
    line: String,
}

impl Sample {
    pub fn missing(line: &str) -> Self {
        Self { seconds: f64::NAN, mebibytes: f64::NAN, printed: None, line: line.into() }
    }
}

pub struct Bench {
    folder: TempDir,
    notes: RefCell<BTreeSet<String>>,
    failed: Cell<bool>,
}

impl Bench {
    pub fn new() -> Self {
        let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).expect("a scratch folder");
        Self { folder, notes: RefCell::default(), failed: Cell::new(false) }
    }

    pub fn print_setting(&self) {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        println!("Wall time on {cores} cores: the best of up to {MOST_ROUNDS} interleaved rounds.\n");
        for line in ["toyc --version", "clang-22 --version", "gcc --version", "tcc -v"] {
            if let Some(version) = self.once(&job(line)).printed {
                println!("- {}", version.lines().next().unwrap_or(line));
            }
        }
        self.print_notes();
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).expect("a scratch file");
    }

    /// Runs the jobs in turn, round after round, so that a noisy moment hits all alike; gives each one's best.
    pub fn race<const N: usize>(&self, jobs: [Job; N]) -> [Sample; N] {
        let start = Instant::now();
        let mut best = jobs.each_ref().map(|job| self.once(job));
        for _ in (1..MOST_ROUNDS).take_while(|_| start.elapsed() < RACE_TIME) {
            for (job, best) in jobs.iter().zip(&mut best).filter(|(_, best)| best.printed.is_some()) {
                best.seconds = best.seconds.min(self.once(job).seconds);
            }
        }
        best
    }

    pub fn once(&self, job: &Job) -> Sample {
        let weighed = job.weighed && self.is_installed(GNU_TIME);
        let start = Instant::now();
        let steps: Option<Vec<_>> = job.line.split(" && ").map(|step| self.step(step, job, weighed)).collect();
        let seconds = start.elapsed().as_secs_f64();
        let Some(Output { stdout, stderr, .. }) = steps.and_then(|mut steps| steps.pop()) else {
            return Sample::missing(&job.line);
        };
        let printed = Some(String::from_utf8_lossy(&[stdout, stderr].concat()).into_owned());
        let mebibytes = weighed.then(|| self.last_peak()).flatten().unwrap_or(f64::NAN);
        Sample { seconds, mebibytes, printed, line: job.line.clone() }
    }

    fn step(&self, line: &str, job: &Job, weighed: bool) -> Option<Output> {
        let (words, input) = line.split_once(" < ").map_or((line, None), |(words, input)| (words, Some(input)));
        let mut command = self.command(words, weighed)?;
        if job.cached {
            command.env("TOYC_CACHE", self.path("cache"));
        }
        command.stdin(input.map_or(Stdio::null(), |name| File::open(self.path(name)).expect("an input").into()));
        match command.output() {
            Ok(output) if output.status.code() == Some(job.status) => return Some(output),
            Ok(output) => {
                let errors = String::from_utf8_lossy(&output.stderr);
                self.fail(format!("`{line}` ended with {}: {}", output.status, errors.lines().next().unwrap_or("")));
            }
            Err(error) => self.fail(format!("`{line}` did not start: {error}")),
        }
        None
    }

    /// The command for some words, unless its program is not installed.
    pub fn command(&self, words: &str, weighed: bool) -> Option<Command> {
        let mut words = words.split_whitespace();
        let program = self.program(words.next()?)?;
        let mut command = Command::new(if weighed { GNU_TIME.as_ref() } else { program.as_os_str() });
        if weighed {
            command.args(["--quiet", "--format=%M", "--output=peak"]).arg(program);
        }
        command.args(words).current_dir(&self.folder).env("TOYC_CACHE", "off");
        Some(command)
    }

    /// `toyc` is the binary under test, `$NAME` is a path in the environment, and `./NAME` was built here.
    fn program(&self, name: &str) -> Option<OsString> {
        let from_environment = |variable| Some(std::path::absolute(std::env::var_os(variable)?).ok()?.into());
        match (name, name.strip_prefix('$')) {
            ("toyc", _) => from_environment("TOYC").or_else(|| Some(env!("CARGO_BIN_EXE_toyc").into())),
            (_, Some(variable)) => from_environment(variable).or_else(|| {
                self.note(format!("`{variable}` is not set, so there is no peer to compare with."));
                None
            }),
            _ if name.starts_with("./") => Some(self.path(name).into()),
            _ => self.is_installed(name).then(|| name.into()),
        }
    }

    /// Whether a peer is there; if not, the notes say so.
    pub fn is_installed(&self, name: &str) -> bool {
        let folders = std::env::var_os("PATH").unwrap_or_default();
        let found = std::env::split_paths(&folders).any(|folder| folder.join(name).is_file());
        if !found {
            self.note(format!("`{name}` is not installed, so its figures are missing."));
        }
        found
    }

    fn last_peak(&self) -> Option<f64> {
        let kibibytes: f64 = fs::read_to_string(self.path("peak")).ok()?.trim().parse().ok()?;
        Some(kibibytes / 1024.0)
    }

    /// A time counts only if the work was done right.
    pub fn verify(&self, sample: &Sample, is_right: impl Fn(&str) -> bool) {
        if sample.printed.as_deref().is_some_and(|printed| !is_right(printed)) {
            self.fail(format!("`{}` printed the wrong output", sample.line));
        }
    }

    pub fn verify_alike<'a>(&self, samples: impl IntoIterator<Item = &'a Sample>) {
        let mut ran = samples.into_iter().filter(|sample| sample.printed.is_some());
        let Some(first) = ran.next() else { return };
        for other in ran.filter(|other| other.printed != first.printed) {
            self.fail(format!("`{}` and `{}` printed different things", first.line, other.line));
        }
    }

    fn note(&self, text: String) {
        self.notes.borrow_mut().insert(text);
    }

    pub fn fail(&self, text: String) {
        self.failed.set(true);
        self.note(format!("**Failed:** {text}"));
    }

    pub fn print_notes(&self) {
        for note in self.notes.take() {
            println!("\n{note}");
        }
    }

    pub fn has_failed(&self) -> bool {
        self.failed.get()
    }
}

pub fn in_benches(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("benches").join(name)
}
