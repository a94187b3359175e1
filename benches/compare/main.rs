//! Times toyc beside its peers in one run, and prints Markdown tables of ratios against the goals.
//!
//! `cargo bench` runs every group, and `cargo bench -- GROUP...` only those. `TOYC` names another binary to time.
//! A missed goal is only reported. A command that fails, or prints the wrong thing, also fails the run.

mod bench;
mod commands;
mod compiling;
mod editor;
mod files;
mod inputs;
mod rebuilding;
mod running;
mod table;
mod values;

use bench::Bench;
use std::process::ExitCode;

type Group = (&'static str, fn(&Bench));

const GROUPS: [Group; 9] = [
    ("compile", compiling::large_programs),
    ("start", compiling::small_programs),
    ("rebuild", rebuilding::after_an_edit),
    ("run", running::toy),
    ("values", values::against_cpp),
    ("files", files::against_c),
    ("scale", compiling::scaling),
    ("commands", commands::small_and_large),
    ("kaleidoscope", running::kaleidoscope),
    ("lsp", editor::edit_to_diagnostics),
];

fn main() -> ExitCode {
    let (flags, wanted): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|argument| argument.starts_with('-'));
    // `cargo test --all-targets` starts this too, without the flag, and with a debug build not worth timing.
    if !flags.iter().any(|flag| flag == "--bench") {
        return ExitCode::SUCCESS;
    }
    let names = GROUPS.map(|(name, _)| name);
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(&name.as_str())) {
        eprintln!("there is no group `{unknown}`; choose from {}", names.join(", "));
        return ExitCode::from(2);
    }
    let bench = Bench::new();
    bench.print_setting();
    for (name, group) in GROUPS {
        if wanted.is_empty() || wanted.iter().any(|it| it == name) {
            println!("\n## {name}");
            group(&bench);
            bench.print_notes();
        }
    }
    if bench.has_failed() { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}
