//! Handing out whole runs of rows as slices.

use std::fmt;

use super::term::Slices;
use super::{IncludeDisabled, Query, QueryData, QueryFilter};
use crate::base::{Entity, SlotIndex, for_tuples};
use crate::component::Component;
use crate::store::Handles;

/// A term's slices, before they are given their users' shape.
type RawChunk<'q, D> = <<D as QueryData>::Term as Slices>::Slices<'q>;

/// [`QueryData`] that can come as slices: `&T` and `&mut T` of table components, [`Entity`], and tuples of these.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be handed out as slices",
    note = "`chunks` takes `&T`, `&mut T`, `Entity` and tuples of these"
)]
pub trait ChunkData: QueryData<Term: Slices> {
    /// `&[T]`, `&mut [T]`, [`EntityChunk`], or a tuple of these, all of one length.
    type Chunk<'q>;

    #[doc(hidden)]
    fn chunk<'q>(raw: RawChunk<'q, Self>) -> Self::Chunk<'q>;
}

impl<T: Component> ChunkData for &T {
    type Chunk<'q> = &'q [T];

    #[inline(always)]
    fn chunk<'q>(raw: RawChunk<'q, Self>) -> Self::Chunk<'q> {
        raw
    }
}

impl<T: Component> ChunkData for &mut T {
    type Chunk<'q> = &'q mut [T];

    #[inline(always)]
    fn chunk<'q>(raw: RawChunk<'q, Self>) -> Self::Chunk<'q> {
        raw
    }
}

impl ChunkData for Entity {
    type Chunk<'q> = EntityChunk<'q>;

    #[inline(always)]
    fn chunk<'q>((entities, slots): RawChunk<'q, Self>) -> Self::Chunk<'q> {
        EntityChunk { entities, slots }
    }
}

impl<D: ChunkData> ChunkData for IncludeDisabled<D> {
    type Chunk<'q> = D::Chunk<'q>;

    #[inline(always)]
    fn chunk<'q>(raw: RawChunk<'q, Self>) -> Self::Chunk<'q> {
        D::chunk(raw)
    }
}

macro_rules! tuple {
    ($($D:ident $i:tt,)*) => {
        #[allow(unused_variables, clippy::unused_unit)]
        impl<$($D: ChunkData),*> ChunkData for ($($D,)*) {
            type Chunk<'q> = ($($D::Chunk<'q>,)*);

            #[inline(always)]
            fn chunk<'q>(raw: RawChunk<'q, Self>) -> Self::Chunk<'q> {
                ($($D::chunk(raw.$i),)*)
            }
        }
    };
}

for_tuples!(tuple);

/// The entities of one chunk of [`Query::chunks`].
#[derive(Clone, Copy)]
pub struct EntityChunk<'q> {
    entities: Handles<'q>,
    slots: &'q [SlotIndex],
}

impl<'q> EntityChunk<'q> {
    /// The entity whose components are at `index` in the chunk's slices.
    pub fn get(self, index: usize) -> Option<Entity> {
        Some(self.entities.occupant(*self.slots.get(index)?))
    }

    /// The entities, in the order of the chunk's slices.
    pub fn iter(self) -> impl ExactSizeIterator<Item = Entity> + 'q {
        self.slots.iter().map(move |&slot| self.entities.occupant(slot))
    }
}

impl fmt::Debug for EntityChunk<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl<D: ChunkData, F: QueryFilter> Query<'_, D, F> {
    /// Calls `visit` with slices for each run of neighbouring matches, on the vector path.
    ///
    /// ```
    /// # use dacapo::prelude::*;
    /// # #[derive(Component, Clone)] struct Heat(f32);
    /// fn cool(mut bodies: Query<&mut Heat>) {
    ///     bodies.chunks(|heats| heats.iter_mut().for_each(|heat| heat.0 *= 0.99));
    /// }
    /// # World::new().run(cool).unwrap();
    /// ```
    #[inline(always)]
    pub fn chunks<'q>(&'q mut self, mut visit: impl FnMut(D::Chunk<'q>)) {
        self.raw.for_each_chunk(
            #[inline(always)]
            |raw| visit(D::chunk(raw)),
        );
    }
}
