//! `toyc explain`.

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> super::Outcome {
    Err(super::Failure::Usage("`explain` is not built yet".into()))
}
