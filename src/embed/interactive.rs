//! Running the REPL's entries: each is an object with only what the earlier ones lack.

use std::ffi::c_void;

use super::RuntimeError;
use super::runtime::Runtime;
use super::thread::{self, Interrupts};
use crate::analysis::Analysis;
use crate::compile::Compilation;
use crate::jit::{self, Libraries, RunError, streams};
use crate::mir::Instance;
use crate::options::{Level, Linked, Options, Product};
use crate::plan::THREAD_VARIABLE;
use crate::typed::{Contents, GlobalId};

/// Like `jit::run`, it takes over the process's signals and calls whatever C it is told to, so it is not for hosts.
pub struct Interactive {
    runtime: Runtime,
    libraries: Libraries,
    linked: Linked,
    /// The address of each entry's table of sites, and then 0.
    site_tables: Vec<usize>,
    level: Level,
    _interrupts: Interrupts,
}

impl Interactive {
    pub fn new(level: Level, libraries: Libraries) -> Result<Self, String> {
        let (mut runtime, interrupts) = (Runtime::new(Vec::new())?, Interrupts::catch());
        runtime.prints = true;
        runtime.jit.define(THREAD_VARIABLE, interrupts.thread().cast())?;
        runtime.jit.define("toy_format_floating", format_floating as *const c_void)?;
        jit::end_when_output_closes();
        Ok(Self { runtime, libraries, linked: Linked::default(), site_tables: vec![0], level, _interrupts: interrupts })
    }

    /// Compiles and runs the latest entry, which has no errors. A function is compiled when it is first reached.
    pub fn run(&mut self, analysis: &Analysis) -> Result<Result<(), RuntimeError>, RunError> {
        let Some(top_level) = analysis.program().entry else { return Ok(Ok(())) };
        self.link(analysis)?;
        let stub = self.runtime.stub(analysis, top_level)?;
        // SAFETY: It is the top-level code of a checked program, and the tables last as long as the JIT.
        let outcome = unsafe { thread::with_site_tables(&self.site_tables, || self.runtime.call_main(&stub, &[])) };
        streams::clear_input_error();
        Ok(outcome.map(drop))
    }

    fn link(&mut self, analysis: &Analysis) -> Result<(), RunError> {
        let compilation = Compilation::new(analysis, Options::new(Product::ReplEntry(&self.linked), self.level));
        let (plan, program, sources) = (&compilation.plan, analysis.program(), analysis.sources());
        self.libraries.bind(&self.runtime.jit, plan.externals().map(|(name, _)| name));
        let undefined = self.runtime.jit.undefined(plan);
        if !undefined.is_empty() {
            return Err(RunError::Undefined(undefined));
        }
        let defined = plan.units.iter().flat_map(|unit| &unit.functions);
        let functions: Vec<_> =
            defined.filter_map(|it| if let &Instance::Source(id) = it { Some(id) } else { None }).collect();
        // Each object has its own copy of the prelude's variables.
        let is_own = |id: &GlobalId| {
            !matches!(program[*id].contents, Contents::External) && !sources.is_built_in(program[*id].span)
        };
        let globals: Vec<_> = plan.globals.iter().copied().filter(is_own).collect();
        self.runtime.jit.add(&compilation)?;
        let table = self.runtime.jit.lookup(&plan.site_table_symbol())?;
        self.site_tables.insert(self.site_tables.len() - 1, table.as_ptr() as usize);
        self.linked.functions.extend(functions);
        self.linked.globals.extend(globals);
        Ok(())
    }
}

/// Writes the shortest text that reads back as the same value, such as `0.1`, `2.0` or `1e-9`, and gives its length.
extern "C" fn format_floating(value: f64, is_float: bool, buffer: &mut [u8; 64]) -> i32 {
    let text = if is_float { format!("{:?}", value as f32) } else { format!("{value:?}") };
    buffer[..text.len()].copy_from_slice(text.to_lowercase().as_bytes());
    text.len() as i32
}
