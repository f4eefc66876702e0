//! Going back: snapshots, restores, forks, and a history of ticks.

mod confirmed;
mod paged_vec;
mod restore;
mod snapshot;
mod timeline;

pub use confirmed::{Confirmation, Confirmed, Predicted};
pub use paged_vec::PagedVec;
pub use restore::fork_later;
pub use snapshot::Snapshot;
pub use timeline::History;
