//! Generates the parsers, and links whichever LLVM is installed.

#[path = "build/llvm.rs"]
mod llvm;

use std::path::Path;
use std::process::ExitCode;

fn main() -> ExitCode {
    start_quickly();
    // This function of `jit::streams` must see standard output before Rust's run-time does.
    println!("cargo::rustc-link-arg-bins=-Wl,-init,toyc_check_stdout,-u,toyc_check_stdout");
    match llvm::link().and_then(|()| generate_parsers()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("error: {message}");
            ExitCode::FAILURE
        }
    }
}

/// LLVM's tables would take megabytes of relocations at each start, and its constructors are
/// scattered over as many pages. A fixed address and grouped sections save most of both.
fn start_quickly() {
    println!("cargo::rustc-link-arg-bins=-no-pie");
    println!("cargo::rustc-link-arg-bins=-Wl,-z,keep-text-section-prefix");
}

/// LALRPOP keeps a hash of each grammar in its output, and skips those that have not changed.
fn generate_parsers() -> Result<(), String> {
    let grammars = Path::new("grammar");
    println!("cargo::rerun-if-changed={}", grammars.display());
    lalrpop::Configuration::new().process_dir(grammars).map_err(|error| error.to_string())
}
