//! Types, as a debugger shows them.

use super::DebugUnit;
use crate::llvm::{Count, DebugType, Encoding, Member};
use crate::plan::Plan;
use crate::source::Span;
use crate::stack::with_room;
use crate::typed::*;

impl<'m> DebugUnit<'m> {
    pub(super) fn ty(&mut self, plan: &Plan, ty: Type) -> DebugType<'m> {
        if let Some(&known) = self.types.get(&ty) {
            return known;
        }
        let described = with_room(|| self.describe(plan, ty));
        self.types.insert(ty, described);
        described
    }

    /// A string on its own is shown as just its text, which comes first in it.
    pub(super) fn variable_type(&mut self, plan: &Plan, ty: Type) -> DebugType<'m> {
        if ty == Type::String { self.pointer_to(plan, Type::CHAR) } else { self.ty(plan, ty) }
    }

    fn pointer_to(&mut self, plan: &Plan, ty: Type) -> DebugType<'m> {
        self.info.pointer_type(self.ty(plan, ty))
    }

    fn describe(&mut self, plan: &Plan, ty: Type) -> DebugType<'m> {
        let (info, types) = (self.info, &plan.program.types);
        match ty {
            Type::List(_) | Type::Function(_) => todo!(),
            Type::Number(number) => info.basic_type(number.name(), number.size(), encoding(number)),
            Type::Handle(Pointee::Void) => info.handle_type(None),
            Type::Handle(pointee) => {
                info.handle_type(Some(self.declaration(plan, types.pointee_name(pointee), Span::default())))
            }
            Type::Enum(id, number) => self.enumeration(plan, &types[id], number),
            Type::Struct(id) => self.structure(plan, &types[id]),
            Type::String => {
                let parts = [("text", self.pointer_to(plan, Type::CHAR), 8), ("length", self.ty(plan, Type::LONG), 8)];
                self.pair(plan, "string", parts)
            }
            Type::Array(_) if types.fixed_layout(ty).is_none() => {
                let rank = types.dimensions(ty).count() as u64;
                let lengths = info.array_type(self.ty(plan, Type::LONG), 8 * rank, &[Count::Fixed(rank)]);
                let elements = self.pointer_to(plan, types.innermost(ty));
                self.pair(plan, "", [("elements", elements, 8), ("lengths", lengths, 8 * rank)])
            }
            Type::Array(_) => {
                let counts: Vec<_> = types.dimensions(ty).filter_map(|array| array.length).map(Count::Fixed).collect();
                info.array_type(self.ty(plan, types.innermost(ty)), types.layout(ty).size, &counts)
            }
            Type::Void | Type::Error => unreachable!("nothing has this type"),
        }
    }

    fn enumeration(&mut self, plan: &Plan, source: &Enum, number: Number) -> DebugType<'m> {
        let values: Vec<_> = source.enumerators.iter().map(|it| (&*it.name, it.value as i64)).collect();
        let declaration = self.declaration(plan, source.name.as_deref().unwrap_or(""), source.span);
        self.info.enum_type(declaration, self.ty(plan, Type::Number(number)), number.size(), &values)
    }

    fn structure(&mut self, plan: &Plan, source: &Struct) -> DebugType<'m> {
        let member = |field| {
            let &Field { ref name, span, ty, offset, .. } = field;
            let size = plan.program.types.layout(ty).size;
            Member { declaration: self.declaration(plan, name, span), ty: self.ty(plan, ty), offset, size }
        };
        let members: Vec<_> = source.fields.iter().map(member).collect();
        let declaration = self.declaration(plan, source.name.as_deref().unwrap_or(""), source.span);
        self.info.struct_type(declaration, source.layout.size, &members)
    }

    /// A struct that no source declares: a pointer, and what follows it. Each part has a name, a type and a size.
    fn pair(&mut self, plan: &Plan, name: &str, parts: [(&str, DebugType<'m>, u64); 2]) -> DebugType<'m> {
        let mut layout = Layout::EMPTY;
        let members = parts.map(|(name, ty, size)| {
            let offset = layout.append(Layout { size, align: 8 });
            Member { declaration: self.declaration(plan, name, Span::default()), ty, offset, size }
        });
        self.info.struct_type(self.declaration(plan, name, Span::default()), layout.size, &members)
    }
}

fn encoding(number: Number) -> Encoding {
    match number {
        Number::Bool => Encoding::Boolean,
        Number::Char => Encoding::SignedChar,
        Number::UnsignedChar => Encoding::UnsignedChar,
        Number::Float | Number::Double => Encoding::Float,
        _ if number.is_signed_integer() => Encoding::Signed,
        _ => Encoding::Unsigned,
    }
}
