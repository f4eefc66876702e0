//! Following a relation in either direction.

use std::marker::PhantomData;
use std::{fmt, iter};

use super::ChildOf;
use crate::base::{Entity, Error, ErrorKind, Result, SlotIndex};
use crate::component::{Info, Name, Relation};
use crate::query::WorldCell;
use crate::store::{Entities, Links, Sources};
use crate::system::{Context, SafeParam};
use crate::world::{Commands, World};

/// Both directions of one [`Relation`]. Take it as a system's parameter, or get it from
/// [`World::relations`]. It conflicts with nothing, and a disabled relation still counts.
///
/// For [`ChildOf`], the target is the parent and the sources are the children.
///
/// ```
/// # use dacapo::prelude::*;
/// fn list_crews(ships: Query<(Entity, &Name)>, family: Relations<ChildOf>) {
///     for (ship, name) in &ships {
///         println!("{name} has a crew of {}", family.sources(ship).count());
///     }
/// }
/// # World::new().run(list_crews).unwrap();
/// ```
pub struct Relations<'w, R = ChildOf> {
    world: WorldCell<'w>,
    relation: PhantomData<fn() -> R>,
}

impl<R> Clone for Relations<'_, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> Copy for Relations<'_, R> {}

impl<'w, R: Relation> Relations<'w, R> {
    #[inline]
    fn at(self, entity: Entity) -> Option<(&'w Entities, &'w Links, SlotIndex)> {
        let entities = self.world.entities(entity.is_cosmetic());
        entities.locate(entity)?;
        Some((entities, self.world.links(entity.is_cosmetic(), Info::of::<R>())?, entity.slot()))
    }

    /// The entity that `source` points at.
    #[inline]
    pub fn target(self, source: Entity) -> Option<Entity> {
        let (entities, links, slot) = self.at(source)?;
        Some(entities.occupant(links.target(slot)?))
    }

    /// The entities that point at `target`: in the order in which they began to, unless it was changed with
    /// [`World::reorder`].
    #[inline]
    pub fn sources(self, target: Entity) -> impl Iterator<Item = Entity> + use<'w, R> {
        let (ring, handles) = match self.at(target) {
            Some((entities, links, slot)) => (links.sources(slot), entities.handles()),
            None => (Sources::EMPTY, self.world.entities(false).handles()),
        };
        ring.map(move |slot| handles.occupant(slot))
    }

    /// The entity's target, then that one's, and so on. In a relation that allows cycles, it ends once it has
    /// been round.
    pub fn ancestors(self, entity: Entity) -> impl Iterator<Item = Entity> + use<'w, R> {
        let acyclic = const { matches!(R::SPEC.traits.relation, Some(relation) if relation.acyclic) };
        let mut seen = std::collections::BTreeSet::new();
        iter::successors(self.target(entity), move |&below| self.target(below))
            .take_while(move |&above| acyclic || above != entity && seen.insert(above))
    }

    /// Everything under `root`, depth first, each entity before its own sources. Depth costs no stack.
    pub fn descendants(self, root: Entity) -> impl Iterator<Item = Entity> + use<'w, R> {
        self.at(root).into_iter().flat_map(|(entities, links, root)| {
            iter::successors(links.next_under(root, root), move |&at| links.next_under(root, at))
                .map(|slot| entities.occupant(slot))
        })
    }
}

impl<R: Relation> SafeParam for Relations<'_, R> {
    type Item<'w> = Relations<'w, R>;
    type Scratch = ();

    fn prepare(_: &mut World, _: &Context) -> Result {
        Ok(())
    }

    fn fetch<'w>(world: WorldCell<'w>, (): &'w mut ()) -> Self::Item<'w> {
        Relations { world, relation: PhantomData }
    }
}

impl<R> fmt::Debug for Relations<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Relations").finish_non_exhaustive()
    }
}

impl World {
    /// Both directions of one relation: `world.relations::<ChildOf>().sources(parent)`.
    #[inline]
    pub fn relations<R: Relation>(&self) -> Relations<'_, R> {
        Relations { world: WorldCell::read_only(self), relation: PhantomData }
    }

    /// Moves `source` to place `index` among its target's sources, or last if there are not that many.
    ///
    /// # Errors
    /// If the entity is gone, or has no `R`.
    pub fn reorder<R: Relation>(&mut self, source: Entity, index: usize) -> Result {
        self.require::<R>(source)?;
        let (links, slot) = (self.store_mut(source).links_mut(Info::of::<R>()), source.slot());
        let target =
            links.target(slot).ok_or_else(|| Error::new(ErrorKind::NoSuchEntity, "the relation's target is gone"))?;
        links.detach(slot);
        let before = links.sources(target).nth(index);
        links.attach_before(slot, target, before);
        Ok(())
    }

    /// The entity at a path of names such as `tank0/turret`. The first name is any entity's, and each later
    /// one a child's. Of several matches it is the first: by index, then in the children's order.
    pub fn find_path(&self, path: &str) -> Option<Entity> {
        let mut names = path.split('/');
        let mut level: Vec<_> = crate::world::find::<Name, str>(&self.state, names.next()?).collect();
        for name in names {
            let children = level.iter().flat_map(|&parent| self.relations::<ChildOf>().sources(parent));
            level = children.filter(|&child| self.get::<Name>(child).is_some_and(|own| own.as_str() == name)).collect();
        }
        level.first().copied()
    }
}

impl Commands<'_> {
    /// Moves a source among its target's; see [`World::reorder`].
    pub fn reorder<R: Relation>(&mut self, source: Entity, index: usize) {
        self.queue_for(
            source,
            move |world, source| if world.has::<R>(source) { world.reorder::<R>(source, index) } else { Ok(()) },
        );
    }
}
