//! The server for online games written on dacapo. Its client is the crate `dacapo-online`.
//!
//! A relay knows no game. For each named room it keeps the clock, and sends everyone the same record of each tick:
//! each seat's input, who joined or left, and the players' commands. It waits for nobody.
//!
//! - `Relay` serves rooms over QUIC and WebSocket on a thread of its own, within the limits of a [`RelayConfig`].
//! - A [`Link`] is a client's way to a relay. `Quic` is the one for native programs.
//! - A [`Simulation`] is a relay behind a bad network, in memory and in simulated time, for tests.
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `net` | on | `Relay`, `Certificate` and `Quic`, except on wasm32 |
//! | `cli` | on | The `dacapo-relay` command |
#![forbid(unsafe_code)]
// Parts of the hub and of its settings serve only the sockets.
#![cfg_attr(any(not(feature = "net"), target_arch = "wasm32"), allow(dead_code))]

mod config;
mod hub;
mod link;
#[cfg(all(feature = "net", not(target_arch = "wasm32")))]
mod net;
mod outbox;
#[allow(missing_docs)]
mod protocol;
mod room;
mod simulation;

pub use config::RelayConfig;
pub use link::{Link, Reason, Token};
#[cfg(all(feature = "net", not(target_arch = "wasm32")))]
pub use net::{Certificate, Quic, Relay};
pub use simulation::{SimulatedLink, Simulation};

/// What `dacapo-online` needs. It is not part of the API, and may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::protocol::*;
}

#[cfg(all(doctest, feature = "net"))]
#[doc = include_str!("../../../docs/relay.md")]
struct Manual;
