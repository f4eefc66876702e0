//! Rollback multiplayer for [dacapo], on [ggrs].
//!
//! A [`Session`] takes the place of a game's call to `Schedule::run`. It sends the local player's input to the
//! others, runs ahead on a guess of theirs, and runs ticks again when the guess was wrong. Every peer compares
//! the checksum of every confirmed tick.
//!
//! - [`Setup`] says who plays, and [`UdpSocket`] or any other [`NonBlockingSocket`] reaches them.
//! - [`Confirmed`] and [`Predicted`] let a view read events without seeing one twice.
//! - [`SyncTest`] checks on one machine that a game survives being rolled back.
//!
//! Datagrams are neither authenticated nor encrypted; that is the socket's job.
#![forbid(unsafe_code)]

mod driver;
mod error;
mod input;
mod link;
mod network;
mod note;
mod protocol;
mod rows;
mod session;
mod setup;
mod socket;
mod stream;
mod sync_test;
mod timeline;
mod udp;
mod wire;

pub use dacapo::{Confirmed, Predicted};
pub use error::Error;
pub use ggrs::{Message, NonBlockingSocket};
pub use input::NetInput;
pub use session::{Notice, Session, Status};
pub use setup::{Peer, Setup};
pub use sync_test::SyncTest;
pub use udp::UdpSocket;

type Result<T = ()> = std::result::Result<T, Error>;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/multiplayer.md")]
struct Manual;
