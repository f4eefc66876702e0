//! A list of values on their way from a file into a world.

use super::{Column, Dense};
use crate::erased::{Owned, RefMut, VTable};

/// A `Vec` whose type of element is known only at run time. Each method panics if it is given another type.
pub struct AnyVec(Column<Dense>);

impl AnyVec {
    pub(crate) fn new(vtable: &'static VTable) -> Self {
        Self(Column::new(vtable))
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn reserve(&mut self, additional: usize) {
        self.0.rows.reserve(additional);
    }

    pub(crate) fn get_mut(&mut self, at: usize) -> RefMut<'_> {
        self.0.get_mut(at).expect("the index is in range")
    }

    /// Adds values until `next` has no more.
    #[inline]
    pub(crate) fn fill<T: 'static>(&mut self, next: impl FnMut() -> Option<T>) {
        self.0.fill(next);
    }

    pub(crate) fn push(&mut self, value: Owned<'_>) {
        drop(self.0.put(self.len(), value));
    }

    pub(crate) fn into_vec<T: 'static>(self) -> Vec<T> {
        let mut list = Vec::with_capacity(self.len());
        self.drain(|_, value| list.push(value.downcast()));
        list
    }

    /// Gives each value to `take`, with its index.
    #[inline]
    pub(crate) fn drain(mut self, take: impl FnMut(usize, Owned<'_>)) {
        self.0.drain(take);
    }

    /// Moves the values to the end of a column.
    pub(crate) fn append_to(mut self, column: &mut Column<Dense>) {
        column.append(&mut self.0);
    }
}
