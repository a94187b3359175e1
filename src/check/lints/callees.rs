//! What is known of the functions that a body calls, and recursion that cannot end.

use la_arena::ArenaMap;

use super::subject::Variable;
use super::unused::dropped_result;
use super::{Subject, Uses, flow};
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::source::Span;
use crate::typed::*;

/// The built-in functions that only give a value, apart from those of `<math.h>` and the tests of a character.
#[rustfmt::skip]
const PURE_BUILT_INS: [&str; 25] = [
    "tolower", "toupper", "strlen", "strcmp", "strncmp", "atoi", "atol", "atof", "filled", "index_of", "lower_bound",
    "has", "get", "keys", "values", "find", "starts_with", "ends_with", "split", "lines", "join", "trim", "replace",
    "to_lower", "to_upper",
];

#[derive(Clone, Copy)]
pub struct Summary {
    pub is_pure: bool,
    pub may_exit: bool,
    pub may_return: bool,
}

impl Summary {
    pub const UNKNOWN: Self = Self { is_pure: false, may_exit: false, may_return: true };

    pub fn of(subject: Subject, uses: &Uses, may_return: bool) -> Self {
        // An empty function is a stub, whose effects are yet to be written.
        let is_stub = subject.body.exprs.values().all(|expr| matches!(expr.kind, ExprKind::Constant(_)));
        Self { is_pure: uses.is_pure() && !is_stub, may_exit: !uses.exits.is_empty(), may_return }
    }
}

/// A diagnostic that depends on functions whose bodies may come later.
pub enum Pending {
    /// It stands if all of these can return.
    IfAllReturn(Vec<FunctionId>, Box<Diagnostic>),
    /// A call whose result is thrown away.
    DroppedResult(FunctionId, Span),
}

#[derive(Default)]
pub struct Callees {
    pub summaries: ArenaMap<FunctionId, Summary>,
    pub pending: Vec<Pending>,
}

impl Callees {
    pub fn summary(&self, function: FunctionId) -> Option<Summary> {
        self.summaries.get(function).copied()
    }

    pub fn never_returns(&self, function: FunctionId) -> bool {
        self.summary(function).is_some_and(|summary| !summary.may_return)
    }

    pub fn is_pure(&self, program: &Program, function: FunctionId) -> bool {
        is_pure_built_in(&program[function]) || self.summary(function).is_some_and(|summary| summary.is_pure)
    }

    /// Settles the pending diagnostics, once every body is checked.
    pub fn report_pending(&mut self, program: &Program, diagnostics: &mut Diagnostics) {
        for pending in std::mem::take(&mut self.pending) {
            match pending {
                Pending::IfAllReturn(callees, problem) if !callees.iter().any(|&it| self.never_returns(it)) => {
                    diagnostics.report(*problem);
                }
                Pending::DroppedResult(callee, span) if self.is_pure(program, callee) => {
                    diagnostics.report(dropped_result(&program[callee], span));
                }
                Pending::IfAllReturn(..) | Pending::DroppedResult(..) => {}
            }
        }
    }
}

pub fn is_pure_built_in(function: &Function) -> bool {
    if !matches!(function.origin, Origin::Prelude | Origin::Library) {
        return false;
    }
    let Signature { parameters, result, .. } = &function.signature;
    let is_math = parameters.first().is_some_and(|first| first.ty.number().is_some_and(Number::is_floating));
    let name = plain_name(function);
    *result != Type::Void
        && !parameters.iter().any(|parameter| parameter.passing().is_writable())
        && (is_math || name.starts_with("is") || PURE_BUILT_INS.contains(&name))
}

/// The name without any type arguments.
pub fn plain_name(function: &Function) -> &str {
    function.name.split('<').next().unwrap_or_default()
}

/// Whether it is C's `exit` or one of its kind, as the prelude or the program declares it.
pub fn stops_program(program: &Program, function: FunctionId) -> bool {
    let Function { name, body, .. } = &program[function];
    body.is_none() && matches!(&**name, "exit" | "abort" | "_Exit" | "_exit" | "quick_exit")
}

pub fn endless_recursion(subject: Subject, uses: &Uses, summary: Summary, diagnostics: &mut Diagnostics) {
    let (Some(function), Some(&first)) = (subject.function, uses.recursions.first()) else { return };
    let Function { name, span, origin, .. } = &subject.program[function];
    // In Kaleidoscope a call in tail position is a loop, which may be meant to go on for ever.
    if summary.may_exit || (*origin == Origin::Kaleidoscope && !summary.is_pure) {
        return;
    }
    if !flow::can_end_without(subject, &|callee| callee == function) && flow::can_end_without(subject, &|_| false) {
        let warning = Diagnostic::new(Code::EndlessRecursion, *span, format!("`{name}` calls itself on every path"));
        let help = "add a base case: a test that returns before the call";
        diagnostics.report(warning.also(subject.body[first].span, "it calls itself here").help(help));
    } else if summary.is_pure
        && let Some(&call) = uses.recursions.iter().find(|&&call| repeats_arguments(subject, uses, call))
    {
        let message = format!("`{name}` calls itself with the arguments that it was given");
        let warning = Diagnostic::new(Code::EndlessRecursion, subject.body[call].span, message);
        diagnostics.report(warning.help("each call must come nearer to the base case"));
    }
}

fn repeats_arguments(subject: Subject, uses: &Uses, call: ExprId) -> bool {
    let ExprKind::Call(_, arguments) = &subject.body[call].kind else { return false };
    arguments.iter().zip(subject.body.locals.iter()).all(|(&argument, (parameter, _))| {
        let parameter = Variable::Local(parameter);
        subject.variable(argument) == Some(parameter) && uses.writes_to(parameter).is_empty()
    })
}
