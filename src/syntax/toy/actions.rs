//! The grammar's actions that are too long to stand in it.

use super::declarations::{Declared, Parameters};
use super::{directives, literal, refusal};
use crate::diagnostic::{Code, Diagnostic};
use crate::operator::{Arithmetic, Comparison, Logical};
use crate::source::Span;
use crate::syntax::ast::*;
use crate::syntax::builder::Builder;

/// C's precedence: a higher level binds tighter.
pub fn operator(start: u32, kind: BinaryOp) -> Operator {
    use Arithmetic::*;
    let level = match kind {
        BinaryOp::Arithmetic(Multiply | Divide | Remainder) => 10,
        BinaryOp::Arithmetic(Add | Subtract) => 9,
        BinaryOp::Arithmetic(ShiftLeft | ShiftRight) => 8,
        BinaryOp::Compare(Comparison::Equal | Comparison::NotEqual) => 6,
        BinaryOp::Compare(_) => 7,
        BinaryOp::Arithmetic(BitAnd) => 5,
        BinaryOp::Arithmetic(BitXor) => 4,
        BinaryOp::Arithmetic(BitOr) => 3,
        BinaryOp::Logical(Logical::And) => 2,
        BinaryOp::Logical(Logical::Or) => 1,
        // The grammar's own rules place assignments and commas.
        BinaryOp::Assign | BinaryOp::Update(_) | BinaryOp::Comma => 0,
        BinaryOp::Unordered(_) | BinaryOp::Defined(_) => unreachable!("only Kaleidoscope has these"),
    };
    Operator { kind, level, start }
}

/// The specifiers of a declarator are filled in when the whole declaration has been read.
pub const NOT_YET_KNOWN: Specifiers = Specifiers {
    ty: TypeName::Primitive(Primitive::Int),
    is_const: false,
    storage: None,
    hint: None,
    span: Span { start: 0, end: 0 },
};

/// What follows a variable's specifiers.
pub struct Shape {
    pub name: Option<Name>,
    pub dimensions: Vec<Option<ExprId>>,
    pub initializer: Option<ExprId>,
}

impl Shape {
    pub fn named(name: Name) -> Self {
        Self { name: Some(name), dimensions: Vec::new(), initializer: None }
    }
}

impl Builder<'_> {
    pub fn number(&mut self, start: u32, end: u32) -> ExprId {
        let span = Span::new(start, end);
        self.literal(span, literal::number(self.file.slice(span), span))
    }

    pub fn character(&mut self, start: u32, end: u32) -> ExprId {
        let span = Span::new(start, end);
        self.literal(span, literal::character(self.file.slice(span), span))
    }

    /// Adjacent strings join after their escapes are decoded.
    pub fn string(&mut self, pieces: Vec<Span>) -> ExprId {
        let decoded: Result<Vec<_>, _> =
            pieces.iter().map(|&piece| literal::unescape(self.file.slice(piece), piece)).collect();
        let span = pieces[0].to(pieces[pieces.len() - 1]);
        self.literal(span, decoded.map(|pieces| ExprKind::String(pieces.concat().into())))
    }

    pub fn import(&mut self, path: Span) -> StmtKind {
        match literal::unescape(self.file.slice(path), path) {
            Ok(bytes) => StmtKind::Import(String::from_utf8_lossy(&bytes).into()),
            Err(diagnostic) => self.refuse_stmt(*diagnostic),
        }
    }

    pub fn variable(&mut self, start: u32, shape: Shape, end: u32) -> VariableId {
        let Shape { name, dimensions, initializer } = shape;
        let (dimensions, span) = (dimensions.into(), Span::new(start, end));
        self.ast.variables.alloc(Variable {
            specifiers: NOT_YET_KNOWN,
            name,
            is_reference: false,
            dimensions,
            initializer,
            span,
        })
    }

    /// A variable that has its specifiers to itself: a parameter, or the type in a cast.
    pub fn lone_variable(&mut self, specifiers: Specifiers, is_reference: bool, shape: Shape, end: u32) -> VariableId {
        let specifiers = self.without_typedef(specifiers);
        let id = self.variable(specifiers.span.start, shape, end);
        self.specify(specifiers, Declarator::Variable(id));
        self.ast.variables[id].is_reference = is_reference;
        id
    }

    /// The type in a cast, or after `sizeof`.
    pub fn type_operand(
        &mut self,
        mut specifiers: Specifiers,
        dimensions: Vec<Option<ExprId>>,
        end: u32,
    ) -> VariableId {
        if specifiers.storage.is_some() || specifiers.hint.is_some() {
            (specifiers.storage, specifiers.hint) = (None, None);
            self.misplaced_word(specifiers, "only a declaration can be `static`, `extern`, `inline` or `register`");
        }
        self.lone_variable(specifiers, false, Shape { name: None, dimensions, initializer: None }, end)
    }

    /// `(Name)value`. The filter has seen that only a name stands in the parentheses.
    pub fn named_cast(&mut self, start: u32, name: ExprId, value: ExprId, end: u32) -> ExprId {
        let span = self.ast[name].span;
        let ty = match self.ast[name].kind {
            ExprKind::Name(symbol) => TypeName::Named(None, Name { symbol, span }),
            _ => TypeName::Error,
        };
        let ty = self.type_operand(Specifiers { ty, span, ..NOT_YET_KNOWN }, Vec::new(), span.end);
        self.expr(start, ExprKind::Cast(ty, value), end)
    }

    /// An argument that starts with `&`.
    pub fn address(&mut self, ampersand: Span, rest: ExprId) -> ExprId {
        let span = ampersand.to(self.ast[rest].span);
        match self.ast[rest].kind {
            ExprKind::Binary(..) | ExprKind::Conditional { .. } => {
                self.refuse_expr(span, refusal::address_of(ampersand))
            }
            _ => self.expr(span.start, ExprKind::AddressOf(rest), span.end),
        }
    }

    /// The specifiers of something that cannot be an alias.
    pub fn without_typedef(&mut self, specifiers: Specifiers) -> Specifiers {
        if specifiers.storage != Some(Storage::Typedef) {
            return specifiers;
        }
        self.misplaced_word(specifiers, "a `typedef` is a statement of its own, and has no body");
        Specifiers { storage: None, ..specifiers }
    }

    fn misplaced_word(&mut self, specifiers: Specifiers, message: &str) {
        self.diagnostics.report(Diagnostic::new(Code::BadSpecifiers, specifiers.span, message));
    }

    pub fn prototype(&mut self, name: Name, generics: Option<Vec<Specifiers>>, parameters: Parameters) -> FunctionId {
        let Parameters { variables: parameters, is_variadic, end } = parameters;
        let (type_parameters, header) =
            (self.type_parameters(generics.unwrap_or_default()), Span::new(name.span.start, end));
        self.ast.functions.alloc(Function {
            specifiers: NOT_YET_KNOWN,
            name,
            type_parameters,
            parameters,
            is_variadic,
            body: None,
            header,
        })
    }

    pub fn function(&mut self, specifiers: Specifiers, function: FunctionId, body: StmtId) -> StmtKind {
        let specifiers = self.without_typedef(specifiers);
        self.specify(specifiers, Declarator::Prototype(function));
        self.ast.functions[function].body = Some(body);
        StmtKind::Function(function)
    }

    pub fn declaration(&mut self, declared: Declared, terminator: Terminator) -> StmtKind {
        let Declared { specifiers, declarators } = declared;
        StmtKind::Declaration(Box::new(Declaration { specifiers, declarators: declarators.into(), terminator }))
    }

    pub fn specify(&mut self, specifiers: Specifiers, declarator: Declarator) {
        match (specifiers.hint, declarator) {
            (Some(Hint::Inline), Declarator::Variable(_)) => {
                self.misplaced_word(specifiers, "only a function can be `inline`")
            }
            (Some(Hint::Register), Declarator::Prototype(_)) => {
                self.misplaced_word(specifiers, "a function cannot be `register`")
            }
            _ => {}
        }
        match declarator {
            Declarator::Variable(variable) => self.ast.variables[variable].specifiers = specifiers,
            Declarator::Prototype(function) => {
                self.ast.functions[function].specifiers = specifiers;
                self.ast.functions[function].header.start = specifiers.span.start;
            }
        }
    }

    /// `p->x`, or Java's `(a, b) -> a`.
    pub fn refuse_arrow(&mut self, left: ExprId, arrow: Span, end: u32) -> ExprId {
        let span = Span::new(self.ast[left].span.start, end);
        if let ExprKind::Binary(Operator { kind: BinaryOp::Comma, .. }, ..) =
            self.ast[self.ast.unparenthesized(left)].kind
        {
            self.mark_damaged(span);
            return self.refuse_expr(span, refusal::lambda(span).help(refusal::LAMBDA_ADVICE));
        }
        self.refuse_expr(span, refusal::arrow(arrow))
    }

    pub fn refuse_stmt(&mut self, diagnostic: Diagnostic) -> StmtKind {
        self.diagnostics.report(diagnostic);
        StmtKind::Error
    }

    pub fn refuse_directive(&mut self, span: Span) -> StmtKind {
        self.mark_damaged(span);
        // Finding the fix takes time, and the error would not be kept.
        if self.diagnostics.is_full() {
            return StmtKind::Error;
        }
        self.refuse_stmt(directives::refusal(self.ast, self.file, span))
    }

    pub fn struct_type(
        &mut self,
        start: u32,
        name: Option<Name>,
        generics: Vec<Specifiers>,
        fields: Vec<StmtId>,
        end: u32,
    ) -> TypeName {
        let type_parameters = self.type_parameters(generics);
        TypeName::Struct(self.ast.structs.alloc(Struct {
            name,
            type_parameters,
            fields: fields.into(),
            span: Span::new(start, end),
        }))
    }

    pub fn enum_type(&mut self, start: u32, name: Option<Name>, enumerators: Vec<Enumerator>, end: u32) -> TypeName {
        TypeName::Enum(self.ast.enums.alloc(Enum {
            name,
            enumerators: enumerators.into(),
            span: Span::new(start, end),
        }))
    }
}
