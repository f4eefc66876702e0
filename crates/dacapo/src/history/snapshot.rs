//! The whole state at one moment, as a tree that shares all it can with the snapshot before.

use std::fmt;
use std::sync::Arc;

use crate::component::{Component, Info, Resource, Spec};
use crate::entity::Entity;
use crate::error::{Error, ErrorKind, Result};
use crate::storage::{Field, Frozen, Rows, Slot};
use crate::world::{Address, SERIES, Series, World};

/// Columns are shared in shelves of this many, so that a world of many tables pays little for idle ones.
const SHELF: usize = 16;

type Shelf = [Option<Arc<Frozen>>; SHELF];

/// A world's state at one moment, from [`World::snapshot`]. Cloning one is as cheap as cloning an `Arc`.
///
/// It can be restored into that world at any time and any number of times. It belongs to that world and this
/// process: to keep a world or send it elsewhere, save it.
#[derive(Clone)]
pub struct Snapshot(pub(super) Arc<Tree>);

pub(super) struct Tree {
    pub world: u64,
    pub moment: u64,
    tick: u64,
    pub live: Arc<[u32]>,
    shelves: [Vec<Arc<Shelf>>; SERIES],
}

/// The snapshot that the world last matched.
pub(super) struct Latest(pub Snapshot);

impl Resource for Latest {
    const SPEC: Spec<Self> = Spec::transient().hidden();
}

impl World {
    /// Captures all of the state: entities and their ids, components, enabled bits, the order of visits,
    /// relations, resources, events and the tick.
    ///
    /// The first snapshot copies everything. A later one copies only the blocks of 64 rows that were borrowed
    /// mutably since the last snapshot or restore, and shares the rest.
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
        check_clonable(&self.state.tables.fields)?;
        check_clonable(&self.state.sparse.fields)?;
        check_clonable(&self.resources.0.fields)?;

        let mut shelves = latest.map_or_else(Default::default, |latest| latest.0.shelves.clone());
        self.for_each_column(|(series, at), column| {
            let (shelves, frozen) = (&mut shelves[series as usize], column.freeze());
            let kept = shelves.get(at / SHELF).and_then(|shelf| shelf[at % SHELF].as_ref());
            if kept.map(Arc::as_ptr) != frozen.map(Arc::as_ptr) {
                shelves.resize_with(shelves.len().max(at / SHELF + 1), Arc::default);
                Arc::make_mut(&mut shelves[at / SHELF])[at % SHELF] = frozen.cloned();
            }
        });
        let live = self.state.tables.live().clone();
        let snapshot = Snapshot(Arc::new(Tree { world: self.journal.world, moment, tick: self.tick(), live, shelves }));
        self.resources.insert(Latest(snapshot.clone()));
        Ok(snapshot)
    }
}

fn check_clonable<R: Rows>(fields: &[Field<R>]) -> Result {
    let blocks =
        |field: &&Field<R>| field.info.is_state() && !field.info.kind.can_clone() && field.values.rows().count() > 0;
    let Some(field) = fields.iter().find(blocks) else { return Ok(()) };
    let message = format!("the world holds a {}, which is `no_clone`, so it cannot be copied", field.info);
    Err(Error::new(ErrorKind::NotClonable, message)
        .help("make the type `Clone`, or declare it `transient` or `derived`"))
}

impl Snapshot {
    /// The world's tick when this was taken.
    pub fn tick(&self) -> u64 {
        self.0.tick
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
        self.column((Series::Resources, world.resources.0.place(Info::of_resource::<T>())))?.get(0)
    }

    /// The column and row that would hold a component of an entity that was alive.
    #[inline]
    pub(crate) fn locate(&self, world: &World, info: &Info, entity: Entity) -> Option<(Address, usize)> {
        (self.0.world == world.journal.world).then_some(())?;
        let slot: &Slot = self.column((Series::Allocator, 0))?.get(entity.index() as usize)?;
        (slot.generation.get() == entity.generation() && slot.is_occupied()).then(|| match info.sparse {
            true => ((Series::SparseValues, world.state.sparse.place(info)), entity.slot()),
            false => ((Series::TableValues, world.state.tables.home(info, slot.table)), slot.row as usize),
        })
    }

    /// A column, unless it was empty or did not exist.
    #[inline]
    pub(crate) fn column(&self, (series, at): Address) -> Option<&Arc<Frozen>> {
        self.0.shelves[series as usize].get(at / SHELF)?[at % SHELF].as_ref()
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
        const ARC: usize = 2 * size_of::<usize>();
        let (tree, other) = (&self.0, other.map(|other| &other.0));
        if other.is_some_and(|other| Arc::ptr_eq(tree, other)) {
            return 0;
        }
        let mut bytes = ARC + size_of::<Tree>();
        if other.is_none_or(|other| !Arc::ptr_eq(&tree.live, &other.live)) {
            bytes += ARC + size_of_val(&*tree.live);
        }
        for (series, shelves) in tree.shelves.iter().enumerate() {
            bytes += size_of_val(&shelves[..]);
            for (at, shelf) in shelves.iter().enumerate() {
                let twin = other.and_then(|other| other.shelves[series].get(at));
                if twin.is_none_or(|twin| !Arc::ptr_eq(shelf, twin)) {
                    let column =
                        |at: usize| Some(shelf[at].as_ref()?.bytes_beyond(twin.and_then(|twin| twin[at].as_deref())));
                    bytes += ARC + size_of::<Shelf>() + (0..SHELF).filter_map(column).sum::<usize>();
                }
            }
        }
        bytes
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot").field("tick", &self.tick()).finish_non_exhaustive()
    }
}
