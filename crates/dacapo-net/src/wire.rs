//! A twin of `ggrs::Message`, whose fields are private. The two have one encoding, so each converts to the other.
//!
//! A socket carries nothing but that type, so our own [notes](crate::note) travel in it too, under a magic
//! number that ggrs never uses.

use bincode::Options;
use ggrs::{Frame, Message};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Above the worst case: 129 ticks of four players' input that does not compress, on its way to a spectator.
pub const MAX_DATAGRAM: usize = 32 * 1024;

/// ggrs's messages go out under this number instead of its random one, and come in under no other.
pub const GGRS: u16 = 0xdaca;
pub const NOTE: u16 = 0;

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

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Inputs {
    /// For each player: whether it has disconnected, and its last frame.
    pub players: Vec<(bool, Frame)>,
    pub disconnect: bool,
    pub first: Frame,
    pub ack: Frame,
    pub bytes: Vec<u8>,
}

impl Packet {
    pub fn of(message: &Message) -> Option<Self> {
        decode(&encode(message))
    }

    pub fn note(bytes: Vec<u8>) -> Self {
        Self { magic: NOTE, body: Body::Input(Inputs { bytes, ..Inputs::default() }) }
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
