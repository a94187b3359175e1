//! What is marked in the source: diagnostics, and the checks that toyc's passes could not remove.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::lines::Lines;
use crate::diagnostic::Diagnostic;
use crate::mir::{Cfg, Heat, Op, Overflow};
use crate::plan::Plan;
use crate::source::Span;
use crate::typed::Runtime;

#[derive(Clone)]
pub struct Mark {
    pub span: Span,
    pub kind: Kind,
    /// What is written at the end of the line.
    pub note: String,
}

/// From the most important to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Error,
    Warning,
    Check,
    SlowPathCheck,
}

impl Kind {
    pub fn class(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Check => "check",
            Self::SlowPathCheck => "slow-check",
        }
    }
}

pub fn of_diagnostic(diagnostic: &Diagnostic) -> Mark {
    let kind = if diagnostic.is_error() { Kind::Error } else { Kind::Warning };
    Mark { span: diagnostic.span(), kind, note: format!("{} {}", kind.class(), diagnostic.code.text()) }
}

/// A check that has been copied counts as its most costly copy.
pub fn checks(plan: &Plan, lines: &Lines) -> Vec<Mark> {
    let mut found = BTreeMap::new();
    for (_, body) in plan.definitions(&plan.units[0]) {
        let slow_loops = Cfg::of(body).loops(body).into_iter().filter(|it| body[it.header].heat == Heat::Cold);
        let slow_blocks: FxHashSet<_> = slow_loops.flat_map(|it| it.blocks).collect();
        for &block in &body.order {
            let kind = if slow_blocks.contains(&block) { Kind::SlowPathCheck } else { Kind::Check };
            for &value in &body[block].code {
                let failure = match &body[value].op {
                    Op::Check(check) => check.failure,
                    Op::Arithmetic(_, Overflow::Checked, ..) => Runtime::FailOverflow,
                    _ => continue,
                };
                if let Some(span) = lines.shown_span(body, body[value].site) {
                    let known = found.entry((span.before(), subject(failure))).or_insert(kind);
                    *known = kind.min(*known);
                }
            }
        }
    }
    let mark = |((span, subject), kind)| {
        let place = if kind == Kind::SlowPathCheck { ", slow path only" } else { "" };
        Mark { span, kind, note: format!("{subject} check{place}") }
    };
    found.into_iter().map(mark).collect()
}

/// `fail_unsigned_index` ends an "unsigned index" check.
fn subject(failure: Runtime) -> String {
    failure.name().strip_prefix("fail_").unwrap_or("run-time").replace('_', " ")
}
