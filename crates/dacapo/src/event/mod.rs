//! Events, and how far each reader has got. All of it is state, kept in hidden resources.

#[cfg(feature = "serde")]
mod boxed;
mod channel;
#[cfg(feature = "serde")]
pub(crate) mod erased;
mod positions;
mod retention;
mod shared_queue;
mod time;

use std::fmt;
use std::marker::PhantomData;

#[cfg(feature = "serde")]
pub(crate) use boxed::BoxedEvent;
pub(crate) use channel::Channel;
#[cfg(feature = "serde")]
pub(crate) use channel::Chunk;
pub(crate) use positions::{ChangeClock, Positions, ViewPositions, ViewReaders};
pub(crate) use retention::DropOnceRead;
pub use retention::Retention;
pub use time::Time;

use crate::base::Entity;
use crate::component::{Aging, ChannelOps, Component, Info, InfoSource, Removals, Resource, Spec};
use crate::erased::{Ref, RefMut};
use crate::store::Resources;

/// A message from some systems to others. Derive it; see [`EventWriter`](crate::EventWriter) and
/// [`EventReader`](crate::EventReader).
#[diagnostic::on_unimplemented(message = "`{Self}` is not an event", note = "add `#[derive(Event, Clone)]` to it")]
pub trait Event: Clone + Send + Sync + 'static {
    /// How to measure its heap data, where the derive could see that it is [`HeapSize`](crate::HeapSize).
    #[doc(hidden)]
    const __HEAP: Option<Spec<Self>> = None;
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
        const { T::SPEC.assert_tracked() };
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

impl Resource for Ticking {
    const SPEC: Spec<Self> = Spec::transient().hidden();
}

/// The tick that an event sent now belongs to, and the time at which it was sent.
pub(crate) fn now(resources: &Resources) -> (u64, f64) {
    let time = resources.get::<Time>().copied().unwrap_or_default();
    (time.tick.saturating_add(u64::from(resources.get::<Ticking>().is_none())), time.elapsed)
}

pub(crate) fn send<E: Event>(resources: &mut Resources, event: E) {
    let now = now(resources);
    channel_mut(resources).push(now, event);
}

/// A type's channel, which is made if this is its first use.
#[inline]
pub(crate) fn channel_mut<E: Event>(resources: &mut Resources) -> &mut Channel<E> {
    if resources.get::<Channel<E>>().is_none() {
        open_channel(resources, Info::of_resource::<Channel<E>>());
    }
    resources.get_mut().expect("just made")
}

/// Makes a channel that the world lacks, with the world's default retention.
#[cold]
fn open_channel(resources: &mut Resources, info: &'static Info) {
    let drops_once_read = resources.get::<DropOnceRead>().is_some();
    let channel = resources.get_or_blank(info);
    if let (true, Some(ops)) = (drops_once_read, info.channel) {
        (ops.drop_once_read)(channel);
    }
}

/// [`channel_mut`] for any type.
pub(crate) fn erased_channel_mut<'a>(resources: &'a mut Resources, info: &'static Info) -> RefMut<'a> {
    if resources.get_ref(info).is_none() {
        open_channel(resources, info);
    }
    resources.get_or_blank(info)
}

/// Sends the [`Removed`] event of a tracked type.
pub(crate) fn send_removal(resources: &mut Resources, removals: Removals, entity: Entity) {
    let now = now(resources);
    (removals.push)(erased_channel_mut(resources, removals.channel.get()), now, entity);
}

/// Drops the events that each channel's retention no longer keeps.
pub(crate) fn expire(resources: &mut Resources, aging: &Aging<'_>) {
    drop_chunks(resources, None, |ops, channel| Some((ops.expired)(channel, aging)).filter(|&count| count > 0));
}

/// Makes a channel's unread events young again, if any of them would otherwise expire. The chunks before those are
/// read, and older still, so they are dropped.
pub(crate) fn renew_unread(resources: &mut Resources, aging: &Aging<'_>) {
    drop_chunks(resources, Some(aging.elapsed), |ops, channel| (ops.expiring_unread)(channel, aging));
}

/// Only a channel for which `count` has an answer is borrowed mutably, and so becomes dirty.
fn drop_chunks(resources: &mut Resources, renewed: Option<f64>, count: impl Fn(ChannelOps, Ref<'_>) -> Option<usize>) {
    for at in 0..resources.columns().len() {
        let column = &resources.columns()[at];
        let Some((info, ops)) = column.info.channel.map(|ops| (column.info, ops)) else { continue };
        if let Some(count) = column.values.get_ref(0).and_then(|channel| count(ops, channel)) {
            (ops.drop_chunks)(resources.get_or_blank(info), count, renewed);
        }
    }
}

#[allow(missing_docs)]
impl<T: Component + Clone + PartialEq + fmt::Debug> Spec<T> {
    pub const fn tracked(self) -> Self {
        self.compared(Removals {
            channel: InfoSource::Rust(Info::of_resource::<Channel<Removed<T>>>),
            push: |channel, now, entity| Channel::of_mut(channel).push(now, Removed::<T>::new(entity)),
        })
    }
}
