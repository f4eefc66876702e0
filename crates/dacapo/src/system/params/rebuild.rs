//! The ready-made systems for `derived` components and resources.

use super::system_param::SafeParam;
use crate::base::{Entity, Result};
use crate::component::{Component, Resource};
use crate::query::{EvenInactive, IncludeDisabled, Query, Without, WorldCell};
use crate::system::access::Access;
use crate::system::context::Context;
use crate::world::World;

/// A system that gives each entity that has an `S` and lacks a `D` the component `make` returns for it.
///
/// One line so covers spawning, loading and rewinding. `D` is not state, so the system can also go in a
/// [`View`](crate::View), where it rebuilds after a rewind even if no tick follows.
///
/// It does not notice a change to `S`. Remove the `D` wherever `S` is written: otherwise the `D` is out of date until
/// a restore drops it, and a rule that reads it gives another result after a rewind.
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
) -> impl Fn(Query<(Entity, IncludeDisabled<&'static S>), (IncludeDisabled<Without<D>>, EvenInactive)>, Rebuilt<D>)
+ Send
+ Sync
+ 'static {
    const { D::SPEC.assert_not_state() };
    move |lacking, rebuilt| rebuilt.0.extend(lacking.iter().map(|(entity, source)| (entity, make(source))))
}

/// How [`rebuild`] inserts what it has made.
pub struct Rebuilt<'w, D>(&'w mut Vec<(Entity, D)>);

impl<D: Component> SafeParam for Rebuilt<'_, D> {
    type Item<'w> = Rebuilt<'w, D>;
    type Scratch = Vec<(Entity, D)>;

    fn declare(access: &mut Access) {
        access.structural = true;
    }

    fn prepare(_: &mut World, _: &Context) -> Result<Self::Scratch> {
        Ok(Vec::new())
    }

    fn fetch<'w>(_: WorldCell<'w>, made: &'w mut Self::Scratch) -> Self::Item<'w> {
        Rebuilt(made)
    }

    fn finish(made: Self::Scratch, world: &mut World, _: &Context, _: bool) -> Result {
        made.into_iter().try_for_each(|(entity, value)| world.insert(entity, value))
    }
}

/// A system that inserts the resource which `make` returns, whenever the world lacks it.
///
/// It is [`rebuild`] for a resource: a restore or a load drops a `derived` one, and this makes it again, in a schedule
/// or in a [`View`](crate::View). Remove the resource wherever what it is made from changes.
///
/// ```
/// # use dacapo::{prelude::*, rebuild_resource};
/// # #[derive(Component, Clone)] struct Wall(u32);
/// #[derive(Resource)]
/// #[resource(derived)]
/// struct Blocked(Vec<u32>);
///
/// let blocked = |world: &World| Blocked(world.query_ref::<&Wall, ()>().iter().map(|wall| wall.0).collect());
/// let mut world = World::new();
/// world.spawn(Wall(4));
/// Schedule::new().with(rebuild_resource(blocked)).run(&mut world, 0.0)?;
/// assert_eq!(world.resource::<Blocked>().0, [4]);
/// # Ok::<(), dacapo::Error>(())
/// ```
pub fn rebuild_resource<D: Resource>(
    make: impl Fn(&World) -> D + Send + Sync + 'static,
) -> impl Fn(&World, RebuiltResource<D>) + Send + Sync + 'static {
    const { D::SPEC.assert_not_state() };
    move |world, rebuilt| *rebuilt.0 = world.get_resource::<D>().is_none().then(|| make(world))
}

/// How [`rebuild_resource`] inserts what it has made.
pub struct RebuiltResource<'w, D>(&'w mut Option<D>);

impl<D: Resource> SafeParam for RebuiltResource<'_, D> {
    type Item<'w> = RebuiltResource<'w, D>;
    type Scratch = Option<D>;

    fn declare(access: &mut Access) {
        access.structural = true;
    }

    fn prepare(_: &mut World, _: &Context) -> Result<Option<D>> {
        Ok(None)
    }

    fn fetch<'w>(_: WorldCell<'w>, made: &'w mut Option<D>) -> Self::Item<'w> {
        RebuiltResource(made)
    }

    fn finish(made: Option<D>, world: &mut World, _: &Context, _: bool) -> Result {
        made.into_iter().for_each(|value| drop(world.insert_resource(value)));
        Ok(())
    }
}
