//! What the world does with lists of edges whose kind is known only at run time.

use std::any::Any;
use std::mem;

use super::{Component, Edge, Edges, Info, OnDespawn, Spec};
use crate::base::Entity;
use crate::erased::Owned;

/// A kind of edge's policies, and how to reach the list in a value of its component.
#[derive(Clone, Copy)]
pub(crate) struct EdgeOps {
    pub on_despawn: OnDespawn,
    pub symmetric: bool,
    pub list: fn(&dyn Any) -> &dyn AnyEdges,
    pub list_mut: fn(&mut dyn Any) -> &mut dyn AnyEdges,
}

#[allow(missing_docs)]
impl<E: Edge> Spec<Edges<E>> {
    pub const fn edges(despawn: bool, symmetric: bool) -> Self {
        let mut spec = Self::state().measured().immutable().sparse();
        spec.traits.edges = Some(EdgeOps {
            on_despawn: if despawn { OnDespawn::Despawn } else { OnDespawn::Unlink },
            symmetric,
            list: |value| value.downcast_ref::<Edges<E>>().expect("the kind's own list"),
            list_mut: |value| value.downcast_mut::<Edges<E>>().expect("the kind's own list"),
        });
        spec
    }
}

/// Takes a value that a method of [`AnyEdges`] hands out, with its type.
pub(crate) type Give<'a> = &'a mut dyn FnMut(&'static Info, Owned<'_>);

/// An [`Edges`] of any kind. A method that takes another list panics unless it is of the same kind.
pub(crate) trait AnyEdges: Any {
    fn len(&self) -> usize;

    fn target(&self, at: usize) -> Entity;

    /// Takes out the edge to `target`, and gives its data away if that needs a drop. It calls no user code.
    fn cut(&mut self, target: Entity, lose: Give<'_>);

    /// Drops the edges whose targets fail `keep`.
    fn retain(&mut self, keep: &dyn Fn(Entity) -> bool);

    fn retarget(&mut self, map: &dyn Fn(Entity) -> Entity);

    /// Adds clones of the edges of `other` to the targets that this has no edge to.
    #[cfg(feature = "serde")]
    fn fill_from(&mut self, other: &dyn AnyEdges);

    /// Puts the twin of edge `at` in its target's list. `source` is the owner of this one.
    fn put_twin(&self, at: usize, source: Entity, list: &mut dyn AnyEdges);

    /// Gives away a list that holds only that twin.
    fn give_twin(&self, at: usize, source: Entity, give: Give<'_>);
}

impl dyn AnyEdges {
    pub(crate) fn targets(&self) -> impl ExactSizeIterator<Item = Entity> + Clone {
        (0..self.len()).map(|at| self.target(at))
    }
}

/// The data of an edge that was cut, as a component, so that it can wait among the losses for its drop.
struct Cut<E>(E);

impl<E: Edge> Component for Cut<E> {
    const SPEC: Spec<Self> = Spec::no_clone().hidden();
}

impl<E: Edge> AnyEdges for Edges<E> {
    fn len(&self) -> usize {
        self.list.len()
    }

    fn target(&self, at: usize) -> Entity {
        self.list[at].0
    }

    fn cut(&mut self, target: Entity, lose: Give<'_>) {
        if let Some(data) = self.take(target).filter(|_| mem::needs_drop::<E>()) {
            Owned::with(Cut(data), |data| lose(Info::of::<Cut<E>>(), data));
        }
    }

    fn retain(&mut self, keep: &dyn Fn(Entity) -> bool) {
        // Collected first, so that the list is right even if a drop panics.
        drop(self.list.extract_if(.., |edge| !keep(edge.0)).collect::<Vec<_>>());
    }

    fn retarget(&mut self, map: &dyn Fn(Entity) -> Entity) {
        *self = self.list.drain(..).map(|(target, data)| (map(target), data)).collect();
    }

    #[cfg(feature = "serde")]
    fn fill_from(&mut self, other: &dyn AnyEdges) {
        let other: &Self = (other as &dyn Any).downcast_ref().expect("a list of the same kind");
        *self = other.list.iter().cloned().chain(self.list.drain(..)).collect();
    }

    fn put_twin(&self, at: usize, source: Entity, list: &mut dyn AnyEdges) {
        let list: &mut Self = (list as &mut dyn Any).downcast_mut().expect("a list of the same kind");
        list.put(source, self.list[at].1.clone());
    }

    fn give_twin(&self, at: usize, source: Entity, give: Give<'_>) {
        Owned::with(Self::starting_with(source, self.list[at].1.clone()), |list| give(Info::of::<Self>(), list));
    }
}
