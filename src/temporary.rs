//! Temporary folders that are removed even if Ctrl-C or `kill` ends the process.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, io, thread};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

/// The folders that exist now, or `None` until the signals are watched.
static FOLDERS: Mutex<Option<Vec<PathBuf>>> = Mutex::new(None);

pub struct Folder(PathBuf);

impl Folder {
    pub fn new() -> io::Result<Self> {
        let mut folders = folders();
        if folders.is_none() {
            watch_signals()?;
        }
        let path = tempfile::tempdir()?.keep();
        folders.get_or_insert_default().push(path.clone());
        Ok(Self(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.0);
        folders().get_or_insert_default().retain(|path| *path != self.0);
    }
}

fn folders() -> MutexGuard<'static, Option<Vec<PathBuf>>> {
    FOLDERS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn watch_signals() -> io::Result<()> {
    let ignored = ignored_signals().unwrap_or(0);
    let mut signals = Signals::new([SIGHUP, SIGINT, SIGTERM].into_iter().filter(|it| ignored & (1 << (it - 1)) == 0))?;
    thread::Builder::new().spawn(move || {
        let Some(signal) = signals.forever().next() else { return };
        // The lock is held to the end, so that no new folder appears.
        let folders = folders();
        for path in folders.iter().flatten() {
            _ = fs::remove_dir_all(path);
        }
        _ = signal_hook::low_level::emulate_default_handler(signal);
    })?;
    Ok(())
}

/// A bit for each signal that the process was told to ignore, as by `nohup`.
fn ignored_signals() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    u64::from_str_radix(status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?.trim(), 16).ok()
}
