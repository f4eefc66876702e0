//! Going back: snapshots, restores, forks, and a history of ticks.

mod paged_vec;
mod restore;
mod snapshot;
mod timeline;

pub use paged_vec::PagedVec;
pub use snapshot::Snapshot;
pub use timeline::History;
