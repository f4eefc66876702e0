//! The system parameter, and the cache behind it.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use dacapo::__private::ParamStruct;
use dacapo::{Cache, Cached, Entity, Query, QueryFilter, Res};

use crate::terms::PointOf;
use crate::{Carried, Grid, Layout, Shape, Space, Spot};

/// A system parameter that finds entities by where they are. It dereferences to a [`Grid`], which has the searches.
///
/// | Write | For |
/// |---|---|
/// | `Spatial<&Place>` | Every entity that has an enabled `Place` |
/// | `Spatial<(&Place, &Size)>` | Discs or balls; see [`Shape`] |
/// | `Spatial<&Place, With<Enemy>>` | Those that pass a query filter, other than `Changed` and `Added` |
/// | `Spatial<&Place, (), &Team>` | Spots that carry a copy of their `Team`; see [`Carried`] |
///
/// It shows the world as it was when the system started, so the same system can move things. Systems that take the same
/// type share one grid, which is built again only when what it reads has been borrowed mutably, or its entities changed.
pub struct Spatial<'w, S: Shape, F: QueryFilter = (), V: Carried = ()> {
    grid: &'w Grid<PointOf<S>, V::Value>,
    filter: PhantomData<fn() -> F>,
}

impl<S: Shape, F: QueryFilter, V: Carried> Deref for Spatial<'_, S, F, V> {
    type Target = Grid<PointOf<S>, V::Value>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        self.grid
    }
}

impl<S: Shape, F: QueryFilter, V: Carried> fmt::Debug for Spatial<'_, S, F, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.grid.fmt(f)
    }
}

impl<S: Shape + 'static, F: QueryFilter + 'static, V: Carried + 'static> ParamStruct for Spatial<'_, S, F, V> {
    type Fields = Cached<'static, Shared<S, F, V>>;
    type Item<'w> = Spatial<'w, S, F, V>;

    #[inline]
    fn build<'w>(shared: <Self::Fields as dacapo::SystemParam>::Item<'w>) -> Self::Item<'w> {
        Spatial { grid: &shared.into_inner().grid, filter: PhantomData }
    }
}

/// The grid of one type of [`Spatial`].
pub struct Shared<S: Shape, F, V: Carried> {
    grid: Grid<PointOf<S>, V::Value>,
    filter: PhantomData<fn() -> F>,
}

impl<S: Shape, F, V: Carried> Default for Shared<S, F, V> {
    fn default() -> Self {
        Self { grid: Grid::default(), filter: PhantomData }
    }
}

impl<S: Shape + 'static, F: QueryFilter + 'static, V: Carried + 'static> Cache for Shared<S, F, V> {
    type Source = (Query<'static, (Entity, S, V), F>, Option<Res<'static, Space<S::Position>>>);

    fn rebuild(&mut self, (entities, space): <Self::Source as dacapo::SystemParam>::Item<'_>) {
        self.grid.set_layout(space.map_or_else(Layout::new, |space| space.layout()));
        self.grid.fill(entities.iter().map(|(entity, shape, carried)| {
            let (at, radius) = S::read(shape);
            Spot::new(entity, at, V::read(carried)).with_radius(radius)
        }));
    }
}
