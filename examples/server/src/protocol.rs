//! What goes over a connection.

use std::time::Duration;

use renet::{ChannelConfig, ConnectionConfig, SendType};
use serde::{Deserialize, Serialize};

/// Where the server listens unless it is told otherwise.
pub const DEFAULT_ADDRESS: &str = "127.0.0.1:7878";
/// Keeps other programs' clients out.
pub const PROTOCOL_ID: u64 = u64::from_be_bytes(*b"gemrush1");
/// The length of a tick.
pub const TICK: Duration = Duration::from_micros(33_333);

/// Deltas from the server, and their receipts from a client. A lost one is made up for by the next.
pub const LOSSY: u8 = 0;
/// [`Notice`]s from the server, and lists of commands from a client, as JSON.
pub const RELIABLE: u8 = 1;

/// What the server holds of one client's messages, on each channel. It is less than one of renet's slices, so the
/// server never puts a sliced message together: renet 2.0.1 indexes with a slice's number without checking it.
pub const CLIENT_BYTES: usize = 1024;

/// What the server says in words.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Notice {
    /// The client plays in this seat.
    Seated(usize),
    /// The client has no seat, and is disconnected soon.
    TurnedAway(String),
    /// A message or a command did nothing.
    Refused(String),
}

/// The channels, with room for this many bytes from the client on each.
pub fn connection(client_bytes: usize) -> ConnectionConfig {
    let channels = |max_memory_usage_bytes| {
        let reliable = SendType::ReliableOrdered { resend_time: Duration::from_millis(200) };
        let channel = |channel_id, send_type| ChannelConfig { channel_id, max_memory_usage_bytes, send_type };
        vec![channel(LOSSY, SendType::Unreliable), channel(RELIABLE, reliable)]
    };
    ConnectionConfig {
        server_channels_config: channels(1 << 20),
        client_channels_config: channels(client_bytes),
        ..ConnectionConfig::default()
    }
}
