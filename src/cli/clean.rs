//! `toyc clean`.

use std::process::ExitCode;

use super::{Failure, Outcome};
use crate::cache::Cache;
use crate::load::describe;

pub fn run() -> Outcome {
    if let Some(cache) = Cache::of_user()
        && let Err(error) = cache.shrink_to(0)
    {
        return Err(Failure::Failed(format!("cannot empty `{}`: {}", cache.folder().display(), describe(&error))));
    }
    Ok(ExitCode::SUCCESS)
}
