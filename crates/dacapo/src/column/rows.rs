//! What the two layouts of a column have in common, and the safe operations that need no more than that.
#![allow(unsafe_code)]

use super::bits::{self, BLOCK};
use super::{Block, BlockMut, Column};
use crate::erased::{Owned, RefMut, VTable};

/// A way to lay out a column's rows.
///
/// # Safety
/// `block` and `find` report exactly the rows that hold a value. Their pointers come from the allocation itself, not
/// from a reference to it, so they may write.
pub unsafe trait Rows: Send + Sync {
    /// Whether the rows lie side by side in one allocation, with no gaps.
    const CONTIGUOUS: bool;

    fn new(vtable: &'static VTable) -> Self;

    fn vtable(&self) -> &'static VTable;

    /// How many rows hold a value.
    fn count(&self) -> usize;

    /// A bound on the rows that hold a value.
    fn extent(&self) -> usize;

    /// A bound on the blocks of a group that hold a value.
    fn blocks_in(&self, group: usize) -> usize;

    /// Where a block starts, and which of its rows hold a value. Any index is allowed.
    fn block(&self, index: usize) -> (*mut u8, u64);

    /// The value in `row`. `size` is the vtable's, passed in so that it can be a constant.
    fn find(&self, row: usize, size: usize) -> Option<*mut u8>;

    /// Counts `row` as holding a value. Returns its place, and whether it held one already. Panics, with nothing
    /// changed, if that would leave a gap in a layout that has none.
    ///
    /// # Safety
    /// `size` is the vtable's. The caller writes a value there before anything else uses the rows.
    unsafe fn claim(&mut self, row: usize, size: usize) -> (*mut u8, bool);

    /// Makes sure that `block` points to memory for its part of the first `extent` rows.
    fn make_room(&mut self, block: usize, extent: usize);

    /// Declares which rows hold values after a restore: `rows` for each listed block, and none past `extent`.
    ///
    /// # Safety
    /// That is so, and the list has every block whose rows changed.
    unsafe fn assume(&mut self, blocks: impl Iterator<Item = (usize, u64)>, extent: usize);

    /// Frees the memory that no value needs.
    fn shrink_to_fit(&mut self);

    #[cfg(feature = "__inspect")]
    fn bytes(&self) -> usize;
}

impl<R: Rows> Column<R> {
    /// A view of a block; past the end, an empty one.
    #[inline]
    pub(crate) fn block(&self, index: usize) -> Block<'_> {
        let (values, rows) = self.rows.block(index);
        // SAFETY: `Rows` reports the rows that hold values, and the borrow keeps writers away.
        unsafe { Block::new(self.rows.vtable(), values, rows) }
    }

    #[inline]
    pub(crate) fn block_mut(&mut self, index: usize) -> BlockMut<'_> {
        // SAFETY: the column is borrowed mutably, and `Rows` gives pointers that may write.
        unsafe { BlockMut::new(self.block(index), &self.stamps, index) }
    }

    /// Stamps a row and borrows its value.
    pub(crate) fn get_mut(&mut self, row: usize) -> Option<RefMut<'_>> {
        let vtable = self.rows.vtable();
        let value = self.rows.find(row, vtable.size())?;
        self.stamps.touch_row(row);
        // SAFETY: `find` returns a value of the column's type, and the column is borrowed mutably.
        Some(unsafe { RefMut::from_raw(vtable, value) })
    }

    /// Stores a value in `row`, and returns the one that it replaces.
    ///
    /// Panics, with nothing changed, if the value is of another type or the row is past the end of a dense column.
    #[inline(always)]
    pub(crate) fn put<'v>(&mut self, row: usize, mut value: Owned<'v>) -> Option<Owned<'v>> {
        let vtable = value.vtable();
        assert!(vtable.same_type(self.rows.vtable()), "a value is stored as another type");
        self.stamps.touch_row(row);
        // SAFETY: the types agree. A vacant place is filled at once, and an occupied one holds a value that only this
        // mutable borrow of the column can reach.
        unsafe {
            let (place, occupied) = self.rows.claim(row, vtable.size());
            if occupied {
                RefMut::from_raw(vtable, place).swap(value.as_mut());
                return Some(value);
            }
            value.move_to(place);
        }
        None
    }

    /// Stores the type's blank value in `row`, on the terms of [`put`](Self::put).
    pub(crate) fn put_blank(&mut self, row: usize) {
        let vtable = self.rows.vtable();
        self.rows.make_room(row / BLOCK, row + 1);
        let (values, rows) = self.rows.block(row / BLOCK);
        assert!(rows >> (row % BLOCK) & 1 == 0 && (!R::CONTIGUOUS || row == self.rows.count()));
        self.stamps.touch_row(row);
        // SAFETY: `make_room` made room for the vacant row, which is counted only once it has been written.
        unsafe {
            vtable.write_blank(values.add(row % BLOCK * vtable.size()));
            self.rows.claim(row, vtable.size());
        }
    }
}

/// Drops the values in `rows` of a block, all of them even if one panics.
///
/// # Safety
/// Those rows from `values` hold values of the vtable's type that nothing uses again.
pub(super) unsafe fn drop_block(vtable: &VTable, values: *mut u8, mut rows: u64) {
    crate::base::finish_despite_panic(&mut rows, |rows| {
        while *rows != 0 {
            let run = bits::pop_run(rows);
            // SAFETY: the run holds values, and was taken off the list first.
            unsafe { vtable.drop(values.add(run.start * vtable.size()), run.len()) }
        }
    });
}
