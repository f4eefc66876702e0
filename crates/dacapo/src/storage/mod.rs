//! Where values live. Nothing here knows of queries or systems.
//!
//! A [`Column`] is the one container of state: rows in blocks of 64, each block stamped when it is
//! borrowed mutably. Its rows are [`Dense`] in a table or a resource, and [`Paged`] by entity index for a
//! sparse component. A [`Store`] holds the entities of one id range with all of their components.
//!
//! No function here calls a user's `Drop` in the middle of a change. Values that leave are moved to
//! [`Values`], which the caller drops once the world is consistent again.

mod arena;
mod batch;
pub(crate) mod bits;
mod block;
mod by_type;
mod calls;
mod column;
mod dense;
#[cfg(feature = "serde")]
mod draft;
mod entities;
mod field;
mod frozen;
mod index;
mod kind;
mod links;
mod list;
mod node;
mod paged;
#[cfg(feature = "serde")]
mod pile;
mod pool;
mod resources;
mod rewind;
mod shortcuts;
mod stamps;
mod store;
mod structure;
mod tables;
mod tracking;
mod values;

pub(crate) use block::{Block, BlockMut};
pub(crate) use by_type::ByType;
pub(crate) use calls::{Callee, Calls};
pub(crate) use column::{Column, Rows};
pub(crate) use dense::Dense;
#[cfg(feature = "serde")]
pub(crate) use draft::{Draft, Loaded};
pub(crate) use entities::{Entities, Handles, NO_SLOTS_TABLE, Reserved, Slot};
pub(crate) use field::{Field, Losses};
pub(crate) use frozen::Frozen;
pub(crate) use index::{AnyIndex, ValueIndex};
pub(crate) use kind::Kind;
pub(crate) use links::{Link, Links};
pub(crate) use list::List;
pub(crate) use paged::Paged;
#[cfg(feature = "serde")]
pub(crate) use pile::{AnyValue, Pile};
pub(crate) use resources::Resources;
pub(crate) use rewind::Rewind;
pub(crate) use stamps::Stamps;
pub(crate) use store::Store;
pub(crate) use tables::Tables;
pub(crate) use tracking::{Marks, Watch, sweep_rows};
pub(crate) use values::{Part, Sink, Supply, Values};

/// In a list of indices: there is none.
pub(crate) const NONE: u32 = u32::MAX;

/// Sets `list[at]`, filling any gap with [`NONE`].
fn set_padded(list: &mut Vec<u32>, at: usize, value: u32) {
    if list.len() <= at {
        list.resize(at + 1, NONE);
    }
    list[at] = value;
}
