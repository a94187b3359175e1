//! `toyc explain`.

use std::io::{self, Write};
use std::process::ExitCode;

use super::{Failure, Outcome};
use crate::diagnostic::Code;
use crate::diagnostic::explain::explanation;

/// Say what a diagnostic means, with a wrong and a right example
#[derive(clap::Args)]
#[command(after_help = "Example:\n  toyc explain E0201")]
pub struct Args {
    /// The code in the diagnostic's brackets; with none, all codes are listed
    code: Option<String>,
}

pub fn run(args: Args) -> Outcome {
    let text = match args.code {
        Some(wanted) => {
            let unknown = || Failure::Usage(format!("there is no code {wanted:?}; `toyc explain` lists them all"));
            let code = Code::ALL.iter().find(|code| code.text().eq_ignore_ascii_case(&wanted));
            for_terminal(code.and_then(|&code| explanation(code)).ok_or_else(unknown)?)
        }
        None => {
            let titles = Code::ALL.iter().filter_map(|&code| explanation(code)?.lines().next());
            titles.map(|title| format!("{title}\n")).collect()
        }
    };
    io::stdout().write_all(text.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

/// Indents the examples instead of fencing them.
fn for_terminal(markdown: &str) -> String {
    let (mut text, mut is_example) = (String::new(), false);
    for line in markdown.lines() {
        if line.starts_with("```") {
            is_example = !is_example;
        } else {
            text.extend([if is_example { "    " } else { "" }, line, "\n"]);
        }
    }
    text
}
