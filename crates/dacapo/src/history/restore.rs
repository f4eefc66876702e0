//! Putting a snapshot back, into its own world or into a fork.

use super::Snapshot;
use super::snapshot::Latest;
use crate::base::Result;
use crate::component::Class;
use crate::event::ViewPositions;
use crate::store::{Losses, Values};
use crate::world::World;

/// [`World::fork_at`], with the copying left to a function that another thread can call.
pub fn fork_later(world: &World, snapshot: &Snapshot) -> Result<impl FnOnce() -> World + Send + use<>> {
    snapshot.check_world(world)?;
    let (mut fork, snapshot) = (world.blank(), snapshot.clone());
    Ok(move || {
        fork.restore_columns(&snapshot, fork.journal.moment);
        fork
    })
}

impl World {
    /// Makes the state exactly what it was at the snapshot, ids and the order of visits included.
    ///
    /// It copies only the rows that may differ. `derived` components and resources are dropped. A `transient`
    /// component stays if its entity does, and transient resources, cosmetic entities and queued input
    /// always stay. No hook fires. If a `Clone` panics, nothing has changed.
    ///
    /// # Errors
    /// If the snapshot is of another world, which leaves this one unchanged.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result {
        snapshot.check_world(self)?;
        self.restore_columns(snapshot, snapshot.0.moment);
        self.resources.insert(Latest(snapshot.clone()));
        Ok(())
    }

    /// An independent copy of the state, with the same hooks, observers and required components, for looking ahead.
    ///
    /// What is `transient`, `derived` or cosmetic is left out. Handles mean the same entities in both
    /// worlds, but their snapshots cannot be exchanged.
    ///
    /// # Errors
    /// As for [`snapshot`](Self::snapshot).
    pub fn fork(&mut self) -> Result<World> {
        let snapshot = self.snapshot()?;
        self.fork_at(&snapshot)
    }

    /// Like [`fork`](Self::fork), of the state at one of this world's snapshots.
    pub fn fork_at(&self, snapshot: &Snapshot) -> Result<World> {
        Ok(fork_later(self, snapshot)?())
    }

    /// The snapshot is of this world, or of the one that this is a blank of. `moment` names the restored state.
    fn restore_columns(&mut self, snapshot: &Snapshot, moment: u64) {
        let mut lost = Values::default();
        let mut losses = Losses::new(&mut lost);
        let latest = self.resources.get::<Latest>().map(|latest| latest.0.clone());
        let previous = latest.as_ref().map(|latest| &latest.0.store);
        let replaced = self.state.restore(&mut self.resources, &snapshot.0.store, previous, &mut losses);
        self.journal.moment = moment;
        self.note_restore(&mut losses);
        // The world is consistent again, so the old values can be dropped.
        drop(replaced);
    }

    /// What every restore and load does to the resources once the state is in place. It calls no user code.
    pub(crate) fn note_restore(&mut self, losses: &mut Losses<'_>) {
        self.resources.evict(|info| info.class == Class::Derived, losses);
        ViewPositions::clamp(&mut self.resources);
    }
}
