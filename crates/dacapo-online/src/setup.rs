//! Which room to join, as whom, and on what terms.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;
use std::time::Duration;

use dacapo::{Registry, Schedule};

use crate::protocol::{Hello, NAME_BYTES, Role, TO_RELAY_BYTES, Terms, encode};
use crate::values::Types;
use crate::{Error, Result, Token};

/// Which room to join, as whom, and on what terms.
///
/// A player who finds no room of that name opens it from its own world. The settings that are marked *for the room*
/// count only then: those who join later follow the room's.
#[derive(Clone)]
#[must_use]
pub struct Setup {
    room: String,
    role: Role,
    password: String,
    token: Option<Token>,
    parts: BTreeMap<String, String>,
    opens: bool,
    seats: usize,
    checksum_every: u32,
    repeat: Option<u32>,
    hold: Duration,
    pub(crate) settings: Settings,
}

/// The settings that concern this client alone, and the tick's length.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    pub delta: f32,
    pub input_delay: (u32, u32),
    pub max_prediction: u32,
    pub timeout: f64,
    pub history_ticks: usize,
    pub history_bytes: usize,
    pub replay: bool,
    pub last_tick: u64,
}

impl Setup {
    /// Plays in a room.
    pub fn player(room: impl Into<String>) -> Self {
        let settings = Settings {
            delta: 1.0 / 60.0,
            input_delay: (0, 6),
            max_prediction: 12,
            timeout: 20.0,
            history_ticks: 256,
            history_bytes: 32 << 20,
            replay: false,
            last_tick: u64::MAX,
        };
        Self {
            room: room.into(),
            role: Role::Player,
            password: String::new(),
            token: None,
            parts: BTreeMap::new(),
            opens: true,
            seats: 8,
            checksum_every: 1,
            repeat: None,
            hold: Duration::from_secs(60),
            settings,
        }
    }

    /// Watches a room, with no seat and no prediction.
    pub fn spectator(room: impl Into<String>) -> Self {
        Self { role: Role::Spectator, opens: false, ..Self::player(room).with_max_prediction(0) }
    }

    /// Runs a room's trusted world, on a relay that has this [keeper's key](crate::RelayConfig::with_keeper_key). It has no
    /// seat. It opens the room, gives every save, has the right checksum, and keeps the clock going when nobody plays.
    pub fn keeper(room: impl Into<String>, key: impl Into<String>) -> Self {
        Self { role: Role::Keeper(key.into()), opens: true, ..Self::spectator(room) }
    }

    /// Gives the room's password, or sets it when opening the room. On a relay with a
    /// [gate](crate::RelayConfig::with_gate), it is what the gate is shown.
    pub fn with_password(self, password: impl Into<String>) -> Self {
        Self { password: password.into(), ..self }
    }

    /// Asks for the seat of an earlier [`Client::token`](crate::Client::token). If that has since been given away,
    /// the player gets another.
    pub fn with_token(self, token: Token) -> Self {
        Self { token: Some(token), ..self }
    }

    /// Adds something that must be the same for everyone in the room, such as a mod with its version and its hash. A
    /// client whose parts differ from the room's is refused, and told which. A later part replaces one of its name.
    ///
    /// The registry's types, the schedule's systems, the input and command types, and the tick's length are compared
    /// already.
    pub fn with_part(mut self, name: impl Into<String>, value: impl fmt::Display) -> Self {
        self.parts.insert(name.into(), value.to_string());
        self
    }

    /// Waits for the room instead of opening it, for a client whose own world is not a game to start from.
    pub fn without_opening(self) -> Self {
        Self { opens: false, ..self }
    }

    /// Sets the seconds that a tick stands for, from 1/240 to 1. The default is 1/60.
    pub fn with_delta(mut self, delta: f32) -> Self {
        self.settings.delta = delta;
        self
    }

    /// Sets the number of seats *for the room*, from 1 to 256. The default is 8.
    pub fn with_seats(self, seats: usize) -> Self {
        Self { seats, ..self }
    }

    /// Sets, *for the room*, how long the seat of a player who vanishes is given to nobody else. The default is 60 s.
    pub fn with_seat_hold(self, hold: Duration) -> Self {
        Self { hold, ..self }
    }

    /// Sets, *for the room*, for how many ticks a missing input is replaced by the one before. After that it is the
    /// default input. The default is a quarter of a second's worth; use 0 if an input must never count twice.
    pub fn with_input_repeat(self, ticks: u32) -> Self {
        Self { repeat: Some(ticks), ..self }
    }

    /// Sets, *for the room*, the ticks from one checksum to the next: at most 5 s worth. The default is 1.
    pub fn with_checksum_every(self, ticks: u32) -> Self {
        Self { checksum_every: ticks, ..self }
    }

    /// Sets the ticks for which local input may be held back, up to 60. The default is `0..=6`. Within the range, the
    /// delay is a third of the round trip. It goes past it only where prediction could not cover the rest.
    pub fn with_input_delay(mut self, ticks: RangeInclusive<u32>) -> Self {
        self.settings.input_delay = ticks.into_inner();
        self
    }

    /// Sets the most ticks that are run on a guess, up to 32. The default is 12. With 0 the game is lockstep: no tick
    /// is run twice, and input takes a round trip to show.
    pub fn with_max_prediction(mut self, ticks: u32) -> Self {
        self.settings.max_prediction = ticks;
        self
    }

    /// Sets how long the client tries to reach the room, at first and after each break. The default is 20 s.
    pub fn with_timeout(mut self, timeout: Duration) -> Self {
        self.settings.timeout = timeout.as_secs_f64();
        self
    }

    /// Sets the most ticks in [`Client::history`](crate::Client::history). The default is 256.
    pub fn with_history(mut self, ticks: usize) -> Self {
        self.settings.history_ticks = ticks;
        self
    }

    /// Sets the most bytes in the history, as `History::bytes` counts them. The default is 32 MiB. Whatever the limits,
    /// it keeps the confirmed tick and the guesses after it.
    pub fn with_history_budget(mut self, bytes: usize) -> Self {
        self.settings.history_bytes = bytes;
        self
    }

    /// Records the match from the moment of joining, for [`Client::replay`](crate::Client::replay).
    pub fn with_replay(mut self) -> Self {
        self.settings.replay = true;
        self
    }

    /// Stops this client at one of the room's ticks. The room goes on for the others.
    pub fn with_last_tick(mut self, tick: u64) -> Self {
        self.settings.last_tick = tick;
        self
    }

    /// Checks the settings. Returns the first message but for the world's state, and the terms for opening a room.
    pub(crate) fn hello(&self, registry: &Registry, schedule: &Schedule, types: &Types) -> Result<(Hello, Terms)> {
        let Settings { delta, input_delay: (least, most), max_prediction, .. } = self.settings;
        let seats = u16::try_from(self.seats);
        let terms = Terms {
            delta,
            seats: seats.map_err(|_| Error::setup(format_args!("a room cannot have {} seats", self.seats)))?,
            checksum_every: self.checksum_every,
            repeat: self.repeat.unwrap_or((0.25 / delta).round() as u32),
            hold: self.hold.as_secs_f32(),
        };
        terms.check().map_err(Error::setup)?;
        let require = |holds: bool, problem: String| if holds { Ok(()) } else { Err(Error::setup(problem)) };
        let (name, password) = (self.room.len(), self.password.len());
        require((1..=NAME_BYTES).contains(&name), format!("a room's name has 1 to {NAME_BYTES} bytes, not {name}"))?;
        require(password <= NAME_BYTES, format!("a password has at most {NAME_BYTES} bytes, not {password}"))?;
        require(least <= most && most <= 60, format!("the input delay must lie in 0..=60, not {least}..={most}"))?;
        // An event that has been read is kept for 64 ticks, within which it must be confirmed.
        require(max_prediction <= 32, format!("the prediction is at most 32 ticks, not {max_prediction}"))?;

        let mut parts = registry.signatures();
        let mut place = "it first".to_owned();
        for system in schedule.systems()? {
            let after = format!("it after `{}`", system.name());
            parts.insert(format!("system {}", system.name()), std::mem::replace(&mut place, after));
        }
        let [input, command] = types.shapes.map(|shape| format!("shape {shape:016x}"));
        let own = [("input type", input), ("command type", command), ("tick length", format!("{delta} s"))];
        parts.extend(own.map(|(name, value)| (name.to_owned(), value)));
        for (name, value) in &self.parts {
            let is_new = parts.insert(name.clone(), value.clone()).is_none();
            require(is_new, format!("the part {name:?} is compared already; give yours another name"))?;
        }

        let Self { room, password, role, token, .. } = self.clone();
        let opens = self.opens.then_some(terms);
        let hello = Hello { room, password, role, token, parts, state: (0, 0), opens, seated: Vec::new() };
        let (bytes, most) = (encode(&hello).len(), TO_RELAY_BYTES - 1024);
        require(bytes <= most, format!("the parts to compare take {bytes} bytes, and the most is {most}"))?;
        Ok((hello, terms))
    }
}

/// Leaves the secrets out.
impl fmt::Debug for Setup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Setup").field("room", &self.room).field("settings", &self.settings).finish_non_exhaustive()
    }
}
