//! Replays: a save to start from, then each tick's input, with checksums to hold the playback to.

#[cfg(feature = "__inspect")]
pub(super) mod erased;
mod play;
mod record;

pub use play::{Playback, Replay};
pub use record::Recorder;

/// The first number of each frame in the file.
mod frame {
    /// The contents of a save.
    pub const STATE: u8 = 0;
    /// A delta and the players' inputs.
    pub const TICK: u8 = 1;
    /// The same, and the checksum after the tick.
    pub const CHECKED_TICK: u8 = 2;
    /// From format 2 on: a tick with who left, who joined, and the players' commands.
    pub const FULL_TICK: u8 = 3;
    /// The same, and the checksum after the tick.
    pub const CHECKED_FULL_TICK: u8 = 4;
}
