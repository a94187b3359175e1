//! The time spent in each phase, and what the cache saved, for `--timings`.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

static PHASES: OnceLock<Mutex<Vec<(&str, Duration)>>> = OnceLock::new();
static HITS: AtomicUsize = AtomicUsize::new(0);
static MISSES: AtomicUsize = AtomicUsize::new(0);

/// Starts keeping totals.
pub fn enable() {
    PHASES.get_or_init(Mutex::default);
}

pub fn measure<T>(phase: &'static str, work: impl FnOnce() -> T) -> T {
    let Some(phases) = PHASES.get() else { return work() };
    let start = Instant::now();
    let result = work();
    let spent = start.elapsed();
    let mut phases = phases.lock().unwrap_or_else(PoisonError::into_inner);
    match phases.iter_mut().find(|(name, _)| *name == phase) {
        Some((_, total)) => *total += spent,
        None => phases.push((phase, spent)),
    }
    result
}

/// Each phase with its time summed over all threads, in the order in which they first ended.
pub fn take() -> Vec<(&'static str, Duration)> {
    PHASES
        .get()
        .map_or_else(Vec::new, |phases| std::mem::take(&mut phases.lock().unwrap_or_else(PoisonError::into_inner)))
}

pub fn count_hit() {
    HITS.fetch_add(1, Ordering::Relaxed);
}

pub fn count_miss() {
    MISSES.fetch_add(1, Ordering::Relaxed);
}

pub fn take_hits_and_misses() -> [usize; 2] {
    if PHASES.get().is_some() { [&HITS, &MISSES].map(|count| count.swap(0, Ordering::Relaxed)) } else { [0; 2] }
}
