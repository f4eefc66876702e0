//! The start and end of a tick, and a record of what has happened to the state. None of this is state.

use std::mem;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{Inputs, World};
use crate::base::{Error, ErrorKind, Result};
use crate::component::{Aging, Info};
use crate::event::{self, ChangeClock, Ticking, Time};

pub(crate) struct Journal {
    /// Tells this world from every other in the process.
    pub world: u64,
    /// Names the current state. Any tick or edit gives a new one, and a restore brings back the snapshot's.
    pub moment: u64,
    moments: u64,
    /// Whether anyone has asked for a moment. Until then, ticks do not look for edits.
    watched: bool,
    pub queued: Inputs,
    /// The running tick's.
    pub inputs: Inputs,
    /// The last tick that ran to its end while the world was watched.
    pub last_tick: Option<LastTick>,
    started_at: Option<u64>,
}

/// All that is needed to run a tick again.
#[derive(Clone)]
pub(crate) struct LastTick {
    pub tick: u64,
    /// The moments before and after it.
    pub from: u64,
    pub to: u64,
    pub delta: f32,
    pub inputs: Inputs,
}

impl Journal {
    pub fn new() -> Self {
        static WORLDS: AtomicU64 = AtomicU64::new(0);
        Self {
            world: WORLDS.fetch_add(1, Ordering::Relaxed),
            moment: 0,
            moments: 0,
            watched: false,
            queued: Inputs::default(),
            inputs: Inputs::default(),
            last_tick: None,
            started_at: None,
        }
    }
}

impl World {
    /// A number that stays the same for as long as no state is borrowed mutably.
    pub(crate) fn moment(&mut self) -> u64 {
        self.journal.watched = true;
        if self.state.settle(&mut self.resources) {
            self.journal.moments += 1;
            self.journal.moment = self.journal.moments;
        }
        self.journal.moment
    }

    /// Makes a change that touches rows and leaves the state as it was, so that the moment stays the same.
    pub(super) fn without_editing<T>(&mut self, change: impl FnOnce(&mut Self) -> T) -> T {
        if !self.journal.watched {
            return change(self);
        }
        self.moment();
        let outcome = change(self);
        self.state.settle(&mut self.resources);
        outcome
    }

    /// Advances the clock, takes the queued input, drops old events and notices changes made between ticks.
    pub(crate) fn begin_tick(&mut self, delta: f32) -> Result {
        if !(delta >= 0.0 && delta.is_finite()) {
            return Err(Error::new(
                ErrorKind::Limit,
                format!("a tick's delta must be zero or more seconds, not {delta}"),
            ));
        }
        if self.resources.get::<Ticking>().is_some() {
            let error = Error::new(ErrorKind::NotAllowed, "a schedule cannot run in the middle of a tick");
            return Err(error.help("nest it as a `Group`, or run one system with `World::run`"));
        }
        let time = *self.resource::<Time>();
        let tick =
            time.tick.checked_add(1).ok_or_else(|| Error::new(ErrorKind::Limit, "the tick number is at its limit"))?;
        self.journal.started_at = self.journal.watched.then(|| self.moment());
        self.lookup_caches.grant_room();
        self.journal.inputs = mem::take(&mut self.journal.queued);
        self.resources.insert(Time { tick, delta, elapsed: time.elapsed + f64::from(delta) });
        self.resources.insert(Ticking);
        Ok(())
    }

    /// The part of a tick's start that calls user code. `is_scheduled` knows the names of the schedule's readers.
    pub(crate) fn open_tick(&mut self, is_scheduled: &dyn Fn(&str) -> bool) {
        // Ages are taken from before this tick's delta, so that one long tick loses nothing unread.
        let time = *self.resource::<Time>();
        let aging = Aging { tick: time.tick - 1, elapsed: time.elapsed - f64::from(time.delta), is_scheduled };
        event::expire(&mut self.resources, &aging);
        self.sweep_all();
    }

    /// At the end of a paused tick, saves the unread events that would expire at the start of the next.
    pub(crate) fn renew_unread_events(&mut self, is_scheduled: &dyn Fn(&str) -> bool) {
        let Time { tick, elapsed, .. } = *self.resource::<Time>();
        event::renew_unread(&mut self.resources, &Aging { tick, elapsed, is_scheduled });
    }

    pub(crate) fn end_tick(&mut self, completed: bool) {
        self.resources.remove::<Ticking>();
        if let Some(now) = self.resources.get::<ChangeClock>().filter(|it| it.settled != it.now).map(|it| it.now) {
            self.resources.get_or_default::<ChangeClock>().settled = now;
        }
        let (inputs, delta) = (mem::take(&mut self.journal.inputs), self.resource::<Time>().delta);
        let from = self.journal.started_at.take().filter(|_| completed);
        self.journal.last_tick =
            from.map(|from| LastTick { tick: self.tick(), from, to: self.moment(), delta, inputs });
    }

    /// Marks the changed rows of every tracked type.
    #[inline]
    pub(crate) fn sweep_all(&mut self) {
        if !self.state.tracked().is_empty() || self.resources.may_have_tracked() {
            self.sweep_listed();
        }
    }

    fn sweep_listed(&mut self) {
        let tracked: Vec<_> = self.state.tracked().iter().copied().chain(self.resources.tracked()).collect();
        self.sweep(&tracked);
    }

    /// One number serves all the types, so their order does not matter.
    pub(crate) fn sweep(&mut self, types: &[&'static Info]) {
        let number = self.resources.get::<ChangeClock>().map_or(0, |clock| clock.now).saturating_add(1);
        if types
            .iter()
            .fold(false, |found, info| self.state.sweep(info, number) | self.resources.sweep(info, number) | found)
        {
            self.resources.get_or_default::<ChangeClock>().now = number;
        }
    }
}
