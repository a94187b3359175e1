//! Making struct, enum and array types.

use rustc_hash::FxHashMap;

use super::Node;
use crate::check::body::{BodyChecker, Owner};
use crate::check::scopes::Resolution;
use crate::check::{Context, DefinitionKind};
use crate::diagnostic::Code;
use crate::source::Span;
use crate::syntax::{MAX_NESTING, ast, too_deep};
use crate::typed::*;

/// More than any machine's address space.
const MAX_TYPE_BYTES: u64 = 1 << 47;

impl Context<'_> {
    pub(super) fn check_struct(&mut self, id: ast::StructId) -> Type {
        let written = &self.ast[id];
        let (mut fields, mut layout, mut positions) = (Vec::<Field>::new(), Layout::EMPTY, FxHashMap::default());
        let span = written.name.map_or(written.span, |name| name.span);
        let mut is_whole = !self.ast.is_guessed(written.span);
        for &statement in &written.fields {
            let ast::StmtKind::Declaration(declaration) = &self.ast[statement].kind else { continue };
            for &declarator in &declaration.declarators {
                let Some((name, field)) = BodyChecker::new(self, Owner::Constant).check_field(declarator, &mut layout)
                else {
                    continue;
                };
                is_whole = is_whole && self.is_within_size_limit(layout.size, span);
                layout.size = layout.size.min(MAX_TYPE_BYTES);
                if let Some(&first) = positions.get(&name.symbol) {
                    self.report_defined_twice(name.span, fields[first as usize].span);
                } else {
                    positions.insert(name.symbol, fields.len() as u32);
                    fields.push(field);
                }
            }
        }
        if !is_whole {
            return Type::Error;
        }
        let const_field = fields.iter().find_map(|field| {
            if field.is_const {
                Some(field.span)
            } else {
                self.items.const_field(self.program.types.innermost(field.ty))
            }
        });
        let holds = fields.iter().map(|field| self.program.types.holds(field.ty)).max().unwrap_or(Holds::Numbers);
        let spans: Vec<_> = fields.iter().map(|field| (field.span, field.ty)).collect();
        let name = written.name.map(|name| self.text(name.symbol).into());
        let id = self.program.types.structs.alloc(Struct {
            name,
            span,
            fields,
            layout: layout.padded(),
            holds,
            key_and_value: None,
        });
        self.items.fields.extend(positions.into_iter().map(|(name, position)| ((id, name), position)));
        self.items.const_fields.extend(const_field.map(|field| (id, field)));
        for (span, ty) in spans {
            self.record_definition(span, DefinitionKind::Field(id), ty, None);
        }
        Type::Struct(id)
    }

    /// As with clang, an enum is unsigned unless it has a negative value.
    pub(super) fn check_enum(&mut self, id: ast::EnumId) -> Type {
        let written = &self.ast[id];
        let mut enumerators = Vec::new();
        for (index, ast::Enumerator { name, .. }) in written.enumerators.iter().enumerate() {
            if let Resolution::Enumerator(bits, number) = self.resolve_node(Node::Enumerator(id, index)) {
                let value = Constant::Integer(bits).integer(number);
                enumerators.push(Enumerator { name: self.text(name.symbol).into(), span: name.span, value });
            }
        }
        let holds_all =
            |number: &Number| enumerators.iter().all(|enumerator| number.range().contains(&enumerator.value));
        let number = [Number::UnsignedInt, Number::Int, Number::UnsignedLong]
            .into_iter()
            .find(holds_all)
            .unwrap_or(Number::Long);
        let (name, span) = (
            written.name.map(|name| self.text(name.symbol).into()),
            written.name.map_or(written.span, |name| name.span),
        );
        Type::Enum(self.program.types.enums.alloc(Enum { name, span, enumerators }), number)
    }

    pub(super) fn check_enumerator(&mut self, id: ast::EnumId, index: usize) -> Resolution {
        let written = &self.ast[id].enumerators[index];
        let value = match (written.value, index.checked_sub(1)) {
            (Some(value), _) => {
                BodyChecker::new(self, Owner::Constant).check_integer_constant(value, "an enumerator's value")
            }
            (None, None) => Some(0),
            (None, Some(previous)) => match self.resolve_node(Node::Enumerator(id, previous)) {
                Resolution::Enumerator(bits, number) => Some(Constant::Integer(bits).integer(number) + 1),
                _ => None,
            },
        };
        let Some(value) = value else { return Resolution::Invalid };
        let types = [Number::Int, Number::UnsignedInt, Number::Long, Number::UnsignedLong];
        let Some(number) = types.into_iter().find(|number| number.range().contains(&value)) else {
            self.error(Code::BadDeclaration, written.name.span, "this enumerator is too big for any integer type");
            return Resolution::Invalid;
        };
        Resolution::Enumerator(value as i64, number)
    }

    /// Wraps a type in dimensions, which are given from the outermost in.
    pub fn array_type(&mut self, element: Type, lengths: &[Option<u64>], span: Span) -> Type {
        if element == Type::Error || lengths.is_empty() {
            return element;
        }
        if lengths.len() > MAX_NESTING {
            self.report(too_deep(span));
            return Type::Error;
        }
        // Counting an empty dimension as 1 keeps every row within the limit too.
        let sizes =
            lengths.iter().flatten().copied().chain(self.program.types.fixed_layout(element).map(|layout| layout.size));
        if !self.is_within_size_limit(sizes.fold(1, |size, length| size.saturating_mul(length.max(1))), span) {
            return Type::Error;
        }
        lengths.iter().rev().fold(element, |element, &length| self.program.types.array(element, length))
    }

    fn is_within_size_limit(&mut self, size: u64, span: Span) -> bool {
        if size > MAX_TYPE_BYTES {
            self.error(Code::PastLimit, span, "this is bigger than any machine's memory");
        }
        size <= MAX_TYPE_BYTES
    }
}
