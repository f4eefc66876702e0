//! A column of plain data whose type is known, for the storage's own books.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::Deref;
use std::slice;

use super::bits::BLOCK;
use super::{Column, Dense, Kind, Rewind};

/// A `Vec<T>` that stamps what it changes. It reads as a slice.
pub struct List<T> {
    column: Column<Dense>,
    values: PhantomData<T>,
}

impl<T: Copy + Send + Sync + 'static> List<T> {
    pub(crate) fn new() -> Self {
        Self { column: Column::new(const { &Kind::copied::<T>() }), values: PhantomData }
    }

    #[cfg(feature = "serde")]
    pub(crate) fn column(&self) -> &Column<Dense> {
        &self.column
    }

    #[cfg(feature = "serde")]
    pub(super) fn column_mut(&mut self) -> &mut Column<Dense> {
        &mut self.column
    }

    #[cfg(feature = "serde")]
    pub(crate) fn observe(&mut self) -> u64 {
        self.column.observe()
    }

    pub(crate) fn as_rewind(&mut self) -> &mut dyn Rewind {
        &mut self.column
    }

    #[inline(always)]
    fn unstamped(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`, and the list is borrowed mutably.
        unsafe { slice::from_raw_parts_mut(self.column.rows.as_ptr().cast(), self.column.len()) }
    }

    #[inline(always)]
    pub(crate) fn get_mut(&mut self, at: usize) -> &mut T {
        // Finding the row before the stamp is touched lets the compiler reuse what the caller has just read.
        assert!(at < self.len());
        let value = self.column.rows.as_ptr().cast::<T>().wrapping_add(at);
        self.column.stamps.touch(at / BLOCK);
        // SAFETY: the row holds a `T`, and the list is borrowed mutably.
        unsafe { &mut *value }
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, value: T) {
        // SAFETY: the rows are `T`s, and the new one is written at once.
        unsafe { self.column.claim(self.len(), size_of::<T>()).0.cast::<T>().write(value) }
    }

    #[inline(always)]
    pub(crate) fn pop(&mut self) -> Option<T> {
        let value = *self.last()?;
        self.column.shorten(self.len() - 1);
        Some(value)
    }

    /// Fills the hole at `at` with the last value, and returns that value.
    #[inline(always)]
    pub(crate) fn fill_hole(&mut self, at: usize) -> T {
        let values = self.unstamped();
        let last = values[values.len() - 1];
        values[at] = last;
        self.column.shorten(at);
        last
    }

    /// Appends `value(0)` to `value(count - 1)`.
    #[inline(always)]
    pub(crate) fn extend_with(&mut self, count: usize, mut value: impl FnMut(usize) -> T) {
        let spare = self.column.spare(count).cast::<T>();
        // SAFETY: there is room for `count` values, and they are counted only once all are written.
        unsafe {
            (0..count).for_each(|at| spare.add(at).write(value(at)));
            self.column.commit(count);
        }
    }

    /// Makes the list at least `len` long.
    #[inline]
    pub(crate) fn pad(&mut self, len: usize, value: T) {
        if len > self.len() {
            self.extend_with(len - self.len(), |_| value);
        }
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the column was made for `T`, a restore refuses any other type, and `len` rows hold values.
        unsafe { slice::from_raw_parts(self.column.rows.as_ptr().cast(), self.column.len()) }
    }
}
