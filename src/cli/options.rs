//! The options of the commands that generate code.

use super::{Failure, Outcome};
use crate::compile::{self, Compilation};
use crate::llvm::Architecture;
use crate::options::{DebugInfo, Level, Options, Product};
use crate::plan::Plan;

#[derive(clap::Args)]
pub struct Optimization {
    /// How hard to optimise, from 0 to 3 [default: 2, but 0 for `emit`]
    #[arg(short = 'O', value_name = "LEVEL", value_parser = clap::value_parser!(u8).range(0..=3))]
    level: Option<u8>,
    /// Add debug information
    #[arg(short = 'g')]
    debug_info: bool,
}

/// What to make code for.
#[derive(clap::Args, Default)]
pub struct Machine {
    /// x86_64-unknown-linux-gnu or aarch64-unknown-linux-gnu [default: this machine's]
    #[arg(long, value_name = "TRIPLE", value_parser = architecture)]
    target: Option<Architecture>,
    /// A processor's name, or `native` [default: any of the target's]
    #[arg(long, value_name = "NAME")]
    cpu: Option<String>,
}

fn architecture(triple: &str) -> Result<Architecture, String> {
    let choices = [Architecture::X86_64, Architecture::AArch64].map(Architecture::triple);
    Architecture::from_triple(triple).ok_or_else(|| format!("the targets are {}", choices.join(" and ")))
}

impl Optimization {
    pub fn level_or(&self, default: Level) -> Level {
        self.level.map_or(default, |level| [Level::O0, Level::O1, Level::O2, Level::O3][usize::from(level)])
    }

    pub fn options<'a>(&self, product: Product<'a>, default: Level, machine: &'a Machine) -> Options<'a> {
        Options {
            product,
            level: self.level_or(default),
            architecture: machine.architecture(),
            cpu: machine.cpu.as_deref(),
            debug_info: if self.debug_info { DebugInfo::Full } else { DebugInfo::None },
        }
    }
}

impl Machine {
    pub fn compilation<'a>(&self, plan: Plan<'a>) -> Outcome<Compilation<'a>> {
        Compilation::of_plan(plan).ok_or_else(|| self.unknown_cpu())
    }

    pub fn architecture(&self) -> Architecture {
        self.target.unwrap_or(Architecture::HOST)
    }

    fn unknown_cpu(&self) -> Failure {
        let (architecture, cpu) = (self.architecture(), self.cpu.as_deref().unwrap_or_default());
        let choices: Vec<_> =
            (architecture == Architecture::HOST).then_some("native").into_iter().chain(architecture.cpus()).collect();
        Failure::Usage(format!("{} has no CPU `{cpu}`; the choices are {}", architecture.triple(), choices.join(", ")))
    }
}

impl From<compile::Error> for Failure {
    fn from(error: compile::Error) -> Self {
        Self::Failed(error.to_string())
    }
}
