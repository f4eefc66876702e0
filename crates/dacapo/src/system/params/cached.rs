//! Values that are worked out from the world, shared between systems, and kept until what they read changes.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use super::{Res, SafeParam, SystemParam};
use crate::base::{Error, ErrorKind, Result, for_tuples, short_name};
use crate::component::{Info, Resource, Spec};
use crate::query::{Query, QueryFilter, QueryInfo, ReadOnlyQueryData, Terms, WorldCell};
use crate::system::access::Access;
use crate::system::context::Context;
use crate::world::{World, missing_resource};

/// Something that is worked out from components and resources, and is too slow to work out in each system that needs it.
/// Systems take it as a [`Cached`].
///
/// ```
/// use dacapo::{Cache, Cached, prelude::*};
/// # #[derive(Component, Clone)] struct Score(u32);
///
/// #[derive(Default)]
/// struct Ranking(Vec<(u32, Entity)>);
///
/// impl Cache for Ranking {
///     type Source = Query<'static, (Entity, &'static Score)>;
///
///     fn rebuild(&mut self, scores: Query<(Entity, &'static Score)>) {
///         self.0.clear();
///         self.0.extend(scores.iter().map(|(entity, score)| (score.0, entity)));
///         self.0.sort_by(|one, other| other.cmp(one));
///     }
/// }
///
/// fn announce(ranking: Cached<Ranking>) {
///     println!("the leader is {:?}", ranking.0.first());
/// }
/// # World::new().run(announce).unwrap();
/// ```
pub trait Cache: Default + Send + Sync + 'static {
    /// All that it is worked out from.
    type Source: CacheSource;

    /// Works it out again. The old value is there for its memory: the new one must follow from `source` alone, since
    /// a cache is never state, and starts from its default after a restore or a load.
    fn rebuild(&mut self, source: <Self::Source as SystemParam>::Item<'_>);
}

/// A parameter that gives a [`Cache`], as of the moment when the system starts.
///
/// It is rebuilt before the system runs if its source may have changed, and is otherwise shared with every other system
/// that takes it. Checking costs a few comparisons for each table that the source matches. A mutable borrow counts as a
/// change, even if nothing is written through it.
///
/// It borrows no component, so the same system can write what the cache was built from.
pub struct Cached<'w, C: Cache>(&'w C);

impl<'w, C: Cache> Cached<'w, C> {
    /// The cache, for as long as the system runs.
    #[inline]
    pub fn into_inner(self) -> &'w C {
        self.0
    }
}

impl<C: Cache> Deref for Cached<'_, C> {
    type Target = C;

    #[inline]
    fn deref(&self) -> &C {
        self.0
    }
}

impl<C: Cache + fmt::Debug> fmt::Debug for Cached<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Where a world keeps a cache. It is `derived`, so a restore or a load drops it.
#[derive(Default)]
struct Kept<C> {
    cache: Arc<C>,
    /// The versions of the source that the cache was built from.
    built_from: Vec<u64>,
    /// Memory for the present versions.
    present: Vec<u64>,
}

impl<C: Cache> Resource for Kept<C> {
    const SPEC: Spec<Self> = Spec::derived().hidden();
}

impl<C: Cache> SafeParam for Cached<'_, C> {
    type Item<'w> = Cached<'w, C>;
    type Scratch = Arc<C>;

    fn declare(access: &mut Access) {
        access.cache(C::Source::declare);
    }

    fn prepare(world: &mut World, _: &Context) -> Result<Arc<C>> {
        let mut present = std::mem::take(&mut world.resources.get_or_default::<Kept<C>>().present);
        // The first number tells a source that has no versions from a cache that was never built.
        present.clear();
        present.push(0);
        C::Source::versions(world, &mut present)?;
        let kept = world.resources.get_or_default::<Kept<C>>();
        if kept.built_from == present {
            kept.present = present;
            return Ok(kept.cache.clone());
        }
        // The old value leaves the world meanwhile, so a panic leaves nothing half built.
        let old = world.resources.remove::<Kept<C>>().expect("just found");
        let mut cache = Arc::into_inner(old.cache).unwrap_or_default();
        cache.rebuild(C::Source::get(world));
        let cache = Arc::new(cache);
        world.resources.insert(Kept { cache: cache.clone(), built_from: present, present: old.built_from });
        Ok(cache)
    }

    fn fetch<'w>(_: WorldCell<'w>, cache: &'w mut Arc<C>) -> Cached<'w, C> {
        Cached(cache)
    }
}

/// What a [`Cache`] can be worked out from: a [`Query`] that only reads and has no change filter, a [`Res`], an
/// `Option<Res>`, or a tuple of these. A query sees cosmetic entities only if it has `With<Cosmetic>`.
#[diagnostic::on_unimplemented(
    message = "a cache cannot be worked out from `{Self}`",
    note = "use a `Query` that only reads, a `Res`, an `Option<Res>`, or a tuple of these"
)]
pub trait CacheSource: SealedSource + 'static {}

impl<S: SealedSource + 'static> CacheSource for S {}

/// Nobody outside this crate can name it.
pub trait SealedSource: SystemParam {
    /// Appends numbers that stay the same for as long as `get` gives the same, or says why `get` cannot be called.
    fn versions(world: &mut World, versions: &mut Vec<u64>) -> Result;

    fn get(world: &World) -> Self::Item<'_>;
}

impl<D: ReadOnlyQueryData, F: QueryFilter> SealedSource for Query<'_, D, F> {
    fn versions(world: &mut World, versions: &mut Vec<u64>) -> Result {
        query_versions(world, QueryInfo::of::<Terms<D, F>>(), versions)
            .ok_or_else(|| change_filter_error(std::any::type_name::<F>()))
    }

    fn get(world: &World) -> Query<'_, D, F> {
        world.query_ref()
    }
}

fn query_versions(world: &mut World, query: &QueryInfo, versions: &mut Vec<u64>) -> Option<()> {
    query.standalone.then(|| {
        world.prepare_query(query, query.cosmetic);
        let (types, joins) = (&query.access.named, query.access.joins);
        if query.cosmetic {
            world.cosmetic.query_versions(query.id, types, joins, versions);
        }
        if !query.cosmetic || joins {
            world.state.query_versions(query.id, types, joins, versions);
        }
    })
}

#[cold]
fn change_filter_error(filter: &str) -> Error {
    let message = format!("a cache is shared between systems, so it cannot have the filter {}", short_name(filter));
    Error::new(ErrorKind::NotAllowed, message).help("put `Changed` and `Added` in a query of the system's own")
}

impl<T: Resource> SealedSource for Option<Res<'_, T>> {
    fn versions(world: &mut World, versions: &mut Vec<u64>) -> Result {
        versions.push(world.resources.version(Info::of_resource::<T>()));
        Ok(())
    }

    fn get(world: &World) -> Option<Res<'_, T>> {
        world.resources.get().map(Res)
    }
}

impl<T: Resource> SealedSource for Res<'_, T> {
    fn versions(world: &mut World, versions: &mut Vec<u64>) -> Result {
        world.resources.get::<T>().ok_or_else(|| missing_resource(Info::of_resource::<T>()))?;
        <Option<Self>>::versions(world, versions)
    }

    fn get(world: &World) -> Res<'_, T> {
        <Option<Self> as SealedSource>::get(world).expect("found by `versions`")
    }
}

macro_rules! tuple {
    ($($S:ident $i:tt,)*) => {
        #[allow(unused_variables, clippy::unused_unit)]
        impl<$($S: SealedSource),*> SealedSource for ($($S,)*) {
            fn versions(world: &mut World, versions: &mut Vec<u64>) -> Result {
                $($S::versions(world, versions)?;)*
                Ok(())
            }

            fn get(world: &World) -> Self::Item<'_> {
                ($($S::get(world),)*)
            }
        }
    };
}

for_tuples!(tuple);
