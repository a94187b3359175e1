//! `toyc test`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use rayon::prelude::*;

use super::inputs::unreadable;
use super::output::{self, Mode};
use super::watch::{self, Subject, Watch};
use super::{Outcome, Reporter, ignore_closed_pipe};
use crate::source::Syntax;
use crate::testing::program::Program;
use crate::testing::{self, Blessing, Mismatch, Runner, Test};

/// Run grammar corpora and programs against their expected results
#[derive(clap::Args)]
#[command(after_help = "Example:\n  toyc test tests --filter precedence")]
pub struct Args {
    /// `.corpus` files, programs, or folders that hold them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Rewrite what corpora and `.out` files expect, to match what is found
    #[arg(long, conflicts_with = "watch")]
    bless: bool,
    /// Run only the tests whose path or name contains this
    #[arg(long, value_name = "NAME")]
    filter: Option<String>,
    /// Fail a program that takes longer than this
    #[arg(long, value_name = "SECONDS", default_value_t = testing::DEFAULT_SECONDS)]
    timeout: u64,
    #[command(flatten)]
    watch: Watch,
}

pub fn run(args: Args, reporter: &Reporter) -> Outcome {
    if args.watch.is_on {
        return watch::run(Subject::Tests(&args.paths), reporter);
    }
    let tests = select(&args)?;
    let toyc = std::env::current_exe().map_err(|error| unreadable("/proc/self/exe".as_ref(), &error))?;
    let runner = Runner { toyc, time_limit: Duration::from_secs(args.timeout), uses_cache: true };
    let mismatches: Vec<_> = tests.par_iter().filter_map(|test| Some((test, runner.run(test).err()?))).collect();
    let (mut report, mut blessings, mut failed) = (String::new(), Vec::new(), 0);
    for (test, Mismatch { message, blessing }) in mismatches {
        if let Some(blessing) = blessing.filter(|_| args.bless) {
            report += &format!("BLESSED {}\n", test.name);
            blessings.push(blessing);
        } else {
            report += &format!("FAIL {}\n    {}\n\n", test.name, message.replace('\n', "\n    "));
            failed += 1;
        }
    }
    bless(blessings)?;
    if tests.is_empty() {
        reporter.error("found no test to run");
    }
    ignore_closed_pipe(writeln!(io::stdout(), "{report}{} passed, {failed} failed", tests.len() - failed))?;
    Ok(if failed > 0 || tests.is_empty() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn select(args: &Args) -> Outcome<Vec<Test>> {
    let mut tests = Vec::new();
    for path in &args.paths {
        let found = path.metadata().and_then(|_| testing::discover(path)).map_err(|error| unreadable(path, &error))?;
        tests.extend(if found.is_empty() && args.bless { new_program(path).into_iter().collect() } else { found });
    }
    tests.retain(|test| args.filter.as_ref().is_none_or(|filter| test.name.contains(filter)));
    Ok(tests)
}

/// Blessing a program by name gives it its first `.out` file.
fn new_program(path: &Path) -> Option<Test> {
    Syntax::of_path(path)?;
    Some(Program::read(path).ok()?.awaiting_output().into())
}

fn bless(blessings: Vec<Blessing>) -> Outcome<()> {
    let files = testing::blessed_files(blessings);
    files.iter().try_for_each(|(path, bytes)| output::write(path, bytes, Mode::Unchanged))
}
