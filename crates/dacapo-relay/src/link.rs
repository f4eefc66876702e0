//! What a client sees of a relay: its connection, its seat's token, and why it was sent away.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A client's connection to a relay, which carries whole messages. No method may wait for the network.
///
/// `Quic` is the one for native programs. In a browser, implement it on a WebSocket: one binary message for each.
pub trait Link: Send + Sync + 'static {
    /// Starts to connect, and forgets the earlier connection with all that it had not delivered. What is sent from
    /// here on waits until the new one is up.
    fn open(&mut self);

    /// Sends a message, reliably and in order.
    fn send(&mut self, message: &[u8]);

    /// Sends a message of at most 1,000 bytes that may be lost, and should not wait behind others.
    fn send_datagram(&mut self, message: &[u8]) {
        self.send(message);
    }

    /// The next message that has arrived in either way, if any has.
    ///
    /// # Errors
    /// With the cause, if the connection has ended or could not be made, once its messages have all been taken.
    fn receive(&mut self) -> Result<Option<Vec<u8>>, String>;
}

impl Link for Box<dyn Link> {
    fn open(&mut self) {
        (**self).open();
    }

    fn send(&mut self, message: &[u8]) {
        (**self).send(message);
    }

    fn send_datagram(&mut self, message: &[u8]) {
        (**self).send_datagram(message);
    }

    fn receive(&mut self) -> Result<Option<Vec<u8>>, String> {
        (**self).receive()
    }
}

/// Why a relay refused a client, or sent it away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Reason {
    /// It has another game than the room, or another version of the protocol than the relay.
    Mismatch,
    /// Its password, or its keeper's key, is wrong.
    Password,
    /// The room has no free seat, or the relay no place for another room.
    Full,
    /// The room is not open, and this client cannot open it.
    NoRoom,
    /// It sent too much, or something that no client sends.
    Limit,
    /// Nothing was heard from it for too long.
    Silent,
    /// Another connection came with its token.
    Replaced,
    /// Its world differed from the room's again and again.
    Desync,
    /// Nobody could give it a save.
    NoSave,
    /// The relay is shutting down.
    Shutdown,
}

/// The key to a seat. A player who comes back with it gets the same seat, and takes it from any older connection.
///
/// It prints as text and parses from it, so that a game can keep it through a restart. Keep it secret.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Token {
    pub(crate) seat: u16,
    pub(crate) secret: u128,
}

impl Token {
    /// The seat's number.
    pub fn seat(&self) -> usize {
        self.seat.into()
    }
}

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{:032x}", self.seat, self.secret)
    }
}

/// Leaves the secret out.
impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Token").field("seat", &self.seat).finish_non_exhaustive()
    }
}

/// White space around the text, and a byte order mark, are ignored.
impl FromStr for Token {
    type Err = std::io::Error;

    fn from_str(text: &str) -> std::io::Result<Self> {
        let parts = text.trim_start_matches('\u{feff}').trim().split_once('-').filter(|(_, secret)| secret.len() == 32);
        let token = parts.and_then(|(seat, secret)| {
            Some(Self { seat: seat.parse().ok()?, secret: u128::from_str_radix(secret, 16).ok()? })
        });
        let rule = "a token is a seat's number, a dash and 32 hexadecimal digits";
        token.ok_or_else(|| std::io::Error::new(std::io::ErrorKind::InvalidInput, rule))
    }
}
