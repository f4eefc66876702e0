//! What the inspector needs to know of a world and its past. It is reached through `__private`.

mod census;
mod past;
mod search;

pub use census::{Memory, Part, ResourceInfo, is_marker, memory, resources};
pub use past::{Held, Past};
pub use search::{Search, search};

use crate::component::Class;
use crate::{Entity, History, World};

/// The reverse of an entity's `Display`.
pub fn parse_entity(text: &str) -> Option<Entity> {
    super::entity::parse_entity(text)
}

/// Like [`History::fork_before`], even if the world was edited between that tick and its record.
pub fn fork_before(history: &History, world: &World, tick: u64) -> crate::Result<(World, f32)> {
    history.fork_before_edited(world, tick)
}

/// The tick of each record, rising.
pub fn recorded(history: &History) -> impl DoubleEndedIterator<Item = u64> {
    history.recorded()
}

/// Moves a world's transient resources to a fork of it, or back.
pub fn swap_transients(world: &mut World, fork: &mut World) {
    // A fork starts with the same fields in the same places, and only adds to them.
    for (ours, theirs) in world.resources.0.fields.iter_mut().zip(&mut fork.resources.0.fields) {
        if ours.info == theirs.info && ours.info.class == Class::Transient && !ours.info.hidden {
            std::mem::swap(ours, theirs);
        }
    }
}
