//! Conveniences for trees that live in arenas.

use la_arena::Arena;

/// Makes room for many more nodes at once. Memory that is never touched costs nothing, while
/// growing by doubling would copy every node and leave the old copies behind.
pub fn reserve<T>(arena: &mut Arena<T>, more: usize) {
    if more > arena.len() {
        let old = std::mem::replace(arena, Arena::with_capacity(arena.len() + more));
        arena.alloc_many(old.into_iter().map(|(_, node)| node));
    }
}

/// Lets `owner[id]` find a node in whichever of the owner's arenas holds its kind.
macro_rules! index_by_id {
    ($owner:ty { $($arena:ident: $node:ty),* }) => {$(
        impl std::ops::Index<la_arena::Idx<$node>> for $owner {
            type Output = $node;

            fn index(&self, id: la_arena::Idx<$node>) -> &$node {
                &self.$arena[id]
            }
        }

        impl std::ops::IndexMut<la_arena::Idx<$node>> for $owner {
            fn index_mut(&mut self, id: la_arena::Idx<$node>) -> &mut $node {
                &mut self.$arena[id]
            }
        }
    )*};
}
pub(crate) use index_by_id;
