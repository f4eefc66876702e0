//! Spawning and cloning whole hierarchies.

use std::collections::{HashMap, HashSet, VecDeque};
use std::fmt;

use super::ChildOf;
use crate::base::{Entity, Result, SlotIndex, or_panic};
use crate::component::Info;
use crate::store::{Bundle, Links, Supply, Values};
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
        bundle.into_parts().give(&mut root);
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
        self.arriving(|commands| tree.spawn(|values| commands.spawn_parts(values)))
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
        self.arriving(|world| {
            tree.spawn(|values| {
                or_panic(world.spawn_parts(None, values, std::mem::replace(&mut how, Strictness::Lenient)))
            })
        })
    }

    /// Copies an entity and all its descendants, as [`clone_entity`](Self::clone_entity) copies one, and
    /// returns the new root. Relations and edges within the tree point at the copies, and the copies that share a
    /// target are in their originals' order. An `Entity` in any other component is cloned as it is;
    /// `Registry::clone_tree` finds those too.
    ///
    /// # Errors
    /// If the entity is gone or the tree holds a `no_clone` component. Nothing is spawned then.
    pub fn clone_tree(&mut self, root: Entity) -> Result<Entity> {
        self.arriving(|world| world.copy_tree(root))
    }

    fn copy_tree(&mut self, root: Entity) -> Result<Entity> {
        let originals = self.tree(root)?;
        // Other relations can point at an entity that comes later, so they are added once all exist.
        let is_late = |info: &Info| info.has_targets() && info != Info::of::<ChildOf>();
        let clones = |&entity: &Entity| {
            Ok((self.clone_components(entity, |info| !is_late(info))?, self.clone_components(entity, is_late)?))
        };
        let (early, late): (Vec<_>, Vec<_>) = originals.iter().map(clones).collect::<Result<_>>()?;

        let orders = self.orders_to_mend(&originals, late.iter().map(|values| values.iter().map(|(tag, _)| tag.info)));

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
        for (info, sources) in orders {
            sources.iter().for_each(|original| self.move_last(info, copies[original]));
        }
        Ok(copies[&root])
    }

    /// Each group of `members` that share a target, in that target's order, unless they are in it already.
    /// `relations` has each member's relations.
    pub(crate) fn orders_to_mend(
        &self,
        members: &[Entity],
        relations: impl IntoIterator<Item = impl IntoIterator<Item = &'static Info>>,
    ) -> Vec<(&'static Info, Vec<Entity>)> {
        let store = self.store(members[0]);
        let (mut places, mut groups) = (HashMap::new(), Vec::<(&'static Info, Vec<SlotIndex>)>::new());
        for (member, types) in members.iter().zip(relations) {
            for info in types {
                let slot = member.slot();
                let Some(target) = store.links(info).and_then(|links| links.target(slot)) else { continue };
                let at = *places.entry((info.id, target)).or_insert_with(|| {
                    groups.push((info, Vec::new()));
                    groups.len() - 1
                });
                groups[at].1.push(slot);
            }
        }
        let mend = |(info, slots): (&'static Info, Vec<SlotIndex>)| {
            let order = in_order(store.links(info)?, &slots);
            (order != slots).then(|| (info, order.into_iter().map(|slot| store.entities().occupant(slot)).collect()))
        };
        groups.into_iter().filter(|(_, slots)| slots.len() > 1).filter_map(mend).collect()
    }

    /// Makes `source` the last of its target's sources, unless a hook has despawned or unlinked it.
    pub(crate) fn move_last(&mut self, info: &'static Info, source: Entity) {
        let (alive, slot) = (self.contains(source), source.slot());
        let links = self.store_mut(source).links_mut(info);
        if let Some(target) = links.target(slot).filter(|_| alive) {
            links.detach(slot);
            links.attach(slot, target);
        }
    }
}

/// Some sources of one target, in its order. It walks outward from one of them, since the target may have many more.
fn in_order(links: &Links, sources: &[SlotIndex]) -> VecDeque<SlotIndex> {
    let (wanted, start): (HashSet<_>, _) = (sources.iter().collect(), sources[0]);
    let first = links.first_source(links.get(start).target);
    let (mut order, mut before, mut after) = (VecDeque::from([start]), Some(start), Some(start));
    while order.len() < sources.len() {
        before = before.filter(|&at| Some(at) != first).map(|at| links.get(at).previous);
        after = after.and_then(|at| links.next_source(at));
        before.into_iter().filter(|at| wanted.contains(at)).for_each(|at| order.push_front(at));
        order.extend(after.filter(|at| wanted.contains(at)));
    }
    order
}

fn retarget(values: &mut Values, copies: &HashMap<Entity, Entity>) {
    for at in 0..values.len() {
        let (tag, value) = values.get_mut(at);
        if let Some(relation) = tag.info.relation
            && let Some(&copy) = copies.get(&(relation.target)(value))
        {
            (relation.set_target)(value, copy);
        } else if let Some(edges) = tag.info.edges {
            (edges.list_mut)(value).retarget(&|target| copies.get(&target).copied().unwrap_or(target));
        }
    }
}
