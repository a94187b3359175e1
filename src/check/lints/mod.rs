//! Warnings about likely mistakes. They read the program and change nothing.
//!
//! Most are passes over a finished body. `layout` reads a file's syntax tree. Those in `spelling`, with
//! `unused_value`, `dropped_fraction` and `oversized_constant`, are asked about one expression as it is checked,
//! because a typed body keeps neither parentheses nor full spans.
//!
//! A warning on correct code is a fault, so each lint wants evidence of the mistake, and is silent without it.

mod allowed;
mod bounds;
mod callees;
mod comments;
mod conditions;
mod copies;
mod division;
mod flow;
mod layout;
mod loans;
mod loops;
mod spelling;
mod subject;
mod switches;
mod unused;
mod uses;
mod values;
mod variables;

pub use callees::{Callees, Pending, Summary};
pub use flow::{missing_value, unchecked_before_end};
pub use spelling::misspelt_operation;
pub use subject::{Hiding, Subject, Written};
pub use unused::unused_value;
use uses::Uses;
pub use values::{dropped_fraction, index_fault, oversized_constant};

use crate::diagnostic::Diagnostics;
use crate::load::ParsedFile;
use crate::source::{Sources, Syntax};
use crate::syntax::ast::Ast;

/// What the lints learn of a body, beside its warnings.
pub struct Findings {
    pub reaches_end: bool,
    pub summary: Summary,
    pub pending: Vec<Pending>,
}

/// Reads the comments that silence warnings, and runs the lints that need no types.
pub fn run_on_files(sources: &Sources, ast: &Ast, files: &[ParsedFile], diagnostics: &mut Diagnostics) {
    for parsed in files {
        let file = &sources[parsed.id];
        if sources.is_built_in(file.span()) {
            continue;
        }
        allowed::read_comments(file, diagnostics);
        // After a syntax error, the tree may not be the one that the layout shows.
        if file.syntax == Syntax::Toy && !diagnostics.has_error_in(file.span()) {
            layout::check_file(ast, file, &parsed.statements, diagnostics);
        }
    }
}

/// Runs every pass over the code of a function or a file.
pub fn run(subject: Subject, diagnostics: &mut Diagnostics) -> Findings {
    let flow::Outcome { reaches_end, returns, loops, mut pending } = flow::follow_control(subject, diagnostics);
    if subject.is_damaged || subject.is_built_in {
        return Findings { reaches_end, summary: Summary::UNKNOWN, pending };
    }
    let uses = &Uses::of(subject);
    let summary = Summary::of(subject, uses, reaches_end || returns);
    variables::self_initialised(subject, diagnostics);
    unused::unused_variables(subject, diagnostics);
    callees::endless_recursion(subject, uses, summary, diagnostics);
    if subject.syntax == Syntax::Toy {
        run_on_expressions(subject, diagnostics);
        conditions::signed_against_unsigned(subject, uses, diagnostics);
        variables::futile_assignments(subject, uses, diagnostics);
        copies::lost_writes(subject, uses, diagnostics);
        loops::check_loops(subject, uses, &loops, diagnostics);
        pending.extend(unused::dropped_results(subject));
    }
    Findings { reaches_end, summary, pending }
}

/// Runs the passes that need no statements, which is all that a top-level variable's initialiser has.
pub fn run_on_expressions(subject: Subject, diagnostics: &mut Diagnostics) {
    if !subject.is_damaged && !subject.is_built_in {
        conditions::constant_conditions(subject, diagnostics);
        division::lost_fractions(subject, diagnostics);
    }
}
