//! Which loads and stores cannot touch the same memory. With no pointers, Toy knows more than C.
//!
//! Memory is only ever seen as one type. In a whole program an element is also never a field or a
//! plain variable, though a reference may be any of the three.

use rustc_hash::FxHashMap;

use super::{Level, Plan, Product};
use crate::llvm::{AliasClass, Module};
use crate::typed::{Body, ExprId, ExprKind, Number, StructId, Type};

/// How a number is reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Path {
    Any,
    Variable,
    Element,
    Field(StructId, u32),
}

pub struct AliasClasses<'m> {
    root: Option<AliasClass<'m>>,
    is_whole_program: bool,
    classes: FxHashMap<(Number, Path), AliasClass<'m>>,
}

impl<'m> AliasClasses<'m> {
    pub fn new(plan: &Plan, module: &'m Module) -> Self {
        let root = (plan.options.level != Level::O0).then(|| module.alias_root("toy"));
        Self { root, is_whole_program: plan.options.product != Product::Object, classes: FxHashMap::default() }
    }

    pub fn of_place(&mut self, body: &Body, place: ExprId) -> Option<AliasClass<'m>> {
        let root = self.root?;
        let path = match body[place].kind {
            _ if !self.is_whole_program => Path::Any,
            ExprKind::Local(local) if body[local].is_reference => Path::Any,
            ExprKind::Index(..) => Path::Element,
            ExprKind::Field(whole, index) => {
                if let Type::Struct(id) = body[whole].ty {
                    Path::Field(id, index)
                } else {
                    Path::Any
                }
            }
            _ => Path::Variable,
        };
        // A C caller may see anything as bytes, and an integer with either sign.
        let number = match body[place].ty.number()? {
            Number::Char | Number::UnsignedChar if !self.is_whole_program => return None,
            Number::UnsignedShort => Number::Short,
            Number::UnsignedInt => Number::Int,
            Number::UnsignedLong => Number::Long,
            number => number,
        };
        let any = *self.classes.entry((number, Path::Any)).or_insert_with(|| root.child(number.name()));
        Some(*self.classes.entry((number, path)).or_insert_with(|| any.child(&format!("{} {path:?}", number.name()))))
    }
}
