//! Running a whole program as this process.

use std::ffi::CString;

use super::Jit;
use crate::codegen::{Plan, Product};
use crate::compile::Compilation;
use crate::diagnostic::{Code, Diagnostic};
use crate::llvm::Architecture;
use crate::timings::measure;
use crate::typed::{Contents, Origin};

pub enum RunError {
    /// The program needs things from C that this process lacks.
    Undefined(Vec<Diagnostic>),
    Failed(String),
}

/// Compiles a program and runs it, and gives its exit status. `before_main` is called when it is linked.
///
/// The program takes the process over, as a built one would: it may exit, and it sets signal handlers.
/// What the C functions that it declares do is outside Toy's guarantees, and so this is not for hosts.
pub fn run(compilation: &Compilation, arguments: &[CString], before_main: impl FnOnce()) -> Result<i32, RunError> {
    let plan = &compilation.plan;
    assert!(plan.options.product == Product::Jit && plan.options.architecture == Architecture::HOST);
    // It is never freed, since C may hold on to the program's data, as `setvbuf` does.
    let jit = &*Box::leak(Box::new(measure("link", Jit::new).map_err(RunError::Failed)?));
    let undefined = jit.undefined(plan);
    if !undefined.is_empty() {
        return Err(RunError::Undefined(undefined));
    }
    let object = compilation.object().map_err(|error| RunError::Failed(error.to_string()))?;
    let link = || {
        jit.map_big_globals(plan)?;
        // SAFETY: The object is LLVM's own, for this machine, and Toy has no thread-local variables.
        unsafe { jit.add_object(&object) }?;
        jit.lookup("main")
    };
    measure("link", link).map_err(RunError::Failed)?;
    before_main();
    // SAFETY: Rust ignores SIGPIPE, but a built program would end by it. `main` is the checked program's.
    unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_DFL);
        jit.run_main(arguments).map_err(RunError::Failed)
    }
}

impl Jit {
    /// An error at the declaration of each C function or variable that is reached and cannot be found.
    pub fn undefined(&self, plan: &Plan) -> Vec<Diagnostic> {
        let functions = plan.functions.iter().map(|&id| &plan.program[id]);
        let functions =
            functions.filter(|it| it.body.is_none() && it.origin != Origin::Prelude).map(|it| (&it.name, it.span));
        let globals = plan.globals.iter().map(|&id| &plan.program[id]);
        let globals = globals.filter(|it| matches!(it.contents, Contents::External)).map(|it| (&it.name, it.span));
        let error = |(name, span)| {
            Diagnostic::new(Code::UndefinedInC, span, format!("`{name}` is not defined, here or in the C library"))
                .help("define it, or use `toyc build` and give it the library that does")
        };
        functions.chain(globals).filter(|(name, _)| !self.can_resolve(name)).map(error).collect()
    }

    pub fn map_big_globals(&self, plan: &Plan) -> Result<(), String> {
        for &global in plan.globals.iter().filter(|&&global| plan.is_mapped(global)) {
            self.define_zeroed(
                &plan.global_symbol(global),
                plan.program.types.layout(plan.program[global].ty).size as usize,
            )?;
        }
        Ok(())
    }
}
