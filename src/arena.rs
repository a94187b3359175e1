//! Indexing a whole tree by the ids of its nodes.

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
