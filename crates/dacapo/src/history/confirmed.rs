//! Two ways for a view to read events in a world whose ticks are run again.

use std::fmt;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use crate::component::{Resource, Spec};
use crate::event::Event;
use crate::world::World;

/// How far a network session has confirmed its world's ticks.
#[derive(Debug, Default)]
pub struct Confirmation {
    /// The newest tick that rests on no guess.
    pub tick: AtomicU64,
    /// The newest tick that was confirmed before the world was last replaced by an older save of the same game.
    pub before_load: AtomicU64,
}

/// It is held weakly, because a session may be dropped without its world at hand.
struct Session(Weak<Confirmation>);

impl Resource for Session {
    const SPEC: Spec<Self> = Spec::transient().hidden();
}

impl Confirmation {
    /// Makes the world's readers follow this, for as long as it lives.
    pub fn attach(self: &Arc<Self>, world: &mut World) {
        world.resources.insert(Session(Arc::downgrade(self)));
    }
}

/// The confirmed tick, for a reader to which it was `last` before. Without a session, every tick is confirmed as it runs.
fn confirmed_tick(world: &World, last: u64) -> u64 {
    let Some(session) = world.resources.get::<Session>().and_then(|it| it.0.upgrade()) else { return world.tick() };
    session.tick.load(Relaxed).min(world.tick()).max(last.min(session.before_load.load(Relaxed)))
}

/// The kept events of the ticks after `after`, up to and including `last`.
fn events_between<E: Event>(world: &World, after: u64, last: u64) -> impl Iterator<Item = (u64, &E)> {
    world.events().skip_while(move |&(tick, _)| tick <= after).take_while(move |&(tick, _)| tick <= last)
}

/// Reads each event exactly once, when its tick is confirmed. It comes late by about the network's delay, and
/// is never wrong: use it for a score, a trophy or the end of a round.
///
/// It works without a network session too. Read at least once within the events' [retention](crate::Retention).
///
/// ```
/// # use dacapo::prelude::*;
/// # #[derive(Event, Clone)] struct Won(usize);
/// let mut wins = dacapo::Confirmed::<Won>::new();
/// let view = View::new().with(move |world: &World| {
///     wins.read(world).for_each(|Won(player)| println!("player {player} wins"));
/// });
/// ```
pub struct Confirmed<E> {
    read_to: u64,
    event: PhantomData<fn() -> E>,
}

impl<E: Event> Confirmed<E> {
    /// A reader that starts at the oldest event kept.
    pub fn new() -> Self {
        Self { read_to: 0, event: PhantomData }
    }

    /// The events confirmed since the last call, in order. All of them count as read from here on.
    pub fn read<'w>(&mut self, world: &'w World) -> impl Iterator<Item = &'w E> + use<'w, E> {
        let after = self.read_to;
        self.read_to = confirmed_tick(world, after);
        events_between(world, after, self.read_to).map(|(_, event)| event)
    }
}

/// Reads each event as soon as it is sent, and not again when its tick is run again: use it for sounds and
/// sparks. An event that rested on a wrong guess has been read by then, and cannot be taken back.
///
/// After a rollback, an event counts as one already read if it equals one that the rollback undid, even in
/// another tick, or else if it takes the place of one in the same tick. So a shot that turns out to be a tick
/// later, or a pixel to the left, is heard once; one that is both is heard twice, unless `==` ignores the pixel.
///
/// It works without a network session too.
///
/// ```
/// # use dacapo::prelude::*;
/// # #[derive(Event, Clone, PartialEq)] struct Shot;
/// # fn play(_: &str) {}
/// let mut shots = dacapo::Predicted::<Shot>::new();
/// let view = View::new().with(move |world: &World| shots.read(world).for_each(|_| play("bang")));
/// ```
pub struct Predicted<E> {
    /// The confirmed tick at the last call.
    settled: u64,
    /// The events after it that have been read, each with its tick.
    given: Vec<(u64, E)>,
}

impl<E: Event + PartialEq> Predicted<E> {
    /// A reader that starts at the oldest event kept.
    pub fn new() -> Self {
        Self { settled: 0, given: Vec::new() }
    }

    /// The events that are new since the last call, in order. All of them count as read from here on.
    pub fn read<'w>(&mut self, world: &'w World) -> impl Iterator<Item = &'w E> + use<'w, E> {
        let now: Vec<_> = events_between::<E>(world, self.settled, world.tick()).collect();
        let same = self.given.iter().zip(&now).take_while(|(old, new)| (old.0, &old.1) == **new).count();
        let (mut undone, mut fresh) = (self.given.split_off(same), now[same..].to_vec());
        let likenesses: [fn(bool, bool) -> bool; 3] =
            [|same_tick, equal| same_tick && equal, |_, equal| equal, |same_tick, _| same_tick];
        for alike in likenesses {
            fresh.retain(|&(tick, event)| {
                let twin = undone.iter().position(|old| alike(old.0 == tick, old.1 == *event));
                twin.map(|at| undone.remove(at)).is_none()
            });
        }
        self.settled = confirmed_tick(world, self.settled);
        self.given.extend(now[same..].iter().map(|&(tick, event)| (tick, event.clone())).chain(undone));
        self.given.retain(|&(tick, _)| tick > self.settled);
        fresh.into_iter().map(|(_, event)| event)
    }
}

impl<E: Event> Default for Confirmed<E> {
    fn default() -> Self {
        Self::new()
    }
}

impl<E: Event + PartialEq> Default for Predicted<E> {
    fn default() -> Self {
        Self::new()
    }
}

impl<E> fmt::Debug for Confirmed<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Confirmed").field("read_to", &self.read_to).finish()
    }
}

impl<E> fmt::Debug for Predicted<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Predicted").field("settled", &self.settled).finish_non_exhaustive()
    }
}
