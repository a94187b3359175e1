//! What a hosted program may take from outside: the host's functions, and C's only if it is trusted.

use rustc_hash::FxHashMap;

use super::runtime::Host;
use super::shape::{Shape, Signature};
use crate::codegen::Plan;
use crate::diagnostic::{Code, Diagnostic};
use crate::typed::*;

/// What a program may do that Toy cannot vouch for. Only an `unsafe` call widens it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Trust {
    pub(super) may_use_c: bool,
}

impl crate::Compiler {
    /// Lets programs use the C functions and variables that they declare, which are looked for in this process.
    ///
    /// # Safety
    /// Every program that is compiled must declare them rightly and use them soundly, from every thread that
    /// calls it. C must not keep a pointer to a program's data once the program is dropped.
    pub unsafe fn allow_c(mut self) -> Self {
        self.trust.may_use_c = true;
        self
    }
}

/// The index of the host function for each declaration that names one, or an error for each that misdescribes it.
pub(super) fn provided(program: &Program, hosts: &[Host]) -> Result<FxHashMap<FunctionId, usize>, Vec<Diagnostic>> {
    let by_name: FxHashMap<_, _> = hosts.iter().enumerate().map(|(index, host)| (&*host.name, index)).collect();
    let (mut provided, mut errors) = (FxHashMap::default(), Vec::new());
    for (id, function) in program.functions.iter() {
        let Some(&index) = by_name.get(&*function.name) else { continue };
        let ours = &hosts[index].signature;
        let suits = Signature::of(function, &program.types).is_some_and(|theirs| ours.suits(&theirs));
        match function.origin {
            Origin::Prelude if suits && is_kaleidoscopes(ours) => _ = provided.insert(id, index),
            _ if function.origin == Origin::Prelude || function.body.is_some() => {}
            _ if suits => _ = provided.insert(id, index),
            _ => errors.push(Diagnostic::new(
                Code::ConflictingDeclaration,
                function.span,
                format!("this does not agree with the host's `{}`, which is `{ours}`", function.name),
            )),
        }
    }
    if errors.is_empty() { Ok(provided) } else { Err(errors) }
}

/// Kaleidoscope's `extern putchard(c)` names the built-in, so the host may replace such a one. The run-time
/// support relies on the others.
fn is_kaleidoscopes(signature: &Signature) -> bool {
    signature.parameters.iter().chain([&signature.result]).all(|&shape| shape == Shape::Number(Number::Double))
}

/// An error for each thing from C that a plan reaches, other than what is built in.
pub(super) fn refuse_c(plan: &Plan) -> Vec<Diagnostic> {
    let program = plan.program;
    let is_builtin = |function: &Function| {
        let builtin = program.runtime.get(&function.name).map(|&builtin| &program[builtin]);
        let builtin = builtin.filter(|builtin| builtin.linkage == Linkage::Public && builtin.body.is_none());
        let signature = |function| Signature::of(function, &program.types);
        builtin.and_then(signature).is_some_and(|builtin| Some(builtin) == signature(function))
    };
    let functions = plan.c_functions().filter(|function| !is_builtin(function)).map(|it| (&it.name, it.span));
    let error = |(name, span)| {
        Diagnostic::new(Code::UndefinedInC, span, format!("`{name}` is not defined, here or by the host")).help(
            "the host can supply a function with `Compiler::host`, or trust this program with `Compiler::allow_c`",
        )
    };
    functions.chain(plan.c_variables().map(|it| (&it.name, it.span))).map(error).collect()
}
