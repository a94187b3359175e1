//! The grammar's actions that are too long to stand in it. They spell out what Kaleidoscope leaves
//! unsaid: that everything is a `double`, and that an operator is a function.

use super::{OperatorOrigin, operators};
use crate::diagnostic::{Code, Diagnostic};
use crate::operator::{Arithmetic, Comparison};
use crate::source::Span;
use crate::syntax::ast::*;
use crate::syntax::builder::Builder;
use crate::syntax::repair::paragraph_around;

fn double_at(span: Span) -> Specifiers {
    Specifiers {
        ty: TypeName::Primitive(Primitive::Double),
        is_const: false,
        storage: None,
        hint: None,
        span: span.before(),
    }
}

impl Builder<'_> {
    pub fn double(&mut self, span: Span) -> ExprId {
        let text = self.file.slice(span);
        let malformed =
            |_| Diagnostic::new(Code::BadLiteral, span, format!("`{text}` is not a well-formed number")).into();
        self.literal(span, text.parse().map(ExprKind::Double).map_err(malformed))
    }

    pub fn double_variable(&mut self, name: Name, initializer: Option<ExprId>) -> VariableId {
        let span = name.span.to(initializer.map_or(name.span, |value| self.ast[value].span));
        let (specifiers, dimensions) = (double_at(span), Box::default());
        self.ast.variables.alloc(Variable {
            specifiers,
            name: Some(name),
            is_reference: false,
            dimensions,
            initializer,
            span,
        })
    }

    pub fn double_function(&mut self, name: Name, parameters: Vec<VariableId>, end: u32) -> FunctionId {
        let header = Span::new(name.span.start, end);
        let (specifiers, parameters) = (double_at(header), parameters.into());
        self.ast.functions.alloc(Function {
            specifiers,
            name,
            type_parameters: Box::new([]),
            parameters,
            is_variadic: false,
            body: None,
            header,
        })
    }

    /// `binary| 5 (a b)` is a function named `binary|`.
    pub fn operator_function(
        &mut self,
        keyword: Span,
        op: Span,
        level: Option<Span>,
        parameters: Vec<VariableId>,
        end: u32,
    ) -> FunctionId {
        let (kind, text) = (self.file.slice(keyword), self.file.slice(op));
        let name = Name { symbol: self.operator_symbol(kind, op), span: keyword.to(op) };
        if kind.is_empty() {
            // The keyword was missing or misplaced, and that is reported.
            return self.double_function(name, parameters, end);
        }
        let (operands, wanted) = if kind == "binary" { (2, "two parameters") } else { (1, "one parameter") };
        if parameters.len() != operands {
            let message = format!("a {kind} operator takes {wanted}");
            self.diagnostics.report(Diagnostic::new(
                Code::BadOperatorDefinition,
                Span::new(keyword.start, end),
                message,
            ));
            self.ast.damaged_names.insert(name.symbol);
            if !self.diagnostics.is_full() {
                self.diagnostics.mute(paragraph_around(self.file, keyword));
            }
        }
        if let Some(level) = level.filter(|&level| operators::level(self.file.slice(level)).is_none()) {
            self.diagnostics.report(Diagnostic::new(Code::BadOperatorDefinition, level, "a level is from 1 to 100"));
        }
        if kind == "binary" && operators::FIXED.contains(&text) {
            let kept =
                Diagnostic::new(Code::BuiltinOperatorKept, name.span, format!("`{text}` keeps its built-in meaning"));
            self.diagnostics.report(kept.label("this changes only its level; the body is never run"));
        }
        self.double_function(name, parameters, end)
    }

    /// Text that did not parse may have declared the operators in its header. Undeclared, they read as prefixes.
    pub fn mark_operators_damaged(&mut self, span: Span) {
        let header = self.file.slice(span).split('(').next().unwrap_or_default();
        for op in header.split(|letter: char| !letter.is_ascii_punctuation()).filter(|op| !op.is_empty()) {
            for text in [op, &op[..1], &op[op.len() - 1..]] {
                self.ast.damaged_names.insert(self.ast.symbols.get_or_intern(["unary", text].concat()));
            }
        }
    }

    fn operator_symbol(&mut self, kind: &str, op: Span) -> Symbol {
        self.ast.symbols.get_or_intern([kind, self.file.slice(op)].concat())
    }

    pub fn definition(&mut self, start: u32, function: FunctionId, body: ExprId) -> StmtId {
        self.ast.functions[function].body = Some(self.value_stmt(body));
        self.ast.functions[function].header.start = start;
        self.stmt(start, StmtKind::Function(function), self.ast[body].span.end)
    }

    pub fn external(&mut self, start: u32, function: FunctionId) -> StmtId {
        let node = &mut self.ast.functions[function];
        node.header.start = start;
        node.specifiers.storage = Some(Storage::Extern);
        let (specifiers, end) = (node.specifiers, node.header.end);
        let declarators = Box::new([Declarator::Prototype(function)]);
        let declaration = Declaration { specifiers, declarators, terminator: Terminator::LineBreak };
        self.stmt(start, StmtKind::Declaration(Box::new(declaration)), end)
    }

    pub fn infix(&mut self, op: Span, origin: OperatorOrigin, level: u8) -> Operator {
        let kind = match (origin, self.file.slice(op)) {
            (OperatorOrigin::Builtin, "=") => BinaryOp::Assign,
            (OperatorOrigin::Builtin, "<") => BinaryOp::Unordered(Comparison::Less),
            (OperatorOrigin::Builtin, ">") => BinaryOp::Unordered(Comparison::Greater),
            (OperatorOrigin::Builtin, "+") => BinaryOp::Arithmetic(Arithmetic::Add),
            (OperatorOrigin::Builtin, "-") => BinaryOp::Arithmetic(Arithmetic::Subtract),
            (OperatorOrigin::Builtin, "*") => BinaryOp::Arithmetic(Arithmetic::Multiply),
            (OperatorOrigin::Builtin, "/") => BinaryOp::Arithmetic(Arithmetic::Divide),
            _ => BinaryOp::Defined(self.operator_symbol("binary", op)),
        };
        Operator { kind, level, start: op.start }
    }

    pub fn prefix(&mut self, op: Span, origin: OperatorOrigin, operand: ExprId) -> ExprId {
        let kind = match origin {
            OperatorOrigin::Builtin => UnaryOp::Negate,
            OperatorOrigin::Defined => UnaryOp::Defined(self.operator_symbol("unary", op)),
        };
        self.expr(op.start, ExprKind::Unary(kind, operand), self.ast[operand].span.end)
    }
}
