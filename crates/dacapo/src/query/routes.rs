//! The ways from an entity to the others that a following term may read.

use std::iter;
use std::marker::PhantomData;

use super::component_terms::{ComponentTerm, NoBorrow};
use super::term::{Location, Scope, Term};
use crate::base::{Entity, SlotIndex};
use crate::component::{Component, Edge, Edges, Info, Relation};
use crate::store::{Link, Slot, Store};

/// Lists the slots to try for an entity, in order. It decides what is found, and never what is sound to read.
pub trait Route: 'static {
    /// What is looked up once for a store.
    type State<'w>: Copy + Send + Sync;

    fn state<'w>(scope: Scope<'w>, store: &'w Store) -> Self::State<'w>;

    /// The first thing that `probe` finds along the route from `slot`.
    fn find<T>(
        state: &Self::State<'_>,
        slot: SlotIndex,
        with_disabled: bool,
        probe: impl Fn(SlotIndex) -> Option<T>,
    ) -> Option<T>;
}

/// A relation's links by slot.
#[derive(Clone, Copy)]
pub struct LinkList<'w>(&'w [Link]);

impl<'w> LinkList<'w> {
    #[inline(always)]
    fn of<R: Relation>(store: &'w Store) -> Self {
        Self(store.links(Info::of::<R>()).map_or(&[], |links| &links.list))
    }

    #[inline(always)]
    fn target(self, source: SlotIndex) -> Option<SlotIndex> {
        self.0.get(source.index())?.target.some()
    }
}

/// To the target of `R`.
pub struct ToTarget<R>(PhantomData<R>);

impl<R: Relation> Route for ToTarget<R> {
    type State<'w> = LinkList<'w>;

    #[inline(always)]
    fn state<'w>(_: Scope<'w>, store: &'w Store) -> LinkList<'w> {
        LinkList::of::<R>(store)
    }

    #[inline(always)]
    fn find<T>(links: &LinkList<'_>, slot: SlotIndex, _: bool, probe: impl Fn(SlotIndex) -> Option<T>) -> Option<T> {
        probe(links.target(slot)?)
    }
}

/// To the target of `R`, then to that one's, and so on, for as long as `R` is enabled.
pub struct ToAncestors<R>(PhantomData<R>);

impl<R: Relation> Route for ToAncestors<R> {
    type State<'w> = (LinkList<'w>, Probe<'w, ComponentTerm<R, NoBorrow>>);

    #[inline(always)]
    fn state<'w>(scope: Scope<'w>, store: &'w Store) -> Self::State<'w> {
        (LinkList::of::<R>(store), Probe::new(scope, store))
    }

    #[inline]
    fn find<T>(
        (links, relation): &Self::State<'_>,
        slot: SlotIndex,
        with_disabled: bool,
        probe: impl Fn(SlotIndex) -> Option<T>,
    ) -> Option<T> {
        let acyclic = const { matches!(R::SPEC.traits.relation, Some(relation) if relation.acyclic) };
        let above = |&below: &SlotIndex| links.target(below).filter(|_| relation.at(below, with_disabled).is_some());
        // Brent's way to notice a cycle: it comes back to a mark that moves up after 1, 2, 4, ... steps.
        let mut mark = slot;
        for (steps, at) in (1_usize..).zip(iter::successors(links.target(slot), above)) {
            if !acyclic && (at == mark || at == slot) {
                break;
            }
            if let Some(found) = probe(at) {
                return Some(found);
            }
            if steps.is_power_of_two() {
                mark = at;
            }
        }
        None
    }
}

/// To each target of the edges `E`.
pub struct ToTargets<E>(PhantomData<E>);

impl<E: Edge> Route for ToTargets<E> {
    type State<'w> = &'w Store;

    #[inline(always)]
    fn state<'w>(_: Scope<'w>, store: &'w Store) -> &'w Store {
        store
    }

    #[inline]
    fn find<T>(store: &&Store, slot: SlotIndex, _: bool, probe: impl Fn(SlotIndex) -> Option<T>) -> Option<T> {
        edges_in::<E>(store, slot).iter().find_map(|edge| probe(edge.0.slot()))
    }
}

/// The edges of a slot's occupant. A list is immutable, so reading it is no borrow that a query must declare.
#[inline(always)]
pub(super) fn edges_in<E: Edge>(store: &Store, slot: SlotIndex) -> &[(Entity, E)] {
    const { assert!(Edges::<E>::SPEC.traits.immutable) };
    store.get::<Edges<E>>(store.entities().occupant(slot)).map_or(&[], Edges::as_slice)
}

/// Tests a term on whichever entity is in a slot.
pub struct Probe<'w, Q: Term> {
    state: Q::State<'w>,
    slots: &'w [Slot],
}

impl<Q: Term> Clone for Probe<'_, Q> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Q: Term> Copy for Probe<'_, Q> {}

impl<'w, Q: Term> Probe<'w, Q> {
    #[inline(always)]
    pub(super) fn new(scope: Scope<'w>, store: &'w Store) -> Self {
        Self { state: Q::state(scope, store), slots: &store.entities().slots }
    }

    /// The fetch for the slot's table and the occupant's location in it, if there is an occupant and it matches.
    #[inline(always)]
    pub(super) fn at(&self, index: SlotIndex, with_disabled: bool) -> Option<(Q::Fetch<'w>, Location)> {
        let slot = self.slots.get(index.index()).filter(|slot| slot.is_occupied())?;
        let (fetch, location) =
            (Q::fetch(&self.state, slot.table, with_disabled), Location { row: slot.row.index(), slot: index.index() });
        Some((Q::for_row(&fetch, location, false)?, location))
    }
}
