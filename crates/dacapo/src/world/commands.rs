//! Changes that a system asks for, and that are made when it returns.

use std::{fmt, mem};

use super::{Strictness, World};
use crate::base::{Entity, Result};
use crate::component::{Component, Resource};
use crate::erased::{Callee, ClosureQueue};
use crate::event::Event;
use crate::store::{Bundle, Entities, Parts, Reserved, Store, Supply};

pub(crate) struct OnWorld;

impl Callee for OnWorld {
    type Argument<'a> = World;
    type Output = Result;
}

/// Commands waiting to be applied, and the ids that they have promised.
#[derive(Default)]
pub struct Queue {
    calls: ClosureQueue<OnWorld>,
    reserved: Reserved,
}

impl Queue {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.calls.is_empty() && self.reserved.is_empty()
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.calls.len()
    }

    #[inline]
    pub(super) fn has_promises(&self) -> bool {
        self.reserved.count() > 0
    }

    /// The ids that it has promised and that are not held yet.
    pub(super) fn promises(&self, entities: &Entities) -> impl Iterator<Item = Entity> {
        let mut again = Reserved::default();
        (0..self.reserved.count()).map(move |_| entities.promise(&mut again))
    }

    /// Applies the oldest command, if there is one.
    #[inline]
    pub(super) fn run_next(&mut self, world: &mut World) -> Option<Result> {
        self.calls.run_next(world)
    }

    /// Must come before anything else changes the allocator that the ids were promised from.
    #[inline]
    pub(crate) fn hold_ids(&mut self, store: &mut Store) {
        store.hold_ids(&mut self.reserved);
    }

    /// Drops the commands. The ids that they promised are never given out.
    pub(crate) fn discard(mut self, store: &mut Store) {
        store.burn_ids(&mut self.reserved);
    }

    /// Applies every command, even after one is refused, and returns the first refusal.
    pub(crate) fn run(&mut self, world: &mut World) -> Result {
        let mut outcome = Ok(());
        while let Some(result) = self.calls.run_next(world) {
            if result.is_err() && outcome.is_ok() {
                outcome = result;
            }
        }
        outcome
    }
}

impl World {
    #[inline]
    pub(crate) fn lend_queue(&mut self) -> Box<Queue> {
        let mut queue = self.spare_queue.take().unwrap_or_default();
        self.observers.lend_waiting_commands(&mut queue);
        queue
    }

    /// Takes back a queue that is empty.
    #[inline]
    pub(crate) fn return_queue(&mut self, queue: Box<Queue>) {
        self.spare_queue = Some(queue);
    }

    /// Applies a queue whose ids are from the cosmetic range, or from the state's.
    pub(crate) fn apply(&mut self, mut queue: Box<Queue>, cosmetic: bool) -> Result {
        if self.observers.any() && !cosmetic {
            return self.apply_observed(queue);
        }
        queue.hold_ids(self.changing(cosmetic).0);
        let outcome = queue.run(self);
        self.return_queue(queue);
        outcome
    }
}

/// A system's way to spawn, despawn, insert and remove. The changes are made in order, when it returns.
///
/// A command cannot know what the ones before it did, so one whose entity or component is gone by then does
/// nothing, and a relation whose target is gone gets its policy at once. Any other refusal, such as a
/// cycle, becomes the system's error once the rest have been applied.
///
/// ```
/// # use dacapo::prelude::*;
/// # #[derive(Component, Clone)] struct Fuse(u32);
/// # #[derive(Component, Clone)] struct Explosion;
/// fn explode(mut bombs: Query<(Entity, &Fuse)>, mut commands: Commands) {
///     bombs.for_each(|(bomb, fuse)| {
///         if fuse.0 == 0 {
///             commands.despawn(bomb);
///             commands.spawn(Explosion);
///         }
///     });
/// }
/// # World::new().run(explode).unwrap();
/// ```
pub struct Commands<'w> {
    queue: &'w mut Queue,
    entities: &'w Entities,
}

impl<'w> Commands<'w> {
    #[inline]
    pub(crate) fn new(queue: &'w mut Queue, entities: &'w Entities) -> Self {
        Self { queue, entities }
    }

    /// Spawns an entity. Its id is known at once, and can be used in later commands and stored.
    #[inline]
    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        let (parts, entity) = (bundle.into_parts(), self.promise());
        self.spawn_as(entity, parts, World::spawn_typed);
        entity
    }

    /// Spawns an entity for each bundle, as [`spawn`](Self::spawn) would one by one, and returns them in order.
    pub fn spawn_batch<B: Bundle>(&mut self, bundles: impl IntoIterator<Item = B>) -> Vec<Entity> {
        self.spawn_all(bundles.into_iter().map(B::into_parts).collect())
    }

    fn spawn_all<P: Parts>(&mut self, bundles: Vec<P>) -> Vec<Entity> {
        let entities: Vec<_> = bundles.iter().map(|_| self.promise()).collect();
        let held = entities.clone();
        self.try_queue(move |world| {
            let each = held
                .into_iter()
                .zip(bundles)
                .map(|(entity, parts)| apply_spawn(world, entity, parts, World::spawn_typed));
            // Every one is spawned, even after a refusal.
            each.reduce(Result::and).unwrap_or(Ok(()))
        });
        entities
    }

    #[inline]
    pub(crate) fn spawn_parts(&mut self, parts: impl Supply + Send + 'static) -> Entity {
        let entity = self.promise();
        self.spawn_as(entity, parts, World::spawn_parts);
        entity
    }

    #[inline]
    fn spawn_as<S: Supply + Send + 'static>(
        &mut self,
        entity: Entity,
        parts: S,
        spawn: impl FnOnce(&mut World, Option<Entity>, S, Strictness) -> Result<Entity> + Send + 'static,
    ) {
        self.try_queue(move |world| apply_spawn(world, entity, parts, spawn));
    }

    /// How many more ids can be promised.
    #[cfg(feature = "serde")]
    pub(crate) fn room(&self) -> usize {
        self.entities.room(&self.queue.reserved)
    }

    /// An id for a command that is about to be queued, which must spawn or abandon it.
    #[inline]
    pub(crate) fn promise(&mut self) -> Entity {
        self.entities.promise(&mut self.queue.reserved)
    }

    /// Queues the commands of `spawn` as one, so that observers wait until all of them have been applied.
    pub(crate) fn arriving<T>(&mut self, spawn: impl FnOnce(&mut Self) -> T) -> T {
        let earlier = mem::take(&mut self.queue.calls);
        let value = spawn(self);
        let mut own = Queue { calls: mem::replace(&mut self.queue.calls, earlier), reserved: Reserved::default() };
        self.try_queue(move |world| world.arriving(|world| own.run(world)));
        value
    }

    /// Despawns an entity; see [`World::despawn`].
    #[inline]
    pub fn despawn(&mut self, entity: Entity) {
        self.queue_for(entity, |world, entity| {
            world.despawn_if_alive(entity);
            Ok(())
        });
    }

    /// Queues a command for one entity. If it is a hook's and the entity is yet to be spawned, it waits for that.
    #[inline]
    pub(crate) fn queue_for(
        &mut self,
        entity: Entity,
        command: impl FnOnce(&mut World, Entity) -> Result + Send + 'static,
    ) {
        self.try_queue(move |world| {
            let Some(mut later) = world.postponed(entity) else { return command(world, entity) };
            later.queue_for(entity, command);
            Ok(())
        });
    }

    /// Adds or replaces components; see [`World::insert`].
    #[inline]
    pub fn insert(&mut self, entity: Entity, bundle: impl Bundle) {
        let parts = bundle.into_parts();
        self.try_queue(move |world| {
            parts.insert_fast(&mut world.state, entity).or_else(|parts| apply_insert(world, entity, parts))
        });
    }

    #[inline]
    pub(crate) fn insert_parts(&mut self, entity: Entity, parts: impl Supply + Send + 'static) {
        self.try_queue(move |world| apply_insert(world, entity, parts));
    }

    /// Removes a component and drops it.
    #[inline]
    pub fn remove<T: Component>(&mut self, entity: Entity) {
        self.queue_for(entity, |world, entity| {
            drop(world.take::<T>(entity));
            Ok(())
        });
    }

    /// Removes those of a bundle's components that the entity has; see [`World::remove_bundle`].
    pub fn remove_bundle<B: Bundle>(&mut self, entity: Entity) {
        self.queue_for(
            entity,
            |world, entity| if world.contains(entity) { world.remove_bundle::<B>(entity) } else { Ok(()) },
        );
    }

    /// Enables a component; see [`World::enable`].
    #[inline]
    pub fn enable<T: Component>(&mut self, entity: Entity) {
        self.queue_for(entity, |world, entity| if world.has::<T>(entity) { world.enable::<T>(entity) } else { Ok(()) });
    }

    /// Disables a component; see [`World::disable`].
    #[inline]
    pub fn disable<T: Component>(&mut self, entity: Entity) {
        self.queue_for(
            entity,
            |world, entity| if world.has::<T>(entity) { world.disable::<T>(entity) } else { Ok(()) },
        );
    }

    /// Adds or replaces a resource.
    pub fn insert_resource<T: Resource>(&mut self, value: T) {
        self.queue(move |world| drop(world.insert_resource(value)));
    }

    /// Removes a resource and drops it.
    pub fn remove_resource<T: Resource>(&mut self) {
        self.queue(|world| drop(world.remove_resource::<T>()));
    }

    /// Sends an event, in its turn among the commands. An [`EventWriter`](crate::EventWriter) is faster.
    pub fn send<E: Event>(&mut self, event: E) {
        self.queue(move |world| world.send(event));
    }

    /// Queues any other change.
    #[inline]
    pub fn queue(&mut self, command: impl FnOnce(&mut World) + Send + 'static) {
        self.try_queue(move |world| {
            command(world);
            Ok(())
        });
    }

    /// Queues a change that can fail. Its error becomes the system's.
    #[inline]
    pub fn try_queue(&mut self, command: impl FnOnce(&mut World) -> Result + Send + 'static) {
        self.queue.calls.push(command);
    }
}

/// Applies a command to spawn.
#[inline(always)]
fn apply_spawn<S: Supply + Send + 'static>(
    world: &mut World,
    entity: Entity,
    parts: S,
    spawn: impl FnOnce(&mut World, Option<Entity>, S, Strictness) -> Result<Entity> + Send + 'static,
) -> Result {
    if let Some(mut later) = world.awaited_target(&parts, &|_| true).and_then(|it| world.postponed(it)) {
        later.spawn_as(entity, parts, spawn);
        return Ok(());
    }
    let spawned = spawn(world, Some(entity), parts, Strictness::Lenient);
    spawned.map(drop).inspect_err(|_| world.store_mut(entity).abandon_id(entity))
}

/// Applies a command to insert.
#[inline]
fn apply_insert(world: &mut World, entity: Entity, parts: impl Supply + Send + 'static) -> Result {
    let awaited = world.awaited_target(&parts, &|_| true).unwrap_or(entity);
    if let Some(mut later) = world.postponed(awaited) {
        later.insert_parts(entity, parts);
        return Ok(());
    }
    if world.contains(entity) { world.insert_parts(entity, parts, Strictness::Lenient) } else { Ok(()) }
}

impl fmt::Debug for Commands<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Commands").finish_non_exhaustive()
    }
}
