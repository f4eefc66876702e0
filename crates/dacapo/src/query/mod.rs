//! Finding the entities that have some components, and borrowing those.
//!
//! Users write [`QueryData`] and [`QueryFilter`] types. Each names a sealed `Term`, which says what it
//! borrows and which rows it matches. `Runs` turns terms into runs of matching rows, and every way of
//! iterating is a loop over those.

mod access;
mod changes;
mod chunks;
mod combine;
mod data;
mod filter;
mod handle;
mod iter;
mod parallel;
mod runs;
mod single;
mod term;
mod threads;
mod world;

pub(crate) use access::QueryInfo;
pub use chunks::{ChunkData, EntityChunk};
pub use data::{Has, IncludeDisabled, Mut, QueryData, Raw, RawRef, ReadOnlyQueryData, Toggle};
pub use filter::{Added, Changed, Or, QueryFilter, With, Without};
pub use handle::Query;
pub(crate) use handle::Terms;
pub use iter::{Iter, IterMut};
pub use parallel::ParOutput;
pub(crate) use parallel::SealedOutput;
#[cfg(any(feature = "parallel", feature = "serde"))]
pub(crate) use threads::on_all_cores;
