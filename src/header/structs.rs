//! Which structs a header defines, and in what order.

use rustc_hash::FxHashSet;

use super::{Interface, Source};
use crate::stack::with_room;
use crate::typed::*;

/// The top-level structs that C can hold, and the instances of generics that they or the exports need.
/// Each comes after those that it holds.
pub fn in_order(source: &Source, interface: &Interface) -> Vec<StructId> {
    let program = source.program;
    let mut search = Search { types: &program.types, seen: FxHashSet::default(), order: Vec::new() };
    for (id, definition) in program.types.structs.iter() {
        let is_instance = definition.name.as_deref().is_some_and(|name| name.contains('<'));
        if source.declarations.is_top_level(definition.span) && !is_instance && is_plain(&program.types, definition) {
            search.visit(Type::Struct(id));
        }
    }
    for &global in &interface.globals {
        search.visit(program[global].ty);
    }
    for signature in interface.functions.iter().map(|&function| &program[function].signature) {
        for ty in signature.parameters.iter().map(|parameter| parameter.ty).chain([signature.result]) {
            search.visit(ty);
        }
    }
    search.order
}

/// Whether it holds no list or map, and is not a generic as it is checked with no arguments.
fn is_plain(types: &Types, definition: &Struct) -> bool {
    definition.holds != Holds::Containers && definition.fields.iter().all(|it| types.innermost(it.ty) != Type::Error)
}

struct Search<'a> {
    types: &'a Types,
    seen: FxHashSet<StructId>,
    order: Vec<StructId>,
}

impl Search<'_> {
    fn visit(&mut self, ty: Type) {
        let types = self.types;
        with_room(|| match types.innermost(ty) {
            Type::Struct(id) if self.seen.insert(id) => {
                for field in &types[id].fields {
                    self.visit(field.ty);
                }
                self.order.push(id);
            }
            Type::Function(id) => {
                for ty in types[id].parameters.iter().map(|parameter| parameter.ty).chain([types[id].result]) {
                    self.visit(ty);
                }
            }
            _ => {}
        });
    }
}
