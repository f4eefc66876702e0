//! The benchmark's other contestants. Each enters with its fastest documented safe calls; where it is not
//! plain which those are, it enters with several, and the fastest counts.

mod bevy;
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

/// Every peer's entries, and those of plain arrays.
pub fn rosters<H: Hashing>() -> Vec<Roster> {
    vec![
        bevy::roster(),
        hecs::roster::<H>(),
        shipyard::roster(),
        #[cfg(feature = "flecs")]
        flecs::roster(),
        plain::cloned_vec(),
        plain::roster(),
    ]
}
