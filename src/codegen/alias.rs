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

/// Whether all the code that could choose a function's arguments is Toy.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sight {
    WholeProgram,
    Part,
}

impl Sight {
    pub fn of(plan: &Plan) -> Self {
        if plan.options.product == Product::Object { Self::Part } else { Self::WholeProgram }
    }
}

/// `None` for a place that could overlap any other.
fn classify(body: &Body, place: ExprId, sight: Sight) -> Option<(Number, Path)> {
    let path = match body[place].kind {
        _ if sight == Sight::Part => Path::Any,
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
        Number::Char | Number::UnsignedChar if sight == Sight::Part => return None,
        Number::UnsignedShort => Number::Short,
        Number::UnsignedInt => Number::Int,
        Number::UnsignedLong => Number::Long,
        number => number,
    };
    Some((number, path))
}

pub fn may_overlap(body: &Body, places: [ExprId; 2], sight: Sight) -> bool {
    let [Some((number, path)), Some((other_number, other_path))] = places.map(|it| classify(body, it, sight)) else {
        return true;
    };
    number == other_number && (path == other_path || path == Path::Any || other_path == Path::Any)
}

/// The same facts, in the form that LLVM takes.
pub struct AliasClasses<'m> {
    root: Option<AliasClass<'m>>,
    sight: Sight,
    classes: FxHashMap<(Number, Path), AliasClass<'m>>,
}

impl<'m> AliasClasses<'m> {
    pub fn new(plan: &Plan, module: &'m Module) -> Self {
        let root = (plan.options.level != Level::O0).then(|| module.alias_root("toy"));
        Self { root, sight: Sight::of(plan), classes: FxHashMap::default() }
    }

    pub fn of_place(&mut self, body: &Body, place: ExprId) -> Option<AliasClass<'m>> {
        let (root, (number, path)) = (self.root?, classify(body, place, self.sight)?);
        let any = *self.classes.entry((number, Path::Any)).or_insert_with(|| root.child(number.name()));
        Some(*self.classes.entry((number, path)).or_insert_with(|| any.child(&format!("{} {path:?}", number.name()))))
    }
}
