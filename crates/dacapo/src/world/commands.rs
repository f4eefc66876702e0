//! Changes that a system asks for, and that are made when it returns.

use std::{fmt, mem};

use super::{Strictness, World};
use crate::component::{Bundle, Component, Resource};
use crate::entity::Entity;
use crate::error::Result;
use crate::event::Event;
use crate::storage::{Callee, Calls, Entities, Reserved, Supply};

pub(crate) struct OnWorld;

impl Callee for OnWorld {
    type Argument<'a> = World;
    type Output = Result;
}

/// Commands waiting to be applied, and the ids that they have promised.
#[derive(Default)]
pub struct Queue {
    calls: Calls<OnWorld>,
    reserved: Reserved,
}

impl Queue {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.calls.is_empty()
    }

    /// Must come before anything else changes the allocator that the ids were promised from.
    #[inline]
    pub(crate) fn hold_ids(&mut self, entities: &mut Entities) {
        entities.hold(&mut self.reserved);
    }

    /// Drops the commands. The ids that they promised are never given out.
    pub(crate) fn discard(mut self, entities: &mut Entities) {
        entities.burn(&mut self.reserved);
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
    pub(crate) fn lend_queue(&mut self) -> Queue {
        mem::take(&mut self.spare_queue)
    }

    /// Applies a queue whose ids are from the cosmetic range, or from the state's.
    pub(crate) fn apply(&mut self, mut queue: Queue, cosmetic: bool) -> Result {
        queue.hold_ids(&mut self.changing(cosmetic).0.entities);
        let outcome = queue.run(self);
        self.spare_queue = queue;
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
        let parts = bundle.into_parts();
        self.spawn_with(move |world, entity| world.spawn_typed(Some(entity), parts, Strictness::Lenient))
    }

    #[inline]
    pub(crate) fn spawn_parts(&mut self, parts: impl Supply + Send + 'static) -> Entity {
        self.spawn_with(move |world, entity| world.spawn_parts(Some(entity), parts, Strictness::Lenient))
    }

    #[inline]
    fn spawn_with(&mut self, spawn: impl FnOnce(&mut World, Entity) -> Result<Entity> + Send + 'static) -> Entity {
        let entity = self.entities.promise(&mut self.queue.reserved);
        self.try_queue(move |world| {
            spawn(world, entity).map(drop).inspect_err(|_| world.store_mut(entity).entities.abandon(entity))
        });
        entity
    }

    /// An id for a command that is about to be queued, which must spawn or abandon it.
    #[cfg(feature = "serde")]
    pub(crate) fn promise(&mut self) -> Entity {
        self.entities.promise(&mut self.queue.reserved)
    }

    /// Despawns an entity; see [`World::despawn`].
    #[inline]
    pub fn despawn(&mut self, entity: Entity) {
        self.queue(move |world| _ = world.despawn_if_alive(entity));
    }

    /// Adds or replaces components; see [`World::insert`].
    #[inline]
    pub fn insert(&mut self, entity: Entity, bundle: impl Bundle) {
        self.insert_parts(entity, bundle.into_parts());
    }

    #[inline]
    pub(crate) fn insert_parts(&mut self, entity: Entity, parts: impl Supply + Send + 'static) {
        self.try_queue(move |world| {
            if world.contains(entity) { world.insert_parts(entity, parts, Strictness::Lenient) } else { Ok(()) }
        });
    }

    /// Removes a component and drops it.
    #[inline]
    pub fn remove<T: Component>(&mut self, entity: Entity) {
        self.queue(move |world| drop(world.take::<T>(entity)));
    }

    /// Enables a component; see [`World::enable`].
    #[inline]
    pub fn enable<T: Component>(&mut self, entity: Entity) {
        self.try_queue(move |world| if world.has::<T>(entity) { world.enable::<T>(entity) } else { Ok(()) });
    }

    /// Disables a component; see [`World::disable`].
    #[inline]
    pub fn disable<T: Component>(&mut self, entity: Entity) {
        self.try_queue(move |world| if world.has::<T>(entity) { world.disable::<T>(entity) } else { Ok(()) });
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

impl fmt::Debug for Commands<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Commands").finish_non_exhaustive()
    }
}
