//! Keeps from ggrs every message that could make it panic or allocate without bound.
//!
//! | A message that | would make ggrs 0.13 |
//! |---|---|
//! | claims a long run of bytes | allocate that much, up to 2^62 |
//! | ends inside a run's length | index out of bounds |
//! | holds input for a far frame, or for over 128 | fail the input queue's assertion, or overflow |
//! | holds input, from a spectator | fail an assertion on the player's number |
//! | says that a player has disconnected | load a frame that it does not hold |
//! | reports a checksum | overflow, grow a map for ever, or fail a spectator's assertion |
//! | answers a ping with an old time | overflow |
//!
//! ggrs also drops a player who leaves 128 inputs unacknowledged, which can fail as a claimed disconnect does.
//! [`Guard::is_congested`] tells the session to wait before that.

use ggrs::{Frame, NULL_FRAME};

use crate::Peer;
use crate::input::Packed;
use crate::setup::{MAX_INPUT_DELAY, MAX_PREDICTION};
use crate::wire::{Body, Inputs};

/// How many inputs ggrs queues for a player, and how many it keeps for sending again.
const QUEUE: Frame = 128;

/// The furthest that a player's input can honestly lie past our frame: our input runs ahead of us, that player
/// predicts past it, and its input runs ahead of that.
const PLAYER_LEAD: Frame = (MAX_INPUT_DELAY + MAX_PREDICTION + MAX_INPUT_DELAY + 2) as Frame;
const _: () = assert!(PLAYER_LEAD + MAX_PREDICTION as Frame + 4 < QUEUE);

/// What has passed between ggrs and one peer.
pub struct Guard {
    peer: Peer,
    players: usize,
    /// The newest frames of input: ours that was sent, ours that was acknowledged, and the peer's that ggrs took.
    sent: Frame,
    acked: Frame,
    received: Frame,
}

impl Guard {
    pub fn new(peer: Peer, players: usize) -> Self {
        Self { peer, players, sent: NULL_FRAME, acked: NULL_FRAME, received: NULL_FRAME }
    }

    /// Whether ggrs, now at `frame`, may see this message.
    pub fn admits(&mut self, body: &Body, frame: Frame) -> bool {
        let ack = match body {
            Body::SyncRequest(_) | Body::SyncReply(_) => return true,
            Body::InputAck(ack) => *ack,
            Body::Input(inputs) if self.is_sound(inputs, frame) => inputs.ack,
            _ => return false,
        };
        if ack <= self.sent {
            self.acked = self.acked.max(ack);
        }
        ack <= self.sent
    }

    fn is_sound(&self, inputs: &Inputs, frame: Frame) -> bool {
        let lead = match self.peer {
            Peer::Player(_) => PLAYER_LEAD,
            // A spectator's queue is a ring, and it notices when that has been overrun.
            Peer::Host => 2 * QUEUE,
            Peer::Spectator(_) => return false,
        };
        let senders = if self.peer == Peer::Host { self.players } else { 1 };
        let last = count(&inputs.bytes, senders).and_then(|count| inputs.first.checked_add(count - 1));
        !inputs.disconnect
            && inputs.players.len() == self.players
            && inputs.players.iter().all(|(disconnected, _)| !disconnected)
            && inputs.first >= 0
            && last.is_some_and(|last| last <= frame.saturating_add(lead))
    }

    /// Takes note of what ggrs sends. Returns whether it holds input that has not been sent before.
    pub fn sending(&mut self, body: &Body) -> bool {
        let before = self.sent;
        match body {
            Body::Input(inputs) => {
                let senders = if matches!(self.peer, Peer::Spectator(_)) { self.players } else { 1 };
                self.sent = count(&inputs.bytes, senders).map_or(self.sent, |count| inputs.first + count - 1);
            }
            Body::InputAck(ack) => self.received = *ack,
            _ => {}
        }
        self.sent > before
    }

    pub fn received(&self) -> Frame {
        self.received
    }

    pub fn unacknowledged(&self) -> Frame {
        self.sent - self.acked
    }

    pub fn is_congested(&self) -> bool {
        self.unacknowledged() > QUEUE - 8
    }
}

/// How many frames of input these bytes hold, if they are whole frames of `senders` players each, and few enough.
///
/// ggrs puts a 16-bit length before each frame's bytes, and then codes runs. A run starts with a varint: `n << 1`
/// before `n` plain bytes, or `n << 2 | 1` for `n` zeros, or `n << 2 | 3` for `n` bytes of 255.
fn count(mut coded: &[u8], senders: usize) -> Option<Frame> {
    let size = senders * Packed::SIZE;
    let most = (QUEUE as usize + 1) * (2 + size);
    let mut plain = Vec::new();
    while !coded.is_empty() {
        let digits = coded.iter().take(3).position(|byte| byte & 0x80 == 0)? + 1;
        let run = coded.split_off(..digits)?.iter().rev().fold(0, |run, byte| run << 7 | usize::from(byte & 0x7f));
        let len = run >> (1 + (run & 1));
        if plain.len() + len > most {
            return None;
        }
        match run & 3 {
            1 => plain.resize(plain.len() + len, 0),
            3 => plain.resize(plain.len() + len, 255),
            _ => plain.extend_from_slice(coded.split_off(..len)?),
        }
    }
    let whole = |frame: &[u8]| frame.len() == 2 + size && frame[..2] == (size as u16).to_le_bytes();
    (!plain.is_empty() && plain.chunks(2 + size).all(whole)).then_some((plain.len() / (2 + size)) as Frame)
}
