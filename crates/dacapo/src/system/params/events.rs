//! The parameters that send, and those that remember how far they have read.
#![allow(unsafe_code)]

use std::any::type_name;
use std::fmt;

use super::{Context, Needs, SystemParam};
use crate::component::Info;
use crate::error::Result;
use crate::event::{self, Channel, Event, ViewPositions};
use crate::intern::short_name;
use crate::query::{ParOutput, SealedOutput};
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

// SAFETY: it writes only its own scratch.
unsafe impl<E: Event> SystemParam for EventWriter<'_, E> {
    type Item<'w> = EventWriter<'w, E>;
    type Scratch = Vec<E>;

    fn declare(needs: &mut Needs) {
        needs.sends.push(topic::<E>());
    }

    #[inline]
    fn prepare(_: &mut World, _: &Context) -> Result<Vec<E>> {
        Ok(Vec::new())
    }

    #[inline]
    unsafe fn fetch<'w>(_: &'w World, events: &'w mut Vec<E>) -> Self::Item<'w> {
        EventWriter(events)
    }

    #[inline]
    fn finish(events: Vec<E>, world: &mut World, _: &Context, succeeded: bool) -> Result {
        if succeeded && !events.is_empty() {
            let now = event::now(&world.resources);
            world.resources.get_or_default::<Channel<E>>().append(now, events);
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
    cursor: &'w mut Cursor,
}

/// A reader's position before this run, and now.
pub struct Cursor {
    before: u64,
    now: u64,
}

impl<'w, E: Event> EventReader<'w, E> {
    /// The events that this system has not read yet. All of them count as read from here on.
    #[inline]
    pub fn read(&mut self) -> impl Iterator<Item = &'w E> + use<'w, E> {
        let from = self.cursor.now;
        self.cursor.now = self.channel.map_or(from, |channel| channel.end);
        self.channel.into_iter().flat_map(move |channel| channel.runs_from(from)).flat_map(|(_, events)| events)
    }

    /// How many events [`read`](Self::read) would return.
    pub fn len(&self) -> usize {
        self.channel.map_or(0, |channel| channel.end.saturating_sub(self.cursor.now.max(channel.start)) as usize)
    }

    /// Whether there is nothing to read.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many events were dropped for their age or number since this system last read.
    /// See [`Retention`](crate::Retention).
    pub fn lost(&self) -> u64 {
        self.channel.map_or(0, |channel| channel.start.saturating_sub(self.cursor.before))
    }
}

fn position<E: Event>(world: &mut World, context: &Context) -> u64 {
    if context.view {
        let oldest = world.resources.get::<Channel<E>>().map_or(0, |channel| channel.start);
        let positions =
            world.resources.get_or_default::<ViewPositions>().topic(Some(Info::of_resource::<Channel<E>>()));
        return positions.get(&context.name).unwrap_or_else(|| {
            positions.set(&context.name, oldest);
            oldest
        });
    }
    let Some(channel) = world.resources.get::<Channel<E>>() else { return 0 };
    channel.readers.get(&context.name).unwrap_or_else(|| channel.start_of_tick(event::now(&world.resources).0))
}

fn set_position<E: Event>(world: &mut World, context: &Context, position: u64) {
    if context.view {
        world
            .resources
            .get_or_default::<ViewPositions>()
            .topic(Some(Info::of_resource::<Channel<E>>()))
            .set(&context.name, position);
    } else if world.resources.get::<Channel<E>>().and_then(|channel| channel.readers.get(&context.name))
        != Some(position)
    {
        world.resources.get_or_default::<Channel<E>>().readers.set(&context.name, position);
    }
}

// SAFETY: a channel changes only while the world is borrowed mutably.
unsafe impl<E: Event> SystemParam for EventReader<'_, E> {
    type Item<'w> = EventReader<'w, E>;
    type Scratch = Cursor;

    fn declare(needs: &mut Needs) {
        needs.receives.push(topic::<E>());
        needs.enrolments.push(|world, context| {
            let position = position::<E>(world, context);
            set_position::<E>(world, context, position);
        });
    }

    fn prepare(world: &mut World, context: &Context) -> Result<Cursor> {
        let position = position::<E>(world, context);
        Ok(Cursor { before: position, now: position })
    }

    #[inline]
    unsafe fn fetch<'w>(world: &'w World, cursor: &'w mut Cursor) -> Self::Item<'w> {
        EventReader { channel: world.resources.get(), cursor }
    }

    fn finish(cursor: Cursor, world: &mut World, context: &Context, succeeded: bool) -> Result {
        if succeeded && cursor.now != cursor.before {
            set_position::<E>(world, context, cursor.now);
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

// SAFETY: it borrows nothing.
unsafe impl SystemParam for Restored {
    type Item<'w> = Self;
    type Scratch = bool;

    fn declare(needs: &mut Needs) {
        needs.view_only = Some("`Restored`");
    }

    fn prepare(world: &mut World, context: &Context) -> Result<bool> {
        let seen = world.resources.get_or_default::<ViewPositions>().restores.get(&context.name);
        Ok(seen.unwrap_or(0) != world.state.entities.restores)
    }

    unsafe fn fetch<'w>(_: &'w World, happened: &'w mut bool) -> Self::Item<'w> {
        Self(*happened)
    }

    fn finish(_: bool, world: &mut World, context: &Context, _: bool) -> Result {
        world.resources.get_or_default::<ViewPositions>().restores.set(&context.name, world.state.entities.restores);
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
