//! Generates the parsers, and cuts LALRPOP's report of a conflict down to what explains it.

use std::env;
use std::process::Command;

const FOLDER: &str = "grammar";

/// LALRPOP prints its reports itself. To read them, the build script runs a copy of itself with this argument.
pub const CHILD_ARGUMENT: &str = "--run-lalrpop";

/// The heading of a report that lists a parser state, with no example.
const UNEXPLAINED: &str = "Conflict detected";

/// LALRPOP keeps a hash of each grammar in its output, and skips those that have not changed.
pub fn run_lalrpop() -> Result<(), String> {
    lalrpop::Configuration::new().process_dir(FOLDER).map_err(|error| error.to_string())
}

pub fn generate_parsers() -> Result<(), String> {
    let child = env::current_exe().and_then(|script| Command::new(script).arg(CHILD_ARGUMENT).output());
    let child = child.map_err(|error| format!("cannot start LALRPOP: {error}"))?;
    if child.status.success() {
        println!("cargo::rerun-if-changed={FOLDER}");
        return Ok(());
    }
    let [reports, excerpt] = [&child.stdout, &child.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    Err(match clearest_conflict(&reports) {
        Some(conflict) => format!("the grammar has a conflict\n\n{conflict}"),
        None => format!("the grammar is not valid\n\n{reports}{excerpt}"),
    })
}

/// One mistake is reported again for each state and token that it affects. Each report starts with its file's name.
fn clearest_conflict(output: &str) -> Option<String> {
    let lines: Vec<_> = output.lines().collect();
    let reports = lines.chunk_by(|_, next| !next.starts_with(FOLDER));
    let conflicts = reports.filter(|report| report[0].starts_with(FOLDER) && !report[0].contains(" error: "));
    let clearest = conflicts.min_by_key(|report| (report[0].ends_with(UNEXPLAINED), report.len()))?;
    Some(clearest.join("\n").trim_end().into())
}
