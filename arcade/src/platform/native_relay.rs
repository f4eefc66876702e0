//! Reaching a relay from a process, and hosting one.

use super::{now, print_note, wait_a_moment};
use anyhow::{Context, Result};
use dacapo_online::{Link, Quic, Relay, RelayConfig, Token};
use std::net::SocketAddr;

/// The most seconds for which a host that has reached the last tick waits for the others to reach it.
const PATIENCE: f64 = 10.0;

/// A link to the relay at an address.
pub fn link(address: &str) -> Result<Box<dyn Link>> {
    let link = Quic::new(address).context("--join")?;
    // No authority vouches for a machine on a LAN.
    if address.parse().is_ok_and(|it: SocketAddr| !it.ip().to_canonical().is_loopback()) {
        print_note(&format!("warning: with no #PIN after {address}, nothing shows that it is the host who answers"));
        return Ok(Box::new(link.with_any_certificate()));
    }
    Ok(Box::new(link))
}

/// Tells the player the token. A file could not tell a restarted process from a second player in the same folder.
pub fn keep_token(_place: &str, token: Token) {
    print_note(&format!("you are player {}; to take this seat back after a crash, add --token {token}", token.seat()));
}

/// There is none: a process is given it with `--token`.
pub fn recall_token(_place: &str) -> Option<Token> {
    None
}

/// A relay in this process.
pub struct Host(Relay);

impl Host {
    /// Starts to listen, and tells the player how others join the room.
    pub fn start(address: &str, room: &str) -> Result<Self> {
        let relay = Relay::start(address, RelayConfig::new().with_rooms(16).with_hosted_room(room));
        let relay = relay.with_context(|| format!("--host {address}"))?;
        let place = match relay.address() {
            address if address.ip().is_unspecified() => format!("THIS_MACHINE:{}", address.port()),
            address => address.to_string(),
        };
        print_note(&format!("others join with: arcade duel --join {place}#{} --room {room:?}", relay.pin()));
        let escape = |byte: u8| match byte.is_ascii_alphanumeric() {
            true => char::from(byte).to_string(),
            false => format!("%{byte:02X}"),
        };
        let room: String = room.bytes().map(escape).collect();
        print_note(&format!("or on the games' page, with: ?game=duel&join={place}&room={room}"));
        Ok(Self(relay))
    }

    /// The hosting player's link.
    pub fn link(&self) -> Box<dyn Link> {
        Box::new(self.0.link())
    }

    /// Waits a while for the others to leave.
    pub fn wait_for_guests(&self) {
        let deadline = now() + PATIENCE;
        while self.0.clients() > 0 && now() < deadline {
            wait_a_moment();
        }
    }
}
