//! What peers tell each other beside ggrs's messages. Each note says all that its sender has to say, so any of
//! them may be lost.
//!
//! ggrs compares only some checksums, never sends one again, and sends none to a spectator. Two peers could
//! then name different ticks, and neither the first, so the checksums travel here instead.

use ggrs::Frame;
use serde::{Deserialize, Serialize};

use crate::Peer;
use crate::wire;

const MARK: &[u8] = b"dacapo";

/// Rises with any change to what goes over the wire. Every version starts a note with the mark and this.
const VERSION: u8 = 2;

#[derive(Serialize, Deserialize)]
pub struct Note {
    pub from: Peer,
    pub to: Peer,
    /// Left out once the receiver has shown that it has accepted them.
    pub terms: Option<Terms>,
    /// Whether the sender has accepted the receiver's terms.
    pub accepted: bool,
    /// The sender's newest frame that rests on no guess.
    pub confirmed: Frame,
    /// The sender knows both sides to be equal after this many ticks, and after each before.
    pub agreed: Frame,
    /// The checksums of the sender's confirmed ticks that follow those.
    pub checksums: Vec<u64>,
    /// How far the receiver's input has arrived past the sender's frame, for ggrs's pacing.
    pub advantage: i16,
    /// The sender's clock, and what the receiver's read one round trip before this arrives.
    pub clock: f64,
    pub echo: Option<f64>,
    pub trouble: Option<Trouble>,
    pub leaving: bool,
}

/// Why the sender is ending its session.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Trouble {
    Mismatch,
    Desync(Frame, [Peer; 2]),
    Lost(Peer),
    Left(Peer),
    /// The receiver is a spectator that is too far behind.
    FellBehind,
}

impl Trouble {
    /// The peer whose going ends the game, if that is the trouble.
    pub fn absentee(self) -> Option<Peer> {
        match self {
            Self::Lost(peer) | Self::Left(peer) => Some(peer),
            _ => None,
        }
    }
}

/// What must be equal for two peers to play.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Terms {
    pub players: usize,
    pub delta: f32,
    pub input_bytes: u8,
    pub detect_desyncs: bool,
    pub registry: u64,
    pub tick: u64,
    pub checksum: u64,
}

impl Note {
    pub fn encode(&self) -> Vec<u8> {
        [MARK, &[VERSION], &wire::encode(self)].concat()
    }

    /// `None` for garbage, and an error for a note of another version.
    pub fn decode(bytes: &[u8]) -> Option<Result<Self, String>> {
        match bytes.strip_prefix(MARK)?.split_first()? {
            (&VERSION, rest) => wire::decode(rest).map(Ok),
            (version, _) => Some(Err(format!("it speaks version {version} of the protocol, and this is {VERSION}"))),
        }
    }
}

impl Terms {
    /// Tells this session's datagrams from late ones of the session before, between the same addresses.
    pub fn tag(&self) -> i32 {
        (self.checksum ^ (self.tick << 3) ^ self.players as u64) as i32
    }

    /// The first way in which a peer's terms differ from these.
    pub fn difference(&self, theirs: &Self) -> Option<String> {
        let differ = |what: &str, show: fn(&Self) -> String| {
            let (there, here) = (show(theirs), show(self));
            (there != here).then(|| format!("{what} is {there} there and {here} here"))
        };
        differ("the number of players", |terms| terms.players.to_string())
            .or_else(|| {
                let difference = differ("the registry's fingerprint", |terms| format!("{:016x}", terms.registry))?;
                Some(difference + "\nhelp: both must register the same names; are they builds of the same game?")
            })
            .or_else(|| differ("the size of an input", |terms| format!("{} bytes", terms.input_bytes)))
            .or_else(|| differ("a tick", |terms| format!("{} seconds", terms.delta)))
            .or_else(|| differ("desync detection", |terms| if terms.detect_desyncs { "on" } else { "off" }.into()))
            .or_else(|| differ("the starting tick", |terms| terms.tick.to_string()))
            .or_else(|| {
                let difference = differ("the starting world's checksum", |terms| format!("{:016x}", terms.checksum))?;
                Some(difference + "\nhelp: start both from the same seed, scene or save")
            })
    }
}
