//! The one container of state: rows of one type, with a record of which were written.
//!
//! A column's rows are [`Dense`] in a table or a resource, and [`Paged`] by entity index for a sparse component.
//! Its [`Stamps`] say which rows are dirty, and a [`ColumnSnapshot`] is a copy that shares the clean ones. Rows are
//! counted off in *blocks* of 64, and blocks in *groups* of 64.

#[cfg(feature = "serde")]
mod any_vec;
pub(crate) mod bits;
mod block;
mod dense;
mod dirty_flags;
mod paged;
mod row_set;
mod rows;
mod snapshot;
mod stamps;
mod typed_vec;

use std::any::Any;
use std::sync::Arc;

#[cfg(feature = "serde")]
pub(crate) use any_vec::AnyVec;
use bits::{BLOCK, GROUP};
pub(crate) use block::{Block, BlockMut};
pub(crate) use dense::Dense;
pub(crate) use dirty_flags::{DirtyFlag, DirtyFlags};
pub(crate) use paged::Paged;
pub(crate) use row_set::RowSet;
pub(crate) use rows::Rows;
pub(crate) use snapshot::{ColumnSnapshot, Rewind, Staged};
pub(crate) use stamps::{RowConsumer, Stamps};
pub(crate) use typed_vec::TypedVec;

use crate::erased::{Ref, VTable};

/// Values of one type, their stamps, and the snapshot of them that they last matched.
///
/// A "row" here is a position in the column: a table's row in a dense one, and a slot's index in a paged one.
///
/// Shared methods only read values. Only a query, a resource parameter or `Dynamic` writes through a shared reference,
/// and the checks on a system's access keep those writes apart from every read.
pub struct Column<R> {
    rows: R,
    stamps: Stamps,
    /// The snapshot that the column last took or was restored to: what the rows held when the stamps' clock read
    /// `base_seen`.
    base: Option<Arc<ColumnSnapshot>>,
    base_seen: u64,
    /// The clock's reading when the column was last checked for edits.
    settled: u64,
}

impl<R: Rows> Column<R> {
    pub(crate) fn new(vtable: &'static VTable) -> Self {
        Self { rows: R::new(vtable), stamps: Stamps::default(), base: None, base_seen: 0, settled: 0 }
    }

    #[inline]
    pub(crate) fn rows(&self) -> &R {
        &self.rows
    }

    #[inline]
    pub(crate) fn stamps(&self) -> &Stamps {
        &self.stamps
    }

    #[inline]
    pub(crate) fn stamps_mut(&mut self) -> &mut Stamps {
        &mut self.stamps
    }

    /// A bound on the blocks that hold a value.
    #[inline]
    pub(crate) fn blocks(&self) -> usize {
        self.rows.extent().div_ceil(BLOCK)
    }

    #[inline]
    pub(crate) fn get_ref(&self, row: usize) -> Option<Ref<'_>> {
        self.block(row / BLOCK).get_ref(row % BLOCK)
    }

    pub(crate) fn get_any(&self, row: usize) -> Option<&dyn Any> {
        self.block(row / BLOCK).get(row % BLOCK)
    }

    /// Stamps what was touched since the last checkpoint, and returns the number to pass to `dirty` next time.
    #[inline]
    pub(crate) fn checkpoint(&mut self) -> u64 {
        // A short run of plain bytes is copied as quickly as its rows are noted.
        let is_small = self.rows.extent() <= BLOCK
            && self.rows.vtable().is_copy()
            && self.rows.extent() * self.rows.vtable().size() <= 1024;
        let groups = if is_small { 0 } else { self.groups() };
        self.stamps.checkpoint(self.rows.extent(), groups, |group| self.rows.blocks_in(group))
    }

    /// A bound on the groups that hold a value.
    #[inline]
    pub(crate) fn groups(&self) -> usize {
        self.rows.extent().div_ceil(GROUP)
    }

    /// The blocks that may hold a value, in order.
    pub(crate) fn used_blocks(&self) -> impl Iterator<Item = usize> {
        (0..self.groups()).flat_map(|group| group * BLOCK..group * BLOCK + self.rows.blocks_in(group))
    }

    /// Frees the spare room, the stamps and the column's own snapshot. Every row is dirty afterwards.
    pub(crate) fn shrink_to_fit(&mut self) -> Option<Arc<ColumnSnapshot>> {
        self.rows.shrink_to_fit();
        self.stamps.shrink();
        self.base.take()
    }

    /// The blocks stamped since `seen`, in order. Blocks that the column has lost are not among them.
    #[cfg(feature = "serde")]
    pub(crate) fn dirty(&self, seen: u64) -> impl Iterator<Item = usize> {
        (0..if self.stamps.changed(seen) { self.groups() } else { 0 }).flat_map(move |group| {
            bits::rows_of(group, self.stamps.dirty_in_group(group, seen) & bits::low(self.rows.blocks_in(group)))
        })
    }

    /// Takes over the stamps and the snapshot of a column of the same type that this one replaces, and marks every
    /// row as written. Those who kept a checkpoint of the old column can then go on with this one.
    #[cfg(feature = "serde")]
    pub(crate) fn succeed(&mut self, old: &mut Self) {
        assert!(self.rows.vtable().same_type(old.rows.vtable()));
        std::mem::swap(&mut self.stamps, &mut old.stamps);
        std::mem::swap(&mut self.base, &mut old.base);
        std::mem::swap(&mut self.base_seen, &mut old.base_seen);
        self.settled = old.settled;
        self.stamps.touch_all();
        old.stamps.touch_all();
    }

    /// The memory held for rows and stamps, without what the values own.
    #[cfg(feature = "__inspect")]
    pub(crate) fn bytes(&self) -> usize {
        self.rows.bytes() + self.stamps.bytes()
    }
}
