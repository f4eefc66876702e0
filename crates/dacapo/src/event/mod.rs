//! Events, and how far each reader has got. All of it is state, kept in hidden resources.

mod channel;
mod positions;

use std::fmt;
use std::marker::PhantomData;

#[cfg(feature = "serde")]
pub(crate) use channel::Chunk;
pub(crate) use channel::{Channel, ChannelOps};
pub(crate) use positions::{ChangeClock, Positions, ViewPositions};

use crate::component::Component;
use crate::entity::Entity;
use crate::storage::Resources;

/// A message from some systems to others. Derive it; see [`EventWriter`](crate::EventWriter) and
/// [`EventReader`](crate::EventReader).
#[diagnostic::on_unimplemented(message = "`{Self}` is not an event", note = "add `#[derive(Event, Clone)]` to it")]
pub trait Event: Clone + Send + Sync + 'static {}

/// How long events of one type are kept for readers that have not run yet.
/// See [`World::set_retention`](crate::World::set_retention).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Retention {
    pub(crate) seconds: f64,
    pub(crate) count: u64,
}

/// Ten seconds, and at most 1,048,576 events.
impl Default for Retention {
    fn default() -> Self {
        Self { seconds: 10.0, count: 1 << 20 }
    }
}

impl Retention {
    /// Keeps events until this much of [`Time::elapsed`](crate::Time::elapsed) has passed since their tick.
    #[must_use]
    pub fn with_seconds(self, seconds: f64) -> Self {
        Self { seconds, ..self }
    }

    /// Keeps only the newest `count` events.
    #[must_use]
    pub fn with_count(self, count: u64) -> Self {
        Self { count, ..self }
    }
}

/// The event that the world sends when an entity loses a `tracked` component, by a remove or a despawn.
///
/// Read it like any other: `EventReader<Removed<Health>>`.
pub struct Removed<T> {
    pub(crate) entity: Entity,
    component: PhantomData<fn() -> T>,
}

impl<T> Removed<T> {
    pub(crate) fn new(entity: Entity) -> Self {
        Self { entity, component: PhantomData }
    }

    /// The entity that lost the component. It may have been despawned.
    pub fn entity(&self) -> Entity
    where
        T: Component,
    {
        const { assert!(T::SPEC.traits.tracking.is_some(), "`Removed<T>` needs `#[component(tracked)]` on `T`") };
        self.entity
    }
}

impl<T> Clone for Removed<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Removed<T> {}

impl<T> fmt::Debug for Removed<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Removed").field(&self.entity).finish()
    }
}

impl<T: Component> Event for Removed<T> {}

/// Present while a tick runs. Events sent at any other time belong to the next one.
pub(crate) struct Ticking;

impl crate::Resource for Ticking {
    const SPEC: crate::component::Spec<Self> = crate::component::Spec::transient().hidden();
}

/// The tick that an event sent now belongs to, and the time at which it was sent.
pub(crate) fn now(resources: &Resources) -> (u64, f64) {
    let time = resources.get::<crate::Time>().copied().unwrap_or_default();
    (time.tick.saturating_add(u64::from(resources.get::<Ticking>().is_none())), time.elapsed)
}

pub(crate) fn send<E: Event>(resources: &mut Resources, event: E) {
    let now = now(resources);
    resources.get_or_default::<Channel<E>>().push(now, event);
}
