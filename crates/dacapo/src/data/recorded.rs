//! Reading a snapshot's values without knowing their types, for deltas and the inspector.

use std::any::Any;

use crate::component::Info;
use crate::storage::Slot;
use crate::storage::bits::BLOCK;
use crate::world::{Address, Series};
use crate::{Entity, Snapshot, World};

pub(super) const SLOTS: Address = (Series::Allocator, 0);

/// The mask that goes with a column of a component's values.
#[inline]
pub(super) fn mask_of((series, at): Address) -> Address {
    (if series == Series::TableValues { Series::TableMasks } else { Series::SparseMasks }, at)
}

/// The methods take the snapshot's world only to learn which column holds what.
impl Snapshot {
    /// The entity that was in a slot, and where its row was.
    #[inline]
    pub(super) fn occupant(&self, index: usize) -> Option<(Entity, Slot)> {
        let slot: Slot = *self.column(SLOTS)?.get(index)?;
        slot.is_occupied().then(|| (Entity::new(index as u32, slot.generation), slot))
    }

    /// A component, and whether it was enabled.
    #[inline]
    pub(super) fn component(&self, world: &World, info: &Info, entity: Entity) -> Option<(&dyn Any, bool)> {
        let (values, row) = self.locate(world, info, entity)?;
        let value = self.column(values)?.block(row / BLOCK)?.get(row % BLOCK)?;
        Some((value, self.disabled(mask_of(values), row / BLOCK) >> (row % BLOCK) & 1 == 0))
    }

    /// The disabled rows of a block.
    #[inline]
    pub(super) fn disabled(&self, mask: Address, block: usize) -> u64 {
        self.column(mask).and_then(|mask| mask.get(block).copied()).unwrap_or(0)
    }

    pub(super) fn resource(&self, world: &World, info: &Info) -> Option<&dyn Any> {
        self.column((Series::Resources, world.resources.0.place(info)))?.block(0)?.get(0)
    }
}
