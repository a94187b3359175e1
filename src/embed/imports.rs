//! What a hosted program may take from outside: the host's functions, and C's only if it is trusted.

use rustc_hash::FxHashMap;

use super::runtime::Host;
use super::shape::{Shape, Signature};
use crate::diagnostic::{Code, Diagnostic};
use crate::plan::Plan;
use crate::typed::*;

/// The index of the host function for each declaration that names one, or an error for each that misdescribes it.
pub(super) fn provided(program: &Program, hosts: &[Host]) -> Result<FxHashMap<FunctionId, usize>, Vec<Diagnostic>> {
    let by_name: FxHashMap<_, _> = hosts.iter().enumerate().map(|(index, host)| (&*host.name, index)).collect();
    let (mut provided, mut errors) = (FxHashMap::default(), Vec::new());
    for (id, function) in program.functions.iter() {
        let Some(&index) = by_name.get(&*function.name) else { continue };
        let ours = &hosts[index].signature;
        let suits = Signature::of(function, &program.types).is_some_and(|theirs| ours.suits(&theirs));
        if function.origin == Origin::Prelude {
            if suits && is_all_doubles(ours) {
                provided.insert(id, index);
            }
        } else if function.body.is_some() || function.origin == Origin::Library {
            continue;
        } else if suits {
            provided.insert(id, index);
        } else {
            let message = format!("this does not agree with the host's `{}`, which is `{ours}`", function.name);
            errors.push(Diagnostic::new(Code::ConflictingDeclaration, function.span, message));
        }
    }
    if errors.is_empty() { Ok(provided) } else { Err(errors) }
}

/// The host may replace a built-in that takes and gives only `double`, such as Kaleidoscope's `putchard`.
/// The run-time support relies on the others.
fn is_all_doubles(signature: &Signature) -> bool {
    signature.parameters.iter().chain([&signature.result]).all(|&shape| shape == Shape::Number(Number::Double))
}

/// An error for each `NULL` that stands for a reference, an array or a string, unless its callee may take that.
pub(super) fn refuse_nulls(program: &Program, may_take: impl Fn(FunctionId) -> bool) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    for body in program.functions.values().flat_map(|function| &function.body) {
        for expr in body.exprs.values() {
            if let ExprKind::Call(callee, ref arguments) = expr.kind
                && let Some(&null) = arguments.iter().find(|&&it| matches!(body[it].kind, ExprKind::Null))
                && !may_take(callee)
            {
                let message = format!("the host's `{}` cannot be given `NULL`", program[callee].name);
                errors.push(Diagnostic::new(Code::BadArgument, body[null].span, message));
            }
        }
    }
    errors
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

/// An error wherever a program reaches one of the library's functions that take a path.
pub(super) fn refuse_files(plan: &Plan) -> Vec<Diagnostic> {
    let program = plan.program;
    let own = plan.functions.iter().map(|&id| &program[id]).filter(|function| function.origin != Origin::Library);
    let mut errors = Vec::new();
    for expr in own.flat_map(|function| &function.body).flat_map(|body| body.exprs.values()) {
        let (ExprKind::Call(callee, _) | ExprKind::Function(callee)) = expr.kind else { continue };
        let Function { name, origin, .. } = &program[callee];
        if *origin == Origin::Library && ["fopen", "remove", "read_file", "write_file"].contains(&&**name) {
            let message = format!("`{name}` needs files, and this program has only the standard streams");
            let error = Diagnostic::new(Code::UndefinedInC, expr.span, message);
            errors.push(error.help("the host can give it files with `Compiler::allow_files`"));
        }
    }
    errors
}
