//! Reading a snapshot by registered name, without restoring it.

use serde_json::Value;

use crate::component::Info;
use crate::data::entry::{Entry, Role};
use crate::data::recorded::{SLOTS, mask_of};
use crate::data::{DataError, Registry};
use crate::storage::Frozen;
use crate::storage::bits::{self, BLOCK};
use crate::world::{Address, Series};
use crate::{Entity, Snapshot, World};

/// A world as it was at one of its snapshots. Only state is there.
#[derive(Clone, Copy, Debug)]
pub struct Past<'a> {
    world: &'a World,
    registry: &'a Registry,
    snapshot: &'a Snapshot,
}

/// A component or a resource at one moment.
#[derive(Clone, Debug, PartialEq)]
pub struct Held {
    /// As JSON.
    pub value: Value,
    /// A resource always is.
    pub enabled: bool,
}

impl<'a> Past<'a> {
    /// # Errors
    /// If the snapshot is of another world.
    pub fn new(world: &'a World, registry: &'a Registry, snapshot: &'a Snapshot) -> crate::Result<Self> {
        snapshot.check_world(world).map(|()| Self { world, registry, snapshot })
    }

    /// The entity that had this index.
    pub fn occupant(self, index: u32) -> Option<Entity> {
        Some(self.snapshot.occupant(index as usize)?.0)
    }

    /// An entity's component, if the entity was alive and had it.
    pub fn component(self, entity: Entity, name: &str) -> Result<Option<Held>, DataError> {
        let entry = self.registry.entry(Role::Component, name)?;
        let found = self.snapshot.component(self.world, entry.info, entity);
        found.map(|(value, enabled)| Ok(Held { value: entry.to_json(value)?, enabled })).transpose()
    }

    /// A resource, if the world had it.
    pub fn resource(self, name: &str) -> Result<Option<Held>, DataError> {
        let entry = self.registry.entry(Role::Resource, name)?;
        let value = self.snapshot.resource(self.world, entry.info);
        value.map(|value| Ok(Held { value: entry.to_json(value)?, enabled: true })).transpose()
    }

    /// By rising index, every slot whose occupant or registered components differ in `other`, and some of their
    /// neighbours. Blocks that the two snapshots share are not read.
    pub fn suspects(self, other: Self) -> impl Iterator<Item = u32> + use<> {
        let (store, sides) = (&self.world.state, [self, other]);
        let slots = sides.map(|side| side.column(SLOTS).map_or(0, Frozen::extent));
        let mut suspects = vec![0_u64; slots[0].max(slots[1]).div_ceil(BLOCK)];

        for block in unshared(sides, SLOTS) {
            let indices = (0..BLOCK).map(|row| (row, (block * BLOCK + row) as u32));
            let differing = indices.filter(|&(_, index)| self.occupant(index) != other.occupant(index));
            suspects[block] |= differing.fold(0, |word, (row, _)| word | 1 << row);
        }
        for (at, field) in store.sparse.fields.iter().enumerate() {
            let blocks = differing(sides, (Series::SparseValues, at), field.info, |_| false);
            // A sparse column may reach past the last slot.
            blocks.into_iter().for_each(|block| suspects.get_mut(block).into_iter().for_each(|word| *word = !0));
        }
        for (number, table) in store.tables.tables.iter().enumerate() {
            let entities = (Series::TableEntities, number);
            let mut blocks: std::collections::BTreeSet<_> = unshared(sides, entities).collect();
            for at in table.fields.clone() {
                let info = store.tables.fields[at].info;
                blocks.extend(differing(sides, (Series::TableValues, at), info, |block| blocks.contains(&block)));
            }
            let blocks = blocks.iter().flat_map(|&block| sides.map(|side| side.column(entities)?.block(block)));
            for &slot in blocks.flatten().flat_map(|block| block.runs::<u32>()).flat_map(|(_, run)| run) {
                suspects[slot as usize / BLOCK] |= 1 << (slot as usize % BLOCK);
            }
        }
        let words = suspects.into_iter().enumerate();
        words.flat_map(|(block, word)| bits::ones(word).map(move |row| (block * BLOCK + row) as u32))
    }

    fn column(self, address: Address) -> Option<&'a Frozen> {
        self.snapshot.column(address).map(|column| &**column)
    }

    /// Which rows of a block hold a value, and the checksum's input for them; `None` if that cannot be had.
    fn contents(self, address: Address, block: usize, entry: &Entry, bytes: &mut Vec<u8>) -> Option<u64> {
        bytes.clear();
        let Some(block) = self.column(address).and_then(|column| column.block(block)) else { return Some(0) };
        (entry.ops.hash.block)(block, bytes).ok().map(|()| block.rows())
    }
}

/// The blocks of a column that two snapshots do not share.
fn unshared(sides: [Past<'_>; 2], address: Address) -> impl Iterator<Item = usize> {
    let [one, other] = sides.map(|side| side.column(address));
    let extent = one.map_or(0, Frozen::extent).max(other.map_or(0, Frozen::extent));
    (0..extent.div_ceil(BLOCK * BLOCK))
        .flat_map(move |group| bits::ones(Frozen::difference(one, other, group)).map(move |at| group * BLOCK + at))
}

/// The blocks of a registered component's column whose values or enabled bits differ, but for those `known`.
fn differing(sides: [Past<'_>; 2], values: Address, info: &Info, known: impl Fn(usize) -> bool) -> Vec<usize> {
    let ([one, other], mut bytes) = (sides, (Vec::new(), Vec::new()));
    let Some(entry) = one.registry.entry_of(info) else { return Vec::new() };
    let rewritten = unshared(sides, values).filter(|&block| !known(block)).filter(|&block| {
        let rows = one.contents(values, block, entry, &mut bytes.0);
        rows.is_none() || rows != other.contents(values, block, entry, &mut bytes.1) || bytes.0 != bytes.1
    });
    let mask = mask_of(values);
    let words = unshared(sides, mask).flat_map(|block| block * BLOCK..(block + 1) * BLOCK);
    let toggled = words.filter(|&block| one.snapshot.disabled(mask, block) != other.snapshot.disabled(mask, block));
    rewritten.chain(toggled).collect()
}
