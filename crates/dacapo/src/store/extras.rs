//! What each entity may have outside its table, so that a despawn need not look everywhere.

use super::{ComponentColumn, Store};
use crate::base::SlotIndex;
use crate::column::Paged;
use crate::component::Info;

/// A summary of what one entity may have outside its table. A clear bit means "none"; a set one, "look".
///
/// Each of the low bits stands for every seventh sparse column, and the top one for the relations.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Extras(u8);

const SPARSE_BITS: usize = 7;

impl Extras {
    pub const NONE: Self = Self(0);
    /// The entity may be the source or the target of a relation or an edge.
    pub const LINKED: Self = Self(1 << SPARSE_BITS);

    /// The bit of the sparse column at this place.
    pub fn of_place(place: usize) -> Self {
        Self(1 << (place % SPARSE_BITS))
    }

    #[inline(always)]
    pub fn has(self, any_of: Self) -> bool {
        self.0 & any_of.0 != 0
    }

    #[inline(always)]
    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Visits the sparse columns that may hold a value of the entity.
    #[inline(always)]
    pub fn for_each_column(
        self,
        columns: &mut [ComponentColumn<Paged>],
        mut visit: impl FnMut(&mut ComponentColumn<Paged>),
    ) {
        for mut place in crate::column::bits::ones((self.0 & !Self::LINKED.0).into()) {
            while let Some(column) = columns.get_mut(place) {
                visit(column);
                place += SPARSE_BITS;
            }
        }
    }
}

/// The [`Extras`] of each slot; none past the end. It is a cache: a restore sets the bits of the rows that it replaces.
#[derive(Default)]
pub(super) struct SlotExtras(Vec<Extras>);

impl SlotExtras {
    #[inline(always)]
    pub fn get(&self, slot: SlotIndex) -> Extras {
        self.0.get(slot.index()).copied().unwrap_or_default()
    }

    #[inline(always)]
    pub fn add(&mut self, slot: SlotIndex, extras: Extras) {
        match self.0.get_mut(slot.index()) {
            Some(known) => *known = known.with(extras),
            None => self.extend(slot, extras),
        }
    }

    #[cold]
    fn extend(&mut self, slot: SlotIndex, extras: Extras) {
        self.0.resize((slot.index() + 1).next_multiple_of(64), Extras::NONE);
        self.0[slot.index()] = extras;
    }

    pub fn shrink_to_fit(&mut self) {
        self.0.truncate(self.0.iter().rposition(|&extras| extras != Extras::NONE).map_or(0, |last| last + 1));
        self.0.shrink_to_fit();
    }

    /// Clears the bits of an entity that is being despawned, and returns them.
    #[inline(always)]
    pub fn take(&mut self, slot: SlotIndex) -> Extras {
        self.0.get_mut(slot.index()).map_or(Extras::NONE, std::mem::take)
    }
}

impl Store {
    /// A sparse type's column, in which the caller may store a value for `slot`.
    #[inline(always)]
    pub(super) fn sparse_for(&mut self, info: &'static Info, slot: SlotIndex) -> &mut ComponentColumn<Paged> {
        let column = self.sparse.get_or_add(info, &self.tables.watches);
        self.extras.add(slot, column.extras);
        column
    }

    /// Makes `source` the last source of `target`, unless it is one already.
    #[inline]
    pub(crate) fn link(&mut self, info: &'static Info, source: SlotIndex, target: SlotIndex) {
        self.extras.add(source, Extras::LINKED);
        self.extras.add(target, Extras::LINKED);
        self.links_mut(info).attach(source, target);
    }
}
