//! Which loads and stores cannot touch the same memory, in the form that LLVM takes. See `mir::Access`.

use rustc_hash::FxHashMap;

use crate::llvm::{AliasClass, Module};
use crate::mir::{Access, Scalar};
use crate::options::Level;

pub struct AliasClasses<'m> {
    root: Option<AliasClass<'m>>,
    classes: FxHashMap<(Scalar, Access), AliasClass<'m>>,
}

impl<'m> AliasClasses<'m> {
    pub fn new(level: Level, module: &'m Module) -> Self {
        Self { root: (level != Level::O0).then(|| module.alias_root("toy")), classes: FxHashMap::default() }
    }

    /// `None` for an access that could overlap any other.
    pub fn of(&mut self, ty: Scalar, access: Access) -> Option<AliasClass<'m>> {
        let root = self.root?;
        if let Some(&known) = self.classes.get(&(ty, access)) {
            return Some(known);
        }
        // C may see an integer with either sign.
        let name = match ty {
            Scalar::Number(number) => number.name().trim_start_matches("unsigned "),
            Scalar::Address => "address",
        };
        let class = match access {
            Access::Untyped | Access::Volatile | Access::Unaligned => return None,
            Access::Count => root.child("count"),
            Access::Shadow => root.child("shadow"),
            Access::Start => root.child("start"),
            Access::Length => root.child("length"),
            Access::Reference => root.child(name),
            Access::Variable | Access::Element | Access::Field(..) => {
                root.child(name).child(&format!("{name} {access:?}"))
            }
        };
        self.classes.insert((ty, access), class);
        Some(class)
    }
}
