//! A network game, from the handshake to its end.

use std::fmt;
use std::hash::Hash;
use std::marker::PhantomData;
use std::time::Duration;

use dacapo::{History, Registry, Schedule, World};
use ggrs::NonBlockingSocket;

use crate::driver::Driver;
use crate::input::Packed;
use crate::network::Network;
use crate::note::Terms;
use crate::socket::Socket;
use crate::timeline::Timeline;
use crate::{Error, NetInput, Peer, Setup};

/// One peer's side of a network game whose input type is `I`.
///
/// Call [`advance`](Self::advance) once a frame instead of running the schedule. From the start on, only input
/// may change the world's state: an edit on one machine is a desync. Views run as they always do.
///
/// The game ends for everyone when a player leaves. Dropping a session tells the others so.
///
/// ```no_run
/// # use dacapo::prelude::*;
/// # use dacapo_net::{Session, Setup, UdpSocket};
/// # let (mut world, game, registry, mut view) = (World::new(), Schedule::new(), Registry::new(), View::new());
/// # let (frame_seconds, jump_is_down) = (0.016, false);
/// let socket = UdpSocket::bind("127.0.0.1:7000")?;
/// let setup = Setup::player(0, ["127.0.0.1:7001".parse()?]);
/// let mut session = Session::start(setup, socket, &mut world, game, registry)?;
/// loop {
///     session.advance(&mut world, frame_seconds, |_| jump_is_down)?;
///     view.run(&mut world)?;
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Session<I> {
    driver: Driver,
    input: PhantomData<fn(I)>,
}

/// Where a session stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// Not everyone has turned up yet.
    Connecting,
    /// Ticks run as time passes.
    Playing,
    /// The world stands still until more is heard from the others.
    Waiting,
    /// Everyone has confirmed the [last tick](Setup::with_last_tick), and the world is at it.
    Finished,
}

/// Something that happened to a peer, and did not end the game. See [`Session::notices`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notice {
    /// It has turned up, with the same game.
    Connected(Peer),
    /// It has been silent for a second.
    Interrupted(Peer),
    /// It has been heard again.
    Resumed(Peer),
    /// A spectator has left, fallen silent or fallen too far behind.
    Disconnected(Peer),
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Connected(peer) => write!(f, "{peer} has connected"),
            Self::Interrupted(peer) => write!(f, "{peer} is not answering"),
            Self::Resumed(peer) => write!(f, "{peer} is back"),
            Self::Disconnected(peer) => write!(f, "{peer} has disconnected"),
        }
    }
}

impl<I: NetInput> Session<I> {
    /// Starts a session from `world` as it is, which must be the same on every peer. It does not wait for them.
    ///
    /// # Errors
    /// If a setting is out of range, the schedule could not run, or the world holds state that is `no_clone` or
    /// not in the registry.
    pub fn start<A>(
        setup: Setup<A>,
        socket: impl NonBlockingSocket<A> + 'static,
        world: &mut World,
        schedule: Schedule,
        registry: Registry,
    ) -> Result<Self, Error>
    where
        A: Clone + Eq + Hash + fmt::Debug + Send + Sync + 'static,
    {
        setup.check()?;
        let Setup { peers, settings } = setup;
        let terms = Terms {
            players: settings.players,
            delta: settings.delta,
            input_bytes: Packed::new(&I::default(), None)?.len(),
            detect_desyncs: settings.detect_desyncs,
            registry: registry.fingerprint(),
            tick: world.tick(),
            checksum: registry.checksum(world).map_err(dacapo::Error::from)?,
        };
        let timeline =
            Timeline::new::<I>(world, schedule, settings.detect_desyncs.then_some(registry), settings.delta)?;
        let (peers, addresses) = peers.into_iter().unzip();
        let network = Network::new(Socket::new(socket, addresses), peers, settings, terms);
        let driver = Driver::new(world, settings, timeline, network)?;
        Ok(Self { driver, input: PhantomData })
    }

    /// Talks to the others, corrects the ticks that were guessed wrong, and runs those that are due after
    /// `elapsed` more seconds: none, one, or up to 8. A peer that is ahead of the others runs a tenth slower.
    ///
    /// `input` is asked for the local player's input exactly once for each tick, and never on a spectator.
    /// Timeouts count `elapsed` too, so it should be real time. A negative or non-finite time counts as none.
    ///
    /// # Errors
    /// Any error ends the session. The world is put back to the tick of an [`Error::Desync`], and otherwise to
    /// the last confirmed one. After [`Error::Left`] or [`Error::Lost`], that is the same tick for all players
    /// who remain and can reach each other.
    pub fn advance(
        &mut self,
        world: &mut World,
        elapsed: f32,
        mut input: impl FnMut(&World) -> I,
    ) -> Result<Status, Error> {
        self.driver.advance(world, elapsed, &mut |world| Packed::new(&input(world), Some(world.tick())))
    }
}

impl<I> Session<I> {
    /// Tells the others that this peer is leaving, and puts the world back to the last confirmed tick, from
    /// where it can be played on alone.
    ///
    /// # Errors
    /// If `world` is not the session's.
    pub fn leave(mut self, world: &mut World) -> Result<(), Error> {
        self.driver.leave(world)
    }

    /// What has happened to the peers since the last call. The newest 64 are kept.
    pub fn notices(&mut self) -> impl Iterator<Item = Notice> + '_ {
        self.driver.notices.drain(..)
    }

    /// The newest tick that rests on no guess. It and those before it will not be run again.
    pub fn confirmed_tick(&self) -> u64 {
        self.driver.timeline.tick(self.driver.timeline.confirmed)
    }

    /// The checksum of a confirmed tick among the last 256. `None` also if desync detection is off.
    pub fn checksum(&self, tick: u64) -> Option<u64> {
        let Driver { timeline, settings, .. } = &self.driver;
        timeline.confirmed_checksum(timeline.frame_of(tick)?).filter(|_| settings.detect_desyncs)
    }

    /// The last ticks, with each player's input: 256, or fewer in a large world. Those after the confirmed tick
    /// rest on guesses. See [`Setup::with_history`] and [`Setup::with_history_budget`].
    pub fn history(&self) -> &History {
        self.driver.timeline.history()
    }

    /// How many ticks have been run again in all, because a guess was wrong.
    pub fn rerun_ticks(&self) -> u64 {
        self.driver.timeline.rerun_ticks
    }

    /// The latest round trip to a peer, once there has been one.
    pub fn ping(&self, peer: Peer) -> Option<Duration> {
        let link = self.driver.network.links.iter().find(|link| link.peer == peer)?;
        Duration::try_from_secs_f64(link.ping?).ok()
    }

    /// How far the present lies past the last tick, from 0 to 1, for drawing between ticks.
    pub fn fraction(&self) -> f32 {
        (self.driver.owed / f64::from(self.driver.settings.delta)) as f32
    }
}

impl<I> fmt::Debug for Session<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut session = f.debug_struct("Session");
        session.field("me", &self.driver.settings.me).field("confirmed_tick", &self.confirmed_tick());
        session.finish_non_exhaustive()
    }
}
