//! Events that run their observers at once, on the world or on an entity.

use std::collections::BTreeSet;

use super::Firing;
use crate::base::{Entity, Error, ErrorKind, Result};
use crate::component::{Info, Relation};
use crate::erased::RefMut;
use crate::event::{Channel, Event};
use crate::world::{Commands, World};

/// The entity that an event is triggered on, if any, and the relation that it passes up.
#[derive(Clone, Copy)]
struct Route {
    entity: Option<Entity>,
    up: Option<&'static Info>,
}

/// Triggers. An event that is triggered goes to its [observers](crate::Observer) and is then dropped: no
/// [`EventReader`](crate::EventReader) sees it, and it needs no name in a registry.
///
/// Each call returns when the observers have run, and so has all that their commands set off. Inside an observer it
/// returns at once, and the event waits its turn.
impl World {
    /// Runs the observers of an event that is about no entity in particular.
    ///
    /// # Errors
    /// If an observer fails or panics, or the chain reaction does not end.
    #[inline]
    pub fn trigger(&mut self, event: impl Event) -> Result {
        self.raise(event, Route { entity: None, up: None })
    }

    /// Runs the observers of an event that is about `entity`.
    ///
    /// # Errors
    /// As for [`trigger`](Self::trigger), or if the entity is gone or cosmetic.
    #[inline]
    pub fn trigger_on(&mut self, entity: Entity, event: impl Event) -> Result {
        self.check_triggerable(entity)?;
        self.raise(event, Route { entity: Some(entity), up: None })
    }

    /// Like [`trigger_on`](Self::trigger_on), and then again on the entity's target in the relation `R`, and on that
    /// one's, until an observer calls [`stop`](crate::On::stop). In a cycle, each entity gets it once.
    ///
    /// # Errors
    /// As for [`trigger_on`](Self::trigger_on).
    #[inline]
    pub fn trigger_up<R: Relation>(&mut self, entity: Entity, event: impl Event) -> Result {
        self.check_triggerable(entity)?;
        self.raise(event, Route { entity: Some(entity), up: Some(Info::of::<R>()) })
    }

    #[inline]
    fn check_triggerable(&self, entity: Entity) -> Result {
        if self.state.entities().locate(entity).is_some() { Ok(()) } else { Err(self.not_triggerable(entity)) }
    }

    #[cold]
    fn not_triggerable(&self, entity: Entity) -> Error {
        if !self.contains(entity) {
            return self.no_such_entity(entity);
        }
        let message = format!("entity {} is cosmetic, so no event can be triggered on it", self.label(entity));
        Error::new(ErrorKind::NotAllowed, message)
    }

    #[inline]
    fn raise<E: Event>(&mut self, mut event: E, route: Route) -> Result {
        if self.observers.chain.is_busy() {
            self.defer_trigger(move |world| world.raise(event, route));
            return Ok(());
        }
        self.dispatch(Info::of_resource::<Channel<E>>(), RefMut::new(&mut event), route)
    }

    /// [`raise`](Self::raise) for an event of the channel `info`.
    #[cfg(feature = "serde")]
    pub(crate) fn raise_erased(
        &mut self,
        info: &'static Info,
        mut event: crate::erased::AnyValue,
        entity: Option<Entity>,
    ) -> Result {
        if self.observers.chain.is_busy() {
            self.defer_trigger(move |world| world.raise_erased(info, event, entity));
            return Ok(());
        }
        self.dispatch(info, event.get_mut(), Route { entity, up: None })
    }

    /// Runs the observers of the type of event whose channel is `info`, unless the entity is gone.
    fn dispatch(&mut self, info: &'static Info, event: RefMut<'_>, route: Route) -> Result {
        let at = info.id.index();
        let audience = self.observers.of_events.get_mut(at);
        let Some(list) = audience.and_then(|it| it.spare.take().or_else(|| it.list.clone())) else { return Ok(()) };
        let mut firing = Firing::new(event, route.entity);
        let is_gone = route.entity.is_some_and(|entity| self.state.entities().locate(entity).is_none());
        let ((), outcome) = self.in_chain(
            #[inline(always)]
            |world| {
                let mut passed = None;
                let mut going = !is_gone;
                while going {
                    world.run_observers(&list, &mut firing);
                    going = route.up.is_some_and(|relation| world.pass_up(relation, &mut firing, &mut passed));
                }
                // An observer may have installed another.
                if let Some(audience) = world.observers.of_events.get_mut(at)
                    && audience.list.as_ref().is_some_and(|now| std::sync::Arc::ptr_eq(now, &list))
                {
                    audience.spare = Some(list);
                }
            },
        );
        outcome
    }

    /// Moves a firing to its entity's target, and returns whether it goes on. `passed` finds the end of a cycle.
    fn pass_up(&self, relation: &Info, firing: &mut Firing<'_>, passed: &mut Option<BTreeSet<Entity>>) -> bool {
        let entities = self.state.entities();
        let Some((entity, _)) = firing.entities.as_mut().filter(|_| !firing.stopped) else { return false };
        let target = entities.locate(*entity).and_then(|_| self.state.links(relation)?.target(entity.slot()));
        let Some(target) = target.map(|slot| entities.occupant(slot)) else { return false };
        let below = std::mem::replace(entity, target);
        relation.relation.is_some_and(|relation| relation.acyclic) || {
            let passed = passed.get_or_insert_default();
            passed.insert(below);
            !passed.contains(&target)
        }
    }
}

/// A trigger takes its turn among the commands, so its observers see what the commands before it did. One whose entity
/// is gone by then does nothing.
impl Commands<'_> {
    /// See [`World::trigger`].
    #[inline]
    pub fn trigger(&mut self, event: impl Event) {
        self.try_queue(move |world| world.trigger(event));
    }

    /// See [`World::trigger_on`].
    #[inline]
    pub fn trigger_on(&mut self, entity: Entity, event: impl Event) {
        self.queue_for(entity, |world, entity| world.raise(event, Route { entity: Some(entity), up: None }));
    }

    /// See [`World::trigger_up`].
    #[inline]
    pub fn trigger_up<R: Relation>(&mut self, entity: Entity, event: impl Event) {
        self.queue_for(entity, |world, entity| {
            world.raise(event, Route { entity: Some(entity), up: Some(Info::of::<R>()) })
        });
    }
}
