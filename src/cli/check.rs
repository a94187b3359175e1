//! `toyc check`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::inputs::{Language, is_standard_input};
use super::output::{self, Mode};
use super::report::counted;
use super::watch::{self, Subject, Watch};
use super::{Failure, Outcome, Reporter};
use crate::analysis::Analysis;
use crate::check::Purpose;
use crate::diagnostic::fixes;
use crate::load::{self, Disk, Input};

/// Report errors and warnings, without compiling
#[derive(clap::Args)]
#[command(after_help = "Example:\n  toyc check --fix main.toy")]
pub struct Args {
    /// The files of one program; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Apply the fixes that are certain to these files, then report what is left
    #[arg(long, conflicts_with = "watch")]
    fix: bool,
    #[command(flatten)]
    language: Language,
    #[command(flatten)]
    watch: Watch,
}

pub fn run(args: Args, reporter: &Reporter) -> Outcome {
    if args.watch.is_on {
        return watch::run(Subject::Program(&args.files, &|path| args.language.syntax_of(path)), reporter);
    }
    if args.fix {
        fix(&args, reporter)?;
    }
    args.language.checked(&args.files, Purpose::Diagnose, reporter)?;
    Ok(ExitCode::SUCCESS)
}

/// Each file is replaced once, when there is nothing more to fix in any.
fn fix(args: &Args, reporter: &Reporter) -> Outcome<()> {
    if args.files.iter().any(|path| is_standard_input(path) || (path.exists() && !path.is_file())) {
        return Err(Failure::Usage("`--fix` rewrites files, so it cannot take standard input or a pipe".into()));
    }
    let mut drafts = args.files.iter().map(|path| Ok((args.language.read(path)?, 0))).collect::<Outcome<Vec<_>>>()?;
    for _ in 0..fixes::MOST_ROUNDS {
        if !fix_once(args, &mut drafts) {
            break;
        }
    }
    drafts.retain(|(_, count)| *count > 0);
    let staged = drafts.iter().map(|(input, _)| output::stage(&input.path, &input.bytes, Mode::Unchanged));
    for (file, (input, count)) in staged.collect::<Outcome<Vec<_>>>()?.into_iter().zip(&drafts) {
        file.commit()?;
        reporter.remark(&format!("fixed {} in {}", counted(*count, "mistake"), input.path.display()));
    }
    Ok(())
}

/// Adds a round of fixes to each draft and to its count, and tells whether there were any.
fn fix_once(args: &Args, drafts: &mut [(Input, usize)]) -> bool {
    let inputs = drafts.iter().map(|(input, _)| input.clone()).collect();
    let analysis = Analysis::of(inputs, &Disk, args.language.options(Purpose::Diagnose));
    let mut has_changed = false;
    for file in &analysis.files {
        let (text, count) = fixes::apply(analysis.sources(), file.id, &analysis.diagnostics);
        let draft = drafts.iter_mut().find(|(input, _)| input.path == analysis.sources()[file.id].path);
        if let Some((input, total)) = draft.filter(|_| count > 0) {
            input.bytes = load::encode_like(&input.bytes, &text);
            *total += count;
            has_changed = true;
        }
    }
    has_changed
}
