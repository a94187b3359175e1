//! Doing the same to each function of a program, on all cores.

use rayon::prelude::*;

/// Fewer functions than this are done sooner than threads can be woken.
const WORTH_THREADS: usize = 32;

pub fn map<'a, T: Sync, U: Send>(items: &'a [T], visit: impl Fn(&'a T) -> U + Sync + Send) -> Vec<U> {
    if items.len() < WORTH_THREADS { items.iter().map(visit).collect() } else { items.par_iter().map(visit).collect() }
}

pub fn map_mut<T: Send, U: Send>(items: &mut [T], visit: impl Fn(&mut T) -> U + Sync + Send) -> Vec<U> {
    if items.len() < WORTH_THREADS {
        items.iter_mut().map(visit).collect()
    } else {
        items.par_iter_mut().map(visit).collect()
    }
}
