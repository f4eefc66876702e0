//! One machine's side of an online game.

use std::fmt;
use std::marker::PhantomData;
use std::time::Duration;

use dacapo::{History, Registry, Schedule, World};

use crate::driver::Driver;
use crate::protocol::{COMMAND_BYTES, INPUT_BYTES, Role};
use crate::values::{Types, pack};
use crate::{DesyncSaves, Error, Link, Payload, Setup, Token};

/// One machine's side of an online game whose input type is `I`, and whose players' commands are `C`s.
///
/// Call [`advance`](Self::advance) once a frame instead of running the schedule. From the start on, only the client
/// may change the world's state or queue input: an edit on one machine is a desync. Views run as they always do.
///
/// Dropping a client tells the room that it has left.
///
/// ```
/// # use dacapo::prelude::*;
/// # use dacapo_online::{Client, RelayConfig, Setup, Simulation};
/// # let (mut world, game, registry, mut view) = (World::new(), Schedule::new(), Registry::new(), View::new());
/// # let (frame_seconds, jump_is_down) = (0.016, false);
/// # let link = Simulation::new(RelayConfig::new(), 0).link(0.0, 0.0, 0.0);
/// // Natively: `let link = Quic::new("relay.example.com:7000")?;`
/// let mut client = Client::<bool>::join(Setup::player("lobby"), link, &mut world, game, registry)?;
/// loop {
///     client.advance(&mut world, frame_seconds, |_| jump_is_down)?;
///     view.run(&mut world)?;
/// #   break;
/// }
/// # Ok::<(), dacapo::Error>(())
/// ```
pub struct Client<I, C = ()> {
    driver: Box<Driver>,
    types: PhantomData<fn(I, C)>,
}

/// Where a client stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// It is on its way into the room, at first or after a break. The world stands still.
    Connecting,
    /// Ticks run as time passes.
    Playing,
    /// It is in the room but not abreast of it: it is catching up, waiting for records, or being repaired.
    Waiting,
    /// The world is at the [last tick](Setup::with_last_tick), which is confirmed.
    Finished,
}

/// Something that happened, and did not end the game. See [`Client::notices`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notice {
    /// This seat has been taken, perhaps by this client.
    Joined(usize),
    /// This seat has been left.
    Left(usize),
    /// The connection broke, or could not be made. The client tries again until its timeout.
    #[non_exhaustive]
    Interrupted {
        /// Why.
        cause: String,
    },
    /// It is in the room, after an interruption.
    Resumed,
    /// Its world differs from the room's. It stands still until it is repaired.
    #[non_exhaustive]
    Desync {
        /// The first checksummed tick that differs.
        tick: u64,
    },
    /// Its world has been replaced with the room's. See [`Client::desync_saves`].
    Repaired,
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Joined(seat) => write!(f, "player {seat} has joined"),
            Self::Left(seat) => write!(f, "player {seat} has left"),
            Self::Interrupted { cause } => write!(f, "{cause}; trying again"),
            Self::Resumed => f.write_str("connected"),
            Self::Desync { tick } => write!(f, "desync at tick {tick}: this world differs from the room's"),
            Self::Repaired => f.write_str("repaired with the room's save"),
        }
    }
}

impl<I: Payload + Default, C: Payload> Client<I, C> {
    /// Starts to join a room, and does not wait. If this client opens the room, `world` is what the game starts from.
    /// Otherwise its state is replaced by the room's, and it needs only the game's hooks and transient resources.
    ///
    /// # Errors
    /// If a setting is out of range, the schedule could not run, or the world holds state that is `no_clone` or not in
    /// the registry.
    pub fn join(
        setup: Setup,
        link: impl Link,
        world: &mut World,
        schedule: Schedule,
        registry: Registry,
    ) -> Result<Self, Error> {
        pack(&I::default(), INPUT_BYTES, || "the default input".to_owned())?;
        let driver = Driver::new(&setup, Box::new(link), world, schedule, registry, Types::of::<I, C>())?;
        Ok(Self { driver: Box::new(driver), types: PhantomData })
    }

    /// Talks to the relay, corrects the ticks that were guessed wrong, and runs those that are due after `elapsed`
    /// more seconds: none, one, or up to 8. `elapsed` should be real time. A negative or non-finite one counts as none.
    ///
    /// `input` is asked for the local player's input once for each tick that it is in time for. It is never asked
    /// without a seat, or while the client is far behind.
    ///
    /// # Errors
    /// Any error ends the client. The world is put back to the last confirmed tick.
    pub fn advance(
        &mut self,
        world: &mut World,
        elapsed: f32,
        mut input: impl FnMut(&World) -> I,
    ) -> Result<Status, Error> {
        let mut packed =
            |world: &World| pack(&input(world), INPUT_BYTES, || format!("the input given at tick {}", world.tick()));
        self.driver.advance(world, elapsed, &mut packed)
    }

    /// Gives a command, which the rules of one later tick see through [`dacapo::PlayerCommands`]. A player's commands
    /// arrive once each and in order, also through a reconnection to the same seat. One may be given at any time.
    ///
    /// # Errors
    /// If it takes over 128 KiB, 4 MiB of commands are waiting to be sent, or this client is no player or has ended.
    /// The command is dropped then, and the game goes on.
    pub fn command(&mut self, command: &C) -> Result<(), Error> {
        if self.driver.is_over() {
            return Err(Error::Over);
        }
        if self.driver.hello.role != Role::Player {
            return Err(Error::setup("only a player can give a command"));
        }
        self.driver.outgoing.add_command(pack(command, COMMAND_BYTES, || "the command".to_owned())?)
    }
}

impl<I, C> Client<I, C> {
    /// Leaves the room, which frees the seat, and puts the world back to the last confirmed tick. From there it can be
    /// played on alone.
    ///
    /// # Errors
    /// If `world` is not the client's.
    pub fn leave(mut self, world: &mut World) -> Result<(), Error> {
        self.driver.leave(world)
    }

    /// What has happened since the last call. The newest 1,024 are kept.
    pub fn notices(&mut self) -> impl Iterator<Item = Notice> + '_ {
        self.driver.notices.drain(..)
    }

    /// This player's seat, once it has one. It is the number by which the rules know the player.
    pub fn seat(&self) -> Option<usize> {
        self.driver.seat().map(usize::from)
    }

    /// The key to that seat. The client uses it by itself after a break; keep it for [`Setup::with_token`] to come back
    /// after a crash or a reload.
    pub fn token(&self) -> Option<Token> {
        self.driver.welcome?.token
    }

    /// The seats that are taken at the confirmed tick, rising.
    pub fn players(&self) -> impl Iterator<Item = usize> + '_ {
        self.driver.timeline.table.0.keys().map(|&seat| seat.into())
    }

    /// The newest tick that rests on no guess. It goes back only when a save is loaded.
    pub fn confirmed_tick(&self) -> u64 {
        self.driver.timeline.confirmed
    }

    /// The checksum of a confirmed tick, if it is among the last 1,024 that were taken since a save was loaded.
    pub fn checksum(&self, tick: u64) -> Option<u64> {
        self.driver.timeline.checksum(tick)
    }

    /// The last ticks, with their input. Those after the confirmed tick, if it has any, rest on guesses.
    pub fn history(&self) -> &History {
        &self.driver.timeline.history
    }

    /// After [`Notice::Repaired`], the two states that differed, unless this client's history was too short.
    pub fn desync_saves(&self) -> Option<&DesyncSaves> {
        self.driver.desync_saves.as_ref()
    }

    /// The match from where this client joined to the confirmed tick, as the contents of a replay file. Where the client
    /// loaded a save, playback jumps. It can be called at any time, also after an error.
    ///
    /// # Errors
    /// Without [`Setup::with_replay`], or before the client has been in the room.
    pub fn replay(&mut self, world: &mut World) -> Result<Vec<u8>, Error> {
        let none =
            || Error::setup("there is no replay: it needs `Setup::with_replay`, and starts on entering the room");
        self.driver.timeline.replay(world)?.ok_or_else(none)
    }

    /// How many ticks have been run again in all.
    pub fn rerun_ticks(&self) -> u64 {
        self.driver.timeline.rerun_ticks
    }

    /// The mean round trip to the relay over the last two seconds, once there has been one.
    pub fn ping(&self) -> Option<Duration> {
        Duration::try_from_secs_f64(self.driver.clock.round_trip()?.max(0.0)).ok()
    }

    /// For how many ticks local input is held back at present.
    pub fn input_delay(&self) -> u32 {
        self.driver.clock.input_delay()
    }

    /// How far the present lies past the last tick, from 0 to 1, for drawing between ticks.
    pub fn fraction(&self) -> f32 {
        let shown = self.driver.timeline.shown() as f64;
        self.driver.clock.position().map_or(0.0, |position| (position - shown).clamp(0.0, 1.0) as f32)
    }
}

impl<I, C> fmt::Debug for Client<I, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut client = f.debug_struct("Client");
        client.field("seat", &self.seat()).field("confirmed_tick", &self.confirmed_tick()).finish_non_exhaustive()
    }
}
