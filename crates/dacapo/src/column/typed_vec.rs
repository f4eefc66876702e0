//! A column whose type is known, for the store's own lists: slots, a table's entities, masks and links.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::Deref;
use std::slice;

use super::{Column, Dense, Rewind};
use crate::erased::VTable;

/// A `Vec<T>` that stamps what it changes. It reads as a slice.
pub struct TypedVec<T> {
    column: Column<Dense>,
    values: PhantomData<T>,
}

impl<T: Copy + Send + Sync + 'static> TypedVec<T> {
    pub(crate) fn new() -> Self {
        Self { column: Column::new(const { &VTable::copied::<T>() }), values: PhantomData }
    }

    #[cfg(feature = "serde")]
    pub(crate) fn column(&self) -> &Column<Dense> {
        &self.column
    }

    /// See [`Column::succeed`].
    #[cfg(feature = "serde")]
    pub(crate) fn succeed(&mut self, old: &mut Self) {
        self.column.succeed(&mut old.column);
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
        self.column.stamps.touch_row(at);
        // SAFETY: the row holds a `T`, and the list is borrowed mutably.
        unsafe { &mut *value }
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, value: T) {
        // SAFETY: the rows are `T`s, and the new one is written at once.
        unsafe { self.column.claim_next(size_of::<T>()).cast::<T>().write(value) }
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

    /// Moves every value of `from` to the end.
    pub(crate) fn append(&mut self, from: &mut Self) {
        self.column.append(&mut from.column);
    }

    pub(crate) fn clear(&mut self) {
        self.column.forget_all();
    }

    /// Frees the spare room, after taking off the values at the end that are `blank`.
    pub(crate) fn trim(&mut self, blank: impl Fn(&T) -> bool) {
        while self.last().is_some_and(&blank) {
            self.pop();
        }
        self.column.shrink_to_fit();
    }

    /// Makes the list at least `len` long.
    #[inline]
    pub(crate) fn pad(&mut self, len: usize, value: T) {
        if len > self.len() {
            self.extend_with(len - self.len(), |_| value);
        }
    }
}

impl<T> Deref for TypedVec<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the column was made for `T`, a restore refuses any other type, and `len` rows hold values.
        unsafe { slice::from_raw_parts(self.column.rows.as_ptr().cast(), self.column.len()) }
    }
}
