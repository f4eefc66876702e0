//! Queries straight on a world.

use super::{EvenInactive, IncludeDisabled, Query, QueryData, QueryFilter, QueryInfo, RawQuery, ReadOnlyQueryData};
use crate::base::{Entity, Result, or_panic};
use crate::component::Component;
use crate::world::World;

impl World {
    /// A query for `D`. The tables that it matches are remembered, so calling this every frame is cheap.
    ///
    /// # Panics
    /// Where [`try_query`](Self::try_query) returns an error.
    #[inline(always)]
    #[track_caller]
    pub fn query<D: QueryData>(&mut self) -> Query<'_, D> {
        or_panic(self.try_query())
    }

    /// A query for `D`, narrowed by `F`. It sees cosmetic entities only if it has `With<Cosmetic>`.
    ///
    /// # Panics
    /// Where [`try_query`](Self::try_query) returns an error.
    #[inline(always)]
    #[track_caller]
    pub fn query_filtered<D: QueryData, F: QueryFilter>(&mut self) -> Query<'_, D, F> {
        or_panic(self.try_query())
    }

    /// Like [`query_filtered`](Self::query_filtered), but a query that borrows one type twice and writes it,
    /// or has a term that needs a system, gives an error.
    #[inline(always)]
    pub fn try_query<D: QueryData, F: QueryFilter>(&mut self) -> Result<Query<'_, D, F>> {
        Ok(Query { raw: RawQuery::exclusive(self, false)? })
    }

    /// A query that only reads, through a shared reference, so that several can be open at once.
    /// It may have to look at every table that has rows; `F` is `()` for no filter.
    ///
    /// # Panics
    /// If the filter is one that needs a system.
    #[inline]
    #[track_caller]
    pub fn query_ref<D: ReadOnlyQueryData, F: QueryFilter>(&self) -> Query<'_, D, F> {
        Query { raw: or_panic(RawQuery::read_only(self)) }
    }

    /// Several components of one entity at once, which [`get_mut`](Self::get_mut) cannot lend.
    ///
    /// ```
    /// # use dacapo::prelude::*;
    /// # #[derive(Component, Clone)] struct Health(u32);
    /// # #[derive(Component, Clone)] struct Potions(u32);
    /// # let mut world = World::new();
    /// let hero = world.spawn((Health(1), Potions(2)));
    /// let (health, potions) = world.query_one::<(&mut Health, &mut Potions)>(hero)?;
    /// (health.0, potions.0) = (health.0 + 5, potions.0 - 1);
    /// # Ok::<(), dacapo::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the entity is gone or does not match, and as for [`try_query`](Self::try_query).
    #[inline]
    pub fn query_one<D: QueryData>(&mut self, entity: Entity) -> Result<D::Item<'_>> {
        self.try_query::<D, ()>()?.into_disjoint([entity]).map(|[item]| item)
    }

    /// The `T`s of several different entities at once, enabled or not, for writing.
    /// For several types, see [`Query::get_disjoint_mut`].
    ///
    /// # Errors
    /// If an entity is given twice, is gone, or has no `T`.
    pub fn get_disjoint_mut<T: Component, const N: usize>(&mut self, entities: [Entity; N]) -> Result<[&mut T; N]> {
        entities.iter().try_for_each(|&entity| self.require::<T>(entity).map(drop))?;
        Query::<IncludeDisabled<&mut T>, EvenInactive> { raw: RawQuery::exclusive(self, true)? }.into_disjoint(entities)
    }

    /// Brings a query's cached tables up to date.
    #[inline(always)]
    pub(crate) fn prepare_query(&mut self, info: &QueryInfo, sees_cosmetic: bool) {
        self.lookup_caches.grant_room();
        self.state.update_query_cache(info.id, info.admits);
        if sees_cosmetic {
            self.cosmetic.update_query_cache(info.id, info.admits);
        }
    }
}
