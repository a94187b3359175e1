//! Running the REPL's entries: each is an object with only what the earlier ones lack.

use super::RuntimeError;
use super::runtime::{Runtime, hosted_options};
use super::thread::Interrupts;
use crate::analysis::Analysis;
use crate::codegen::hosting::{Hosting, THREAD_VARIABLE};
use crate::codegen::{Level, Plan, loop_depth};
use crate::jit::{self, RunError, streams};
use crate::typed::{Contents, FunctionId, GlobalId};

/// Like `jit::run`, it takes over the process's signals and calls whatever C it is told to, so it is not for hosts.
pub struct Interactive {
    runtime: Runtime,
    hosting: Hosting,
    level: Level,
    _interrupts: Interrupts,
}

impl Interactive {
    pub fn new(level: Level) -> Result<Self, String> {
        let (runtime, interrupts) = (Runtime { prints: true, ..Runtime::new(Vec::new())? }, Interrupts::catch());
        runtime.jit.define(THREAD_VARIABLE, interrupts.thread().cast())?;
        jit::end_when_output_closes();
        Ok(Self {
            runtime,
            hosting: Hosting { is_interruptible: true, ..Hosting::default() },
            level,
            _interrupts: interrupts,
        })
    }

    /// Compiles and runs the latest entry, which has no errors. A function is compiled when it is first reached.
    pub fn run(&mut self, analysis: &Analysis) -> Result<Result<(), RuntimeError>, RunError> {
        let Some(top_level) = analysis.program().entry else { return Ok(Ok(())) };
        self.link(analysis, top_level)?;
        // SAFETY: It is the top-level code of a checked program.
        let outcome = unsafe { self.runtime.call_main(&self.runtime.stub(analysis, top_level)?, &[]) };
        streams::clear_input_error();
        Ok(outcome.map(drop))
    }

    fn link(&mut self, analysis: &Analysis, top_level: FunctionId) -> Result<(), RunError> {
        self.hosting.entry_points = vec![top_level];
        let (program, sources) = (analysis.program(), analysis.sources());
        let mut plan = Plan::hosted(program, sources, hosted_options(self.level), &self.hosting);
        let undefined = self.runtime.jit.undefined(&plan);
        if !undefined.is_empty() {
            return Err(RunError::Undefined(undefined));
        }
        let functions = plan.units.concat();
        // Code with no loop that runs only once is not worth optimising.
        if functions == [top_level] && program[top_level].body.as_ref().map(loop_depth) == Some(0) {
            plan.options.level = Level::O0;
        }
        // Each object has its own copy of what it needs from the prelude.
        let is_own = |id: &GlobalId| {
            !matches!(program[*id].contents, Contents::External) && !sources.is_built_in(program[*id].span)
        };
        let globals: Vec<_> = plan.globals.iter().copied().filter(is_own).collect();
        self.runtime.add(plan)?;
        self.hosting.linked_functions.extend(functions);
        self.hosting.linked_globals.extend(globals);
        Ok(())
    }
}
