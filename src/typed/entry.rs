//! One `main` instead of two, for a debugger.

use super::*;

impl Program {
    /// Gives the entry the body of `main`, if all that it does is call `main` and nothing else does.
    ///
    /// The entry is C's `main`, so otherwise `break main` stops twice, and first where there is no source.
    pub fn merge_main_into_entry(&mut self) {
        let Some((entry, main)) = self.entry.and_then(|entry| Some((entry, self.sole_callee(entry)?))) else { return };
        let mut body = self.functions[main].body.take().expect("`main` is defined");
        if self[main].signature.result != Type::INT {
            body.return_zero_throughout();
        }
        if !self[main].signature.parameters.is_empty() {
            body.declare_arguments();
        }
        self.functions[entry].body = Some(body);
    }

    fn sole_callee(&self, entry: FunctionId) -> Option<FunctionId> {
        let calls = self.functions.values().flat_map(|function| &function.body).flat_map(|body| body.exprs.values());
        let mut mains = calls.filter_map(|expr| match expr.kind {
            ExprKind::Call(callee, _) if self[callee].span == self[entry].span => Some(callee),
            _ => None,
        });
        mains.next().filter(|_| mains.next().is_none())
    }
}

impl Body {
    /// `return value` becomes `return value, 0`, and the end gets a `return 0`.
    fn return_zero_throughout(&mut self) {
        let end = self.stmts.alloc(Stmt { kind: StmtKind::Return(None), span: self.end });
        self.statements.push(end);
        for stmt in self.stmts.values_mut() {
            let StmtKind::Return(value) = &mut stmt.kind else { continue };
            let mut int = |kind| self.exprs.alloc(Expr { kind, ty: Type::INT, span: stmt.span });
            let zero = int(ExprKind::Constant(Constant::Integer(0)));
            *value = Some(value.map_or(zero, |value| int(ExprKind::Comma(value, zero))));
        }
    }

    /// The one parameter becomes a variable that starts as the program's arguments.
    fn declare_arguments(&mut self) {
        let (local, &Local { ty, span, .. }) = self.locals.iter().next().expect("parameters come first");
        let arguments = self.exprs.alloc(Expr { kind: ExprKind::ProgramArguments, ty, span });
        let declaration = self.stmts.alloc(Stmt { kind: StmtKind::Declare(local, Some(arguments)), span });
        self.statements.insert(0, declaration);
    }
}
