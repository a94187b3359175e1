//! Generates the parsers, and links whichever LLVM is installed.

#[path = "build/grammar.rs"]
mod grammar;
#[path = "build/llvm.rs"]
mod llvm;

use std::process::ExitCode;

fn main() -> ExitCode {
    let is_child = std::env::args().any(|argument| argument == grammar::CHILD_ARGUMENT);
    match if is_child { grammar::run_lalrpop() } else { build() } {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("error: {message}");
            ExitCode::FAILURE
        }
    }
}

/// If this fails, Cargo shows all that was printed. So the grammars come first, and their errors stand alone.
fn build() -> Result<(), String> {
    grammar::generate_parsers()?;
    start_quickly();
    // This function of `jit::streams` must see standard output before Rust's run-time does.
    println!("cargo::rustc-link-arg-bins=-Wl,-init,toyc_check_stdout,-u,toyc_check_stdout");
    llvm::link()
}

/// LLVM's tables would take megabytes of relocations at each start, and its constructors are
/// scattered over as many pages. A fixed address and grouped sections save most of both.
fn start_quickly() {
    println!("cargo::rustc-link-arg-bins=-no-pie");
    println!("cargo::rustc-link-arg-bins=-Wl,-z,keep-text-section-prefix");
}
