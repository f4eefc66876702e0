//! What the inspector and the playtester need to know of a world and its past. It is reached through `__private`.

mod census;
mod edges;
mod past;
mod references;
mod scanner;
mod search;

pub use super::replay::erased::{ListReader, RecordedTick};
pub use census::{Memory, MemoryPart, ResourceInfo, is_marker, memory, resources};
pub use edges::{Neighbours, neighbours};
pub use past::{Held, Past};
pub use references::References;
pub use scanner::{Scanned, Scanner};
pub use search::{Search, search};

use crate::component::Class;
use crate::{Entity, History, Snapshot, World};

/// The reverse of an entity's `Display`.
pub fn parse_entity(text: &str) -> Option<Entity> {
    crate::data::codec::entity::parse_entity(text)
}

/// Like [`History::fork_before`], even if the world was edited between that tick and its record.
pub fn fork_before(history: &History, world: &World, tick: u64) -> crate::Result<(World, f32)> {
    history.fork_before_edited(world, tick)
}

/// Equal for two snapshots of one world only if nothing was written between them, or one was restored.
pub fn moment(snapshot: &Snapshot) -> u64 {
    snapshot.moment()
}

/// The tick of each record, rising.
pub fn recorded(history: &History) -> impl DoubleEndedIterator<Item = u64> {
    history.recorded()
}

/// Moves a world's transient resources to a fork of it, or back.
pub fn swap_transients(world: &mut World, fork: &mut World) {
    world.resources.swap_with(&mut fork.resources, |info| info.class == Class::Transient && !info.hidden);
}

/// Has a world call `tracer` at the end of each turn, when observers run: with the name of an observer that has just
/// run or had its commands applied, or with `None` for the system's own part before one.
pub fn trace_observers(world: &mut World, mut tracer: impl FnMut(Option<&str>, &World) + Send + Sync + 'static) {
    world.observers.tracer = Some(Box::new(move |observer, world| tracer(observer, world)));
}
