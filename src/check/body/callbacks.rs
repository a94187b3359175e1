//! Functions as arguments.

use super::functions::local_for;
use super::{BodyChecker, Owner};
use crate::check::captures::Use;
use crate::check::scopes::{LocalVariable, Resolution};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{Span, Syntax};
use crate::syntax::ast::{self, Name};
use crate::typed::*;

impl BodyChecker<'_> {
    /// Notes that a function is called or passed, so that its body is checked and its captures are provided.
    pub(super) fn use_function(&mut self, function: FunctionId, span: Span, is_for_c: bool) {
        self.cx.record_call(function);
        if self.cx.program[function].linkage == Linkage::Public {
            return;
        }
        self.cx.reach(function);
        let user = match self.owner {
            Owner::Function(user) => Some(user),
            Owner::TopLevel => None,
            Owner::Signature | Owner::Constant | Owner::Generated => return,
        };
        if let Some(uses) = self.cx.captures.uses.get_mut(&function) {
            uses.push(Use { user, level: self.cx.level, instance: self.cx.instance, span, is_for_c });
        }
    }

    pub(super) fn as_name(&self, written: ast::ExprId) -> Option<Name> {
        let ast::Expr { kind: ast::ExprKind::Name(symbol), span } = self.ast[self.ast.unparenthesized(written)] else {
            return None;
        };
        Some(Name { symbol, span })
    }

    /// What an expression names, if that is any kind of function.
    pub(super) fn named_function(&mut self, written: ast::ExprId) -> Option<(Name, Resolution, Span)> {
        let name = self.as_name(written).filter(|_| self.cx.syntax() == Syntax::Toy)?;
        let (resolution, declared) = self.cx.lookup(name)?;
        let is_function = match resolution {
            Resolution::Function(_) | Resolution::Builtin(_) => true,
            Resolution::Generic(generic) => self.cx.pattern(generic).result.is_some(),
            Resolution::Local(LocalVariable { ty, .. }) => matches!(ty, Type::Function(_)),
            _ => false,
        };
        is_function.then_some((name, resolution, declared))
    }

    pub(super) fn names_function(&mut self, written: ast::ExprId) -> bool {
        self.named_function(written).is_some()
    }

    /// The type of the function that an expression names, if it has just one.
    pub(super) fn type_of_function(&mut self, written: ast::ExprId) -> Option<Type> {
        match self.named_function(written)?.1 {
            Resolution::Function(function) => Some(self.signature_type(function)),
            Resolution::Local(local) => Some(local.ty),
            _ => None,
        }
    }

    fn signature_type(&mut self, function: FunctionId) -> Type {
        let parameters = self.cx.program.written_parameters(function).iter().map(Parameter::passing).collect();
        self.function_type(parameters, self.cx.program[function].signature.result)
    }

    pub(super) fn pass_function(&mut self, written: ast::ExprId, wanted: FunctionTypeId, is_for_c: bool) -> ExprId {
        if is_for_c && let Some((name, Resolution::Local(_), _)) = self.named_function(written) {
            let message = format!("`{}` is a parameter, so it cannot be given to C", self.cx.text(name.symbol));
            let error = Diagnostic::new(Code::CannotCrossToC, name.span, message);
            return self.refuse(error.help("C can be given only a named function that captures nothing"));
        }
        let argument = self.check_function_argument(written, wanted);
        if let Expr { kind: ExprKind::Function(function), span, .. } = self.body[argument] {
            self.use_function(function, span, is_for_c);
            self.keep_parameters_writable(function);
        }
        argument
    }

    /// `None` if it has an error.
    pub(super) fn check_default_function(
        &mut self,
        written: ast::ExprId,
        wanted: FunctionTypeId,
    ) -> Option<FunctionId> {
        let default = match self.named_function(written) {
            Some((name, Resolution::Local(_), declared)) => self.refuse_outer_variable(name, declared),
            _ => self.check_function_argument(written, wanted),
        };
        if let ExprKind::Function(function) = self.body[default].kind { Some(function) } else { None }
    }

    fn check_function_argument(&mut self, written: ast::ExprId, wanted: FunctionTypeId) -> ExprId {
        let (ty, span) = (Type::Function(wanted), self.ast[written].span);
        let Some((name, resolution, declared)) = self.named_function(written) else {
            let value = self.check_expected(written, Type::Error);
            if self.type_of(value) == Type::Error && !self.is_braces(written) {
                return value;
            }
            let message = format!("expected the name of a function `{}`", self.cx.type_name(ty));
            return self.refuse(
                Diagnostic::new(Code::BadArgument, span, message)
                    .help("define a function, and write its name with no `(..)`"),
            );
        };
        let count = self.cx.program.types[wanted].parameters.len();
        let function = match self.cx.overload((resolution, declared), name, count).0 {
            Resolution::Local(local) if local.ty == ty => return self.name_variable(name, local, declared),
            Resolution::Local(local) if self.stands_for(local.ty, wanted) => return self.wrap(written, name, wanted),
            Resolution::Local(local) => return self.refuse_function(name, local.ty, wanted, declared),
            Resolution::Builtin(_) => return self.wrap(written, name, wanted),
            Resolution::Generic(generic) => self.infer_from_signature(generic, wanted, name),
            other => other,
        };
        let Resolution::Function(function) = function else { return self.invalid(span) };
        let found = self.signature_type(function);
        if self.stands_for(found, wanted) && !self.cx.program[function].signature.is_variadic {
            self.add(ExprKind::Function(function), ty, span)
        } else if self.cx.program[function].origin == Origin::Prelude && self.takes_wider_integer(found, wanted) {
            self.wrap(written, name, wanted)
        } else {
            self.refuse_function(name, found, wanted, declared)
        }
    }

    /// Signatures must be the same, but that `T` and `const T&` match each other.
    pub(super) fn stands_for(&self, found: Type, wanted: FunctionTypeId) -> bool {
        let Type::Function(found) = found else { return false };
        let (found, wanted) = (&self.cx.program.types[found], &self.cx.program.types[wanted]);
        let essence = |parameter: &FunctionParameter| (parameter.ty, parameter.is_writable());
        found.result == wanted.result && found.parameters.iter().map(essence).eq(wanted.parameters.iter().map(essence))
    }

    /// `isdigit` and its like take a `long`, where C's take an `int`.
    fn takes_wider_integer(&self, found: Type, wanted: FunctionTypeId) -> bool {
        let Type::Function(found) = found else { return false };
        let (found, wanted) = (&self.cx.program.types[found], &self.cx.program.types[wanted]);
        let is_wider = matches!((&*found.parameters, &*wanted.parameters), ([wide], [it]) if wide.ty == Type::LONG && it.ty.integer().is_some());
        is_wider && wanted.result.integer().is_some()
    }

    fn refuse_function(&mut self, name: Name, found: Type, wanted: FunctionTypeId, declared: Span) -> ExprId {
        if found == Type::Error {
            return self.invalid(name.span);
        }
        let [wanted, found] = [Type::Function(wanted), found].map(|ty| self.cx.type_name(ty));
        let error =
            Diagnostic::new(Code::BadArgument, name.span, format!("expected a function `{wanted}`, found `{found}`"));
        let error = error.help("nothing is converted: pass a nested function with the right signature that calls it");
        self.refuse(self.with_declaration(error, Some(declared), "declared here"))
    }

    /// Makes up `int abs(int value) { return abs(value) }`, for what is not itself a function of the wanted type.
    fn wrap(&mut self, written: ast::ExprId, name: Name, wanted: FunctionTypeId) -> ExprId {
        let (span, FunctionType { parameters, result }) = (name.span, self.cx.program.types[wanted].clone());
        let parameters: Vec<_> = parameters.iter().map(|&parameter| self.parameter_for(parameter, span)).collect();
        let locals = || parameters.iter().map(local_for);
        let (lengths, locals) =
            (Box::new(Body { locals: locals().collect(), ..Body::default() }), Vec::from_iter(locals()));
        let signature = Signature { parameters, result, is_variadic: false, lengths };
        let function = self.add_function(self.cx.text(name.symbol).into(), span, signature);
        self.cx.captures.uses.insert(function, Vec::new());
        self.with_captures(|outer| {
            let mut checker = BodyChecker::new(&mut outer.cx, Owner::Function(function));
            // No argument is written, so the name stands in for each.
            let arguments = vec![written; locals.len()];
            for local in locals {
                let (ty, local) = (local.ty, checker.add_local(local));
                let argument = checker.add(ExprKind::Local(local), ty, span);
                checker.peeked.push((written, argument));
            }
            let call = checker.check_call(written, &arguments, None, span);
            let kind = if result == Type::Void { StmtKind::Evaluate(call) } else { checker.return_value(call, span) };
            let statements = vec![checker.add_stmt(kind, span)];
            let body = Body { statements, end: span, ..checker.body };
            outer.cx.set_body(function, body);
        });
        self.add(ExprKind::Function(function), Type::Function(wanted), span)
    }

    pub(super) fn parameter_for(
        &self,
        FunctionParameter { ty, is_reference, is_const }: FunctionParameter,
        span: Span,
    ) -> Parameter {
        let dimensions =
            self.cx.program.types.dimensions(ty).map(|array| array.length.map_or(Dimension::Open, Dimension::Fixed));
        Parameter { span, ty, is_const, is_reference, dimensions: dimensions.collect(), default: None }
    }
}
