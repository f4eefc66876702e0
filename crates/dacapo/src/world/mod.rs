//! The world: all entities, components and resources, and the ways to change them.

mod access;
mod columns;
mod commands;
mod entity_ref;
mod hooks;
mod input;
mod journal;
mod later;
mod resources;
mod structure;
mod view_commands;

use std::fmt;
use std::sync::Mutex;

pub(crate) use access::{assert_mutable, find};
pub(crate) use columns::{Address, SERIES, Series};
pub use commands::Commands;
pub(crate) use commands::Queue;
pub use entity_ref::{ComponentInfo, EntityRef};
pub use hooks::Hook;
pub(crate) use input::Inputs;
pub(crate) use journal::Journal;
pub use later::ParCommands;
pub(crate) use resources::{assert_unmanaged, missing_resource};
pub(crate) use structure::Strictness;
pub use view_commands::ViewCommands;

use crate::component::Info;
use crate::entity::{Entity, FIRST_COSMETIC};
use crate::storage::{Losses, Resources, Store, Values};
use crate::time::Time;

/// Entities, their components, and resources: everything that a game's rules read and write.
///
/// ```
/// use dacapo::prelude::*;
///
/// #[derive(Component, Clone, PartialEq, Debug)]
/// struct Health(u32);
///
/// let mut world = World::new();
/// let orc = world.spawn((Name::new("orc"), Health(10)));
/// world.query::<&mut Health>().for_each(|health| health.0 -= 3);
/// assert_eq!(world.get::<Health>(orc), Some(&Health(7)));
/// world.despawn(orc)?;
/// # Ok::<(), dacapo::Error>(())
/// ```
pub struct World {
    pub(crate) state: Store,
    pub(crate) cosmetic: Store,
    pub(crate) resources: Resources,
    pub(crate) journal: Journal,
    pub(crate) hooks: hooks::Hooks,
    /// Values that entities have just lost, until they have been reported and dropped.
    lost: Values,
    /// An empty queue, kept for its memory.
    spare_queue: Queue,
    /// What [`Toggle`](crate::Toggle) terms have asked for, until their system returns.
    pub(crate) toggles: Mutex<Vec<(Entity, &'static Info, bool)>>,
}

impl World {
    /// An empty world at tick 0.
    pub fn new() -> Self {
        let mut world = Self::from_parts(Store::new(0), Resources::new());
        world.resources.insert(Time::default());
        world
    }

    fn from_parts(state: Store, resources: Resources) -> Self {
        Self {
            state,
            cosmetic: Store::new(FIRST_COSMETIC),
            resources,
            journal: Journal::new(),
            hooks: hooks::Hooks::default(),
            lost: Values::default(),
            spare_queue: Queue::default(),
            toggles: Mutex::default(),
        }
    }

    /// A world with the same hooks and nothing else, into which a snapshot of this one must be restored.
    pub(crate) fn blank(&self) -> Self {
        Self { hooks: self.hooks.fork(), ..Self::from_parts(self.state.blank(), self.resources.blank()) }
    }

    /// The number of the tick that is running, or else of the last one. A new world is at 0.
    pub fn tick(&self) -> u64 {
        self.resource::<Time>().tick
    }

    /// How many entities there are, cosmetic ones aside.
    pub fn len(&self) -> usize {
        self.state.len()
    }

    /// Whether there are no entities, cosmetic ones aside.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Every entity but the cosmetic ones, in the order in which queries visit them.
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.state.iter()
    }

    #[inline(always)]
    pub(crate) fn store(&self, entity: Entity) -> &Store {
        if entity.is_cosmetic() {
            std::hint::cold_path();
            return &self.cosmetic;
        }
        &self.state
    }

    #[inline(always)]
    pub(crate) fn store_mut(&mut self, entity: Entity) -> &mut Store {
        self.changing(entity.is_cosmetic()).0
    }

    /// A store, and where to put what its entities lose.
    #[inline(always)]
    fn changing(&mut self, cosmetic: bool) -> (&mut Store, Losses<'_>) {
        let losses = Losses { values: &mut self.lost, all: self.hooks.any() };
        if cosmetic {
            std::hint::cold_path();
            return (&mut self.cosmetic, losses);
        }
        (&mut self.state, losses)
    }
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World").field("tick", &self.tick()).field("entities", &self.len()).finish_non_exhaustive()
    }
}
