//! The whole state at one moment, as a tree that shares all it can with the snapshot before.

use std::fmt;
use std::sync::Arc;

use crate::base::{Entity, Error, ErrorKind, Result};
use crate::column::ColumnSnapshot;
use crate::component::{Component, Info, Resource, Spec};
use crate::store::{Address, Series, Slot, StoreSnapshot};
use crate::world::World;

/// A world's state at one moment, from [`World::snapshot`]. Cloning one is as cheap as cloning an `Arc`.
///
/// It can be restored into that world at any time and any number of times. It belongs to that world and this
/// process: to keep a world or send it elsewhere, save it.
#[derive(Clone)]
pub struct Snapshot(pub(super) Arc<SnapshotData>);

/// What the clones of a [`Snapshot`] share.
pub(super) struct SnapshotData {
    pub world: u64,
    pub moment: u64,
    tick: u64,
    pub store: StoreSnapshot,
}

/// The snapshot that the world last matched.
pub(super) struct Latest(pub Snapshot);

impl Resource for Latest {
    const SPEC: Spec<Self> = Spec::rebuildable();
}

impl World {
    /// Captures all of the state: entities and their ids, components, enabled bits, the order of visits,
    /// relations, resources, events and the tick.
    ///
    /// The first snapshot copies everything. A later one copies the rows that were borrowed mutably since the last
    /// snapshot or restore, and shares the rest.
    ///
    /// # Errors
    /// If the world holds a `no_clone` component or resource.
    ///
    /// ```
    /// # use dacapo::prelude::*;
    /// let mut world = World::new();
    /// let ship = world.spawn(Name::new("ship"));
    /// let before = world.snapshot()?;
    /// world.despawn(ship)?;
    /// world.restore(&before)?;
    /// assert_eq!(world.named("ship"), Some(ship));
    /// # Ok::<(), dacapo::Error>(())
    /// ```
    pub fn snapshot(&mut self) -> Result<Snapshot> {
        let moment = self.moment();
        let latest = self.resources.get::<Latest>().map(|latest| latest.0.clone());
        if let Some(latest) = latest.as_ref().filter(|latest| latest.0.moment == moment) {
            return Ok(latest.clone());
        }
        let store = self
            .state
            .snapshot(&mut self.resources, latest.as_ref().map(|latest| &latest.0.store))
            .map_err(not_clonable)?;
        let snapshot = Snapshot(Arc::new(SnapshotData { world: self.journal.world, moment, tick: self.tick(), store }));
        self.resources.insert(Latest(snapshot.clone()));
        Ok(snapshot)
    }
}

fn not_clonable(info: &Info) -> Error {
    let message = format!("the world holds a {info}, which is `no_clone`, so it cannot be copied");
    Error::new(ErrorKind::NotClonable, message).help("make the type `Clone`, or declare it `transient` or `derived`")
}

impl Snapshot {
    /// The world's tick when this was taken.
    pub fn tick(&self) -> u64 {
        self.0.tick
    }

    #[cfg(feature = "__inspect")]
    pub(crate) fn moment(&self) -> u64 {
        self.0.moment
    }

    /// What an entity's `T` was, enabled or not, without a restore. `None` also if `world` is not the one
    /// that this was taken of.
    pub fn get<T: Component>(&self, world: &World, entity: Entity) -> Option<&T> {
        let (address, row) = self.locate(world, Info::of::<T>(), entity)?;
        self.column(address)?.get(row)
    }

    /// What a resource was, on the terms of [`get`](Self::get).
    pub fn get_resource<T: Resource>(&self, world: &World) -> Option<&T> {
        self.check_world(world).ok()?;
        self.column((Series::Resources, world.resources.place(Info::of_resource::<T>())))?.get(0)
    }

    /// The column and row that would hold a component of an entity that was alive.
    #[inline]
    pub(crate) fn locate(&self, world: &World, info: &Info, entity: Entity) -> Option<(Address, usize)> {
        (self.0.world == world.journal.world).then_some(())?;
        let slot: &Slot = self.column((Series::Allocator, 0))?.get(entity.index() as usize)?;
        (slot.generation.get() == entity.generation() && slot.is_occupied()).then(|| match info.sparse {
            true => ((Series::SparseValues, world.state.sparse().place(info)), entity.slot().index()),
            false => {
                ((Series::TableValues, world.state.tables().column_id(info, slot.table).index()), slot.row.index())
            }
        })
    }

    /// A column, unless it was empty or did not exist.
    #[inline]
    pub(crate) fn column(&self, address: Address) -> Option<&Arc<ColumnSnapshot>> {
        self.0.store.column(address)
    }

    pub(crate) fn check_world(&self, world: &World) -> Result {
        if self.0.world == world.journal.world {
            return Ok(());
        }
        let error =
            Error::new(ErrorKind::WrongWorld, format!("the snapshot of tick {} is of another world", self.tick()));
        Err(error.help("to copy a world, fork it or save it"))
    }

    /// The memory that this holds and `other` does not.
    pub(super) fn bytes_beyond(&self, other: Option<&Self>) -> usize {
        if other.is_some_and(|other| Arc::ptr_eq(&self.0, &other.0)) {
            return 0;
        }
        size_of::<([usize; 2], SnapshotData)>() + self.0.store.bytes_beyond(other.map(|other| &other.0.store))
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot").field("tick", &self.tick()).finish_non_exhaustive()
    }
}
