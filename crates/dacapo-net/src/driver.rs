//! The part of a session that does not depend on the input type: when to tick, when to wait and when to end.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use dacapo::World;
use ggrs::{Frame, GgrsEvent};

use crate::events::ConfirmedTick;
use crate::input::Packed;
use crate::link::Link;
use crate::network::Network;
use crate::note::Trouble;
use crate::protocol::Protocol;
use crate::setup::{Settings, within};
use crate::timeline::{KEPT, Timeline};
use crate::{Error, Notice, Peer, Result, Status};

const MAX_TICKS_A_CALL: u32 = 8;
const MAX_NOTICES: usize = 64;

/// Seconds of silence before a peer counts as interrupted.
const HICCUP: f64 = 1.0;

/// The most seconds to stay on at the end, for the others to hear why.
const GRACE: f64 = 2.0;

pub struct Driver {
    pub settings: Settings,
    pub timeline: Timeline,
    pub network: Network,
    protocol: Protocol,
    /// What the readers of events see.
    confirmed_tick: Arc<AtomicU64>,
    pub notices: VecDeque<Notice>,
    /// Seconds that have passed and not been run.
    pub owed: f64,
    /// `None` after an error.
    status: Option<Status>,
    /// When a tick was last confirmed, and when the end came in sight.
    progressed: f64,
    ending: Option<f64>,
}

impl Driver {
    pub fn new(world: &mut World, settings: Settings, mut timeline: Timeline, network: Network) -> Result<Self> {
        if let Some(tick) = settings.last_tick {
            within("the last tick", tick, timeline.tick(0)..=timeline.tick(timeline.last))?;
            timeline.last = timeline.frame_of(tick).expect("just checked");
        }
        let peers: Vec<_> = network.links.iter().map(|link| link.peer).collect();
        let protocol = Protocol::new(&settings, &peers, network.mailbox.clone()).map_err(Error::setup)?;
        let confirmed_tick = Arc::new(AtomicU64::new(world.tick()));
        world.insert_resource(ConfirmedTick(Arc::downgrade(&confirmed_tick)));
        let (notices, status) = (VecDeque::new(), Some(Status::Connecting));
        Ok(Self {
            settings,
            timeline,
            network,
            protocol,
            confirmed_tick,
            notices,
            owed: 0.0,
            status,
            progressed: 0.0,
            ending: None,
        })
    }

    pub fn advance(
        &mut self,
        world: &mut World,
        elapsed: f32,
        input: &mut dyn FnMut(&World) -> Result<Packed>,
    ) -> Result<Status> {
        if self.status.ok_or(Error::Over)? == Status::Finished {
            return Ok(Status::Finished);
        }
        let elapsed = if elapsed.is_finite() { f64::from(elapsed.max(0.0)) } else { 0.0 };
        let outcome = self.try_advance(world, elapsed, input);
        self.status = outcome.as_ref().ok().copied();
        match &outcome {
            Ok(Status::Finished) => self.end(world, None)?,
            Ok(_) => self.confirmed_tick.store(self.timeline.tick(self.timeline.confirmed), Relaxed),
            Err(error) => {
                let trouble = match *error {
                    Error::Mismatch { .. } => Some(Trouble::Mismatch),
                    Error::Lost { peer, .. } => Some(Trouble::Lost(peer)),
                    Error::Left { peer } => Some(Trouble::Left(peer)),
                    _ => self.network.trouble(),
                };
                // Only another world than the session's cannot be put back, and `error` says that already.
                let _ = self.end(world, trouble);
            }
        }
        outcome
    }

    fn try_advance(
        &mut self,
        world: &mut World,
        elapsed: f64,
        input: &mut dyn FnMut(&World) -> Result<Packed>,
    ) -> Result<Status> {
        self.network.now += elapsed;
        self.network.receive(&self.timeline);
        for event in self.protocol.poll() {
            match event {
                GgrsEvent::Synchronized { addr } => {
                    self.network.links[addr].connected = true;
                    self.notify(Notice::Connected(self.network.links[addr].peer));
                }
                GgrsEvent::Disconnected { addr } => self.network.say_goodbye(addr, &self.timeline, None),
                _ => {}
            }
        }
        let status = if self.network.trouble().is_some() || self.has_agreed_on_the_last_tick() {
            self.wind_down()?
        } else {
            self.watch_peers()?;
            if self.protocol.is_running() { self.run_due_ticks(world, elapsed, input)? } else { Status::Connecting }
        };
        self.network.send(&self.timeline);
        Ok(status)
    }

    fn run_due_ticks(
        &mut self,
        world: &mut World,
        elapsed: f64,
        input: &mut dyn FnMut(&World) -> Result<Packed>,
    ) -> Result<Status> {
        let (delta, confirmed) = (f64::from(self.settings.delta), self.timeline.confirmed);
        self.owed += elapsed * if self.protocol.ticks_ahead() > 0 { 0.9 } else { 1.0 };
        let due = ((self.owed / delta) as u32).min(MAX_TICKS_A_CALL);
        self.owed %= delta;
        let mut moving = due > 0 || self.status != Some(Status::Waiting);
        for _ in 0..due {
            moving = moving && self.bottleneck().is_none() && self.protocol.step(world, &mut self.timeline, input)?;
        }
        if self.timeline.confirmed > confirmed {
            self.progressed = self.network.now;
        }
        Ok(if moving && self.timeline.frame() <= self.timeline.last { Status::Playing } else { Status::Waiting })
    }

    /// A player for whom another tick would overfill ggrs's queue of inputs, or push a disputable tick out of
    /// the history.
    fn bottleneck(&self) -> Option<&Link> {
        let mut players = self.network.links.iter().filter(|link| !link.is_spectator());
        players.find(|link| link.guard.is_congested() || self.lags(link, KEPT - 8))
    }

    fn lags(&self, link: &Link, ticks: Frame) -> bool {
        self.timeline.newest() - link.agreed > ticks
    }

    /// Reports who has gone quiet, and fails if the game cannot go on.
    fn watch_peers(&mut self) -> Result {
        let Settings { me, timeout, connect_timeout, .. } = self.settings;
        let now = self.network.now;
        let past = |since: f64, limit: Duration| now - since > limit.as_secs_f64();
        for at in 0..self.network.links.len() {
            let link = &self.network.links[at];
            let (peer, silent) = (link.peer, link.heard.is_some_and(|heard| past(heard, timeout)));
            let interrupted = link.heard.is_some_and(|heard| now - heard > HICCUP);
            if link.dropped || link.connected && link.agreed == self.timeline.last && (link.gone || silent) {
                continue;
            } else if link.is_spectator() && (link.gone || silent || self.lags(link, KEPT - 8)) {
                self.network.say_goodbye(at, &self.timeline, None);
                self.network.links[at].dropped = true;
                self.protocol.drop_spectator(at);
                self.notify(Notice::Disconnected(peer));
            } else if link.gone {
                return Err(match link.trouble {
                    Some(Trouble::Lost(peer)) if peer != me => Error::Lost { peer, waited: timeout },
                    Some(Trouble::Left(peer)) if peer != me => Error::Left { peer },
                    Some(Trouble::Mismatch) => {
                        Error::Mismatch { peer, difference: "it has met a peer with another game".into() }
                    }
                    _ => Error::Left { peer },
                });
            } else if silent {
                return Err(Error::Lost { peer, waited: timeout });
            } else if !link.connected && past(0.0, connect_timeout) {
                return Err(Error::NoAnswer { peer, waited: connect_timeout });
            } else if interrupted != link.interrupted {
                self.network.links[at].interrupted = interrupted;
                self.notify(if interrupted { Notice::Interrupted(peer) } else { Notice::Resumed(peer) });
            }
        }
        // Twice the timeout, so that a player who is silent is named before those who are waiting for it.
        // Until the first tick is confirmed, the others may still be waiting for someone to turn up.
        let start = if self.timeline.confirmed == 0 { connect_timeout } else { Duration::ZERO };
        let waited = timeout.saturating_mul(2).saturating_add(start);
        if past(self.progressed, waited) {
            return Err(Error::Stalled { peer: self.furthest_behind(), waited });
        }
        Ok(())
    }

    fn furthest_behind(&self) -> Peer {
        let present = self.network.links.iter().filter(|link| !link.dropped);
        let slowest = present.min_by_key(|link| match self.timeline.confirmed == self.timeline.last {
            true => (false, link.agreed),
            false => (link.is_spectator(), link.guard.received()),
        });
        self.bottleneck().or(slowest).expect("there is another player").peer
    }

    fn has_agreed_on_the_last_tick(&self) -> bool {
        self.network.links.iter().all(|link| link.dropped || link.connected && link.agreed == self.timeline.last)
    }

    /// Runs no more ticks, but stays until the others know what this peer does. So all of them name the same
    /// desync, and none takes the end for a disconnect.
    fn wind_down(&mut self) -> Result<Status> {
        let (now, trouble) = (self.network.now, self.network.trouble());
        let knows = |link: &Link| match trouble {
            Some(Trouble::Mismatch) => link.trouble == trouble || !link.refused,
            Some(_) => link.trouble == trouble,
            None => link.it_agreed == self.timeline.last,
        };
        let told = self.network.links.iter().all(|link| link.gone || knows(link));
        if !told && now - *self.ending.get_or_insert(now) < GRACE {
            return Ok(if self.protocol.is_running() { Status::Waiting } else { Status::Connecting });
        }
        match (self.network.mismatch.take(), self.network.desync) {
            (Some(mismatch), _) => Err(mismatch),
            (None, Some((frame, between))) => Err(Error::Desync { tick: self.timeline.tick(frame), between }),
            (None, None) => Ok(Status::Finished),
        }
    }

    pub fn leave(&mut self, world: &mut World) -> Result {
        match self.status {
            None | Some(Status::Finished) => Ok(()),
            Some(_) => self.end(world, self.network.trouble()),
        }
    }

    fn end(&mut self, world: &mut World, trouble: Option<Trouble>) -> Result {
        self.say_goodbye(trouble);
        self.timeline.seek(world, self.network.desync.map_or(self.timeline.confirmed, |(frame, _)| frame))?;
        world.remove_resource::<ConfirmedTick>();
        Ok(())
    }

    fn say_goodbye(&mut self, trouble: Option<Trouble>) {
        (0..self.network.links.len()).for_each(|at| self.network.say_goodbye(at, &self.timeline, trouble));
    }

    fn notify(&mut self, notice: Notice) {
        if self.notices.len() == MAX_NOTICES {
            self.notices.pop_front();
        }
        self.notices.push_back(notice);
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        self.say_goodbye(self.network.trouble());
    }
}
