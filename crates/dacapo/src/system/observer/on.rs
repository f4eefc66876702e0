//! An observer's first parameter.

use std::fmt;
use std::ops::{Deref, DerefMut};

use crate::base::Entity;
use crate::component::Info;
use crate::event::{Channel, Event};
use crate::world::{Firing, Occasion};

/// What an [`On`] can wait for: any [`Event`], or one of the changes in [`lifecycle`](crate::lifecycle).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not something that can be observed",
    note = "add `#[derive(Event, Clone)]` to it, or for a component write `On<Add<T>>` or another of `dacapo::lifecycle`"
)]
pub trait Observable: 'static {
    /// What a firing holds.
    #[doc(hidden)]
    type Value: 'static;

    #[doc(hidden)]
    fn topic() -> (Occasion, &'static Info);
}

#[diagnostic::do_not_recommend]
impl<E: Event> Observable for E {
    type Value = E;

    fn topic() -> (Occasion, &'static Info) {
        (Occasion::Trigger, Info::of_resource::<Channel<E>>())
    }
}

/// The first parameter of an [`Observer`](crate::Observer): what has happened, and to which entity.
///
/// For an event it derefs to the event. A change to that is seen by the observers that come later.
pub struct On<'a, E: Observable> {
    pub(super) value: &'a mut E::Value,
    entities: Option<(Entity, Entity)>,
    stopped: &'a mut bool,
}

impl<'a, E: Observable> On<'a, E> {
    #[inline(always)]
    pub(super) fn new(firing: &'a mut Firing<'_>) -> Self {
        let value = firing.value.reborrow().downcast_mut().expect("an observer is run only for its own type");
        Self { value, entities: firing.entities, stopped: &mut firing.stopped }
    }

    /// The entity that it is about. For an event that is passing up a relation, the one that it has reached.
    ///
    /// # Panics
    /// If the event was triggered on no entity.
    #[inline]
    #[track_caller]
    pub fn entity(&self) -> Entity {
        self.get_entity().expect("the event was triggered on no entity: use `trigger_on`, or ask `get_entity`")
    }

    /// Like [`entity`](Self::entity), or `None` if the event was triggered on no entity.
    #[inline]
    pub fn get_entity(&self) -> Option<Entity> {
        self.entities.map(|(entity, _)| entity)
    }
}

impl<E: Event> On<'_, E> {
    /// The entity that the event was triggered on, before it passed up to others.
    #[inline]
    pub fn origin(&self) -> Option<Entity> {
        self.entities.map(|(_, origin)| origin)
    }

    /// Keeps an event from passing further [up its relation](crate::World::trigger_up). The other observers still run
    /// for this entity.
    #[inline]
    pub fn stop(&mut self) {
        *self.stopped = true;
    }
}

impl<E: Event> Deref for On<'_, E> {
    type Target = E;

    #[inline]
    fn deref(&self) -> &E {
        self.value
    }
}

impl<E: Event> DerefMut for On<'_, E> {
    #[inline]
    fn deref_mut(&mut self) -> &mut E {
        self.value
    }
}

impl<E: Observable> fmt::Debug for On<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("On").field("entity", &self.get_entity()).finish_non_exhaustive()
    }
}
