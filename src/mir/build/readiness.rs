//! The test that a global's declaration has run, for the few globals that a function might use before it has.

use rustc_hash::{FxHashMap, FxHashSet};

use super::builder::Builder;
use crate::mir::{Access, Scalar, Symbol};
use crate::options::Product;
use crate::source::Span;
use crate::typed::*;

/// The checker has refused the early uses in top-level code itself.
#[derive(Default)]
pub struct EarlyUses {
    /// Under a host, top-level code may stop half-way, and functions can still be called afterwards.
    tests_all: bool,
    /// Otherwise, the globals that are tested.
    globals: FxHashSet<GlobalId>,
    /// What each declaration in the entry makes ready.
    declared_by: FxHashMap<StmtId, GlobalId>,
    declared_by_entry: FxHashSet<GlobalId>,
}

impl EarlyUses {
    pub fn of(program: &Program, product: Product) -> Self {
        let Some(entry) = program.entry.and_then(|entry| program[entry].body.as_ref()) else { return Self::default() };
        let tests_all = product.is_hosted();
        let globals = if tests_all { FxHashSet::default() } else { reached_early(program, entry, product) };
        let declared_by: FxHashMap<_, _> = entry.initializations.iter().map(|it| (it.statement, it.global)).collect();
        Self { tests_all, globals, declared_by_entry: declared_by.values().copied().collect(), declared_by }
    }
}

/// Follows top-level code in order, and from it each function when it is first called or passed.
fn reached_early(program: &Program, entry: &Body, product: Product) -> FxHashSet<GlobalId> {
    let mut unready: FxHashSet<_> = entry.initializations.iter().map(|it| it.global).collect();
    let (mut early, mut seen) = (FxHashSet::default(), FxHashSet::default());
    // C can call an exported function at any time.
    let is_exported =
        |function: &Function| product.exports() && function.linkage == Linkage::Public && &*function.name != "main";
    let mut waiting: Vec<_> = program.functions.iter().filter(|(_, it)| is_exported(it)).map(|(id, _)| id).collect();
    for expr in entry.exprs.values() {
        if unready.is_empty() {
            break;
        }
        waiting.extend(function_in(expr));
        while let Some(function) = waiting.pop() {
            let Some(body) = program[function].body.as_ref().filter(|_| seen.insert(function)) else { continue };
            for inner in body.exprs.values() {
                waiting.extend(function_in(inner));
                if let ExprKind::Global(global) = inner.kind
                    && unready.contains(&global)
                {
                    early.insert(global);
                }
            }
        }
        // Top-level code first names such a global in its declaration, after the initialiser.
        if let ExprKind::Global(global) = expr.kind {
            unready.remove(&global);
        }
    }
    early
}

/// The function that an expression calls or passes.
pub fn function_in(expr: &Expr) -> Option<FunctionId> {
    if let ExprKind::Call(function, _) | ExprKind::Function(function) = expr.kind { Some(function) } else { None }
}

impl Builder<'_> {
    fn ready_flag(&self, global: GlobalId) -> Option<Symbol> {
        let flag = self.program[global].ready_flag.filter(|_| self.checks != Checks::Unchecked)?;
        let EarlyUses { tests_all, globals, .. } = self.context.early_uses();
        (*tests_all || globals.contains(&global)).then_some(Symbol::Global(flag))
    }

    pub fn check_ready(&mut self, global: GlobalId, span: Span) {
        let Some(flag) = self.ready_flag(global) else { return };
        if self.is_in_entry() && self.context.early_uses().declared_by_entry.contains(&global) {
            return;
        }
        let flag = self.mir.symbol(flag);
        let is_ready = self.mir.load(flag, Scalar::BOOL, Access::Variable);
        let message = format!("`{}` is used before its declaration has run", self.program[global].name);
        let message = self.bytes(message.as_bytes());
        self.require(is_ready, Runtime::Fail, &message, span);
    }

    /// Records that a statement has run, if it declares a global that is tested.
    pub fn note_ready(&mut self, statement: StmtId) {
        if self.is_in_entry()
            && self.is_live()
            && let Some(&global) = self.context.early_uses().declared_by.get(&statement)
            && let Some(flag) = self.ready_flag(global)
        {
            let (flag, yes) = (self.mir.symbol(flag), self.mir.bool(true));
            self.mir.store(flag, yes, Access::Variable);
        }
    }

    /// An entry that declares nothing at run time has nothing to record, and is tested as any function is.
    fn is_in_entry(&self) -> bool {
        !self.body.initializations.is_empty()
    }
}
