//! The variables that nested functions use. A function also captures what those that it calls or passes do,
//! which is known only when they are all checked.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Context;
use super::items::InstanceId;
use super::scopes::LocalVariable;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::typed::{Changes, FunctionId, Local};

#[derive(Default)]
pub struct Captures {
    /// The uses of each nested function.
    pub uses: FxHashMap<FunctionId, Vec<Use>>,
    /// What functions name themselves.
    pub direct: Vec<(FunctionId, Capture)>,
}

#[derive(Clone, Copy)]
pub struct Capture {
    pub variable: LocalVariable,
    /// Where its name is declared.
    pub span: Span,
}

impl Capture {
    /// What stands for the variable in a function that captures it.
    pub fn local(self) -> Local {
        let LocalVariable { ty, is_const, .. } = self.variable;
        Local { span: self.span, ty, is_const, is_reference: true, is_captured: false, changes: Changes::Freely }
    }
}

/// A place where a nested function is called or passed.
#[derive(Clone, Copy)]
pub struct Use {
    /// `None` for top-level code.
    pub user: Option<FunctionId>,
    /// The `Context::level` of the user.
    pub level: u32,
    pub instance: Option<InstanceId>,
    pub span: Span,
    pub is_for_c: bool,
}

impl Context<'_> {
    /// Hands each capture on from callee to caller, as far as the function that declares the variable.
    pub fn close_captures(&mut self) {
        let Captures { uses, direct: mut waiting } = std::mem::take(self.captures);
        let mut known: FxHashSet<_> = waiting.iter().map(|&(function, capture)| (function, capture.span)).collect();
        let mut refused = FxHashSet::default();
        while let Some((function, capture)) = waiting.pop() {
            for &used in uses.get(&function).into_iter().flatten() {
                if let Some(error) = self.misuse(function, capture, used)
                    && refused.insert(used.span)
                {
                    self.in_instance(self.file, used.instance).report(error);
                }
                if let Some(user) = used.user.filter(|_| capture.variable.level < used.level)
                    && known.insert((user, capture.span))
                {
                    let user_function = &mut self.program[user];
                    user_function
                        .captures
                        .extend(user_function.body.as_mut().map(|it| it.locals.alloc(capture.local())));
                    waiting.push((user, capture));
                }
            }
        }
    }

    fn misuse(&self, function: FunctionId, capture: Capture, used: Use) -> Option<Diagnostic> {
        let (function, variable) = (&self.program[function].name, self.sources.slice(capture.span));
        let error = if used.is_for_c {
            let message = format!("`{function}` uses `{variable}`, so it cannot be given to C");
            Diagnostic::new(Code::CannotCrossToC, used.span, message)
                .help("C can call only a function that captures nothing: make the variable global or `static`")
        } else if capture.variable.level == used.level && used.span.start < capture.variable.ready_at {
            let message = format!("`{function}` uses `{variable}`, which does not exist yet");
            Diagnostic::new(Code::OuterVariable, used.span, message).help(format!("declare `{variable}` above this"))
        } else {
            return None;
        };
        Some(error.also(capture.span, "it is declared here"))
    }
}
