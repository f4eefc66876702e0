//! Rows that lie side by side, with no gaps.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::ptr;

use super::bits::{self, BLOCK};
use super::{Column, Rows};
use crate::erased::{Owned, RawBuf, Ref, VTable};

/// The least alignment of a large column: a cache line. It is only for speed, and no code may rely on it.
const ALIGN: usize = 64;

/// A column of fewer bytes than this has only its type's alignment, which an allocator serves several times as fast.
const ALIGNED_FROM: usize = 1024;

/// A column starts with room for this many rows, if they are small.
const FIRST_ROWS: usize = 16;

/// A column of more bytes than this grows by a quarter, and not to twice its size.
const DOUBLES_UP_TO: usize = 16 << 20;

/// A vector whose element type is known only at run time. The first `len` of `capacity` rows hold values.
///
/// It is `Send` and `Sync` because every vtable is of a type that is.
pub struct Dense {
    buffer: RawBuf,
    len: usize,
    capacity: usize,
    vtable: &'static VTable,
}

impl Dense {
    #[inline(always)]
    pub(crate) fn as_ptr(&self) -> *mut u8 {
        self.buffer.as_ptr()
    }

    #[inline(always)]
    pub(super) fn reserve(&mut self, additional: usize) {
        if additional > self.capacity - self.len {
            self.grow(self.len.saturating_add(additional));
        }
    }

    #[cold]
    fn grow(&mut self, needed: usize) {
        let step = if self.buffer.layout().size() < DOUBLES_UP_TO { self.capacity } else { self.capacity / 4 };
        let least = FIRST_ROWS.min(256 / self.vtable.size().max(1));
        self.set_capacity(needed.max(self.capacity.saturating_add(step)).max(least));
    }

    fn set_capacity(&mut self, capacity: usize) {
        assert!(capacity >= self.len);
        let align = if capacity.saturating_mul(self.vtable.size()) < ALIGNED_FROM { 1 } else { ALIGN };
        self.buffer.resize(self.vtable.array(capacity, align), self.len * self.vtable.size());
        self.capacity = capacity;
    }
}

// SAFETY: rows `0..len` hold values, and every pointer derives from the buffer's own.
unsafe impl Rows for Dense {
    const CONTIGUOUS: bool = true;

    fn new(vtable: &'static VTable) -> Self {
        Self { buffer: RawBuf::new(vtable.array(0, ALIGN)), len: 0, capacity: 0, vtable }
    }

    #[inline(always)]
    fn vtable(&self) -> &'static VTable {
        self.vtable
    }

    #[inline(always)]
    fn count(&self) -> usize {
        self.len
    }

    #[inline(always)]
    fn extent(&self) -> usize {
        self.len
    }

    #[inline]
    fn blocks_in(&self, group: usize) -> usize {
        self.len.div_ceil(BLOCK).saturating_sub(group * BLOCK).min(BLOCK)
    }

    #[inline]
    fn block(&self, index: usize) -> (*mut u8, u64) {
        let first = index.saturating_mul(BLOCK);
        (self.as_ptr().wrapping_add(first.wrapping_mul(self.vtable.size())), bits::low(self.len.saturating_sub(first)))
    }

    #[inline(always)]
    fn find(&self, row: usize, size: usize) -> Option<*mut u8> {
        (row < self.len).then(|| self.as_ptr().wrapping_add(row * size))
    }

    #[inline(always)]
    unsafe fn claim(&mut self, row: usize, size: usize) -> (*mut u8, bool) {
        let occupied = row < self.len;
        if !occupied {
            assert!(row == self.len);
            self.reserve(1);
            self.len = row + 1;
        }
        // SAFETY: `row < len <= capacity`, and `size` is the size of a row.
        (unsafe { self.as_ptr().add(row * size) }, occupied)
    }

    fn make_room(&mut self, _block: usize, extent: usize) {
        self.reserve(extent.saturating_sub(self.len));
    }

    unsafe fn assume(&mut self, _blocks: impl Iterator<Item = (usize, u64)>, extent: usize) {
        self.len = extent;
    }

    fn shrink_to_fit(&mut self) {
        if self.capacity > self.len {
            self.set_capacity(self.len);
        }
    }

    #[cfg(feature = "__inspect")]
    fn bytes(&self) -> usize {
        self.buffer.layout().size()
    }
}

impl Drop for Dense {
    fn drop(&mut self) {
        // SAFETY: these rows hold values that nothing will use again. The buffer is freed after them, panic or not.
        unsafe { self.vtable.drop(self.as_ptr(), self.len) }
    }
}

/// `memcpy`, with no call for the sizes that most components have.
///
/// # Safety
/// As for [`std::ptr::copy_nonoverlapping`].
#[inline(always)]
pub(super) unsafe fn copy_bytes(from: *const u8, to: *mut u8, size: usize) {
    // SAFETY: each copy is of exactly `size` bytes.
    unsafe {
        match size {
            4 => from.copy_to_nonoverlapping(to, 4),
            8 => from.copy_to_nonoverlapping(to, 8),
            12 => from.copy_to_nonoverlapping(to, 12),
            16 => from.copy_to_nonoverlapping(to, 16),
            _ => from.copy_to_nonoverlapping(to, size),
        }
    }
}

impl Column<Dense> {
    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.rows.len
    }

    /// Adds a row, and returns its place.
    ///
    /// # Safety
    /// `size` is the size of a row. The caller writes a value there before anything else uses the column.
    #[inline(always)]
    pub(crate) unsafe fn claim_next(&mut self, size: usize) -> *mut u8 {
        self.stamps.touch_end(self.len());
        // SAFETY: passed on from the caller.
        unsafe { self.rows.claim(self.len(), size).0 }
    }

    /// Adds rows until `next` has no more. Panics unless the rows are `T`s.
    #[cfg(feature = "serde")]
    #[inline]
    pub(crate) fn fill<T: 'static>(&mut self, mut next: impl FnMut() -> Option<T>) {
        assert!(self.rows.vtable.is::<T>());
        self.stamps.touch_all();
        while let Some(value) = next() {
            // SAFETY: the type was checked, and the claimed row is written at once.
            unsafe { self.rows.claim(self.len(), size_of::<T>()).0.cast::<T>().write(value) }
        }
    }

    /// Room for `additional` more rows, to be filled and then counted with [`commit`](Self::commit).
    #[inline]
    pub(crate) fn spare(&mut self, additional: usize) -> *mut u8 {
        self.rows.reserve(additional);
        self.rows.as_ptr().wrapping_add(self.len() * self.rows.vtable.size())
    }

    /// # Safety
    /// That many values have been written to the spare room.
    #[inline]
    pub(crate) unsafe fn commit(&mut self, additional: usize) {
        if additional > 0 {
            self.stamps.touch_end(self.len());
            self.rows.len += additional;
        }
    }

    /// Moves every row of `from` to the end of this column. Panics unless both are of one type.
    pub(crate) fn append(&mut self, from: &mut Self) {
        assert!(self.rows.vtable.same_type(from.rows.vtable));
        from.stamps.touch_all();
        if self.len() == 0 && ptr::eq(self.rows.vtable, from.rows.vtable) {
            self.stamps.touch_all();
            return std::mem::swap(&mut self.rows, &mut from.rows);
        }
        let (room, count) = (self.spare(from.len()), std::mem::take(&mut from.rows.len));
        // SAFETY: `from` has given up this many values of the column's type, and `spare` made room for them.
        unsafe {
            from.rows.as_ptr().copy_to_nonoverlapping(room, count * self.rows.vtable.size());
            self.commit(count);
        }
    }

    /// Empties the column, and gives each value to `take` with its row. If `take` panics, the later values leak.
    #[inline]
    pub(crate) fn drain(&mut self, mut take: impl FnMut(usize, Owned<'_>)) {
        self.stamps.touch_all();
        let vtable = self.rows.vtable;
        for row in 0..std::mem::take(&mut self.rows.len) {
            // SAFETY: the column has given the value up, and cannot reuse its memory while it is borrowed.
            take(row, unsafe { Owned::from_raw(vtable, self.rows.as_ptr().add(row * vtable.size())) });
        }
    }

    /// Empties the column and drops nothing, so this is for types that need no drop.
    pub(crate) fn forget_all(&mut self) {
        self.stamps.touch_all();
        self.rows.len = 0;
    }

    /// Adds `count` clones of a value, or none if one panics. Panics unless it is of the column's type.
    pub(crate) fn extend_cloned(&mut self, value: Ref<'_>, count: usize) {
        let (value, room) = (value.checked_ptr(self.rows.vtable), self.spare(count));
        // SAFETY: the type was checked, and `spare` made room for the clones, which are counted once all are written.
        unsafe {
            self.rows.vtable.clone(value, 0, room, count);
            self.commit(count);
        }
    }

    /// Stamps `hole` and the last row, stops counting the last, and returns its index. The caller sees to the values.
    #[inline(always)]
    pub(super) fn shorten(&mut self, hole: usize) -> usize {
        assert!(hole < self.len());
        self.rows.len -= 1;
        self.stamps.touch_swap(hole, self.len());
        self.len()
    }

    /// Overwrites `row` with the last row. The old value is not dropped, so this is for types that need no drop.
    #[inline(always)]
    pub(crate) fn swap_forget(&mut self, row: usize) {
        let last = self.shorten(row);
        if row != last {
            let (values, size) = (self.rows.as_ptr(), self.rows.vtable.size());
            // SAFETY: `shorten` checked that `row < last`, so they are two rows of the allocation.
            unsafe { copy_bytes(values.add(last * size), values.add(row * size), size) }
        }
    }

    /// Takes out `row`, and fills the hole with the last row.
    #[inline(always)]
    pub(crate) fn swap_remove(&mut self, row: usize) -> Owned<'_> {
        let (last, vtable) = (self.shorten(row), self.rows.vtable);
        // SAFETY: `shorten` checked that `row <= last`, and both still hold values. After the swap, the removed one
        // lies just past the end, where the column cannot reuse its memory while it is borrowed.
        unsafe {
            let [hole, end] = [row, last].map(|row| self.rows.as_ptr().add(row * vtable.size()));
            if row != last {
                ptr::swap_nonoverlapping::<MaybeUninit<u8>>(hole.cast(), end.cast(), vtable.size());
            }
            Owned::from_raw(vtable, end)
        }
    }

    /// [`swap_remove`](Self::swap_remove) for a known type. Panics unless the rows are `T`s.
    #[inline(always)]
    pub(crate) fn swap_take<T: 'static>(&mut self, row: usize) -> T {
        assert!(self.rows.vtable.is::<T>());
        let (last, values) = (self.shorten(row), self.rows.as_ptr().cast::<T>());
        // SAFETY: the type was checked, `shorten` checked that `row <= last`, and both still hold values.
        unsafe {
            let value = values.add(row).read();
            values.add(last).copy_to(values.add(row), 1);
            value
        }
    }

    /// Moves `row` to the end of `to`, and fills the hole with the last row. Panics unless both have one vtable.
    #[inline(always)]
    pub(crate) fn move_row(&mut self, row: usize, to: &mut Self) {
        let vtable = self.rows.vtable;
        assert!(ptr::eq(vtable, to.rows.vtable));
        let last = self.shorten(row);
        // SAFETY: `shorten` checked that `row <= last`. The claimed row is of the same type, and is filled at once.
        unsafe { vtable.shift(self.rows.as_ptr(), row, last, to.claim_next(vtable.size())) }
    }
}
