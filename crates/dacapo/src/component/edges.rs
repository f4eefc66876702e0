//! The component that holds one entity's edges of one kind.

use std::{fmt, mem};

use super::{Component, HeapSize, Spec};
use crate::base::Entity;

/// A kind of relation in which an entity, the *source*, has any number of *targets*. A value of the type is the data
/// on one edge. Derive it.
///
/// [`World::link`](crate::World::link) adds an edge, the source's [`Edges`] component holds it, and a
/// [`Graph`](crate::Graph) follows it in either direction.
///
/// ```
/// # use dacapo::{Edge, prelude::*};
/// #[derive(Edge, Clone)]
/// #[edge(symmetric)]
/// struct Road { length: f32 }
///
/// let mut world = World::new();
/// let [ely, york] = ["Ely", "York"].map(|name| world.spawn(Name::new(name)));
/// world.link(ely, york, Road { length: 230.0 })?;
/// assert_eq!(world.graph::<Road>().get(york, ely).map(|road| road.length), Some(230.0));
/// # Ok::<(), dacapo::Error>(())
/// ```
///
/// These words go in `#[edge(...)]`:
///
/// | Word | Meaning |
/// |---|---|
/// | none | When a target is despawned, its sources lose their edges to it |
/// | `despawn` | When a target is despawned, so are its sources |
/// | `symmetric` | Every edge has a twin in the other direction, with the same data |
/// | `tracked` | As for a [`Component`]: allows `Changed<Edges<Self>>`. Needs `PartialEq` and `Debug` |
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a kind of edge",
    note = "add `#[derive(Edge, Clone)]` to it; a relation with one target is inserted as a component instead"
)]
pub trait Edge: Clone + Send + Sync + 'static {
    #[doc(hidden)]
    const __EDGES: Spec<Edges<Self>>;

    /// The only value of a unit struct, whose edges are written without data.
    #[doc(hidden)]
    const __UNIT: Option<fn() -> Self>;
}

/// An entity's edges of one kind, by rising index of their targets: a sparse component that cannot be borrowed mutably.
///
/// An entity has it for as long as it has an edge. [`World::link`](crate::World::link) and
/// [`World::unlink`](crate::World::unlink) change one edge, and inserting or removing the component changes them all.
///
/// ```
/// # use dacapo::{Edge, Edges, prelude::*};
/// #[derive(Edge, Clone)]
/// struct Hates(u8);
///
/// let mut world = World::new();
/// let [elf, dwarf] = [(); 2].map(|()| world.spawn(()));
/// world.spawn(Edges::from([(elf, Hates(9)), (dwarf, Hates(4))]));
///
/// for grudges in &world.query::<&Edges<Hates>>() {
///     let worst = grudges.iter().max_by_key(|(_, hates)| hates.0);
///     assert_eq!(worst.map(|(target, _)| target), Some(elf));
/// }
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Edges<E> {
    /// Sorted by target, with no target twice.
    pub(super) list: Vec<(Entity, E)>,
}

impl<E: Edge> Component for Edges<E> {
    const SPEC: Spec<Self> = E::__EDGES;
}

impl<E> Edges<E> {
    /// How many edges there are.
    pub fn len(&self) -> usize {
        self.list.len()
    }

    /// Whether there is no edge.
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// The data on the edge to `target`.
    #[inline]
    pub fn get(&self, target: Entity) -> Option<&E> {
        Some(&self.list[self.search(target).ok()?].1)
    }

    /// Whether there is an edge to `target`.
    #[inline]
    pub fn contains(&self, target: Entity) -> bool {
        self.search(target).is_ok()
    }

    /// Each target, with the data on its edge.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Entity, &E)> + DoubleEndedIterator + Clone {
        self.list.iter().map(|(target, data)| (*target, data))
    }

    /// Each target.
    #[inline]
    pub fn targets(&self) -> impl ExactSizeIterator<Item = Entity> + DoubleEndedIterator + Clone {
        self.list.iter().map(|edge| edge.0)
    }

    /// A list of one edge, with room for a few more.
    pub(crate) fn starting_with(target: Entity, data: E) -> Self {
        let mut list = Vec::new();
        list.extend([(target, data)]);
        Self { list }
    }

    /// A list of these edges, or the places of two that have one target.
    #[cfg(feature = "serde")]
    pub(crate) fn distinct(mut list: Vec<(Entity, E)>) -> Result<Self, [usize; 2]> {
        if !list.is_sorted_by(|one, next| one.0 < next.0) {
            let mut places: Vec<_> = list.iter().map(|edge| edge.0).zip(0..).collect();
            places.sort_unstable();
            if let Some(pair) = places.windows(2).find(|pair| pair[0].0 == pair[1].0) {
                return Err([pair[0].1, pair[1].1]);
            }
            list.sort_by_key(|edge| edge.0);
        }
        Ok(Self { list })
    }

    #[inline]
    pub(crate) fn as_slice(&self) -> &[(Entity, E)] {
        &self.list
    }

    #[inline]
    fn search(&self, target: Entity) -> Result<usize, usize> {
        self.list.binary_search_by(|edge| edge.0.cmp(&target))
    }

    /// Adds an edge, and returns the data of the one that it replaces.
    #[inline]
    pub(crate) fn put(&mut self, target: Entity, data: E) -> Option<E> {
        match self.search(target) {
            Ok(at) => return Some(mem::replace(&mut self.list[at].1, data)),
            Err(at) => self.list.insert(at, (target, data)),
        }
        None
    }

    #[inline]
    pub(crate) fn take(&mut self, target: Entity) -> Option<E> {
        let at = self.search(target).ok()?;
        Some(self.list.remove(at).1)
    }
}

/// Of several edges to one target, the last is kept.
impl<E> FromIterator<(Entity, E)> for Edges<E> {
    fn from_iter<I: IntoIterator<Item = (Entity, E)>>(edges: I) -> Self {
        let mut list = Vec::from_iter(edges);
        list.reverse();
        list.sort_by_key(|edge| edge.0);
        list.dedup_by_key(|edge| edge.0);
        Self { list }
    }
}

impl<E, const N: usize> From<[(Entity, E); N]> for Edges<E> {
    fn from(edges: [(Entity, E); N]) -> Self {
        Self::from_iter(edges)
    }
}

/// The list itself. What the data on its edges owns is not counted.
impl<E> HeapSize for Edges<E> {
    fn heap_size(&self) -> usize {
        self.list.capacity() * size_of::<(Entity, E)>()
    }
}

impl<E: fmt::Debug> fmt::Debug for Edges<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
