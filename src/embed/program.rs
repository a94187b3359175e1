//! A compiled program whose functions a Rust host can call.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Mutex;

use rustc_hash::FxHashMap;

use super::runtime::{Runtime, Stub};
use super::shape::Signature;
use super::values::{Arguments, FromToy};
use super::{Compiler, Diagnostic, LookupError, RuntimeError, RuntimeErrorKind, imports};
use crate::analysis::Analysis;
use crate::compile::Compilation;
use crate::jit::RunError;
use crate::mir::Instance;
use crate::options::{Host, Options, Product};
use crate::plan::Plan;
use crate::typed::{self, Checks, Contents, ExprKind, Linkage, Origin};

/// A program's code and variables, in this process. Dropping it frees them.
///
/// Threads can share one. If it has variables that last between calls, they take turns in it; otherwise they
/// run at the same time.
pub struct Program {
    runtime: Runtime,
    /// `None` for a function whose signature Rust cannot express.
    functions: FxHashMap<Box<str>, Option<(Signature, Stub)>>,
    main: Option<Stub>,
    awaits_run: bool,
    warnings: Vec<Diagnostic>,
}

/// A function of a [`Program`] that takes `A` and gives `R`. It borrows the program, so it cannot outlive its code.
///
/// ```compile_fail,E0505
/// let program = toyc::compile("int one() { 1 }").unwrap();
/// let one = program.function::<(), i32>("one").unwrap();
/// drop(program);
/// one.call(());
/// ```
pub struct Function<'program, A, R> {
    runtime: &'program Runtime,
    stub: &'program Stub,
    signature: PhantomData<fn() -> (A, R)>,
}

impl Program {
    pub(super) fn link(analysis: &Analysis, compiler: &Compiler) -> Result<Self, RunError> {
        let program = analysis.program();
        assert!(!analysis.has_errors() && program.checks != Checks::Unchecked);
        let public = program.functions.iter().filter(|(_, it)| is_public(it));
        let public: Vec<_> = public.map(|(id, it)| (id, Signature::of(it, &program.types))).collect();
        let callable = public.iter().filter(|(_, signature)| signature.is_some()).map(|(id, _)| *id);
        let provided = imports::provided(program, &compiler.hosts).map_err(RunError::Undefined)?;
        let nulls = imports::refuse_nulls(program, |callee| compiler.allows_c && !provided.contains_key(&callee));
        if !nulls.is_empty() {
            return Err(RunError::Undefined(nulls));
        }
        let host = Host { called: callable.collect(), provided };
        let compilation = Compilation::new(analysis, Options::new(Product::Embedded(&host), compiler.level))
            .with_cache(compiler.cache.clone());
        let mut runtime = runtime_for(&compilation.plan, compiler)?;
        runtime.jit.add(&compilation)?;
        runtime.watch_files(analysis, &compilation.plan)?;
        if compilation.plan.mir.index_of(Instance::Destructor).is_some() {
            runtime.find_destructor(&compilation.plan)?;
        }
        let mut functions = FxHashMap::default();
        for (id, signature) in public {
            let export = match signature {
                Some(signature) => Some((signature, runtime.stub(analysis, id)?)),
                None => None,
            };
            functions.insert(program[id].name.clone(), export);
        }
        Ok(Self {
            functions,
            main: program.entry.map(|id| runtime.stub(analysis, id)).transpose()?,
            awaits_run: top_level_uses_variables(program),
            warnings: Diagnostic::all(analysis.sources(), &analysis.diagnostics),
            runtime,
        })
    }

    /// Finds a function that is not `static`, and checks that it takes `A` and gives `R`.
    ///
    /// ```
    /// let program = toyc::compile("void scale(double a[], double by) { for (int i = 0; i < len(a); i++) a[i] *= by }")?;
    /// let mut numbers = [1.0, 2.0];
    /// program.function::<(&mut [f64], f64), ()>("scale")?.call((&mut numbers, 3.0))?;
    /// assert_eq!(numbers, [3.0, 6.0]);
    ///
    /// let wrong = program.function::<(&[f64], f64), ()>("scale").unwrap_err();
    /// assert_eq!(wrong.to_string(), "`scale` is `fn(&mut [f64], f64)`, not `fn(&[f64], f64)`");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn function<A: Arguments, R: FromToy>(&self, name: &str) -> Result<Function<'_, A, R>, LookupError> {
        let wanted = Signature { parameters: A::SHAPES.into(), result: R::SHAPE };
        let (found, name) = (self.functions.get(name), name.to_owned());
        match found {
            None => Err(LookupError::Missing { name }),
            Some(None) => Err(LookupError::Unsupported { name }),
            Some(Some((actual, _))) if !wanted.suits(actual) => {
                Err(LookupError::Mismatch { name, actual: actual.to_string(), wanted: wanted.to_string() })
            }
            Some(_) if self.awaits_run => Err(LookupError::NotRun { name }),
            Some(Some((_, stub))) => Ok(Function { runtime: &self.runtime, stub, signature: PhantomData }),
        }
    }

    /// Runs the top-level statements and then `main`, and gives the exit status, which is 0 if there are neither.
    ///
    /// ```
    /// let mut program = toyc::compile("int main(string args[]) { exit(atoi(args[0])) }")?;
    /// assert_eq!(program.run(&["7"])?, 7);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn run(&mut self, arguments: &[&str]) -> Result<i32, RuntimeError> {
        let Some(main) = &self.main else { return Ok(0) };
        self.awaits_run = false;
        // SAFETY: It is the program's top-level code, and no call can be using the arrays that it makes anew.
        match unsafe { self.runtime.call_main(main, arguments) } {
            Err(RuntimeError { kind: RuntimeErrorKind::Exit(status), .. }) => Ok(status),
            outcome => outcome,
        }
    }

    /// What the compiler warned of.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}

impl<A: Arguments, R: FromToy> Function<'_, A, R> {
    /// Calls the function. After an error the program is as that call left it, and can be called again.
    pub fn call(&self, arguments: A::Values<'_>) -> Result<R, RuntimeError> {
        // SAFETY: The lookup has checked both types, and the arguments are borrowed until the call ends.
        unsafe { self.runtime.call(self.stub, |writer| A::write_all(arguments, writer), |reader| R::read(reader)) }
    }
}

impl<A, R> Clone for Function<'_, A, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A, R> Copy for Function<'_, A, R> {}

impl<A, R> fmt::Debug for Function<'_, A, R> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Function").field(&self.stub).finish()
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Program").field("functions", &self.functions.keys()).finish_non_exhaustive()
    }
}

fn is_public(function: &typed::Function) -> bool {
    let is_own = matches!(function.origin, Origin::Toy | Origin::Kaleidoscope);
    is_own && function.linkage == Linkage::Public && function.body.is_some()
}

/// A runtime with the precautions that a plan's code needs, if that code may be run at all.
fn runtime_for(plan: &Plan, compiler: &Compiler) -> Result<Runtime, RunError> {
    let mut runtime = Runtime::new(compiler.hosts.clone())?;
    let mut errors = if compiler.allows_c { runtime.jit.undefined(plan) } else { imports::refuse_c(plan) };
    if !compiler.allows_files {
        errors.extend(imports::refuse_files(plan));
    }
    if !errors.is_empty() {
        return Err(RunError::Undefined(errors));
    }
    let program = plan.program;
    let variables = || {
        plan.globals
            .iter()
            .map(|&id| &program[id])
            .filter(|it| matches!(it.contents, Contents::Initial(_) | Contents::Computed(_)))
    };
    // A `const` one is written only by `run`, which has the program to itself.
    runtime.globals_lock = variables().any(|variable| !variable.is_const).then(Mutex::default);
    runtime.prints = plan.may_print;
    Ok(runtime)
}

/// Whether the program's functions could find a variable that top-level code has yet to set.
fn top_level_uses_variables(program: &typed::Program) -> bool {
    let mut exprs = program.entry.iter().flat_map(|&id| &program[id].body).flat_map(|body| body.exprs.values());
    exprs.any(|expr| matches!(expr.kind, ExprKind::Global(id) if matches!(program[id].contents, Contents::Initial(_))))
}
