//! What happens after a structural change: removal events, hooks, and the drops.

use std::any::Any;
use std::collections::{BTreeMap, VecDeque};
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use super::{Commands, Queue, World, assert_unmanaged, for_each_target, missing_resource};
use crate::base::{Entity, or_panic};
use crate::component::{Component, Info, Resource, Shape};
use crate::event::{self, Event};
use crate::store::{Resources, Store, Supply, Watch};

/// What a hook can reach: its entity, the components of the state, resources, events and commands.
pub struct Hook<'w> {
    entity: Entity,
    state: &'w Store,
    resources: &'w mut Resources,
    queue: &'w mut Queue,
}

impl<'w> Hook<'w> {
    /// The entity that gained or lost the component. After a despawn it is already gone.
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// A component of any entity, enabled or not. Later entities of the same scene, prefab or delta have none yet.
    pub fn get<T: Component>(&self, entity: Entity) -> Option<&'w T> {
        self.state.get(entity)
    }

    /// A resource, if the world has it.
    pub fn get_resource<T: Resource>(&self) -> Option<&T> {
        self.resources.get()
    }

    /// A resource for writing, if the world has it.
    pub fn get_resource_mut<T: Resource>(&mut self) -> Option<&mut T> {
        const { assert_unmanaged::<T>() };
        self.resources.get_mut()
    }

    /// A resource. Panics if the world lacks it.
    #[track_caller]
    pub fn resource<T: Resource>(&self) -> &T {
        or_panic(self.get_resource().ok_or_else(|| missing_resource(Info::of_resource::<T>())))
    }

    /// A resource, for writing. Panics if the world lacks it.
    #[track_caller]
    pub fn resource_mut<T: Resource>(&mut self) -> &mut T {
        or_panic(self.get_resource_mut().ok_or_else(|| missing_resource(Info::of_resource::<T>())))
    }

    /// Sends an event.
    pub fn send<E: Event>(&mut self, event: E) {
        event::send(self.resources, event);
    }

    /// Commands that are applied, first in and first out, once every hook for this change has run.
    /// One that is refused, such as a relation that would close a cycle, panics.
    ///
    /// A command whose entity or relation's target is yet to be spawned, as a later one of the same scene, prefab
    /// or delta is, waits until that is there. A closure given to [`queue`](Commands::queue) never waits.
    pub fn commands(&mut self) -> Commands<'_> {
        Commands::new(self.queue, self.state.entities())
    }
}

#[derive(Clone)]
struct Installed {
    info: &'static Info,
    on_add: bool,
    call: Arc<dyn Fn(&dyn Any, &mut Hook<'_>) + Send + Sync>,
}

#[derive(Default)]
pub(crate) struct Hooks {
    installed: Vec<Installed>,
    /// Commands from hooks that fired while earlier ones' commands were being applied.
    waiting: VecDeque<Queue>,
    applying: bool,
    /// Commands from hooks that wait for an entity whose id is held and that is yet to be spawned.
    postponed: BTreeMap<(Entity, u64), Queue>,
}

impl Hooks {
    #[inline(always)]
    pub fn any(&self) -> bool {
        !self.installed.is_empty()
    }

    /// Whether a hook's command is waiting for some entity to be spawned.
    #[inline(always)]
    pub fn awaits_any(&self) -> bool {
        !self.postponed.is_empty()
    }

    pub fn fork(&self) -> Self {
        Self { installed: self.installed.clone(), ..Self::default() }
    }
}

impl World {
    /// Installs a hook that is called after an entity gains a `T`, or has it replaced.
    ///
    /// Hooks fire in the order in which they were installed. None fires on a restore or a load, for a
    /// cosmetic entity, or when a component is enabled or disabled. They are code, not state.
    ///
    /// ```
    /// # use dacapo::prelude::*;
    /// # #[derive(Component, Clone)] struct Rock;
    /// #[derive(Resource, Clone)]
    /// struct Rocks(u32);
    ///
    /// let mut world = World::new();
    /// world.insert_resource(Rocks(0));
    /// world.on_add(|_: &Rock, hook| hook.resource_mut::<Rocks>().0 += 1);
    /// world.on_remove(|_: &Rock, hook| hook.resource_mut::<Rocks>().0 -= 1);
    /// world.spawn(Rock);
    /// assert_eq!(world.resource::<Rocks>().0, 1);
    /// ```
    pub fn on_add<T: Component>(&mut self, hook: impl Fn(&T, &mut Hook<'_>) + Send + Sync + 'static) {
        const { T::SPEC.assert_hookable() };
        self.install(true, hook);
    }

    /// Installs a hook that is called with the old value after an entity loses a `T`: by a remove, a despawn
    /// or a clear, or by an insert over it, where it comes before the add hooks. See [`on_add`](Self::on_add).
    pub fn on_remove<T: Component>(&mut self, hook: impl Fn(&T, &mut Hook<'_>) + Send + Sync + 'static) {
        const { T::SPEC.assert_hookable() };
        self.install(false, hook);
    }

    /// Removes every hook, observer and requirement.
    pub(crate) fn remove_rules(&mut self) {
        self.observers.clear();
        self.requirements.clear();
        self.hooks.installed.clear();
    }

    fn install<T: Component>(&mut self, on_add: bool, hook: impl Fn(&T, &mut Hook<'_>) + Send + Sync + 'static) {
        let call =
            move |value: &dyn Any, context: &mut Hook<'_>| hook(value.downcast_ref().expect("its own type"), context);
        self.state.watch(Info::of::<T>(), if on_add { Watch::GAIN } else { Watch::LOSS });
        self.hooks.installed.push(Installed { info: Info::of::<T>(), on_add, call: Arc::new(call) });
    }

    /// Drops the lost values, after reporting those that are tracked or watched.
    #[inline]
    pub(crate) fn report_losses(&mut self) {
        if self.lost.infos().any(|info| info.tracking.is_some() || self.state.watched(info).has(Watch::LOSS)) {
            self.report(None, None);
        } else {
            self.lost.clear();
        }
    }

    /// Reports and drops the lost values, along with one that the caller has `taken`, then reports what was
    /// `added`.
    #[inline(never)]
    pub(super) fn report(&mut self, taken: Option<(Entity, &'static Info, &dyn Any)>, added: Option<(Entity, &Shape)>) {
        let mut lost = mem::take(&mut self.lost);
        let gone = || lost.iter().map(|(tag, value)| (tag.owner, tag.info, value)).chain(taken);
        for (entity, info, _) in gone().filter(|(entity, ..)| !entity.is_cosmetic()) {
            if let Some(tracking) = info.tracking.filter(|_| added.is_none_or(|(replaced, _)| replaced != entity)) {
                event::send_removal(&mut self.resources, tracking.removals, entity);
            }
        }
        let added = added.filter(|(entity, _)| !entity.is_cosmetic());

        let mut queue = Queue::default();
        if self.hooks.any() {
            // Commands that waited for this entity were queued before any that its own hooks will queue.
            if let Some(postponed) = added.and_then(|(entity, _)| self.hooks.postponed.remove(&self.arrival(entity))) {
                queue = postponed;
            }
            let Self { state, resources, hooks: Hooks { installed, .. }, .. } = self;
            let mut fire = |hook: &Installed, entity, value: &dyn Any| {
                (hook.call)(value, &mut Hook { entity, state, resources, queue: &mut queue });
            };
            let watched = |info| installed.iter().any(|hook| !hook.on_add && hook.info == info);
            let gone: Vec<_> = gone().filter(|&(entity, info, _)| watched(info) && !entity.is_cosmetic()).collect();
            for of_one_entity in gone.chunk_by(|one, next| one.0 == next.0) {
                for hook in installed.iter().filter(|hook| !hook.on_add) {
                    for &(entity, _, value) in of_one_entity.iter().filter(|(_, info, _)| *info == hook.info) {
                        fire(hook, entity, value);
                    }
                }
            }
            if let Some((entity, shape)) = added {
                for hook in installed.iter().filter(|hook| hook.on_add && shape.infos.contains(&hook.info)) {
                    fire(hook, entity, state.get_any(hook.info, entity).expect("just inserted"));
                }
            }
        }
        if let Some((entity, shape)) = added
            && self.state.watched_in(shape).has(Watch::OBSERVED_GAIN)
        {
            queue.hold_ids(&mut self.state);
            self.observed_gain(entity, shape, &mut lost);
        }
        lost.clear();
        self.lost = lost;
        if !queue.is_empty() {
            self.apply_hook_commands(queue);
        }
    }

    /// If a hook's command names an entity that is yet to be spawned, the commands to apply once it is there.
    #[inline(always)]
    pub(crate) fn postponed(&mut self, entity: Entity) -> Option<Commands<'_>> {
        if self.hooks.applying && self.state.entities().is_held(entity) { Some(self.postpone(entity)) } else { None }
    }

    #[cold]
    fn postpone(&mut self, entity: Entity) -> Commands<'_> {
        Commands::new(self.hooks.postponed.entry(self.arrival(entity)).or_default(), self.state.entities())
    }

    /// An id with the count of restores. After a hook's panic an entity may never come, and a restore can then give
    /// its id to another.
    fn arrival(&self, entity: Entity) -> (Entity, u64) {
        (entity, self.state.entities().restores)
    }

    /// If a hook's command has a relation among `parts` whose target is yet to be spawned and `counts`, that target.
    #[inline(always)]
    pub(crate) fn awaited_target(&self, parts: &impl Supply, counts: &dyn Fn(Entity) -> bool) -> Option<Entity> {
        let mut awaited = None;
        if self.hooks.applying {
            parts.peek(&mut |info, value| {
                for_each_target(info, value, |target| {
                    awaited = awaited.or(Some(target).filter(|&it| self.state.entities().is_held(it) && counts(it)));
                });
            });
        }
        awaited
    }

    /// Only the outermost call applies them, so a long chain of hooks costs no stack.
    #[cold]
    fn apply_hook_commands(&mut self, mut queue: Queue) {
        queue.hold_ids(&mut self.state);
        self.hooks.waiting.push_back(queue);
        if mem::replace(&mut self.hooks.applying, true) {
            return;
        }
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            while let Some(mut queue) = self.hooks.waiting.pop_front() {
                or_panic(queue.run(self));
            }
        }));
        self.hooks.applying = false;
        if let Err(panic) = outcome {
            self.hooks.waiting.clear();
            resume_unwind(panic);
        }
    }
}

impl std::fmt::Debug for Hook<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Hook").field("entity", &self.entity).finish_non_exhaustive()
    }
}
