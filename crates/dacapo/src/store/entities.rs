//! The id allocator, and where each entity's row is.

use std::num::NonZeroU32;
use std::ops::Range;

use super::{List, NONE};
use crate::entity::{Entity, FIRST_COSMETIC};

/// The table of a slot whose id was promised by a command that has not been applied yet.
const PROMISED: u32 = NONE - 1;

/// A number that is neither a table nor the mark of a free or promised slot.
pub(crate) const NO_SLOTS_TABLE: u32 = NONE - 2;

/// The last index is left out of both ranges, for `Entity::PLACEHOLDER`.
const MAX_SLOTS: usize = FIRST_COSMETIC as usize - 1;

#[derive(Clone, Copy)]
pub struct Slot {
    /// The occupant's; in a free slot, the next occupant's.
    pub(crate) generation: NonZeroU32,
    /// `NONE` in a free or retired slot.
    pub(crate) table: u32,
    pub(crate) row: u32,
}

impl Slot {
    #[inline(always)]
    pub(crate) fn is_occupied(self) -> bool {
        self.table < PROMISED
    }
}

/// What it takes to name the entities in slots. It is a copy, so that a loop keeps it in registers.
#[derive(Clone, Copy)]
pub struct Handles<'a> {
    pub(crate) slots: &'a [Slot],
    first: u32,
}

impl Handles<'_> {
    #[inline(always)]
    pub(crate) fn of(self, index: u32, slot: Slot) -> Entity {
        Entity::new(self.first | index, slot.generation)
    }

    /// The entity in a slot that is known to be occupied.
    #[inline(always)]
    pub(crate) fn occupant(self, index: u32) -> Entity {
        self.of(index, self.slots[index as usize])
    }
}

/// How many ids a queue of commands has promised, without changing the allocator yet.
#[derive(Default)]
pub(crate) struct Reserved(usize);

pub struct Entities {
    pub(crate) slots: List<Slot>,
    /// Indices to use again, the last one first.
    pub(crate) free: List<u32>,
    /// For each slot, how many restores came before its spawn. It tells apart two entities that had one id
    /// in different branches of history. It is rewound, but never saved or checksummed, and goes on with zeros.
    pub(crate) births: List<u64>,
    pub(crate) restores: u64,
    /// The index of slot 0.
    first: u32,
}

impl Entities {
    pub(super) fn new(first: u32) -> Self {
        Self { slots: List::new(), free: List::new(), births: List::new(), restores: 0, first }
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
    pub(crate) fn occupant(&self, index: u32) -> Entity {
        self.handles().occupant(index)
    }

    /// Who is in a slot, in a form that differs between branches of history.
    pub(crate) fn identity(&self, index: usize) -> Option<(NonZeroU32, u64)> {
        let slot = self.slots.get(index).filter(|slot| slot.is_occupied())?;
        Some((slot.generation, self.births.get(index).copied().unwrap_or(0)))
    }

    /// Takes an id, for an entity that is about to be placed or discarded.
    #[inline(always)]
    pub(crate) fn allocate(&mut self) -> Entity {
        let index = self.free.pop().unwrap_or_else(|| {
            self.check_room(1);
            self.slots.push(Slot { generation: NonZeroU32::MIN, table: NONE, row: 0 });
            self.slots.len() as u32 - 1
        });
        if self.restores != 0 {
            self.note_birth(index as usize);
        }
        self.occupant(index)
    }

    /// Takes `count` new slots for rows of `table` from `row` on, and returns the first index.
    #[inline(always)]
    pub(super) fn allocate_fresh(&mut self, count: usize, table: u32, row: usize) -> u32 {
        self.check_room(count);
        let first = self.slots.len();
        self.slots.extend_with(count, move |at| Slot {
            generation: NonZeroU32::MIN,
            table,
            row: row as u32 + at as u32,
        });
        if self.restores != 0 {
            (first..first + count).for_each(|index| self.note_birth(index));
        }
        first as u32
    }

    /// The handles that [`allocate_fresh`](Self::allocate_fresh) made.
    pub(super) fn first_occupants(&self, indices: Range<u32>) -> impl Iterator<Item = Entity> + use<> {
        let first = self.first;
        indices.map(move |index| Entity::new(first | index, NonZeroU32::MIN))
    }

    #[inline]
    pub(super) fn check_room(&self, count: usize) {
        assert!(count <= MAX_SLOTS - self.slots.len(), "a world holds at most {MAX_SLOTS} entities");
    }

    fn note_birth(&mut self, index: usize) {
        self.births.pad(index + 1, 0);
        *self.births.get_mut(index) = self.restores;
    }

    #[inline(always)]
    pub(super) fn place(&mut self, index: usize, table: u32, row: usize) {
        let slot = self.slots.get_mut(index);
        (slot.table, slot.row) = (table, row as u32);
    }

    /// Ends an id for good. A slot that has run out of generations is never used again.
    #[inline(always)]
    pub(super) fn release(&mut self, index: usize) {
        let slot = self.slots.get_mut(index);
        (slot.table, slot.row) = (NONE, 0);
        if let Some(next) = slot.generation.checked_add(1) {
            slot.generation = next;
            self.free.push(index as u32);
        }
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

    /// Takes the promised ids, so that nothing else gets them before their commands are applied.
    #[inline]
    pub(crate) fn hold(&mut self, reserved: &mut Reserved) {
        for _ in 0..std::mem::take(&mut reserved.0) {
            let entity = self.allocate();
            self.place(entity.slot(), PROMISED, 0);
        }
    }

    /// Ends promised ids whose commands were dropped, so that their handles never name anything.
    pub(crate) fn burn(&mut self, reserved: &mut Reserved) {
        let taken: Vec<_> = (0..std::mem::take(&mut reserved.0)).map(|_| self.allocate()).collect();
        taken.into_iter().rev().for_each(|entity| self.release(entity.slot()));
    }

    #[inline]
    pub(crate) fn is_held(&self, entity: Entity) -> bool {
        self.slot(entity).is_some_and(|slot| slot.table == PROMISED)
    }

    /// Ends a held id whose spawn was refused.
    pub(crate) fn abandon(&mut self, entity: Entity) {
        if self.is_held(entity) {
            self.release(entity.slot());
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
        entities.release(0);
        let last = entities.allocate();
        entities.place(0, 0, 0);
        assert_eq!((last.index(), last.generation()), (0, u32::MAX));
        entities.release(0);
        assert!(entities.locate(last).is_none());
        assert_eq!(entities.allocate().index(), 1);
    }
}
