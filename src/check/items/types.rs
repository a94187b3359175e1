//! Making enum, array and list types.

use super::Node;
use super::generics::MAX_INSTANCE_DEPTH;
use crate::check::Context;
use crate::check::body::{BodyChecker, Owner};
use crate::check::scopes::Resolution;
use crate::diagnostic::Code;
use crate::source::Span;
use crate::syntax::{MAX_NESTING, ast, too_deep};
use crate::typed::*;

/// More than any machine's address space.
pub const MAX_TYPE_BYTES: u64 = 1 << 47;

impl Context<'_> {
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

    pub fn list_type(&mut self, element: Type, span: Span) -> Type {
        let types = &self.program.types;
        let inner = |&ty: &Type| types.element(ty).filter(|_| matches!(ty, Type::List(_)));
        if std::iter::successors(Some(element), inner).count() > MAX_INSTANCE_DEPTH {
            self.error(Code::PastLimit, span, format!("lists may be nested at most {MAX_INSTANCE_DEPTH} deep"));
            return Type::Error;
        }
        self.program.types.list(element)
    }

    pub(super) fn is_within_size_limit(&mut self, size: u64, span: Span) -> bool {
        if size > MAX_TYPE_BYTES {
            self.error(Code::PastLimit, span, "this is bigger than any machine's memory");
        }
        size <= MAX_TYPE_BYTES
    }
}
