//! The client and the relay together: in simulated time, and on loopback.

mod bad_peers;
mod crowd;
mod game;
mod joining;
mod playing;
mod repair;
mod room;
#[cfg(feature = "net")]
mod sockets;

/// Asserts that a message holds each of some texts.
#[track_caller]
fn says(message: impl std::fmt::Display, parts: &[&str]) {
    let message = message.to_string();
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in: {message}");
    }
}
