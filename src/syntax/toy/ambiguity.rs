//! Statements that parse, but that C or a reader would take another way. They are errors, so that no program
//! changes its meaning silently.
//!
//! ```text
//! int kept = gross        if (n == 0) return      if (best < 5)
//!     -tax                printf("%d", n)             int best = 5
//! ```

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use super::{Token, pointers, raw_tokens};
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::source::{SourceFile, Span, Syntax};
use crate::stack::with_room;
use crate::syntax::ast::*;
use crate::syntax::repair::{lines_around, width_of_margin};
use crate::syntax::vocabulary::is_in_name;

/// Reports each such statement of some files, and puts an `Error` node in its place.
pub fn refuse_ambiguities(ast: &mut Ast, files: &[(&SourceFile, &[StmtId])], diagnostics: &mut Diagnostics) {
    let value_names = &OnceCell::new();
    for &(file, statements) in files.iter().filter(|(file, _)| file.syntax == Syntax::Toy) {
        let mut walk = Walk { ast, file, comments: OnceCell::new(), refused: Vec::new(), value_names };
        walk.sequence(statements, Position::TopLevel);
        for (statement, error) in walk.refused {
            diagnostics.report(error);
            ast.stmts[statement].kind = StmtKind::Error;
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Position {
    /// Outside every function.
    TopLevel,
    InFunction,
    /// Last in a function that gives a value, so that with no `;` it is that value.
    FinalValue,
}

impl Position {
    /// The position of a statement here that is not the last to run.
    fn not_last(self) -> Self {
        if self == Self::FinalValue { Self::InFunction } else { self }
    }
}

struct Walk<'a> {
    ast: &'a Ast,
    file: &'a SourceFile,
    comments: OnceCell<Vec<Span>>,
    refused: Vec<(StmtId, Diagnostic)>,
    value_names: &'a OnceCell<FxHashSet<Symbol>>,
}

impl Walk<'_> {
    fn sequence(&mut self, statements: &[StmtId], position: Position) {
        let last = statements.iter().rposition(|&statement| !matches!(self.ast[statement].kind, StmtKind::Empty));
        for (index, &statement) in statements.iter().enumerate() {
            let position = if Some(index) == last { position } else { position.not_last() };
            if index > 0
                && let Some(error) = self.continuation(&self.ast[statements[index - 1]], &self.ast[statement], position)
            {
                self.refused.push((statement, error));
            } else {
                self.statement(statement, position);
            }
        }
    }

    fn statement(&mut self, id: StmtId, position: Position) {
        match self.ast[id].kind {
            StmtKind::Function(function) => {
                let Function { specifiers, body, .. } = self.ast[function];
                let is_void = specifiers.ty == TypeName::Primitive(Primitive::Void);
                self.sequence(body.as_slice(), if is_void { Position::InFunction } else { Position::FinalValue });
            }
            StmtKind::Block(ref body) => with_room(|| self.sequence(body, position)),
            StmtKind::If { then, otherwise, .. } => {
                self.body(then, position);
                if let Some(otherwise) = otherwise {
                    self.body(otherwise, position);
                }
            }
            // Nothing can run after this `return`, so only what looks like a statement has a second reading.
            StmtKind::Return(Some(value))
                if self.ast.is_action(value) || matches!(self.ast[value].kind, ExprKind::List(_)) =>
            {
                self.returned_value(id, value)
            }
            StmtKind::Declaration(ref declaration) => {
                if let Some(error) = self.comparison(declaration).or_else(|| self.product(declaration)) {
                    self.refused.push((id, error));
                }
            }
            ref kind => {
                if let Some(body) = kind.body() {
                    self.body(body, position.not_last());
                }
            }
        }
    }

    /// The statement that an `if`, an `else` or a loop controls.
    fn body(&mut self, id: StmtId, position: Position) {
        let Stmt { ref kind, span } = self.ast[id];
        match *kind {
            StmtKind::Declaration(_) | StmtKind::Function(_) => {
                let message = "a declaration cannot be the whole body of an `if`, an `else` or a loop";
                let error = Diagnostic::new(Code::BadDeclaration, span, message).label("its scope would end at once");
                self.refused.push((id, error.help("to assign to a variable, leave out the type; or else add braces")));
            }
            StmtKind::Return(Some(value)) => self.returned_value(id, value),
            _ => with_room(|| self.statement(id, position)),
        }
    }

    /// The error for `a < b > c`, which parses as a declaration of `c`, if `a` and `b` can only be values.
    fn comparison(&self, declaration: &Declaration) -> Option<Diagnostic> {
        let TypeName::Instance(instance) = declaration.specifiers.ty else { return None };
        let Instance { name: left, ref arguments, span } = self.ast[instance];
        let right = match arguments[0].ty {
            TypeName::Named(None, name) => name,
            TypeName::Instance(inner) => self.ast[inner].name,
            _ => return None,
        };
        let values = self.value_names.get_or_init(|| value_names(self.ast));
        (values.contains(&left.symbol) && values.contains(&right.symbol)).then(|| {
            let compared = left.span.to(right.span);
            let message = format!("this reads as a declaration, but `{}` is not a type", self.file.slice(right.span));
            let parenthesized = format!("({})", self.file.slice(compared));
            Diagnostic::new(Code::BadDeclaration, span, message).suggest(
                "to compare, add parentheses",
                compared,
                parenthesized,
            )
        })
    }

    /// The error for `a *b`, which parses as a declaration of `b`, if `a` can only be a value.
    fn product(&self, declaration: &Declaration) -> Option<Diagnostic> {
        let Specifiers { ty: TypeName::Named(None, left), span, .. } = declaration.specifiers else { return None };
        let own = match *declaration.declarators.first()? {
            Declarator::Variable(variable) => {
                Some(&self.ast[variable]).filter(|it| it.initializer.is_none())?.specifiers
            }
            Declarator::Prototype(function) => self.ast[function].specifiers,
        };
        let TypeName::Pointer(pointer) = own.ty else { return None };
        let is_value =
            span == left.span && self.value_names.get_or_init(|| value_names(self.ast)).contains(&left.symbol);
        is_value.then(|| pointers::spaced_as_handle(self.file, self.ast[pointer].star))
    }

    /// A value on the line after its `return` must be indented under it.
    fn returned_value(&mut self, statement: StmtId, value: ExprId) {
        let (start, value) = (self.ast[statement].span.before(), self.ast[value].span);
        let is_on_later_line = self.file.slice(start.to(value.before())).contains('\n');
        if is_on_later_line && self.indent(value) <= self.indent(start) {
            let keyword = Span::new(start.start, start.start + "return".len() as u32);
            let message = "this `return` would take the next line as its value";
            let error = Diagnostic::new(Code::AmbiguousLineBreak, keyword, message)
                .also(value, "this is indented like a statement of its own")
                .help("write a value after `return`; if the next line is the value, indent it further");
            self.refused.push((statement, error));
        }
    }

    /// A line break within a comment starts no new line of code.
    fn indent(&self, span: Span) -> u32 {
        let mut line = lines_around(self.file, span.before());
        while let Some(comment) = self.comment_running_into(line) {
            line = lines_around(self.file, comment.before());
        }
        width_of_margin(self.file.slice(line))
    }

    fn comment_running_into(&self, line: Span) -> Option<Span> {
        if !self.file.slice(line).contains("*/") {
            return None;
        }
        let comments = self.comments.get_or_init(|| {
            raw_tokens(self.file).filter(|&(token, _)| token == Token::Comment).map(|(_, span)| span).collect()
        });
        let earlier = &comments[..comments.partition_point(|comment| comment.start < line.start)];
        earlier.last().copied().filter(|comment| comment.end > line.start)
    }

    /// The error for a statement that C would take as the rest of the one before.
    fn continuation(&self, previous: &Stmt, statement: &Stmt, position: Position) -> Option<Diagnostic> {
        let StmtKind::Expr(expr, terminator) = statement.kind else {
            return self.detached_body(previous, statement).filter(|_| position == Position::TopLevel);
        };
        let error = |span, message| Diagnostic::new(Code::AmbiguousLineBreak, span, message);
        let (span, gap) = (statement.span, previous.span.after());
        let is_final_value = position == Position::FinalValue && terminator == Terminator::LineBreak;
        if self.ends_in_bare_return(previous) && self.indent(span) > self.indent(gap) {
            let error = error(span, "this is indented like a value for the `return` before it")
                .also(gap, "the function gives no value, so the `return` ends here");
            Some(error.help("if it is a statement of its own, indent it less"))
        } else if self.splits_sum(previous, statement) && !is_final_value {
            let sign = Span::new(span.start, span.start + 1);
            let error = error(sign, "this sign could continue the line before, or start a statement")
                .also(gap, "to start a statement, put a `;` here");
            Some(error.suggest("to continue the line before, put a space after the sign", sign.after(), " "))
        } else if is_bare_type(previous) && terminator == Terminator::Semicolon && self.looks_like_declarator(expr) {
            let error = error(span, "in C, this would declare something of the type before it")
                .help("to declare it, move it up to the line of the `}`");
            Some(error.suggest("if it is a statement of its own, put a `;` after the `}`", gap, ";"))
        } else {
            None
        }
    }

    /// `int main(); { return 0; }`. At the top level, a block that returns must have been meant as a body.
    fn detached_body(&self, previous: &Stmt, statement: &Stmt) -> Option<Diagnostic> {
        let (StmtKind::Declaration(declaration), StmtKind::Block(body)) = (&previous.kind, &statement.kind) else {
            return None;
        };
        if declaration.terminator != Terminator::Semicolon
            || !matches!(declaration.declarators[..], [Declarator::Prototype(_)])
            || !body.iter().any(|&inner| matches!(self.ast[inner].kind, StmtKind::Return(_)))
        {
            return None;
        }
        let semicolon = Span::new(previous.span.end - 1, previous.span.end);
        let error = Diagnostic::new(Code::UnexpectedToken, semicolon, "this `;` cuts the function off from its body");
        Some(error.suggest("remove it", semicolon, ""))
    }

    fn ends_in_bare_return(&self, statement: &Stmt) -> bool {
        let before = self.file.slice(statement.span).strip_suffix("return");
        !matches!(statement.kind, StmtKind::Error) && before.is_some_and(|text| !text.ends_with(is_in_name))
    }

    fn splits_sum(&self, previous: &Stmt, statement: &Stmt) -> bool {
        let (before, text) = (self.file.slice(previous.span), self.file.slice(statement.span));
        let starts_with_sign = text.starts_with(['+', '-']) && !text.starts_with("++") && !text.starts_with("--");
        let ends_block = before.ends_with('}') && !self.ends_in_value(previous);
        starts_with_sign && !ends_block && !before.ends_with([';', ':']) && !matches!(previous.kind, StmtKind::Error)
    }

    /// Whether a `}` at the end of a statement would be that of a value or a type, and not of a block.
    fn ends_in_value(&self, statement: &Stmt) -> bool {
        let mut last = statement;
        loop {
            last = match last.kind {
                StmtKind::If { then, otherwise, .. } => &self.ast[otherwise.unwrap_or(then)],
                StmtKind::Declaration(_) | StmtKind::Expr(..) | StmtKind::Return(_) => return true,
                ref kind => match kind.body() {
                    Some(body) => &self.ast[body],
                    None => return false,
                },
            }
        }
    }

    /// `p`, `p = q`, `p[2]`, `p()` or a list of them.
    fn looks_like_declarator(&self, mut expr: ExprId) -> bool {
        loop {
            expr = match self.ast[expr].kind {
                ExprKind::Name(_) => return true,
                ExprKind::Binary(Operator { kind: BinaryOp::Assign | BinaryOp::Comma, .. }, first, _) => first,
                ExprKind::Index(inner, _) | ExprKind::Parenthesized(inner) => inner,
                ExprKind::Call(inner, ref arguments) if arguments.is_empty() => inner,
                _ => return false,
            }
        }
    }
}

/// The names of the program's variables and enumerators, but for those that it also uses for a type.
fn value_names(ast: &Ast) -> FxHashSet<Symbol> {
    let enumerators = ast.enums.values().flat_map(|it| &it.enumerators).map(|it| it.name);
    let values = ast.variables.values().filter_map(|it| it.name).chain(enumerators);
    let mut names: FxHashSet<_> = values.map(|name| name.symbol).filter(|&name| ast.text(name) != "string").collect();
    // In `n *f(n)`, the second `n` only reads as a type.
    let used = ast
        .variables
        .values()
        .filter(|it| it.name.is_some())
        .filter_map(|it| if let TypeName::Named(_, name) = it.specifiers.ty { Some(name) } else { None });
    let defined = ast.structs.values().filter_map(|it| it.name).chain(ast.enums.values().filter_map(|it| it.name));
    let generics =
        ast.structs.values().map(|it| &it.type_parameters).chain(ast.functions.values().map(|it| &it.type_parameters));
    let aliases =
        ast.variables.values().filter(|it| it.specifiers.storage == Some(Storage::Typedef)).filter_map(|it| it.name);
    for name in used.chain(defined).chain(aliases).chain(generics.flatten().copied()) {
        names.remove(&name.symbol);
    }
    names
}

/// `struct P { .. }` with no `;`.
fn is_bare_type(statement: &Stmt) -> bool {
    matches!(&statement.kind, StmtKind::Declaration(declaration)
        if declaration.declarators.is_empty() && declaration.terminator == Terminator::LineBreak)
}
