//! Commands from inside a parallel loop.

use std::fmt;

use super::Commands;
use crate::base::Entity;
use crate::component::Component;
use crate::erased::{Callee, ClosureQueue};
use crate::store::Bundle;

struct OnCommands;

impl Callee for OnCommands {
    type Argument<'a> = Commands<'a>;
    type Output = ();
}

/// The [`Commands`] of one split of [`Query::par_for_each_with`](crate::Query::par_for_each_with).
///
/// They join the system's own in the order of a serial loop, so a spawn's id is not known until then.
#[derive(Default)]
pub struct ParCommands(ClosureQueue<OnCommands>);

impl ParCommands {
    /// Spawns an entity.
    #[inline]
    pub fn spawn(&mut self, bundle: impl Bundle) {
        self.spawn_then(bundle, |_, _| {});
    }

    /// Spawns an entity, and calls `then` with its id when the splits are merged.
    #[inline]
    pub fn spawn_then(&mut self, bundle: impl Bundle, then: impl FnOnce(Entity, &mut Commands<'_>) + Send + 'static) {
        self.at_merge(move |commands| then(commands.spawn(bundle), commands));
    }

    /// See [`Commands::despawn`].
    #[inline]
    pub fn despawn(&mut self, entity: Entity) {
        self.at_merge(move |commands| commands.despawn(entity));
    }

    /// See [`Commands::insert`].
    #[inline]
    pub fn insert(&mut self, entity: Entity, bundle: impl Bundle) {
        self.at_merge(move |commands| commands.insert(entity, bundle));
    }

    /// See [`Commands::remove`].
    #[inline]
    pub fn remove<T: Component>(&mut self, entity: Entity) {
        self.at_merge(move |commands| commands.remove::<T>(entity));
    }

    /// See [`Commands::enable`].
    #[inline]
    pub fn enable<T: Component>(&mut self, entity: Entity) {
        self.at_merge(move |commands| commands.enable::<T>(entity));
    }

    /// See [`Commands::disable`].
    #[inline]
    pub fn disable<T: Component>(&mut self, entity: Entity) {
        self.at_merge(move |commands| commands.disable::<T>(entity));
    }

    /// See [`Commands::trigger_on`].
    #[inline]
    pub fn trigger_on(&mut self, entity: Entity, event: impl crate::event::Event) {
        self.at_merge(move |commands| commands.trigger_on(entity, event));
    }

    /// Calls a closure with the system's commands when the splits are merged.
    #[inline]
    pub fn at_merge(&mut self, call: impl FnOnce(&mut Commands<'_>) + Send + 'static) {
        self.0.push(call);
    }

    pub(crate) fn merge_into(mut self, commands: &mut Commands<'_>) {
        while self.0.run_next(commands).is_some() {}
    }
}

impl fmt::Debug for ParCommands {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ParCommands").finish_non_exhaustive()
    }
}
