//! Reading a snapshot by registered name, without restoring it.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::base::SlotIndex;
use crate::column::ColumnSnapshot;
use crate::column::bits;
use crate::component::Info;
use crate::data::recorded::{SLOTS, mask_of, rewritten};
use crate::data::registry::entry::Role;
use crate::data::{DataError, Registry};
use crate::store::{Address, Series};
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

    /// How many events of a type were sent in the snapshot's own tick and are still kept, and those in `wanted`.
    pub fn events(self, name: &str, wanted: std::ops::Range<usize>) -> Result<(usize, Vec<Value>), DataError> {
        let entry = self.registry.entry(Role::Event, name)?;
        let channel = self.snapshot.resource(self.world, entry.info).and_then(|held| entry.channel(held));
        let Some((channel, chunk)) = channel.and_then(|it| Some((it, it.find_tick(self.snapshot.tick())?))) else {
            return Ok((0, Vec::new()));
        };
        let count = channel.span(chunk).count;
        let events = (wanted.start..wanted.end.min(count)).map(|at| entry.to_json(channel.event(chunk, at)));
        Ok((count, events.collect::<Result<_, _>>()?))
    }

    /// By rising index, every slot whose occupant or registered components differ in `other`, and some whose rows only
    /// moved. Rows that the two snapshots share are not read.
    pub fn suspects(self, other: Self) -> impl Iterator<Item = u32> + use<> {
        let (store, sides) = (&self.world.state, [self, other]);
        let mut suspects: BTreeSet<_> = unshared(sides, SLOTS).map(|slot| slot as u32).collect();
        suspects.retain(|&slot| self.occupant(slot) != other.occupant(slot));
        for (at, column) in store.sparse().columns.iter().enumerate() {
            suspects
                .extend(differing(sides, (Series::SparseValues, at), column.info).into_iter().map(|slot| slot as u32));
        }
        for (number, table) in store.tables().tables.iter().enumerate() {
            let entities = (Series::TableEntities, number);
            let occupants = |row| sides.map(|side| Some(side.column(entities)?.get::<SlotIndex>(row)?.0));
            let moved = unshared(sides, entities).map(occupants).filter(|[one, other]| one != other);
            let columns = table.columns.clone().map(|at| ((Series::TableValues, at), store.tables().columns[at].info));
            let written = columns.flat_map(|(values, info)| differing(sides, values, info)).map(occupants);
            suspects.extend(moved.chain(written).flatten().flatten());
        }
        suspects.into_iter()
    }

    fn column(self, address: Address) -> Option<&'a ColumnSnapshot> {
        self.snapshot.column(address).map(|column| &**column)
    }
}

/// The rows of a column that two snapshots do not share.
fn unshared(sides: [Past<'_>; 2], address: Address) -> impl Iterator<Item = usize> {
    let [one, other] = sides.map(|side| side.column(address));
    ColumnSnapshot::difference(one, other).into_iter().flat_map(|(block, rows)| bits::rows_of(block, rows))
}

/// The rows of a registered component's column whose values or enabled bits differ.
fn differing(sides: [Past<'_>; 2], values: Address, info: &Info) -> Vec<usize> {
    let ([one, other], mut scratch) = (sides, Default::default());
    let Some(entry) = one.registry.entry_of(info) else { return Vec::new() };
    let (columns, mask) = (sides.map(|side| side.column(values)), mask_of(values));
    let written = ColumnSnapshot::difference(columns[0], columns[1]).into_iter();
    let written = written.map(|rows| (rows.0, rewritten(entry, columns, rows, &mut scratch)));
    let switched = unshared(sides, mask)
        .map(|block| (block, one.snapshot.disabled(mask, block) ^ other.snapshot.disabled(mask, block)));
    written.chain(switched).flat_map(|(block, rows)| bits::rows_of(block, rows)).collect()
}
