//! Finding the entities that have some components, and borrowing those.
//!
//! Users write [`QueryData`] and [`QueryFilter`] types. Each names a sealed `Term`, which says what it
//! borrows and which rows it matches. `Cursor` turns terms into runs of matching rows, and every way of
//! iterating is a loop over those.
//!
//! This folder is a boundary for soundness. Other modules get a [`WorldCell`] and a [`Query`], and no safe use of those
//! reaches a value that something else is writing.

mod access;
mod batch;
mod chunks;
mod column_view;
mod component_terms;
mod cursor;
mod data;
#[cfg(feature = "serde")]
mod dynamic;
mod filter;
mod follow;
mod handle;
mod items;
mod iter;
mod lookup;
mod parallel;
mod routes;
mod sorted;
mod term;
mod threads;
mod world;
mod world_cell;

pub(crate) use access::QueryInfo;
pub use chunks::{ChunkData, EntityChunk};
pub use data::{Has, IncludeDisabled, Mut, QueryData, Raw, RawRef, ReadOnlyQueryData, Toggle};
#[cfg(feature = "serde")]
pub(crate) use dynamic::{Clause, DynamicRights, RawDynamic, RawRow, Test, undeclared};
pub(crate) use filter::EvenInactive;
pub use filter::{Added, Changed, Or, QueryFilter, With, Without};
pub use follow::{Targets, Up, Via};
pub use handle::Query;
pub(crate) use handle::Terms;
pub use iter::{Iter, IterMut};
pub(crate) use lookup::RawQuery;
pub use parallel::ParOutput;
pub(crate) use parallel::SealedOutput;
pub use threads::on_all_cores;
pub(crate) use world_cell::WorldCell;
