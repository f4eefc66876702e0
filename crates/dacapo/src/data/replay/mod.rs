//! Replays: a save to start from, then each tick's input, with checksums to hold the playback to.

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
}
