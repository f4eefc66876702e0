//! Disabling and enabling a whole hierarchy.

use super::ChildOf;
use crate::base::{Entity, Result};
use crate::component::Inactive;
use crate::world::{Commands, World};

impl World {
    /// Hides an entity and all its descendants from queries, by giving each [`Inactive`], parents first.
    /// A child that is added later does not get it.
    ///
    /// # Errors
    /// If the entity is gone.
    pub fn disable_tree(&mut self, root: Entity) -> Result {
        for entity in self.tree(root)? {
            // A hook may have despawned it.
            if self.contains(entity) && !self.has::<Inactive>(entity) {
                self.insert(entity, Inactive)?;
            }
        }
        Ok(())
    }

    /// Takes [`Inactive`] from an entity and all its descendants, parents first.
    ///
    /// # Errors
    /// If the entity is gone.
    pub fn enable_tree(&mut self, root: Entity) -> Result {
        self.tree(root)?.into_iter().for_each(|entity| _ = self.take::<Inactive>(entity));
        Ok(())
    }

    /// A living entity and its descendants, each before its children.
    pub(crate) fn tree(&self, root: Entity) -> Result<Vec<Entity>> {
        let root = self.entity(root)?.id();
        Ok(std::iter::once(root).chain(self.relations::<ChildOf>().descendants(root)).collect())
    }
}

impl Commands<'_> {
    /// Hides an entity and its descendants from queries; see [`World::disable_tree`].
    pub fn disable_tree(&mut self, root: Entity) {
        self.queue_for(root, |world, root| if world.contains(root) { world.disable_tree(root) } else { Ok(()) });
    }

    /// Undoes [`disable_tree`](Self::disable_tree).
    pub fn enable_tree(&mut self, root: Entity) {
        self.queue_for(root, |world, root| if world.contains(root) { world.enable_tree(root) } else { Ok(()) });
    }
}
