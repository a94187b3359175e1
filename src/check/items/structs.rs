//! Struct types. A struct has its identity as soon as it is named, and its fields when its size is first
//! needed. That is how `struct Node { list<Node> children }` can name itself.

use rustc_hash::{FxHashMap, FxHashSet};

use super::types::MAX_TYPE_BYTES;
use super::{InstanceId, Item, ItemId};
use crate::check::body::{BodyChecker, Owner};
use crate::check::{Context, DefinitionKind};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{FileId, Span};
use crate::stack::with_room;
use crate::syntax::ast;
use crate::typed::*;

#[derive(Default)]
pub struct Structs {
    /// A struct that is not here is complete, and has no error.
    states: FxHashMap<StructId, State>,
    /// The structs that have been named, and may lack their fields.
    named: Vec<StructId>,
    /// How many are having their fields checked, each waiting for the next.
    open: usize,
    /// The types of key that can be judged once every struct is complete.
    keys: Vec<WrittenKey>,
}

#[derive(Clone, Copy)]
enum State {
    /// With its instance, if its item is generic.
    Waiting(ItemId, ast::StructId, Option<InstanceId>),
    InProgress,
    Broken,
}

struct WrittenKey {
    ty: Type,
    span: Span,
    file: FileId,
    instance: Option<InstanceId>,
}

impl Context<'_> {
    pub(super) fn declare_struct(&mut self, item: ItemId, written: ast::StructId) -> Type {
        let name = self.ast[written].name.map(|name| self.text(name.symbol).into());
        Type::Struct(self.add_struct(item, written, name, None))
    }

    pub(super) fn add_struct(
        &mut self,
        item: ItemId,
        written: ast::StructId,
        name: Option<Box<str>>,
        instance: Option<InstanceId>,
    ) -> StructId {
        let (span, layout) = (self.items.all[item].primary.span, Layout::EMPTY);
        let empty = Struct {
            name,
            span,
            fields: Vec::new(),
            layout,
            holds: Holds::Numbers,
            holds_file: false,
            key_and_value: None,
        };
        let id = self.program.types.structs.alloc(empty);
        self.items.structs.states.insert(id, State::Waiting(item, written, instance));
        self.items.structs.named.push(id);
        id
    }

    /// Gives a type its size. Outside the definition of a struct, so does every type that it names.
    pub fn complete(&mut self, ty: Type, needed_at: Span) -> Type {
        let ty = match ty {
            Type::Struct(id) if !self.complete_struct(id, needed_at) => Type::Error,
            _ => ty,
        };
        if self.items.structs.open == 0 {
            while let Some(id) = self.items.structs.named.pop() {
                self.complete_struct(id, needed_at);
            }
            for key in std::mem::take(&mut self.items.structs.keys) {
                self.in_instance(key.file, key.instance).check_key(key.ty, key.span);
            }
        }
        ty
    }

    /// The same for a type argument, whose size a struct that is being defined does not need.
    pub fn complete_if_possible(&mut self, ty: Type, needed_at: Span) -> Type {
        if self.items.structs.open == 0 { self.complete(ty, needed_at) } else { ty }
    }

    /// Names types without needing the size of any struct that is only a type argument.
    pub(super) fn without_completing<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        self.items.structs.open += 1;
        let result = check(self);
        self.items.structs.open -= 1;
        result
    }

    pub fn is_being_defined(&self, id: StructId) -> bool {
        matches!(self.items.structs.states.get(&id), Some(State::InProgress))
    }

    /// Tells whether the struct can be used.
    fn complete_struct(&mut self, id: StructId, needed_at: Span) -> bool {
        let (item, written, own_instance) = match self.items.structs.states.get(&id) {
            None => return true,
            Some(State::Broken) => return false,
            Some(State::InProgress) => {
                let error = self.depends_on_itself(self.program.types[id].span, needed_at);
                let name = self.type_name(Type::Struct(id));
                self.report(error.help(format!("a struct cannot hold itself, but it can hold a `list<{name}>`")));
                return false;
            }
            Some(&State::Waiting(item, written, instance)) => (item, written, instance),
        };
        self.items.structs.states.insert(id, State::InProgress);
        self.items.structs.open += 1;
        let is_whole = with_room(|| match own_instance {
            Some(instance) => self.with_arguments(instance, |cx| cx.check_fields(id, written)),
            None => {
                let Item { primary, depth, instance, .. } = self.items.all[item];
                self.scopes.hide_beyond(depth);
                let is_whole = self.in_instance(primary.file, instance).check_fields(id, written);
                self.scopes.reveal();
                is_whole
            }
        });
        self.items.structs.open -= 1;
        self.items.structs.states.remove(&id);
        self.items.structs.states.extend((!is_whole).then_some((id, State::Broken)));
        is_whole
    }

    fn check_fields(&mut self, id: StructId, written: ast::StructId) -> bool {
        let (written, span) = (&self.ast[written], self.program.types[id].span);
        let (mut fields, mut layout) = (Vec::<Field>::new(), Layout::EMPTY);
        let mut is_whole = !self.ast.is_guessed(written.span);
        for &declarator in written.fields.iter().flat_map(|&statement| declarators(self.ast, statement)) {
            let Some((name, field)) = BodyChecker::new(self, Owner::Constant).check_field(declarator, &mut layout)
            else {
                continue;
            };
            is_whole = is_whole && self.is_within_size_limit(layout.size, span);
            layout.size = layout.size.min(MAX_TYPE_BYTES);
            if let Some(first) = self.items.field(id, name.symbol) {
                self.report_defined_twice(name.span, fields[first as usize].span);
            } else {
                self.items.fields.insert((id, name.symbol), fields.len() as u32);
                self.record_definition(field.span, DefinitionKind::Field, field.ty, None);
                fields.push(field);
            }
        }
        let types = &mut self.program.types;
        let const_field = fields.iter().find_map(|field| {
            if field.is_const { Some(field.span) } else { self.items.const_field(types.innermost(field.ty)) }
        });
        self.items.const_fields.extend(const_field.map(|field| (id, field)));
        types[id].holds_file = fields.iter().any(|field| types.holds_file(field.ty));
        types[id].holds = fields.iter().map(|field| types.holds(field.ty)).max().unwrap_or(Holds::Numbers);
        types[id].layout = layout.padded();
        types[id].fields = fields;
        is_whole
    }

    /// Tells whether a type is fit for a map's keys. Inside a struct's definition that is found out later.
    pub fn require_key(&mut self, ty: Type, span: Span) -> bool {
        if self.items.structs.open == 0 {
            return self.check_key(ty, span);
        }
        self.items.structs.keys.push(WrittenKey { ty, span, file: self.file, instance: self.instance });
        true
    }

    fn check_key(&mut self, ty: Type, span: Span) -> bool {
        let types = &self.program.types;
        let is_unfit = |part: Type| {
            part.number().is_some_and(Number::is_floating) || part.is_handle() || types.key_and_value(part).is_some()
        };
        let Some(part) = self.find_part(ty, is_unfit) else { return true };
        let mut error = Diagnostic::new(Code::BadKey, span, format!("`{}` cannot be a map's key", self.type_name(ty)));
        if part != ty {
            error = error.label(format!("it holds `{}`", self.type_name(part)));
        }
        self.report(error.help("a key is an integer, a `bool`, an enum or a string, or a struct or list of such"));
        false
    }

    /// The type itself, or that of a field or an element at any depth, for which a test holds.
    pub fn find_part(&self, ty: Type, is_wanted: impl Fn(Type) -> bool) -> Option<Type> {
        let (mut waiting, mut seen) = (vec![ty], FxHashSet::default());
        while let Some(ty) = waiting.pop() {
            match ty {
                _ if is_wanted(ty) => return Some(ty),
                Type::Struct(id) if seen.insert(id) => {
                    waiting.extend(self.program.types[id].fields.iter().map(|it| it.ty))
                }
                _ => waiting.extend(self.program.types.element(ty)),
            }
        }
        None
    }
}

/// What one of the statements in a struct declares.
pub fn declarators(ast: &ast::Ast, statement: ast::StmtId) -> &[ast::Declarator] {
    if let ast::StmtKind::Declaration(declaration) = &ast[statement].kind { &declaration.declarators } else { &[] }
}
