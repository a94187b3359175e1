//! What only Kaleidoscope has: functions that are known from their `def` onward and can be replaced,
//! its own idea of truth, `for` and `var`. Everything else goes the same way as Toy.

use rustc_hash::FxHashMap;

use super::Checker;
use super::frame::Owner;
use super::items::Node;
use super::scopes::{Meaning, Namespace};
use crate::diagnostic::{Code, Diagnostic};
use crate::load::ParsedFile;
use crate::operator::Comparison;
use crate::source::{SourceFile, Span, Syntax};
use crate::syntax::ast::{self, Name, Symbol};
use crate::syntax::kaleidoscope::PAIRS;
use crate::syntax::repair::paragraph_around;
use crate::typed::*;

/// The first `def` of each name, which is what an `extern` before it means.
pub type FirstDefinitions = FxHashMap<Symbol, ast::FunctionId>;

impl Checker<'_> {
    /// Makes an item of each `def` in files that are read as one text. The last of each name is public.
    pub(super) fn collect_definitions(&mut self, files: &[&ParsedFile]) -> FirstDefinitions {
        let mut first = FirstDefinitions::default();
        for file in files.iter().rev() {
            self.file = file.id;
            for &statement in file.statements.iter().rev() {
                let ast::StmtKind::Function(function) = self.ast[statement].kind else { continue };
                match first.insert(self.ast[function].name.symbol, function) {
                    None => self.collect_node(Node::Function(function)),
                    Some(_) => _ = self.new_item(Node::Function(function), Linkage::Private),
                }
            }
        }
        first
    }

    pub(super) fn kaleidoscope_item(
        &mut self,
        statement: ast::StmtId,
        first: &FirstDefinitions,
        code: &mut Vec<StmtId>,
    ) {
        let ast::Stmt { ref kind, span } = self.ast[statement];
        match *kind {
            ast::StmtKind::Function(function) => self.def(function),
            ast::StmtKind::Declaration(ref declaration) => {
                let [ast::Declarator::Prototype(function)] = declaration.declarators[..] else {
                    unreachable!("it is an `extern`")
                };
                self.external(function, first);
            }
            ast::StmtKind::Expr(expr, _) => {
                let arguments = vec![PrintArgument::Value(self.value(expr))];
                let print = Print { sink: Sink::Output, format: self.add_text(b"Evaluated to %f\n"), arguments };
                let print = self.add(ExprKind::Print(Box::new(print)), Type::INT, span);
                code.push(self.add_stmt(StmtKind::Evaluate(print), span));
            }
            _ => self.frame.is_damaged = true,
        }
    }

    fn def(&mut self, id: ast::FunctionId) {
        let (name, Meaning::Function(function)) = (self.ast[id].name, self.resolve_node(Node::Function(id))) else {
            return;
        };
        let replaced = self.items.batch.callable.insert(name.symbol, function);
        if let Some(replaced) =
            replaced.filter(|&replaced| replaced != function && self.program[replaced].origin != Origin::Prelude)
        {
            self.warn_of_replacement(name, replaced);
        }
        self.define_function(id);
    }

    /// An `extern` names a function already known, or the next `def`, or one in Toy, or else one in C.
    fn external(&mut self, id: ast::FunctionId, first: &FirstDefinitions) {
        let written = &self.ast[id];
        let name = written.name;
        let declared = self.new_function(written, Linkage::Public);
        let known = self.callable(name.symbol).map(Meaning::Function);
        let known = known.or_else(|| first.get(&name.symbol).map(|&def| self.resolve_node(Node::Function(def))));
        let builtin = self.program.runtime.get(self.text(name.symbol)).copied();
        let function = match known.or_else(|| self.linked(name)) {
            Some(Meaning::Function(function)) => {
                self.note_use(name.span, self.program[function].span);
                if !self.agree(&declared.signature, &self.program[function].signature) {
                    let message = format!("`{}` is declared with two different lists of parameters", declared.name);
                    let error = Diagnostic::new(Code::ConflictingDeclaration, name.span, message);
                    self.report(error.also(self.program[function].span, "the other declaration"));
                }
                function
            }
            _ => builtin
                .filter(|&builtin| self.agree(&declared.signature, &self.program[builtin].signature))
                .unwrap_or_else(|| {
                    let function = self.program.functions.alloc(declared);
                    self.note_meaning(name.span, Meaning::Function(function), None);
                    function
                }),
        };
        self.items.batch.callable.insert(name.symbol, function);
    }

    fn callable(&self, name: Symbol) -> Option<FunctionId> {
        let earlier = || self.earlier_function(name).or(self.items.earlier_extern(name));
        self.items.batch.callable.get(&name).copied().or_else(earlier)
    }

    pub(super) fn kaleidoscope_call(&mut self, name: Name, arguments: &[ast::ExprId], span: Span) -> ExprId {
        let text = self.text(name.symbol);
        let builtin = ["putchard", "printd"].contains(&text).then(|| self.program.runtime[text]);
        let is_operator = !text.ends_with(|letter: char| letter.is_alphanumeric() || letter == '_');
        match self.callable(name.symbol).or(builtin) {
            Some(_) if is_operator && self.ast.damaged_names.contains(&name.symbol) => {}
            Some(function) => {
                self.note_use(name.span, self.program[function].span);
                return self.call_function(function, arguments, span);
            }
            None => self.unknown_function(name, is_operator),
        }
        self.skip_arguments(arguments, span)
    }

    fn unknown_function(&mut self, name: Name, is_operator: bool) {
        let text = self.text(name.symbol);
        let error = |message| Diagnostic::new(Code::UnknownName, name.span, message);
        if is_operator {
            // Each misplaced operator is a mistake of its own.
            self.unknown_names.remove(&(name.symbol, None));
        }
        if !self.is_news(name, false) {
            if is_operator && self.frame.owner == Owner::TopLevel && self.diagnostics.can_mute() {
                self.diagnostics.mute(paragraph_around(&self.sources[self.file], name.span));
            }
            return;
        }
        if let Some(&later) = self.items.batch.own.get(&(self.file, (Namespace::Value, name.symbol))) {
            let error = error(format!("`{text}` is used before it is declared"))
                .also(self.items.all[later].site.span, "defined here");
            self.report(error.help("move its `def` up, or declare it first with `extern`"));
        } else if is_operator {
            self.report_in_item(unknown_operator(&self.sources[self.file], name.span));
        } else if self
            .program
            .runtime
            .get(text)
            .is_some_and(|&builtin| self.program[builtin].signature.result == Type::DOUBLE)
        {
            self.report(
                error(format!("`{text}` is not declared")).help(format!("to use C's, write `extern {text}(..)` first")),
            );
        } else {
            self.report_unknown(name, "function");
        }
    }

    /// An item ends at the first token that cannot continue it, so a mistake can cut a `def` in two.
    /// Its second half is then top-level code, in which none of its variables is known.
    pub(super) fn report_in_item(&mut self, error: Diagnostic) {
        if self.syntax() != Syntax::Kaleidoscope || self.frame.owner != Owner::TopLevel {
            return self.report(error);
        }
        let file = &self.sources[self.file];
        let paragraph = paragraph_around(file, error.span());
        let before = file.slice(Span::new(paragraph.start, error.span().start));
        let is_cut = before.starts_with("def ") && !before.contains(';');
        let help = "the `def` has ended before this: is an operator missing?";
        let is_operator = !file.slice(error.span()).starts_with(|letter: char| letter.is_alphabetic() || letter == '_');
        if !is_cut || !self.diagnostics.has_error_in(paragraph) {
            self.report(if is_cut && error.help.is_none() && error.fix.is_none() { error.help(help) } else { error });
        }
        if is_cut || is_operator {
            self.diagnostics.mute(paragraph);
        }
    }

    /// Functions have names of their own, and there are no globals.
    pub(super) fn kaleidoscope_variable(&mut self, name: Name) -> Option<(Meaning, Span)> {
        self.scopes.find((Namespace::Value, name.symbol))?;
        self.find(Namespace::Value, name)
    }

    pub(super) fn prefix_operator(&mut self, symbol: Symbol, operand: ast::ExprId, span: Span) -> ExprId {
        let length = ast::UnaryOp::Defined(symbol).text(self.ast).len() as u32;
        let name = Name { symbol, span: Span::new(span.start, span.start + length) };
        self.nested(span, |checker| checker.kaleidoscope_call(name, &[operand], span))
            .unwrap_or_else(|| self.invalid(span))
    }

    /// `a < b` is `!(a >= b)`, which holds for NaN.
    pub(super) fn unordered(&mut self, op: Comparison, left: ast::ExprId, right: ast::ExprId, span: Span) -> ExprId {
        let (left, right) = (self.value(left), self.value(right));
        let opposite = self.compare(op.negated(), left, right, span);
        let holds = self.apply_unary(UnaryOp::Not, opposite, span);
        self.convert(holds, Type::DOUBLE)
    }

    pub(super) fn kaleidoscope_truth(&mut self, value: ExprId, span: Span) -> ExprId {
        match self.frame.body[value].kind {
            ExprKind::Convert(comparison) if self.type_of(comparison) == Type::BOOL => comparison,
            _ => self.apply_unary(UnaryOp::IsOrderedNonZero, value, span),
        }
    }

    /// Checks a variable's initialiser, where its name still has its outer meaning, and then declares it.
    fn introduce(&mut self, id: ast::VariableId, deserves_use: bool) -> (LocalId, ExprId) {
        let ast::Variable { name, initializer, span, .. } = self.ast[id];
        let name = name.expect("the grammar gives it a name");
        let value = match initializer {
            Some(written) => self.operand(written),
            None => self.zero(Type::DOUBLE, span),
        };
        let local = self.add_local(Local {
            span: name.span,
            ty: Type::DOUBLE,
            is_const: false,
            is_reference: false,
            changes: Changes::Never,
        });
        let meaning = Meaning::Local(local, self.frame.level as u32);
        self.scopes.bind((Namespace::Value, name.symbol), meaning, name.span);
        self.note_variable(name, meaning);
        self.frame.usage[local].deserves_use = deserves_use;
        (local, value)
    }

    pub(super) fn for_in(
        &mut self,
        counter: ast::VariableId,
        test: ast::ExprId,
        step: Option<ast::ExprId>,
        body: ast::ExprId,
        span: Span,
    ) -> ExprId {
        self.scoped(span, |checker| {
            let (counter, start) = checker.introduce(counter, false);
            let test = checker.nested_expr(test, Self::condition);
            let step = match step {
                Some(step) => checker.operand(step),
                None => checker.constant(Constant::Floating(1.0), Type::DOUBLE, span),
            };
            let body = checker.operand(body);
            if checker.frame.body[counter].changes == Changes::Never {
                checker.frame.body[counter].changes = Changes::AsCounter;
            }
            checker.add(ExprKind::Repeat { counter, start, body, step, test }, Type::DOUBLE, span)
        })
    }

    pub(super) fn var_in(&mut self, variables: &[ast::VariableId], body: ast::ExprId, span: Span) -> ExprId {
        self.scoped(span, |checker| {
            let locals: Vec<_> = variables.iter().map(|&variable| checker.introduce(variable, true)).collect();
            let body = checker.operand(body);
            locals.into_iter().rev().fold(body, |body, (local, value)| {
                checker.add(ExprKind::Let { local, value, body }, Type::DOUBLE, span)
            })
        })
    }
}

/// Until it is declared, an operator such as `<=` is read as two.
fn unknown_operator(file: &SourceFile, span: Span) -> Diagnostic {
    let (op, at) = (file.slice(span), file.range_of(span).start);
    let is_written = |pair: &&str| [at.saturating_sub(1), at].iter().any(|&at| file.text.get(at..at + 2) == Some(pair));
    let (message, help) = match PAIRS.into_iter().find(is_written) {
        Some(pair) => (format!("there is no operator `{pair}`"), format!("`def binary{pair} 9 (a b) ..`")),
        None if "=<>+*/".contains(op) => {
            return Diagnostic::new(Code::UnknownName, span, format!("`{op}` needs a value on its left"));
        }
        None => (
            format!("`{op}` is not an operator that can stand here"),
            format!("`def unary{op}(a) ..` or `def binary{op} 30 (a b) ..`"),
        ),
    };
    Diagnostic::new(Code::UnknownName, span, message)
        .help(format!("only `= < > + - * /` are built in; define any other first, with {help}"))
}
