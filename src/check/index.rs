//! Where each name is defined and used, for editors.

use rustc_hash::{FxHashMap, FxHashSet};

use super::scopes::Resolution;
use super::{Context, Purpose};
use crate::source::Span;
use crate::typed::{Constant, FunctionId, GlobalId, Type};

#[derive(Debug, Default)]
pub struct NameIndex {
    pub definitions: Vec<Definition>,
    pub uses: Vec<Use>,
}

#[derive(Clone, Copy, Debug)]
pub struct Definition {
    /// Where the name is, which also identifies the definition.
    pub span: Span,
    pub kind: DefinitionKind,
    /// For a function, its result.
    pub ty: Type,
    /// Where a name from a block is visible. `None` for a top-level name or a field.
    pub scope: Option<Span>,
}

#[derive(Clone, Copy, Debug)]
pub enum DefinitionKind {
    Local,
    Parameter,
    /// A top-level variable, a `static` local or a constant.
    Global(GlobalId),
    Enumerator(Constant),
    Function(FunctionId),
    Type,
    Field,
}

/// A name that refers to a definition. A prototype's name is one.
#[derive(Clone, Copy, Debug)]
pub struct Use {
    pub span: Span,
    pub definition: Span,
}

impl Context<'_> {
    pub fn record_use(&mut self, span: Span, definition: Span) {
        if self.purpose == Purpose::Edit && !self.is_in_library() {
            self.index.uses.push(Use { span, definition });
        }
    }

    pub fn record_definition(&mut self, span: Span, kind: DefinitionKind, ty: Type, scope: Option<Span>) {
        if self.purpose == Purpose::Edit {
            self.index.definitions.push(Definition { span, kind, ty, scope });
        }
    }

    pub fn record_resolution(&mut self, span: Span, resolution: Resolution, scope: Option<Span>) {
        let (kind, ty) = match resolution {
            Resolution::Local(local) => (DefinitionKind::Local, local.ty),
            Resolution::Global(global) => (DefinitionKind::Global(global), self.program[global].ty),
            Resolution::Enumerator(value, number) => {
                (DefinitionKind::Enumerator(Constant::Integer(value)), Type::Number(number))
            }
            Resolution::Function(function) => {
                (DefinitionKind::Function(function), self.program[function].signature.result)
            }
            Resolution::Type(ty) => (DefinitionKind::Type, ty),
            Resolution::Opaque(pointee) => (DefinitionKind::Type, Type::Handle(pointee)),
            // A generic is recorded when it is checked with no arguments.
            Resolution::Generic(_) | Resolution::Invalid | Resolution::Item(_) => return,
            Resolution::Builtin(_) | Resolution::Intrinsic(_) | Resolution::List | Resolution::Null => return,
        };
        self.record_definition(span, kind, ty, scope);
    }

    /// A generic is checked once for each instance. A name in it keeps the first type that is known for it.
    pub fn index_each_name_once(&mut self) {
        let NameIndex { definitions, uses } = &mut *self.index;
        let mut known = FxHashMap::default();
        for definition in definitions.iter().filter(|definition| definition.ty != Type::Error) {
            known.entry(definition.span).or_insert(*definition);
        }
        let mut seen = FxHashSet::default();
        definitions.retain(|definition| seen.insert(definition.span));
        for definition in definitions.iter_mut().filter(|definition| definition.ty == Type::Error) {
            *definition = known.get(&definition.span).copied().unwrap_or(*definition);
        }
        // The last use stands, since a call may look past what its name first refers to.
        seen.clear();
        uses.reverse();
        uses.retain(|it| seen.insert(it.span));
        uses.reverse();
    }
}
