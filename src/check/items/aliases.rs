//! The names that `typedef` gives to types, and the structs that are declared and never defined.

use super::Node;
use crate::check::Context;
use crate::check::body::{BodyChecker, Owner};
use crate::check::scopes::{Namespace, Resolution};
use crate::source::Span;
use crate::syntax::ast::{self, Declarator, Name, TagKind, TypeName};
use crate::typed::{Pointee, Type};

impl Context<'_> {
    /// What a `typedef` stands for. It needs no struct's size, so the struct's own fields can use it.
    pub(super) fn check_alias(&mut self, id: ast::VariableId) -> Resolution {
        let alias = &self.ast[id];
        let Some(name) = alias.name else { return Resolution::Invalid };
        if self.is_const(alias.specifiers) {
            self.items.const_aliases.insert(name.span);
        }
        if let Some(pointee) = self.opaque_struct(alias.specifiers.ty).filter(|_| alias.dimensions.is_empty()) {
            return Resolution::Opaque(pointee);
        }
        let ty = self.without_completing(|cx| BodyChecker::new(cx, Owner::Constant).check_aliased_type(alias));
        // A type with no name of its own is called by its first alias.
        let (text, types) = (self.text(name.symbol), &mut self.program.types);
        match ty {
            Type::Error => return Resolution::Invalid,
            Type::Struct(id) if types[id].name.is_none() => types[id].name = Some(text.into()),
            Type::Enum(id, _) if types[id].name.is_none() => types[id].name = Some(text.into()),
            _ => {}
        }
        Resolution::Type(ty)
    }

    /// Reaches a `typedef`, which may repeat an earlier one of its scope.
    pub fn reach_alias(&mut self, id: ast::VariableId) {
        let Some(name) = self.ast[id].name else { return };
        let earlier = if self.scopes.depth() == 0 {
            let item = self.items.by_node[&(Node::Alias(id), self.instance)];
            Some((self.resolve(item, name.span), self.items.all[item].primary.span))
        } else {
            self.scopes.find_in_innermost((Namespace::Value, name.symbol)).map(|it| (it.resolution, it.span))
        };
        let resolution = match earlier {
            Some((resolution, declared)) if declared == name.span => resolution,
            _ => self.check_alias(id),
        };
        match earlier {
            Some((_, declared)) if declared == name.span => {}
            Some((Resolution::Invalid, _)) => {}
            Some((first @ (Resolution::Type(_) | Resolution::Opaque(_)), declared)) => {
                self.record_use(name.span, declared);
                let is_const = |span| self.items.const_aliases.contains(&span);
                let agrees = resolution == first && is_const(name.span) == is_const(declared);
                if !agrees && resolution != Resolution::Invalid {
                    self.report_conflict(name.span, declared);
                }
            }
            _ => {
                self.bind(Namespace::Value, name, resolution);
                let scope = self.scopes.span_at(self.scopes.depth()).map(|scope| name.span.to(scope));
                self.record_resolution(name.span, resolution, scope);
            }
        }
        // In a block, the struct's fields may need names that are declared further down.
        if let (Resolution::Type(ty), 0) = (resolution, self.scopes.depth()) {
            self.complete(ty, name.span);
        }
    }

    /// Whether a declaration says `const`, itself or through an alias.
    pub fn is_const(&mut self, specifiers: ast::Specifiers) -> bool {
        match specifiers.ty {
            TypeName::Named(None, name) if !specifiers.is_const && !self.items.const_aliases.is_empty() => {
                self.lookup(name).is_some_and(|(_, declared)| self.items.const_aliases.contains(&declared))
            }
            _ => specifiers.is_const,
        }
    }

    /// The struct that a type names, if it has no definition. As in C, `struct Name` declares one.
    pub fn opaque_struct(&mut self, ty: TypeName) -> Option<Pointee> {
        let TypeName::Named(kind, name) = ty else { return None };
        let found = match kind {
            None => self.lookup(name),
            // A syntax error may have cost the struct its definition.
            Some(TagKind::Struct) if !self.ast.damaged_names.contains(&name.symbol) => {
                self.find(Namespace::Tag, name).or_else(|| {
                    self.items.declared_structs.insert(name.symbol);
                    self.find_declared_struct(name)
                })
            }
            Some(_) => None,
        };
        if let Some((Resolution::Opaque(pointee), _)) = found { Some(pointee) } else { None }
    }

    /// Notes `struct Name;`, after which the name needs no keyword.
    pub fn note_declared_struct(&mut self, declaration: &ast::Declaration) {
        if let (TypeName::Named(Some(TagKind::Struct), name), []) =
            (declaration.specifiers.ty, &*declaration.declarators)
        {
            self.items.declared_structs.insert(name.symbol);
        }
    }

    pub(super) fn find_declared_struct(&mut self, name: Name) -> Option<(Resolution, Span)> {
        let (is_declared, text) = (self.items.declared_structs.contains(&name.symbol), self.text(name.symbol));
        is_declared.then(|| (Resolution::Opaque(self.program.types.opaque(text)), name.span))
    }

    /// The `*` of a statement such as `a *b`, which is spaced as a declaration although `a` is a variable.
    pub fn misread_product(&self, declaration: &ast::Declaration) -> Option<Span> {
        let specifiers = match *declaration.declarators.first()? {
            Declarator::Variable(variable) => self.ast[variable].specifiers,
            Declarator::Prototype(function) => self.ast[function].specifiers,
        };
        let TypeName::Pointer(pointer) = specifiers.ty else { return None };
        let ast::Pointer { pointee, star } = self.ast[pointer];
        let (TypeName::Named(None, name), false, None) = (pointee.ty, pointee.is_const, specifiers.storage) else {
            return None;
        };
        let key = (Namespace::Value, name.symbol);
        let found = self.scopes.find(key).map(|it| it.resolution).or_else(|| self.find_at_top_level(key))?;
        self.is_variable(found).then_some(star)
    }
}
