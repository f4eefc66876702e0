//! What happens after a structural change: indexes, removal events, hooks, and the drops.

use std::any::Any;
use std::collections::VecDeque;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use super::{Commands, Queue, World, assert_unmanaged, missing_resource};
use crate::component::{Component, Info, Resource, Shape};
use crate::entity::Entity;
use crate::error::or_panic;
use crate::event::{self, Event};
use crate::storage::{Resources, Store};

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

    /// A component of any entity, enabled or not.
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
    pub fn commands(&mut self) -> Commands<'_> {
        Commands::new(self.queue, &self.state.entities)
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
}

impl Hooks {
    #[inline(always)]
    pub fn any(&self) -> bool {
        !self.installed.is_empty()
    }

    pub fn watch_any(&self, shape: &Shape) -> bool {
        self.installed.iter().any(|hook| hook.on_add && shape.infos.contains(&hook.info))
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
        self.install(true, hook);
    }

    /// Installs a hook that is called with the old value after an entity loses a `T`: by a remove, a despawn
    /// or a clear, or by an insert over it, where it comes before the add hooks. See [`on_add`](Self::on_add).
    pub fn on_remove<T: Component>(&mut self, hook: impl Fn(&T, &mut Hook<'_>) + Send + Sync + 'static) {
        self.install(false, hook);
    }

    fn install<T: Component>(&mut self, on_add: bool, hook: impl Fn(&T, &mut Hook<'_>) + Send + Sync + 'static) {
        const { assert!(T::SPEC.traits.is_state(), "a hook may change the state, so it cannot watch what is not state") };
        let call =
            move |value: &dyn Any, context: &mut Hook<'_>| hook(value.downcast_ref().expect("its own type"), context);
        self.hooks.installed.push(Installed { info: Info::of::<T>(), on_add, call: Arc::new(call) });
    }

    /// Reports and drops the lost values, along with one that the caller has `taken`, then reports what was
    /// `added`.
    #[inline(never)]
    pub(super) fn report(&mut self, taken: Option<(Entity, &'static Info, &dyn Any)>, added: Option<(Entity, &Shape)>) {
        let mut lost = mem::take(&mut self.lost);
        let gone = || lost.iter().map(|(tag, value)| (tag.owner, tag.info, value)).chain(taken);
        for (entity, info, _) in gone().filter(|(entity, info, _)| info.is_observed() && !entity.is_cosmetic()) {
            self.state.reindex(info, [entity.slot()]);
            if let (Some(tracking), None) = (info.tracking, added) {
                (tracking.report_removal)(&mut self.resources, entity);
            }
        }
        let added = added.filter(|(entity, _)| !entity.is_cosmetic());
        if let Some((entity, shape)) = added {
            shape.infos.iter().for_each(|info| self.state.reindex(info, [entity.slot()]));
        }

        let mut queue = Queue::default();
        if self.hooks.any() {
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
        lost.clear();
        self.lost = lost;
        if !queue.is_empty() {
            self.apply_hook_commands(queue);
        }
    }

    /// Only the outermost call applies them, so a long chain of hooks costs no stack.
    #[cold]
    fn apply_hook_commands(&mut self, mut queue: Queue) {
        queue.hold_ids(&mut self.state.entities);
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
