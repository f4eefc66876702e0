//! The receiving side: which delta a world has reached, and which of its entities are the sender's.

use std::fmt;
use std::sync::Arc;

use super::references::IdPairs;
use super::wire::DeltaHeader;
use crate::component::Info;
use crate::data::error::{DataError, DataErrorKind, Result};
use crate::store::{Losses, Values};
use crate::{Entity, World};

/// Applies one [`DeltaSender`](super::DeltaSender)'s deltas to one world.
///
/// The entities that arrive get ids of that world's own, and so do the `Entity` fields in their components. The
/// world can have other entities beside them, and can give them components of types that are not sent.
/// [`DeltaSender`](super::DeltaSender) has an example.
pub struct Replica {
    pub(super) max_bytes: usize,
    pub(super) max_entities: usize,
    /// The last delta that was applied, and the world that it went to with its count of restores.
    pub(super) applied: Option<(DeltaHeader, (u64, u64))>,
    pub(super) pairs: Arc<IdPairs>,
    /// The types that deltas have brought. A delta that lists everything removes these where it has none.
    pub(super) components: Vec<&'static Info>,
    pub(super) resources: Vec<&'static Info>,
}

impl Replica {
    /// A replica that holds nothing yet. It takes deltas of up to 32 MiB, and holds up to 1,048,576 entities.
    pub fn new() -> Self {
        Self::with_limits(32 << 20, 1 << 20)
    }

    /// A replica with other limits on the bytes of a delta and on the entities that it holds.
    pub fn with_limits(bytes: usize, entities: usize) -> Self {
        let (components, resources, pairs) = Default::default();
        Self { max_bytes: bytes, max_entities: entities, applied: None, pairs, components, resources }
    }

    /// Whether a delta is newer than what this replica holds. It is an error if it cannot follow that.
    pub(super) fn is_due(&self, header: DeltaHeader, world: &World) -> Result<bool> {
        let refuse = |why: &str| DataError::new(DataErrorKind::WrongBase, why);
        let needs = |held: &str| {
            refuse(&format!("the delta is against tick {}, and this replica holds {held}", header.base_tick))
                .help("give the receiver a new `DeltaSender`, which starts from nothing")
        };
        match self.applied {
            None if header.base == 0 => Ok(true),
            None => Err(needs("nothing")),
            Some((_, target)) if target != identity(world) => {
                Err(refuse("this replica's entities are in another world, or in one that was since restored or loaded")
                    .help("start again with a new `Replica` and a new `DeltaSender`"))
            }
            Some((held, _)) if held.origin != header.origin => {
                Err(refuse("the delta is from another sender than the ones before").help("`clear` the replica first"))
            }
            Some((held, _)) if held.number < header.base => {
                Err(needs(&format!("an earlier delta, of tick {}", held.tick)))
            }
            Some((held, _)) => Ok(held.number < header.number),
        }
    }

    /// The number to send back for [`DeltaSender::acknowledge`](super::DeltaSender::acknowledge). It stands for the
    /// last delta that was applied, and is zero before the first.
    pub fn receipt(&self) -> u64 {
        self.applied.map_or(0, |(header, _)| header.origin.wrapping_add(header.number))
    }

    /// The sender's tick in the last delta that was applied.
    pub fn tick(&self) -> Option<u64> {
        self.applied.map(|(header, _)| header.tick)
    }

    /// The receiver's id for one of the sender's entities, while that is shown.
    pub fn local(&self, remote: Entity) -> Option<Entity> {
        self.pairs.local.get(&remote).copied()
    }

    /// The sender's id for one of the receiver's entities, to name it in a command.
    pub fn remote(&self, local: Entity) -> Option<Entity> {
        self.pairs.remote.get(&local).copied()
    }

    /// Takes the sender's entities and resources out of `world`, so that the replica can serve another sender.
    /// A world that is not the replica's, or that was restored or loaded since the last delta, is left alone.
    pub fn clear(&mut self, world: &mut World) {
        let old = std::mem::replace(self, Self::with_limits(self.max_bytes, self.max_entities));
        if old.applied.is_some_and(|(_, target)| target == identity(world)) {
            let mut entities: Vec<_> = old.pairs.remote.keys().copied().collect();
            entities.sort_unstable();
            entities.into_iter().for_each(|entity| _ = world.despawn_if_alive(entity));
            remove_resources(world, &old.resources);
        }
    }
}

/// Which world this is, and how often it has been restored. After a restore, the ids that a replica holds may name other entities.
pub(super) fn identity(world: &World) -> (u64, u64) {
    (world.journal.world, world.state.entities().restores)
}

pub(super) fn remove_resources(world: &mut World, types: &[&'static Info]) {
    world.resources.evict(|info| types.contains(&info), &mut Losses::new(&mut Values::default()));
}

impl Default for Replica {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Replica {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Replica");
        fields.field("tick", &self.tick()).field("entities", &self.pairs.local.len()).finish_non_exhaustive()
    }
}
