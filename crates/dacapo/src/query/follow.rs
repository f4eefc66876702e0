//! The terms that follow a relation, and read the entity at its other end.

use std::fmt;
use std::iter::FusedIterator;
use std::marker::PhantomData;

use super::component_terms::{ComponentTerm, NoBorrow};
use super::lookup::{EachTarget, Follow, TargetItems};
use super::routes::{ToAncestors, ToTarget, ToTargets};
use super::{QueryData, QueryFilter, Raw, RawRef, ReadOnlyQueryData, Terms};
use crate::component::{Edge, Edges, Relation};

/// A term that follows the relation `R` to its target, and yields `D` from there if the target matches `D` and `F`.
///
/// It only reads at the other end, and it nests. As a filter it is `Via<R, F>`.
///
/// ```
/// # use dacapo::{Via, prelude::*};
/// # #[derive(Component, Clone)] struct Morale(u32);
/// # #[derive(Component, Clone)] struct Building { comfort: u32 }
/// #[derive(Relation, Clone)] struct InSquad(Entity);
/// #[derive(Relation, Clone)] struct LedBy(Entity);
/// #[derive(Relation, Clone)] struct Inside(Entity);
///
/// // The units whose squad's leader is in a building.
/// fn rest(mut units: Query<(&mut Morale, Via<InSquad, Via<LedBy, Via<Inside, &Building>>>)>) {
///     units.for_each(|(morale, building)| morale.0 += building.comfort);
/// }
/// # World::new().run(rest).unwrap();
/// ```
///
/// `Via<Edges<E>, D, F>` follows [edges](Edge). It matches if any target does, and yields those as [`Targets`].
///
/// The target may be any entity, so no other term of the system may write a type that `D` reads, whatever its filters.
#[derive(Debug)]
pub struct Via<R, D, F = ()>(PhantomData<(R, D, F)>);

/// A term like [`Via`] that goes on up the relation `R`, and yields `D` from the nearest ancestor that matches `D` and
/// `F`. The entity itself does not count, and a disabled `R` ends the search. As a filter it is `Up<R, F>`.
///
/// ```
/// # use dacapo::{Up, prelude::*};
/// # #[derive(Component, Clone, Copy)] struct Team(u8);
/// # #[derive(Component, Clone)] struct Paint(u8);
/// fn paint(mut parts: Query<(&mut Paint, Up<ChildOf, &Team>)>) {
///     parts.for_each(|(paint, team)| paint.0 = team.0);
/// }
/// # World::new().run(paint).unwrap();
/// ```
#[derive(Debug)]
pub struct Up<R, D, F = ()>(PhantomData<(R, D, F)>);

macro_rules! follows {
    ($($name:ident: $route:ident),*) => {$(
        impl<R: Relation, D: ReadOnlyQueryData, F: QueryFilter> QueryData for $name<R, D, F> {
            type Item<'q> = D::Item<'q>;
            type ReadOnlyItem<'q> = D::ReadOnlyItem<'q>;
            type Term = (ComponentTerm<R, NoBorrow>, Follow<$route<R>, Terms<D, F>>);

            #[inline(always)]
            fn item<'q>(raw: Raw<'q, Self>) -> Self::Item<'q> {
                D::item(raw.1.0)
            }

            #[inline(always)]
            fn read_only_item<'q>(raw: RawRef<'q, Self>) -> Self::ReadOnlyItem<'q> {
                D::read_only_item(raw.1.0)
            }
        }

        impl<R: Relation, F: QueryFilter> QueryFilter for $name<R, F> {
            type Term = (ComponentTerm<R, NoBorrow>, Follow<$route<R>, Terms<(), F>>);
        }
    )*};
}

follows!(Via: ToTarget, Up: ToAncestors);

impl<E: Edge, D: ReadOnlyQueryData, F: QueryFilter> QueryData for Via<Edges<E>, D, F> {
    type Item<'q> = Targets<'q, E, D, F>;
    type ReadOnlyItem<'q> = Targets<'q, E, D, F>;
    type Term = (ComponentTerm<Edges<E>, NoBorrow>, Follow<ToTargets<E>, Terms<D, F>>, EachTarget<E, Terms<D, F>>);

    #[inline(always)]
    fn item<'q>(raw: Raw<'q, Self>) -> Self::Item<'q> {
        Targets(raw.2)
    }

    #[inline(always)]
    fn read_only_item<'q>(raw: RawRef<'q, Self>) -> Self::ReadOnlyItem<'q> {
        Targets(raw.2)
    }
}

impl<E: Edge, F: QueryFilter> QueryFilter for Via<Edges<E>, F> {
    type Term = (ComponentTerm<Edges<E>, NoBorrow>, Follow<ToTargets<E>, Terms<(), F>>);
}

/// What `Via<Edges<E>, D, F>` yields: an iterator over the targets that match, by rising index. Each item is the data on
/// the edge, and `D` from its target.
///
/// ```
/// # use dacapo::{Edge, Edges, Via, prelude::*};
/// # #[derive(Component, Clone)] struct Market(f32);
/// # #[derive(Component, Clone)] struct Trade(f32);
/// #[derive(Edge, Clone)]
/// struct Road { length: f32 }
///
/// fn trade(mut towns: Query<(&mut Trade, Via<Edges<Road>, &Market>)>) {
///     towns.for_each(|(trade, markets)| trade.0 = markets.map(|(road, market)| market.0 / road.length).sum());
/// }
/// # World::new().run(trade).unwrap();
/// ```
pub struct Targets<'q, E: Edge, D: QueryData, F: QueryFilter = ()>(TargetItems<'q, E, Terms<D, F>>);

impl<'q, E: Edge, D: ReadOnlyQueryData, F: QueryFilter> Iterator for Targets<'q, E, D, F> {
    type Item = (&'q E, D::Item<'q>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(|(data, raw)| (data, D::item(raw.0)))
    }
}

impl<E: Edge, D: ReadOnlyQueryData, F: QueryFilter> FusedIterator for Targets<'_, E, D, F> {}

impl<E: Edge, D: QueryData, F: QueryFilter> fmt::Debug for Targets<'_, E, D, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Targets").finish_non_exhaustive()
    }
}
