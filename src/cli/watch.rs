//! `--watch`: runs the same command as a child process, and again whenever one of its files is saved.

use std::ffi::OsString;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use notify::event::{AccessKind, AccessMode};
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use rustix::process::{Pid, Signal, kill_process_group};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use super::inputs::{is_standard_input, unreadable};
use super::{Failure, Outcome, Reporter};
use crate::diagnostic::Diagnostics;
use crate::load::{self, Disk, FileReader, Input, Loader};
use crate::source::Syntax;

/// An editor saves in several steps, which follow each other within this time.
const SETTLING: Duration = Duration::from_millis(50);
const TEST_EXTENSIONS: [&str; 3] = ["corpus", "in", "out"];

#[derive(clap::Args)]
pub struct Watch {
    /// Start again whenever a source file or an import is saved
    #[arg(long = "watch", id = "watch")]
    pub is_on: bool,
}

/// What a command reads.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// The files of one program, with the syntax of each.
    Program(&'a [PathBuf], &'a dyn Fn(&Path) -> Syntax),
    /// Tests, and folders of them.
    Tests(&'a [PathBuf]),
}

enum Event {
    Changed(Vec<PathBuf>),
    Signal(i32),
}

/// Returns only if it cannot go on.
pub fn run(subject: Subject, reporter: &Reporter) -> Outcome {
    let (Subject::Program(paths, _) | Subject::Tests(paths)) = subject;
    for path in paths {
        if is_standard_input(path) || path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir()) {
            return Err(Failure::Usage(
                "`--watch` reads files again, so it cannot take standard input or a pipe".into(),
            ));
        }
        path.metadata().map_err(|error| unreadable(path, &error))?;
    }
    match watch(subject, reporter) {
        Ok(signal) => {
            _ = signal_hook::low_level::emulate_default_handler(signal);
            Err(Failure::Reported)
        }
        Err(error) => Err(Failure::Failed(format!("cannot watch: {error}"))),
    }
}

/// Gives the signal that ends it.
fn watch(subject: Subject, reporter: &Reporter) -> notify::Result<i32> {
    let (sender, events) = mpsc::channel();
    let (mut signals, signal_sender) = (Signals::new([SIGHUP, SIGINT, SIGTERM])?, sender.clone());
    std::thread::spawn(move || signals.forever().try_for_each(|signal| signal_sender.send(Event::Signal(signal))));
    let toyc = std::env::current_exe()?;
    loop {
        let files = Files::of(subject);
        let _watcher = files.watch(sender.clone())?;
        let _running = Running::start(&toyc, subject)?;
        if let Some(signal) = files.wait_for_change(&events) {
            return Ok(signal);
        }
        reporter.remark("a file has changed; starting again");
    }
}

/// By absolute paths, as events have them.
#[derive(Default)]
struct Files {
    sources: Vec<PathBuf>,
    test_folders: Vec<PathBuf>,
}

impl Files {
    fn of(subject: Subject) -> Self {
        let mut files = Self::default();
        match subject {
            Subject::Program(paths, syntax_of) => {
                paths.iter().for_each(|path| files.add_program(path, syntax_of(path)))
            }
            Subject::Tests(paths) => paths.iter().for_each(|path| files.add_tests(path)),
        }
        files
    }

    fn add_tests(&mut self, root: &Path) {
        if root.is_dir() {
            self.test_folders.push(load::identity(root));
        } else {
            TEST_EXTENSIONS.iter().for_each(|extension| self.add_file(&root.with_extension(extension)));
            self.add_file(root);
        }
        for file in walkdir::WalkDir::new(root).into_iter().flatten() {
            if let Some(syntax) = Syntax::of_path(file.path()) {
                self.add_program(file.path(), syntax);
            }
        }
    }

    fn add_program(&mut self, path: &Path, syntax: Syntax) {
        let (mut loader, bytes) = (Loader::default(), Disk.read(path).unwrap_or_default());
        loader.load(vec![Input { path: path.into(), syntax, bytes }], &Disk, &mut Diagnostics::default());
        self.add_file(path);
        for (import, _) in &loader.imports {
            self.add_file(import);
        }
    }

    /// A link may be replaced, and so may the file that it leads to. Neither need exist yet.
    fn add_file(&mut self, path: &Path) {
        let Ok(path) = std::path::absolute(path) else { return };
        let folder = nearest_folder(&path);
        self.sources.push(load::identity(folder).join(path.strip_prefix(folder).unwrap_or(&path)));
        self.sources.extend(path.canonicalize());
    }

    /// Editors replace files, so it is their folders that are watched.
    fn watch(&self, sender: Sender<Event>) -> notify::Result<RecommendedWatcher> {
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let is_read = |kind| matches!(kind, EventKind::Access(how) if how != AccessKind::Close(AccessMode::Write));
            if let Some(event) = event.ok().filter(|event| !is_read(event.kind)) {
                _ = sender.send(Event::Changed(event.paths));
            }
        })?;
        for source in &self.sources {
            watcher.watch(nearest_folder(source), RecursiveMode::NonRecursive)?;
        }
        for folder in &self.test_folders {
            watcher.watch(folder, RecursiveMode::Recursive)?;
        }
        Ok(watcher)
    }

    fn includes(&self, path: &Path) -> bool {
        let is_test = Syntax::of_path(path).is_some()
            || path.extension().is_some_and(|extension| TEST_EXTENSIONS.iter().any(|it| *it == extension));
        self.sources.iter().any(|source| source.starts_with(path))
            || (is_test && self.test_folders.iter().any(|folder| path.starts_with(folder)))
    }

    /// Gives a signal, if one comes first.
    fn wait_for_change(&self, events: &Receiver<Event>) -> Option<i32> {
        let mut settled = None;
        loop {
            let patience = settled.map_or(Duration::MAX, |at: Instant| at - Instant::now());
            match events.recv_timeout(patience) {
                Ok(Event::Signal(signal)) => return Some(signal),
                Ok(Event::Changed(paths)) if paths.iter().any(|path| self.includes(path)) => {
                    settled = Some(Instant::now() + SETTLING);
                }
                Ok(Event::Changed(_)) => {}
                Err(RecvTimeoutError::Timeout | RecvTimeoutError::Disconnected) => return None,
            }
        }
    }
}

fn nearest_folder(path: &Path) -> &Path {
    path.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(path)
}

/// The command without `--watch`. Dropping it stops it.
struct Running {
    child: Child,
    /// Tests start processes of their own, which must stop too. A program stays in the terminal's group, to read it.
    has_own_group: bool,
}

impl Running {
    fn start(toyc: &Path, subject: Subject) -> io::Result<Self> {
        let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
        let (own, rest) = arguments.split_at(arguments.iter().position(|it| it == "--").unwrap_or(arguments.len()));
        let (mut command, has_own_group) = (Command::new(toyc), matches!(subject, Subject::Tests(_)));
        command.args(own.iter().filter(|&argument| argument != "--watch")).args(rest);
        if has_own_group {
            command.process_group(0).stdin(Stdio::null());
        }
        Ok(Self { child: command.spawn()?, has_own_group })
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // It has not been waited for, so its id is still its own.
        if self.has_own_group {
            _ = kill_process_group(Pid::from_child(&self.child), Signal::TERM);
        } else {
            _ = self.child.kill();
        }
        _ = self.child.wait();
    }
}
