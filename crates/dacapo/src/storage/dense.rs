//! Rows that lie side by side, with no gaps.
#![allow(unsafe_code)]

use std::ptr::NonNull;

use super::bits::{self, BLOCK};
use super::kind::{Finally, allocate, release};
use super::{Column, Kind, Rows};

/// A cache line, and enough for any vector instruction.
const ALIGN: usize = 64;

/// A vector whose element type is known only at run time. The first `len` of `capacity` rows hold values.
pub struct Dense {
    values: NonNull<u8>,
    len: usize,
    capacity: usize,
    kind: &'static Kind,
}

// SAFETY: it owns its values as a `Vec` does, and every `Kind` is of a `Send + Sync` type.
unsafe impl Send for Dense {}
// SAFETY: as for `Send`.
unsafe impl Sync for Dense {}

impl Dense {
    #[inline(always)]
    pub(crate) fn as_ptr(&self) -> *mut u8 {
        self.values.as_ptr()
    }

    #[inline(always)]
    pub(super) fn reserve(&mut self, additional: usize) {
        if additional > self.capacity - self.len {
            self.grow(self.len.saturating_add(additional));
        }
    }

    #[cold]
    fn grow(&mut self, needed: usize) {
        let capacity = needed.max(self.capacity.saturating_mul(2));
        let values = allocate(self.kind.array(capacity, ALIGN));
        // SAFETY: the new allocation is separate and larger; the old one was made with this layout.
        unsafe {
            self.values.copy_to_nonoverlapping(values, self.len * self.kind.size());
            release(self.values, self.kind.array(self.capacity, ALIGN));
        }
        (self.values, self.capacity) = (values, capacity);
    }
}

// SAFETY: rows `0..len` hold values, and every pointer derives from `values`.
unsafe impl Rows for Dense {
    const CONTIGUOUS: bool = true;

    fn new(kind: &'static Kind) -> Self {
        Self { values: allocate(kind.array(0, ALIGN)), len: 0, capacity: 0, kind }
    }

    #[inline(always)]
    fn kind(&self) -> &'static Kind {
        self.kind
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
    fn block(&self, index: usize) -> (*mut u8, u64) {
        let first = index.saturating_mul(BLOCK);
        (self.as_ptr().wrapping_add(first.wrapping_mul(self.kind.size())), bits::low(self.len.saturating_sub(first)))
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

    #[cfg(feature = "__inspect")]
    fn bytes(&self) -> usize {
        self.capacity * self.kind.size()
    }
}

impl Drop for Dense {
    fn drop(&mut self) {
        // SAFETY: the allocation was made with this layout, and this runs after the values are dropped.
        let _release = Finally(|| unsafe { release(self.values, self.kind.array(self.capacity, ALIGN)) });
        // SAFETY: these rows hold values that nothing will use again.
        unsafe { self.kind.drop(self.as_ptr(), self.len) }
    }
}

/// `memcpy`, with no call for the sizes that most components have.
///
/// # Safety
/// As for [`std::ptr::copy_nonoverlapping`].
#[inline(always)]
unsafe fn copy_bytes(from: *const u8, to: *mut u8, size: usize) {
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

    /// All rows, which must be `T`s.
    #[cfg(feature = "serde")]
    pub(crate) fn as_slice<T: 'static>(&self) -> &[T] {
        assert!(self.rows.kind.is::<T>());
        // SAFETY: the type was checked, and the first `len` rows hold values.
        unsafe { std::slice::from_raw_parts(self.rows.as_ptr().cast(), self.len()) }
    }

    /// Room for `additional` more rows, to be filled and then counted with [`commit`](Self::commit).
    #[inline]
    pub(super) fn spare(&mut self, additional: usize) -> *mut u8 {
        self.rows.reserve(additional);
        self.rows.as_ptr().wrapping_add(self.len() * self.rows.kind.size())
    }

    /// # Safety
    /// That many values have been written to the spare room.
    #[inline]
    pub(super) unsafe fn commit(&mut self, additional: usize) {
        let first = self.len();
        self.rows.len += additional;
        if additional > 0 {
            (first / BLOCK..self.blocks()).for_each(|block| self.stamps.touch(block));
        }
    }

    /// Drops the last row, and returns its index. The caller sees to the value.
    #[inline(always)]
    pub(super) fn shorten(&mut self, hole: usize) -> usize {
        assert!(hole < self.len());
        self.rows.len -= 1;
        self.stamps.touch_both(hole / BLOCK, self.len() / BLOCK);
        self.len()
    }

    /// Forgets the value in `row`, and fills the hole with the last.
    #[inline(always)]
    pub(super) fn overwrite_with_last(&mut self, row: usize) {
        let last = self.shorten(row);
        if row != last {
            let (values, size) = (self.rows.as_ptr(), self.rows.kind.size());
            // SAFETY: `shorten` checked that `row < last`, so they are two rows of the allocation.
            unsafe { copy_bytes(values.add(last * size), values.add(row * size), size) }
        }
    }

    /// Moves the value in `row` to `out`, or forgets it if that is null, and fills the hole with the last.
    ///
    /// # Safety
    /// `out` is null, or room for one value outside this column.
    #[inline(always)]
    pub(super) unsafe fn swap_remove(&mut self, row: usize, out: *mut u8) {
        let last = self.shorten(row);
        // SAFETY: `shorten` checked that `row <= last`, and both still hold values.
        unsafe { self.rows.kind.shift(self.rows.as_ptr(), row, last, out) }
    }
}
