//! Running the REPL's entries: each is an object with only what the earlier ones lack.

use std::ffi::c_void;
use std::mem::ManuallyDrop;

use super::RuntimeError;
use super::call_index::{self, CallIndex};
use super::runtime::Runtime;
use super::thread::{self, Interrupts};
use crate::analysis::Analysis;
use crate::compile::Compilation;
use crate::jit::{self, Libraries, RunError, streams};
use crate::mir::Instance;
use crate::options::{Level, Linked, Options, Product};
use crate::plan::{Plan, THREAD_VARIABLE};
use crate::typed::{Contents, FunctionId, GlobalId};

/// Like `jit::run`, it takes over the process's signals and calls whatever C it is told to, so it is not for hosts.
pub struct Interactive {
    /// C may call back until the process ends, as `atexit` does.
    runtime: ManuallyDrop<Runtime>,
    libraries: Libraries,
    linked: Linked,
    calls: CallIndex,
    level: Level,
    _interrupts: Interrupts,
}

impl Interactive {
    pub fn new(level: Level, libraries: Libraries) -> Result<Self, String> {
        let (mut runtime, interrupts) = (ManuallyDrop::new(Runtime::new(Vec::new())?), Interrupts::catch());
        runtime.prints = true;
        runtime.jit.define(THREAD_VARIABLE, interrupts.thread().cast())?;
        runtime.jit.define("toy_format_floating", format_floating as *const c_void)?;
        jit::end_when_output_closes();
        Ok(Self {
            runtime,
            libraries,
            linked: Linked::default(),
            calls: CallIndex::new(),
            level,
            _interrupts: interrupts,
        })
    }

    /// Compiles and runs the latest entry, which has no errors. A function is compiled when it is first reached.
    pub fn run(&mut self, analysis: &Analysis) -> Result<Result<(), RuntimeError>, RunError> {
        let Some(top_level) = analysis.program().entry else { return Ok(Ok(())) };
        let compilation = Compilation::new(analysis, Options::new(Product::ReplEntry(&self.linked), self.level));
        let (plan, runtime) = (&compilation.plan, &*self.runtime);
        self.libraries.bind(&runtime.jit, plan.externals().map(|(name, _)| name));
        let undefined = runtime.jit.undefined(plan);
        if !undefined.is_empty() {
            return Err(RunError::Undefined(undefined));
        }
        let object = runtime.jit.add(&compilation)?;
        let stub = runtime.stub(analysis, top_level)?;
        runtime.watch_files(analysis, plan)?;
        // SAFETY: That is the name of the object's table.
        let calls = unsafe { call_index::calls_in(runtime.jit.lookup(&plan.site_table_symbol())?) };
        self.calls.chains.extend(calls.iter().copied());

        // SAFETY: It is the top-level code of a checked program, and a table leaves the index before the JIT.
        let outcome = unsafe { thread::with_call_index(&self.calls, || runtime.call_main(&stub, &[])) };
        streams::clear_input_error();

        let (functions, globals) = definitions(plan);
        if functions.is_empty() && globals.is_empty() && !gives_function_to_c(plan) {
            for (return_address, _) in &calls {
                self.calls.chains.remove(return_address);
            }
            // SAFETY: No later entry names anything in it, C has none of its functions, and its literals are elsewhere.
            unsafe { object.remove()? };
        }
        self.linked.functions.extend(functions);
        self.linked.globals.extend(globals);
        Ok(outcome.map(drop))
    }
}

/// What an entry's object has for later ones.
fn definitions(plan: &Plan) -> (Vec<FunctionId>, Vec<GlobalId>) {
    let functions = plan.units.iter().flat_map(|unit| &unit.functions).filter_map(|&function| match function {
        Instance::Source(id) if Some(id) != plan.program.entry => Some(id),
        _ => None,
    });
    let globals = plan.globals.iter().filter(|&&id| !matches!(plan.program[id].contents, Contents::External));
    (functions.collect(), globals.copied().collect())
}

fn gives_function_to_c(plan: &Plan) -> bool {
    plan.mir.functions.iter().any(|function| matches!(function.instance, Instance::Callback(..)))
}

/// Writes the shortest text that reads back as the same value, such as `0.1`, `2.0` or `1e-9`, and gives its length.
extern "C" fn format_floating(value: f64, is_float: bool, buffer: &mut [u8; 64]) -> i32 {
    let text = if is_float { format!("{:?}", value as f32) } else { format!("{value:?}") };
    buffer[..text.len()].copy_from_slice(text.to_lowercase().as_bytes());
    text.len() as i32
}
