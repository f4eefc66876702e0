//! Following edges in either direction.

use std::fmt;
use std::marker::PhantomData;

use crate::base::{Entity, Result};
use crate::component::{Edge, Edges, Info};
use crate::query::WorldCell;
use crate::system::{Context, SafeParam};
use crate::world::World;

/// Both directions of one kind of [`Edge`]. Take it as a system's parameter, or get it from [`World::graph`].
/// It conflicts with nothing, and disabled edges still count.
///
/// ```
/// # use dacapo::{Edge, Graph, prelude::*};
/// #[derive(Edge, Clone)]
/// struct Owes(u32);
///
/// fn count_claims(traders: Query<(Entity, &Name)>, debts: Graph<Owes>) {
///     for (trader, name) in &traders {
///         let claims = debts.sources(trader).filter_map(|debtor| debts.get(debtor, trader));
///         println!("{name} is owed {}", claims.map(|owes| owes.0).sum::<u32>());
///     }
/// }
/// # World::new().run(count_claims).unwrap();
/// ```
pub struct Graph<'w, E> {
    world: WorldCell<'w>,
    kind: PhantomData<fn() -> E>,
}

impl<E> Clone for Graph<'_, E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E> Copy for Graph<'_, E> {}

impl<'w, E: Edge> Graph<'w, E> {
    /// The data on the edge from `source` to `target`.
    #[inline]
    pub fn get(self, source: Entity, target: Entity) -> Option<&'w E> {
        self.world.get_immutable::<Edges<E>>(source)?.get(target)
    }

    /// Whether there is an edge from `source` to `target`.
    #[inline]
    pub fn contains(self, source: Entity, target: Entity) -> bool {
        self.get(source, target).is_some()
    }

    /// The edges from `source`: each target, by rising index, with the data.
    #[inline]
    pub fn edges(self, source: Entity) -> impl ExactSizeIterator<Item = (Entity, &'w E)> + use<'w, E> {
        let list = self.world.get_immutable::<Edges<E>>(source).map_or(&[][..], Edges::as_slice);
        list.iter().map(|(target, data)| (*target, data))
    }

    /// The entities that `source` has an edge to, by rising index.
    #[inline]
    pub fn targets(self, source: Entity) -> impl ExactSizeIterator<Item = Entity> + use<'w, E> {
        self.edges(source).map(|(target, _)| target)
    }

    /// The entities that have an edge to `target`, by rising index.
    #[inline]
    pub fn sources(self, target: Entity) -> impl ExactSizeIterator<Item = Entity> + use<'w, E> {
        let entities = self.world.entities(target.is_cosmetic());
        let index = self.world.edge_index(target.is_cosmetic(), Info::of::<Edges<E>>());
        let (index, handles) = (entities.locate(target).and(index), entities.handles());
        index.map(|index| index.sources(target.slot())).unwrap_or_default().map(move |slot| handles.occupant(slot))
    }
}

impl<E: Edge> SafeParam for Graph<'_, E> {
    type Item<'w> = Graph<'w, E>;
    type Scratch = ();

    fn prepare(_: &mut World, _: &Context) -> Result {
        Ok(())
    }

    fn fetch<'w>(world: WorldCell<'w>, (): &'w mut ()) -> Self::Item<'w> {
        Graph { world, kind: PhantomData }
    }
}

impl<E> fmt::Debug for Graph<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Graph").finish_non_exhaustive()
    }
}

impl World {
    /// Both directions of one kind of edge: `world.graph::<Likes>().sources(star)`.
    #[inline]
    pub fn graph<E: Edge>(&self) -> Graph<'_, E> {
        Graph { world: WorldCell::read_only(self), kind: PhantomData }
    }
}
