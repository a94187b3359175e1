//! `toyc repl`.

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _reporter: &super::Reporter) -> super::Outcome {
    Err(super::Failure::Usage("`repl` is not built yet".into()))
}
