//! Functions as items: their signatures, the agreement of their declarations, and when a body is checked.

use super::{Item, ItemId, Node};
use crate::check::body::{BodyChecker, Owner};
use crate::check::scopes::{Namespace, Resolution};
use crate::check::{Context, Purpose};
use crate::source::Syntax;
use crate::syntax::ast;
use crate::typed::*;

impl Context<'_> {
    /// Checks a function's signature, which is all that its callers need.
    pub(super) fn declare_function(&mut self, item: ItemId, id: ast::FunctionId) -> FunctionId {
        let Item { linkage, ref others, depth, .. } = self.items.all[item];
        let (others, written) = (others.clone(), &self.ast[id]);
        if self.is_in_library() && depth == 0 {
            let function = self.new_function(written, Linkage::Private);
            let function = self.program.functions.alloc(function);
            self.defer_body(function, id, self.file, None);
            return function;
        }
        let function = self.new_function(written, linkage);
        let prototype = if depth == 0 { self.prototype_from_earlier_entry(written, &function) } else { None };
        let function = match prototype {
            Some(earlier) => {
                let prototype = std::mem::replace(&mut self.program[earlier], function);
                self.items.batch.completed.insert(earlier, prototype);
                earlier
            }
            None => self.program.functions.alloc(function),
        };
        if self.is_in_prelude() {
            self.program.runtime.insert(self.program[function].name.clone(), function);
        } else if written.body.is_none() {
            self.leave_to_c(function, written);
        } else if depth > 0 {
            self.captures.uses.insert(function, Vec::new());
        }
        for other in others {
            let Node::Function(prototype) = other.node else { continue };
            self.in_file(other.file).redeclare_function(prototype, function);
        }
        function
    }

    pub(super) fn new_function(&mut self, written: &ast::Function, linkage: Linkage) -> Function {
        let origin = match self.syntax() {
            _ if self.is_in_prelude() => Origin::Prelude,
            // The library calls C as the prelude does.
            _ if self.is_in_library() && written.body.is_none() => Origin::Prelude,
            _ if self.is_in_library() => Origin::Library,
            Syntax::Toy => Origin::Toy,
            Syntax::Kaleidoscope => Origin::Kaleidoscope,
        };
        let text = self.text(written.name.symbol);
        // So the library's `fopen` can call C's, as `c_fopen`.
        let name = text.strip_prefix("c_").filter(|_| self.is_in_library()).unwrap_or(text).into();
        let signature = BodyChecker::new(self, Owner::Signature).check_signature(written);
        Function { name, span: written.name.span, linkage, origin, signature, body: None, captures: Vec::new() }
    }

    /// Compares a prototype with the function that it names, which gains any defaults that only it has.
    pub fn redeclare_function(&mut self, prototype: ast::FunctionId, function: FunctionId) {
        let written = &self.ast[prototype];
        let declared = BodyChecker::new(self, Owner::Signature).check_signature(written);
        self.record_use(written.name.span, self.program[function].span);
        let actual = &self.program[function].signature;
        // In C, `int f();` says nothing about the parameters.
        let is_silent = declared.parameters.is_empty() && declared.result == actual.result;
        let is_damaged = declared.result == Type::Error || actual.result == Type::Error;
        if !is_silent && !is_damaged && !self.signatures_agree(&declared, actual) {
            let lacks_const = |(ours, theirs): (&Parameter, &Parameter)| {
                self.program.types.is_char_array(ours.ty) && ours.ty == theirs.ty && theirs.is_const && !ours.is_const
            };
            let unfixed = declared.parameters.iter().zip(&actual.parameters).position(lacks_const);
            self.report_conflict(written.name.span, self.program[function].span);
            if let Some(index) = unfixed {
                self.offer_const(written.name.span, &self.ast[written.parameters[index]]);
            }
            return;
        }
        for (parameter, other) in self.program[function].signature.parameters.iter_mut().zip(declared.parameters) {
            parameter.default = parameter.default.or(other.default.filter(|_| other.ty == parameter.ty));
        }
    }

    pub(super) fn signatures_agree(&self, first: &Signature, second: &Signature) -> bool {
        let types = &self.program.types;
        let same = |first: Type, second: Type| match (types.as_array(first), types.as_array(second)) {
            (Some(first), Some(second)) => first.element == second.element,
            _ => first == second || first == Type::Error || second == Type::Error,
        };
        let same_parameter = |(first, second): (&Parameter, &Parameter)| {
            // As in C, the `const` of a copy concerns only the callee.
            let is_copy = !first.is_reference && !first.ty.is_array();
            let is_const_alike =
                is_copy || first.is_const == second.is_const || [first.ty, second.ty].contains(&Type::Error);
            same(first.ty, second.ty) && first.is_reference == second.is_reference && is_const_alike
        };
        same(first.result, second.result)
            && (first.is_variadic, first.parameters.len()) == (second.is_variadic, second.parameters.len())
            && first.parameters.iter().zip(&second.parameters).all(same_parameter)
    }

    /// Checks the body of a function. It sees the scopes that are open, which must be those around it.
    pub fn define_function(&mut self, id: ast::FunctionId) {
        match self.resolve_node(Node::Function(id)) {
            Resolution::Function(function) => self.check_body(function, id),
            Resolution::Generic(generic) => self.check_generic(generic),
            _ => {}
        }
    }

    pub(super) fn check_body(&mut self, function: FunctionId, id: ast::FunctionId) {
        let written = &self.ast[id];
        let Some(block) = written.body else { return };
        // Built-in code matters only if it is compiled, or if a program's types can give it a mistake.
        let is_skipped = match self.purpose {
            Purpose::Compile | Purpose::Interact => false,
            Purpose::Diagnose => self.is_in_prelude(),
            Purpose::Edit => {
                self.is_in_prelude() || (self.is_in_library() && (self.instance.is_none() || self.lacks_arguments()))
            }
        };
        let mut body = Body::default();
        if !is_skipped {
            body = BodyChecker::new(self, Owner::Function(function)).check_function(function, written, block);
        }
        self.set_body(function, body);
    }

    pub fn set_body(&mut self, function: FunctionId, body: Body) {
        if !self.lacks_arguments() {
            self.program[function].body = Some(if self.purpose == Purpose::Diagnose { Body::default() } else { body });
        }
    }

    pub fn is_main(&self, id: FunctionId) -> bool {
        let function = &self.program[id];
        &*function.name == "main"
            && function.origin == Origin::Toy
            && (function.linkage == Linkage::Public || self.items.batch.displaced_mains.contains(&function.span))
    }

    /// Whether an expression is a call that prints, whose count is no exit status and is not worth showing.
    pub fn only_prints(&self, value: &Expr) -> bool {
        match value.kind {
            ExprKind::Print(ref print) => !matches!(print.sink, Sink::String),
            ExprKind::Intrinsic(Intrinsic::PrintLine | Intrinsic::PrintErrorLine, _) => true,
            ExprKind::Call(function, _) => {
                let function = &self.program[function];
                let is_c = function.origin == Origin::Prelude || self.is_only_declared(function);
                match function.origin {
                    Origin::Library => ["fputs", "fputc", "putc", "fprintf_text"].contains(&&*function.name),
                    _ => is_c && ["puts", "putchar", "printf"].contains(&&*function.name),
                }
            }
            _ => false,
        }
    }

    fn is_only_declared(&self, function: &Function) -> bool {
        let symbol = self.ast.symbols.get(&function.name);
        let item = symbol.and_then(|symbol| self.items.batch.public.get(&(Namespace::Value, symbol)));
        item.is_some_and(|&item| !self.is_definition(self.items.all[item].primary.node))
    }
}
