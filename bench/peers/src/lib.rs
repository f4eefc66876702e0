//! The benchmark's other contestants. Each enters with its fastest documented safe calls; where it is not
//! plain which those are, it enters with several, and the fastest counts.

mod bevy;
mod copy;
#[cfg(feature = "flecs")]
mod flecs;
mod hecs;
mod plain;
mod shipyard;

use harness::Roster;

/// dacapo's hash function, which this crate cannot name without being rebuilt whenever dacapo is.
pub trait Hashing: Default + 'static {
    /// The hash of some values.
    fn hash<T: serde::Serialize>(&mut self, seed: u64, values: &[T]) -> u64;
}

/// The entries that need dacapo's hash function.
pub fn checksums<H: Hashing>() -> Roster {
    hecs::checksums::<H>()
}

/// Every other entry of the peers, and those of plain arrays.
pub fn rosters() -> Vec<Roster> {
    vec![
        bevy::roster(),
        hecs::roster(),
        shipyard::roster(),
        #[cfg(feature = "flecs")]
        flecs::roster(),
        copy::roster(),
        plain::cloned_vec(),
        plain::roster(),
    ]
}
