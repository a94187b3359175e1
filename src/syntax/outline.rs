//! The tree as an S-expression: `1 + 2 * x` is `(+ 1 (* 2 x))`.

use std::borrow::Cow;

use super::ast::*;
use crate::operator::Arithmetic;
use crate::source::{SourceFile, Span, Syntax};
use crate::stack::with_room;

/// One step of a walk over the tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event<'a> {
    /// Starts a list. Statements and declarations start a line as well.
    Open {
        head: Cow<'a, str>,
        span: Span,
        starts_line: bool,
    },
    Atom {
        text: Cow<'a, str>,
        span: Span,
    },
    Close,
}

/// Walks the top-level statements of one file.
pub fn events<'a>(ast: &'a Ast, file: &'a SourceFile, statements: &[StmtId]) -> Vec<Event<'a>> {
    let mut walk = Walk { ast, file, events: Vec::new() };
    walk.stmts(statements);
    walk.events
}

/// Walks one expression.
pub fn expression_events<'a>(ast: &'a Ast, file: &'a SourceFile, expr: ExprId) -> Vec<Event<'a>> {
    let mut walk = Walk { ast, file, events: Vec::new() };
    walk.expr(expr);
    walk.events
}

/// Writes the events out, a statement to a line.
pub fn s_expression(events: &[Event]) -> String {
    // Indentation stops growing here, or a chain of `else if`s would print quadratically much.
    const DEEPEST_INDENT: usize = 40;
    let mut text = String::new();
    let mut depth = 0;
    for event in events {
        match event {
            Event::Close => {}
            _ if text.is_empty() => {}
            Event::Open { starts_line: true, .. } => text.extend(["\n", &"  ".repeat(depth.min(DEEPEST_INDENT))]),
            _ => text.push(if depth == 0 { '\n' } else { ' ' }),
        }
        match event {
            Event::Open { head, .. } => {
                text.extend(["(", head]);
                depth += 1;
            }
            Event::Atom { text: atom, .. } => text.push_str(atom),
            Event::Close => {
                text.push(')');
                depth -= 1;
            }
        }
    }
    text
}

/// A string's value in quotes. Bytes that are not UTF-8 are written as `\xff`.
fn quoted(bytes: &[u8]) -> String {
    let chunk = |chunk: std::str::Utf8Chunk| {
        let valid = format!("{:?}", chunk.valid());
        format!("{}{}", &valid[1..valid.len() - 1], chunk.invalid().escape_ascii())
    };
    format!("\"{}\"", bytes.utf8_chunks().map(chunk).collect::<String>())
}

struct Walk<'a> {
    ast: &'a Ast,
    file: &'a SourceFile,
    events: Vec<Event<'a>>,
}

impl<'a> Walk<'a> {
    fn is_toy(&self) -> bool {
        self.file.syntax == Syntax::Toy
    }

    fn atom(&mut self, text: impl Into<Cow<'a, str>>, span: Span) {
        self.events.push(Event::Atom { text: text.into(), span });
    }

    /// Where a name is missing, repair leaves one with no text.
    fn name(&mut self, name: Name) {
        match self.ast.text(name.symbol) {
            "" => self.list("error", name.span, |_| {}),
            text => self.atom(text, name.span),
        }
    }

    fn node(&mut self, head: Cow<'a, str>, span: Span, starts_line: bool, children: impl FnOnce(&mut Self)) {
        self.events.push(Event::Open { head, span, starts_line });
        with_room(|| children(self));
        self.events.push(Event::Close);
    }

    fn list(&mut self, head: impl Into<Cow<'a, str>>, span: Span, children: impl FnOnce(&mut Self)) {
        self.node(head.into(), span, false, children);
    }

    fn line(&mut self, head: &'a str, span: Span, children: impl FnOnce(&mut Self)) {
        self.node(head.into(), span, true, children);
    }

    fn operation(&mut self, head: impl Into<Cow<'a, str>>, span: Span, operands: &[ExprId]) {
        self.list(head, span, |walk| walk.exprs(operands));
    }

    fn exprs(&mut self, exprs: &[ExprId]) {
        for &expr in exprs {
            self.expr(expr);
        }
    }

    fn stmts(&mut self, statements: &[StmtId]) {
        for &statement in statements {
            self.stmt(statement);
        }
    }

    fn names(&mut self, names: &[Name]) {
        for &name in names {
            self.name(name);
        }
    }

    /// `_` stands for a part that was left out.
    fn optional(&mut self, expr: Option<ExprId>, span: Span) {
        match expr {
            Some(expr) => self.expr(expr),
            None => self.atom("_", span),
        }
    }

    fn control(&mut self, head: &'a str, span: Span, test: ExprId, bodies: &[StmtId]) {
        self.line(head, span, |walk| {
            walk.expr(test);
            walk.stmts(bodies);
        });
    }

    fn stmt(&mut self, id: StmtId) {
        let Stmt { ref kind, span } = self.ast[id];
        match *kind {
            StmtKind::Error => self.line("error", span, |_| {}),
            StmtKind::Empty => self.line("empty", span, |_| {}),
            StmtKind::Expr(expr, _) if !self.is_toy() => self.expr(expr),
            StmtKind::Expr(expr, Terminator::Semicolon) => self.control("expr;", span, expr, &[]),
            StmtKind::Expr(expr, Terminator::LineBreak) => self.control("expr", span, expr, &[]),
            StmtKind::Declaration(ref declaration) => self.declaration(declaration, span),
            StmtKind::Function(function) => self.function(function, span),
            StmtKind::Import(ref path) => self.line("import", span, |walk| walk.atom(format!("{path:?}"), span)),
            StmtKind::Block(ref body) => self.line("block", span, |walk| walk.stmts(body)),
            StmtKind::If { test, then, otherwise: None } => self.control("if", span, test, &[then]),
            StmtKind::If { test, then, otherwise: Some(last) } => self.control("if", span, test, &[then, last]),
            StmtKind::While { test, body } => self.control("while", span, test, &[body]),
            StmtKind::DoWhile { body, test } => self.control("do-while", span, test, &[body]),
            StmtKind::For { start, test, step, body } => self.line("for", span, |walk| {
                match start {
                    Some(start) => walk.stmt(start),
                    None => walk.atom("_", span),
                }
                walk.optional(test, span);
                walk.optional(step, span);
                walk.stmt(body);
            }),
            StmtKind::ForEach { first, second, collection, body } => self.line("for-each", span, |walk| {
                for variable in [first].into_iter().chain(second) {
                    walk.typed_variable("variable", variable);
                }
                walk.expr(collection);
                walk.stmt(body);
            }),
            StmtKind::Switch { value, body } => self.control("switch", span, value, &[body]),
            StmtKind::Case(value) => self.control("case", span, value, &[]),
            StmtKind::Default => self.line("default", span, |_| {}),
            StmtKind::Break => self.line("break", span, |_| {}),
            StmtKind::Continue => self.line("continue", span, |_| {}),
            StmtKind::Return(value) => self.line("return", span, |walk| walk.exprs(value.as_slice())),
        }
    }

    fn declaration(&mut self, declaration: &'a Declaration, span: Span) {
        if let (false, [Declarator::Prototype(function)]) = (self.is_toy(), &declaration.declarators[..]) {
            return self.line("extern", span, |walk| walk.header(*function));
        }
        self.line("declare", span, |walk| {
            walk.specifiers(declaration.specifiers);
            for &declarator in &declaration.declarators {
                match declarator {
                    Declarator::Variable(variable) => {
                        walk.own_type(walk.ast[variable].specifiers.ty);
                        walk.variable(variable);
                    }
                    Declarator::Prototype(id) => walk.list("prototype", walk.ast[id].header, |walk| {
                        walk.own_type(walk.ast[id].specifiers.ty);
                        walk.header(id);
                    }),
                }
            }
        });
    }

    /// What a declarator adds to the type that its declaration starts with.
    fn own_type(&mut self, ty: TypeName) {
        match ty {
            TypeName::Pointer(id) => self.atom("*", self.ast[id].star),
            TypeName::Function(id) => self.function_type(&self.ast[id], |walk, result| walk.own_type(result.ty)),
            _ => {}
        }
    }

    fn function(&mut self, id: FunctionId, span: Span) {
        self.line(if self.is_toy() { "function" } else { "def" }, span, |walk| {
            walk.specifiers(walk.ast[id].specifiers);
            walk.header(id);
            walk.stmts(walk.ast[id].body.as_slice());
        });
    }

    fn header(&mut self, id: FunctionId) {
        let function = &self.ast[id];
        self.name(function.name);
        self.type_parameters(&function.type_parameters);
        self.parameters(&function.parameters, function.is_variadic, function.header);
    }

    fn type_parameters(&mut self, names: &[Name]) {
        if let (Some(first), Some(last)) = (names.first(), names.last()) {
            self.list("type-parameters", first.span.to(last.span), |walk| walk.names(names));
        }
    }

    fn parameters(&mut self, parameters: &[VariableId], is_variadic: bool, span: Span) {
        self.list("parameters", span, |walk| {
            for &parameter in parameters {
                walk.typed_variable("parameter", parameter);
            }
            if is_variadic {
                walk.atom("...", span);
            }
        });
    }

    fn typed_variable(&mut self, head: &'a str, id: VariableId) {
        if !self.is_toy() {
            return self.variable(id);
        }
        self.list(head, self.ast[id].span, |walk| {
            walk.specifiers(walk.ast[id].specifiers);
            walk.variable(id);
        });
    }

    /// `a[2] = x` is `(= (array a 2) x)`.
    fn variable(&mut self, id: VariableId) {
        let variable = &self.ast[id];
        match variable.initializer {
            Some(value) => self.list("=", variable.span, |walk| {
                walk.shape(variable);
                walk.expr(value);
            }),
            None => self.shape(variable),
        }
    }

    fn shape(&mut self, variable: &'a Variable) {
        if variable.is_reference {
            self.atom("&", variable.span);
        }
        if variable.dimensions.is_empty() {
            return self.names(variable.name.as_slice());
        }
        self.list("array", variable.span, |walk| {
            match variable.name {
                Some(name) => walk.name(name),
                None => walk.atom("_", variable.span),
            }
            for &length in &variable.dimensions {
                walk.optional(length, variable.span);
            }
        });
    }

    fn specifiers(&mut self, specifiers: Specifiers) {
        if !self.is_toy() {
            return;
        }
        let Specifiers { ty, is_const, storage, span, .. } = specifiers;
        if let Some(storage) = storage {
            self.atom(format!("{storage:?}").to_lowercase(), span);
        }
        if is_const {
            self.atom("const", span);
        }
        match ty {
            TypeName::Error => self.list("error", span, |_| {}),
            TypeName::Primitive(primitive) => {
                self.atom(format!("{primitive:?}").to_lowercase().replace("unsigned", "unsigned-"), span);
            }
            TypeName::Named(None, name) => self.name(name),
            TypeName::Named(Some(TagKind::Struct), name) => self.list("struct", span, |walk| walk.name(name)),
            TypeName::Named(Some(TagKind::Enum), name) => self.list("enum", span, |walk| walk.name(name)),
            TypeName::Instance(id) => self.instance(&self.ast[id]),
            TypeName::Pointer(id) => self.list("pointer", span, |walk| walk.specifiers(walk.ast[id].pointee)),
            TypeName::Function(id) => self.function_type(&self.ast[id], Self::specifiers),
            TypeName::Struct(id) => self.struct_definition(&self.ast[id]),
            TypeName::Enum(id) => self.enum_definition(&self.ast[id]),
        }
    }

    fn instance(&mut self, instance: &'a Instance) {
        self.list("instance", instance.span, |walk| {
            walk.name(instance.name);
            for &argument in &instance.arguments {
                walk.specifiers(argument);
            }
        });
    }

    fn function_type(&mut self, ty: &'a FunctionType, result: fn(&mut Self, Specifiers)) {
        self.list("function-type", ty.span, |walk| {
            result(walk, ty.result);
            walk.parameters(&ty.parameters, ty.is_variadic, ty.span);
        });
    }

    fn struct_definition(&mut self, definition: &'a Struct) {
        self.list("define-struct", definition.span, |walk| {
            walk.names(definition.name.as_slice());
            walk.type_parameters(&definition.type_parameters);
            walk.stmts(&definition.fields);
        });
    }

    fn enum_definition(&mut self, definition: &'a Enum) {
        self.list("define-enum", definition.span, |walk| {
            walk.names(definition.name.as_slice());
            for enumerator in &definition.enumerators {
                walk.line("enumerator", enumerator.name.span, |walk| {
                    walk.name(enumerator.name);
                    walk.exprs(enumerator.value.as_slice());
                });
            }
        });
    }

    fn expr(&mut self, id: ExprId) {
        let Expr { ref kind, span } = self.ast[id];
        match *kind {
            ExprKind::Error => self.operation("error", span, &[]),
            ExprKind::Integer(_) | ExprKind::Float(_) | ExprKind::Double(_) | ExprKind::Bool(_) => {
                self.atom(self.file.slice(span), span)
            }
            ExprKind::Character(_) | ExprKind::Name(_) => self.atom(self.file.slice(span), span),
            ExprKind::String(ref bytes) => self.atom(quoted(bytes), span),
            ExprKind::Parenthesized(inner) => self.expr(inner),
            ExprKind::Unary(op, operand) => self.operation(op.text(self.ast), span, &[operand]),
            ExprKind::Increment(op, fixity, place) => {
                let fixity = if fixity == Fixity::Prefix { "pre" } else { "post" };
                self.operation([fixity, if op == Arithmetic::Add { "++" } else { "--" }].concat(), span, &[place]);
            }
            ExprKind::Binary(operator, left, right) => {
                self.operation(operator.kind.text(self.ast), span, &[left, right])
            }
            ExprKind::Conditional { test, then, otherwise } => {
                self.operation(if self.is_toy() { "?:" } else { "if" }, span, &[test, then, otherwise]);
            }
            ExprKind::Call(callee, ref arguments) => {
                self.operation("call", span, &[&[callee], &arguments[..]].concat())
            }
            ExprKind::Index(array, index) => self.operation("index", span, &[array, index]),
            ExprKind::Slice { array, from, to } => {
                self.list("slice", span, |walk| {
                    for part in [Some(array), from, to] {
                        walk.optional(part, span);
                    }
                });
            }
            ExprKind::Field(value, field) => self.list("field", span, |walk| {
                walk.expr(value);
                walk.name(field);
            }),
            ExprKind::Cast(ty, value) => self.list("cast", span, |walk| {
                walk.typed_variable("type", ty);
                walk.expr(value);
            }),
            ExprKind::SizeOfType(ty) => self.list("sizeof", span, |walk| walk.typed_variable("type", ty)),
            ExprKind::AddressOf(place) => self.operation("address", span, &[place]),
            ExprKind::SizeOf(value) => self.operation("sizeof", span, &[value]),
            ExprKind::List(ref items) => self.list("list", span, |walk| {
                for item in items {
                    walk.list_item(item);
                }
            }),
            ExprKind::ForIn { counter, test, step, body } => self.list("for", span, |walk| {
                walk.variable(counter);
                for part in [Some(test), step, Some(body)] {
                    walk.optional(part, span);
                }
            }),
            ExprKind::VarIn(ref variables, body) => self.list("var", span, |walk| {
                for &variable in variables {
                    walk.variable(variable);
                }
                walk.expr(body);
            }),
        }
    }

    fn list_item(&mut self, item: &'a ListItem) {
        let Some(first) = item.designators.first() else { return self.expr(item.value) };
        self.list("designate", first.span.to(self.ast[item.value].span), |walk| {
            walk.names(&item.designators);
            walk.expr(item.value);
        });
    }
}
