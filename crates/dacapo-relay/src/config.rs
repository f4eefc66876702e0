//! A relay's limits, and who may come in.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

/// A relay's settings. A client that passes a limit is refused or dropped, and the others play on.
#[derive(Clone)]
#[must_use]
pub struct RelayConfig {
    pub(crate) rooms: usize,
    pub(crate) connections: usize,
    pub(crate) per_address: usize,
    pub(crate) rate: u32,
    pub(crate) save_bytes: usize,
    pub(crate) log_bytes: usize,
    pub(crate) timeout: f64,
    pub(crate) linger: f64,
    pub(crate) keeper_key: Option<String>,
    pub(crate) hosted_room: Option<String>,
    pub(crate) gate: Option<Arc<dyn Fn(&str, &str) -> bool + Send + Sync>>,
    #[cfg(all(feature = "net", not(target_arch = "wasm32")))]
    pub(crate) certificate: Option<crate::Certificate>,
}

impl RelayConfig {
    /// The default settings.
    pub fn new() -> Self {
        Self {
            rooms: 1000,
            connections: 4000,
            per_address: 64,
            rate: 128 << 10,
            save_bytes: 16 << 20,
            log_bytes: 8 << 20,
            timeout: 5.0,
            linger: 60.0,
            keeper_key: None,
            hosted_room: None,
            gate: None,
            #[cfg(all(feature = "net", not(target_arch = "wasm32")))]
            certificate: None,
        }
    }

    /// Sets the most rooms. The default is 1,000. At the limit, a new room takes the place of an empty one.
    pub fn with_rooms(self, rooms: usize) -> Self {
        Self { rooms, ..self }
    }

    /// Sets the most connections. The default is 4,000.
    pub fn with_connections(self, connections: usize) -> Self {
        Self { connections, ..self }
    }

    /// Sets the most connections from one IPv4 address or one IPv6 /64. The default is 64.
    pub fn with_connections_per_address(self, per_address: usize) -> Self {
        Self { per_address, ..self }
    }

    /// Sets the most bytes that a client may send a second, saves aside. The default is 128 KiB, and the least
    /// 16 KiB. A client may run 1 MiB ahead of it.
    pub fn with_rate(self, bytes_a_second: u32) -> Self {
        Self { rate: bytes_a_second.max(16 << 10), ..self }
    }

    /// Sets the most bytes in a compressed save. The default is 16 MiB.
    pub fn with_save_limit(self, bytes: usize) -> Self {
        Self { save_bytes: bytes, ..self }
    }

    /// Sets the most bytes of records that a room keeps. The default is 8 MiB. It asks for a save at half of that.
    pub fn with_record_limit(self, bytes: usize) -> Self {
        Self { log_bytes: bytes, ..self }
    }

    /// Sets the silence after which a client is dropped. The default is 5 s, and the least 1 s.
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout: timeout.as_secs_f64().max(1.0), ..self }
    }

    /// Sets how long an empty room is kept, with its clock stopped. The default is 60 s.
    pub fn with_linger(self, linger: Duration) -> Self {
        Self { linger: linger.as_secs_f64(), ..self }
    }

    /// Trusts only keepers: clients that know this key. They alone open rooms, give saves and say which checksum is
    /// right.
    pub fn with_keeper_key(self, key: impl Into<String>) -> Self {
        Self { keeper_key: Some(key.into()), ..self }
    }

    /// Lets in only the clients for which `admits(room, password)` is true, in place of the rooms' own passwords. So
    /// each player can have a ticket from your lobby. It runs on the relay's thread, and must not wait or panic.
    pub fn with_gate(self, admits: impl Fn(&str, &str) -> bool + Send + Sync + 'static) -> Self {
        Self { gate: Some(Arc::new(admits)), ..self }
    }

    /// Lets only a client on the relay's own [`link`](crate::Relay::link) open the room of this name. So the game
    /// starts from the hosting player's world and has its password, even if a guest is quicker.
    #[cfg(all(feature = "net", not(target_arch = "wasm32")))]
    pub fn with_hosted_room(self, room: impl Into<String>) -> Self {
        Self { hosted_room: Some(room.into()), ..self }
    }

    /// Serves this certificate, to native clients and to browsers, which then connect with `wss://`. Without one,
    /// the relay makes its own for QUIC, and its WebSocket is not encrypted.
    #[cfg(all(feature = "net", not(target_arch = "wasm32")))]
    pub fn with_certificate(self, certificate: crate::Certificate) -> Self {
        Self { certificate: Some(certificate), ..self }
    }
}

impl Default for RelayConfig {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for RelayConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut config = f.debug_struct("RelayConfig");
        config.field("rooms", &self.rooms).field("connections", &self.connections).finish_non_exhaustive()
    }
}
