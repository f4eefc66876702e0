//! A twin of `ggrs::Message`, whose fields are private. The two have one encoding, so each converts to the other.
//!
//! A socket carries nothing but that type, so our own [notes](crate::note) travel in it too, under a magic
//! number that ggrs never uses.

use bincode::Options;
use ggrs::{Frame, Message};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The largest datagram that is read. A session sends none over 1,200 bytes.
pub const MAX_DATAGRAM: usize = 32 * 1024;

/// The magic number of ggrs's handshake, instead of its random one, and of a [stream](crate::stream) of input.
pub const GGRS: u16 = 0xdaca;
pub const NOTE: u16 = 0;
/// Every player's input for confirmed ticks, which those who remain send each other when a player has gone.
pub const CONFIRMED: u16 = 0xdacb;

#[derive(Clone, Serialize, Deserialize)]
pub struct Packet {
    pub magic: u16,
    pub body: Body,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Body {
    SyncRequest(u32),
    SyncReply(u32),
    Input(Inputs),
    InputAck(Frame),
    QualityReport { advantage: i16, ping: u128 },
    QualityReply(u128),
    ChecksumReport(u128, Frame),
    KeepAlive,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Inputs {
    /// To ggrs, whether each player has disconnected, and its last frame. On the network the frames hold the
    /// session's [tag](crate::note::Terms::tag) instead.
    pub players: Vec<(bool, Frame)>,
    pub disconnect: bool,
    pub first: Frame,
    pub ack: Frame,
    pub bytes: Vec<u8>,
}

impl Inputs {
    pub fn new(players: usize, tag: i32, (first, bytes): (Frame, Vec<u8>), ack: Frame) -> Self {
        Self { players: vec![(false, tag); players], disconnect: false, first, ack, bytes }
    }

    pub fn tag(&self) -> Option<i32> {
        Some(self.players.first()?.1)
    }
}

impl Packet {
    pub fn of(message: &Message) -> Option<Self> {
        decode(&encode(message))
    }

    pub fn ggrs(body: Body) -> Self {
        Self { magic: GGRS, body }
    }

    pub fn to_message(&self) -> Message {
        encoding().deserialize(&encode(self)).expect("a packet has the layout of a ggrs message")
    }
}

fn encoding() -> impl Options {
    bincode::options().with_fixint_encoding()
}

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(128);
    encoding().serialize_into(&mut bytes, value).expect("messages hold only numbers and lists");
    bytes
}

/// `None` unless `bytes` are exactly one `T`. Whatever length a list claims, serde reserves at most 1 MiB for it.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    (bytes.len() <= MAX_DATAGRAM).then(|| encoding().deserialize(bytes).ok())?
}
