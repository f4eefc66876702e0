//! The world: all entities, components and resources, and the ways to change them.

mod access;
mod any_bundle;
#[cfg(dacapo_check_borrows)]
mod borrow_log;
mod commands;
mod cosmetic_changes;
mod edges;
mod entity_ref;
mod hooks;
mod input;
mod lookup_caches;
mod observers;
mod par_commands;
mod required;
mod resources;
mod structure;
mod tick;
mod view_commands;

use std::fmt;
use std::sync::Mutex;

pub(crate) use access::{find, find_active};
pub use any_bundle::AnyBundle;
#[cfg(dacapo_check_borrows)]
pub(crate) use borrow_log::{Borrowed, Holder};
pub use commands::Commands;
pub(crate) use commands::Queue;
pub(crate) use edges::for_each_target;
pub use entity_ref::{ComponentInfo, EntityRef};
pub use hooks::Hook;
pub(crate) use input::Inputs;
#[cfg(feature = "serde")]
pub(crate) use input::{ByPlayer, Occasional};
pub use observers::Occasion;
pub(crate) use observers::{AnyObserver, Firing};
pub use par_commands::ParCommands;
pub(crate) use required::Requirement;
pub(crate) use resources::{assert_unmanaged, missing_resource};
pub(crate) use structure::{Strictness, check_removable};
pub(crate) use tick::Journal;
pub use view_commands::ViewCommands;

use self::cosmetic_changes::CosmeticClock;
use crate::base::{Entity, FIRST_COSMETIC};
use crate::component::Info;
use crate::event::{DropOnceRead, Time};
use crate::store::{Losses, Resources, Store, Values};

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
    pub(crate) cosmetic_clock: CosmeticClock,
    pub(crate) resources: Resources,
    pub(crate) journal: Journal,
    pub(crate) hooks: hooks::Hooks,
    pub(crate) observers: observers::Observers,
    pub(crate) requirements: Vec<Requirement>,
    /// Values that entities have just lost, until they have been reported and dropped.
    lost: Values,
    /// An empty queue, kept for its memory.
    spare_queue: Option<Box<Queue>>,
    /// What [`Toggle`](crate::Toggle) terms have asked for, until their system returns.
    pub(crate) toggles: Mutex<Vec<(Entity, &'static Info, bool)>>,
    pub(crate) lookup_caches: lookup_caches::LookupCaches,
    #[cfg(dacapo_check_borrows)]
    pub(crate) borrows: borrow_log::BorrowLog,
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
            cosmetic_clock: CosmeticClock::default(),
            resources,
            journal: Journal::new(),
            hooks: hooks::Hooks::default(),
            observers: observers::Observers::default(),
            requirements: Vec::new(),
            lost: Values::default(),
            spare_queue: None,
            toggles: Mutex::default(),
            lookup_caches: lookup_caches::LookupCaches::default(),
            #[cfg(dacapo_check_borrows)]
            borrows: borrow_log::BorrowLog::default(),
        }
    }

    /// A world with the same hooks, observers and requirements, and nothing else, into which a snapshot of this one must be restored.
    pub(crate) fn blank(&self) -> Self {
        let mut blank = Self {
            hooks: self.hooks.fork(),
            observers: self.observers.fork(),
            requirements: self.requirements.clone(),
            ..Self::from_parts(self.state.blank(), self.resources.blank())
        };
        if self.resources.get::<DropOnceRead>().is_some() {
            blank.resources.insert(DropOnceRead);
        }
        blank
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

    /// Gives back the memory that the world holds beyond what its state needs: spare room in its tables, empty pages of
    /// sparse components, caches, and the snapshot that it keeps to share rows with the next.
    ///
    /// No state changes. The next snapshot, restore and checksum read everything. 16 bytes stay for each entity index
    /// that was ever used, since its generation and its place in the free list are state.
    pub fn shrink_to_fit(&mut self) {
        let mut caches = Values::default();
        let unneeded = self.without_editing(|world| {
            world.resources.evict(|info| info.rebuildable, &mut Losses::new(&mut caches));
            (world.state.shrink_to_fit(), world.cosmetic.shrink_to_fit(), world.resources.shrink_to_fit())
        });
        drop((unneeded, std::mem::take(&mut self.lost), self.spare_queue.take()));
        self.lookup_caches = lookup_caches::LookupCaches::default();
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
    pub(crate) fn changing(&mut self, cosmetic: bool) -> (&mut Store, Losses<'_>) {
        let losses = Losses::new(&mut self.lost);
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
