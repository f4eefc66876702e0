//! The part of a session that does not depend on the input type: when to tick, when to wait and when to end.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use dacapo::__private::Confirmation;
use dacapo::World;
use ggrs::{Frame, GgrsEvent};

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
    confirmation: Arc<Confirmation>,
    /// Held until the match ends.
    reload_lock: Option<dacapo::__private::ReloadLock>,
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
        timeline.limits = settings.history;
        if network.links.iter().any(Link::is_spectator) {
            timeline.limits.records += settings.spectator_lag();
        }
        let peers: Vec<_> = network.links.iter().map(|link| link.peer).collect();
        let protocol = Protocol::new(&settings, &peers, network.mailbox.clone()).map_err(Error::setup)?;
        let confirmation = Arc::new(Confirmation { tick: world.tick().into(), ..Confirmation::default() });
        confirmation.attach(world);
        let (notices, status) = (VecDeque::new(), Some(Status::Connecting));
        Ok(Self {
            settings,
            timeline,
            network,
            protocol,
            confirmation,
            reload_lock: Some(dacapo::__private::ReloadLock::new(world)),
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
            Ok(_) => self.confirmation.tick.store(self.timeline.tick(self.timeline.confirmed), Relaxed),
            Err(error) => {
                let mismatch = matches!(error, Error::Mismatch { .. }).then_some(Trouble::Mismatch);
                // Only another world than the session's cannot be put back, and `error` says that already.
                let _ = self.end(world, mismatch.or(self.network.trouble()));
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
        if !self.is_ending() {
            self.watch_peers()?;
        }
        let status = if self.is_ending() {
            self.wind_down(world)?
        } else if self.protocol.is_running() {
            self.run_due_ticks(world, elapsed, input)?
        } else {
            Status::Connecting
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
            // A rollback goes back as far as the confirmed frame, and a desync to just after an agreed one.
            let disputable = self.network.links.iter().filter(|link| !link.is_spectator()).map(|link| link.agreed);
            self.timeline.trim(disputable.fold(self.timeline.confirmed, Frame::min));
        }
        if self.timeline.confirmed > confirmed {
            self.progressed = self.network.now;
        }
        Ok(if moving && self.timeline.frame() <= self.timeline.last { Status::Playing } else { Status::Waiting })
    }

    /// A player who must acknowledge some input, or agree on some checksums, before another tick is run.
    fn bottleneck(&self) -> Option<&Link> {
        let mut players = self.network.links.iter().filter(|link| !link.is_spectator());
        players.find(|link| link.is_congested() || self.lags(link, KEPT - 8))
    }

    fn lags(&self, link: &Link, ticks: Frame) -> bool {
        self.timeline.newest() - link.agreed > ticks
    }

    /// Whether a spectator is further behind than any outage explains, or keeps its host waiting at the end.
    fn has_fallen_behind(&self, link: &Link) -> bool {
        let (most, Timeline { confirmed, last, .. }) = (self.settings.spectator_lag(), &self.timeline);
        let overdue = confirmed == last && self.network.now - self.progressed > self.settings.patience().as_secs_f64();
        self.lags(link, most) || link.outbox.unacknowledged() > most || overdue && link.agreed < *last
    }

    /// Reports who has gone quiet or left, and fails if the game cannot go on for another reason.
    fn watch_peers(&mut self) -> Result {
        let Settings { me, timeout, connect_timeout, .. } = self.settings;
        let now = self.network.now;
        let past = |since: f64, limit: Duration| now - since > limit.as_secs_f64();
        for at in 0..self.network.links.len() {
            let (link, failure) = (&mut self.network.links[at], self.network.socket.failure(at));
            link.reachable = if failure.is_some() { link.reachable } else { now };
            let link = &self.network.links[at];
            let (peer, silent) = (link.peer, link.heard.is_some_and(|heard| past(heard, timeout)));
            let interrupted = link.heard.is_some_and(|heard| now - heard > HICCUP);
            let unreachable = past(link.reachable, timeout) || !link.connected && past(0.0, connect_timeout);
            // A player's word that another has gone counts at once, and a host's when it goes itself.
            let reported = link.trouble.filter(|trouble| trouble.absentee().is_some_and(|absentee| absentee != me));
            if link.dropped || link.connected && link.agreed == self.timeline.last && (link.gone || silent) {
                continue;
            } else if link.is_spectator() && (link.gone || silent || self.has_fallen_behind(link)) {
                self.network.say_goodbye(at, &self.timeline, Some(Trouble::FellBehind));
                self.network.links[at].dropped = true;
                self.protocol.drop_spectator(at);
                self.notify(Notice::Disconnected(peer));
            } else if link.gone && link.trouble == Some(Trouble::Mismatch) {
                return Err(Error::Mismatch { peer, difference: "it has met a peer with another game".into() });
            } else if link.gone && link.trouble == Some(Trouble::FellBehind) && peer == Peer::Host {
                return Err(Error::FellBehind);
            } else if link.gone || silent || link.is_player() && reported.is_some() {
                let own = if link.gone { Trouble::Left(peer) } else { Trouble::Lost(peer) };
                self.network.report_departure(reported.unwrap_or(own));
                return Ok(());
            } else if let Some(cause) = failure.filter(|_| unreachable && !(link.is_spectator() && link.connected)) {
                return Err(Error::Unreachable { peer, cause: cause.into() });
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
        let waited = self.settings.patience().saturating_mul(2).saturating_add(start);
        if past(self.progressed, waited) {
            return Err(Error::Stalled { peer: self.furthest_behind(), waited });
        }
        Ok(())
    }

    fn furthest_behind(&self) -> Peer {
        let present = self.network.links.iter().filter(|link| !link.dropped);
        let slowest = present.min_by_key(|link| match self.timeline.confirmed == self.timeline.last {
            true => (false, link.agreed),
            false => (link.is_spectator(), link.inbox.received),
        });
        self.bottleneck().or(slowest).expect("there is another player").peer
    }

    /// Whether there is trouble, or everyone has agreed on the last tick.
    fn is_ending(&self) -> bool {
        let is_done = |link: &Link| link.dropped || link.connected && link.agreed == self.timeline.last;
        self.network.trouble().is_some() || self.network.links.iter().all(is_done)
    }

    /// Takes no more input, but stays until the others know what this peer does. So all of them name the same
    /// desync, and none takes the end for a disconnect.
    ///
    /// When a player has gone, the others may have had different amounts of its input. Each runs on to the newest
    /// tick that any of them has confirmed, so that all end at one tick and no confirmed tick is undone.
    fn wind_down(&mut self, world: &mut World) -> Result<Status> {
        let (now, trouble, timeout) = (self.network.now, self.network.trouble(), self.settings.timeout);
        let absentee = trouble.and_then(Trouble::absentee);
        if absentee.is_some() {
            self.network.confirmed_rows.sort_by_key(|(first, _)| *first);
            for (first, rows) in &self.network.confirmed_rows {
                self.timeline.run_confirmed(world, *first, rows)?;
            }
        }
        let remains = |link: &Link| {
            let is_heard = link.heard.is_some_and(|heard| now - heard <= timeout.as_secs_f64());
            link.is_player() && Some(link.peer) != absentee && is_heard
        };
        let knows = |link: &Link| match trouble {
            Some(Trouble::Mismatch) => link.trouble == trouble || !link.refused,
            Some(Trouble::Lost(_) | Trouble::Left(_)) => {
                !remains(link) || link.trouble.is_some() && link.confirmed == self.timeline.confirmed
            }
            Some(_) => link.trouble == trouble,
            None => link.it_agreed == self.timeline.last,
        };
        let told = self.network.links.iter().all(|link| link.gone || knows(link));
        let patience = if absentee.is_some() { GRACE + timeout.as_secs_f64() } else { GRACE };
        if !told && now - *self.ending.get_or_insert(now) < patience {
            return Ok(if self.protocol.is_running() { Status::Waiting } else { Status::Connecting });
        }
        match (self.network.mismatch.take(), trouble) {
            (Some(mismatch), _) => Err(mismatch),
            (_, Some(Trouble::Desync(frame, between))) => {
                Err(Error::Desync { tick: self.timeline.tick(frame), between })
            }
            (_, Some(Trouble::Lost(peer))) => Err(Error::Lost { peer, waited: timeout }),
            (_, Some(Trouble::Left(peer))) => Err(Error::Left { peer }),
            _ => Ok(Status::Finished),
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
        self.confirmation.tick.store(u64::MAX, Relaxed);
        self.reload_lock = None;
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
        if self.network.socket.panicked {
            return;
        }
        let trouble = self.network.trouble();
        if std::thread::panicking() {
            // The others should still hear of it, but a second panic that left this function would abort.
            let _ = catch_unwind(AssertUnwindSafe(|| self.say_goodbye(trouble)));
        } else {
            self.say_goodbye(trouble);
        }
    }
}
