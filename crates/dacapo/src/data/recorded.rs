//! Reading a snapshot's values without knowing their types, for deltas and the inspector.

use crate::column::ColumnSnapshot;
use crate::column::bits::BLOCK;
use crate::component::Info;
use crate::data::registry::entry::Entry;
use crate::erased::Ref;
use crate::store::{Address, Series, Slot};
use crate::{Entity, Snapshot, World};

pub(super) const SLOTS: Address = (Series::Allocator, 0);

/// The mask that goes with a column of a component's values.
#[inline]
pub(super) fn mask_of((series, at): Address) -> Address {
    (if series == Series::TableValues { Series::TableMasks } else { Series::SparseMasks }, at)
}

/// Which of `rows` in a block hold a value in only one snapshot of a type's column, or a different one in each.
pub(super) fn rewritten(
    entry: &Entry,
    sides: [Option<&ColumnSnapshot>; 2],
    (block, rows): (usize, u64),
    scratch: &mut [Vec<u8>; 2],
) -> u64 {
    let [old, new] = sides.map(|side| side.map_or(0, |side| side.held(block, rows)));
    let mut unlike = old ^ new;
    if let [Some(one), Some(other)] = sides {
        one.for_each_piece(block, old & new, |ours| {
            other.for_each_piece(block, ours.rows(), |theirs| {
                unlike |= entry.codec.compare_blocks([ours, theirs], rows, scratch)
            });
        });
    }
    unlike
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
    pub(super) fn component(&self, world: &World, info: &Info, entity: Entity) -> Option<(Ref<'_>, bool)> {
        let (values, row) = self.locate(world, info, entity)?;
        let value = self.column(values)?.get_ref(row)?;
        Some((value, self.disabled(mask_of(values), row / BLOCK) >> (row % BLOCK) & 1 == 0))
    }

    /// The disabled rows of a block.
    #[inline]
    pub(super) fn disabled(&self, mask: Address, block: usize) -> u64 {
        self.column(mask).and_then(|mask| mask.get(block).copied()).unwrap_or(0)
    }

    pub(super) fn resource(&self, world: &World, info: &Info) -> Option<Ref<'_>> {
        self.column((Series::Resources, world.resources.place(info)))?.get_ref(0)
    }
}
