//! Gem Rush: an authoritative server, and a bot that plays on it. Sockets and clocks are left to the binaries.
#![forbid(unsafe_code)]

pub mod bot;
pub mod game;
pub mod host;
pub mod protocol;
