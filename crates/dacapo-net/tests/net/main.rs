//! Sessions over a seeded in-memory link and a clock of the tests' own, and the UDP socket over loopback.

mod bad_input;
mod endings;
mod events;
mod game;
mod grid;
mod limits;
mod link;
mod manual;
mod play;
mod sockets;
mod start;
mod sync_test;
mod table;
