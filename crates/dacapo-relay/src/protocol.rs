//! The messages between a relay and its clients. `docs/relay-protocol.md` says in which order they come.

use std::collections::BTreeMap;

pub use bytes::Bytes;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Reason, Token};

/// Rises with any change to these messages. The start of `Hello`, and all of `Closed`, never change.
pub const VERSION: u32 = 1;

/// The most bytes in one player's input for one tick.
pub const INPUT_BYTES: usize = 128;
/// The most bytes in one command.
pub const COMMAND_BYTES: usize = 128 << 10;
/// The most bytes in a message to the relay.
pub const TO_RELAY_BYTES: usize = 256 << 10;
/// The most bytes in a message to a client.
pub const TO_CLIENT_BYTES: usize = 1 << 20;
/// The most bytes in a message that may be lost. It fits in one packet on any path that QUIC accepts.
pub const DATAGRAM_BYTES: usize = 1000;
/// The most bytes in a room's name or a password.
pub const NAME_BYTES: usize = 256;
/// The most seats in a room.
pub const SEATS: u16 = 256;
/// How many ticks ahead of the room an input or a command may be.
pub const AHEAD: u64 = 1024;
/// The size of the pieces in which a save travels.
pub const CHUNK_BYTES: usize = 16 << 10;
/// What a message counts for against a client's rate, besides its bytes.
pub const MESSAGE_COST: usize = 32;

/// A message from a client.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ToRelay {
    /// The first message, with the protocol's version.
    Hello(u32, Box<Hello>),
    /// The client's clock, which comes back in a `Pong`.
    Ping(f64),
    /// The inputs of consecutive ticks.
    Inputs { first: u64, inputs: Vec<Bytes> },
    /// The seat's next command, for this tick or the first one after it that is still open.
    Command { tick: u64, bytes: Bytes },
    /// Confirmed ticks, rising, each with its checksum.
    Checksums(Vec<(u64, u64)>),
    /// The answer to `SaveWanted`.
    SaveOffer { request: u32, tick: u64, checksum: u64, length: u64 },
    /// The next piece of the save that was offered.
    SaveChunk { request: u32, bytes: Bytes },
    /// How many bytes of the save that follows `Start` have arrived.
    Got(u64),
    /// The world is at the tick of `Start`.
    Ready,
    /// The save that followed `Start` did not load, or had another checksum.
    BadSave,
    /// The client is leaving for good.
    Bye,
}

/// A message from the relay.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ToClient {
    /// The last message.
    Closed { reason: Reason, detail: String },
    /// The client is in the room.
    Welcome(Welcome),
    /// Where the client starts, or starts again. A save of `length` bytes follows, unless that is 0.
    Start { tick: u64, checksum: u64, table: Table, length: u64 },
    /// The next piece of that save.
    SaveChunk(Bytes),
    /// The encoded [`Record`]s of consecutive ticks.
    Records { first: u64, records: Vec<Bytes> },
    /// The room's clock in ticks when the ping arrived, and the last tick whose checksum has been judged.
    Pong { sent: f64, position: f64, agreed: u64 },
    /// The client's checksum of this tick is not the room's. A `Start` follows.
    Desync { tick: u64 },
    /// Asks for a save of the first checksummed tick from this one on that the client still has.
    SaveWanted { request: u32, tick: u64 },
    /// How many bytes of that save have arrived. The first, with 0, accepts the offer.
    Got { request: u32, bytes: u64 },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hello {
    pub room: String,
    pub password: String,
    pub role: Role,
    pub token: Option<Token>,
    /// What must be the same for everyone in the room, by name.
    pub parts: BTreeMap<String, String>,
    /// The tick and the checksum of the client's world. If the room has had that state, no save is needed.
    pub state: (u64, u64),
    /// If the room does not exist, it is opened from the client's world, on these terms.
    pub opens: Option<Terms>,
    /// The seats that are taken in the client's world. A room that opens from it starts by emptying them.
    pub seated: Vec<u16>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Role {
    Player,
    Spectator,
    /// A trusted world beside the relay, with the relay's key.
    Keeper(String),
}

/// What the client that opens a room decides.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Terms {
    /// Seconds a tick.
    pub delta: f32,
    pub seats: u16,
    /// Ticks from one checksum to the next.
    pub checksum_every: u32,
    /// For how many ticks a missing input is replaced by the last one.
    pub repeat: u32,
    /// Seconds for which a vanished player's seat is given to nobody else.
    pub hold: f32,
}

impl Terms {
    /// Says which term is out of range.
    pub fn check(&self) -> Result<(), String> {
        let Self { delta, seats, checksum_every, hold, .. } = *self;
        if !(1.0 / 240.0..=1.0).contains(&delta) {
            Err(format!("a tick must last from 1/240 s to 1 s, not {delta} s"))
        } else if !(1..=SEATS).contains(&seats) {
            Err(format!("a room has 1 to {SEATS} seats, not {seats}"))
        } else if checksum_every == 0 || checksum_every as f32 * delta > 5.001 {
            Err(format!("checksums must be from 1 tick to 5 s apart, not {checksum_every} ticks"))
        } else if !(0.0..=86_400.0).contains(&hold) {
            Err(format!("a seat is held for at most a day, not {hold} s"))
        } else {
            Ok(())
        }
    }

    /// How many ticks cover some seconds.
    pub fn ticks(&self, seconds: f64) -> u64 {
        (seconds / f64::from(self.delta)).ceil() as u64
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Welcome {
    /// Tells this room from an earlier one of the same name.
    pub room: u64,
    pub terms: Terms,
    /// A player's seat, and its key.
    pub token: Option<Token>,
    /// The number that the seat's next command gets.
    pub next_command: u64,
    /// The most bytes that the client may send a second.
    pub rate: u32,
}

/// All that reaches the game in one tick.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// A seat is in at most one of these two.
    pub left: Vec<u16>,
    pub joined: Vec<u16>,
    /// The inputs that differ from the tick before. No bytes stand for the default input.
    pub inputs: Vec<(u16, Bytes)>,
    /// Each with its seat and its number.
    pub commands: Vec<(u16, u64, Bytes)>,
}

/// The input of each seat that is taken, after some record.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Table(pub BTreeMap<u16, Bytes>);

impl Table {
    pub fn apply(&mut self, record: &Record) {
        for seat in &record.left {
            self.0.remove(seat);
        }
        self.0.extend(record.joined.iter().map(|&seat| (seat, Bytes::new())));
        for (seat, input) in &record.inputs {
            self.0.entry(*seat).and_modify(|held| held.clone_from(input));
        }
    }
}

pub fn encode(message: &impl Serialize) -> Bytes {
    postcard::to_allocvec(message).expect("the protocol's types can all be encoded").into()
}

/// `None` unless the bytes are exactly one `T`.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    postcard::take_from_bytes(bytes).ok().and_then(|(message, rest)| rest.is_empty().then_some(message))
}

/// The version in a `Hello`, which can be read even if the rest cannot.
pub fn hello_version(bytes: &[u8]) -> Option<u32> {
    postcard::take_from_bytes::<(u32, u32)>(bytes).ok().and_then(|((kind, version), _)| (kind == 0).then_some(version))
}
