//! Saves: the exact world, in binary. `docs/formats.md` specifies the bytes.

mod contents;
mod defaults;
mod migrate;
mod read;
mod write;

use std::path::Path;

use super::{DataError, Registry, write_file};
use crate::World;
use crate::data::codec::binary::{FileReader, Format};
use crate::data::codec::entity::with_entity_names;

/// Saves. Loading one and playing on equals never having stopped.
impl Registry {
    /// Writes all of the world's state to a file. Whatever fails, the file holds either its old contents or
    /// the whole save; see [`write_file`].
    ///
    /// # Errors
    /// If the world holds state that is not registered, or the file is read-only or cannot be written.
    pub fn save(&self, world: &World, path: impl AsRef<Path>) -> Result<(), DataError> {
        write_file(path, self.save_bytes(world)?)
    }

    /// Like [`save`](Self::save), into memory.
    ///
    /// ```
    /// # use dacapo::prelude::*;
    /// let (registry, mut world) = (Registry::new(), World::new());
    /// let ship = world.spawn(Name::new("ship"));
    /// let save = registry.save_bytes(&world)?;
    ///
    /// let mut other = World::new();
    /// registry.load_bytes(&mut other, &save)?;
    /// assert_eq!(other.named("ship"), Some(ship));
    /// assert_eq!(other.spawn(()), world.spawn(()));
    /// # Ok::<(), dacapo::Error>(())
    /// ```
    pub fn save_bytes(&self, world: &World) -> Result<Vec<u8>, DataError> {
        self.check(world)?;
        with_entity_names(None, || Format::SAVE.seal(|output| write::world(self, world, output)))
    }

    /// Replaces all of the world's state with a save's.
    ///
    /// It is still the same world: its hooks, transient resources, cosmetic entities and queued input stay,
    /// and its snapshots can still be restored. Transient components and all that is `derived` are dropped. No
    /// hook fires, and views read only the events that are sent from here on.
    ///
    /// # Errors
    /// If the file is unreadable or damaged, or holds a type or a value that this program does not know. The
    /// world is unchanged then.
    pub fn load(&self, world: &mut World, path: impl AsRef<Path>) -> Result<(), DataError> {
        let path = path.as_ref();
        self.load_bytes(world, &Format::SAVE.read_file(path)?).map_err(|error| error.in_file(path.display()))
    }

    /// Like [`load`](Self::load), from memory.
    pub fn load_bytes(&self, world: &mut World, bytes: &[u8]) -> Result<(), DataError> {
        self.load_contents(world, Format::SAVE.open(bytes)?)
    }

    /// Loads what is inside a save's frame.
    pub(super) fn load_contents(&self, world: &mut World, contents: FileReader<'_>) -> Result<(), DataError> {
        with_entity_names(None, || read::load(self, world, contents))
    }
}
