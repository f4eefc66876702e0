//! The plugin in a Bevy app with no window.

mod game;
#[cfg(feature = "inspect")]
mod inspector;
mod local;
#[cfg(all(feature = "session", feature = "online"))]
mod network;
mod twins;
