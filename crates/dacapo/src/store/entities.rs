//! The id allocator, and where each entity's row is.

use std::num::NonZeroU32;
use std::ops::Range;

use super::Store;
use crate::base::{Entity, FIRST_COSMETIC, Row, SlotIndex, TableId};
use crate::column::{Column, Paged, Rewind, TypedVec};
use crate::erased::{Owned, Ref, VTable};

impl TableId {
    /// In a slot: its id was promised by a command that has not been applied yet.
    const PROMISED: Self = Self(u32::MAX - 1);

    /// A number that no slot holds: neither a table, nor the mark of a free or promised slot.
    pub(crate) const IN_NO_SLOT: Self = Self(u32::MAX - 2);
}

/// The last index is left out of both ranges, for `Entity::PLACEHOLDER`.
const MAX_SLOTS: usize = FIRST_COSMETIC as usize - 1;

/// What a store knows of one entity index: who has it, and where that entity's row is.
#[derive(Clone, Copy)]
pub struct Slot {
    /// The occupant's; in a free slot, the next occupant's.
    pub(crate) generation: NonZeroU32,
    /// `NONE` in a free or retired slot.
    pub(crate) table: TableId,
    pub(crate) row: Row,
}

impl Slot {
    #[inline(always)]
    pub(super) fn vacant(generation: NonZeroU32) -> Self {
        Self { generation, table: TableId::NONE, row: Row(0) }
    }

    #[inline(always)]
    pub(crate) fn is_occupied(self) -> bool {
        self.table < TableId::PROMISED
    }
}

/// Turns slot indices into entity handles. It is a copy of what that needs, so that a loop keeps it in registers.
#[derive(Clone, Copy)]
pub struct Handles<'a> {
    pub(crate) slots: &'a [Slot],
    first: u32,
}

impl Handles<'_> {
    #[inline(always)]
    pub(crate) fn of(self, index: SlotIndex, slot: Slot) -> Entity {
        Entity::new(self.first | index.0, slot.generation)
    }

    /// The entity in a slot that is known to be occupied.
    #[inline(always)]
    pub(crate) fn occupant(self, index: SlotIndex) -> Entity {
        self.of(index, self.slots[index.index()])
    }
}

/// How many ids a queue of commands has promised, without changing the allocator yet.
#[derive(Default)]
pub(crate) struct Reserved(usize);

impl Reserved {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub(crate) fn count(&self) -> usize {
        self.0
    }
}

/// A store's id allocator: a slot for each entity index, and the indices that are free.
pub struct Entities {
    pub(crate) slots: TypedVec<Slot>,
    /// Indices to use again, the last one first.
    pub(crate) free: TypedVec<SlotIndex>,
    /// For each slot, how many restores came before its occupant's spawn, as a `u64`. It tells apart two entities that
    /// had one id in different branches of history. It is rewound, but never saved or checksummed.
    pub(super) births: Column<Paged>,
    /// After a load, one number: the birth of each slot that `births` has none for. Otherwise that is zero.
    pub(super) loaded: TypedVec<u64>,
    /// How many restores and loads there have been.
    pub(crate) restores: u64,
    /// The entity index of slot 0.
    first: u32,
}

impl Entities {
    pub(super) fn new(first: u32) -> Self {
        Self {
            slots: TypedVec::new(),
            free: TypedVec::new(),
            births: Column::new(const { &VTable::copied::<u64>() }),
            loaded: TypedVec::new(),
            restores: 0,
            first,
        }
    }

    pub(super) fn blank(&self) -> Self {
        Self { restores: self.restores, ..Self::new(self.first) }
    }

    /// The slot that has this index and generation, whether or not it is occupied.
    #[inline(always)]
    pub(crate) fn slot(&self, entity: Entity) -> Option<Slot> {
        let slot = *self.slots.get(entity.index().wrapping_sub(self.first) as usize)?;
        (slot.generation.get() == entity.generation()).then_some(slot)
    }

    /// The slot of a living entity.
    #[inline(always)]
    pub(crate) fn locate(&self, entity: Entity) -> Option<Slot> {
        self.slot(entity).filter(|slot| slot.is_occupied())
    }

    #[inline(always)]
    pub(crate) fn handles(&self) -> Handles<'_> {
        Handles { slots: &self.slots, first: self.first }
    }

    /// The entity in a slot that is known to be occupied.
    #[inline(always)]
    pub(crate) fn occupant(&self, index: SlotIndex) -> Entity {
        self.handles().occupant(index)
    }

    /// The generation and birth of a slot's occupant. Together they differ between branches of history.
    pub(crate) fn identity(&self, index: SlotIndex) -> Option<(NonZeroU32, u64)> {
        let slot = self.slots.get(index.index()).filter(|slot| slot.is_occupied())?;
        let birth = self.births.get_ref(index.index()).and_then(Ref::downcast_ref).or(self.loaded.first());
        Some((slot.generation, birth.copied().unwrap_or(0)))
    }

    /// Takes an id, for an entity that is about to be placed or discarded.
    #[inline(always)]
    pub(super) fn allocate(&mut self) -> Entity {
        let index = self.free.pop().unwrap_or_else(|| {
            self.check_room(1);
            self.slots.push(Slot::vacant(NonZeroU32::MIN));
            SlotIndex::new(self.slots.len() - 1)
        });
        if self.restores != 0 {
            self.note_birth(index);
        }
        self.occupant(index)
    }

    /// Takes `count` new slots for rows of `table` from `row` on, and returns the first index.
    #[inline(always)]
    pub(super) fn allocate_fresh(&mut self, count: usize, table: TableId, row: Row) -> SlotIndex {
        self.check_room(count);
        let first = self.slots.len();
        self.slots.extend_with(count, move |at| Slot {
            generation: NonZeroU32::MIN,
            table,
            row: Row(row.0 + at as u32),
        });
        if self.restores != 0 {
            (first..first + count).for_each(|index| self.note_birth(SlotIndex::new(index)));
        }
        SlotIndex::new(first)
    }

    /// The handles that [`allocate_fresh`](Self::allocate_fresh) made.
    pub(super) fn first_occupants(&self, indices: Range<u32>) -> impl Iterator<Item = Entity> + use<> {
        let first = self.first;
        indices.map(move |index| Entity::new(first | index, NonZeroU32::MIN))
    }

    /// How many more ids there are, beyond those already `reserved`. Free slots are not counted.
    #[cfg(feature = "serde")]
    pub(crate) fn room(&self, reserved: &Reserved) -> usize {
        (MAX_SLOTS - self.slots.len()).saturating_sub(reserved.0)
    }

    #[inline]
    pub(super) fn check_room(&self, count: usize) {
        assert!(count <= MAX_SLOTS - self.slots.len(), "a world holds at most {MAX_SLOTS} entities");
    }

    fn note_birth(&mut self, index: SlotIndex) {
        Owned::with(self.restores, |birth| drop(self.births.put(index.index(), birth)));
    }

    /// The columns of `Series::Allocator`, in order.
    pub(super) fn columns(&mut self) -> [&mut dyn Rewind; 4] {
        [self.slots.as_rewind(), self.free.as_rewind(), &mut self.births, self.loaded.as_rewind()]
    }

    pub(super) fn shrink_to_fit(&mut self) {
        for &index in self.free.iter() {
            self.births.remove(index.index());
        }
        self.births.shrink_to_fit();
        self.slots.trim(|_| false);
        self.free.trim(|_| false);
    }

    #[inline(always)]
    pub(super) fn place(&mut self, index: SlotIndex, table: TableId, row: Row) {
        let slot = self.slots.get_mut(index.index());
        (slot.table, slot.row) = (table, row);
    }

    /// Ends an id for good. A slot that has run out of generations is never used again.
    #[inline(always)]
    pub(super) fn release(&mut self, index: SlotIndex) {
        let slot = self.slots.get_mut(index.index());
        *slot = Slot::vacant(slot.generation);
        if let Some(next) = slot.generation.checked_add(1) {
            slot.generation = next;
            self.free.push(index);
        }
    }

    /// [`place`](Self::place) for neighbouring rows.
    pub(super) fn place_all(&mut self, indices: &[SlotIndex], table: TableId, first: Row) {
        (first.0..).zip(indices).for_each(|(row, &index)| self.place(index, table, Row(row)));
    }

    /// [`release`](Self::release) for each in turn.
    pub(super) fn release_all(&mut self, indices: &[SlotIndex]) {
        if indices.iter().any(|index| self.slots[index.index()].generation == NonZeroU32::MAX) {
            return indices.iter().for_each(|&index| self.release(index));
        }
        for index in indices {
            let slot = self.slots.get_mut(index.index());
            *slot = Slot::vacant(slot.generation.saturating_add(1));
        }
        self.free.extend_with(indices.len(), |at| indices[at]);
    }

    /// The id that `allocate` will return after those already `reserved`.
    #[inline]
    pub(crate) fn promise(&self, reserved: &mut Reserved) -> Entity {
        let ahead = reserved.0;
        let entity = match ahead.checked_sub(self.free.len()) {
            None => self.occupant(self.free[self.free.len() - 1 - ahead]),
            Some(fresh) => {
                self.check_room(fresh + 1);
                Entity::new(self.first | (self.slots.len() + fresh) as u32, NonZeroU32::MIN)
            }
        };
        reserved.0 += 1;
        entity
    }

    /// Whether the id was promised and held, and its entity is still to be spawned.
    #[inline]
    pub(crate) fn is_held(&self, entity: Entity) -> bool {
        self.slot(entity).is_some_and(|slot| slot.table == TableId::PROMISED)
    }
}

/// What becomes of promised ids.
impl Store {
    /// Takes the promised ids, so that nothing else gets them before their commands are applied.
    #[inline]
    pub(crate) fn hold_ids(&mut self, reserved: &mut Reserved) {
        for _ in 0..std::mem::take(&mut reserved.0) {
            let entity = self.entities.allocate();
            self.entities.place(entity.slot(), TableId::PROMISED, Row(0));
        }
    }

    /// Ends promised ids whose commands were dropped, so that their handles never name anything.
    pub(crate) fn burn_ids(&mut self, reserved: &mut Reserved) {
        let taken: Vec<_> = (0..std::mem::take(&mut reserved.0)).map(|_| self.entities.allocate()).collect();
        taken.into_iter().rev().for_each(|entity| self.entities.release(entity.slot()));
    }

    /// Ends a held id whose spawn was refused.
    pub(crate) fn abandon_id(&mut self, entity: Entity) {
        if self.entities.is_held(entity) {
            self.entities.release(entity.slot());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slot_that_runs_out_of_generations_is_retired() {
        let mut entities = Entities::new(0);
        entities.allocate();
        entities.slots.get_mut(0).generation = NonZeroU32::new(u32::MAX - 1).unwrap();
        entities.release(SlotIndex(0));
        let last = entities.allocate();
        entities.place(SlotIndex(0), TableId(0), Row(0));
        assert_eq!((last.index(), last.generation()), (0, u32::MAX));
        entities.release(SlotIndex(0));
        assert!(entities.locate(last).is_none());
        assert_eq!(entities.allocate().index(), 1);
    }
}
