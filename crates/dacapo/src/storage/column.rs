//! The one container of state: rows of a type, stamped by the block.
#![allow(unsafe_code)]

use std::any::Any;
use std::sync::Arc;

use super::bits::BLOCK;
use super::{Block, BlockMut, Frozen, Kind, Stamps};

/// A way to lay out a column's rows.
///
/// # Safety
/// `block` and `find` report exactly the rows that hold a value, with pointers that may write them and
/// that come from the allocation itself, not from a reference to it.
pub unsafe trait Rows: Send + Sync {
    /// Whether the rows lie side by side in one allocation, with no gaps.
    const CONTIGUOUS: bool;

    fn new(kind: &'static Kind) -> Self;

    fn kind(&self) -> &'static Kind;

    /// How many rows hold a value.
    fn count(&self) -> usize;

    /// A bound on the rows that hold a value.
    fn extent(&self) -> usize;

    /// Where a block starts, and which of its rows hold a value. Any index is allowed.
    fn block(&self, index: usize) -> (*mut u8, u64);

    /// The value in `row`. `size` is the kind's, passed in so that it can be a constant.
    fn find(&self, row: usize, size: usize) -> Option<*mut u8>;

    /// Counts `row` as holding a value. Returns its place, and whether it held one already.
    ///
    /// # Safety
    /// `size` is the kind's. The caller writes a value there before anything else uses the rows.
    unsafe fn claim(&mut self, row: usize, size: usize) -> (*mut u8, bool);

    /// Makes sure that `block` points to memory for its part of the first `extent` rows.
    fn make_room(&mut self, block: usize, extent: usize);

    /// Declares which rows hold values after a restore: `rows` for each listed block, and none past `extent`.
    ///
    /// # Safety
    /// That is so, and the list has every block whose rows changed.
    unsafe fn assume(&mut self, blocks: impl Iterator<Item = (usize, u64)>, extent: usize);

    #[cfg(feature = "__inspect")]
    fn bytes(&self) -> usize;
}

/// Rows, their stamps, and the snapshot of them that they last matched.
///
/// Shared methods read values. Only a query or a resource parameter writes through a shared reference,
/// and the checks on a system's access keep those writes apart from every read.
pub struct Column<R> {
    pub(super) rows: R,
    pub(super) stamps: Stamps,
    /// What the rows held at `base_seen`.
    pub(super) base: Option<Arc<Frozen>>,
    pub(super) base_seen: u64,
    /// When the column was last checked for edits.
    pub(super) settled: u64,
}

impl<R: Rows> Column<R> {
    pub(crate) fn new(kind: &'static Kind) -> Self {
        Self { rows: R::new(kind), stamps: Stamps::default(), base: None, base_seen: 0, settled: 0 }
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
    pub(crate) fn blocks(&self) -> usize {
        self.rows.extent().div_ceil(BLOCK)
    }

    /// A view of a block; past the end, an empty one.
    #[inline]
    pub(crate) fn block(&self, index: usize) -> Block<'_> {
        let (values, rows) = self.rows.block(index);
        // SAFETY: `Rows` reports the rows that hold values, and the borrow keeps writers away.
        unsafe { Block::new(self.rows.kind(), values, rows) }
    }

    #[inline]
    pub(crate) fn block_mut(&mut self, index: usize) -> BlockMut<'_> {
        // SAFETY: the column is borrowed mutably, and `Rows` gives pointers that may write.
        unsafe { BlockMut::new(self.block(index), &self.stamps, index) }
    }

    pub(crate) fn get_any(&self, row: usize) -> Option<&dyn Any> {
        self.block(row / BLOCK).get(row % BLOCK)
    }

    /// Returns the number to pass to `dirty` next time.
    #[inline]
    pub(crate) fn observe(&mut self) -> u64 {
        self.stamps.observe(self.blocks())
    }

    /// The blocks stamped since `seen`, in order. Blocks that the column has lost are not among them.
    #[cfg(feature = "serde")]
    pub(crate) fn dirty(&self, seen: u64) -> impl Iterator<Item = usize> {
        use super::bits;
        let blocks = if self.stamps.changed(seen) { self.blocks() } else { 0 };
        (0..blocks.div_ceil(BLOCK)).flat_map(move |group| {
            let dirty = self.stamps.dirty_in_group(group, seen) & bits::low(blocks - group * BLOCK);
            bits::ones(dirty).map(move |block| group * BLOCK + block)
        })
    }

    /// Stamps `row` and counts it as holding a value, on the terms of [`Rows::claim`].
    #[inline(always)]
    pub(super) unsafe fn claim(&mut self, row: usize, size: usize) -> (*mut u8, bool) {
        self.stamps.touch(row / BLOCK);
        // SAFETY: passed on from the caller.
        unsafe { self.rows.claim(row, size) }
    }

    /// The memory held for rows and stamps, without what the values own.
    #[cfg(feature = "__inspect")]
    pub(crate) fn bytes(&self) -> usize {
        self.rows.bytes() + self.stamps.bytes()
    }
}
