//! The type of an expression like `shapes[i].corner`, read backwards from its end, since its statement may not parse.

use super::View;
use super::lexemes::{Bracket, Class};
use super::names::Node;
use super::view::Target;
use crate::check::{Definition, DefinitionKind, Use};
use crate::stack::with_room;
use crate::syntax::ast::{self, StmtKind, TypeName};
use crate::typed::{Field, Type};

#[derive(Clone, Copy)]
pub(super) enum Inferred {
    Checked(Type),
    /// The checker has no type for `Pair<A, B> pairs[]` until the generic that it is in has an instance.
    Written {
        name: TypeName,
        rank: usize,
    },
}

impl View {
    /// The fields that can follow a `.`, in an expression or as a designator.
    pub(super) fn fields_after(&self, dot: usize) -> &[Field] {
        let ty = with_room(|| match self.lexemes.class_before(dot)? {
            Class::Open(Bracket::Curly) | Class::Comma => self.initialized_type(dot),
            _ => self.checked(self.infer(dot - 1)?),
        });
        let types = &self.analysis.program().types;
        match ty {
            Some(ty @ Type::Struct(id)) if !types.is_container(ty) => &types[id].fields,
            _ => &[],
        }
    }

    fn field_named(&self, name: usize) -> Option<&Field> {
        self.fields_after(name - 1).iter().find(|field| *field.name == *self.spelling(name))
    }

    /// The fields that are named in generics, where the checker knew too little to resolve them.
    pub(super) fn field_uses_in_generics(&self) -> Vec<Use> {
        let uses = self.lexemes.code.iter().enumerate().filter_map(|(index, lexeme)| {
            let is_field = lexeme.class == Class::Name && self.lexemes.class_before(index) == Some(Class::Dot);
            if !is_field || !self.names.is_in_generic(lexeme.span) || self.names.resolve(lexeme.span).is_some() {
                return None;
            }
            Some(Use { span: lexeme.span, definition: self.field_named(index)?.span })
        });
        uses.collect()
    }

    pub(super) fn type_ending_at(&self, last: usize) -> Option<Type> {
        self.checked(self.infer(last)?)
    }

    /// For a generic struct, this is the struct with no arguments, which has the same fields.
    fn checked(&self, inferred: Inferred) -> Option<Type> {
        let name = match inferred {
            Inferred::Checked(ty) => return Some(ty),
            Inferred::Written { name: TypeName::Named(_, name), rank: 0 } => name,
            Inferred::Written { name: TypeName::Instance(id), rank: 0 } => self.analysis.ast()[id].name,
            Inferred::Written { .. } => return None,
        };
        Some(self.names.resolve(name.span).filter(|it| !self.is_built_in(it.span))?.ty)
    }

    fn infer(&self, last: usize) -> Option<Inferred> {
        let lexeme = self.lexemes.code[last];
        let before_bracket = lexeme.partner.and_then(|open| open.checked_sub(1));
        with_room(|| match lexeme.class {
            Class::Name if self.lexemes.class_before(last) == Some(Class::Dot) => {
                let field = self.field_named(last)?;
                self.declared_type(&Definition { ty: field.ty, ..*self.names.resolve(field.span)? }, last)
            }
            Class::Name => match self.target_of(last)? {
                Target::Defined(definition) => self.declared_type(definition, last),
                Target::Builtin(_) | Target::BuiltinType(_) | Target::Null => None,
            },
            Class::Close(Bracket::Square) => {
                let collection = self.infer(before_bracket?)?;
                if self.is_slice(last) { Some(collection) } else { self.element(collection) }
            }
            Class::Close(Bracket::Round) => {
                match before_bracket.filter(|&before| self.lexemes.class(before) == Some(Class::Name)) {
                    Some(callee) => self.result_of_call(callee, last),
                    None => self.infer(last.checked_sub(1)?),
                }
            }
            _ => None,
        })
    }

    fn is_slice(&self, close: usize) -> bool {
        let inside = self.lexemes.outwards(close).take_while(|(_, lexeme)| !matches!(lexeme.class, Class::Open(_)));
        let marks = inside.map(|(index, _)| self.spelling(index)).filter(|&text| text == ":" || text == "?");
        marks.eq([":"])
    }

    /// What a generic or a built-in gives depends on its arguments, so the checked call is asked first.
    fn result_of_call(&self, callee: usize, close: usize) -> Option<Inferred> {
        let call = self.lexemes.code[callee].span.to(self.lexemes.code[close].span);
        let bodies = self.analysis.program().functions.values().filter_map(|function| function.body.as_ref());
        let mut checked = bodies.flat_map(|body| body.exprs.values());
        let found = checked.find(|expr| expr.span == call && expr.ty != Type::Error);
        found.map(|expr| Inferred::Checked(expr.ty)).or_else(|| self.infer(callee))
    }

    /// The type of a definition that the lexeme `used` names.
    fn declared_type(&self, definition: &Definition, used: usize) -> Option<Inferred> {
        let ast = self.analysis.ast();
        if self.analysis.program().types.innermost(definition.ty) != Type::Error {
            return Some(Inferred::Checked(definition.ty));
        }
        match *self.names.nodes.get(&definition.span)? {
            Node::Variable(id) if self.is_auto(&ast[id]) => self.deduced_type(id, used),
            Node::Variable(id) => {
                Some(Inferred::Written { name: ast[id].specifiers.ty, rank: ast[id].dimensions.len() })
            }
            Node::Function(id) => Some(Inferred::Written { name: ast[id].specifiers.ty, rank: 0 }),
            Node::Struct(_) | Node::TypeParameter(_) | Node::Other(_) => None,
        }
    }

    pub(super) fn is_auto(&self, variable: &ast::Variable) -> bool {
        let TypeName::Named(None, name) = variable.specifiers.ty else { return false };
        let is_own_type = self.names.resolve(name.span).is_some_and(|it| matches!(it.kind, DefinitionKind::Type));
        self.slice(name.span) == "auto" && !is_own_type
    }

    fn deduced_type(&self, variable: ast::VariableId, used: usize) -> Option<Inferred> {
        let ast = self.analysis.ast();
        // Each step moves back in the file, so `auto x = x` cannot recurse for ever.
        let infer = |value: ast::ExprId| {
            let last = self.lexemes.count_before(ast[value].span.end).checked_sub(1)?;
            self.infer(Some(last).filter(|&last| last < used)?)
        };
        if let Some(value) = ast[variable].initializer {
            return infer(value);
        }
        let visited = ast.stmts.values().find_map(|stmt| match stmt.kind {
            StmtKind::ForEach { first, second, collection, .. } if second.unwrap_or(first) == variable => {
                Some(collection)
            }
            _ => None,
        });
        self.element(infer(visited?)?)
    }

    /// What indexing gives.
    fn element(&self, collection: Inferred) -> Option<Inferred> {
        let (ast, types) = (self.analysis.ast(), &self.analysis.program().types);
        match collection {
            Inferred::Checked(ty) => {
                types.element(ty).or(types.key_and_value(ty).map(|it| it.1)).map(Inferred::Checked)
            }
            Inferred::Written { name: TypeName::Instance(id), rank: 0 } => {
                Some(Inferred::Written { name: ast[id].arguments.last()?.ty, rank: 0 })
            }
            Inferred::Written { name, rank } => Some(Inferred::Written { name, rank: rank.checked_sub(1)? }),
        }
    }

    /// What is at the bottom of any arrays, lists and maps: the `Point` of `map<string, list<Point>>`.
    pub(super) fn innermost_element(&self, ty: Type) -> Option<Type> {
        let elements = std::iter::successors(Some(Inferred::Checked(ty)), |&collection| self.element(collection));
        self.checked(elements.last()?)
    }

    /// The struct that the braces around a lexeme fill: `Point` in `Point corners[2] = {{`.
    fn initialized_type(&self, inside: usize) -> Option<Type> {
        let is_first_brace = |index, class| class == Class::Open(Bracket::Curly) && self.spelling_before(index) == "=";
        let mut outwards = self.lexemes.outwards(inside);
        outwards.find(|&(index, lexeme)| is_first_brace(index, lexeme.class))?;
        let (name, _) = outwards.find(|(_, lexeme)| lexeme.class == Class::Name)?;
        let has_type_before = self.lexemes.class_before(name) == Some(Class::Name) && self.follows_on_its_line(name);
        self.innermost_element(self.type_ending_at(if has_type_before { name - 1 } else { name })?)
    }
}
