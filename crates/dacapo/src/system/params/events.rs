//! The parameters that send and read events, and the one that tells a view of a restore.

use std::any::type_name;
use std::fmt;
use std::sync::Arc;

use super::system_param::SafeParam;
use crate::base::{Result, short_name};
use crate::component::Info;
use crate::event::{self, Channel, Event, ViewPositions, ViewReaders};
use crate::query::{ParOutput, SealedOutput, WorldCell};
use crate::system::access::Access;
use crate::system::context::Context;
use crate::world::World;

/// Sends events. They reach readers when the system returns, in the order sent.
///
/// ```
/// # use dacapo::prelude::*;
/// #[derive(Event, Clone)]
/// struct Scored(u32);
///
/// fn shoot(mut scored: EventWriter<Scored>) {
///     scored.send(Scored(3));
/// }
///
/// fn cheer(mut scored: EventReader<Scored>) {
///     for Scored(points) in scored.read() {
///         println!("{points} points!");
///     }
/// }
/// # Schedule::new().with(shoot).with(cheer).run(&mut World::new(), 0.0).unwrap();
/// ```
pub struct EventWriter<'w, E>(&'w mut Vec<E>);

impl<E> EventWriter<'_, E> {
    /// Sends one event.
    #[inline]
    pub fn send(&mut self, event: E) {
        self.0.push(event);
    }

    /// Sends several.
    #[inline]
    pub fn send_batch(&mut self, events: impl IntoIterator<Item = E>) {
        self.0.extend(events);
    }
}

impl<E> SealedOutput for &mut EventWriter<'_, E> {}

impl<E: Send> ParOutput for &mut EventWriter<'_, E> {
    type Local = Vec<E>;

    fn merge(&mut self, mut local: Vec<E>) {
        self.0.append(&mut local);
    }
}

fn topic<E: Event>() -> (&'static Info, String) {
    (Info::of_resource::<Channel<E>>(), short_name(type_name::<E>()))
}

impl<E: Event> SafeParam for EventWriter<'_, E> {
    type Item<'w> = EventWriter<'w, E>;
    type Scratch = Vec<E>;

    fn declare(access: &mut Access) {
        access.sends.push(topic::<E>());
    }

    #[inline]
    fn prepare(_: &mut World, _: &Context) -> Result<Vec<E>> {
        Ok(Vec::new())
    }

    #[inline]
    fn fetch<'w>(_: WorldCell<'w>, events: &'w mut Vec<E>) -> Self::Item<'w> {
        EventWriter(events)
    }

    #[inline]
    fn finish(events: Vec<E>, world: &mut World, _: &Context, succeeded: bool) -> Result {
        if succeeded && !events.is_empty() {
            let now = event::now(&world.resources);
            event::channel_mut::<E>(&mut world.resources).append(now, events);
        }
        Ok(())
    }
}

/// Reads events: each of them once and in order, however often or seldom the system runs.
///
/// How far a schedule's system has read is state, kept under the system's name. A new one starts with the
/// events of the tick in which its schedule first runs. A view's position is not state: it starts at the oldest
/// event kept, and moves back when the world is restored to before it.
pub struct EventReader<'w, E> {
    channel: Option<&'w Channel<E>>,
    position: &'w mut ReadPosition,
}

/// A reader's position before this run, and now.
pub struct ReadPosition {
    before: u64,
    now: u64,
}

impl<'w, E: Event> EventReader<'w, E> {
    /// The events that this system has not read yet. All of them count as read from here on.
    #[inline]
    pub fn read(&mut self) -> impl Iterator<Item = &'w E> + use<'w, E> {
        let events = self.peek();
        self.position.now = self.channel.map_or(self.position.now, |channel| channel.end);
        events
    }

    /// The oldest `count` of the unread events, or all if they are fewer. The rest stay for a later call or a later run.
    pub fn read_at_most(&mut self, count: usize) -> impl Iterator<Item = &'w E> + use<'w, E> {
        let (events, count) = (self.peek(), count.min(self.len()));
        if let Some(channel) = self.channel {
            self.position.now = self.position.now.max(channel.start) + count as u64;
        }
        events.take(count)
    }

    /// The unread events, which stay unread. With [`read_at_most`](Self::read_at_most), it takes events for as long as
    /// they pass a test.
    #[inline]
    pub fn peek(&self) -> impl Iterator<Item = &'w E> + use<'w, E> {
        let from = self.position.now;
        self.channel.into_iter().flat_map(move |channel| channel.runs_from(from)).flat_map(|(_, events)| events)
    }

    /// How many events [`read`](Self::read) would return.
    pub fn len(&self) -> usize {
        self.channel.map_or(0, |channel| channel.end.saturating_sub(self.position.now.max(channel.start)) as usize)
    }

    /// Whether there is nothing to read.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many events were dropped for their age or number since this system last read.
    /// See [`Retention`](crate::Retention).
    pub fn lost(&self) -> u64 {
        self.channel.map_or(0, |channel| channel.start.saturating_sub(self.position.before))
    }
}

/// How far the state's reader of this name has read.
fn position<E: Event>(world: &World, reader: &str) -> u64 {
    let Some(channel) = world.resources.get::<Channel<E>>() else { return 0 };
    channel.readers.get(reader).unwrap_or_else(|| channel.start_of_tick(event::now(&world.resources).0))
}

fn set_position<E: Event>(world: &mut World, reader: &Arc<str>, position: u64) {
    if world.resources.get::<Channel<E>>().and_then(|channel| channel.readers.get(reader)) != Some(position) {
        event::channel_mut::<E>(&mut world.resources).readers.set(reader, position);
    }
}

fn view_positions<E: Event>(world: &mut World) -> &mut ViewReaders {
    world.resources.get_or_default::<ViewPositions>().topic(Some(Info::of_resource::<Channel<E>>()))
}

/// How far a view's system has read. A new one starts at the oldest event.
fn view_position<E: Event>(world: &mut World, reader: &Arc<str>) -> u64 {
    let oldest = world.resources.get::<Channel<E>>().map_or(0, |channel| channel.start);
    let positions = view_positions::<E>(world);
    positions.get(reader).unwrap_or_else(|| {
        positions.set(reader, oldest);
        oldest
    })
}

impl<E: Event> SafeParam for EventReader<'_, E> {
    type Item<'w> = EventReader<'w, E>;
    type Scratch = ReadPosition;

    fn declare(access: &mut Access) {
        access.receives.push(topic::<E>());
        access.enrolments.push(|world, reader| set_position::<E>(world, reader, position::<E>(world, reader)));
        access.catch_ups.push(|world, reader| {
            set_position::<E>(world, reader, world.resources.get::<Channel<E>>().map_or(0, |channel| channel.end));
        });
    }

    fn prepare(world: &mut World, context: &Context) -> Result<ReadPosition> {
        let position =
            if context.view { view_position::<E>(world, &context.name) } else { position::<E>(world, &context.name) };
        Ok(ReadPosition { before: position, now: position })
    }

    #[inline]
    fn fetch<'w>(world: WorldCell<'w>, position: &'w mut ReadPosition) -> Self::Item<'w> {
        EventReader { channel: world.channel(), position }
    }

    fn finish(position: ReadPosition, world: &mut World, context: &Context, succeeded: bool) -> Result {
        if succeeded && position.now != position.before && context.advances {
            if context.view {
                view_positions::<E>(world).set(&context.name, position.now);
            } else {
                set_position::<E>(world, &context.name, position.now);
            }
        }
        Ok(())
    }
}

/// Tells a view's system whether the world was restored or loaded since it last ran, so that it can stop a
/// sound or skip an interpolation.
#[derive(Clone, Copy, Debug)]
pub struct Restored(bool);

impl Restored {
    /// Whether that happened.
    pub fn happened(self) -> bool {
        self.0
    }
}

impl SafeParam for Restored {
    type Item<'w> = Self;
    type Scratch = bool;

    fn declare(access: &mut Access) {
        access.view_only = Some("`Restored`");
    }

    fn prepare(world: &mut World, context: &Context) -> Result<bool> {
        let seen = world.resources.get_or_default::<ViewPositions>().restores.get(&context.name);
        Ok(seen.unwrap_or(0) != world.state.entities().restores)
    }

    fn fetch<'w>(_: WorldCell<'w>, happened: &'w mut bool) -> Self::Item<'w> {
        Self(*happened)
    }

    fn finish(_: bool, world: &mut World, context: &Context, _: bool) -> Result {
        world.resources.get_or_default::<ViewPositions>().restores.set(&context.name, world.state.entities().restores);
        Ok(())
    }
}

impl<E> fmt::Debug for EventWriter<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EventWriter").field("sent", &self.0.len()).finish()
    }
}

impl<E: Event> fmt::Debug for EventReader<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EventReader").field("unread", &self.len()).finish()
    }
}
