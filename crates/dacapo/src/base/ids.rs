//! Small integer ids, each with a type of its own so that one cannot be passed for another.

/// Defines an id: a `u32` that indexes some list.
macro_rules! id_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        #[repr(transparent)]
        pub struct $name(pub(crate) u32);

        #[allow(dead_code, reason = "not every id needs all of these")]
        impl $name {
            /// Stands for "none". It is out of range for every list.
            pub(crate) const NONE: Self = Self(u32::MAX);

            #[inline(always)]
            pub(crate) const fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline(always)]
            pub(crate) const fn index(self) -> usize {
                self.0 as usize
            }

            /// The id, unless it is `NONE`.
            #[inline(always)]
            pub(crate) fn some(self) -> Option<Self> {
                (self != Self::NONE).then_some(self)
            }
        }
    };
}

id_type! {
    /// An entity's index within its store: the index of its slot, and of its row in a sparse column.
    SlotIndex
}

id_type! {
    /// A row of a table.
    Row
}

id_type! {
    /// A table of one store.
    TableId
}

id_type! {
    /// One column among those of all of a store's tables.
    ColumnId
}

id_type! {
    /// A component or resource type. It depends on which type the process saw first, so it only indexes caches.
    TypeIndex
}

id_type! {
    /// A bundle type. Like a [`TypeIndex`], it only indexes caches.
    ShapeId
}

id_type! {
    /// A query type. Like a [`TypeIndex`], it only indexes caches.
    QueryId
}

/// Sets `list[at]`, and fills any gap before it with `padding`.
#[inline]
pub(crate) fn set_padded<T: Clone>(list: &mut Vec<T>, at: usize, value: T, padding: T) {
    if list.len() <= at {
        list.resize(at + 1, padding);
    }
    list[at] = value;
}
