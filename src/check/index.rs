//! Where each name is defined and used, for editors.

use super::scopes::Resolution;
use super::{Context, Purpose};
use crate::source::Span;
use crate::typed::{Constant, FunctionId, GlobalId, StructId, Type};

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

impl Context<'_> {
    pub fn record_use(&mut self, span: Span, definition: Span) {
        if self.purpose == Purpose::Edit {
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
            Resolution::Invalid | Resolution::Builtin(_) | Resolution::Item(_) => return,
        };
        self.record_definition(span, kind, ty, scope);
    }
}
