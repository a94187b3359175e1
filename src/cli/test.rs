//! `toyc test`.

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _reporter: &super::Reporter) -> super::Outcome {
    Err(super::Failure::Usage("`test` is not built yet".into()))
}
