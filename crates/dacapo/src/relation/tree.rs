//! Spawning and cloning whole hierarchies.

use std::collections::HashMap;
use std::fmt;

use super::ChildOf;
use crate::component::{Bundle, Info};
use crate::entity::Entity;
use crate::error::{Result, or_panic};
use crate::storage::{Supply, Values};
use crate::world::{Commands, Strictness, World};

/// An entity with children, and theirs, to spawn in one expression.
///
/// ```
/// # use dacapo::prelude::*;
/// let mut world = World::new();
/// world.spawn_tree(
///     Tree::new(Name::new("tank"))
///         .child(Name::new("flag"))
///         .subtree(Tree::new(Name::new("turret")).child(Name::new("barrel"))),
/// );
/// assert!(world.find_path("tank/turret/barrel").is_some());
/// ```
#[must_use = "spawn it with `spawn_tree`"]
pub struct Tree {
    root: Values,
    /// In the order of spawning, each with its parent's place: 0 for the root, and `i + 1` for entry `i`.
    descendants: Vec<(usize, Values)>,
}

impl Tree {
    /// A tree whose root has these components.
    pub fn new(bundle: impl Bundle) -> Self {
        let mut root = Values::default();
        bundle.into_parts().give(true, &mut root);
        Self { root, descendants: Vec::new() }
    }

    /// Adds a child to the root.
    pub fn child(self, bundle: impl Bundle) -> Self {
        self.subtree(Self::new(bundle))
    }

    /// Adds a child that has children of its own.
    pub fn subtree(mut self, tree: Self) -> Self {
        self.descendants.push((0, tree.root));
        let offset = self.descendants.len();
        self.descendants.extend(tree.descendants.into_iter().map(|(parent, values)| (parent + offset, values)));
        self
    }

    /// Returns the root.
    fn spawn(self, mut spawn: impl FnMut(Values) -> Entity) -> Entity {
        let mut spawned = vec![spawn(self.root)];
        for (parent, mut values) in self.descendants {
            values.push(ChildOf(spawned[parent]), true);
            spawned.push(spawn(values));
        }
        spawned[0]
    }
}

impl fmt::Debug for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tree").field("entities", &(1 + self.descendants.len())).finish()
    }
}

impl Commands<'_> {
    /// Spawns a tree, and returns its root at once.
    pub fn spawn_tree(&mut self, tree: Tree) -> Entity {
        tree.spawn(|values| self.spawn_parts(values))
    }
}

impl World {
    /// Spawns a tree, each parent before its children, and returns the root.
    ///
    /// # Panics
    /// As [`spawn`](Self::spawn) does.
    #[track_caller]
    pub fn spawn_tree(&mut self, tree: Tree) -> Entity {
        // A hook may despawn a parent before its children exist, so only the root's relations are checked.
        let mut how = Strictness::Strict;
        tree.spawn(|values| or_panic(self.spawn_parts(None, values, std::mem::replace(&mut how, Strictness::Lenient))))
    }

    /// Copies an entity and all its descendants, as [`clone_entity`](Self::clone_entity) copies one, and
    /// returns the new root. Relations within the tree point at the copies. An `Entity` in any other
    /// component is cloned as it is.
    ///
    /// # Errors
    /// If the entity is gone or the tree holds a `no_clone` component. Nothing is spawned then.
    pub fn clone_tree(&mut self, root: Entity) -> Result<Entity> {
        let originals: Vec<_> = std::iter::once(root).chain(self.relations::<ChildOf>().descendants(root)).collect();
        // Other relations can point at an entity that comes later, so they are added once all exist.
        let is_late = |info: &Info| info.relation.is_some() && info != Info::of::<ChildOf>();
        let clones = |&entity: &Entity| {
            Ok((self.clone_components(entity, |info| !is_late(info))?, self.clone_components(entity, is_late)?))
        };
        let (early, late): (Vec<_>, Vec<_>) = originals.iter().map(clones).collect::<Result<_>>()?;

        let mut copies = HashMap::new();
        for (&original, mut values) in originals.iter().zip(early) {
            retarget(&mut values, &copies);
            copies.insert(original, self.spawn_parts(None, values, Strictness::Lenient)?);
        }
        for (original, mut values) in originals.iter().zip(late) {
            if !values.is_empty() && self.contains(copies[original]) {
                retarget(&mut values, &copies);
                self.insert_parts(copies[original], values, Strictness::Lenient)?;
            }
        }
        Ok(copies[&root])
    }
}

fn retarget(values: &mut Values, copies: &HashMap<Entity, Entity>) {
    for at in 0..values.len() {
        let (tag, value) = values.get_mut(at);
        if let Some(relation) = tag.info.relation
            && let Some(&copy) = copies.get(&(relation.target)(value))
        {
            (relation.set_target)(value, copy);
        }
    }
}
