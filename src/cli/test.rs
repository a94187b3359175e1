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
use crate::load::identity;
use crate::testing::program::Program;
use crate::testing::{self, Blessing, Mismatch, Runner, Suite, Test};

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
    let Suite { tests, skipped } = select(&args)?;
    let toyc = std::env::current_exe().map_err(|error| unreadable("/proc/self/exe".as_ref(), &error))?;
    let runner = Runner { toyc, time_limit: Duration::from_secs(args.timeout), uses_cache: true };
    let mismatches: Vec<_> = tests.par_iter().filter_map(|test| Some((test, runner.run(test).err()?))).collect();
    let (mut report, mut blessings, mut failed) = (String::new(), Vec::new(), 0);
    for (test, Mismatch { message, blessing }) in mismatches {
        let details = format!("{}\n    {}\n\n", test.name, message.replace('\n', "\n    "));
        if let Some(blessing) = blessing.filter(|_| args.bless) {
            report += &format!("BLESSED {details}");
            blessings.push(blessing);
        } else {
            report += &format!("FAIL {details}");
            failed += 1;
        }
    }
    bless(blessings)?;
    report += &describe_skipped(&skipped);
    if tests.is_empty() {
        reporter.error("found no test to run");
    }
    ignore_closed_pipe(writeln!(io::stdout(), "{report}{} passed, {failed} failed", tests.len() - failed))?;
    Ok(if failed > 0 || tests.is_empty() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn select(args: &Args) -> Outcome<Suite> {
    let (mut suite, mut new_programs) = (Suite::default(), Vec::new());
    for path in &args.paths {
        let found = path.metadata().and_then(|_| Suite::find(path)).map_err(|error| unreadable(path, &error))?;
        if args.bless && found.skipped.contains(path) {
            suite.tests.extend(new_program(path));
            new_programs.push(identity(path));
        } else {
            suite.tests.extend(found.tests);
            suite.skipped.extend(found.skipped);
        }
    }
    let is_wanted = |name: &str| args.filter.as_ref().is_none_or(|filter| name.contains(filter));
    suite.tests.retain(|test| is_wanted(&test.name));
    suite.skipped.retain(|path| is_wanted(&path.to_string_lossy()) && !new_programs.contains(&identity(path)));
    Ok(suite)
}

fn describe_skipped(paths: &[PathBuf]) -> String {
    const MOST_NAMED: usize = 5;
    if paths.is_empty() {
        return String::new();
    }
    let mut names: Vec<_> = paths.iter().take(MOST_NAMED).map(|path| path.display().to_string()).collect();
    if paths.len() > MOST_NAMED {
        names.push("...".into());
    }
    format!("{} skipped, with no `.out` file, `exit:` line or mark: {}\n", paths.len(), names.join(", "))
}

/// Blessing a program by name gives it its first `.out` file.
fn new_program(path: &Path) -> Option<Test> {
    Some(Program::read(path).ok()?.awaiting_output().into())
}

fn bless(blessings: Vec<Blessing>) -> Outcome<()> {
    let files = testing::blessed_files(blessings);
    files.iter().try_for_each(|(path, bytes)| output::write(path, bytes, Mode::Unchanged))
}
