//! Variables that last as long as the program.

use super::{ItemId, Node, State};
use crate::check::Context;
use crate::check::body::{BodyChecker, Initialization, Owner};
use crate::check::scopes::Resolution;
use crate::diagnostic::{Code, Diagnostic};
use crate::syntax::ast;
use crate::typed::*;

/// Code reaches its globals by 32-bit offsets, and needs room for itself.
const MAX_GLOBAL_BYTES: u64 = 1_500_000_000;

impl Context<'_> {
    pub(super) fn declare_global(&mut self, item: ItemId, id: ast::VariableId) -> GlobalId {
        let (variable, linkage) = (&self.ast[id], self.items.all[item].linkage);
        if !self.is_definition(Node::Variable(id)) {
            return BodyChecker::new(self, Owner::Constant).check_external(variable, linkage);
        }
        let mut checker = BodyChecker::new(self, Owner::TopLevel);
        // The initialiser is top-level code, whichever function needed the variable first.
        checker.cx.outermost_function = None;
        let (ty, lengths) = checker.check_variable_type(variable);
        let global = checker.cx.add_global(variable, ty, linkage);
        if !checker.cx.program[global].is_const && variable.dimensions.first() != Some(&None) {
            // Its type is complete, so its initialiser may take its size.
            checker.cx.items.all[item].state = State::Done(Resolution::Global(global));
        }
        let initialization = checker.check_global_initializer(global, variable, lengths);
        self.items.batch.initializations.insert(id, initialization);
        global
    }

    /// The code that the definition of a resolved top-level variable runs. An `extern` declaration has none.
    pub fn take_initialization(&mut self, id: ast::VariableId) -> Option<Initialization> {
        self.items.batch.initializations.remove(&id)
    }

    pub fn add_global(&mut self, variable: &ast::Variable, ty: Type, linkage: Linkage) -> GlobalId {
        let (name, span) = variable.name.map_or(("", variable.span), |name| (self.text(name.symbol), name.span));
        let (is_const, contents) = (self.is_const(variable.specifiers), Contents::Initial(Vec::new()));
        self.program.globals.alloc(Global {
            name: name.into(),
            span,
            ty,
            linkage,
            is_const,
            contents,
            ready_flag: None,
        })
    }

    pub fn add_ready_flag(&mut self, global: GlobalId) {
        let Global { ref name, span, is_const, .. } = self.program[global];
        let (name, contents) = (format!("{name}.ready").into(), Contents::Initial(Vec::new()));
        let flag =
            Global { name, span, ty: Type::BOOL, linkage: Linkage::Private, is_const, contents, ready_flag: None };
        self.program[global].ready_flag = Some(self.program.globals.alloc(flag));
    }

    /// Gives a global its final type, and counts it against the limit.
    pub fn size_global(&mut self, global: GlobalId, ty: Type) {
        self.program[global].ty = ty;
        let before = self.items.batch.global_bytes;
        let after = before.saturating_add(self.program.types.fixed_layout(ty).map_or(0, |layout| layout.size));
        self.items.batch.global_bytes = after;
        if before <= MAX_GLOBAL_BYTES && after > MAX_GLOBAL_BYTES {
            let message = "globals of fixed size may take at most 1.5 GB";
            let error = Diagnostic::new(Code::PastLimit, self.program[global].span, message);
            self.report(error.help("make it a local variable, or give it a length that is not a constant"));
        }
    }
}
