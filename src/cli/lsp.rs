//! `toyc lsp`.

use std::process::ExitCode;

use crate::lsp::{self, Phase};

/// Serve an editor, by the Language Server Protocol
#[derive(clap::Args)]
#[command(after_help = "An editor starts this itself: see docs/editors.md.\n\nExample:\n  toyc lsp --stdio")]
pub struct Args {
    /// Talk on standard input and output, which is also the default
    #[arg(long)]
    stdio: bool,
}

pub fn run(_args: Args) -> super::Outcome {
    // The protocol asks for a failure if the editor leaves without `shutdown`.
    Ok(if lsp::serve()? == Phase::ShutDown { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
