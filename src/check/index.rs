//! Where each name is defined and used, for editors.

use super::frame::Owner;
use super::scopes::Meaning;
use super::{Checker, Purpose};
use crate::source::Span;
use crate::typed::{Constant, FunctionId, GlobalId, LocalId, StructId, Type};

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
    Field(StructId),
}

/// A name that refers to a definition. A prototype's name is one.
#[derive(Clone, Copy, Debug)]
pub struct Use {
    pub span: Span,
    pub definition: Span,
}

impl Checker<'_> {
    pub(super) fn note_use(&mut self, span: Span, definition: Span) {
        if self.purpose == Purpose::Edit {
            self.index.uses.push(Use { span, definition });
        }
    }

    pub(super) fn note_definition(&mut self, span: Span, kind: DefinitionKind, ty: Type, scope: Option<Span>) {
        if self.purpose == Purpose::Edit {
            self.index.definitions.push(Definition { span, kind, ty, scope });
        }
    }

    pub(super) fn note_meaning(&mut self, span: Span, meaning: Meaning, scope: Option<Span>) {
        let (kind, ty) = match meaning {
            Meaning::Local(local, _) => (self.kind_of_local(local), self.frame.body[local].ty),
            Meaning::Global(global) => (DefinitionKind::Global(global), self.program[global].ty),
            Meaning::Enumerator(value, number) => {
                (DefinitionKind::Enumerator(Constant::Integer(value)), Type::Number(number))
            }
            Meaning::Function(function) => {
                (DefinitionKind::Function(function), self.program[function].signature.result)
            }
            Meaning::Type(ty) => (DefinitionKind::Type, ty),
            Meaning::Invalid | Meaning::Builtin(_) | Meaning::Item(_) => return,
        };
        self.note_definition(span, kind, ty, scope);
    }

    /// A function's first locals are its parameters.
    fn kind_of_local(&self, local: LocalId) -> DefinitionKind {
        let Owner::Function(function) = self.frame.owner else { return DefinitionKind::Local };
        let is_parameter = (local.into_raw().into_u32() as usize) < self.program[function].signature.parameters.len();
        if is_parameter { DefinitionKind::Parameter } else { DefinitionKind::Local }
    }
}
