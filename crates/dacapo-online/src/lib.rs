//! Online [dacapo] games that people can join, leave and rejoin, through a relay.
//!
//! A [`Client`] takes the place of a game's call to `Schedule::run`. It sends the local player's input and commands to
//! a room on the relay, runs ahead on a guess of the others', and runs ticks again when the guess was wrong. It gets
//! the room's world when it joins, reconnects when its connection breaks, and is repaired when it desyncs.
//!
//! - [`Setup`] names the room, and a [`Link`] reaches the relay: `Quic` natively, or a WebSocket in a browser.
//! - Rules read [`dacapo::Input`], [`dacapo::Roster`] and [`dacapo::PlayerCommands`].
//! - Views read events with [`dacapo::Confirmed`] and [`dacapo::Predicted`].
//! - A game can host a `Relay` in its own process, and its tests can use a [`Simulation`].
//!
//! The feature `net`, which is on by default, adds `Quic`, `Relay` and `Certificate`, except on wasm32.
#![forbid(unsafe_code)]

mod client;
mod clock;
mod connection;
mod driver;
mod error;
mod outgoing;
mod saves;
mod setup;
mod timeline;
mod values;

pub use client::{Client, Notice, Status};
#[cfg(all(feature = "net", not(target_arch = "wasm32")))]
pub use dacapo_relay::{Certificate, Quic, Relay};
pub use dacapo_relay::{Link, Reason, RelayConfig, SimulatedLink, Simulation, Token};
pub use error::Error;
pub use saves::DesyncSaves;
pub use setup::Setup;
pub use values::Payload;

use dacapo_relay::__private as protocol;

type Result<T = (), E = Error> = std::result::Result<T, E>;

#[cfg(all(doctest, feature = "net"))]
#[doc = include_str!("../../../docs/online.md")]
struct Manual;
