//! Who takes part in a session, and its settings.

use std::fmt;
use std::ops::RangeInclusive;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::timeline::{KEPT, Limits};
use crate::{Error, Result};

/// Someone who takes part in a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Peer {
    /// A player, counted from 0.
    Player(usize),
    /// A spectator, counted from 0 in the order in which its host listed them. To itself, each is number 0.
    Spectator(usize),
    /// To a spectator, the player who sends it the game.
    Host,
}

impl fmt::Display for Peer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Player(number) => write!(f, "player {number}"),
            Self::Spectator(number) => write!(f, "spectator {number}"),
            Self::Host => f.write_str("the host"),
        }
    }
}

/// Who takes part in a session, at addresses of type `A`, and its settings.
///
/// [`Session::start`](crate::Session::start) checks the ranges given here.
#[derive(Clone, Debug)]
#[must_use]
pub struct Setup<A> {
    pub(crate) peers: Vec<(Peer, A)>,
    pub(crate) settings: Settings,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    pub me: Peer,
    pub players: usize,
    pub delta: f32,
    pub input_delay: usize,
    pub max_prediction: usize,
    pub timeout: Duration,
    pub connect_timeout: Duration,
    pub detect_desyncs: bool,
    pub last_tick: Option<u64>,
    pub history: Limits,
}

impl Settings {
    /// How long to wait for a peer to run a tick: the timeout, unless a few ticks take longer than that.
    pub fn patience(&self) -> Duration {
        self.timeout.max(Duration::from_secs_f32(4.0 * self.delta))
    }

    /// How many ticks a spectator may be behind: those of a break as long as the timeout, and a round trip's.
    pub fn spectator_lag(&self) -> i32 {
        KEPT + (self.timeout.as_secs_f32() / self.delta).min(65_536.0) as i32
    }
}

pub(crate) const MAX_INPUT_DELAY: usize = 15;
pub(crate) const MAX_PREDICTION: usize = 32;

impl<A> Setup<A> {
    /// Plays as player `number`, counted from 0. `others` are the other players' addresses, in the order of
    /// their numbers. There are two to four players in all.
    pub fn player(number: usize, others: impl IntoIterator<Item = A>) -> Self {
        let peers: Vec<_> = (0..).filter(|&other| other != number).map(Peer::Player).zip(others).collect();
        Self::new(Peer::Player(number), peers.len() + 1, peers)
    }

    /// Watches a game of `players` players. The player at `host` must list this peer in
    /// [`with_spectator`](Self::with_spectator). A spectator runs only confirmed ticks.
    pub fn spectator(host: A, players: usize) -> Self {
        Self::new(Peer::Spectator(0), players, vec![(Peer::Host, host)])
    }

    fn new(me: Peer, players: usize, peers: Vec<(Peer, A)>) -> Self {
        let settings = Settings {
            me,
            players,
            delta: 1.0 / 60.0,
            input_delay: 2,
            max_prediction: 12,
            timeout: Duration::from_secs(5),
            connect_timeout: Duration::from_secs(60),
            detect_desyncs: true,
            last_tick: None,
            history: Limits::default(),
        };
        Self { peers, settings }
    }

    /// Sends the game to a spectator, who must be there at the start.
    pub fn with_spectator(mut self, address: A) -> Self {
        let number = self.peers.iter().filter(|peer| matches!(peer.0, Peer::Spectator(_))).count();
        self.peers.push((Peer::Spectator(number), address));
        self
    }

    /// Sets the seconds that a tick stands for, from 1/240 to 1. The default is 1/60. All peers must agree.
    pub fn with_delta(mut self, seconds: f32) -> Self {
        self.settings.delta = seconds;
        self
    }

    /// Holds the local input back for 0 to 15 ticks, which makes the others' rollbacks that much shorter.
    /// The default is 2.
    pub fn with_input_delay(mut self, ticks: usize) -> Self {
        self.settings.input_delay = ticks;
        self
    }

    /// Runs at most this many ticks on a guess, from 2 to 32, and then waits. The default is 12.
    pub fn with_max_prediction(mut self, ticks: usize) -> Self {
        self.settings.max_prediction = ticks;
        self
    }

    /// Gives a peer up after this much silence. The default is 5 seconds.
    pub fn with_timeout(mut self, timeout: Duration) -> Self {
        self.settings.timeout = timeout;
        self
    }

    /// Waits this long for everyone to turn up. The default is 60 seconds.
    pub fn with_connect_timeout(mut self, timeout: Duration) -> Self {
        self.settings.connect_timeout = timeout;
        self
    }

    /// Turns the checksum of each tick off or on. It is on by default. All peers must agree.
    pub fn with_desync_detection(mut self, on: bool) -> Self {
        self.settings.detect_desyncs = on;
        self
    }

    /// Keeps at most this many ticks in the [history](crate::Session::history). The default is 256. Ticks that a
    /// rollback or a desync may still need are kept regardless.
    pub fn with_history(mut self, ticks: usize) -> Self {
        self.settings.history.ticks = ticks;
        self
    }

    /// Keeps at most this many bytes in the [history](crate::Session::history), as `History::bytes` counts them.
    /// The default is 32 MiB. Ticks that a rollback or a desync may still need are kept regardless.
    pub fn with_history_budget(mut self, bytes: usize) -> Self {
        self.settings.history.bytes = bytes;
        self
    }

    /// Stops the world at this tick. The session is [`Finished`](crate::Status::Finished) once every peer has
    /// confirmed it.
    pub fn with_last_tick(mut self, tick: u64) -> Self {
        self.settings.last_tick = Some(tick);
        self
    }
}

impl<A: PartialEq + fmt::Debug> Setup<A> {
    pub(crate) fn check(&self) -> Result {
        let Settings { me, players, delta, input_delay, max_prediction, .. } = self.settings;
        within("the number of players", players, 2..=4)?;
        match me {
            Peer::Player(number) => within("the player's number", number, 0..=players - 1)?,
            _ if self.peers.len() > 1 => return Err(Error::setup("a spectator cannot have spectators")),
            _ => {}
        }
        within("a tick's seconds", delta, 1.0 / 240.0..=1.0)?;
        within("the input delay", input_delay, 0..=MAX_INPUT_DELAY)?;
        within("the most ticks of prediction", max_prediction, 2..=MAX_PREDICTION)?;
        for (at, (peer, address)) in self.peers.iter().enumerate() {
            if let Some((earlier, _)) = self.peers[..at].iter().find(|earlier| earlier.1 == *address) {
                return Err(Error::setup(format!("{earlier} and {peer} both have the address {address:?}")));
            }
        }
        Ok(())
    }
}

pub(crate) fn within<T: PartialOrd + fmt::Display>(what: &str, value: T, range: RangeInclusive<T>) -> Result {
    match range.contains(&value) {
        true => Ok(()),
        false => Err(Error::setup(format!("{what} must be from {} to {}, not {value}", range.start(), range.end()))),
    }
}
