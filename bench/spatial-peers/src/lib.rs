//! The other contestants of the Spatial rows. Each enters with several methods, and the fastest counts.

mod flat;
mod tree;

/// The entries of kiddo and flat_spatial.
pub fn rosters() -> [harness::Roster; 2] {
    [tree::roster(), flat::roster()]
}
