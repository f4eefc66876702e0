//! The ready-made system for `derived` components.
#![allow(unsafe_code)]

use super::{Context, Needs, SystemParam};
use crate::component::Component;
use crate::entity::Entity;
use crate::error::Result;
use crate::query::{IncludeDisabled, Query, Without};
use crate::world::World;

/// A system that gives each entity that has an `S` and lacks a `D` the component `make` returns for it.
///
/// One line so covers spawning, loading and rewinding. `D` is not state, so the system can also go in a
/// [`View`](crate::View), where it rebuilds after a rewind even if no tick follows.
///
/// ```
/// # use dacapo::prelude::*;
/// #[derive(Component, Clone)]
/// struct Script(String);
///
/// #[derive(Component)]
/// #[component(derived)]
/// struct Compiled(Vec<u8>);
///
/// let game = Schedule::new().with(rebuild(|script: &Script| Compiled(script.0.bytes().collect())));
/// let mut world = World::new();
/// let robot = world.spawn(Script("wait".into()));
/// game.run(&mut world, 0.0)?;
/// assert!(world.has::<Compiled>(robot));
/// # Ok::<(), dacapo::Error>(())
/// ```
pub fn rebuild<S: Component, D: Component>(
    make: impl Fn(&S) -> D + Send + Sync + 'static,
) -> impl Fn(Query<(Entity, IncludeDisabled<&'static S>), IncludeDisabled<Without<D>>>, Rebuilt<D>) + Send + Sync + 'static
{
    const { assert!(!D::SPEC.traits.is_state(), "`rebuild` makes only `derived` and `transient` components") };
    move |lacking, rebuilt| rebuilt.0.extend(lacking.iter().map(|(entity, source)| (entity, make(source))))
}

/// How [`rebuild`] inserts what it has made.
pub struct Rebuilt<'w, D>(&'w mut Vec<(Entity, D)>);

// SAFETY: it writes only its own scratch.
unsafe impl<D: Component> SystemParam for Rebuilt<'_, D> {
    type Item<'w> = Rebuilt<'w, D>;
    type Scratch = Vec<(Entity, D)>;

    fn declare(needs: &mut Needs) {
        needs.structural = true;
    }

    fn prepare(_: &mut World, _: &Context) -> Result<Self::Scratch> {
        Ok(Vec::new())
    }

    unsafe fn fetch<'w>(_: &'w World, made: &'w mut Self::Scratch) -> Self::Item<'w> {
        Rebuilt(made)
    }

    fn finish(made: Self::Scratch, world: &mut World, _: &Context, _: bool) -> Result {
        made.into_iter().try_for_each(|(entity, value)| world.insert(entity, value))
    }
}
