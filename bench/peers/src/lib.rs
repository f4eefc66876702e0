//! The benchmark's other contestants. Each enters with its fastest documented safe calls; where it is not
//! plain which those are, it enters with several, and the fastest counts.

mod bevy;
mod hecs;
mod plain;
mod shipyard;

use harness::Roster;

/// Every peer's entries, and those of plain arrays.
pub fn rosters() -> Vec<Roster> {
    vec![bevy::roster(), hecs::roster(), shipyard::roster(), plain::cloned_vec(), plain::roster()]
}
