//! Putting a snapshot back, into its own world or into a fork.
#![allow(unsafe_code)]

use super::Snapshot;
use super::snapshot::Latest;
use crate::component::Class;
use crate::error::Result;
use crate::event::ViewPositions;
use crate::storage::bits::{self, BLOCK};
use crate::storage::{Losses, Values};
use crate::world::{Series, World};

impl World {
    /// Makes the state exactly what it was at the snapshot, ids and the order of visits included.
    ///
    /// It copies only the blocks that differ. `derived` components and resources are dropped. A `transient`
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

    /// An independent copy of the state, with the same hooks, for looking ahead.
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
        snapshot.check_world(self)?;
        let mut fork = self.blank();
        fork.restore_columns(snapshot, fork.journal.moment);
        Ok(fork)
    }

    /// The snapshot is of this world, or of the one that this is a blank of. `moment` names the restored state.
    fn restore_columns(&mut self, snapshot: &Snapshot, moment: u64) {
        let mut staged = Vec::new();
        self.for_each_column(|address, column| {
            staged.extend(column.stage(snapshot.column(address)).map(|it| (address, it)))
        });

        // Note who holds each transient in the blocks whose slots or births will change.
        let mut holders = Vec::new();
        for (_, slots) in staged.iter().filter(|(address, _)| matches!(address, (Series::Allocator, 0 | 2))) {
            for field in self.state.sparse.fields.iter().filter(|field| field.info.class == Class::Transient) {
                let held =
                    |&block: &usize| bits::ones(field.values.block(block).rows()).map(move |row| block * BLOCK + row);
                let slots = slots.blocks().iter().flat_map(held);
                holders.extend(
                    slots.map(|slot| (self.state.entities.occupant(slot as u32), self.state.entities.identity(slot))),
                );
            }
        }

        let mut pending = staged.iter_mut().peekable();
        self.for_each_column(|address, column| {
            if let Some((_, staged)) = pending.next_if(|next| next.0 == address) {
                // SAFETY: this was staged from the column at this address, and only `Clone` has run since,
                // which cannot reach the world. Every column is committed before any more user code runs.
                unsafe { column.commit(staged) }
            }
            column.settle();
        });
        self.journal.moment = moment;
        self.state.tables.restore_live(&snapshot.0.live);
        for &((series, at), _) in &staged {
            match series {
                Series::TableMasks => self.state.tables.fields[at].recount(),
                Series::SparseMasks => self.state.sparse.fields[at].recount(),
                _ => {}
            }
        }
        let mut lost = Values::default();
        let mut losses = Losses { values: &mut lost, all: false };
        holders.retain(|(entity, identity)| self.state.entities.identity(entity.slot()) != *identity);
        for field in self.state.sparse.fields.iter_mut().filter(|field| field.info.class == Class::Transient) {
            holders.iter().for_each(|&(entity, _)| field.evict(entity, &mut losses));
        }
        self.note_restore(&mut losses);

        // The world is consistent again, so user code may run: `Hash` here, and `Drop` on the way out.
        for ((_, at), staged) in staged.iter().filter(|(address, _)| address.0 == Series::SparseValues) {
            let slots = staged.blocks().iter().flat_map(|block| block * BLOCK..(block + 1) * BLOCK);
            self.state.reindex(self.state.sparse.fields[*at].info, slots);
        }
    }

    /// What every restore and load does once the state is in place. It calls no user code.
    pub(crate) fn note_restore(&mut self, losses: &mut Losses<'_>) {
        self.state.entities.restores += 1;
        self.resources.evict(|info| info.class == Class::Derived, losses);
        for field in self.state.sparse.fields.iter_mut().filter(|field| field.info.class == Class::Derived) {
            field.evict_all(losses);
        }
        ViewPositions::clamp(&mut self.resources);
    }
}
