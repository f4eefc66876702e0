//! Handing out whole runs of rows as slices.
#![allow(unsafe_code)]

use std::ops::Range;
use std::{fmt, slice};

use super::term::Term;
use super::{IncludeDisabled, Query, QueryData, QueryFilter};
use crate::component::Component;
use crate::entity::Entity;
use crate::storage::Handles;
use crate::tuples::for_tuples;
use crate::vector::vectorised;

type Fetch<'w, D> = <<D as QueryData>::Term as Term>::Fetch<'w>;

/// A run of matching rows in a table, and that table's slots. Nobody outside this crate can name it.
pub struct Run<'w> {
    rows: Range<usize>,
    slots: &'w [u32],
}

/// [`QueryData`] that can come as slices: `&T` and `&mut T` of table components, [`Entity`], and tuples of these.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be handed out as slices",
    note = "`chunks` takes `&T`, `&mut T`, `Entity` and tuples of these"
)]
pub trait ChunkData: QueryData {
    /// `&[T]`, `&mut [T]`, [`EntityChunk`], or a tuple of these, all of one length.
    type Chunk<'q>;

    /// # Safety
    /// Every row of the run is one for which `Term::item` would be sound.
    #[doc(hidden)]
    unsafe fn chunk<'q, 'w: 'q>(fetch: &Fetch<'w, Self>, run: &Run<'w>) -> Self::Chunk<'q>;
}

const fn assert_in_tables<T: Component>() {
    assert!(!T::SPEC.traits.sparse, "a sparse component does not lie in slices: use `for_each`");
}

impl<T: Component> ChunkData for &T {
    type Chunk<'q> = &'q [T];

    #[inline(always)]
    unsafe fn chunk<'q, 'w: 'q>(source: &Fetch<'w, Self>, run: &Run<'w>) -> Self::Chunk<'q> {
        const { assert_in_tables::<T>() };
        // SAFETY: the rows lie side by side in the column, and the caller may read each.
        unsafe { slice::from_raw_parts(source.values.cast::<T>().add(run.rows.start), run.rows.len()) }
    }
}

impl<T: Component> ChunkData for &mut T {
    type Chunk<'q> = &'q mut [T];

    #[inline(always)]
    unsafe fn chunk<'q, 'w: 'q>(source: &Fetch<'w, Self>, run: &Run<'w>) -> Self::Chunk<'q> {
        const { assert_in_tables::<T>() };
        // SAFETY: the rows lie side by side in the column, and the caller has each to itself.
        unsafe { slice::from_raw_parts_mut(source.values.cast::<T>().add(run.rows.start), run.rows.len()) }
    }
}

impl ChunkData for Entity {
    type Chunk<'q> = EntityChunk<'q>;

    #[inline(always)]
    unsafe fn chunk<'q, 'w: 'q>(entities: &Fetch<'w, Self>, run: &Run<'w>) -> Self::Chunk<'q> {
        EntityChunk { entities: *entities, slots: &run.slots[run.rows.clone()] }
    }
}

impl<D: ChunkData> ChunkData for IncludeDisabled<D> {
    type Chunk<'q> = D::Chunk<'q>;

    #[inline(always)]
    unsafe fn chunk<'q, 'w: 'q>(fetch: &Fetch<'w, Self>, run: &Run<'w>) -> Self::Chunk<'q> {
        // SAFETY: passed on from the caller.
        unsafe { D::chunk(fetch, run) }
    }
}

macro_rules! tuple {
    ($($D:ident $i:tt,)*) => {
        #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
        impl<$($D: ChunkData),*> ChunkData for ($($D,)*) {
            type Chunk<'q> = ($($D::Chunk<'q>,)*);

            #[inline(always)]
            unsafe fn chunk<'q, 'w: 'q>(fetch: &Fetch<'w, Self>, run: &Run<'w>) -> Self::Chunk<'q> {
                // SAFETY: passed on from the caller.
                unsafe { ($($D::chunk(&fetch.$i, run),)*) }
            }
        }
    };
}

for_tuples!(tuple);

/// The entities of one chunk of [`Query::chunks`].
#[derive(Clone, Copy)]
pub struct EntityChunk<'q> {
    entities: Handles<'q>,
    slots: &'q [u32],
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
        let this = &*self;
        vectorised(
            #[inline(always)]
            move || {
                let mut runs = this.runs::<true>();
                while let Some(rows) = runs.next() {
                    // SAFETY: the rows match, were stamped and come once, and the query is borrowed mutably.
                    visit(unsafe { D::chunk(&runs.fetch.0, &Run { rows, slots: runs.slots }) });
                }
            },
        );
    }
}
